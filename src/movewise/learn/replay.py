"""The replay buffer. DQN keeps positions in it, which are far smaller than what a network reads of them."""

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Views


def transitions(views: Views, moves: Ints, rewards: Floats, following: Views, lost: Bools) -> Array:
    """A record for each move. `lost` is true only if its game really ended: one cut short would go on."""
    fields = {"view": views, "move": moves, "reward": rewards, "following": following, "lost": lost}
    records = np.empty(
        len(views), np.dtype([(name, part.dtype) for name, part in fields.items()], align=True)
    )
    for name, part in fields.items():
        records[name] = part
    return records


class Replay:
    """The latest `capacity` transitions, after some that are `kept` for good."""

    def __init__(self, capacity: int, kept: Array) -> None:
        self.records = np.empty(len(kept) + capacity, kept.dtype)
        self.records[: len(kept)] = kept
        self.capacity, self.kept, self.added = capacity, len(kept), 0

    def add(self, records: Array) -> None:
        self.records.put(self.kept + (self.added + np.arange(len(records))) % self.capacity, records)
        self.added += len(records)

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Array, Bools]:
        """Transitions drawn evenly, and which of them are among the kept."""
        places = rng.integers(self.kept + min(self.added, self.capacity), size=count)
        return self.records.take(places), places < self.kept
