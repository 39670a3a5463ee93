"""What it takes to build, store and play one network. PyTorch is imported only to build it."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from movewise.core.agent import Agent
from movewise.core.game import Game
from movewise.core.model import Model
from movewise.core.randomness import stream_key
from movewise.learn.observation import Encoder

if TYPE_CHECKING:
    from movewise.learn.networks import Network

SomeNetwork = TypeVar("SomeNetwork", bound="Network")
_GLOBAL_GENERATOR = threading.Lock()


@dataclass(frozen=True)
class Blueprint(Generic[SomeNetwork]):
    """One network of one game: how to build it, how it plays, and what its model must record."""

    kind: str
    config: Mapping[str, Any]
    encoder: Encoder
    build: Callable[[], SomeNetwork]
    play: Callable[[SomeNetwork], Agent]
    play_natively: Callable[[Model], Agent] | None = None  # if it can play without PyTorch

    def network(self, model: Model | None, seed: int = 0) -> SomeNetwork:
        """With the weights of a model, which may be stored at a lower precision; or with seeded new ones."""
        import torch

        # Layers draw their first weights from PyTorch's global generator, which we leave as we found it.
        with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(stream_key(seed, "train", "weights")))
            network = self.build()
        if model:
            stored = {
                name: model.tensor(
                    name, tuple(own.shape), np.floating if own.is_floating_point() else np.generic
                )
                for name, own in network.state_dict().items()
            }
            network.load_state_dict({name: torch.tensor(array) for name, array in stored.items()})
        return network

    def agent(self, model: Model) -> Agent:
        """The player of a stored model."""
        return self.play_natively(model) if self.play_natively else self.play(self.network(model).eval())

    def model(self, game: Game[Any], network: SomeNetwork) -> Model:
        weights = {name: tensor.numpy(force=True).copy() for name, tensor in network.state_dict().items()}
        return Model(game.name, game.version, self.kind, self.encoder.version, self.config, weights)
