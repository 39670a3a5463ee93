"""A network as tensors. Play visits few of a large table's entries, so only those are stored.

`skips[i]` is how many entries to pass over before the one that `weights[i]` belongs to. It is one byte:
a longer gap is bridged by storing a zero now and then.
"""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, ValidationError, field_validator

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.bits import lowest_bit
from movewise.core.errors import UserError
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.games.g2048.networks import MOST_CELLS, Network
from movewise.games.g2048.rules import Game2048
from movewise.learn.observation import encoder_for

KIND, VERSION = "ntuple", 1
NETWORKS = {1: Network}  # by `features_version`: an n-tuple network reads the board itself
_LONGEST_SKIP = 255
_HEADER_BYTES = 8192  # left for the header and the card when a model must fit a size
_LARGEST = 1e30  # of a stored number: sums of these still fit a float32

_Cell = Annotated[int, Field(ge=0, le=15, strict=True)]
_Cells = Annotated[list[_Cell], Field(min_length=1, max_length=MOST_CELLS)]

_DAMAGED_TABLES = Phrase(
    "damaged_tables",
    "The n-tuple model is damaged: {fault}. Copy it again, or train a new one.",
    "n 元组模型已损坏。请重新复制，或重新训练。",
)


class _Config(BaseModel):
    tuples: list[_Cells] = Field(min_length=1, max_length=13)
    base: float = Field(ge=-_LARGEST, le=_LARGEST)
    scale: float = Field(gt=0, le=_LARGEST)  # multiplies the stored weights

    @field_validator("tuples")
    @classmethod
    def _cells_rise(cls, tuples: list[list[int]]) -> list[list[int]]:
        if any(cells != sorted(set(cells)) for cells in tuples):
            raise ValueError("the cells must rise")
        return tuples


class Sparse(NamedTuple):
    """The weights that are not 0, with their rows of a learner's history if it keeps one."""

    skips: Array
    weights: Array
    history: Array  # *bfloat16*: the top 16 bits of a float32 have all of its range, and two of its digits


def sparse(weights: Floats, history: Floats | None = None) -> Sparse:
    """What is worth storing of some tables."""
    bits = np.empty((0, 2), np.uint32) if history is None else history.view(np.uint32)
    room = _count(weights) + len(weights) // (_LONGEST_SKIP + 1)
    rows = np.empty((room if len(bits) else 0, 2), np.uint16)
    stored = Sparse(np.empty(room, np.uint8), np.empty(room, np.float32), rows)
    count = _gather(weights, bits, *stored)
    return Sparse(*(tensor[:count] for tensor in stored))


def widened(history: Array) -> Floats:
    """Stored history as numbers again."""
    return (history.astype(np.uint32) << 16).view(np.float32)


def to_model(network: Network, stored: Sparse, most_bytes: int | None = None) -> Model:
    """The model of a network whose stored form is given: exact, or shrunk to fit `most_bytes`."""
    skips, weights, scale = stored.skips, stored.weights, 1.0
    if most_bytes is not None:
        skips, weights, _ = _most_used(network, stored, (most_bytes - _HEADER_BYTES) // 3)
        scale = max(1.0, float(np.abs(weights).max(initial=0)) / 60_000)  # float16 ends at 65,504
        weights = (weights / scale).astype(np.float16)
    config = {"tuples": [list(cells) for cells in network.tuples], "base": network.base, "scale": scale}
    return Model(Game2048.name, Game2048.version, KIND, VERSION, config, {"skips": skips, "weights": weights})


def read_network(model: Model) -> Network:
    """The network of a model, which is checked first: it may come from anywhere."""
    try:
        config = _Config.model_validate(model.config)
    except ValidationError as error:
        raise _damaged(f"its setting {error.errors()[0]['loc'][0]!r} is missing or wrong") from None
    network = encoder_for(NETWORKS, model).blank(config.tuples, config.base)
    places = read_places(model, network)
    weights = model.tensor("weights", places.shape, np.floating)
    if not float(np.abs(weights).max(initial=0)) * config.scale <= _LARGEST:
        raise _damaged("its weights are too large to add up")
    network.weights[places] = weights.astype(np.float32) * np.float32(config.scale)
    return network


def read_places(model: Model, network: Network) -> Ints:
    """Where in the network's tables each stored weight belongs."""
    places = _places(model.tensor("skips", (None,), np.uint8))
    if len(places) and places[-1] >= len(network.weights):
        raise _damaged("it has weights beyond the end of its tables")
    return places


def _damaged(fault: str) -> UserError:
    return UserError(_DAMAGED_TABLES(fault=fault))


def _places(skips: Array) -> Ints:
    return np.cumsum(skips.astype(np.int64) + 1) - 1


def _most_used(network: Network, stored: Sparse, room: int) -> Sparse:
    """At most `room` weights, bridges included: those whose loss would change the most values."""
    if len(stored.weights) <= room:
        return stored
    # A weight's summed errors grow with its visits.
    worth = np.abs(stored.weights) * (widened(stored.history[:, 1]) if len(stored.history) else 1)
    dropped = min(len(worth) - room + len(network.weights) // (_LONGEST_SKIP + 1), len(worth) - 1)
    kept = np.flatnonzero(worth > np.partition(worth, dropped)[dropped])
    table = np.zeros(len(network.weights), np.float32)
    table[_places(stored.skips)[kept]] = stored.weights[kept]
    return sparse(table)


@kernel
def _count(weights: Floats) -> int:
    count = 0
    for place in range(len(weights)):
        count += weights[place] != 0
    return count


@kernel
def _gather(weights: Floats, history: Array, skips: Array, values: Floats, rows: Array) -> int:
    """Fill the tensors of a `Sparse`, and return their length."""
    count, last = 0, -1
    for first in range(0, len(weights), 16):  # every table is a multiple of 16 long
        visited = 0  # a bit for each place, so that the loop below takes no guess at which are 0
        for i in range(16):
            visited |= (weights[np.uint64(first + i)] != 0) << i
        while visited:
            place = first + lowest_bit(visited)
            if place - last > _LONGEST_SKIP + 1:
                place = last + _LONGEST_SKIP + 1  # a bridge
            else:
                visited &= visited - 1
            skips[count], values[count] = place - last - 1, weights[place]
            if len(rows):
                rows[count, 0], rows[count, 1] = history[place, 0] >> 16, history[place, 1] >> 16
            count, last = count + 1, place
    return count
