"""The agent `best`: the shipped network judges safety and `dt10` judges tidiness, both under search."""

from pathlib import Path
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats
from movewise.core.grades import Grading
from movewise.core.model import load_model
from movewise.core.turn import Turn
from movewise.games.tetris.agents import PUBLISHED, LinearAgent, explain_board
from movewise.games.tetris.recipes.survival.inputs import hides_surface
from movewise.games.tetris.recipes.survival.player import safety_search
from movewise.games.tetris.rules import Tetris
from movewise.games.tetris.search import Beam, Danger, Depth, LinearTree, Search, SearchOptions, free_rows

NET = Path(__file__).parents[1] / "models" / "net.safetensors"
SAFE_ROWS = 14  # with so many rows free, every move is safe, and only tidiness counts
# Elsewhere each point of `dt10`'s score adds this to the network's safety, which decides near ties.
TIDINESS = np.float32(0.01)
# The safety that one point of `dt10` is worth: the ratio of their mean gaps to the best move, in play.
SAFETY_A_POINT = np.float32(0.06)


class BestOptions(SearchOptions):
    depth: Depth = 1
    beam: Beam = 3
    danger: Danger = 4


class Best(Agent):
    """A move's score is the safety that it gives up beside the best move, whose score is 0."""

    grading = Grading("safety", (0.4, 1.0, 2.0))

    def __init__(self, game: Tetris, options: SearchOptions) -> None:
        super().__init__(game)
        self.formula, model = LinearAgent(game, *PUBLISHED["dt10"]), load_model(NET)
        self.linear = Search(LinearTree(self.formula, options), options)
        self.network = None
        if game.rules.width == model.config["board_width"]:
            self.network = safety_search(game, model, options)
        self.window, self.batch = model.config["board_height"], self.linear.batch

    def score(self, turn: Turn) -> Floats:
        if self.network is None:
            return 0 - self._linear_losses(turn)
        losses = np.empty(len(turn.moves), np.float32)
        by_formula = hides_surface(turn.views, self.window) | (free_rows(turn.views) >= SAFE_ROWS)
        for judge, own in ((self._network_losses, ~by_formula), (self._linear_losses, by_formula)):
            if own.any():
                losses[own[turn.owners]] = judge(turn.select(np.flatnonzero(own)))
        return 0 - losses  # a plain minus would make the best score -0.0

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return explain_board(turn)

    def warm_up(self, turn: Turn) -> None:
        self.score(turn)
        for search in filter(None, (self.network, self.linear)):
            search.warm_up(turn)

    def _network_losses(self, turn: Turn) -> Floats:
        assert self.network
        return self.network.losses(turn, TIDINESS * self.formula.score(turn))

    def _linear_losses(self, turn: Turn) -> Floats:
        return (SAFETY_A_POINT + TIDINESS) * self.linear.losses(turn, np.zeros(len(turn.moves), np.float32))
