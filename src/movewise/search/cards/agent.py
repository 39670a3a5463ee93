"""The searching agent: it plays the policy's move, unless another does better in the worlds it imagines."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints
from movewise.core.turn import Turn
from movewise.search.cards.belief import Worlds, deal_worlds, thin_worlds, weigh_worlds
from movewise.search.cards.options import SearchOptions
from movewise.search.cards.protocols import BeliefModel, Policy, Task
from movewise.search.cards.rollouts import roll_out

CANDIDATES, LEAST_PROBABILITY = 4, 2e-4  # only the policy's likeliest moves are tried
# What one unit of log-probability is worth, where a win is 1 and a loss -1. It settles near ties, which
# a few dozen worlds cannot.
TRUST = 0.005
STAKES = 0.15  # the weight of the critic's other goal, points or levels, beside the win
BELIEF_SHARE = 0.5  # of the nodes, at most
NODES_A_DRAW, NODES_A_WORLD = 5, 160  # set the number of random deals, and how few of them may be left
_NODES_AT_ONCE = 32_000  # bounds the memory


class Search(Agent):
    """Scores are log-probabilities: the policy's own, moved by what each candidate gains in the search."""

    batch = 64

    def __init__(self, policy: Agent, task: Task, belief: BeliefModel, options: SearchOptions) -> None:
        super().__init__(policy.game)
        self.unsearched = policy
        assert isinstance(policy, Policy)
        self.policy: Policy = policy
        self.task, self.belief, self.options = task, belief, options
        self.most = min(CANDIDATES, int((1 - BELIEF_SHARE) * options.nodes) // (options.horizon + 1))
        self.goals = np.where(np.arange(policy.goals) == task.win_goal, 1, STAKES)

    def score(self, turn: Turn) -> Floats:
        return self._search(turn)[0]

    def value(self, turn: Turn) -> Floats:
        return self.policy.value(turn)

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return self.reasoned(turn)[1]

    def reasoned(self, turn: Turn) -> tuple[Floats, list[dict[str, Any]]]:
        scores, wins = self._search(turn)
        reasons = [{"probability": probability} for probability in np.exp(scores).tolist()]
        for place in np.flatnonzero(~np.isnan(wins)).tolist():
            reasons[place]["wins_in_search"] = float(np.clip((wins[place] + 1) / 2, 0, 1))
        return scores, reasons

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        return self.policy.assess(turn)

    def warm_up(self, turn: Turn) -> None:
        if self.most:
            self._returns(turn.select(np.arange(1)), [turn.moves[:1]])

    def _search(self, turn: Turn) -> tuple[Floats, Floats]:
        """Each move's score, and its mean of wins less losses, which is NaN if it was not tried."""
        scores, wins = self.policy.score(turn), np.full(len(turn.moves), np.nan, np.float32)
        fewest = self.belief.cards_left(turn.views).min(axis=1)
        late = (fewest > 0) & (fewest <= self.options.endgame)  # once a player is out, the winner is known
        candidates = {
            row: places
            for row in np.flatnonzero(late & (turn.counts > 1)).tolist()
            if len(places := self._candidates(scores, turn, row)) > 1
        }
        rows = np.array(list(candidates), np.int64)
        rows = rows[self.belief.recall(turn.views.take(rows)).whole]
        together = max(1, _NODES_AT_ONCE // self.options.nodes)
        for first in range(0, len(rows), together):
            some = rows[first : first + together]
            found = self._returns(turn.select(some), [turn.moves[candidates[row]] for row in some])
            for row, returns in zip(some.tolist(), found, strict=True):
                own, values = scores[turn.offsets[row] : turn.offsets[row + 1]], returns @ self.goals
                # A move that was not tried is taken to be as bad as the worst that was.
                scores[candidates[row]] += (values - values.min()) / TRUST
                own -= np.logaddexp.reduce(own)
                wins[candidates[row]] = returns[:, self.task.win_goal]
        return scores, wins

    def _candidates(self, scores: Floats, turn: Turn, row: int) -> Ints:
        first, end = turn.offsets[row : row + 2]
        places: Ints = first + np.argsort(-scores[first:end], kind="stable")[: self.most]
        return places.compress(scores[places] > np.log(LEAST_PROBABILITY))

    def _returns(self, turn: Turn, moves: list[Ints]) -> list[Floats]:
        """For each position, by candidate and goal. All are tried in the same worlds, so luck cancels."""
        counts = np.array([len(some) for some in moves])
        worlds = self._worlds(turn, counts)
        trials = np.repeat(np.arange(len(worlds.owners)), counts[worlds.owners])  # the world of each
        numbers = np.split(np.arange(counts.sum()), counts.cumsum()[:-1])
        tried = np.concatenate([numbers[owner] for owner in worlds.owners.tolist()])
        returns = roll_out(
            self.policy,
            self.task,
            worlds.states.take(trials),
            np.concatenate(moves)[tried],
            self.options.horizon,
        )
        means = np.zeros((counts.sum(), len(self.goals)), np.float32)
        np.add.at(means, tried, worlds.weights[trials, None] * returns)
        return [means[some] for some in numbers]

    def _worlds(self, turn: Turn, candidates: Ints) -> Worlds:
        """For each position, as many likely worlds as its nodes can play the candidates out in."""
        nodes = self.options.nodes
        worlds, spent = weigh_worlds(
            self.game,
            self.policy,
            self.belief,
            self.belief.recall(turn.views),
            deal_worlds(self.game, self.belief, turn, max(1, nodes // NODES_A_DRAW)),
            nodes / NODES_A_WORLD,
            int(BELIEF_SHARE * nodes),
        )
        room = (nodes - spent) // (candidates * (self.options.horizon + 1))
        return thin_worlds(worlds, room.astype(np.int64))


def searching(policy: Agent, task: Task, belief: BeliefModel, options: SearchOptions) -> Agent:
    """The policy, under a search if the options ask for one."""
    return Search(policy, task, belief, options) if options.nodes else policy
