"""A turn as a network reads it. Nothing here imports PyTorch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from movewise.core.arrays import Array, Ints
from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.turn import Turn, gather_segments

_UNKNOWN_FEATURES = Phrase(
    "unknown_features",
    "The model reads features of version {version}, which do not exist.",
    "该模型使用第 {version} 版的特征，但没有这个版本。",
)


class Ragged(NamedTuple):
    """Any number of rows for each decision: those of decision `i` are `rows[offsets[i]:offsets[i + 1]]`."""

    rows: Array
    offsets: Ints

    def select(self, decisions: Ints | slice) -> "Ragged":
        """The rows of some decisions. A slice, which must have a start and a stop, copies none."""
        if isinstance(decisions, slice):
            offsets = self.offsets[decisions.start : decisions.stop + 1]
            return Ragged(self.rows[offsets[0] : offsets[-1]], offsets - offsets[0])
        places, offsets = gather_segments(self.offsets, decisions)
        return Ragged(self.rows.take(places, axis=0), offsets)

    @staticmethod
    def join(parts: Sequence["Ragged"]) -> "Ragged":
        ends, total = [np.zeros(1, np.int64)], 0
        for part in parts:
            ends.append(part.offsets[1:] + total)
            total += len(part.rows)
        return Ragged(np.concatenate([part.rows for part in parts]), np.concatenate(ends))


@dataclass(frozen=True)
class Observation:
    """A row for each decision, a row for each move, and any further lists that a network needs, by name."""

    decisions: Array
    moves: Array
    offsets: Ints  # of each decision's moves
    ragged: Mapping[str, Ragged] = field(default_factory=dict)

    def select(self, rows: Ints | slice) -> "Observation":
        """The observation of some of the decisions."""
        ragged = {name: each.select(rows) for name, each in self.ragged.items()}
        return Observation(
            take_rows(self.decisions, rows), *Ragged(self.moves, self.offsets).select(rows), ragged
        )

    @staticmethod
    def join(parts: Sequence["Observation"]) -> "Observation":
        moves = Ragged.join([Ragged(part.moves, part.offsets) for part in parts])
        ragged = {name: Ragged.join([part.ragged[name] for part in parts]) for name in parts[0].ragged}
        return Observation(np.concatenate([part.decisions for part in parts]), *moves, ragged)


def take_rows(array: Array, rows: Ints | slice) -> Array:
    """`array[rows]`. For short rows, `take` is several times as quick as indexing."""
    return array[rows] if isinstance(rows, slice) else array.take(rows, axis=0)


class Encoder(ABC):
    """A game's features. Stored models depend on them, so a new layout needs a new `version`."""

    version = 1

    @abstractmethod
    def observe(self, turn: Turn) -> Observation:
        """What the network reads. It comes from the turn, so it can hold nothing hidden."""


Layout = TypeVar("Layout")


def encoder_for(versions: Mapping[int, Layout], model: Model | None) -> Layout:
    """Of the encoders by version, the one that a model was trained on. A new network gets the newest."""
    if model and model.features_version not in versions:
        raise UserError(_UNKNOWN_FEATURES(version=model.features_version))
    return versions[model.features_version if model else max(versions)]
