"""The rules of 2048 once more, in plain Python over lists of tile values."""

from collections.abc import Mapping
from typing import Any

from movewise.core.referee import Referee, Status, expect, expect_moves

Board = list[list[int]]

QUARTER_TURNS = {"left": 0, "down": 1, "right": 2, "up": 3}  # clockwise, until the move points left


def turned(board: Board, times: int) -> Board:
    for _ in range(times % 4):
        board = [list(column) for column in zip(*reversed(board), strict=True)]
    return board


def play(board: Board, move: str) -> tuple[Board, int]:
    """The board after a move, before the new tile, and the points gained."""
    rows, gain = [], 0
    for row in turned(board, QUARTER_TURNS[move]):
        tiles, merged = [tile for tile in row if tile], []
        while tiles:
            tile = tiles.pop(0)
            if tiles and tiles[0] == tile:
                tile += tiles.pop(0)
                gain += tile
            merged.append(tile)
        rows.append(merged + [0] * (4 - len(merged)))
    return turned(rows, -QUARTER_TURNS[move]), gain


def legal_moves(board: Board) -> set[str]:
    return {move for move in QUARTER_TURNS if play(board, move)[0] != board}


def expect_new_tiles(before: Board, after: Board, count: int) -> None:
    """Object unless the boards differ by just `count` tiles, each a 2 or a 4 on an empty cell."""
    expect("the lengths of the rows", [len(row) for row in after], [4] * 4)
    pairs = [(before[row][column], after[row][column]) for row in range(4) for column in range(4)]
    changes = [(old, new) for old, new in pairs if old != new]
    expect("changes that are not a new tile", [pair for pair in changes if pair not in ((0, 2), (0, 4))], [])
    expect("the number of new tiles", len(changes), count)


class Referee2048(Referee):
    def __init__(self, rules: Mapping[str, Any], start: Mapping[str, Any]) -> None:
        expect_new_tiles([[0] * 4] * 4, start["board"], 2)
        expect("the score", start["score"], 0)
        self.board: Board = start["board"]
        self.score = 0

    def check_turn(self, seat: int, moves: list[str]) -> None:
        expect("the seat to move", seat, 0)
        expect_moves(moves, legal_moves(self.board))

    def check_move(self, move: str, after: Mapping[str, Any], rewards: list[float], status: Status) -> None:
        slid, gain = play(self.board, move)
        expect_new_tiles(slid, after["board"], 1)
        self.board, self.score = after["board"], self.score + gain
        expect("the rewards", rewards, [gain])
        expect("the score", after["score"], self.score)
        expect("the status", status, "running" if legal_moves(self.board) else "ended")
