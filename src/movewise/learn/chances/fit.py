"""Fitting the chance network to examples, in PyTorch."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from movewise.core.arrays import Array
from movewise.core.model import Model
from movewise.learn.chances.examples import Positions, Trials
from movewise.learn.networks import single_threaded, stack

MINIBATCH = 512  # positions
TOWER_RATE, HEAD_RATE = 4e-4, 3e-3  # the tower has learned already


class _Network(nn.Module):
    def __init__(self, shapes: Mapping[str, tuple[int, ...]]) -> None:
        super().__init__()
        layers = [shape for name, shape in shapes.items() if name.startswith("tower") and len(shape) == 2]
        self.tower = stack(layers[0][1], *(outputs for outputs, _ in layers))
        self.odds, self.context, self.move, self.head, self.gain = (
            nn.Linear(shapes[f"{name}.weight"][1], shapes[f"{name}.weight"][0])
            for name in ("odds", "context", "move", "head", "gain")
        )

    def copy_policy(self, policy: Model, win_goal: int) -> None:
        """Start from the policy's tower, and from its public value: near 0, log-odds are twice a return."""
        start = {name: tensor for name, tensor in policy.tensors.items() if name.startswith("tower.")}
        for part in ("weight", "bias"):
            start[f"odds.{part}"] = 2 * policy.tensors[f"outlook.{part}"][win_goal : win_goal + 1]
        with torch.no_grad():
            for name, tensor in start.items():
                self.get_parameter(name).zero_()[..., : tensor.shape[-1]] = torch.tensor(tensor)

    def loss(self, positions: list[Tensor], trials: list[Tensor]) -> Tensor:
        """`positions` and `trials` are minibatches, with the fields of `Positions` and `Trials`."""
        (decisions, wins), (tried_in, moves, preferences, gains) = positions, trials
        summaries = self.tower(torch.cat([decisions, tried_in]).float())
        odds, before = self.odds(summaries)[:, 0].split([len(decisions), len(tried_in)])
        joined = self.move(torch.cat([moves.float(), preferences], 1)) + self.context(
            summaries[len(decisions) :]
        )
        after = before.detach() + self.gain(self.head(joined.relu()).relu())[:, 0]
        # A move's label is the position's chance plus what the move gained, so the deal's luck cancels.
        labels = before.detach().sigmoid() + gains
        # Such a label may lie outside 0 to 1. The squared error stays bounded there; cross-entropy does not.
        move_loss: Tensor = (after.sigmoid() - labels).square().mean()
        return binary_cross_entropy_with_logits(odds, wins) + 2 * move_loss


def fit_network(
    policy: Model,
    win_goal: int,
    shapes: Mapping[str, tuple[int, ...]],
    positions: Positions,
    trials: Trials,
    rng: np.random.Generator,
) -> dict[str, Array]:
    """The weights of the layers, after one pass over the examples."""
    single_threaded()
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        network = _Network(shapes)
    network.copy_policy(policy, win_goal)
    learned = [*network.tower.parameters(), *network.odds.parameters()]
    new = [
        each
        for layer in (network.context, network.move, network.head, network.gain)
        for each in layer.parameters()
    ]
    optimiser = torch.optim.Adam([{"params": learned}, {"params": new}], fused=True)
    steps = max(1, len(positions.wins) // MINIBATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, [TOWER_RATE, HEAD_RATE], steps, pct_start=0.05, anneal_strategy="linear"
    )
    orders = (np.array_split(rng.permutation(len(each.decisions)), steps) for each in (positions, trials))
    for position_rows, trial_rows in zip(*orders, strict=True):
        optimiser.zero_grad()
        network.loss(_minibatch(positions, position_rows), _minibatch(trials, trial_rows)).backward()
        optimiser.step()
        schedule.step()
    return {name: tensor.numpy().astype(np.float16) for name, tensor in network.state_dict().items()}


def _minibatch(columns: Positions | Trials, rows: Array) -> list[Tensor]:
    return [torch.from_numpy(column.take(rows, axis=0)) for column in columns]
