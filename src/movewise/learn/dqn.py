"""Deep Q-learning (Mnih et al., 2015) for a one-player game, over the legal moves only."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss, mse_loss

from movewise.core.agent import Agent, choose
from movewise.core.arrays import Array, Bools, Floats, Ints, Views
from movewise.core.game import ENDED, Game
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.turn import Turn, best_places
from movewise.learn.blueprint import Blueprint
from movewise.learn.descent import Teammate
from movewise.learn.networks import Inputs, Network
from movewise.learn.observation import Encoder
from movewise.learn.replay import Replay, transitions
from movewise.learn.segments import segment_max
from movewise.learn.settings import DQNSettings
from movewise.learn.workers import NetworkLearner, Worker, between

_SLICE_UPDATES = 64  # about this many in one call of `iterate`
_EXPLORING_SHARE = 0.05  # of the budget, over which epsilon falls


@dataclass(frozen=True)
class QTask:
    """How a game is played in training."""

    game: Game[Any]
    reward: Callable[[Views, Views, Floats, Bools], Floats]  # from before, after, the game's reward, and lost
    teacher: Agent  # plays the demonstrations, if the settings ask for some
    hopeless: Callable[[Views, float], Bools]  # at this progress, which games to cut short and start again


def dqn(setup: Setup[Any], task: QTask, blueprint: Blueprint[Network]) -> Learner:
    """The learner that makes a network's scores the discounted rewards to come."""
    return NetworkLearner(
        setup, blueprint, lambda network, member: QWorker(setup, network, member, blueprint.encoder, task)
    )


class QWorker(Worker[Network, DQNSettings]):
    def __init__(
        self, setup: Setup[DQNSettings], network: Network, member: Teammate, encoder: Encoder, task: QTask
    ) -> None:
        super().__init__(setup, network, member)
        self.task, self.encoder, self.target = task, encoder, copy.deepcopy(self.network)
        self.rows = np.arange(self.settings.games)
        self.states = task.game.reset(self.keys.take(len(self.rows)))
        self.earned = np.zeros(len(self.rows))  # by each game so far
        self.finished: list[float] = []  # what each game earned that ended since the last call of `iterate`
        self.games = setup.games  # of all workers, over the run's life
        self.updates, self.owed, self.progress = 0, 0.0, 1.0
        self.copied = self._clock()
        self.replay = Replay(1, self._play(lambda turn: turn.moves[turn.offsets[:-1]])[:0])

    def warm_up(self) -> None:
        settings = self.settings
        rounds = -(-settings.demonstrations // settings.games)
        shown = [self._play(lambda turn: choose(self.task.teacher, turn)) for _ in range(rounds)]
        first = self._play(lambda turn: self._choose(turn, 0.5))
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
            self.owed += updates_a_round * (self.replay.added >= settings.warm_up)
            while self.owed >= 1:
                self.update(self._losses(*self.replay.sample(settings.minibatch, self.rng)), progress)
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
        """One move in each game, as transitions. A finished game is replaced only once it is recorded."""
        game, states = self.task.game, self.states
        turn = self._turn(game.views(states, self.rows))
        moves = decide(turn)
        gains = game.apply(states, self.rows, moves)[:, 0]
        following, lost = game.views(states, self.rows), states["status"] == ENDED
        rewards = self.task.reward(turn.views, following, gains, lost)
        over = np.flatnonzero(states["status"] | self.task.hopeless(following, self.progress))
        states.put(over, game.reset(self.keys.take(len(over))))
        self.earned += rewards
        self.finished += self.earned[over].tolist()
        self.earned[over] = 0
        return transitions(turn.views, moves, rewards, following, lost)

    def targets(self, batch: Array) -> Tensor:
        """Each reward, plus the discounted value of the best legal move after it unless the game was lost."""
        inputs = self._inputs(self._turn(batch["following"]))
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
        return {"loss": loss, "value": values.mean()}

    def _shortfall(self, views: Views, moves: Ints) -> Tensor:
        """By how much demonstrated moves fail to lead the others by the margin (Hester et al., 2018)."""
        turn = self._turn(views)
        inputs, played = self._inputs(turn), self.network.tensor(turn.moves == moves[turn.owners])
        with self.computing():
            scores = self.network.scores(inputs)
        rivals = segment_max(scores + self.settings.margin * ~played, inputs.owners, len(turn))
        return (rivals - scores[played]).sum()
