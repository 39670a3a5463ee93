"""Drawing examples evenly from classes of very different sizes."""

import numpy as np

from movewise.core.arrays import Array, Floats, Ints


class StratifiedSampler:
    """Keeps the latest examples. A rare class is drawn as often as a common one, and weighs less for it.

    The weights restore each class's true share, so that a model fitted to the draws stays calibrated.
    """

    def __init__(self, kind: np.dtype[np.void], capacity: int) -> None:
        self._examples, self._classes = np.zeros(capacity, kind), np.zeros(capacity, np.int64)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, len(self._classes))

    def add(self, examples: Array, classes: Ints) -> None:
        places = (self._added + np.arange(len(examples))) % len(self._classes)
        self._examples.put(places, examples)
        self._classes[places] = classes
        self._added += len(examples)

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Array, Floats]:
        """Examples, and their class weights, which average 1."""
        classes = self._classes[: len(self)]
        present, sizes = np.unique(classes, return_counts=True)
        drawn = (rng.integers(len(present)) + np.arange(count)) % len(present)
        by_class, firsts = np.argsort(classes, kind="stable"), np.cumsum(sizes) - sizes
        places = by_class[firsts[drawn] + rng.integers(sizes[drawn])]
        return self._examples.take(places), (sizes[drawn] * len(present) / len(classes)).astype(np.float32)
