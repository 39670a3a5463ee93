"""Trees for any board game, which ask its rules for afterstates and outcomes."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints, Views
from movewise.core.errors import UserError
from movewise.core.game import BoardGame
from movewise.core.messages import Phrase
from movewise.core.turn import Turn, keyless
from movewise.search.expectimax import Branches, Tree

_NO_VALUE_TO_SEARCH = Phrase(
    "no_value_to_search",
    "{agent} cannot search: its `value` must give a number a position.",
    "{agent} 不能搜索：它的 `value` 必须给每个局面一个数。",
)

_SEARCH_NEEDS_BOARD = Phrase(
    "search_needs_board",
    "This search needs a board game, and {game} is not one.",
    "这种搜索只适用于棋盘类游戏，而 {game} 不是。",
)


class ViewTree(Tree):
    """The general tree, which asks the game for everything. A subclass supplies `judge`."""

    def __init__(self, game: BoardGame[Any]) -> None:
        self.game = game

    def roots(self, turn: Turn) -> tuple[Views, Floats]:
        return self.game.afterstates(turn)

    def branch(self, afterstates: Views) -> Branches:
        turn, probabilities, offsets = self.next_turn(afterstates)
        following, rewards = self.roots(turn)
        return Branches(offsets, probabilities, turn.offsets, rewards, following)

    def outcomes(self, afterstates: Views) -> tuple[Views, Floats, Ints]:
        """The positions that can follow each afterstate: flat, with probabilities and offsets."""
        return self.game.outcomes(afterstates)

    def next_turn(self, afterstates: Views) -> tuple[Turn, Floats, Ints]:
        """The turn of every outcome, lost ones too, with the outcomes' probabilities and offsets."""
        views, probabilities, offsets = self.outcomes(afterstates)
        return keyless(views, *self.game.legal(views)), probabilities, offsets


class AgentTree(ViewTree):
    """Judges an afterstate by an agent's `value` of its outcomes, which counts the points still to come."""

    def __init__(self, agent: Agent) -> None:
        if not isinstance(agent.game, BoardGame):
            raise UserError(_SEARCH_NEEDS_BOARD(game=agent.game.name))
        super().__init__(agent.game)
        self.agent = agent

    def judge(self, afterstates: Views) -> Floats:
        turn, probabilities, offsets = self.next_turn(afterstates)
        values, running = np.full(len(turn), self.lost, np.float32), np.flatnonzero(turn.counts)
        for first in range(0, len(running), self.agent.batch):
            rows = running[first : first + self.agent.batch]
            answer = self.agent.value(turn.select(rows))
            if answer is None or np.shape(answer) != rows.shape:
                raise UserError(_NO_VALUE_TO_SEARCH(agent=type(self.agent).__name__))
            values[rows] = answer
        return self.average(values, probabilities, offsets)
