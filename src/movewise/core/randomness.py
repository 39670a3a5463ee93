"""Counter-based random numbers: draw number N of a stream depends on its key and on N, and on nothing else.

So seed S, game N is the same deal at any batch size and thread count. Stored game records depend on these
functions: changing one changes every deal.
"""

import hashlib
from typing import Any, Literal

import numpy as np

from movewise.core.arrays import Array, Keys
from movewise.core.kernel import kernel

#: Training, choosing the best checkpoint and reporting never share a deal, whatever their seeds.
Purpose = Literal["train", "select", "report"]


def stream_key(seed: int, *labels: object) -> np.uint64:
    """The key of the stream that a seed and some labels name. One key tells nothing of another."""
    digest = hashlib.blake2b(" ".join(map(str, (seed, *labels))).encode(), digest_size=8).digest()
    return np.uint64(int.from_bytes(digest, "little"))


def game_keys(seed: int, purpose: Purpose, first: int, count: int) -> Keys:
    """The keys that deal games `first` to `first + count - 1`."""
    return draw_many(stream_key(seed, purpose, "games"), first, count)


class KeyStream:
    """Hands out the draws of one stream in order, as keys for further streams."""

    def __init__(self, key: np.uint64) -> None:
        self._key, self._drawn = key, 0

    def take(self, count: int) -> Keys:
        self._drawn += count
        return draw_many(self._key, self._drawn - count, count)


@kernel
def draw(key: Any, counter: Any) -> np.uint64:
    """64 random bits, by the SplitMix64 function. All in uint64, whose overflow is defined."""
    bits = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def draw_below(key: Any, counter: Any, limit: int) -> int:
    """A whole number from 0 to `limit - 1`: 32 random bits, read as a fraction, times the limit."""
    return int(np.int64(((draw(key, counter) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


@kernel
def draw_fraction(key: Any, counter: Any) -> float:
    """A number in [0, 1) with 24 random bits, so that float32 holds it exactly."""
    return float(np.int64(draw(key, counter) >> np.uint64(40))) / (1 << 24)


@kernel
def draw_many(key: np.uint64, first: int, count: int) -> Keys:
    """Draws `first` to `first + count - 1` of one stream."""
    keys = np.empty(count, np.uint64)
    for i in range(count):
        keys[i] = draw(key, first + i)
    return keys


@kernel
def shuffle(items: Array, key: Any) -> None:
    """Put `items` in a uniformly random order, in place (Fisher and Yates)."""
    for i in range(len(items) - 1, 0, -1):
        j = draw_below(key, i, i + 1)
        items[i], items[j] = items[j], items[i]
