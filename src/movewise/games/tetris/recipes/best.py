"""The agent `best`: the shipped network under search, and `dt10` wherever the network would be half blind."""

from pathlib import Path
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats
from movewise.core.model import load_model
from movewise.core.turn import Turn
from movewise.games.tetris.agents import PUBLISHED, LinearAgent, explain_board
from movewise.games.tetris.recipes.survival.inputs import hides_surface
from movewise.games.tetris.recipes.survival.player import load
from movewise.games.tetris.rules import Tetris
from movewise.games.tetris.search import Beam, Danger, Depth, SearchOptions, searching

NET = Path(__file__).parents[1] / "models" / "net.safetensors"


class BestOptions(SearchOptions):
    depth: Depth = 1
    beam: Beam = 3
    danger: Danger = 4


def make_best(game: Tetris, options: SearchOptions) -> Agent:
    model, linear = load_model(NET), searching(LinearAgent(game, *PUBLISHED["dt10"]), options)
    if game.rules.width != model.config["board_width"]:
        return linear
    return _Either(load(game, model, options), linear, model.config["board_height"])


class _Either(Agent):
    def __init__(self, network: Agent, linear: Agent, window: int) -> None:
        super().__init__(network.game)
        self.network, self.linear, self.window, self.batch = network, linear, window, network.batch

    def score(self, turn: Turn) -> Floats:
        scores, hidden = np.empty(len(turn.moves), np.float32), hides_surface(turn.views, self.window)
        for agent, own in ((self.network, ~hidden), (self.linear, hidden)):
            if own.any():
                scores[own[turn.owners]] = agent.score(turn.select(np.flatnonzero(own)))
        return scores

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return explain_board(turn)

    def warm_up(self, turn: Turn) -> None:
        self.score(turn)
        self.network.warm_up(turn)
        self.linear.warm_up(turn)
