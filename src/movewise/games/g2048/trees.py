"""What the search can walk: packed boards under an n-tuple network, or the rules' views under any value."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints, Views
from movewise.core.errors import UserError
from movewise.core.game import BoardGame
from movewise.core.turn import Turn, average_of_each, keyless
from movewise.games.g2048.networks import Network
from movewise.games.g2048.packed import branch_out, pack, row_table
from movewise.games.g2048.search import Branches, Tree


class PackedTree(Tree):
    """The fast tree: after the first move, boards are integers and never leave the kernels."""

    def __init__(self, game: BoardGame[Any], network: Network) -> None:
        self.game, self.network = game, network

    def roots(self, turn: Turn) -> tuple[Ints, Floats]:
        afterstates, rewards = self.game.afterstates(turn)
        return pack(afterstates), rewards

    def branch(self, afterstates: Ints) -> Branches:
        return Branches(*branch_out(row_table(), afterstates))

    def judge(self, afterstates: Ints) -> Floats:
        return self.network.values(afterstates)


class ViewTree(Tree):
    """The general tree, which asks the game for everything. A subclass supplies `judge`."""

    def __init__(self, game: BoardGame[Any]) -> None:
        self.game = game

    def roots(self, turn: Turn) -> tuple[Views, Floats]:
        return self.game.afterstates(turn)

    def branch(self, afterstates: Views) -> Branches:
        turn, chances, offsets = self.next_turn(afterstates)
        following, rewards = self.roots(turn)
        return Branches(offsets, chances, turn.offsets, rewards, following)

    def next_turn(self, afterstates: Views) -> tuple[Turn, Floats, Ints]:
        """The turn of every outcome, lost ones too, with the outcomes' chances and offsets."""
        views, chances, offsets = self.game.outcomes(afterstates)
        return keyless(views, *self.game.legal(views)), chances, offsets


class AgentTree(ViewTree):
    """Judges an afterstate by an agent's `value` of its outcomes, which counts the points still to come."""

    def __init__(self, agent: Agent) -> None:
        if not isinstance(agent.game, BoardGame):
            raise UserError(f"This search needs a board game, and {agent.game.name} is not one.")
        super().__init__(agent.game)
        self.agent = agent

    def judge(self, afterstates: Views) -> Floats:
        turn, chances, offsets = self.next_turn(afterstates)
        values, running = np.full(len(turn), self.lost, np.float32), np.flatnonzero(turn.counts)
        for first in range(0, len(running), self.agent.batch):
            rows = running[first : first + self.agent.batch]
            answer = self.agent.value(turn.select(rows))
            if answer is None or np.shape(answer) != rows.shape:
                raise UserError(
                    f"{type(self.agent).__name__} cannot search: its `value` must give a number a position."
                )
            values[rows] = answer
        return average_of_each(values, chances, offsets)
