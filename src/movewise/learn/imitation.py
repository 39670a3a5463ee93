"""Imitation with relabelling (DAgger; Ross et al., 2011).

The student plays, and the teacher scores every move of each position that it meets. So the student is also
taught how to get out of its own mistakes, which the teacher's games would never show it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from movewise.core.agent import Agent, checked_scores
from movewise.core.arrays import Floats, Ints
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.turn import Turn, best_places, gather_segments
from movewise.learn.anchor import divergence
from movewise.learn.blueprint import Blueprint
from movewise.learn.descent import Teammate
from movewise.learn.networks import Network
from movewise.learn.observation import Encoder, Observation
from movewise.learn.ppo.task import Task
from movewise.learn.segments import segment_log_softmax
from movewise.learn.settings import ImitationSettings
from movewise.learn.workers import SLICE, BatchWorker, NetworkLearner


def imitation(
    setup: Setup[Any], teacher: Agent, blueprint: Blueprint[Any], task: Task | None = None
) -> Learner:
    """The learner that teaches a network to rank moves as `teacher` does, in the deals of `task`."""
    played = task or Task(setup.game)
    return NetworkLearner(
        setup,
        blueprint,
        lambda student, member: Student(setup, student, member, blueprint.encoder, teacher, played),
    )


class FirstChoice(Agent):
    """A teacher whose scores have no known scale. It teaches only the move that it would play."""

    def __init__(self, teacher: Agent) -> None:
        super().__init__(teacher.game)
        self.teacher = teacher

    def score(self, turn: Turn) -> Floats:
        scores = np.full(len(turn.moves), -np.inf, np.float32)
        scores[best_places(checked_scores(self.teacher, turn), turn.offsets)] = 0
        return scores


class Student(BatchWorker[Network, ImitationSettings]):
    def __init__(
        self,
        setup: Setup[ImitationSettings],
        network: Network,
        member: Teammate,
        encoder: Encoder,
        teacher: Agent,
        task: Task,
    ) -> None:
        super().__init__(setup, network, member)
        self.game, self.encoder, self.teacher, self.task = task.game, encoder, teacher, task
        self.rows = np.arange(self.settings.games)
        self.states = task.deal(self.keys.take(len(self.rows)))

    def play_and_learn(self, rounds: int) -> Iterator[Work]:
        settings, lessons = self.settings, []
        teacher_share = 1 - self.progress / settings.handover if self.progress < settings.handover else 0.0
        for played in range(min(rounds, settings.horizon)):
            if played and played % max(1, SLICE // settings.games) == 0:
                yield Work(0, 0, self.figures)
            lessons.append(self._play(teacher_share))
        observations, marks, endings = zip(*lessons, strict=True)
        seen, scores = Observation.join(observations), np.concatenate(marks)
        self.figures |= self.task.gauges(self.states)

        def learn(rows: Ints) -> None:
            if len(rows):
                self.update(self._losses(seen, scores, rows), self.progress)
            else:  # the other workers wait for this step
                self.descend({}, self.progress)

        size = len(lessons) * settings.games  # with the forced moves, so that it is the same in all workers
        orders = (self.rng.permutation(len(seen.decisions)) for _ in range(settings.epochs))
        minibatches = (rows for order in orders for rows in np.array_split(order, self.minibatch_count(size)))
        work = Work(int(np.count_nonzero(np.diff(seen.offsets) > 1)), sum(endings))
        yield from self.learn_in_slices(learn, minibatches, size, settings.epochs, work)

    def warm_up(self) -> None:
        seen, scores, _ = self._play(0.0)
        self.warm_up_backward(self._losses(seen, scores, np.arange(len(seen.decisions))))

    def _play(self, teacher_share: float) -> tuple[Observation, Floats, int]:
        """One move in each game. Gives what was seen, the teacher's scores, and how many games ended."""
        views = self.game.views(self.states, self.rows)
        turn = Turn(views, *self.game.legal(views), self.keys.take(len(views)))
        moves, free = turn.moves[turn.offsets[:-1]], np.flatnonzero(turn.counts > 1)
        turn = turn.select(free := free if len(free) else self.rows[:1])  # a forced move teaches nothing
        seen, marks = self.encoder.observe(turn), checked_scores(self.teacher, turn)
        with torch.no_grad(), self.computing():
            own = self.network.scores(self.network.inputs(seen)).numpy(force=True)
        guided = self.rng.random(len(turn)) < teacher_share
        places = np.where(guided, best_places(marks, turn.offsets), best_places(own, turn.offsets))
        moves[free] = turn.moves[places]
        self.game.apply(self.states, self.rows, moves)
        over = np.flatnonzero(self.states["status"])
        self.states.put(over, self.task.deal(self.keys.take(len(over))))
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
        return {"loss": divergence(wanted, given, len(rows))}
