"""Deep Q-learning (Mnih et al., 2015), over the legal moves only. One network plays every seat."""

import copy
from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss, mse_loss

from movewise.core.agent import choose
from movewise.core.arrays import Array, Bools, Ints, Views
from movewise.core.game import ENDED
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.turn import Turn, best_places
from movewise.learn.anchor import divergence
from movewise.learn.descent import Teammate
from movewise.learn.networks import Inputs, Network
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.opponents import Opponents
from movewise.learn.recipes import QParts
from movewise.learn.replay import OpenTransitions, Replay
from movewise.learn.segments import segment_log_softmax, segment_max
from movewise.learn.settings import DQNSettings
from movewise.learn.workers import NetworkLearner, Worker, between

_SLICE_UPDATES = 64  # about this many in one call of `iterate`
_EXPLORING_SHARE = 0.05  # of the budget, over which epsilon falls


def dqn(setup: Setup[Any], parts: QParts) -> Learner:
    """The learner that makes a network's scores the discounted rewards to come."""
    blueprint = parts.network(parts.features)
    encoder = blueprint.encoder
    assert isinstance(encoder, PolicyEncoder)
    return NetworkLearner(
        setup, blueprint, lambda network, member: QWorker(setup, network, member, encoder, parts)
    )


class QWorker(Worker[Network, DQNSettings]):
    def __init__(
        self, setup: Setup[Any], network: Network, member: Teammate, encoder: PolicyEncoder, parts: QParts
    ) -> None:
        super().__init__(setup, network, member)
        self.parts, self.task, self.encoder = parts, parts.task, encoder
        self.target, self.opponents = copy.deepcopy(network), Opponents(parts.opponents, encoder, self.keys)
        anchored = setup.model and (self.settings.anchor or self.settings.final_anchor)
        self.start = copy.deepcopy(network) if anchored else None
        self.rows = np.arange(self.settings.games)
        self.states = self.task.deal(self.keys.take(len(self.rows)))
        first = self.task.turn(self.states, self.rows)
        targets = self._aux_targets(self.rows, first.moves[first.offsets[:-1]])
        self.transitions = OpenTransitions(len(self.rows), self.task.game.seats, first.views, targets)
        self.earned = np.zeros(len(self.rows))  # by each game so far
        self.finished: list[float] = []  # what each game earned that ended since the last call of `iterate`
        self.games = setup.games  # of all workers, over the run's life
        self.played, self.updates, self.owed, self.progress = 0, 0, 0.0, 1.0
        self.copied = self._clock()
        self.replay = Replay(1, self._play(lambda turn: turn.moves[turn.offsets[:-1]])[:0])

    def warm_up(self) -> None:
        settings, teacher = self.settings, self.parts.teacher
        shown: list[Array] = []
        while teacher and sum(map(len, shown)) < settings.demonstrations:
            shown.append(self._play(lambda turn: choose(teacher, turn)))
        while not len(first := self._play(lambda turn: self._choose(turn, 0.5))):
            pass  # with several seats, the first transitions take a round of the table
        kept = np.concatenate([*shown, first], dtype=first.dtype)[: settings.demonstrations]
        self.replay, self.finished = Replay(settings.replay, kept), []
        self.warm_up_backward(self._losses(first, np.zeros(len(first), np.bool_)))

    def iterate(self, progress: float, rounds: int) -> Work:
        settings, steps, self.progress = self.settings, 0, progress
        fallen = (
            self.games / settings.epsilon_games if settings.epsilon_games else progress / _EXPLORING_SHARE
        )
        epsilon = between(settings.epsilon, settings.final_epsilon, fallen)
        updates_a_round = settings.games * settings.replay_ratio / settings.minibatch

        def explore(turn: Turn) -> Ints:
            nonlocal steps
            steps += int(np.count_nonzero(turn.counts > 1))
            return self._choose(turn, epsilon)

        for _ in range(min(rounds, max(1, int(_SLICE_UPDATES / max(updates_a_round, 1))))):
            self.replay.add(self._play(explore))
            self.played += settings.games
            self.owed += updates_a_round * (self.played >= settings.warm_up)
            while self.owed >= 1:
                if self.replay.added:
                    self.update(self._losses(*self.replay.sample(settings.minibatch, self.rng)), progress)
                else:  # the other workers wait for this step
                    self.descend({}, progress)
                self.updates, self.owed = self.updates + 1, self.owed - 1
                self._refresh_target()
        earnings, finished, self.finished = self.finished, len(self.finished), []
        self.member.average(mean := self.network.tensor(np.array([finished], np.float32)))
        self.games += round(mean.item() * self.member.size)
        episodes = {"episode_reward": fmean(earnings)} if earnings else {}
        return Work(steps, finished, {**self.metrics(progress), **episodes, "epsilon": epsilon})

    def _clock(self) -> int:
        return self.updates if self.settings.target_unit == "updates" else self.games

    def _refresh_target(self) -> None:
        if self._clock() - self.copied >= self.settings.target_period:
            self.target.load_state_dict(self.network.state_dict())
            self.copied = self._clock()

    def _turn(self, views: Views) -> Turn:
        views = views.take(np.arange(len(views)))  # kernels want them side by side, not within a transition
        return Turn(views, *self.task.game.legal(views), self.keys.take(len(views)))

    def _inputs(self, turn: Turn) -> Inputs:
        return self.network.inputs(self.encoder.observe(turn))

    def _choose(self, turn: Turn, epsilon: float) -> Ints:
        """The best move, or with the probability `epsilon` a random one."""
        with torch.no_grad(), self.computing():
            best = best_places(self.network.scores(self._inputs(turn)).numpy(force=True), turn.offsets)
        any_place = turn.offsets[:-1] + self.rng.integers(turn.counts)
        return turn.moves[np.where(self.rng.random(len(turn)) < epsilon, any_place, best)]

    def _play(self, decide: Callable[[Turn], Ints]) -> Array:
        """One move in each game. Gives the transitions that this completes."""
        task, states, rows = self.task, self.states, self.rows
        turn = self._turn(task.game.views(states, rows))
        moves, ours = np.empty(len(rows), np.int64), np.ones(len(rows), np.bool_)
        self.opponents.answer(states, turn, moves, ours)
        if len(own := np.flatnonzero(ours)):
            asked = turn if ours.all() else turn.select(own)
            moves[own] = decide(asked)
            self.transitions.open(own, asked.views, moves[own], self._aux_targets(own, moves[own]))
        rewards = self.parts.reward(task.step(states, rows, turn.views, moves))[:, task.play_goal]
        following, lost = task.game.views(states, rows), states["status"] == ENDED
        is_over = (states["status"] != 0) | self.parts.hopeless(following, self.progress)
        over = np.flatnonzero(is_over)
        states.put(over, task.deal(self.keys.take(len(over))))
        self.earned += rewards[rows, rows % task.game.seats]  # a seat that no opponent takes
        self.finished += self.earned[over].tolist()
        self.earned[over] = 0
        return self.transitions.close(rewards, following, lost, is_over)

    def _aux_targets(self, rows: Ints, moves: Ints) -> Array | None:
        return self.parts.aux_loss.targets(self.states.take(rows), moves) if self.parts.aux_loss else None

    def targets(self, batch: Array) -> Tensor:
        """Each reward, plus the discounted value of the best legal move after it unless the game was lost."""
        following = batch["following"].copy()
        following[batch["lost"]] = batch["view"][batch["lost"]]  # a finished game has no moves to list
        inputs = self._inputs(self._turn(following))
        with torch.no_grad(), self.computing():
            values = self.target.scores(inputs)
            if self.settings.double:
                own = self.network.scores(inputs)
                values = values.where(
                    own == segment_max(own, inputs.owners, len(batch))[inputs.owners], -torch.inf
                )
        best = segment_max(values, inputs.owners, len(batch))
        goes_on = ~self.network.tensor(batch["lost"].copy()) & ~best.isneginf()
        return self.network.tensor(batch["reward"].copy()) + self.settings.discount * best.where(goes_on, 0)

    def _losses(self, batch: Array, shown: Bools) -> dict[str, Tensor]:
        views, moves = batch["view"].take(np.arange(len(batch))), batch["move"].copy()
        with self.computing():
            inputs = self._inputs(Turn(views, moves, np.arange(len(batch) + 1), self.keys.take(len(batch))))
            values = self.network.scores(inputs)
        loss = (huber_loss if self.settings.loss == "huber" else mse_loss)(values, self.targets(batch))
        if self.settings.margin and shown.any():
            loss = loss + self._shortfall(views[shown], moves[shown]) / len(batch)
        figures = {"value": values.mean()}
        if self.start:
            figures["anchor_kl"] = self._divergence(self.start, views)
            weight = between(self.settings.anchor, self.settings.final_anchor, self.progress)
            loss = loss + weight * figures["anchor_kl"]
        if not (aux := self.parts.aux_loss):
            return {"loss": loss, **figures}
        turn = self._turn(views)
        played = np.flatnonzero(turn.moves == moves[turn.owners])
        targets = batch["targets"].copy() if "targets" in (batch.dtype.names or ()) else None
        term = aux.loss(self.network, self._inputs(turn), played, targets)
        return {"loss": loss + aux.weight * term, **figures, aux.name: term}

    def _divergence(self, start: Network, views: Views) -> Tensor:
        """A softmax reads only the gaps between moves. It keeps the start's ranking, and frees the level."""
        inputs = self._inputs(self._turn(views))
        with self.computing():
            with torch.no_grad():
                before = start.scores(inputs)
            now = self.network.scores(inputs)
        wanted, given = (segment_log_softmax(scores, inputs.owners, len(views)) for scores in (before, now))
        return divergence(wanted, given, len(views))

    def _shortfall(self, views: Views, moves: Ints) -> Tensor:
        """By how much demonstrated moves fail to lead the others by the margin (Hester et al., 2018)."""
        turn = self._turn(views)
        inputs, played = self._inputs(turn), self.network.tensor(turn.moves == moves[turn.owners])
        with self.computing():
            scores = self.network.scores(inputs)
        rivals = segment_max(scores + self.settings.margin * ~played, inputs.owners, len(turn))
        return (rivals - scores[played]).sum()
