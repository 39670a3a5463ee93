"""How a game's positions and moves are written for people and for other programs."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from movewise.core.arrays import Array, Ints, Record, Views
from movewise.core.game import Game
from movewise.core.messages import Message

SomeGame = TypeVar("SomeGame", bound=Game[Any])


@dataclass(frozen=True)
class Knowledge:
    """All that a card player is sure of about the other hands. A proof may rest on this, and on nothing else.

    Cards are in the encoding of a state's `hands`, and the arrays have an entry for each seat.
    """

    pool: Array  # the cards that the others may hold between them; those beyond their counts are gone
    held: Array  # the cards of the pool that each seat is known to hold; all of them, if its hand is open
    fewest: Ints  # each seat holds at least this many cards
    most: Ints  # and at most this many
    leaders: tuple[int, ...]  # the seats that may have made the move to beat; none on a lead
    landlords: tuple[int, ...] = ()  # in DouDizhu, the seats that may be the landlord; none in the bidding
    out_orders: tuple[tuple[int, ...], ...] = ((),)  # in Guandan, the orders in which seats may have gone out


@dataclass(frozen=True)
class Position:
    """A position that a user gave."""

    # One view; or, where the user left something out, several that are equally likely. They have the same
    # seat, hand and legal moves, and an answer is their average.
    views: Views
    assumed: str | None = None  # what had to be guessed, because the user left it out
    assumptions: tuple[Message, ...] = ()
    knowledge: Knowledge | None = None  # in a card game
    mover: int | None = None  # the seat to move, where that is not the player
    understood: Mapping[str, Any] = field(default_factory=dict)  # as read, in the game's own notation
    unseen: Mapping[str, int] | None = None  # by rank, the cards that the others may hold
    turn: str | None = None  # what people call the `mover`

    def __post_init__(self) -> None:
        if self.assumed is None and self.assumptions:
            object.__setattr__(self, "assumed", " ".join(map(str, self.assumptions)))


class Step(NamedTuple):
    """One move of a typed game."""

    seat: int
    move: int  # for a play that our rules lack, the move of ours that the same replies beat
    before: Position  # as the player whose hand was given knew it
    text: str  # the move as it was read
    after: Position  # once the game is over, its `mover` is whoever moved last


class Notation(ABC, Generic[SomeGame]):
    """Text and JSON for one game. Reading is the public edge: whatever it accepts is safe for kernels."""

    keys: ClassVar[Mapping[str, str]]  # each key of a position, with a line of help
    example: ClassVar[Mapping[str, str]]  # a position as it would be typed

    def __init__(self, game: SomeGame) -> None:
        self.game = game

    @abstractmethod
    def read_position(self, position: Mapping[str, Any]) -> Position:
        """Read a position. Its keys are among `keys`; a value may be any JSON but null, or typed text."""

    def follow(self, position: Mapping[str, Any]) -> list[Step]:
        """Each move of a position's `history`, which may run to the end of the game. Card games have this."""
        raise NotImplementedError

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
