"""How a game is played in training. Nothing here imports PyTorch."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from movewise.core.arrays import Bools, Floats, Ints, Keys, States, Views
from movewise.core.game import Game
from movewise.core.turn import Turn, keyless, take_records


class Step(NamedTuple):
    """One move in each of some games, just after it was played."""

    views: Views  # by move: what its player saw
    moves: Ints
    gains: Floats  # by move and seat: the game's own reward
    states: States  # the whole batch of games, as they stand now
    rows: Ints  # by move: its game in that batch

    @property
    def after(self) -> States:
        """By move: the state that it led to."""
        return take_records(self.states, self.rows)


#: What each move of a step earns, by move, goal and seat. Forced moves and the opponents' moves earn too.
Reward = Callable[[Step], Floats]


class Task:
    """The defaults suit a game with one goal, its own reward."""

    win_goal = 0  # the goal whose return is 1 for a win and -1 for a loss
    play_goal = 0  # the goal that most decisions serve

    def __init__(self, game: Game[Any]) -> None:
        self.game = game

    def deal(self, keys: Keys) -> States:
        """New games to train on."""
        return self.game.reset(keys)

    def turn(self, states: States, rows: Ints) -> Turn:
        """Like the game's, but unchecked and without keys."""
        views = self.game.views(states, rows)
        return keyless(views, *self.game.legal(views))

    def goal(self, views: Views) -> Ints:
        """The goal that each decision serves."""
        return np.zeros(len(views), np.int64)

    def step(self, states: States, rows: Ints, views: Views, moves: Ints) -> Step:
        """Apply moves, in place."""
        return Step(views, moves, self.game.apply(states, rows, moves), states, rows)

    def reward(self, step: Step) -> Floats:
        """The game's usual `Reward`."""
        return step.gains[:, None, :]

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        """Apply moves, and return their usual reward."""
        return self.reward(self.step(states, rows, self.game.views(states, rows), moves))

    def sides(self, finished: States) -> dict[str, Bools]:
        """For the run's log: for each side by name, its seats in each game (games by seats)."""
        return {}

    def gauges(self, states: States) -> dict[str, float]:
        """For the run's log: figures of the games in progress."""
        return {}

    def estimate_wins(self, states: States) -> Floats:
        """For the filter of deals: the first player's probability of winning each new game, by a formula."""
        return np.full(len(states), 0.5, np.float32)
