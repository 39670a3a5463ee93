"""Temporal-difference learning of afterstates, the positions just after a move.

An afterstate's target is the score of the best move that follows it, whichever move is then played. So the
games may wander as they like, by noise and by blunders, and no target is biased by that.
"""

import numpy as np
import torch
from torch.nn.functional import embedding_bag, mse_loss

from movewise.core.arrays import Array, Floats, Ints, States, Views
from movewise.core.bits import as_int64
from movewise.core.kernel import kernel
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.tetrominoes.bag import ALL_PIECES, PIECES, UNKNOWN
from movewise.core.turn import best_of_each, best_places
from movewise.games.modern_tetris.board import afterstates, is_blocked
from movewise.games.modern_tetris.pieces import MAX_PREVIEW
from movewise.games.modern_tetris.recipes.inputs import ACTIVE, active_columns
from movewise.games.modern_tetris.recipes.native import NativeValue
from movewise.games.modern_tetris.recipes.network import AttackValue
from movewise.games.modern_tetris.recipes.player import blueprint
from movewise.games.modern_tetris.recipes.settings import ValueSettings
from movewise.games.modern_tetris.rules import ModernTetris
from movewise.learn.descent import Teammate
from movewise.learn.native.lanes import LANES, load, store
from movewise.learn.replay import Replay
from movewise.learn.workers import NetworkLearner, Worker

ROUNDS = 64  # in one call of `iterate`
_LESSON = np.dtype([("active", np.int32, ACTIVE), ("target", np.float32)])
_MIRRORED = np.array([*map(PIECES.index, "IOTZSLJ"), UNKNOWN], np.int8)  # by piece; index -1 is UNKNOWN
_MIRRORED_BAGS = np.array(
    [sum(1 << int(_MIRRORED[piece]) for piece in range(7) if bag >> piece & 1) for bag in range(128)],
    np.uint8,
)


def learner(setup: Setup[ValueSettings]) -> Learner:
    plan = blueprint(setup.game, setup.config, setup.model)
    return NetworkLearner(setup, plan, lambda network, member: Attacker(setup, network, member))


