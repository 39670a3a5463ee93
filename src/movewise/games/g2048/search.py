"""What 2048 gives to expectimax: its options, and a fast tree of packed boards."""

from typing import Any, Self

from pydantic import Field, model_validator

from movewise.core.arrays import Floats, Ints
from movewise.core.errors import UserError
from movewise.core.game import BoardGame, Game
from movewise.core.grades import Grading
from movewise.core.messages import Phrase
from movewise.core.settings import Settings
from movewise.core.turn import Turn
from movewise.games.g2048.networks import Network
from movewise.games.g2048.packed import branch_out, pack, row_table
from movewise.search.expectimax import Branches, Expectimax, Tree

DEEPEST = 6
_BATCHES = {1: 512, 2: 64, 3: 4}  # games searched together at each depth, so that a level fits the cache

_TOO_DEEP = Phrase(
    "too_deep_for_all_lines",
    "with `effort` at 0 all lines are searched, so `depth` may be {deepest} at most, and it is {depth}",
    "`effort` 为 0 时会搜索全部分支，所以 `depth` 最多为 {deepest}，而现在是 {depth}",
)


class SearchOptions(Settings):
    depth: int = Field(1, ge=1, le=DEEPEST, description="The player's moves to look ahead; 1: no search")
    cut: float = Field(1e-3, ge=0, le=1, description="Do not search on from a board less likely than this")


class SurvivalOptions(SearchOptions):
    depth: int = Field(1, ge=1, le=32, description=SearchOptions.model_fields["depth"].description)
    effort: int = Field(
        0, ge=0, le=200_000, description="Search only the likely and risky lines, in proportion; 0: all lines"
    )

    @model_validator(mode="after")
    def _ends_in_time(self) -> Self:
        if self.depth > DEEPEST and not self.effort:
            raise UserError(_TOO_DEEP(deepest=DEEPEST, depth=self.depth))
        return self


class Search(Expectimax):
    """Expectimax under 2048's options."""

    def __init__(self, game: Game[Any], tree: Tree, options: SearchOptions) -> None:
        super().__init__(game, tree, options.depth, options.cut, _BATCHES.get(options.depth, 1))


class PointsSearch(Search):
    """A move's score is the points still to come, so a loss is graded as a share of those."""

    grading = Grading("points", (0.02, 0.05, 0.15), relative=True)


class PackedTree(Tree):
    """The fast tree: after the first move, boards are integers and never leave the kernels."""

    def __init__(self, game: BoardGame[Any], network: Network) -> None:
        self.game, self.network = game, network

    def roots(self, turn: Turn) -> tuple[Ints, Floats]:
        afterstates, rewards = self.game.afterstates(turn)
        return pack(afterstates), rewards

    def branch(self, afterstates: Ints) -> Branches:
        return Branches(*branch_out(row_table(), afterstates))

    def judge(self, afterstates: Ints) -> Floats:
        return self.network.values(afterstates)
