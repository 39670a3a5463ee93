"""All that the card search asks of a game, of a network, and of the task that trained the network.

Beyond these and `layout.SolverRules` it uses only `Game`, the `seat` of a view,
and the `seat` and `status` of a state.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol, runtime_checkable

from movewise.core.arrays import Array, Bools, Floats, Ints, States, Views
from movewise.core.game import Game
from movewise.core.turn import Turn


class Past(NamedTuple):
    """The moves so far of some games, oldest first: those of game `i` are `offsets[i]:offsets[i + 1]`."""

    views: Views  # the mover's at the time, whose hand has only the cards that it has played from then on
    moves: Ints
    offsets: Ints
    whole: Bools  # by game: whether these moves account for all that has happened since the deal


class BeliefModel(ABC):
    """What a card game offers, so that the search can guess its hidden hands."""

    @abstractmethod
    def cards_left(self, views: Views) -> Array:
        """How many cards each player holds, by game and seat."""

    @abstractmethod
    def recall(self, views: Views) -> Past:
        """The decisions that led to each view of one position."""

    @abstractmethod
    def hands(self, states: States) -> Array:
        """The hands by game and seat, in any encoding in which an empty hand is all zeros.

        The size of one game's hands is a multiple of 8 bytes.
        """

    @abstractmethod
    def add_cards(self, views: Views, hands: Array) -> None:
        """Add the cards of one hand to the mover's hand in each view, in place."""

    def move_class(self, moves: Ints) -> Ints:
        """A number for each move, which is equal for moves that tell the same about a hand."""
        return moves

    def adjust_deal(self, states: States) -> None:  # noqa: B027 - a game may leave its deals as they are
        """Make hands that were dealt at random more like real ones, in place."""


@runtime_checkable
class Policy(Protocol):
    """An agent whose scores are log-probabilities, and which has a critic."""

    @property
    def goals(self) -> int:
        """How many kinds of return the critic predicts, such as wins and points."""

    def score(self, turn: Turn) -> Floats:
        """The log-probability of each move."""

    def value(self, turn: Turn) -> Floats:
        """The mover's expected return in each position."""

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        """How each position stands, as JSON values."""

    def critic_values(self, turn: Turn, worlds: States) -> Floats:
        """The values of made-up states, by game, goal, and seat counted from the mover."""


class Task(Protocol):
    """The game as the policy was trained on it. Its rewards are in the same units as the critic's values."""

    @property
    def game(self) -> Game[Any]:
        """The rules."""

    @property
    def win_goal(self) -> int:
        """The goal whose return is 1 for a win and -1 for a loss."""

    @property
    def solved_rewards(self) -> Floats:
        """By each result that the solver tells apart, lowest first, and by goal. NaN if it needs more."""

    def goal(self, views: Views) -> Ints:
        """The goal that each decision serves."""

    def turn(self, states: States, rows: Ints) -> Turn:
        """The turn of the games `rows`."""

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        """Apply moves in place, and return the rewards by move, goal and seat."""
