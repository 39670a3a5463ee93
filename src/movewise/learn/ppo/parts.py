"""The parts that a recipe hands to PPO. `dataclasses.replace` swaps any of them for another."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from movewise.core.arrays import Array, Ints, States
from movewise.core.turn import Turn
from movewise.learn.blueprint import Blueprint
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.deals import Dealer
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.opponents import Opponent
from movewise.learn.ppo.task import Reward, Step, Task

if TYPE_CHECKING:
    from torch import Tensor

    from movewise.learn.ppo.learner import PPOWorker
    from movewise.learn.ppo.policy import Prediction


class AuxLoss(ABC):
    """An auxiliary loss: a term that is added to PPO's. Each worker has its own."""

    name: str  # in the run's log
    weight: float = 1.0

    def targets(self, states: States, turn: Turn, moves: Ints) -> Array | None:
        """A row to keep for each decision, just before its move is played. It may use the hidden cards."""
        return None

    def revise(self, step: Step, latest: Ints, targets: Array) -> None:  # noqa: B027 - few targets wait
        """Fill in targets that only a later move can tell. This is called after every move.

        `latest[game, seat]` is the row of `targets` for that seat's latest decision, or -1 if there is none.
        """

    @abstractmethod
    def loss(self, batch: Batch, prediction: "Prediction", objective: "Tensor") -> "Tensor | None":
        """The loss on a minibatch, if there is one. Its targets are `batch.targets[self.name]`.

        `objective` is each decision's term of PPO's clipped objective.
        """

    def metrics(self) -> Mapping[str, float]:
        """Further figures for the run's log."""
        return {}


def any_deal(worker: "PPOWorker") -> Dealer:
    return Dealer(worker.task, worker.keys, worker.settings.games)


@dataclass(frozen=True)
class Parts:
    """The last three hold state, so they are functions that each worker calls to make its own."""

    task: Task
    reward: Reward
    features: PolicyEncoder
    network: Callable[[PolicyEncoder], Blueprint[Any]]  # a `Policy` that reads those features
    opponents: Callable[["PPOWorker"], Sequence[Opponent]] = lambda _: ()  # with none, it is all self-play
    aux_losses: Callable[["PPOWorker"], Sequence[AuxLoss]] = lambda _: ()
    dealer: Callable[["PPOWorker"], Dealer] = any_deal
