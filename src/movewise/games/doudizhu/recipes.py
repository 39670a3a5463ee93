"""DouDizhu's recipe `ppo`, and how its models are played."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, Ints, Keys, States
from movewise.core.model import Model
from movewise.core.recipe import NETWORK_DEVICES, Learner, Recipe, Setup
from movewise.core.registry import ModelSpec
from movewise.core.turn import Turn
from movewise.games.doudizhu import features
from movewise.games.doudizhu.rules import NOBODY, DouDizhu, deal
from movewise.learn.observation import Observation
from movewise.learn.ppo.settings import ScorerSettings
from movewise.learn.ppo.task import PolicyEncoder, Task

WINS, POINTS = 0, 1  # the critic's two goals
POINTS_SCALE = 0.2  # brings points to about the spread of a win or a loss


class DouDizhuSettings(ScorerSettings):
    objective: Literal["wins", "points"] = Field(
        "wins", description="What play is for; bidding is for points"
    )
    no_bidding_share: float = Field(0.5, ge=0, le=1, description="The share of deals without bidding")


class DouDizhuEncoder(PolicyEncoder):
    version = features.VERSION
    sizes = (features.DECISION_SIZE, features.MOVE_SIZE, features.HIDDEN_SIZE)
    goals = 2

    def observe(self, turn: Turn) -> Observation:
        return Observation(*features.encode_turn(turn.views, turn.moves, turn.offsets), turn.offsets)

    def hidden(self, states: States) -> Array:
        return features.encode_hidden(states)

    def describe(self, outlook: Floats) -> dict[str, Any]:
        return {"win_chance": float(np.clip((outlook[WINS] + 1) / 2, 0, 1))}


class DouDizhuTask(Task):
    def __init__(self, game: DouDizhu, settings: DouDizhuSettings) -> None:
        super().__init__(game, DouDizhuEncoder())
        self.bidding_share = 1 - settings.no_bidding_share if game.rules.bidding else 0.0
        self.play_goal = WINS if settings.objective == "wins" else POINTS

    def deal(self, keys: Keys) -> States:
        return deal(keys, keys / 2.0**64 < self.bidding_share)  # keys are uniform, and hashed before use

    def goal(self, turn: Turn) -> Ints:
        return np.where(turn.views["public"]["landlord"] == NOBODY, POINTS, self.play_goal)

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        points = self.game.apply(states, rows, moves)
        return np.stack([np.sign(points), points * np.float32(POINTS_SCALE)], axis=1)


def _build(setup: Setup[DouDizhuSettings]) -> Learner:
    from movewise.learn.ppo.learner import ppo
    from movewise.learn.ppo.scorer import scorer

    assert isinstance(setup.game, DouDizhu)
    task = DouDizhuTask(setup.game, setup.settings)
    return ppo(setup, task, scorer(setup.game, task.encoder, setup.config))


def _load(game: DouDizhu, model: Model, _options: object) -> Agent:
    from movewise.learn.ppo.scorer import scorer

    return scorer(game, DouDizhuEncoder(), model.config).agent(model)


RECIPES: Mapping[str, Recipe] = {
    "ppo": Recipe(
        "Self-play PPO with one network for bidding and all roles",
        DouDizhuSettings,
        _build,
        ("scorer",),
        check_games=600,
        devices=NETWORK_DEVICES,
        scales_by="gradients",
    )
}
MODELS: Mapping[str, ModelSpec] = {"scorer": ModelSpec(_load, features.VERSION)}
