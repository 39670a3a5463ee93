"""What PPO needs to know of a game. Nothing here imports PyTorch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, Keys, States
from movewise.core.game import Game
from movewise.core.turn import Turn, gather_segments


@dataclass(frozen=True)
class Observation:
    """A turn as a network reads it: a row for each decision, and a row for each move."""

    decisions: Array
    moves: Array
    offsets: Ints

    def select(self, rows: Ints) -> "Observation":
        places, offsets = gather_segments(self.offsets, rows)
        return Observation(self.decisions.take(rows, axis=0), self.moves.take(places, axis=0), offsets)

    @staticmethod
    def join(parts: Sequence["Observation"]) -> "Observation":
        counts = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        decisions, moves = [part.decisions for part in parts], [part.moves for part in parts]
        return Observation(np.concatenate(decisions), np.concatenate(moves), np.cumsum(counts))


class Encoder(ABC):
    """A game's features. Playing a model needs only this."""

    version: int
    sizes: tuple[int, int, int]  # the lengths of a decision's row, a move's row and a hidden row
    goals = 1  # how many kinds of return the critic predicts, such as wins and points

    @abstractmethod
    def observe(self, turn: Turn) -> Observation:
        """What the policy reads. It comes from the turn, so it can hold nothing hidden."""

    @abstractmethod
    def hidden(self, states: States) -> Array:
        """The privileged view: a row a game that only the critic reads, and only in training."""

    def describe(self, outlook: Floats) -> dict[str, Any]:
        """For `advise`: the mover's expected return for each goal, in the game's own terms."""
        return {}


class Task:
    """How a game is played in training. The defaults suit a game with one goal, its own reward."""

    def __init__(self, game: Game[Any], encoder: Encoder) -> None:
        self.game, self.encoder = game, encoder

    def deal(self, keys: Keys) -> States:
        """New games to train on."""
        return self.game.reset(keys)

    def goal(self, turn: Turn) -> Ints:
        """The goal that each decision serves."""
        return np.zeros(len(turn), np.int64)

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        """Apply moves, and return rewards by move, goal and seat."""
        return self.game.apply(states, rows, moves)[:, None, :]
