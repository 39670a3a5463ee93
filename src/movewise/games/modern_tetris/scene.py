"""Modern Tetris in the app, where it is played key by key."""

from pathlib import Path

import numpy as np

from movewise.core.arrays import Record, States, Views
from movewise.core.game import TRUNCATED
from movewise.core.notation import Position
from movewise.core.playthrough import KeyedPlaythrough
from movewise.core.refusals import RefusedError
from movewise.core.scene import Json, Outcome, Past, Scene
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.tetrominoes.columns import write_rows
from movewise.core.tetrominoes.tables import OUT_OF_REACH, check_length
from movewise.games.modern_tetris.board import other_piece, played, spawned
from movewise.games.modern_tetris.keys import KEYS, LockDelay, dropped, keys_to, pressed
from movewise.games.modern_tetris.notation import ModernNotation
from movewise.games.modern_tetris.pieces import (
    HEIGHT,
    HOLD,
    NO_POSE,
    SHOWN_ROWS,
    SPINS,
    WIDTH,
    cells_of,
    move_of,
    parts_of,
    spawn_shape,
)
from movewise.games.modern_tetris.placements import start_of
from movewise.games.modern_tetris.rules import STATE, ModernTetris
from movewise.games.modern_tetris.scoring import LINES_A_LEVEL, attack_of
from movewise.games.modern_tetris.spelling import read_move

SKY = 2  # rows that are drawn over the shown ones, where a piece appears
_DRAWN_ROWS = SHOWN_ROWS + SKY
_PIECE_KEYS = ("piece", "next", "hold")  # of a snapshot: what a hold changes


class ModernPlaythrough(KeyedPlaythrough):
    """`states` changes only when a piece locks. Until then, `live` has the hold and the falling piece.

    It remembers which piece left each cell, which the rules do not.
    """

    keys = KEYS

    def __init__(self, game: ModernTetris, key: np.uint64) -> None:
        check_length(game.rules.max_pieces)
        super().__init__(game, key)
        self.hold, self.notation, self.live = game.hold, ModernNotation(game), self.states.copy()
        self.delay = LockDelay()
        self.paint = [["."] * WIDTH for _ in range(HEIGHT)]  # from the floor up

    def views(self) -> Views:
        views: Views = self.live["seen"].copy()
        return views

    def play(self, move: int, detail: str = "") -> None:
        if not (keys := keys_to(self.views(), move)):
            raise RefusedError(OUT_OF_REACH())
        for key in keys:
            self.press(key)

    def press(self, key: str) -> None:
        view = self.live["seen"][0]
        if key == "hold":
            if not view["hold_used"] and spawned(view["columns"], other_piece(view)) != NO_POSE:
                self.hold(self.live)
                self.delay = LockDelay()
        elif key == "drop":
            move, before = move_of(dropped(view["columns"], start_of(view))), self.states["seen"][0]
            is_twin = view["hold_used"] and before["hold"] != view["hold"] == view["queue"][0]
            super().play(move | HOLD if is_twin else move)
        else:
            pose = start_of(view)
            view["falling"] = moved = pressed(view["columns"], pose, KEYS.index(key))
            self.delay.follow(view["columns"], pose, moved)

    def frame(self) -> Json:
        state = self.live[0]
        figures = {name: int(state[name]) for name in ("pieces", "lines", "attack", "score")}
        return {"position": self.notation.write_position(state["seen"]), **figures}

    def overlay(self) -> Json:
        board, view = ["".join(row) for row in self.paint[:_DRAWN_ROWS][::-1]], self.live["seen"][0]
        if not self.running:
            return {"board": board}
        pose = start_of(view)
        ghost = dropped(view["columns"], pose)
        return {
            **{
                key: value
                for key, value in self.notation.snapshot(self.live[0]).items()
                if key in _PIECE_KEYS
            },
            "board": board,
            "hold_used": bool(view["hold_used"]),
            "falling": _drawn_cells(pose),
            "ghost": _drawn_cells(ghost),
            "lock_timer": self.delay.timer if pose == ghost else None,
        }

    def _note(self, move: int, detail: str) -> None:
        super()._note(move, detail)
        for x, y in cells_of(move):
            self.paint[y][x] = PIECES[parts_of(move)[0]]
        kept = [row for row in self.paint if "." in row]
        rose = int(self.history()["seen"]["incoming"][-2]) if len(kept) == HEIGHT else 0
        garbage = write_rows(self.states["seen"]["columns"][0].tolist(), rose)[::-1]
        sky = [["."] * WIDTH for _ in range(HEIGHT - len(kept))]
        self.paint = ([list(row.replace("#", "G")) for row in garbage] + kept + sky)[:HEIGHT]
        self.live, self.delay = self.states.copy(), LockDelay()


class ModernScene(Scene[ModernTetris]):
    """People are shown the score with levels."""

    static = Path(__file__).parent / "static"
    playthrough = ModernPlaythrough

    def show(self, past: Past, seat: int, revealed: bool) -> Json:
        state = past.states[-1]
        seen = {key: value for key, value in self.notation.snapshot(state).items() if key != "incoming_holes"}
        return {
            **seen,
            "board": write_rows(state["seen"]["columns"].tolist(), _DRAWN_ROWS),
            "sky": SKY,
            "shapes": {letter: spawn_shape(letter) for letter in PIECES},
            "score": int(state["level_score"]),
            "level": 1 + int(state["lines"]) // LINES_A_LEVEL,
            "clear": _clear(past.states[-2], past.moves[-1]) if past.moves and len(past.states) > 1 else None,
            "capped": bool(state["status"] == TRUNCATED),
        }

    def outcome(self, states: States, seat: int) -> Outcome:
        return Outcome(None, float(states["level_score"][-1]))

    def sketch(self, position: Position) -> Json:
        states = np.zeros(1, STATE)
        states["seen"] = position.views[:1]
        return self.show(Past(states), 0, True)

    def outline(self, views: Views, move: Json) -> Json:
        return {**move, "cells": _drawn_cells(read_move(move["move"]))}


def _clear(before: Record, move: int) -> Json:
    clear = played(np.array([before], STATE)["seen"].copy(), move)[1]
    return {**clear._asdict(), "spin": SPINS[clear.spin], "attack": attack_of(clear)}


def _drawn_cells(pose: int) -> list[list[int]]:
    """As [row from the top of the drawing, column]."""
    return [[_DRAWN_ROWS - 1 - y, x] for x, y in cells_of(pose)]
