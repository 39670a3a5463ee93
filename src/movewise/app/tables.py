"""A game in progress, with one seat that the browser sees through."""

import secrets
import threading
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.api.positions import advice
from movewise.app.cards import read_selection
from movewise.app.refusals import RefusedError
from movewise.app.scenes import outlined, scene
from movewise.core.agent import Agent, choose
from movewise.core.arrays import Keys, States, Views
from movewise.core.errors import IllegalError, UserError
from movewise.core.game import RUNNING
from movewise.core.randomness import game_keys, stream_key
from movewise.core.registry import GameSpec
from movewise.games.tetris.keys import KeyGame, Pose, key_paths
from movewise.games.tetris.pieces import PIECE, PIECES
from movewise.games.tetris.rules import Tetris

MOST_PIECES = 100_000  # a table keeps every position, for the review
_ATTACHED_SECONDS = 5.0


class Table:
    """Hold `lock` while using it."""

    def __init__(
        self,
        spec: GameSpec,
        rules: Mapping[str, Any],
        seat: int,
        players: list[str],
        watching: bool,
        seed: int | None,
    ) -> None:
        self.game, self.lock = spec.make(rules), threading.Lock()
        self.notation = spec.notation(self.game)
        self.seat, self.players, self.watching = seat, players, watching
        seed = secrets.randbits(62) if seed is None else seed  # it tells every card, so it is never sent
        self.states = self.game.reset(game_keys(seed, "report", 0, 1))
        self._seed = seed
        self.moves: list[int] = []
        self._past = bytearray()  # the state before each move

    @property
    def running(self) -> bool:
        return bool(self.states["status"][0] == RUNNING)

    @property
    def mover(self) -> int:
        return int(self.states["seat"][0])

    def history(self, first: int = 0) -> States:
        """The state before each move from number `first` on, and then the present one."""
        past = self._past[first * self.states.itemsize :]
        return np.frombuffer(past + self.states.tobytes(), self.states.dtype)

    def describe(self) -> dict[str, Any]:
        """All that the browser may know."""
        recent = self.history(max(len(self.moves) - 1, 0))
        return {
            "game": self.game.name,
            "rules": self.game.rules.model_dump(),
            "players": self.players,
            "seat": self.seat,
            "watching": self.watching,
            "running": self.running,
            "yours": self.running and self.mover == self.seat,
            "ply": len(self.moves),
            "scene": scene(
                self.game, recent, self.moves[-1] if self.moves else None, self.seat, not self.running
            ),
        }

    def play(self, text: str | None, cards: list[str] | None) -> None:
        """The user's move, as its text or as the cards chosen."""
        self._check_turn()
        views = self._views()
        move = (
            self.notation.read_move(text or "") if cards is None else read_selection(self.game, views, cards)
        )
        if move not in self.game.all_legal(views)[0]:
            raise RefusedError("illegal")
        self._apply(move)

    def step(self, agent: Agent) -> None:
        """An agent's move, for whoever is to move."""
        if not self.running:
            raise RefusedError("over")
        self._apply(int(choose(agent, self.game.turn(self.states, keys=self._next_key()))[0]))

    def hint(self, agent: Agent, top: int) -> dict[str, Any]:
        self._check_turn()
        answer = advice(self.notation, agent, views := self._views(), self._next_key())
        return {**answer, "moves": outlined(self.game, views, answer["moves"][:top]), "ply": len(self.moves)}

    def _next_key(self) -> Keys:
        """The same for a hint and for a move, so that a search gives both alike."""
        return np.array([stream_key(self._seed, "app", len(self.moves))])

    def _views(self) -> Views:
        return self.game.turn(self.states).views

    def _check_turn(self) -> None:
        if not self.running or self.mover != self.seat:
            raise RefusedError("wait" if self.running else "over")

    def _apply(self, move: int) -> None:
        self._note(self.states.tobytes(), move)
        self.game.apply(self.states, np.zeros(1, np.int64), np.array([move]))

    def _note(self, before: bytes, move: int) -> None:
        self._past += before
        self.moves.append(move)


class TetrisTable(Table):
    """Played key by key, by agents too. It remembers which piece left each cell, which the rules do not."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        assert isinstance(self.game, Tetris)
        if not 0 < self.game.rules.max_pieces <= MOST_PIECES:
            raise UserError(f"In the app, max_pieces must be from 1 to {MOST_PIECES}.")
        self.keyed = KeyGame(self.game, self.states["key"][0])
        self.states, self.height = self.keyed.states, self.game.rules.height
        self.paint = [["."] * self.game.rules.width for _ in range(self.height)]
        self.bot_seen = -np.inf

    def describe(self) -> dict[str, Any]:
        shown = super().describe()
        shown["scene"]["board"] = ["".join(row) for row in self.paint]
        if self.running:
            shown["scene"] |= {
                "falling": self.keyed.pose.cells(self.height),
                "ghost": self.keyed.ghost.cells(self.height),
            }
        return {**shown, "attached": time.monotonic() - self.bot_seen < _ATTACHED_SECONDS}

    def frame(self) -> dict[str, Any]:
        """The screen as a program that watches it would read it: the falling piece is still in the board."""
        position = self.notation.write_position(self.keyed.view)
        rows = [list(row) for row in position["board"]]
        for row, column in position.get("falling", []):
            if row >= 0:
                rows[row][column] = "#"
        snapshot = self.notation.snapshot(self.keyed.state)
        return {
            "rules": self.game.rules.model_dump(),
            "running": self.running,
            "position": {**position, "board": ["".join(row) for row in rows]},
            **{name: snapshot[name] for name in ("pieces", "lines", "score")},
        }

    def press(self, keys: list[str]) -> None:
        for key in keys:
            before, pose = self.states.tobytes(), self.keyed.ghost if key == "drop" else self.keyed.pose
            if self.running and self.keyed.press(key) is not None:
                self._note(before, pose.move)
                self._paint(pose)

    def step(self, agent: Agent) -> None:
        best = self.hint(agent, 1)["moves"]
        self.press((best[0]["keys"] if best else None) or ["drop"])

    def _views(self) -> Views:
        return self.notation.read_position(self.frame()["position"]).views

    def _apply(self, move: int) -> None:
        if not (path := key_paths(self.keyed.state["seen"], self.keyed.pose, [move]).get(move)):
            raise IllegalError("The falling piece can no longer reach that place.")
        self.press(path)

    def _paint(self, pose: Pose) -> None:
        for row, column in pose.cells(self.height):
            if row >= 0:
                self.paint[row][column] = PIECES[PIECE[pose.shape]]
        kept = [row for row in self.paint if "." in row]
        self.paint = [["."] * len(self.paint[0]) for _ in range(self.height - len(kept))] + kept
