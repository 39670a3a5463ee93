"""Weaker players made from a policy, whose mistakes are those that people make.

A person does not play random cards. In some turns they stop counting cards, follow rules of thumb, and
misjudge a little what a move does to their hand. A level does the same.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from movewise.core.agent import Agent, RandomAgent
from movewise.core.arrays import Bools, Floats, Views
from movewise.core.chances import forecaster_of
from movewise.core.game import Game
from movewise.core.registry import AgentSpec
from movewise.core.turn import Turn


class Faults(NamedTuple):
    """How a level falls short of the policy."""

    lapses: float  # the share of its turns in which it follows the rules of thumb
    blur: float  # the most by which it then misjudges a move, in the units of those rules' scores


class Level(Agent):
    """Plays as `policy` does, but in a lapse as `habit` does, with blurred scores."""

    def __init__(
        self, policy: Agent, habit: Agent, opening: Callable[[Views], Bools], faults: Faults
    ) -> None:
        """`opening` finds the bids and tributes. Their scores are on another scale, and are not blurred."""
        super().__init__(policy.game)
        self.policy, self.habit, self.opening, self.faults = policy, habit, opening, faults
        self.forecaster = (forecaster := forecaster_of(policy)) and forecaster.lent()
        self.caveat = policy.caveat
        self._dice = RandomAgent(policy.game)

    def score(self, turn: Turn) -> Floats:
        lapsed = self._dice.score(replace(turn, keys=~turn.keys))[turn.offsets[:-1]] < self.faults.lapses
        scores = np.empty(len(turn.moves), np.float32)
        for rows, score in ((lapsed, self._blurred), (~lapsed, self.policy.score)):
            if rows.any():
                scores[rows[turn.owners]] = score(turn.select(np.flatnonzero(rows)))
        return scores

    def warm_up(self, turn: Turn) -> None:
        self.policy.warm_up(turn)
        self._blurred(turn.select(np.arange(1)))

    def _blurred(self, turn: Turn) -> Floats:
        blurs = np.where(self.opening(turn.views), 0, self.faults.blur)
        return np.asarray(self.habit.score(turn) + blurs[turn.owners] * self._dice.score(turn), np.float32)


_SUMMARIES = {
    "novice": "The weakest level: rules of thumb, often misjudged",
    "casual": "The middle level: mostly rules of thumb",
    "club": "The level below net: it plays as net, with lapses",
}


def level_agents(
    policy: Callable[[Any], Agent],
    habit: Callable[[Any], Agent],
    opening: Callable[[Views], Bools],
    **levels: Faults,
) -> dict[str, AgentSpec]:
    """A game's levels by name. `policy` and `habit` make an agent from the game."""

    def make(faults: Faults, game: Game[Any], _options: object) -> Agent:
        return Level(policy(game), habit(game), opening, faults)

    return {name: AgentSpec(_SUMMARIES[name], partial(make, faults)) for name, faults in levels.items()}
