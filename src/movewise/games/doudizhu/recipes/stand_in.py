"""How a model plays under `auction=rob` or `doubling=true` if it never learned those calls."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Bools, Floats, Ints
from movewise.core.chances import Reasons, considered, forecaster_of
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.notation import Position
from movewise.core.turn import Turn
from movewise.games.doudizhu.auction import before_play
from movewise.games.doudizhu.recipes import call_features
from movewise.games.doudizhu.rules import DouDizhuRules
from movewise.learn.ppo.agent import PolicyAgent

_CALLS_BY_ANOTHER = Phrase(
    "calls_by_another",
    "This model never learned the calls and doubles of these rules, so net-calls makes them.",
    "这个模型没有学过当前规则下的叫地主、抢地主和加倍，这些由 net-calls 代为决定。",
)


def lacks_calls(model: Model, rules: DouDizhuRules) -> bool:
    """Whether the rules ask for a call or a double that the model has not learned."""
    if model.features_version < call_features.VERSION:
        return rules.has_calls
    learned = DouDizhuRules.read(model.card["rules"], "rule") if "rules" in model.card else rules
    return (rules.auction == "rob" != learned.auction) or (rules.doubling and not learned.doubling)


class WithCaller(Agent):
    """`caller` speaks before the first play, and `player` plays the cards."""

    caveat = _CALLS_BY_ANOTHER()

    def __init__(self, caller: Agent, player: Agent) -> None:
        super().__init__(player.game)
        self.caller, self.player, self.batch = caller, player, min(caller.batch, player.batch)
        self.unsearched = player.unsearched or player
        if isinstance(self.unsearched, PolicyAgent):  # its own chances would be blind to the calls
            self.unsearched.forecaster = (forecaster := forecaster_of(caller)) and forecaster.lent()

    def score(self, turn: Turn) -> Floats:
        scores = np.empty(len(turn.moves), np.float32)
        for agent, rows, places in self._shares(turn):
            scores[places] = agent.score(turn.select(rows))
        return scores

    def explain(self, turn: Turn) -> Reasons:
        return self.reasoned(turn)[1]

    def reasoned(self, turn: Turn) -> tuple[Floats, Reasons]:
        scores, reasons = np.empty(len(turn.moves), np.float32), np.empty(len(turn.moves), object)
        for agent, rows, places in self._shares(turn):
            scores[places], reasons[places] = agent.reasoned(turn.select(rows))
        return scores, list(reasons)

    def consider(self, turn: Turn, position: Position) -> tuple[Floats, Reasons]:
        return considered(self.caller if before_play(turn.views)[0] else self.player, turn, position)

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        return self._by_view(turn, lambda agent, some: agent.assess(some))

    def workings(self, turn: Turn) -> list[dict[str, Any]]:
        return self._by_view(turn, lambda agent, some: agent.workings(some))

    def _by_view(self, turn: Turn, ask: Callable[[Agent, Turn], Reasons]) -> Reasons:
        answers = np.empty(len(turn), object)
        for agent, rows, _ in self._shares(turn):
            answers[rows] = ask(agent, turn.select(rows))
        return list(answers)

    def _shares(self, turn: Turn) -> Iterator[tuple[Agent, Ints, Bools]]:
        """Each agent that has games in the turn, with those games' rows and their moves' places."""
        calling = before_play(turn.views)
        for agent, own in ((self.caller, calling), (self.player, ~calling)):
            if own.any():
                yield agent, np.flatnonzero(own), own[turn.owners]
