"""A game's fixed table of actions, and its observations, for libraries that need both."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Bools, Ints, Views
from movewise.core.game import Game
from movewise.core.kernel import kernel
from movewise.core.turn import Turn

NO_MOVE = -1


class Codec(ABC):
    actions: int
    shape: tuple[int, ...]  # of an observation, whose values are uint8
    highest: int

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    @abstractmethod
    def observe(self, views: Views) -> Array:
        """A new array, with an observation for each view."""

    def slots(self, turn: Turn) -> Ints:
        """The action that stands for each move."""
        return turn.moves

    def masks(self, turn: Turn) -> Bools:
        """By game and action, whether it is legal."""
        return _masks(self.slots(turn), turn.offsets, self.actions)

    def moves(self, turn: Turn, actions: Ints) -> Ints:
        """The move behind each game's action, or `NO_MOVE`."""
        return _moves(self.slots(turn), turn.moves, turn.offsets, actions)


@kernel
def _masks(slots: Ints, offsets: Ints, actions: int) -> Bools:
    masks = np.zeros((len(offsets) - 1, actions), np.bool_)
    for i in range(len(masks)):
        for j in range(offsets[i], offsets[i + 1]):
            masks[i, slots[j]] = True
    return masks


@kernel
def _moves(slots: Ints, moves: Ints, offsets: Ints, actions: Ints) -> Ints:
    chosen = np.empty(len(actions), np.int64)
    for i in range(len(actions)):
        chosen[i] = NO_MOVE
        for j in range(offsets[i], offsets[i + 1]):
            chosen[i] = moves[j] if slots[j] == actions[i] else chosen[i]
    return chosen
