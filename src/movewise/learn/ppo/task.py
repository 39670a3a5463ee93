"""What PPO needs to know of a game. Nothing here imports PyTorch."""

from abc import abstractmethod
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, States, Views
from movewise.core.game import Game
from movewise.core.turn import Turn, keyless
from movewise.learn.observation import Encoder

NO_LABEL = -1


class PolicyEncoder(Encoder):
    """A game's features, with those of the critic."""

    sizes: tuple[int, int, int]  # the lengths of a decision's row, a move's row and a hidden row
    goals = 1  # how many kinds of return the critic predicts, such as wins and points

    @abstractmethod
    def hidden(self, states: States) -> Array:
        """A row a game that only the critic reads. In play it gets only made-up states."""

    def describe(self, outlook: Floats) -> dict[str, Any]:
        """For `advise`: the mover's expected return for each goal, in the game's own terms."""
        return {}


class Task:
    """How a game is played in training. The defaults suit a game with one goal, its own reward."""

    guess_weight = 0.0  # of the loss for guessing the `label` of the next move by an opponent
    win_goal = 0  # the goal whose return is 1 for a win and -1 for a loss

    def __init__(self, game: Game[Any], encoder: PolicyEncoder) -> None:
        self.game, self.encoder = game, encoder

    def deal(self, keys: Keys) -> States:
        """New games to train on."""
        return self.game.reset(keys)

    def turn(self, states: States, rows: Ints) -> Turn:
        """Like the game's, but unchecked and without keys."""
        views = self.game.views(states, rows)
        return keyless(views, *self.game.legal(views))

    def goal(self, turn: Turn) -> Ints:
        """The goal that each decision serves."""
        return np.zeros(len(turn), np.int64)

    def label(self, moves: Ints) -> Ints:
        """A class for each move, or `NO_LABEL`."""
        return np.full(len(moves), NO_LABEL)

    def weigh(self, views: Views, moves: Ints) -> Floats:
        """How much each decision counts in learning, given the move played. One that weighs 0 is left out."""
        return np.ones(len(moves), np.float32)

    def rule_chances(self, states: States) -> Floats:
        """For the filter of deals: the first player's chance in each new game, by a formula."""
        return np.full(len(states), 0.5, np.float32)

    def partners(self) -> list[Agent]:
        """The baselines to spar with. The critic is told which in the last place of a hidden row, left 0."""
        return []

    def may_spar(self, states: States) -> Bools:
        """The games that suit a partner."""
        return np.ones(len(states), np.bool_)

    def gauges(self, states: States) -> dict[str, float]:
        """Figures of the games in progress, for the run's log."""
        return {}

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        """Apply moves, and return rewards by move, goal and seat."""
        return self.game.apply(states, rows, moves)[:, None, :]
