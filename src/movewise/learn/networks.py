"""Networks that score moves: what they read, how they are built and stored, and how they play."""

import itertools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats
from movewise.core.game import Game
from movewise.core.model import Model
from movewise.core.randomness import stream_key
from movewise.core.turn import Turn, owners_of
from movewise.learn.observation import Encoder, Observation

_GLOBAL_GENERATOR = threading.Lock()
_MOVES_AT_ONCE = 8192  # so that the layers stay in the cache


class Inputs(NamedTuple):
    """An observation as tensors, still in the encoder's own types."""

    decisions: Tensor
    moves: Tensor
    owners: Tensor  # the decision that each move belongs to


class Network(nn.Module, ABC):
    """A network that gives each move a score."""

    chance: np.random.Generator | None = None  # its worker's, in training

    @abstractmethod
    def scores(self, inputs: Inputs) -> Tensor:
        """One float32 for each move."""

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


SomeNetwork = TypeVar("SomeNetwork", bound=Network)


class NetworkAgent(Agent):
    """Plays the move that a network scores highest."""

    def __init__(self, game: Game[Any], encoder: Encoder, network: Network) -> None:
        super().__init__(game)
        self.encoder, self.network = encoder, network

    def score(self, turn: Turn) -> Floats:
        single_threaded()
        if len(turn.moves) > _MOVES_AT_ONCE and len(turn) > 1:
            halves = np.array_split(np.arange(len(turn)), 2)
            return np.concatenate([NetworkAgent.score(self, turn.select(half)) for half in halves])
        with torch.inference_mode():
            return self.network.scores(self.network.inputs(self.encoder.observe(turn))).numpy(force=True)


@dataclass(frozen=True)
class Blueprint(Generic[SomeNetwork]):
    """One network of one game: how to build it, how it plays, and what its model must record."""

    kind: str
    config: Mapping[str, Any]
    encoder: Encoder
    build: Callable[[], SomeNetwork]
    play: Callable[[SomeNetwork], Agent]

    def network(self, model: Model | None, seed: int = 0) -> SomeNetwork:
        """With the weights of a model, which may be stored at a lower precision; or with seeded new ones."""
        # Layers draw their first weights from PyTorch's global generator, which we leave as we found it.
        with _GLOBAL_GENERATOR, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(stream_key(seed, "train", "weights")))
            network = self.build()
        if model:
            shapes = {name: tuple(tensor.shape) for name, tensor in network.state_dict().items()}
            network.load_state_dict(
                {name: torch.tensor(model.tensor(name, shape, np.floating)) for name, shape in shapes.items()}
            )
        return network

    def agent(self, model: Model) -> Agent:
        """The player of a stored model."""
        return self.play(self.network(model).eval())

    def model(self, game: Game[Any], network: SomeNetwork) -> Model:
        weights = {name: tensor.numpy(force=True).copy() for name, tensor in network.state_dict().items()}
        return Model(game.name, game.version, self.kind, self.encoder.version, self.config, weights)


def single_threaded() -> None:
    """Keep PyTorch on the calling thread. Our own threads fill the cores, and results then repeat exactly."""
    if torch.get_num_threads() != 1:
        torch.set_num_threads(1)


def floats(rows: Tensor) -> Tensor:
    """Whole numbers in the precision that layers now compute in."""
    return rows.to(torch.bfloat16 if torch.is_autocast_enabled("cpu") and rows.is_cpu else torch.float32)


def stack(*sizes: int) -> nn.Sequential:
    """Linear layers between the sizes, each followed by a ReLU."""
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)
