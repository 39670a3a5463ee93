"""A game: frozen rules that act on a batch of states. It keeps no state of its own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, TypeVar

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, States, Views
from movewise.core.errors import IllegalError
from movewise.core.settings import Settings
from movewise.core.turn import Turn

# The values of a state's `status`. A truncated game was cut short by a cap: it was not lost.
RUNNING, ENDED, TRUNCATED = 0, 1, 2

Rules = TypeVar("Rules", bound=Settings)


@dataclass(frozen=True)
class Measure:
    """One figure of each finished game. A `share` is from 0 to 1, and a `count` also reports its maximum."""

    kind: Literal["share", "count", "mean"]
    values: Array
    # The games in which it has a meaning, if not all. For a share of events, such as of a game's line
    # clears, it is the number of events in each game.
    applies: Array | None = None


class Game(ABC, Generic[Rules]):
    """The rules of a game.

    States are a structured array with one record a game, so `states.copy()` and `states.take(rows)` copy
    them. Each has the fields `seat` (who moves) and `status`. Views are a structured array too, with a
    field `seat`. A running game always has a legal move. `rows` are the games of the batch to act on.
    """

    name: ClassVar[str]
    version: ClassVar[int]  # rises when a key and its moves no longer give the same game
    seats: ClassVar[int]

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self.rules)})"

    @abstractmethod
    def reset(self, keys: Keys) -> States:
        """A new game for each key. All of its chance, now and later, comes from that key."""

    @abstractmethod
    def views(self, states: States, rows: Ints) -> Views:
        """What the player to move may know: no hidden card, no future piece, no key."""

    @abstractmethod
    def legal(self, views: Views) -> tuple[Ints, Ints]:
        """The moves that agents choose among, as one flat array and its offsets."""

    @abstractmethod
    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        """Play moves that are known to be legal, in place. Returns each seat's reward, a row a move."""

    @abstractmethod
    def sample(self, views: Views, keys: Keys) -> States:
        """For each view, a full state that agrees with it. What the view hides comes from the key."""

    @abstractmethod
    def measure(self, states: States, ours: Bools) -> dict[str, Measure]:
        """The figures of finished games, for the agent that held the seats `ours` (games by seats)."""

    def all_legal(self, views: Views) -> tuple[Ints, Ints]:
        """Every legal move, for a game whose `legal` leaves out near-duplicates."""
        return self.legal(views)

    def teams(self, states: States) -> Ints:
        """Each seat's team (games by seats). Seats with the same number win together."""
        return np.tile(np.arange(self.seats), (len(states), 1))

    def lineups(self) -> Bools:
        """The seats that the agent under test takes, a row for each time that a deal is played."""
        return np.eye(self.seats, dtype=np.bool_)

    def turn(self, states: States, rows: Ints | None = None, keys: Keys | None = None) -> Turn:
        """The turn of the games `rows`, by default all. `keys` are for the agents' own random choices."""
        views = self.views(states, _checked_rows(states, rows))
        if keys is None:
            keys = np.arange(len(views), dtype=np.uint64)
        return Turn(views, *self.legal(views), keys, self)

    def step(self, states: States, moves: Ints, rows: Ints | None = None) -> Floats:
        """Like `apply`, but refuses an illegal move and then changes nothing."""
        rows, moves = _checked_rows(states, rows), np.asarray(moves, np.int64)
        if moves.shape != rows.shape or len(np.unique(rows)) != len(rows):
            raise IllegalError(f"Give one move for each of the {len(rows)} games, and each game once.")
        legal, offsets = self.all_legal(self.views(states, rows))
        for i, move in enumerate(moves):
            if move not in legal[offsets[i] : offsets[i + 1]]:
                raise IllegalError(f"Move {move} is not legal in game {rows[i]}.")
        return self.apply(states, rows, moves)


class BoardGame(Game[Rules]):
    """A one-player game in which a move has a sure result, and then chance takes its turn."""

    seats = 1

    @abstractmethod
    def afterstates(self, turn: Turn) -> tuple[Views, Floats]:
        """For each move, the position that it leaves before chance acts, and its reward."""

    @abstractmethod
    def outcomes(self, afterstates: Views) -> tuple[Views, Floats, Ints]:
        """The positions that chance can make of each afterstate: flat, with probabilities and offsets."""


def _checked_rows(states: States, rows: Ints | None) -> Ints:
    rows = np.arange(len(states)) if rows is None else np.ascontiguousarray(rows, np.int64)
    if len(rows) and not 0 <= rows.min() <= rows.max() < len(states):
        raise IllegalError(f"The batch has only games 0 to {len(states) - 1}.")
    if states["status"][rows].any():
        raise IllegalError("A finished game has no turn. Pass the rows of the games that still run.")
    return rows
