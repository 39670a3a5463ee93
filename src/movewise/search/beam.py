"""Expectimax for a game with many moves: only the few that a quick agent scores highest are searched.

Those moves are called the *beam*, and the quick agent is called the *guide*.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Bools, Floats, Ints, Views
from movewise.core.game import BoardGame
from movewise.core.kernel import kernel
from movewise.core.turn import Turn, best_of_each, gather_segments, keyless
from movewise.search.expectimax import Branches, move_values
from movewise.search.trees import ViewTree

_LEAST_LOSS = 1e-3  # of a move outside the beam, so that it never ties with the best


class BeamTree(ViewTree):
    """An afterstate is judged by the guide's best score in each of its outcomes."""

    margin = np.inf  # a move that the guide scores this far below its best is left out of the beam

    def __init__(self, game: BoardGame[Any], guide: Agent, width: int) -> None:
        super().__init__(game)
        self.guide, self.width = guide, width

    def branch(self, afterstates: Views) -> Branches:
        turn, probabilities, offsets = self.next_turn(afterstates)
        places, beam_offsets = _beam(self.guide.score(turn), turn.offsets, self.width, self.margin)
        following, rewards = self.roots(keyless(turn.views, turn.moves[places], beam_offsets))
        return Branches(offsets, probabilities, beam_offsets, rewards, following)

    def judge(self, afterstates: Views) -> Floats:
        turn, probabilities, offsets = self.next_turn(afterstates)
        best = best_of_each(self.guide.score(turn), turn.offsets, self.lost)
        return self.average(best, probabilities, offsets)


def beam_scores(tree: BeamTree, turn: Turn, depths: Ints) -> Floats:
    """A score for each move, looking as many moves further as its position's depth."""
    scores = tree.guide.score(turn)
    return deepen(tree, turn, scores, _unless_clear(tree, turn, scores, depths))


def deepen(tree: BeamTree, turn: Turn, scores: Floats, depths: Ints) -> Floats:
    """Replace the guide's scores with those of a search, in place.

    The moves outside the beam keep the guide's order, below all of those in it.
    """
    places, offsets = _beam(scores, turn.offsets, tree.width, tree.margin)
    for rows, values in _search(tree, keyless(turn.views, turn.moves[places], offsets), depths):
        _put_on_top(scores, turn.offsets, places, offsets, rows, values)
    return scores


def beam_losses(tree: BeamTree, turn: Turn, depths: Ints, bonuses: Floats) -> Floats:
    """How far each move falls short of its position's best, if each move also earns a bonus.

    A move outside the beam falls as far short as the guide says.
    """
    scores = tree.guide.score(turn) + bonuses
    places, offsets = _beam(scores, turn.offsets, tree.width, tree.margin)
    losses = np.maximum(_shortfalls(scores, turn.offsets), _LEAST_LOSS)
    losses[places] = _shortfalls(scores[places], offsets)
    beam = keyless(turn.views, turn.moves[places], offsets)
    for rows, values in _search(tree, beam, _unless_clear(tree, turn, scores, depths)):
        within, starts = gather_segments(offsets, rows)
        losses[places[within]] = _shortfalls(values + bonuses[places[within]], starts)
    return losses


def _shortfalls(scores: Floats, offsets: Ints) -> Floats:
    return best_of_each(scores, offsets, 0.0).repeat(np.diff(offsets)) - scores


def _unless_clear(tree: BeamTree, turn: Turn, scores: Floats, depths: Ints) -> Ints:
    """The depths, with 0 where only one move is within the margin: a clear choice needs no search."""
    return depths * (np.diff(_beam(scores, turn.offsets, 2, tree.margin)[1]) > 1)


def _search(tree: BeamTree, beam: Turn, depths: Ints) -> Iterator[tuple[Ints, Floats]]:
    """For each depth above 0: the positions that have it, and the values of their moves."""
    for depth in set(depths.tolist()) - {0}:
        (rows,) = (depths == depth).nonzero()
        yield rows, move_values(tree, beam if len(rows) == len(beam) else beam.select(rows), depth - 1)


@kernel
def _beam(scores: Floats, offsets: Ints, width: int, margin: float) -> tuple[Ints, Ints]:
    """The places in `scores` of each position's best moves, best first, and their offsets."""
    places = np.empty((len(offsets) - 1) * width, np.int64)
    taken: Bools = np.zeros(len(scores), np.bool_)
    starts, count = np.zeros(len(offsets), np.int64), 0
    for i in range(len(offsets) - 1):
        for _ in range(min(width, offsets[i + 1] - offsets[i])):
            best = -1
            for j in range(offsets[i], offsets[i + 1]):
                if not taken[j] and (best < 0 or scores[j] > scores[best]):
                    best = j
            if count > starts[i] and scores[best] < scores[places[starts[i]]] - margin:
                break
            taken[best], places[count] = True, best
            count += 1
        starts[i + 1] = count
    return places[:count], starts


@kernel
def _put_on_top(
    scores: Floats, offsets: Ints, places: Ints, starts: Ints, rows: Ints, values: Floats
) -> None:
    """Give the beam's moves in the positions `rows` their values, and lower the other moves below them."""
    first = 0
    for i in rows:
        size, worst = starts[i + 1] - starts[i], np.inf
        for k in range(size):
            worst = min(worst, values[first + k])
        shift = min(0.0, worst - scores[places[starts[i + 1] - 1]] - 1)
        for j in range(offsets[i], offsets[i + 1]):
            scores[j] += shift
        for k in range(size):
            scores[places[starts[i] + k]] = values[first + k]
        first += size
