"""How DouDizhu is played in training: which deals, what the network reads, and what a result is worth."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, States
from movewise.core.turn import Turn
from movewise.games.doudizhu import features
from movewise.games.doudizhu.agents import RuleAgent, SmallestAgent
from movewise.games.doudizhu.rules import NO_BID, NOBODY, DouDizhu, deal
from movewise.learn.observation import Observation
from movewise.learn.ppo.settings import ScorerSettings, SidesSettings
from movewise.learn.ppo.task import PolicyEncoder, Task

WINS, POINTS = 0, 1  # the critic's two goals
POINTS_SCALE = 0.2  # brings points to about the spread of a win or a loss
# The rule estimate's log-odds, from `features.weigh_sides`. Fitted to 40,000 games of `rule` alone.
_ESTIMATE_BIAS, _ESTIMATE_WEIGHTS = -0.233, np.array([-0.0775, 0.0669, 0.0275], np.float32)

NoBiddingShare = Annotated[float, Field(ge=0, le=1, description="The share of deals without bidding")]


class TaskSettings(SidesSettings):
    objective: Literal["wins", "points"] = Field("wins", description="What play is for")
    no_bidding_share: NoBiddingShare = 0.5


class DouDizhuSettings(ScorerSettings, TaskSettings):
    pass


def rule_log_odds(states: States) -> Floats:
    """The rule estimate of the landlord's chance, before the first play."""
    return np.asarray(_ESTIMATE_BIAS + features.weigh_sides(states) @ _ESTIMATE_WEIGHTS, np.float32)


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
    def __init__(self, game: DouDizhu, settings: TaskSettings) -> None:
        super().__init__(game, DouDizhuEncoder())
        self.bidding_share = 1 - settings.no_bidding_share if game.rules.bidding else 0.0
        self.play_goal = WINS if settings.objective == "wins" else POINTS

    def deal(self, keys: Keys) -> States:
        return deal(keys, keys / 2.0**64 < self.bidding_share)  # keys are uniform, and hashed before use

    def goal(self, turn: Turn) -> Ints:
        return np.where(turn.views["public"]["landlord"] == NOBODY, POINTS, self.play_goal)

    def rule_chances(self, states: States) -> Floats:
        chances: Floats = 1 / (1 + np.exp(-rule_log_odds(states)))
        return chances

    def partners(self) -> list[Agent]:
        return [RuleAgent(self.game), SmallestAgent(self.game)]

    def may_spar(self, states: States) -> Bools:
        """Only deals without bidding, or the policy would learn to bid as if its opponents were weak."""
        public = states["public"]
        unbid: Bools = (public["landlord"] != NOBODY) & (public["bids"][:, 0] == NO_BID)
        return unbid

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        points = self.game.apply(states, rows, moves)
        return np.stack([np.sign(points), points * np.float32(POINTS_SCALE)], axis=1)
