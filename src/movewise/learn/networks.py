"""PyTorch networks that score moves, and what they read."""

import itertools
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.arrays import Array, Floats
from movewise.core.turn import owners_of
from movewise.learn.observation import Observation


class Inputs(NamedTuple):
    """An observation as tensors, still in the encoder's own types."""

    decisions: Tensor
    moves: Tensor
    owners: Tensor  # the decision that each move belongs to


class Network(nn.Module, ABC):
    """A network that gives each move a score."""

    chance: np.random.Generator | None = None  # its worker's random generator, in training

    @abstractmethod
    def scores(self, inputs: Inputs) -> Tensor:
        """One float32 for each move."""

    def decision_summary(self, inputs: Inputs) -> Tensor | None:
        """Optional: a row of units for each decision, from which an idea's `targets` are guessed."""
        return None

    def tensor(self, array: Array) -> Tensor:
        """An array on this network's device."""
        return torch.from_numpy(array).to(next(self.parameters()).device)

    def dropout(self, units: Tensor, share: float) -> Tensor:
        """Only while learning. PyTorch's own would not repeat, since all workers share its generator."""
        if not (share and self.chance and torch.is_grad_enabled()):
            return units
        return units * self.tensor(self.chance.random(tuple(units.shape), np.float32) >= share) / (1 - share)

    def inputs(self, seen: Observation) -> Inputs:
        return Inputs(*map(self.tensor, (seen.decisions, seen.moves, owners_of(seen.offsets))))

    def score_observation(self, seen: Observation) -> Floats:
        """`scores` for play: from arrays to an array, without a gradient."""
        single_threaded()
        with torch.inference_mode():
            return self.scores(self.inputs(seen)).numpy(force=True)

    def torch_module(self) -> "Network":
        return self


def single_threaded() -> None:
    """Keep PyTorch on the calling thread. Our own threads fill the cores, and results then repeat exactly."""
    if torch.get_num_threads() != 1:
        torch.set_num_threads(1)


def use_bfloat16(precision: str, device: str) -> bool:
    """Without units for it, bfloat16 is several times slower than float32."""
    probes = (
        getattr(torch.cpu, name, bool) for name in ("_is_avx512_bf16_supported", "_is_amx_tile_supported")
    )
    return precision == "bfloat16" or (precision == "auto" and device == "cpu" and any(p() for p in probes))


def floats(rows: Tensor) -> Tensor:
    """Whole numbers in the precision that layers now compute in."""
    return rows.to(torch.bfloat16 if torch.is_autocast_enabled("cpu") and rows.is_cpu else torch.float32)


def stack(*sizes: int) -> nn.Sequential:
    """Linear layers between the sizes, each followed by a ReLU."""
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)
