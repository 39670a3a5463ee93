"""A referee: a second, plain statement of a game's rules, against which the kernels are checked."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Literal

from movewise.core.errors import RuleViolationError

Status = Literal["running", "ended", "truncated"]


class Referee(ABC):
    """Follows one game through text and JSON alone. It imports nothing from the game's other files."""

    @abstractmethod
    def __init__(self, rules: Mapping[str, Any], start: Mapping[str, Any]) -> None:
        """Check the first snapshot, and begin from it."""

    @abstractmethod
    def check_turn(self, seat: int, moves: list[str]) -> None:
        """Check who is to move, and that `moves` are exactly the legal ones."""

    @abstractmethod
    def check_move(self, move: str, after: Mapping[str, Any], rewards: list[float], status: Status) -> None:
        """Play a move, and check the snapshot, rewards and status that the game gave for it."""


def expect(what: str, found: object, wanted: object) -> None:
    """Object unless the game's value is the referee's."""
    if found != wanted:
        raise RuleViolationError(f"{what}: the game has {found!r}, the referee {wanted!r}")


def expect_moves(found: list[str], wanted: set[str]) -> None:
    """Object unless the game lists each of the referee's moves once, and no other."""
    expect("moves that are not legal", sorted(set(found) - wanted), [])
    expect("legal moves that are missing", sorted(wanted - set(found)), [])
    expect("the number of moves", len(found), len(wanted))
