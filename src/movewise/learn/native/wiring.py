"""Describing a network as a list of tiles, and the memory that it runs in. `layers` defines the words."""

import itertools
import math
import threading
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Floats
from movewise.core.model import Model
from movewise.learn.native.lanes import LANES
from movewise.learn.native.layers import TILE, TILE_ROWS, Units, Weights

Shapes = Mapping[str, tuple[int, ...]]  # a network's parameters by name, in the order of its flat vector
_CACHE_LINE = 64  # bytes


class Span(NamedTuple):
    """The units of one layer: they fill the panels from `panel` on."""

    panel: int
    width: int
    is_input: bool = False


class Wiring:
    """Layers that run on the same examples, in order. Parameters have the names and shapes of PyTorch's."""

    def __init__(self) -> None:
        self.panels = 0
        self.shapes: dict[str, tuple[int, ...]] = {}
        self._tiles: list[tuple[str, dict[str, int]]] = []

    def __len__(self) -> int:
        """The number of tiles so far."""
        return len(self._tiles)

    def units(self, width: int, is_input: bool = False) -> Span:
        """Room for units that the caller sets."""
        first, self.panels = self.panels, self.panels + math.ceil(width / LANES)
        return Span(first, width, is_input)

    def linear(self, name: str, sources: list[Span], width: int, relu: bool, bias: bool = True) -> Span:
        """Add the `nn.Linear` of this name, which reads the sources side by side."""
        target = self.units(width)
        *columns, stride = itertools.accumulate((source.width for source in sources), initial=0)
        self.shapes |= {f"{name}.weight": (width, stride)} | ({f"{name}.bias": (width,)} if bias else {})
        pieces = [
            (source, column, offset)
            for source, column in zip(sources, columns, strict=True)
            for offset in range(0, source.width, LANES)
        ]
        for output in range(0, width, LANES):
            for number, (source, column, offset) in enumerate(pieces):
                fields = {
                    "source": source.panel + offset // LANES,
                    "target": target.panel + output // LANES,
                    "inputs": min(LANES, source.width - offset),
                    "outputs": min(LANES, width - output),
                    "start": output * stride + column + offset,
                    "stride": stride,
                    "bias": output if bias and number == 0 else -1,
                    "opens": number == 0,
                    "closes": number == len(pieces) - 1,
                    "relu": relu,
                    "passes_back": not source.is_input,
                }
                self._tiles.append((name, fields))
        return target

    def stack(self, name: str, sources: list[Span], *widths: int) -> Span:
        """Add the layers of a `networks.stack`: each is followed by a ReLU."""
        for number, width in enumerate(widths):
            sources = [self.linear(f"{name}.{2 * number}", sources, width, relu=True)]
        return sources[0]

    def weights(self, shapes: Shapes) -> Weights:
        """Blank weights, which `read_parameters` fills from a flat vector that has this layout."""
        starts = dict(
            zip(shapes, itertools.accumulate(map(math.prod, shapes.values()), initial=0), strict=False)
        )
        last_readers = {fields["source"]: number for number, (_, fields) in enumerate(self._tiles)}
        rows = []
        for number, (name, fields) in enumerate(self._tiles):
            placed = fields | {
                "start": starts[f"{name}.weight"] + fields["start"],
                "bias": starts[f"{name}.bias"] + fields["bias"] if fields["bias"] >= 0 else -1,
                "last_reader": last_readers[fields["source"]] == number,
            }
            rows.append(tuple(placed[field] for field in TILE.names or ()))
        return Weights(np.array(rows, TILE), blank_rows(len(rows) * TILE_ROWS), blank_rows(len(rows) * LANES))

    def room(self, purpose: str, count: int) -> Units:
        """Units for `count` examples. They are good until this thread next asks for the same purpose."""
        rows = self.panels * count
        return Units(scratch_rows(purpose, rows), np.empty(rows, np.uint64), count)


def flat_parameters(model: Model, shapes: Shapes) -> Floats:
    """A model's tensors as one vector, each checked before a kernel sees it."""
    tensors = [model.tensor(name, shape, np.floating).ravel() for name, shape in shapes.items()]
    return np.concatenate(tensors, dtype=np.float32)


def kernel_rows(rows: Array, width: int) -> Array:
    """An encoder's rows as `put_inputs` takes them."""
    if rows.shape[1:] != (width,):
        raise ValueError(f"The network reads rows of {width} numbers, and was given the shape {rows.shape}.")
    return np.ascontiguousarray(rows, np.uint8 if rows.dtype == np.uint8 else np.float32)


def blank_rows(count: int) -> Floats:
    """Rows of 64 zeros that start on a cache line. A vector that straddles two lines loads half as fast."""
    floats = np.zeros(count * LANES + _CACHE_LINE, np.float32)
    skipped = -floats.ctypes.data % _CACHE_LINE // floats.itemsize
    return floats[skipped : skipped + count * LANES].reshape(count, LANES)


_scratch = threading.local()


def scratch_rows(purpose: str, count: int) -> Floats:
    """Rows that this thread uses again and again. Fresh memory would cost more than the arithmetic."""
    rows: Floats | None = getattr(_scratch, purpose, None)
    if rows is None or len(rows) < count:
        setattr(_scratch, purpose, rows := blank_rows(count + count // 2))
    return rows[:count]
