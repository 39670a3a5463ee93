"""PPO's loss, twice: in PyTorch to be read, and with its derivative worked out by hand to be quick.

docs/architecture.md has the formulas. A test holds the two to the same gradient.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.kernel import kernel
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.encoder import Outputs
from movewise.learn.ppo.parts import AuxLoss
from movewise.learn.ppo.policy import Prediction
from movewise.learn.ppo.settings import PPOSettings

PUBLIC_VALUE_WEIGHT = 0.25  # beside the critic's loss
_FIGURES = ("loss", "policy_loss", "value_loss", "entropy", "approx_kl", "clip_fraction")


def ppo_loss(
    batch: Batch,
    prediction: Prediction,
    settings: PPOSettings,
    entropy_weight: float,
    aux_losses: Sequence[AuxLoss],
    tensor: Callable[[Array], Tensor],
) -> dict[str, Tensor]:
    """The `loss` on a minibatch, and figures for the log. `tensor` puts an array on the network's device."""
    log_probs, returns = prediction.log_probs, tensor(batch.returns)
    assert prediction.values is not None
    spread = batch.advantages.std() + settings.least_spread
    advantages = tensor((batch.advantages - batch.advantages.mean()) / spread)

    log_ratio = log_probs.index_select(0, tensor(batch.seen.offsets[:-1] + batch.picks)) - tensor(
        batch.log_probs
    )
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    objective = torch.minimum(ratio * advantages, clipped * advantages)
    policy_loss = -objective.mean()
    entropy = -(log_probs.exp() * log_probs).sum() / len(batch)
    value_loss = mse_loss(prediction.values, returns)
    critic_loss = value_loss + PUBLIC_VALUE_WEIGHT * mse_loss(prediction.public_value, returns[:, :, 0])
    loss = policy_loss - entropy_weight * entropy + settings.value_weight * critic_loss

    aux_figures = {}
    for aux in aux_losses:
        if (term := aux.loss(batch, prediction, objective)) is not None:
            loss, aux_figures[aux.name] = loss + aux.weight * term, term
    approx_kl, clip_fraction = (ratio - 1 - log_ratio).mean(), (ratio != clipped).float().mean()
    figures = loss, policy_loss, value_loss, entropy, approx_kl, clip_fraction
    return dict(zip(_FIGURES, figures, strict=True)) | aux_figures


def ppo_slopes(
    batch: Batch, outputs: Outputs, settings: PPOSettings, entropy_weight: float
) -> tuple[dict[str, float], tuple[Floats, Floats, Floats]]:
    """The figures of `ppo_loss`, and its derivatives by the logits, the public values and the values."""
    assert outputs.values is not None
    played = batch.seen.offsets, batch.picks, batch.log_probs, batch.advantages
    by_logit, policy_loss, entropy, *rest = _policy_slopes(
        outputs.log_probs, *played, settings.least_spread, settings.clip, entropy_weight
    )
    by_public_value, by_value, public_loss, value_loss = _critic_slopes(
        outputs.public_value, outputs.values, batch.returns, settings.value_weight
    )
    critic_loss = value_loss + PUBLIC_VALUE_WEIGHT * public_loss
    loss = policy_loss - entropy_weight * entropy + settings.value_weight * critic_loss
    figures = loss, policy_loss, value_loss, entropy, *rest
    return dict(zip(_FIGURES, figures, strict=True)), (by_logit, by_public_value, by_value)


@kernel
def _policy_slopes(
    log_probs: Floats,
    offsets: Ints,
    picks: Ints,
    old_log_probs: Floats,
    advantages: Floats,
    least_spread: float,
    clip: float,
    entropy_weight: float,
) -> tuple[Floats, float, float, float, float]:
    count, slopes = len(picks), np.empty(len(log_probs), np.float32)
    mean = squares = objective = entropy = kl = clips = 0.0
    for advantage in advantages:
        mean += advantage / count
    for advantage in advantages:
        squares += (advantage - mean) * (advantage - mean)
    spread = np.sqrt(squares / count) + least_spread
    for i in range(count):
        played, advantage = offsets[i] + picks[i], (advantages[i] - mean) / spread
        log_ratio = log_probs[played] - old_log_probs[i]
        ratio = np.exp(log_ratio)
        clipped = min(max(ratio, 1 - clip), 1 + clip)
        objective += min(ratio * advantage, clipped * advantage)
        kl, clips = kl + ratio - 1 - log_ratio, clips + (ratio != clipped)
        # The objective's derivative by the played move's log-probability. It is 0 once the clip holds.
        pull = ratio * advantage if ratio * advantage <= clipped * advantage else 0.0
        own_entropy = 0.0
        for j in range(offsets[i], offsets[i + 1]):
            slopes[j] = np.exp(log_probs[j])  # the probability, for the next loop
            own_entropy -= slopes[j] * log_probs[j]
        entropy += own_entropy
        # Through the softmax, d log p[a] / d logit[j] = (j == a) - p[j].
        for j in range(offsets[i], offsets[i + 1]):
            by_entropy = -slopes[j] * (log_probs[j] + own_entropy)
            slopes[j] = -(pull * ((j == played) - slopes[j]) + entropy_weight * by_entropy) / count
    return slopes, -objective / count, entropy / count, kl / count, clips / count


@kernel
def _critic_slopes(
    public_value: Floats, values: Floats, returns: Floats, weight: float
) -> tuple[Floats, Floats, float, float]:
    by_public_value, by_value = np.empty_like(public_value), np.empty_like(values)
    public_loss = value_loss = 0.0
    for i in range(len(values)):
        for goal in range(values.shape[1]):
            error = public_value[i, goal] - returns[i, goal, 0]
            public_loss += error * error / public_value.size
            by_public_value[i, goal] = 2 * weight * PUBLIC_VALUE_WEIGHT * error / public_value.size
            for seat in range(values.shape[2]):
                error = values[i, goal, seat] - returns[i, goal, seat]
                value_loss += error * error / values.size
                by_value[i, goal, seat] = 2 * weight * error / values.size
    return by_public_value, by_value, public_loss, value_loss
