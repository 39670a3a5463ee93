"""The class that a plugin subclasses, and what its methods are given. Nothing here imports PyTorch."""

import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Floats, Ints, States, Views
from movewise.core.game import RUNNING, Game
from movewise.core.messages import Phrase
from movewise.core.turn import Turn
from movewise.core.usercode import fault
from movewise.learn.ppo import task

if TYPE_CHECKING:
    from torch import Tensor

    from movewise.learn.networks import Network

METHODS = ("reward", "features", "move_features", "network", "targets", "loss", "opponents")

_NOT_NUMBERS = Phrase(
    "plugin_not_numbers",
    "It must return an array of numbers, not {given}.",
    "它必须返回由数字组成的数组，不能是 {given}。",
)
WRONG_SHAPE = Phrase(
    "plugin_wrong_shape",
    "It must return the shape {wanted}, not {given}.",
    "它必须返回形状为 {wanted} 的数组，不能是 {given}。",
)
NOT_FINITE = Phrase("plugin_not_finite", "It returned NaN or an infinity.", "它返回的数里有 NaN 或无穷大。")


class Step:
    """One move in each of many games, just after it was played. Each array has a row for each move."""

    def __init__(self, played: task.Step, rewards: Floats) -> None:
        self._played = played
        #: The recipe's own reward, by move and seat.
        self.rewards = rewards
        #: The moves, by their codes.
        self.moves: Ints = read_only(played.moves)
        #: What each mover saw before the move.
        self.before: Views = read_only(played.views)

    @functools.cached_property
    def after(self) -> States:
        """The whole state that each move led to, hidden cards included."""
        return self._played.after

    @property
    def mover(self) -> Bools:
        """By move and seat: whether that seat made the move."""
        is_mover: Bools = self.before["seat"][:, None] == np.arange(self.rewards.shape[1])
        return is_mover

    @property
    def ended(self) -> Bools:
        """Whether each move was its game's last."""
        ended: Bools = self._played.states["status"][self._played.rows] != RUNNING
        return ended


class Lesson(NamedTuple):
    """A minibatch, as an auxiliary loss sees it."""

    scores: "Tensor"  # by move: its log-probability in PPO, and its Q-value in DQN
    owners: "Tensor"  # by move: its decision
    played: "Tensor"  # by decision: the place in `scores` of the move that was played
    guesses: "Tensor | None"  # by decision: the network's guess of `targets`
    targets: "Tensor | None"  # by decision: what `Idea.targets` gave


class Idea:
    """Define any of these methods, and hand the class to `add_recipe`. See docs/extending.md.

    An attribute with a type and a default, such as `cost: float = 0.1`, is a setting of the recipe.
    Several threads call an idea at once, so it should keep nothing between calls.
    """

    game: Game[Any]  # the rules
    settings: Any  # all of the recipe's, such as `self.settings.width`

    def reward(self, step: Step) -> ArrayLike:
        """What each move earns, by move and seat."""
        raise NotImplementedError

    def features(self, turn: Turn, usual: Mapping[str, Array]) -> Mapping[str, ArrayLike]:
        """More features by name, each with a row for each decision. `usual` holds the recipe's own."""
        raise NotImplementedError

    def move_features(self, turn: Turn, usual: Mapping[str, Array]) -> Mapping[str, ArrayLike]:
        """The same, with a row for each of `turn.moves`."""
        raise NotImplementedError

    def network(self, decision_size: int, move_size: int) -> "Network":
        """A new network for rows of these lengths. PPO adds a critic to it."""
        raise NotImplementedError

    def targets(self, states: States, moves: Ints) -> ArrayLike:
        """A row for each decision, which the network learns to guess. It may use the hidden cards."""
        raise NotImplementedError

    def loss(self, lesson: Lesson) -> "Tensor":
        """One number to add to the loss. Without this method it is the guesses' mean squared error."""
        raise NotImplementedError

    def opponents(self) -> Mapping[str | Agent, float]:
        """The share of the games that each agent plays against the learner. The rest is self-play."""
        raise NotImplementedError


def setting(default: Any, description: str = "", **limits: float) -> Any:
    """A setting's default, with a line of help and limits: `ge`, `gt`, `le` and `lt`."""
    constraints: dict[str, Any] = dict(limits)
    return Field(default, description=description, **constraints)


def read_only(array: Array) -> Array:
    """The same numbers, for a user's method. Changing them in place would spoil what the learner keeps."""
    view = array.view()
    view.flags.writeable = False
    return view


def defined(kind: type[Idea]) -> set[str]:
    """The methods that a user's class has."""
    return {name for name in METHODS if getattr(kind, name) is not getattr(Idea, name)}


def checked(method: Callable[..., Any], answer: object, rows: int, width: int | None = None) -> Array:
    """What a user's method returned, as finite numbers in `rows` rows. A flat array is one column.

    Truth values and bytes stay bytes, which the kernels read faster. All else becomes float32.
    """
    try:
        array = np.asarray(answer)
    except (TypeError, ValueError, RuntimeError):
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        raise fault(method, _NOT_NUMBERS(given=type(answer).__name__))
    columns = array[:, None] if array.ndim == 1 else array
    if columns.ndim != 2 or len(columns) != rows or not 0 < columns.shape[1] == (width or columns.shape[1]):
        raise fault(method, WRONG_SHAPE(wanted=f"({rows}, {width or 'N'})", given=str(array.shape)))
    if columns.dtype in (np.bool_, np.uint8):
        return columns.view(np.uint8)
    with np.errstate(over="ignore"):
        columns = columns.astype(np.float32, copy=False)
    if not np.isfinite(columns).all():
        raise fault(method, NOT_FINITE())
    return columns
