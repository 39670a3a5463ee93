"""How a game's positions and moves are written for people and for other programs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from movewise.core.arrays import Record, Views
from movewise.core.game import Game

SomeGame = TypeVar("SomeGame", bound=Game[Any])


@dataclass(frozen=True)
class Position:
    """A position that a user gave."""

    views: Views  # of length one
    assumed: str | None = None  # what had to be guessed, because the user left it out


class Notation(ABC, Generic[SomeGame]):
    """Text and JSON for one game. Reading is the public edge: whatever it accepts is safe for kernels."""

    keys: ClassVar[Mapping[str, str]]  # each key of a position, with a line of help
    example: ClassVar[Mapping[str, str]]  # a position as it would be typed

    def __init__(self, game: SomeGame) -> None:
        self.game = game

    @abstractmethod
    def read_position(self, position: Mapping[str, Any]) -> Position:
        """Read a position. Its keys are among `keys`; a value may be any JSON but null, or typed text."""

    @abstractmethod
    def write_position(self, view: Record) -> dict[str, Any]:
        """A position in the form that `read_position` takes."""

    @abstractmethod
    def read_move(self, text: str) -> int:
        """The code of a move, whether or not it is legal now."""

    @abstractmethod
    def write_move(self, move: int) -> str:
        """The one spelling of a move."""

    def describe_move(self, view: Record, move: int) -> dict[str, Any]:
        """A legal move as `moves` and `advise` show it."""
        return {"move": self.write_move(move)}

    @abstractmethod
    def snapshot(self, state: Record) -> dict[str, Any]:
        """The true state as JSON values, for the referee and for records."""

    @abstractmethod
    def draw(self, state: Record) -> str:
        """The true state as lines for a terminal."""
