"""How DouDizhu is played in training: which deals, what the network reads, and what a result is worth."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent, choose
from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, States
from movewise.core.turn import Turn
from movewise.games.doudizhu.agents import RuleAgent, SmallestAgent
from movewise.games.doudizhu.recipes import features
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
    unstored: ClassVar[Mapping[str, Any]] = {**ScorerSettings.unstored, "rule_bids": 0.0}

    rule_bids: float = Field(
        0.5, ge=0, le=1, description="The share of auctions where rule bids for two seats"
    )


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
        self.rule_bids = settings.rule_bids if isinstance(settings, DouDizhuSettings) else 0.0

    def deal(self, keys: Keys) -> States:
        states = deal(keys, keys / 2.0**64 < self.bidding_share)  # keys are uniform, and hashed before use
        self._bid_by_rule(states, np.arange(len(states)))
        return states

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
        self._bid_by_rule(states, rows)
        return np.stack([np.sign(points), points * np.float32(POINTS_SCALE)], axis=1)

    def _bid_by_rule(self, states: States, rows: Ints) -> None:
        """Bidding only against itself, a policy bluffs in a way that any plain bidder punishes."""
        while len(rows := rows[states["public"]["landlord"][rows] == NOBODY]):
            keys = states["key"][rows]
            chosen = keys / 2.0**64 < self.bidding_share * self.rule_bids
            if len(rows := rows[chosen & (states["seat"][rows] != keys % 3)]):
                self.game.apply(states, rows, choose(RuleAgent(self.game), self.game.turn(states, rows)))
