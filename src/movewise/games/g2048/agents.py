"""The agents that need no training, `greedy` and `expectimax`, and search over any other."""

import functools
from typing import Any

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Views
from movewise.core.game import BoardGame
from movewise.core.turn import Turn
from movewise.games.g2048.networks import Network, tiled
from movewise.games.g2048.search import DEEPEST, PackedTree, Search, SearchOptions
from movewise.games.g2048.situation import (
    PARTS,
    USUAL_WEIGHTS,
    SituationWeights,
    situational_parts,
    situational_scores,
)
from movewise.search.trees import AgentTree, ViewTree


class ExpectimaxOptions(SearchOptions):
    depth: int = Field(2, ge=1, le=DEEPEST, description=SearchOptions.model_fields["depth"].description)


class GreedyOptions(SituationWeights, SearchOptions):
    pass


class _SituationTree(ViewTree):
    """Only the situational score counts, and not the points gained on the way."""

    def __init__(self, game: BoardGame[Any], weights: SituationWeights) -> None:
        super().__init__(game)
        self.weights = weights
        # Below the score of any board, however the usual weights are scaled.
        scales = (abs(getattr(weights, part) / getattr(USUAL_WEIGHTS, part)) for part in PARTS)
        self.lost = -1000.0 * max(1.0, *scales)

    def roots(self, turn: Turn) -> tuple[Views, Floats]:
        afterstates, rewards = super().roots(turn)
        return afterstates, np.zeros_like(rewards)

    def judge(self, afterstates: Views) -> Floats:
        return situational_scores(afterstates, self.weights)


class GreedyAgent(Search):
    """Plays the move that leaves the best situational score."""

    def __init__(self, game: BoardGame[Any], options: SearchOptions) -> None:
        weights = options if isinstance(options, SituationWeights) else USUAL_WEIGHTS
        super().__init__(game, _SituationTree(game, weights), options)

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        parts = situational_parts(self.tree.roots(turn)[0])
        return [dict(zip(PARTS, row, strict=True)) for row in parts.tolist()]


def expectimax(game: BoardGame[Any], options: SearchOptions) -> Agent:
    """Search over the heuristic."""
    return Search(game, PackedTree(game, heuristic()), options)


def searching(agent: Agent, **options: float) -> Agent:
    """Expectimax over any agent whose `value` is the points still to come. Takes `depth` and `cut`."""
    return Search(agent.game, AgentTree(agent), SearchOptions.read(options, "search option"))


@functools.cache
def heuristic() -> Network:
    """A formula over each row and column, written out as an n-tuple network so that it is as quick as one.

    A line is worth more for gaps and equal neighbours, and less for disorder and steep steps. An inner line
    pays for its tiles too, which drives the large ones to the edge.
    """
    rows = np.arange(16**4)
    ranks = (rows[:, None] >> np.array([0, 4, 8, 12])) & 15
    sizes = np.where(ranks > 0, 1.6**ranks, 0)
    steps = np.diff(sizes)
    disorder = np.minimum(steps.clip(min=0).sum(axis=1), (-steps).clip(min=0).sum(axis=1))
    gaps, pairs = (ranks == 0).sum(axis=1), ((steps == 0) & (ranks[:, 1:] > 0)).sum(axis=1)
    outer = 200 * gaps + 300 * pairs - 10 * disorder - 2 * np.abs(steps).sum(axis=1)
    inner = outer - 5 * sizes.sum(axis=1)
    network = Network.blank(((0, 1, 2, 3), (4, 5, 6, 7)), base=200_000)  # a lost board is worth 0
    network.weights.reshape(2, -1)[:, tiled(rows, 4)] = outer / 2, inner / 2  # each line is read both ways
    return network
