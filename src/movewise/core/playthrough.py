"""One game that is played move by move, and that remembers each of its states."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from movewise.core.arrays import Keys, States, Views
from movewise.core.game import RUNNING, Game
from movewise.core.turn import Turn

_ONLY_ROW = np.zeros(1, np.int64)


class Playthrough:
    """A move may have a *detail*: a text that the scene needs and the rules do not, such as made-up suits."""

    #: Whether the moves alone give this game again. Only then can it be written as a record.
    recordable = True

    def __init__(self, game: Game[Any], key: np.uint64) -> None:
        self.game = game
        self.states = game.reset(np.array([key], np.uint64))  # the present one, as a batch of one
        self.moves: list[int] = []
        self.details: list[str] = []
        self._states = np.repeat(self.states, 64)

    @property
    def running(self) -> bool:
        return bool(self.states["status"][0] == RUNNING)

    @property
    def mover(self) -> int:
        return int(self.states["seat"][0])

    def history(self) -> States:
        """The state before each move, and then the present one."""
        return self._states[: len(self.moves) + 1]

    def views(self) -> Views:
        """What the player to move knows, as a batch of one."""
        return self.game.views(self.states, _ONLY_ROW)

    def turn(self, keys: Keys) -> Turn:
        views = self.views()
        return Turn(views, *self.game.legal(views), keys)

    def play(self, move: int, detail: str = "") -> None:
        """Play a person's move, which is known to be legal."""
        self.game.apply(self.states, _ONLY_ROW, np.array([move]))
        self._note(move, detail)

    def play_choice(self, move: int | None) -> None:
        """Play what an agent chose of `turn`. Only a game that is played by keys may have had no choice."""
        assert move is not None
        self.play(move)

    def replay(self, move: int, detail: str) -> None:
        """Play a stored move again. An illegal one raises `IllegalError`."""
        self.game.step(self.states, np.array([move]))
        self._note(move, detail)

    def overlay(self) -> dict[str, Any]:
        """What the scene of the present state gains from things that no state holds."""
        return {}

    def _note(self, move: int, detail: str) -> None:
        """Remember the move that has just led to `states`."""
        self.moves.append(move)
        self.details.append(detail)
        if len(self.moves) == len(self._states):
            self._states = np.tile(self._states, 2)
        self._states[len(self.moves)] = self.states[0]


class KeyedPlaythrough(Playthrough, ABC):
    """A game in real time, in which several presses of keys make one move."""

    keys: Sequence[str]

    @abstractmethod
    def press(self, key: str) -> None:
        """Press one of `keys` in a running game."""

    @abstractmethod
    def frame(self) -> dict[str, Any]:
        """The screen as an outside bot reads it: a `position` that `advise` takes, and the game's figures."""
