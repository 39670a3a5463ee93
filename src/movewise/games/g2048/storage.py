"""A network as tensors. Play visits few of a large table's entries, so only those are stored.

`skips[i]` is how many entries to pass over before the one that `weights[i]` belongs to. It is one byte:
a longer gap is bridged by storing a zero now and then.
"""

from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, ValidationError, field_validator

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.errors import UserError
from movewise.core.kernel import kernel
from movewise.core.model import Model
from movewise.games.g2048.networks import Network
from movewise.games.g2048.rules import Game2048

KIND, VERSION = "ntuple", 1
_LONGEST_SKIP = 255
_HEADER_BYTES = 8192  # left for the header and the card when a model must fit a size
_LARGEST = 1e30  # of a stored number: sums of these still fit a float32

_Cells = Annotated[list[Annotated[int, Field(ge=0, le=15, strict=True)]], Field(min_length=1, max_length=6)]


class _Config(BaseModel):
    tuples: list[_Cells] = Field(min_length=1, max_length=8)
    base: float = Field(ge=-_LARGEST, le=_LARGEST)
    scale: float = Field(gt=0, le=_LARGEST)  # multiplies the stored weights

    @field_validator("tuples")
    @classmethod
    def _cells_rise(cls, tuples: list[list[int]]) -> list[list[int]]:
        if any(cells != sorted(set(cells)) for cells in tuples):
            raise ValueError("the cells must rise")
        return tuples


def sparse_tensors(weights: Floats, history: Floats) -> dict[str, Array]:
    """The visited weights, exactly, with their rows of `history` if it has any."""
    places = _visited(weights)
    rows = history.take(places, axis=0) if len(history) else history
    return {"skips": _skips(places), "weights": weights.take(places), "history": rows}


def to_model(network: Network, tensors: Mapping[str, Array], most_bytes: int | None = None) -> Model:
    """The model of a network whose `sparse_tensors` are given: exact, or shrunk to fit `most_bytes`."""
    skips, weights, scale = tensors["skips"], tensors["weights"], 1.0
    if most_bytes is not None:
        skips, weights = _most_used(network, tensors, (most_bytes - _HEADER_BYTES) // 3)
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
    network = Network.blank(config.tuples, config.base)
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
    return UserError(f"The n-tuple model is damaged: {fault}. Copy it again, or train a new one.")


def _skips(places: Ints) -> Array:
    return (np.diff(places, prepend=-1) - 1).astype(np.uint8)


def _places(skips: Array) -> Ints:
    return np.cumsum(skips.astype(np.int64) + 1) - 1


def _most_used(network: Network, tensors: Mapping[str, Array], room: int) -> tuple[Array, Floats]:
    """The skips and values of at most `room` weights: those whose loss would change the most values."""
    weights, history = tensors["weights"], tensors["history"]
    # A weight's summed errors grow with its visits.
    worth = np.abs(weights) * (history[:, 1] if len(history) else 1)
    dropped = len(weights) - (room - len(network.weights) // (_LONGEST_SKIP + 1))  # leaves room for bridges
    if len(weights) <= room:
        return tensors["skips"], weights
    kept = np.argpartition(worth, dropped)[dropped:]
    table = np.zeros(len(network.weights), np.float32)
    table[_places(tensors["skips"])[kept]] = weights[kept]
    places = _visited(table)
    return _skips(places), table[places]


@kernel
def _visited(weights: Floats) -> Ints:
    """The places of the weights that are not 0, and of the zeros that bridge long gaps between them."""
    count = 0
    for place in range(len(weights)):
        count += weights[place] != 0
    places = np.empty(count + len(weights) // (_LONGEST_SKIP + 1) + 1, np.int64)
    count, last = 0, -1
    for first in range(0, len(weights), 16):  # every table is a multiple of 16 long
        any_visited = False
        for i in range(16):
            any_visited |= weights[np.uint64(first + i)] != 0
        if not any_visited:
            continue
        for place in range(first, first + 16):
            if weights[place] != 0:
                while place - last > _LONGEST_SKIP + 1:
                    last += _LONGEST_SKIP + 1
                    places[count], count = last, count + 1
                places[count], count, last = place, count + 1, place
    return places[:count]
