"""The replay buffer. DQN keeps positions in it, which are far smaller than what a network reads of them."""

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Views


class OpenTransitions:
    """A transition runs from a seat's move to that seat's next turn, or to the end of the game.

    With one player that is a single move. With more, it gathers the seat's rewards from the others' moves.
    `lost` is true only if the game really ended: one that was cut short would have gone on.
    """

    def __init__(self, games: int, seats: int, views: Views, targets: Array | None) -> None:
        """`views` and the `targets` of an auxiliary loss are only examples, for their types."""
        fields = [("view", views.dtype), ("move", "i8"), ("reward", "f4"), ("following", views.dtype)]
        kept = [] if targets is None else [("targets", targets.dtype, targets.shape[1:])]
        self._records = np.zeros((games, seats), np.dtype([*fields, ("lost", "?"), *kept], align=True))
        self._is_open = np.zeros((games, seats), np.bool_)

    def open(self, games: Ints, views: Views, moves: Ints, targets: Array | None) -> None:
        records, places = self._records, (games, views["seat"])
        records["view"][places], records["move"][places], records["reward"][places] = views, moves, 0
        if targets is not None:
            records["targets"][places] = targets
        self._is_open[places] = True

    def close(self, rewards: Floats, following: Views, lost: Bools, over: Bools) -> Array:
        """After a move in each game: take its rewards by seat, and give the transitions that it completes."""
        self._records["reward"] += rewards
        to_move = np.arange(self._is_open.shape[1]) == following["seat"][:, None]
        games, seats = np.nonzero(self._is_open & (to_move | over[:, None]))
        self._is_open[games, seats] = False
        closed: Array = self._records[games, seats]
        closed["following"], closed["lost"] = following.take(games), lost[games]
        waiting = ~to_move[games, seats]  # at the end these have no view, and their last one stands in
        closed["following"][waiting] = closed["view"][waiting]
        return closed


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
