"""A turn as a network reads it. Nothing here imports PyTorch."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from movewise.core.arrays import Array, Ints
from movewise.core.turn import Turn, gather_segments


@dataclass(frozen=True)
class Observation:
    """A row for each decision, and a row for each move."""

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
    """A game's features. Stored models depend on them, so a new layout needs a new `version`."""

    version = 1

    @abstractmethod
    def observe(self, turn: Turn) -> Observation:
        """What the network reads. It comes from the turn, so it can hold nothing hidden."""