class Attacker(Worker[AttackValue, ValueSettings]):
    """`after` holds the afterstate that led to each of its games' present states."""

    def __init__(self, setup: Setup[ValueSettings], network: AttackValue, member: Teammate) -> None:
        super().__init__(setup, network, member)
        assert isinstance(setup.game, ModernTetris)
        self.game, self.rows = setup.game, np.arange(self.settings.games)
        self.native = NativeValue(network.shape, self._tensors(), lambda: network)
        self.states = self._fresh(self.settings.games)
        self.after = self.game.views(self.states, self.rows)
        self.replay = Replay(self.settings.replay, np.empty(0, _LESSON))

    def iterate(self, progress: float, rounds: int) -> Work:
        steps = games = attack = 0
        for _ in range(rounds := min(rounds, ROUNDS)):
            played, earned = self._play()
            steps, games, attack = steps + played.steps, games + played.games, attack + earned
            self.descend(self._find_gradient(), progress)
        return Work(steps, games, {**self.metrics(progress), "attack": attack / (rounds * len(self.rows))})

    def warm_up(self) -> None:
        self._play()
        self._find_gradient()
        self.member.gradient.zero_()

    def _tensors(self) -> dict[str, Array]:
        return {name: tensor.numpy(force=True) for name, tensor in self.network.named_parameters()}

    def _play(self) -> tuple[Work, int]:
        """Remember each game's afterstate with its target, and play one more piece. Also gives the attack."""
        self.native.read(self._tensors())
        turn, shape = self.game.turn(self.states), self.network.shape
        after, attack = afterstates(turn.views, turn.moves, turn.offsets)
        scores = attack + np.float32(shape.discount) * self.native.values(after)
        self._remember(self.after, best_of_each(scores, turn.offsets, -shape.loss_cost))

        places = self._choose(scores, turn.offsets)
        self.game.apply(self.states, self.rows, turn.moves[places])
        self.after = after.take(places)
        self._shorten_sight()
        if len(over := np.flatnonzero(self.states["status"])):
            self.states[over] = self._fresh(len(over))
            self.after[over] = self.game.views(self.states, over)
        return Work(int((turn.counts > 1).sum()), len(over)), int(attack[places].sum())

    def _choose(self, scores: Floats, offsets: Ints) -> Ints:
        """The highest of scores with Gumbel noise is a draw by their softmax."""
        noise = -np.log(self.rng.standard_exponential(len(scores), np.float32) + np.float32(1e-30))
        places = best_places(scores + np.float32(self.settings.noise) * noise, offsets)
        blunders = np.flatnonzero(self.rng.random(len(places)) < self.settings.epsilon)
        places[blunders] = self.rng.integers(offsets[blunders], offsets[blunders + 1])
        return places

    def _shorten_sight(self) -> None:
        """Deep in a search little of the preview is left. To learn such positions, some games lose a part of
        theirs and are dealt it anew. The old pieces would flatter the board, which was built for them.
        """
        rows = np.flatnonzero(self.rng.random(len(self.rows)) < self.settings.short_sight)
        kept = self.rng.integers(self.game.rules.preview, size=len(rows))
        after, views = self.after.take(rows), self.game.views(self.states, rows)
        _forget(after, views, kept)
        dealt = self.game.sample(views, self.keys.take(len(rows)))["seen"]
        _settle(self.states, self.after, rows, dealt, after)

    def _remember(self, after: Views, targets: Floats) -> None:
        """The game is all but symmetric, so each lesson serves for its mirror image too."""
        mirrored = after.copy()
        mirrored["columns"], mirrored["bag"] = after["columns"][:, ::-1], _MIRRORED_BAGS[after["bag"]]
        mirrored["queue"], mirrored["hold"] = _MIRRORED[after["queue"]], _MIRRORED[after["hold"]]
        for views in (after, mirrored):
            lessons = np.empty(len(views), _LESSON)
            lessons["active"], lessons["target"] = active_columns(views), targets
            self.replay.add(lessons)

    def _fresh(self, count: int) -> States:
        views = self.game.empty_views(count)
        rates = self.rng.uniform(0, self.settings.most_garbage, count)
        views["garbage"] = np.where(
            self.rng.random(count) < self.settings.garbage_share, rates, views["garbage"]
        )
        return self.game.sample(views, self.keys.take(count))

    def _find_gradient(self) -> dict[str, float]:
        """Of one minibatch. A kernel does the first layer's part, ten times as fast as PyTorch would."""
        drawn, first = self.replay.sample(self.settings.minibatch, self.rng)[0], self.network.first
        active, targets = drawn["active"].copy(), torch.from_numpy(drawn["target"].copy())
        sums = embedding_bag(torch.from_numpy(active), first.detach(), mode="sum").requires_grad_()
        loss = mse_loss(self.network(sums), targets)
        torch.autograd.backward(loss)
        assert first.grad is not None and sums.grad is not None
        _add_to_rows(first.grad.numpy(), active, sums.grad.numpy())
        return {"loss": loss.item(), "value": targets.mean().item()}


@kernel
def _add_to_rows(gradient: Floats, active: Array, by_sum: Floats) -> None:
    """A row of weights gets the gradient of each sum that it went into."""
    panels = gradient.shape[1] // LANES
    for i in range(len(active)):
        for panel in range(panels):
            part = load(by_sum, i * panels + panel)
            for j in range(ACTIVE):
                row = active[i, j] * panels + panel
                store(gradient, row, load(gradient, row) + part)


@kernel
def _forget(after: Views, views: Views, kept: Ints) -> None:
    """Put all but the first `kept` pieces of each afterstate back in the bag, and do so for its view."""
    for i in range(len(after)):
        for place in range(MAX_PREVIEW, kept[i] - 1, -1):
            if after[i].queue[place] != UNKNOWN:
                bag = 0 if after[i].bag == ALL_PIECES else as_int64(after[i].bag)
                after[i].bag, after[i].queue[place] = bag | 1 << after[i].queue[place], UNKNOWN
        views[i].bag = after[i].bag
        for place in range(MAX_PREVIEW + 1):
            views[i].queue[place] = after[i].queue[place]


@kernel
def _settle(states: States, afters: Views, rows: Ints, dealt: Views, shortened: Views) -> None:
    """Take the new deals, except where the new piece could not appear."""
    for i in range(len(rows)):
        if not is_blocked(dealt[i]):
            states[rows[i]].seen, afters[rows[i]] = dealt[i], shortened[i]
