"""Trying the moves of one position in imagined worlds, round by round, until the best is clear."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Bools, Ints
from movewise.core.randomness import draw_many
from movewise.core.turn import Turn, take_records
from movewise.search.cards.belief import Worlds, deal_worlds, thin_worlds, weigh_worlds
from movewise.search.cards.encoding import NOBODY, PASS
from movewise.search.cards.endgames import solve_worlds
from movewise.search.cards.evidence import TRUST, Sample, estimate, mean_returns
from movewise.search.cards.layout import SolverRules
from movewise.search.cards.options import SearchOptions
from movewise.search.cards.protocols import BeliefModel, Past, Policy, Task
from movewise.search.cards.rollouts import roll_out

CANDIDATES, LEAST_PROBABILITY = 4, 2e-4  # only the policy's likeliest moves are tried
ROUND_NODES = 2500  # a larger budget is spent in several rounds
BELIEF_SHARE = 0.5  # of a round's nodes, at most
NODES_A_DRAW, NODES_A_WORLD = 5, 160  # set the number of random deals, and how few of them may be left
CLEAR = 0.002  # there is no further round once the best move's regret is under this
STAKES = 0.15  # the weight of the other goals, where the policy plays for the win
SOLVED_WEIGHT = 0.3  # of a move's result with open cards, beside that of its rollout
SOLVER_NODES = 100_000  # for the worlds of one round
_OFTEN = 3


class Result(NamedTuple):
    candidates: Ints  # the places of the moves that were tried
    gains: Array  # by candidate: what the search adds to its log-probability
    wins: Array  # by candidate: its share of wins
    solved: Array  # by allowed move: its share of wins with open cards, or NaN
    unbeaten: Bools  # by allowed move: whether it wins every deal with open cards


class Trials:
    """The search of one position. The turn has its views, and `hands` the deal if that is known."""

    def __init__(
        self,
        policy: Policy,
        task: Task,
        belief: BeliefModel,
        rules: SolverRules,
        options: SearchOptions,
        turn: Turn,
        hands: Array | None,
    ) -> None:
        self.policy, self.task, self.belief, self.rules, self.options = policy, task, belief, rules, options
        self.views, self.moves, self.key = turn.views, turn.moves[: turn.offsets[1]], turn.keys[0]
        self.hands, self.left = hands, belief.cards_left(turn.views)
        self.tricks = [trick for view in turn.views if (trick := rules.trick(view))]
        self.late = bool(self.tricks) and self.left.sum(axis=1).mean() <= options.solve
        self.rounds = max(1, options.nodes // ROUND_NODES)
        self.nodes = options.nodes // self.rounds  # of one round
        self.most = min(CANDIDATES, int((1 - BELIEF_SHARE) * self.nodes) // (options.horizon + 1))
        goal = task.goal(turn.views[:1])[0]
        self.goals = np.where(np.arange(policy.goals) == goal, 1, STAKES * (goal == task.win_goal))

    @cached_property
    def past(self) -> Past | None:
        """None if the position was given without it."""
        past = self.belief.recall(self.views)
        return past if past.whole.all() else None

    def warm_up(self) -> None:
        worlds = self._weigh(self._deal(0))[0]
        self._roll_out(worlds.take(np.arange(1)), np.arange(1), 0)

    def run(self, allowed: Ints, scores: Array) -> Result | None:
        """Search the moves at the places `allowed`, given the policy's scores. None if there is no need."""
        order = allowed[np.argsort(-scores[allowed], kind="stable")]
        priors = np.maximum(scores - scores[order[0]], np.log(LEAST_PROBABILITY))
        candidates = order[priors[order] > np.log(LEAST_PROBABILITY)][: self.most]
        if not self._is_due(len(candidates)):
            return None
        dealt = self._deal(0)
        worlds, spent = self._weigh(dealt)
        solved, unbeaten = np.full(len(self.moves), np.nan), np.zeros(len(self.moves), np.bool_)
        if (reached := self._solve(worlds, order, self.rules.goals)) is not None:
            means = np.tensordot(worlds.weights, self.task.solved_rewards[reached], 1)
            solved[order] = (1 + means[:, self.task.win_goal]) / 2
            unbeaten[self._unbeaten(dealt, order, reached)] = True
            candidates = self._join_solved(candidates, order, worlds.weights @ reached, unbeaten)
        gains, wins = np.zeros(1), np.full(1, np.nan)
        if len(candidates) > 1:
            gains, wins = self._compare(candidates, priors[candidates], worlds, spent)
        # The best candidate rises above the policy's choice, and no other move passes a candidate.
        gains = gains - scores[candidates]
        gains += max(-gains.min(), scores[order[0]] + 1e-3 - (gains + scores[candidates]).max())
        return Result(candidates, gains, wins, solved[allowed], unbeaten[allowed])

    def _is_due(self, candidates: int) -> bool:
        if self.most < 2 or self.left.min() > self.options.endgame:
            return False
        if self.hands is not None and len(self.rules.goals) == 1:  # the proofs have said all
            return False
        return self.late or (candidates > 1 and self.past is not None)

    def _compare(self, candidates: Ints, priors: Array, worlds: Worlds, spent: int) -> tuple[Array, Array]:
        """Each candidate's value in units of log-probability, and its share of wins."""
        samples = [self._roll_out(worlds, candidates, spent)]
        while True:
            values, regret = estimate(priors, samples, self.goals)
            if regret < CLEAR or len(samples) == self.rounds:
                return values / TRUST, (1 + mean_returns(samples)[:, self.task.win_goal]) / 2
            worlds, spent = self._weigh(self._deal(len(samples)))
            samples.append(self._roll_out(worlds, candidates, spent))

    def _deal(self, number: int, rounds: int = 1) -> Worlds:
        """The random worlds of a round, or of several."""
        draws = max(1, rounds * self.nodes // NODES_A_DRAW) if self.hands is None else len(self.views)
        worlds = deal_worlds(
            self.task.game, self.belief, self.views, draw_many(self.key, number * draws, draws)
        )
        if self.hands is not None:
            self.belief.hands(worlds.states)[:] = self.hands
        return worlds

    def _weigh(self, worlds: Worlds) -> tuple[Worlds, int]:
        """The likely worlds with their shares, and the nodes that it took to find them."""
        fewest, nodes, spent = self.nodes / NODES_A_WORLD, int(BELIEF_SHARE * self.nodes), 0
        if self.past:
            game = self.task.game
            worlds, spent = weigh_worlds(game, self.policy, self.belief, self.past, worlds, fewest, nodes)
        return thin_worlds(worlds, self._room(2, spent)), spent

    def _room(self, candidates: int, spent: int) -> int:
        """In how many worlds the rest of a round's nodes can play so many candidates out."""
        return max(1, (self.nodes - spent) // (candidates * (self.options.horizon + 1)))

    def _roll_out(self, worlds: Worlds, candidates: Ints, spent: int) -> Sample:
        """All candidates are tried in the same worlds, so luck cancels."""
        worlds = thin_worlds(worlds, self._room(len(candidates), spent))
        states = take_records(worlds.states, np.repeat(np.arange(len(worlds)), len(candidates)))
        moves = np.tile(self.moves[candidates], len(worlds))
        returns = roll_out(self.policy, self.task, states, moves, self.options.horizon)
        returns = returns.reshape(len(worlds), len(candidates), -1)
        if (reached := self._solve(worlds, candidates, self.rules.goals)) is not None:
            returns += SOLVED_WEIGHT * np.nan_to_num(self.task.solved_rewards[reached] - returns)
        return Sample(returns, worlds.weights, worlds.effective())

    def _solve(self, worlds: Worlds, places: Ints, goals: tuple[int, ...]) -> Ints | None:
        """By world and move, the goals reached with open cards. None if it is too early for that."""
        if not self.late:
            return None
        hands, tricks = self.belief.hands(worlds.states), [self.tricks[owner] for owner in worlds.owners]
        reached = solve_worlds(
            self.rules, self.views[0], hands, tricks, self.moves[places], goals, SOLVER_NODES
        )
        self.late = reached is not None
        return reached

    def _unbeaten(self, dealt: Worlds, places: Ints, reached: Ints) -> Ints:
        """The moves that win every deal, likely or not. Once the winner is known: that lose no level."""
        decided = self.hands is not None or self.tricks[0].first_out != NOBODY
        wanted = reached.max() if decided else 1 + self.rules.goals.index(1)
        enough = (reached >= wanted).all(axis=0)
        if not wanted or not enough.any():
            return places[:0]
        if self.hands is not None and (playing := enough & (self.moves[places] != PASS)).any():
            enough = playing  # where all is known, waiting gains nothing
        if len(dealt) < dealt.draws.sum() / _OFTEN:  # the deals are so few that more draws will find them all
            dealt = self._deal(0, _OFTEN)
        everywhere = self._solve(dealt, places[enough], self.rules.goals[wanted - 1 : wanted])
        return places[:0] if everywhere is None else places[enough][everywhere.all(axis=0)]

    def _join_solved(self, candidates: Ints, order: Ints, values: Array, unbeaten: Bools) -> Ints:
        """The candidates, with the move that does best with open cards. Unbeaten moves have no rivals."""
        if unbeaten.any():
            candidates, values = candidates[unbeaten[candidates]], np.where(unbeaten[order], values, -1)
        best = order[np.argmax(values > values.max() - 1e-6)]
        return candidates if best in candidates else np.append(candidates[: self.most - 1], best)
