"""The rules of Tetris once more, in plain Python over sets of cells, with no bit trick."""

from collections.abc import Mapping
from typing import Any

from movewise.core.referee import Referee, Status, expect, expect_moves

Cells = frozenset[tuple[int, int]]  # (row from the top, column)

# The shapes of each piece in turn, drawn in their boxes. The second line of a drawing is the board's top row.
SHAPES = {
    "I": ["/####", "..#/..#/..#/..#"],
    "O": ["/##/##"],
    "T": ["/.#/###", "/.#/.##/.#", "//###/.#", "/.#/##/.#"],
    "S": ["/.##/##", "/.#/.##/..#"],
    "Z": ["/##/.##", "/..#/.##/.#"],
    "J": ["/#/###", "/.##/.#/.#", "//###/..#", "/.#/.#/##"],
    "L": ["/..#/###", "/.#/.#/.##", "//###/#", "/##/.#/.#"],
}
POINTS = {0: 0, 1: 100, 2: 300, 3: 500, 4: 800}


def cells_of(rows: list[str], top: int) -> Cells:
    return frozenset((top + r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell == "#")


def moved(cells: Cells, down: int, right: int) -> Cells:
    return frozenset((row + down, column + right) for row, column in cells)


class TetrisReferee(Referee):
    def __init__(self, rules: Mapping[str, Any], start: Mapping[str, Any]) -> None:
        self.rules, self.width, self.height = rules, rules["width"], rules["height"]
        self.board: Cells = frozenset()
        self.pieces = self.lines = self.score = 0
        self.dealt = ""
        self._check_state(start)

    def check_turn(self, seat: int, moves: list[str]) -> None:
        expect("the seat to move", seat, 0)
        expect_moves(moves, set(self.placements))

    def check_move(self, move: str, after: Mapping[str, Any], rewards: list[float], status: Status) -> None:
        expect(f"whether {move} is legal", True, move in self.placements)
        board = self.board | self.placements[move]
        full = [r for r in range(self.height) if all((r, c) in board for c in range(self.width))]
        self.board = frozenset((r + sum(f > r for f in full), c) for r, c in board if r not in full)
        self.pieces += 1
        self.lines += len(full)
        self.score += POINTS[len(full)]
        self._check_state(after)
        expect("the reward", rewards, [len(full)])
        capped = self.pieces == self.rules["max_pieces"]
        expect("the status", status, "truncated" if capped else "ended" if self._is_lost() else "running")

    def _check_state(self, state: Mapping[str, Any]) -> None:
        rows = state["board"]
        expect("the board", sorted(cells_of(rows, self.height - len(rows))), sorted(self.board))
        for name in ("pieces", "lines", "score"):
            expect(name, state[name], getattr(self, name))
        queue, promised = state["piece"] + state["next"], self.dealt[self.pieces :]
        expect("the length of the preview", len(state["next"]), self.rules["preview"])
        expect("the pieces that were shown before", queue[: len(promised)], promised)
        for piece in queue[len(promised) :]:
            if self.rules["randomizer"] == "bag":
                drawn = self.dealt[len(self.dealt) // 7 * 7 :]
                expect(f"whether {piece} is still in the bag", True, piece not in drawn)
            self.dealt += piece
        self.piece = queue[0]
        self.placements = self._placements()

    def _free(self, cells: Cells) -> bool:
        return not cells & self.board and all(r < self.height and 0 <= c < self.width for r, c in cells)

    def _spawned(self, rotation: int) -> Cells:
        span = max(map(len, SHAPES[self.piece][0].split("/")))
        cells = cells_of(SHAPES[self.piece][rotation].split("/"), -1)
        return moved(cells, -4 if self.rules["topout"] == "overflow" else 0, (self.width - span) // 2)

    def _is_lost(self) -> bool:
        return not (self._free(self._spawned(0)) if self.rules["topout"] == "spawn" else self.placements)

    def _placements(self) -> dict[str, Cells]:
        """Rotate, shift and drop, one cell at a time."""
        found = {}
        for rotation in range(len(SHAPES[self.piece])):
            if not self._free(self._spawned(rotation)):
                break
            for way in (-1, 1):
                shifted = self._spawned(rotation)
                while self._free(shifted):
                    cells = shifted
                    while self._free(lower := moved(cells, 1, 0)):
                        cells = lower
                    if min(cells)[0] >= 0:
                        found[f"{self.piece} r{rotation} c{min(c for _, c in cells)}"] = cells
                    shifted = moved(shifted, 0, way)
        return found
