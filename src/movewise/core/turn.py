"""A turn: for each game of a batch, what the player to move may know and the moves to choose from."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, Keys, Views
from movewise.core.kernel import kernel

if TYPE_CHECKING:
    from movewise.core.game import Game


@dataclass(slots=True)
class Turn:
    """All that an agent is given. Game `i` has the moves `moves[offsets[i]:offsets[i + 1]]`."""

    views: Views
    moves: Ints  # stable codes, which mean the same in every position
    offsets: Ints
    keys: Keys  # a random stream for each decision, unrelated to the game's own
    game: "Game[Any] | None" = field(default=None, compare=False)  # its rules, by which the turn is printed

    def __repr__(self) -> str:
        from movewise.core.readable import turn_text

        return turn_text(self)

    def __len__(self) -> int:
        return len(self.views)

    @property
    def counts(self) -> Ints:
        """How many moves each game has."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Ints:
        """The game that each move belongs to."""
        return owners_of(self.offsets)

    def select(self, rows: Ints) -> "Turn":
        """The turn of some of the games."""
        views = take_records(self.views, rows)  # first, since it checks the rows
        places, offsets = gather_segments(self.offsets, rows % max(len(self), 1))
        return Turn(views, self.moves[places], offsets, self.keys[rows], self.game)


def take_records(records: Array, rows: Ints) -> Array:
    """`records.take(rows)`. NumPy holds the interpreter lock while it copies records, but not plain bytes."""
    if not (records.flags.c_contiguous and records.ndim == 1):
        return records.take(rows)
    taken = np.ndarray((len(records), records.itemsize), np.uint8, records).take(rows, axis=0)
    return np.ndarray(len(rows), records.dtype, taken)


def keyless(views: Views, moves: Ints, offsets: Ints) -> Turn:
    """A turn for a reader that draws nothing at random. Its keys are all 0."""
    return Turn(views, moves, offsets, np.zeros(len(views), np.uint64))


def owners_of(offsets: Ints) -> Ints:
    """For each item of a flat array, the number of its segment."""
    return np.repeat(np.arange(len(offsets) - 1), offsets[1:] - offsets[:-1])


@kernel
def gather_segments(offsets: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Where the items of the segments `rows` lie in the flat array, and the offsets of that selection."""
    chosen = np.zeros(len(rows) + 1, np.int64)
    for i, row in enumerate(rows):
        chosen[i + 1] = chosen[i] + offsets[row + 1] - offsets[row]
    places = np.empty(chosen[-1], np.int64)
    for i, row in enumerate(rows):
        for j in range(chosen[i + 1] - chosen[i]):
            places[chosen[i] + j] = offsets[row] + j
    return places, chosen


@kernel
def best_places(scores: Floats, offsets: Ints) -> Ints:
    """The place in `scores` of each segment's highest; the first wins a tie. No segment may be empty."""
    places = np.empty(len(offsets) - 1, np.int64)
    for i in range(len(places)):
        best, top = offsets[i], scores[offsets[i]]
        for j in range(best + 1, offsets[i + 1]):
            best += (j - best) * (scores[j] > top)  # arithmetic, since a branch here is hard to predict
            top = max(top, scores[j])
        places[i] = best
    return places


@kernel
def best_of_each(scores: Floats, offsets: Ints, lost: float) -> Floats:
    """Each segment's highest score, or `lost` for an empty one."""
    best = np.empty(len(offsets) - 1, np.float32)
    for i in range(len(best)):
        highest = scores[offsets[i]] if offsets[i] < offsets[i + 1] else np.float32(lost)
        for move in range(offsets[i] + 1, offsets[i + 1]):
            highest = max(highest, scores[move])
        best[i] = highest
    return best


@kernel
def average_of_each(values: Floats, probabilities: Floats, offsets: Ints) -> Floats:
    """The expected value of each segment."""
    averages = np.empty(len(offsets) - 1, np.float32)
    for i in range(len(averages)):
        total = 0.0
        for outcome in range(offsets[i], offsets[i + 1]):
            total += probabilities[outcome] * values[outcome]
        averages[i] = total
    return averages


@kernel
def grown(moves: Ints, used: int, room: int) -> Ints:
    """A buffer that starts with `moves[:used]` and has room for `room` more, so that no list is ever cut."""
    larger = np.empty(2 * (used + room), np.int64)
    for i in range(used):
        larger[i] = moves[i]
    return larger
