"""Imitation with relabelling (DAgger; Ross et al., 2011).

The student plays, and the teacher scores every move of each position that it meets. So the student is also
taught how to get out of its own mistakes, which the teacher's games would never show it.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

from movewise.core.agent import Agent, checked_scores
from movewise.core.arrays import Floats, Ints, States
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.turn import Turn, best_places, gather_segments
from movewise.learn.blueprint import Blueprint
from movewise.learn.descent import Teammate
from movewise.learn.networks import Network
from movewise.learn.observation import Encoder, Observation
from movewise.learn.segments import segment_log_softmax
from movewise.learn.settings import ImitationSettings
from movewise.learn.workers import SLICE, BatchWorker, NetworkLearner

Gauges = Callable[[States], Mapping[str, float]]  # figures of the games in progress, for the run's log


def imitation(
    setup: Setup[Any], teacher: Agent, blueprint: Blueprint[Any], gauges: Gauges = lambda _: {}
) -> Learner:
    """The learner that teaches a network to rank moves as `teacher` does."""
    return NetworkLearner(
        setup,
        blueprint,
        lambda student, member: Student(setup, student, member, blueprint.encoder, teacher, gauges),
    )


class Student(BatchWorker[Network, ImitationSettings]):
    def __init__(
        self,
        setup: Setup[ImitationSettings],
        network: Network,
        member: Teammate,
        encoder: Encoder,
        teacher: Agent,
        gauges: Gauges,
    ) -> None:
        super().__init__(setup, network, member)
        self.game, self.encoder, self.teacher, self.gauges = setup.game, encoder, teacher, gauges
        self.rows = np.arange(self.settings.games)
        self.states = self.game.reset(self.keys.take(len(self.rows)))

    def play_and_learn(self, rounds: int) -> Iterator[Work]:
        settings, lessons = self.settings, []
        teacher_share = 1 - self.progress / settings.handover if self.progress < settings.handover else 0.0
        for played in range(min(rounds, settings.horizon)):
            if played and played % max(1, SLICE // settings.games) == 0:
                yield Work(0, 0, self.figures)
            lessons.append(self._play(teacher_share))
        observations, marks, endings = zip(*lessons, strict=True)
        seen, scores = Observation.join(observations), np.concatenate(marks)
        self.figures |= self.gauges(self.states)

        def learn(rows: Ints) -> None:
            self.update(self._losses(seen, scores, rows), self.progress)

        size = len(seen.decisions)
        orders = (self.rng.permutation(size) for _ in range(settings.epochs))
        minibatches = (rows for order in orders for rows in np.array_split(order, self.minibatch_count(size)))
        work = Work(int(np.count_nonzero(np.diff(seen.offsets) > 1)), sum(endings))
        yield from self.learn_in_slices(learn, minibatches, size, settings.epochs, work)

    def warm_up(self) -> None:
        seen, scores, _ = self._play(0.0)
        self.warm_up_backward(self._losses(seen, scores, self.rows))

    def _play(self, teacher_share: float) -> tuple[Observation, Floats, int]:
        """One move in each game. Gives what was seen, the teacher's scores, and how many games ended."""
        views = self.game.views(self.states, self.rows)
        turn = Turn(views, *self.game.legal(views), self.keys.take(len(views)))
        seen, marks = self.encoder.observe(turn), checked_scores(self.teacher, turn)
        with torch.no_grad(), self.computing():
            own = self.network.scores(self.network.inputs(seen)).numpy(force=True)
        guided = self.rng.random(len(turn)) < teacher_share
        places = np.where(guided, best_places(marks, turn.offsets), best_places(own, turn.offsets))
        self.game.apply(self.states, self.rows, turn.moves[places])
        over = np.flatnonzero(self.states["status"])
        self.states.put(over, self.game.reset(self.keys.take(len(over))))
        return seen, marks, len(over)

    def _losses(self, seen: Observation, marks: Floats, rows: Ints) -> dict[str, Tensor]:
        """The divergence of the student's softmax from the teacher's."""
        inputs = self.network.inputs(seen.select(rows))
        taught = self.network.tensor(marks[gather_segments(seen.offsets, rows)[0]])
        wanted = segment_log_softmax(
            (taught / self.settings.temperature).clamp(-1e30, 1e30), inputs.owners, len(rows)
        )
        with self.computing():
            scores = self.network.scores(inputs)
        given = segment_log_softmax(scores, inputs.owners, len(rows))
        return {"loss": (wanted.exp() * (wanted - given)).sum() / len(rows)}
