"""Building a player's views from a position that a user gave, and refusing one that cannot happen."""

from collections.abc import Mapping
from typing import Any

from movewise.core.notation import Position, Step
from movewise.games.guandan.facts import read_facts
from movewise.games.guandan.guesses import read_without_history
from movewise.games.guandan.history import History


def read_position(
    position: Mapping[str, Any], usual_level: str, takers: Mapping[int, int] | None = None, house: int = 0
) -> Position:
    """The position of the player whose `hand` it is. `usual_level` counts where the position names none.

    `takers` is for a host with its own rules of tribute. It says who got each giver's card, and the first
    play is then by whichever seat made it.
    """
    facts = read_facts(position, usual_level, house)
    if facts.typed.keys() & {"history", "order"}:
        return History(facts, takers).position()
    return read_without_history(facts)


def follow(position: Mapping[str, Any], usual_level: str, house: int) -> list[Step]:
    """Each move of the history, gifts included, with the positions before and after it."""
    return History(read_facts(position, usual_level, house), to_end=True).steps()
