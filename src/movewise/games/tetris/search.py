"""What Tetris gives to expectimax: a shown piece is used, and an unseen one is averaged over."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints, Views
from movewise.core.kernel import kernel
from movewise.core.settings import Settings
from movewise.core.tetrominoes.bag import PIECES, UNKNOWN
from movewise.core.turn import Turn, keyless
from movewise.games.tetris.agents import LinearAgent
from movewise.games.tetris.board import stack_height
from movewise.games.tetris.rules import Tetris
from movewise.search.beam import BeamTree, beam_losses, beam_scores, deepen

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


class PieceTree(BeamTree):
    """The placements of the coming pieces. Only the last board counts, and not the lines on the way."""

    most_positions = 20_000  # that the guide scores at once

    def __init__(self, guide: Agent, options: SearchOptions) -> None:
        assert isinstance(guide.game, Tetris)
        super().__init__(guide.game, guide, options.beam)

    def window(self, views: Views) -> Views:
        """What the guide sees of the boards. A tree is seen through one window, so its values compare."""
        return views

    def roots(self, turn: Turn) -> tuple[Views, Floats]:
        afterstates, lines = super().roots(turn)
        return afterstates, np.zeros_like(lines)

    def outcomes(self, afterstates: Views) -> tuple[Views, Floats, Ints]:
        """An afterstate whose next piece is shown is its own only outcome."""
        unseen = afterstates["queue"][:, 0] == UNKNOWN
        if unseen.all():
            return super().outcomes(afterstates)
        if not unseen.any():
            return afterstates, np.ones(len(afterstates), np.float32), np.arange(len(afterstates) + 1)
        dealt, dealt_probabilities, dealt_offsets = super().outcomes(afterstates[unseen])
        counts = np.ones(len(afterstates), np.int64)
        counts[unseen] = np.diff(dealt_offsets)
        views, probabilities = afterstates.repeat(counts), np.ones(counts.sum(), np.float32)
        views[unseen.repeat(counts)], probabilities[unseen.repeat(counts)] = dealt, dealt_probabilities
        return views, probabilities, np.concatenate([[0], counts.cumsum()])

    def at_once(self, afterstates: Views) -> int:
        unseen = (afterstates["queue"][:, 0] == UNKNOWN).any()
        return self.most_positions // len(PIECES) if unseen else self.most_positions


class LinearTree(PieceTree):
    def __init__(self, guide: LinearAgent, options: SearchOptions) -> None:
        super().__init__(guide, options)
        self.own = LinearAgent(guide.game, guide.weights * _OWN_SHARES, guide.whole_runs)
        self.lost = _LOST * float(np.linalg.norm(guide.weights))

    def roots(self, turn: Turn) -> tuple[Views, Floats]:
        return self.game.afterstates(turn)[0], self.own.score(turn)


class Search(Agent):
    """Searches the guide's best placements, and looks one piece further where the stack is high."""

    def __init__(self, tree: PieceTree, options: SearchOptions) -> None:
        super().__init__(tree.game)
        self.tree, self.unsearched, self.options = tree, tree.guide, options
        widest = (len(PIECES) * options.beam) ** options.deepest
        self.batch = max(1, min(256, 100_000 // widest))

    def score(self, turn: Turn) -> Floats:
        return beam_scores(self.tree, *self._task(turn))

    def losses(self, turn: Turn, bonuses: Floats) -> Floats:
        """How far each move falls short of the best, if each also earns a bonus."""
        return beam_losses(self.tree, *self._task(turn), bonuses)

    def _task(self, turn: Turn) -> tuple[Turn, Ints]:
        """The turn as the guide sees it, and how deep to search each position."""
        depths = self.options.depth + (free_rows(turn.views) < self.options.danger).astype(np.int64)
        return keyless(self.tree.window(turn.views), turn.moves, turn.offsets), depths

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return self.tree.guide.explain(turn)

    def warm_up(self, turn: Turn) -> None:
        self.score(turn)
        deepen(self.tree, turn, self.tree.guide.score(turn), np.full(len(turn), 2))


def searching(agent: LinearAgent, options: SearchOptions) -> Agent:
    """The agent, under a search if the options ask for one."""
    return Search(LinearTree(agent, options), options) if options.deepest else agent


@kernel
def free_rows(views: Views) -> Ints:
    """The empty rows above each board's stack."""
    rows = np.empty(len(views), np.int64)
    for i in range(len(views)):
        rows[i] = views[i].height - stack_height(views[i])
    return rows
