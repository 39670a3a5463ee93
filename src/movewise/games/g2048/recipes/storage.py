"""A network as tensors. Play visits few of a large table's entries, so only those are stored.

`skips[i]` is how many entries to pass over before the one that `weights[i]` belongs to. It is one byte:
a longer gap is bridged by storing a zero now and then.

A model that must fit a size has one tensor, `packed`, in place of those two. It is a zlib stream of the
skips, then the weights' low bytes, then their high bytes. Each weight is a whole number, in the *zigzag* code
0, -1, 1, -2, 2, ..., so that the high byte of a small one is 0.
"""

import zlib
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
_USUAL_BYTES = 1.1  # of a packed weight with its skip
_COARSENESS = 1.5  # a weight is rounded to about this many times the size at which it would be dropped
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
    tensors, scale = {"skips": stored.skips, "weights": stored.weights}, 1.0
    if most_bytes is not None and stored.weights.any():
        packed, scale = _shrunk(network, stored, most_bytes - _HEADER_BYTES)
        tensors = {"packed": packed}
    config = {"tuples": [list(cells) for cells in network.tuples], "base": network.base, "scale": scale}
    return Model(Game2048.name, Game2048.version, KIND, VERSION, config, tensors)


def read_network(model: Model) -> Network:
    """The network of a model, which is checked first: it may come from anywhere."""
    try:
        config = _Config.model_validate(model.config)
    except ValidationError as error:
        raise _damaged(f"its setting {error.errors()[0]['loc'][0]!r} is missing or wrong") from None
    network = encoder_for(NETWORKS, model).blank(config.tuples, config.base)
    places, weights = read_weights(model, network)
    if not float(np.abs(weights).max(initial=0)) * config.scale <= _LARGEST:
        raise _damaged("its weights are too large to add up")
    network.weights[places] = weights.astype(np.float32) * np.float32(config.scale)
    return network


def read_weights(model: Model, network: Network) -> tuple[Ints, Array]:
    """Where in the network's tables each stored weight belongs, and the weights before their `scale`."""
    if "packed" in model.tensors and "skips" not in model.tensors:
        skips, weights = _unpack(model.tensor("packed", (None,), np.uint8), len(network.weights))
    else:
        skips = model.tensor("skips", (None,), np.uint8)
        weights = model.tensor("weights", skips.shape, np.floating)
    places = _places(skips)
    if len(places) and places[-1] >= len(network.weights):
        raise _damaged("it has weights beyond the end of its tables")
    return places, weights


def _damaged(fault: str) -> UserError:
    return UserError(_DAMAGED_TABLES(fault=fault))


def _places(skips: Array) -> Ints:
    return np.cumsum(skips.astype(np.int64) + 1) - 1


def _shrunk(network: Network, stored: Sparse, room: int) -> tuple[Array, float]:
    """The tensor `packed` in at most `room` bytes, and its scale.

    Changing a weight does harm in proportion to the squared change, times how often the weight is used. So
    the weights whose loss does the least harm are dropped, and the rarer ones are rounded more coarsely.
    """
    # A weight's summed errors grow with its visits.
    uses = widened(stored.history[:, 1]) + 1e-9 if len(stored.history) else np.ones_like(stored.weights)
    places, harms = _places(stored.skips), np.square(stored.weights, dtype=np.float64) * uses
    count = min(int(np.count_nonzero(harms)), int(room / _USUAL_BYTES))
    while True:
        kept = np.argpartition(harms, -count)[-count:]
        weights, steps = stored.weights[kept], _COARSENESS * np.sqrt(harms[kept].min() / uses[kept])
        scale = max(float(np.quantile(steps, 0.02)), float(np.abs(weights).max()) / 16_000)
        multiples = 2 ** np.log2(steps / scale).clip(min=0).astype(np.int64)  # few kinds pack better
        table = np.zeros(len(network.weights), np.float32)
        table[places[kept]] = np.round(weights / (scale * multiples)) * multiples
        if len(packed := _pack(sparse(table))) <= room:
            return packed, scale
        count = int(0.98 * count * room / len(packed))


def _pack(stored: Sparse) -> Array:
    wholes = stored.weights.astype(np.int32)
    codes = (wholes << 1) ^ (wholes >> 31)
    planes = np.array([stored.skips, codes & 255, codes >> 8], np.uint8)
    packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)  # the bytes have no repeated runs worth finding
    return np.frombuffer(packer.compress(planes.data) + packer.flush(), np.uint8)


def _unpack(packed: Array, most_weights: int) -> tuple[Array, Array]:
    unpacker = zlib.decompressobj()
    try:
        planes = np.frombuffer(unpacker.decompress(packed.data, 3 * most_weights), np.uint8).reshape(3, -1)
    except (zlib.error, ValueError):
        planes = None
    if planes is None or not unpacker.eof:
        raise _damaged("its packed weights cannot be read")
    codes = planes[1] | planes[2].astype(np.int32) << 8
    return planes[0], (codes >> 1) ^ -(codes & 1)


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
