"""How a network plays. Nothing here imports PyTorch, so that a network in kernels can play without it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats
from movewise.core.game import Game
from movewise.core.turn import Turn
from movewise.learn.observation import Encoder, Observation

if TYPE_CHECKING:
    from movewise.learn.networks import Network

_MOVES_AT_ONCE = 4096  # so that the layers stay in the cache


class Runner(Protocol):
    """A network that is ready to play: a PyTorch `Network`, or one of `learn/native`."""

    def score_observation(self, seen: Observation) -> Floats:
        """One number for each move."""

    def torch_module(self) -> "Network":
        """The same network in PyTorch, which is what `export` writes."""


class NativeRunner:
    """The base of a `Runner` in kernels. Its PyTorch twin is built only if someone asks for it."""

    def __init__(self, build_twin: Callable[[], "Network"]) -> None:
        """Agents travel to other processes, so `build_twin` must be one that `pickle` can store."""
        self._build_twin = build_twin
        self._twin: Network | None = None

    def torch_module(self) -> "Network":
        if self._twin is None:
            self._twin = self._build_twin()
        return self._twin


class NetworkAgent(Agent):
    """Plays the move that a network scores highest."""

    def __init__(self, game: Game[Any], encoder: Encoder, runner: Runner) -> None:
        super().__init__(game)
        self.encoder, self.runner = encoder, runner

    @property
    def network(self) -> "Network":
        return self.runner.torch_module()

    def score(self, turn: Turn) -> Floats:
        if len(turn.moves) > _MOVES_AT_ONCE and len(turn) > 1:
            halves = np.array_split(np.arange(len(turn)), 2)
            return np.concatenate([NetworkAgent.score(self, turn.select(half)) for half in halves])
        return self.runner.score_observation(self.encoder.observe(turn))
