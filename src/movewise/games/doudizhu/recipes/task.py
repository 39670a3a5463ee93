"""How DouDizhu is played in training: which deals, what a result is worth, and who bids."""

import numpy as np

from movewise.core.arrays import Bools, Floats, Ints, Keys, States, Views
from movewise.core.kernel import kernel
from movewise.games.doudizhu.agents import RuleAgent
from movewise.games.doudizhu.auction import NO_DOUBLING, before_play, is_doubling
from movewise.games.doudizhu.recipes import features
from movewise.games.doudizhu.recipes.encoder import POINTS, WINS
from movewise.games.doudizhu.recipes.settings import TaskSettings
from movewise.games.doudizhu.rules import NO_BID, NOBODY, DouDizhu, deal
from movewise.learn.ppo.opponents import Opponent
from movewise.learn.ppo.task import Step, Task

POINTS_SCALE = 0.2  # brings points to about the spread of a win or a loss; doubling halves it
# The rule estimate's log-odds, from `features.weigh_sides`. Fitted to 40,000 games of `rule` alone.
_ESTIMATE_BIAS, _ESTIMATE_WEIGHTS = -0.233, np.array([-0.0775, 0.0669, 0.0275], np.float32)


def rule_log_odds(states: States) -> Floats:
    """The rule estimate of the landlord's chance to win, before the first play."""
    return np.asarray(_ESTIMATE_BIAS + features.weigh_sides(states) @ _ESTIMATE_WEIGHTS, np.float32)


class DouDizhuTask(Task):
    solved_rewards = np.array([[-1, np.nan], [1, np.nan]], np.float32)  # the solver counts no bombs

    def __init__(self, game: DouDizhu, settings: TaskSettings) -> None:
        super().__init__(game)
        self.bidding_share = 1 - settings.no_bidding_share if game.rules.bidding else 0.0
        self.robbing, self.doubling = game.rules.auction == "rob", game.rules.doubling
        self.mixed = settings.mix_calls and self.robbing and self.doubling
        self.play_goal = WINS if settings.objective == "wins" else POINTS

    def deal(self, keys: Keys) -> States:
        bidding = keys < self.bidding_share * 2.0**64  # keys are uniform, and hashed before use
        if self.mixed:
            return deal(keys, bidding, robbing=keys % 4 != 0, doubling=keys % 4 != 1)
        return deal(keys, bidding, self.robbing, self.doubling)

    def goal(self, views: Views) -> Ints:
        return np.where(before_play(views), POINTS, self.play_goal)

    def reward(self, step: Step) -> Floats:
        return _by_goal(step.gains, step.views)

    def sides(self, finished: States) -> dict[str, Bools]:
        peasants = self.game.teams(finished) == 1
        return {"landlord": ~peasants, "peasants": peasants}

    def estimate_wins(self, states: States) -> Floats:
        wins: Floats = 1 / (1 + np.exp(-rule_log_odds(states)))
        return wins


@kernel
def _by_goal(points: Floats, views: Views) -> Floats:
    rewards = np.empty((len(points), 2, 3), np.float32)
    for i in range(len(points)):
        scale = POINTS_SCALE if views[i].public.doubling == NO_DOUBLING else POINTS_SCALE / 2
        for seat in range(3):
            rewards[i, WINS, seat], rewards[i, POINTS, seat] = (
                np.sign(points[i, seat]),
                scale * points[i, seat],
            )
    return rewards


def without_bidding(states: States) -> Bools:
    """Only these deals suit a sparring partner, or the policy would bid as if its rivals were weak."""
    public = states["public"]
    unbid: Bools = (public["landlord"] != NOBODY) & (public["bids"][:, 0] == NO_BID)
    return unbid


class RuleBidder(Opponent):
    """`rule` bids for two seats in a share of the auctions, and then leaves the play to the policy.

    Bidding only against itself, a policy bluffs in a way that any plain bidder punishes.
    """

    def __init__(self, task: DouDizhuTask, games: int, share: float) -> None:
        super().__init__(RuleAgent(task.game), np.ones(games, np.bool_))
        self.share_of_deals = task.bidding_share * share

    def its_turn(self, states: States) -> Bools:
        return _rule_bids(states, self.share_of_deals)


@kernel
def _rule_bids(states: States, share_of_deals: float) -> Bools:
    """A deal's key says whether `rule` bids in it, and for which seat it does not."""
    bids = np.empty(len(states), np.bool_)
    for i, state in enumerate(states):
        opening = state.public.landlord == NOBODY or is_doubling(state.public)
        chosen = opening and state.key / 2.0**64 < share_of_deals
        bids[i] = chosen and state.seat != np.int64(state.key % np.uint64(3))
    return bids
