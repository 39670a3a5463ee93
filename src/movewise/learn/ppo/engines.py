"""The two ways to run a policy in training: autograd for any network, and kernels for the standard one."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from movewise.core.arrays import Array, Floats
from movewise.learn.anchor import divergence, divergence_slopes
from movewise.learn.native.scorer import NativeScorer
from movewise.learn.observation import Observation
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.loss import ppo_loss, ppo_slopes
from movewise.learn.ppo.scorer import Scorer
from movewise.learn.ppo.settings import ScorerShape

if TYPE_CHECKING:
    from movewise.learn.ppo.learner import PPOWorker


class Engine(ABC):
    def __init__(self, worker: "PPOWorker") -> None:
        self.worker = worker

    @abstractmethod
    def predict(self, seen: Observation, hidden: Array) -> tuple[Floats, Floats]:
        """The log-probabilities of the moves, and the critic's values."""

    @abstractmethod
    def backward(self, batch: Batch, entropy_weight: float) -> dict[str, float]:
        """Fill the worker's gradient from a minibatch. Gives figures for the log."""

    def refresh(self) -> None:  # noqa: B027 - only a copy of the weights needs it
        """Called after the weights have moved."""


class Autograd(Engine):
    def predict(self, seen: Observation, hidden: Array) -> tuple[Floats, Floats]:
        with self.worker.computing():
            log_probs, _, values = self.worker.network.predict(seen, hidden)
        assert values is not None
        return log_probs, values

    def backward(self, batch: Batch, entropy_weight: float) -> dict[str, float]:
        worker, network = self.worker, self.worker.network
        with worker.computing():
            prediction = network(network.inputs(batch.seen), network.tensor(batch.hidden))
        losses = ppo_loss(
            batch, prediction, worker.settings, entropy_weight, worker.aux_losses, network.tensor
        )
        if anchor := worker.anchor(batch.seen):
            weight, start = anchor
            losses["anchor_kl"] = divergence(network.tensor(start), prediction.log_probs, len(batch))
            losses["loss"] = losses["loss"] + weight * losses["anchor_kl"]
        losses["loss"].backward()
        return {name: value.item() for name, value in losses.items()}


class Native(Engine):
    def __init__(self, worker: "PPOWorker") -> None:
        super().__init__(worker)
        order = {name: tuple(weights.shape) for name, weights in worker.network.named_parameters()}
        shape = ScorerShape.stored(worker.blueprint.config)
        self.scorer = NativeScorer(worker.encoder, worker.task.game.seats, shape, order)
        self.weights, self.gradient = worker.member.weights.numpy(), worker.member.gradient.numpy()
        self.refresh()

    def predict(self, seen: Observation, hidden: Array) -> tuple[Floats, Floats]:
        log_probs, _, values = self.scorer.predict(seen, hidden)
        assert values is not None
        return log_probs, values

    def backward(self, batch: Batch, entropy_weight: float) -> dict[str, float]:
        anchor = self.worker.anchor(batch.seen)  # first, since it would write over the units
        outputs, units = self.scorer.forward(batch.seen, batch.hidden)
        figures, slopes = ppo_slopes(batch, outputs, self.worker.settings, entropy_weight)
        if anchor:
            weight, start = anchor
            figures["anchor_kl"], by_logit = divergence_slopes(start, outputs.log_probs, len(batch))
            figures["loss"] += weight * figures["anchor_kl"]
            slopes = (slopes[0] + weight * by_logit, *slopes[1:])
        self.scorer.backward(units, batch.seen.offsets, slopes, self.gradient)
        return figures

    def refresh(self) -> None:
        self.scorer.read(self.weights)


def engine_for(worker: "PPOWorker") -> Engine:
    """The kernels know one network and one loss, and compute in float32 on a CPU."""
    standard = type(worker.network) is Scorer and not worker.aux_losses
    native = standard and worker.device == "cpu" and worker.settings.precision != "bfloat16"
    return (Native if native else Autograd)(worker)
