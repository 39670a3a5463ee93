"""What PPO needs of a PyTorch network."""

from abc import abstractmethod
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import torch
from torch import Tensor

from movewise.core.arrays import Array
from movewise.learn.networks import Inputs, Network, single_threaded
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import Outputs


class Prediction(NamedTuple):
    """`Outputs` as float32 tensors, and whatever else the auxiliary losses need."""

    log_probs: Tensor
    public_value: Tensor
    values: Tensor | None
    heads: Mapping[str, Tensor] = MappingProxyType({})


class Policy(Network):
    """A network that PPO can train."""

    @abstractmethod
    def forward(self, inputs: Inputs, hidden: Tensor | None = None) -> Prediction:
        """Only `values` and `heads` may depend on `hidden`."""

    def scores(self, inputs: Inputs) -> Tensor:
        return self.forward(inputs).log_probs

    def predict(self, seen: Observation, hidden: Array | None = None) -> Outputs:
        single_threaded()
        with torch.no_grad():
            log_probs, public_value, values, _ = self(
                self.inputs(seen), None if hidden is None else self.tensor(hidden)
            )
        return Outputs(
            log_probs.numpy(force=True),
            public_value.numpy(force=True),
            None if values is None else values.numpy(force=True),
        )
