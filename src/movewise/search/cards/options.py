"""What a user may set of the search, and what a game must tell it. Nothing here imports PyTorch."""

from collections.abc import Callable
from typing import NamedTuple

from pydantic import Field

from movewise.core.arrays import Bools, Ints, States, Views
from movewise.core.settings import Settings


class SearchOptions(Settings):
    nodes: int = Field(
        0, ge=0, le=100_000, description="Positions that the network may judge for each move; 0: no search"
    )
    endgame: int = Field(
        27, ge=1, le=27, description="Search only once a player holds no more cards than this"
    )
    horizon: int = Field(8, ge=0, le=200, description="Decisions played out before the critic judges")


class Past(NamedTuple):
    """The moves so far of some games, oldest first: those of game `i` are `offsets[i]:offsets[i + 1]`."""

    views: Views  # the mover's at the time; but `hand` has only the cards that it has played from then on
    moves: Ints
    offsets: Ints
    whole: Bools  # by game: whether play has begun, and these moves account for every card that is gone


class BeliefModel(NamedTuple):
    """What the search needs of a card game to guess its hidden hands.

    The search also reads a state's `hands`, a view's `hand` and its `public.left`, and adds cards by `+`.
    """

    recall: Callable[[Views], Past]
    move_class: Callable[[Ints], Ints] = lambda moves: (
        moves
    )  # equal for moves that differ in nothing that matters
    adjust_deal: Callable[[States], None] = lambda _: (
        None
    )  # makes hands dealt at random more like real ones, in place
