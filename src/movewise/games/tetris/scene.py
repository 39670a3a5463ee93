"""Tetris in the app, where it is played key by key."""

from pathlib import Path

import numpy as np

from movewise.core.arrays import Views
from movewise.core.game import TRUNCATED
from movewise.core.notation import Position
from movewise.core.playthrough import KeyedPlaythrough
from movewise.core.refusals import ILLEGAL, RefusedError
from movewise.core.scene import Json, Past, Scene
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.tetrominoes.tables import OUT_OF_REACH, check_length
from movewise.games.tetris.board import fits, landing_row
from movewise.games.tetris.keys import KEYS, KeyGame, Pose, key_paths
from movewise.games.tetris.notation import TetrisNotation
from movewise.games.tetris.pieces import FIRST_SHAPE, MAX_WIDTH, PIECE
from movewise.games.tetris.rules import STATE, Tetris
from movewise.games.tetris.spelling import read_move, write_board


class TetrisPlaythrough(KeyedPlaythrough):
    """Agents press keys too. It remembers which piece left each cell, which the rules do not.

    Keys can slide a piece under a roof, where no placement puts it. Such a move's detail is the piece's row.
    """

    keys = KEYS

    def __init__(self, game: Tetris, key: np.uint64) -> None:
        check_length(game.rules.max_pieces)
        super().__init__(game, key)
        self.keyed, self.notation = KeyGame(game, key), TetrisNotation(game)
        self.states, self.height = self.keyed.states, game.rules.height
        self.paint = [["."] * game.rules.width for _ in range(self.height)]

    def views(self) -> Views:
        return self.notation.read_position(self.frame()["position"]).views

    def play(self, move: int, detail: str = "") -> None:
        if not (path := self._path_to(move)):
            raise RefusedError(OUT_OF_REACH())
        for key in path:
            self.press(key)

    def play_choice(self, move: int | None) -> None:
        for key in (move is not None and self._path_to(move)) or ["drop"]:
            self.press(key)

    def replay(self, move: int, detail: str) -> None:
        seen, (shape, column) = self.keyed.state["seen"], divmod(move, MAX_WIDTH)
        if detail:
            row = int(detail)
            allowed = PIECE[shape] == seen["queue"][0] and 0 <= row <= self.height
            allowed = allowed and fits(seen, shape, column, row)
        else:
            allowed = move in self.game.all_legal(super().views())[0]
        if not (self.running and allowed):
            raise RefusedError(ILLEGAL())
        self.keyed.pose = Pose(shape, column, row if detail else landing_row(seen, shape, column))
        self.press("drop")

    def press(self, key: str) -> None:
        before, pose = super().views(), self.keyed.ghost if key == "drop" else self.keyed.pose
        if self.keyed.press(key) is None:
            return
        placed = pose.move in self.game.all_legal(before)[0]
        placed = placed and pose.row == landing_row(before[0], pose.shape, pose.column)
        self.recordable &= placed
        self._note(pose.move, "" if placed else str(pose.row))
        self._paint(pose)

    def frame(self) -> Json:
        """The falling piece is still in the board."""
        position = self.notation.write_position(self.keyed.view)
        rows = [list(row) for row in position["board"]]
        for row, column in position.get("falling", []):
            if row >= 0:
                rows[row][column] = "#"
        snapshot = self.notation.snapshot(self.keyed.state)
        return {
            "position": {**position, "board": ["".join(row) for row in rows]},
            **{name: snapshot[name] for name in ("pieces", "lines", "score")},
        }

    def overlay(self) -> Json:
        poses = {"falling": self.keyed.pose, "ghost": self.keyed.ghost} if self.running else {}
        cells = {name: pose.cells(self.height) for name, pose in poses.items()}
        return {"board": ["".join(row) for row in self.paint], **cells}

    def _path_to(self, move: int) -> list[str] | None:
        return key_paths(self.keyed.state["seen"], self.keyed.pose, [move]).get(move)

    def _paint(self, pose: Pose) -> None:
        for row, column in pose.cells(self.height):
            if row >= 0:
                self.paint[row][column] = PIECES[PIECE[pose.shape]]
        kept = [row for row in self.paint if "." in row]
        self.paint = [["."] * len(self.paint[0]) for _ in range(self.height - len(kept))] + kept


class TetrisScene(Scene[Tetris]):
    static = Path(__file__).parent / "static"
    playthrough = TetrisPlaythrough

    def show(self, past: Past, seat: int, revealed: bool) -> Json:
        state = past.states[-1]
        snapshot = self.notation.snapshot(state)
        shapes = {piece: Pose(int(FIRST_SHAPE[PIECES.index(piece)]), 0, 0) for piece in snapshot["next"]}
        return {
            **snapshot,
            "board": write_board(state["seen"], self.game.rules.height),
            "shapes": {piece: pose.cells(2) for piece, pose in shapes.items()},
            "capped": bool(state["status"] == TRUNCATED),
        }

    def sketch(self, position: Position) -> Json:
        states = np.zeros(1, STATE)
        states["seen"] = position.views[:1]
        return self.show(Past(states), 0, True)

    def outline(self, views: Views, move: Json) -> Json:
        shape, column = divmod(read_move(move["move"]), MAX_WIDTH)
        pose = Pose(shape, column, landing_row(views[0], shape, column))
        return {**move, "cells": pose.cells(self.game.rules.height)}
