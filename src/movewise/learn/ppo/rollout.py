"""Playing for PPO. All of a worker's games make one move at a time, and go on from one batch to the next."""

from collections.abc import Callable, Sequence

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, States
from movewise.core.errors import TrainingError
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.core.randomness import KeyStream
from movewise.core.turn import Turn, take_records
from movewise.learn.observation import Observation
from movewise.learn.ppo import ledger
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.deals import Dealer
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.opponents import Opponents
from movewise.learn.ppo.parts import AuxLoss
from movewise.learn.ppo.settings import PPOSettings
from movewise.learn.ppo.task import Reward

_REWARD_SHAPE = Phrase(
    "reward_shape",
    "The reward must have the shape {shape}, by move, goal and seat, not {given}.",
    "奖励的形状必须是 {shape}（依次为走法、目标、座位），而不是 {given}。",
)
_NETWORK_SHAPE = Phrase(
    "network_shape",
    "The network must give a number for each move, and a value for each goal and seat.",
    "网络必须给每个走法一个数，并给每个目标和座位一个价值。",
)

Predict = Callable[[Observation, Array], tuple[Floats, Floats]]  # gives log-probabilities and values


class Rollout:
    def __init__(
        self,
        dealer: Dealer,
        reward: Reward,
        encoder: PolicyEncoder,
        opponents: Opponents,
        aux_losses: Sequence[AuxLoss],
        settings: PPOSettings,
        keys: KeyStream,
    ) -> None:
        self.dealer, self.task, self.reward, self.encoder = dealer, dealer.task, reward, encoder
        self.opponents, self.aux_losses, self.settings, self._keys = opponents, aux_losses, settings, keys
        self._rows = np.arange(settings.games)
        self.states = dealer.deal(self._rows)
        self._slots = settings.games * (settings.horizon + 1)  # each game may bring an open decision along
        self._ledger = ledger.new_ledger(self._slots, settings.games, encoder.goals, self.task.game.seats)
        self._count = 0  # of the decisions in the ledger
        self._seen: list[Observation] = []
        self._hidden: list[Array] = []
        self._targets: dict[str, Array] = {}  # by slot, for each auxiliary loss that has some
        self._finished: list[tuple[States, Floats]] = []  # games, with their returns by seat

    def play(self, predict: Predict, decisions: int) -> None:
        """Play on until the policy has made so many more decisions."""
        end = self._count + decisions
        assert end <= self._slots
        while self._count < end:
            self._move_all(predict, end - self._count)

    def take_batch(self, rng: np.random.Generator) -> tuple[Batch, int, dict[str, float]]:
        """The closed decisions in random order, the number of games that ended, and figures for the log."""
        books, count, settings = self._ledger, self._count, self.settings
        advantages = ledger.estimate_advantages(books, count, settings.discount, settings.gae_lambda)
        returns, own = books.values[:count] + advantages, (np.arange(count), books.goals[:count], 0)
        seen, hidden = Observation.join(self._seen), np.concatenate(self._hidden)
        everything = Batch(
            seen, hidden, books.picks, books.log_probs, advantages[own], returns, self._targets
        )
        is_open = books.following[:count] == ledger.OPEN
        closed, waiting = rng.permutation(np.flatnonzero(~is_open)), np.flatnonzero(is_open)
        self._seen, self._hidden, self._count = [seen.select(waiting)], [hidden[waiting]], len(waiting)
        batch = everything.select(closed)  # after the pieces are freed, so that no third copy is held

        ledger.keep_only(books, waiting, count)
        for targets in self._targets.values():
            targets[: len(waiting)] = targets[waiting]

        games, figures = self._take_results()
        if len(batch) > 1 and (spread := returns[own][closed].var()) > 0:
            figures["explained_variance"] = float(1 - batch.advantages.var() / spread)
        return batch, games, figures

    def _take_results(self) -> tuple[int, dict[str, float]]:
        if not self._finished:
            return 0, {}
        games = np.concatenate([some.view(np.uint8) for some, _ in self._finished]).view(self.states.dtype)
        returns, self._finished = np.concatenate([some for _, some in self._finished]), []
        played, sides = ~np.isnan(returns), self.task.sides(games)
        seats_of = {"mean_return": played} | {
            f"return_{side}": played & seats for side, seats in sides.items()
        }
        figures = {name: float(returns[seats].mean()) for name, seats in seats_of.items() if seats.any()}
        for side, seats in sides.items():
            figures[f"wins_{side}"] = float(self.task.game.measure(games, seats)["win"].values.mean())
        return len(games), figures

    def _move_all(self, predict: Predict, room: int) -> None:
        """One move in each game. If the batch has no `room` for a game's decision, that game waits."""
        states, rows = self.states, self._rows
        turn = self.task.turn(states, rows)
        views, (moves, undecided) = turn.views, _forced_moves(turn.moves, turn.offsets)
        self.opponents.answer(states, turn, moves, undecided)
        deciding = undecided.nonzero()[0]
        if len(deciding) > room:
            deciding, rows = deciding[:room], np.delete(rows, deciding[room:])
        if len(deciding):
            moves[deciding] = self._decide(predict, turn.select(deciding), deciding)
        if len(rows) < len(states):
            views, moves = take_records(views, rows), moves[rows]

        step = self.task.step(states, rows, views, moves)
        for aux in self.aux_losses:
            if aux.name in self._targets:
                aux.revise(step, self._ledger.latest, self._targets[aux.name])
        rewards, shape = self.reward(step), (len(rows), *self._ledger.rewards.shape[1:])
        if rewards.shape != shape:
            raise TrainingError(_REWARD_SHAPE(shape=str(shape), given=str(rewards.shape)))
        if len(
            over := ledger.note_rewards(self._ledger, states, rows, np.ascontiguousarray(rewards, np.float32))
        ):
            self._finished.append((take_records(states, over), self._ledger.returns[over]))
            self.dealer.finish(over, states)
            states.put(over, self.dealer.deal(over))

    def _decide(self, predict: Predict, turn: Turn, games: Ints) -> Ints:
        """The policy's moves in some games. Each is written down as a decision."""
        books, first, states = self._ledger, self._count, take_records(self.states, games)
        seen, hidden = self.encoder.observe(turn), self.encoder.hidden(states)
        self.opponents.tell_critic(hidden, self.states, games)
        log_probs, values = predict(seen, hidden)
        if (log_probs.shape, values.shape) != (turn.moves.shape, (len(games), *books.values.shape[1:])):
            raise TrainingError(_NETWORK_SHAPE())
        ledger.note_decisions(books, first, games, turn.views, self.task.goal(turn.views), values)
        key, prune = self._keys.take(1)[0], self.settings.prune
        drawn, kept, offsets = ledger.draw_moves(books, first, log_probs, turn.offsets, key, prune)
        moves = turn.moves[drawn]

        self._count += len(games)
        self._seen.append(Observation(seen.decisions, seen.moves.take(kept, axis=0), offsets, seen.ragged))
        self._hidden.append(hidden)
        for aux in self.aux_losses:
            if (targets := aux.targets(states, turn, moves)) is not None:
                if aux.name not in self._targets:
                    self._targets[aux.name] = np.empty((self._slots, *targets.shape[1:]), targets.dtype)
                self._targets[aux.name][first : self._count] = targets
        return moves


@kernel
def _forced_moves(moves: Ints, offsets: Ints) -> tuple[Ints, Bools]:
    """Each game's first move, and whether it has another to choose from."""
    firsts, undecided = np.empty(len(offsets) - 1, np.int64), np.empty(len(offsets) - 1, np.bool_)
    for i in range(len(firsts)):
        firsts[i], undecided[i] = moves[offsets[i]], offsets[i + 1] - offsets[i] > 1
    return firsts, undecided
