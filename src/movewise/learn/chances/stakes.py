"""What the chance network needs to know of a card game."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.chances import Told
from movewise.core.game import Game


class Stakes(ABC):
    """Who has won, and which kind of turn a view is."""

    #: How many kinds of opening turn there are that the features do not tell apart.
    openings: ClassVar[int] = 0

    def opening_kinds(self, records: Array) -> Ints:
        """The kind of each opening turn, if there are `openings`."""
        raise NotImplementedError

    @abstractmethod
    def deal(self, game: Game[Any], keys: Keys) -> States:
        """New games to fit on, in which every kind of turn occurs."""

    @abstractmethod
    def results(self, records: Array) -> Floats:
        """For states or views, by game and seat: 1 for a win, -1 for a loss, and 0 while it is open."""

    @abstractmethod
    def opening(self, records: Array) -> Bools:
        """Whether each state or view comes before the first play: in the bidding, or in the tribute."""

    @abstractmethod
    def for_points(self, views: Views) -> Bools:
        """Whether every policy ranks the moves of each view by points, and not by the win."""

    @abstractmethod
    def typed(self, view: Record, told: Told) -> dict[str, Any]:
        """A view after the opening, as the position that a player would type without its history."""
