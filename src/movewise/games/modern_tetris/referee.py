"""The rules of modern Tetris once more, in plain Python over sets of cells, with no bit trick.

The kernels turn a piece about its centre and take differences of offsets. This turns it within a square box
and reads the usual tables of kicks, so that a slip in either would show.
"""

import functools
from collections.abc import Mapping
from typing import Any

from movewise.core.referee import Referee, Status, expect, expect_moves

Cell = tuple[int, int]  # (x, y), with y upward
Cells = frozenset[Cell]
Pose = tuple[int, int, int]  # the lower left corner of the box, and the clockwise turns

# Each piece in its box as it appears. `o` is the cell that moves call its centre.
BOXES = {
    "I": "..../#o##/..../....",
    "O": "##/o#",
    "T": ".#./#o#/...",
    "S": ".##/#o./...",
    "Z": "##./.o#/...",
    "J": "#../#o#/...",
    "L": "..#/#o#/...",
}
WAYS = ("north", "east", "south", "west")
# What a clockwise turn tries, by the way that the piece points before it. The turn back tries the opposite.
KICKS = [
    [(0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)],
    [(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],
    [(0, 0), (1, 0), (1, 1), (0, -2), (1, -2)],
    [(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],
]
I_KICKS = [
    [(0, 0), (-2, 0), (1, 0), (-2, -1), (1, 2)],
    [(0, 0), (-1, 0), (2, 0), (-1, 2), (2, -1)],
    [(0, 0), (2, 0), (-1, 0), (2, 1), (-1, -2)],
    [(0, 0), (1, 0), (-2, 0), (1, -2), (-2, 1)],
]
CORNERS = [(0, 2), (2, 2), (2, 0), (0, 0)]  # of a T's box, clockwise; it points between the first two
POINTS = {"": [0, 100, 300, 500, 800], "mini": [100, 200, 400], "spin": [400, 800, 1200, 1600]}
ATTACK = {"": [0, 0, 1, 2, 4], "mini": [0, 0, 1], "spin": [0, 2, 4, 6]}
PERFECT_POINTS = {1: 800, 2: 1200, 3: 1800, 4: 2000}
COMBO_ATTACK = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4]  # and then 5


@functools.cache
def shape(piece: str, turns: int) -> dict[Cell, str]:
    rows = BOXES[piece].split("/")
    for _ in range(turns):
        rows = ["".join(column) for column in zip(*rows[::-1], strict=True)]
    return {(x, y): sign for y, row in enumerate(rows[::-1]) for x, sign in enumerate(row) if sign != "."}


@functools.cache
def cells_at(piece: str, pose: Pose) -> Cells:
    return frozenset((pose[0] + x, pose[1] + y) for x, y in shape(piece, pose[2]))


def centre(piece: str, turns: int) -> Cell:
    return next(cell for cell, sign in shape(piece, turns).items() if sign == "o")


def name(piece: str, cells: Cells, spin: str) -> str:
    """By the first way of pointing that gives these cells."""
    for turns, way in enumerate(WAYS):
        (x, y), (own_x, own_y) = min(cells), min(shape(piece, turns))
        if cells_at(piece, (x - own_x, y - own_y, turns)) == cells:
            right, up = centre(piece, turns)
            return f"{piece} {way} x{x - own_x + right} y{y - own_y + up} {spin}".strip()
    raise AssertionError(cells)


class ModernReferee(Referee):
    def __init__(self, rules: Mapping[str, Any], start: Mapping[str, Any]) -> None:
        self.rules = rules
        self.board: Cells = frozenset()
        self.pieces = self.lines = self.attack = self.score = self.combo = self.drawn = 0
        self.back_to_back, self.hold, self.dealt = False, "", ""
        self.waiting: list[int] = []  # the hole of each line
        self._check_state(start)

    def check_turn(self, seat: int, moves: list[str]) -> None:
        expect("the seat to move", seat, 0)
        expect_moves(moves, set(self.moves))

    def check_move(self, move: str, after: Mapping[str, Any], rewards: list[float], status: Status) -> None:
        expect(f"whether {move} is legal", True, move in self.moves)
        cells, spin, holds = self.moves[move]
        self.drawn += 2 if holds and not self.hold else 1
        self.hold = self.queue[0] if holds else self.hold
        board = self.board | cells
        full = [y for y in range(40) if all((x, y) in board for x in range(10))]
        self.board = frozenset((x, y - sum(row < y for row in full)) for x, y in board if y not in full)
        attack = self._score(len(full), spin)
        self.waiting = self.waiting[attack:]
        while self.waiting and not full:
            hole, raised = self.waiting.pop(0), {(x, y + 1) for x, y in self.board if y < 39}
            self.board = frozenset(raised | {(x, 0) for x in range(10) if x != hole})
        self._check_burst(after["incoming_holes"])
        self._check_state(after)
        expect("the reward", rewards, [attack])
        lost = all(y >= 20 for _, y in cells) or not self.moves
        capped = self.pieces == self.rules["max_pieces"]
        expect("the status", status, "ended" if lost else "truncated" if capped else "running")

    def _score(self, lines: int, spin: str) -> int:
        """Count a piece, and give its attack."""
        points, attack = POINTS[spin][lines], ATTACK[spin][lines]
        self.combo = self.combo + 1 if lines else 0
        if lines:
            hard = lines == 4 or spin != ""
            if not self.board:
                points = PERFECT_POINTS[lines]
            if hard and self.back_to_back:
                points, attack = int(points * 1.5), attack + 1
            points += 50 * (self.combo - 1)
            attack += COMBO_ATTACK[self.combo - 1] if self.combo <= len(COMBO_ATTACK) else 5
            attack, self.back_to_back = attack if self.board else 10, hard
        self.pieces, self.lines = self.pieces + 1, self.lines + lines
        self.attack, self.score = self.attack + attack, self.score + points
        return attack

    def _check_burst(self, holes: list[int]) -> None:
        expect("the lines that were waiting", holes[: len(self.waiting)], self.waiting)
        burst = holes[len(self.waiting) :]
        fair = len(burst) <= (4 if self.rules["garbage"] else 0) and len(set(burst)) <= 1
        expect(f"whether {burst} may be the holes of a burst", True, fair and {*burst} <= {*range(10)})
        self.waiting += burst

    def _check_state(self, state: Mapping[str, Any]) -> None:
        rows = enumerate(state["board"][::-1])
        cells = [(x, y) for y, row in rows for x, cell in enumerate(row) if cell == "#"]
        expect("the board", sorted(cells), sorted(self.board))
        for fact in ("pieces", "lines", "attack", "score", "combo", "back_to_back", "hold"):
            expect(fact, state[fact], getattr(self, fact))
        expect("the waiting lines", state["incoming"], len(self.waiting))
        self.queue, promised = state["piece"] + state["next"], self.dealt[self.drawn :]
        expect("the length of the preview", len(state["next"]), self.rules["preview"])
        expect("the pieces that were shown before", self.queue[: len(promised)], promised)
        for piece in self.queue[len(promised) :]:
            expect(
                f"whether {piece} is still in the bag",
                True,
                piece not in self.dealt[len(self.dealt) // 7 * 7 :],
            )
            self.dealt += piece
        self.moves = self._moves()

    def _moves(self) -> dict[str, tuple[Cells, str, bool]]:
        """By name: the cells, the spin, and whether it holds."""
        current, other = self.queue[0], self.hold or self.queue[1]
        moves = {name(current, *place): (*place, False) for place in self.places(current)}
        if moves and (other != current or not self.hold):
            suffix = " hold" if other == current else ""
            moves |= {name(other, *place) + suffix: (*place, True) for place in self.places(other)}
        return moves

    def places(self, piece: str) -> set[tuple[Cells, str]]:
        """Try every key from every pose, one cell at a time."""
        empty = {(x, y) for x in range(10) for y in range(40)} - self.board

        def free(pose: Pose) -> bool:
            return cells_at(piece, pose) <= empty

        left, bottom = 4 - centre(piece, 0)[0], 20 - centre(piece, 0)[1]
        if not free((left, bottom, 0)):
            return set()
        start = (left, bottom - 1 if free((left, bottom - 1, 0)) else bottom, 0)
        spins, waiting = {start: {""}}, [start]
        kicks = {"I": I_KICKS, "O": [[(0, 0)]] * 4}.get(piece, KICKS)
        while waiting:
            x, y, turns = waiting.pop()
            steps = [
                (pose, "") for pose in ((x - 1, y, turns), (x + 1, y, turns), (x, y - 1, turns)) if free(pose)
            ]
            forth, back = (turns + 1) % 4, (turns - 1) % 4
            for turned, sign, shifts in ((forth, 1, kicks[turns]), (back, -1, kicks[back])):
                for number, (right, up) in enumerate(shifts, 1):
                    if free(pose := (x + sign * right, y + sign * up, turned)):
                        steps.append((pose, self._spin(pose, number) if piece == "T" else ""))
                        break
            for pose, spin in steps:
                if pose not in spins:
                    spins[pose] = set()
                    waiting.append(pose)
                spins[pose].add(spin)
        resting = [(x, y, turns) for x, y, turns in spins if not free((x, y - 1, turns))]
        return {(cells_at(piece, pose), spin) for pose in resting for spin in spins[pose]}

    def _spin(self, pose: Pose, kick: int) -> str:
        corners = [(pose[0] + x, pose[1] + y) for x, y in CORNERS[pose[2] :] + CORNERS[: pose[2]]]
        full = [(x, y) in self.board or not 0 <= x < 10 or y < 0 for x, y in corners]
        if sum(full) < 3:
            return ""
        return "spin" if all(full[:2]) or kick == 5 else "mini"
