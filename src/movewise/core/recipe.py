"""A recipe joins a game's features and network to a learner. The training loop drives any learner."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, ClassVar, Generic, Literal, TypeVar

from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array
from movewise.core.game import Game
from movewise.core.model import Model
from movewise.core.settings import Settings
from movewise.core.threads import Farm

NETWORK_DEVICES = ("cpu", "cuda", "mps")


class RecipeSettings(Settings):
    """The settings that every recipe has."""

    #: What a stored run did if it lacks one of these settings, where that is not the default.
    unstored: ClassVar[Mapping[str, Any]] = {}
    #: The settings to lower when `memory` is more than the machine has.
    memory_settings: ClassVar[tuple[str, ...]] = ()
    #: Other defaults for shorter and longer runs, by the steps from which they hold.
    by_budget: ClassVar[Mapping[int, Mapping[str, Any]]] = {}
    #: About a worker's steps in a second. It is fixed, so that a machine's speed changes no default.
    usual_speed: ClassVar[float] = 0.0

    patience: int = Field(0, ge=0, description="Stop after this many games with no better result; 0: never")
    check_every: int = Field(0, ge=0, description="Steps between two checks of strength; 0: by the clock")
    check_against: str = Field("", description="The checks' opponent; by default the strongest baseline")
    check_games: int = Field(0, ge=0, le=100_000, description="Games in a check; 0: the recipe's own number")
    keep_every: int = Field(0, ge=0, description="Keep a checkpoint each time after so many steps; 0: none")

    @classmethod
    def for_budget(cls, steps: float) -> Mapping[str, Any]:
        """The defaults that replace the fields' own in a new run of about so many steps."""
        return cls.by_budget.get(max((least for least in cls.by_budget if least <= steps), default=0), {})

    @classmethod
    def describe(cls) -> list[dict[str, Any]]:
        varying = {name for values in cls.by_budget.values() for name in values}
        return [
            entry | {"help": f"{entry['help']}. The default follows the budget", "follows_budget": True}
            if entry["name"] in varying
            else entry
            for entry in super().describe()
        ]

    def memory(self, workers: int) -> int:
        """About how many bytes these settings take in training, besides Python and its libraries."""
        return 0

    @classmethod
    def fixed_by(cls, config: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that a starting model with this config decides, such as its network's sizes."""
        return {name: value for name, value in config.items() if name in cls.model_fields}


SomeSettings = TypeVar("SomeSettings", bound=RecipeSettings)


@dataclass(frozen=True)
class Member:
    """All that a worker knows of its team."""

    rank: int
    size: int
    average: Callable[[Any], None]  # waits for every worker's tensor, and replaces each with their mean


@dataclass(frozen=True)
class Setup(Generic[SomeSettings]):
    """What a learner is built from."""

    game: Game[Any]
    settings: SomeSettings
    seed: int  # draw on it only with the purpose "train"
    threads: int
    workers: int
    device: str
    model: Model | None = None  # start from this; its sizes count over the settings'
    state: Mapping[str, Array] | None = None  # when resuming: what `Learner.state` gave with that model
    steps: int = 0  # done before this start; put it in stream keys, so that a resumed run sees new games
    games: int = 0
    member: Member | None = None  # on a cluster: be only this one of the workers
    farm: Farm | None = None  # on a cluster: where independent trials run
    teacher: Agent | None = None  # the agent that the setting `teacher` names, if the recipe has one
    new_weights: bool = False  # on a cluster: `model` began as random weights, made for all workers to share

    @property
    def trained(self) -> bool:
        """Whether the starting weights have learned something."""
        return self.model is not None and not (self.new_weights and self.steps == 0)

    @property
    def config(self) -> Mapping[str, Any]:
        """Where the sizes of the network come from."""
        return self.model.config if self.model else self.settings.model_dump()


@dataclass(frozen=True)
class Work:
    """What one call of `Learner.advance` did."""

    steps: int  # decisions that had more than one legal move
    games: int  # games finished
    metrics: Mapping[str, float] = field(default_factory=dict)  # one that is not finite stops the run

    @staticmethod
    def total(works: Sequence["Work"]) -> "Work":
        """Several workers' work together. Each metric is the mean over the workers that report it."""
        names = {name: None for work in works for name in work.metrics}
        metrics = {
            name: fmean(work.metrics[name] for work in works if name in work.metrics) for name in names
        }
        return Work(sum(work.steps for work in works), sum(work.games for work in works), metrics)


class Learner(ABC):
    """Learns in short slices. Between them the loop measures, saves, and answers Ctrl-C."""

    #: Whether a slice may end at any step. If it is a whole batch, a shorter one would change the method.
    pauses_anywhere: ClassVar[bool] = False

    @abstractmethod
    def warm_up(self) -> None:
        """Compile and load what `advance` needs, and learn nothing. The clock starts after this."""

    @abstractmethod
    def advance(self, progress: float, limit: int) -> Work:
        """Train for about a second or less, and stop as soon after `limit` steps as the method allows.

        `progress` rises from 0 to 1 over the budget, and drives the schedules.
        """

    @abstractmethod
    def agent(self) -> Agent:
        """A player of the current weights, good until the next `advance`."""

    @abstractmethod
    def model(self) -> Model:
        """The current weights, to be saved."""

    def state(self) -> Mapping[str, Array]:
        """What resuming needs besides the model, such as the optimiser's moments."""
        return {}

    def close(self) -> None:  # noqa: B027 - most learners hold nothing
        """Release threads and memory."""


@dataclass(frozen=True)
class Recipe:
    """One way to train an agent for one game."""

    summary: str
    settings: type[RecipeSettings]
    build: Callable[[Setup[Any]], Learner]  # import PyTorch inside it, so that listing recipes stays quick
    starts_from: tuple[str, ...]  # the kinds of model that `--init` may give it
    check_games: int  # the usual size of a strength check during training
    rules: Mapping[str, Any] = field(default_factory=dict)  # defaults in training, under the user's
    devices: tuple[str, ...] = ("cpu",)
    scales_by: Literal["gradients", "trials"] | None = None  # on a cluster, through `Setup.member` or `farm`
    parts: Callable[[Setup[Any]], Any] | None = None  # what it hands to PPO or DQN, for an idea to change
    refuses: tuple[str, ...] = ()  # the methods of an idea that its network has no place for
    adapt: Callable[[Any, Model], Model] | None = None  # fits a starting model to the game's rules
