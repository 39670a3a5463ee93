"""Expectimax over the coming pieces: a shown piece is used, and an unseen one averaged."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Bools, Floats, Ints, Views
from movewise.core.kernel import kernel
from movewise.core.settings import Settings
from movewise.core.turn import Turn, average_of_each, best_of_each, keyless
from movewise.games.tetris.agents import LinearAgent
from movewise.games.tetris.board import stack_height
from movewise.games.tetris.pieces import UNKNOWN
from movewise.games.tetris.rules import Tetris

# A searched move is worth the value of the position that it leaves, plus its own features by these shares.
# Those of the board count little, since the deeper board shows them again.
_OWN_SHARES = np.array([1, 1, *[0.3] * 7], np.float32)
_LOST = -100.0  # the value of a lost game, for weights of length 1

Depth = Annotated[int, Field(ge=0, le=3, description="Pieces to look ahead, whether shown or not")]
Beam = Annotated[int, Field(ge=1, le=8, description="The placements of each piece that are searched")]
Danger = Annotated[
    int, Field(ge=0, description="Look one piece further with fewer free rows than this on top")
]


class SearchOptions(Settings):
    depth: Depth = 0
    beam: Beam = 4
    danger: Danger = 0

    @property
    def deepest(self) -> int:
        """The most pieces ever looked ahead; 0 for no search."""
        return self.depth + bool(self.danger)


def searching(agent: LinearAgent, options: SearchOptions) -> Agent:
    """The agent, under a search if the options ask for one."""
    return LinearSearch(agent, options) if options.deepest else agent


class Search(Agent):
    """Searches all the games of a turn together, a level of the tree at a time."""

    game: Tetris
    lost: float  # the value of a lost game
    margin = np.inf  # a move that the judge puts further behind its best is not searched
    most_positions = 20_000  # judged at once, which bounds the memory

    def __init__(self, judge: Agent, options: SearchOptions) -> None:
        super().__init__(judge.game)
        self.judge, self.unsearched, self.options = judge, judge, options
        widest = (7 * options.beam) ** options.deepest
        self.batch = max(1, min(256, 100_000 // widest))

    def window(self, views: Views) -> Views:
        """What the judge sees of the boards. A tree is seen through one window, so its values compare."""
        return views

    def average(self, values: Floats, chances: Floats, offsets: Ints) -> Floats:
        """What each afterstate is worth, from the values of the pieces that can come."""
        return average_of_each(values, chances, offsets)

    def on_the_way(self, searched: Turn) -> Floats | float:
        """What a searched move is worth besides the position that it leaves."""
        return 0.0

    def score(self, turn: Turn) -> Floats:
        depths = _depths(turn.views, self.options.depth, self.options.danger)
        turn = keyless(self.window(turn.views), turn.moves, turn.offsets)
        scores = self.judge.score(turn)
        rivals = np.diff(_beam(scores, turn.offsets, depths, 2, self.margin)[1])
        return self._deepen(turn, scores, depths * (rivals > 1))  # a clear choice needs no search

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return self.judge.explain(turn)

    def warm_up(self, turn: Turn) -> None:
        self._deepen(turn, self.judge.score(turn), _depths(turn.views, 2, 0))

    def _deepen(self, turn: Turn, scores: Floats, depths: Ints) -> Floats:
        """Replace the judge's scores with those of a search."""
        if not depths.any():
            return scores
        places, offsets, deeper = _beam(scores, turn.offsets, depths, self.options.beam, self.margin)
        searched = keyless(turn.views, turn.moves[places], offsets)
        after = self.game.afterstates(searched)[0]
        unseen = after["queue"][:, 0] == UNKNOWN
        values = np.empty(len(after), np.float32)
        if not unseen.all():
            values[~unseen] = self._values(after[~unseen], deeper[~unseen])
        if unseen.any():
            views, chances, starts = self.game.outcomes(after.compress(unseen))
            coming = self._values(views, np.repeat(deeper[unseen], np.diff(starts)))
            values[unseen] = self.average(coming, chances, starts)
        _back_up(scores, turn.offsets, places, offsets, values + self.on_the_way(searched))
        return scores

    def _values(self, views: Views, depths: Ints) -> Floats:
        values = np.empty(len(views), np.float32)
        for first in range(0, len(views), self.most_positions):
            some = slice(first, first + self.most_positions)
            turn = keyless(views[some], *self.game.legal(views[some]))
            scores = self._deepen(turn, self.judge.score(turn), depths[some])
            values[some] = best_of_each(scores, turn.offsets, self.lost)
        return values


class LinearSearch(Search):
    def __init__(self, judge: LinearAgent, options: SearchOptions) -> None:
        super().__init__(judge, options)
        self.own = LinearAgent(judge.game, judge.weights * _OWN_SHARES, judge.whole_runs)
        self.lost = _LOST * float(np.linalg.norm(judge.weights))

    def on_the_way(self, searched: Turn) -> Floats:
        return self.own.score(searched)


@kernel
def _depths(views: Views, depth: int, danger: int) -> Ints:
    depths = np.empty(len(views), np.int64)
    for i in range(len(views)):
        depths[i] = depth + (views[i].height - stack_height(views[i]) < danger)
    return depths


@kernel
def _beam(scores: Floats, offsets: Ints, depths: Ints, beam: int, margin: float) -> tuple[Ints, Ints, Ints]:
    """The places of the best moves of each position with depth left, their offsets, and the depth after."""
    places, deeper = np.empty(len(depths) * beam, np.int64), np.empty(len(depths) * beam, np.int64)
    taken: Bools = np.zeros(len(scores), np.bool_)
    starts, count = np.zeros(len(offsets), np.int64), 0
    for i in range(len(depths)):
        for _ in range(min(beam, offsets[i + 1] - offsets[i]) if depths[i] else 0):
            best = -1
            for j in range(offsets[i], offsets[i + 1]):
                if not taken[j] and (best < 0 or scores[j] > scores[best]):
                    best = j
            if count > starts[i] and scores[best] < scores[places[starts[i]]] - margin:
                break
            taken[best], places[count], deeper[count] = True, best, depths[i] - 1
            count += 1
        starts[i + 1] = count
    return places[:count], starts, deeper[:count]


@kernel
def _back_up(scores: Floats, offsets: Ints, places: Ints, starts: Ints, values: Floats) -> None:
    """Give the searched moves their values. The others keep their order, below all of those."""
    for i in range(len(offsets) - 1):
        if starts[i + 1] == starts[i]:
            continue
        worst = np.inf
        for k in range(starts[i], starts[i + 1]):
            worst = min(worst, values[k])
        shift = min(0.0, worst - scores[places[starts[i + 1] - 1]] - 1)
        for j in range(offsets[i], offsets[i + 1]):
            scores[j] += shift
        for k in range(starts[i], starts[i + 1]):
            scores[places[k]] = values[k]
