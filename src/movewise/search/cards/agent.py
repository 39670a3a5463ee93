"""The searching agent. It keeps to what it can prove, and otherwise tries moves in imagined worlds."""

from typing import Any, NamedTuple

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats
from movewise.core.notation import Knowledge, Position
from movewise.core.turn import Turn
from movewise.search.cards.encoding import BOMBS, PASS
from movewise.search.cards.layout import SolverRules
from movewise.search.cards.options import SearchOptions
from movewise.search.cards.proofs import HIDDEN_NODES, RESULTS, deduce, is_open, sure_verdicts
from movewise.search.cards.protocols import BeliefModel, Policy, Task
from movewise.search.cards.solver import FAILS, HOLDS, undecided
from movewise.search.cards.trials import Trials

FAR_FROM_OUT = 10  # with more cards than this, only a proof justifies bombing a partner's bomb
_RULED_OUT = 10  # in log-probability: how far such moves are put under all the others

Reasons = list[dict[str, Any]]


class Finding(NamedTuple):
    """What the search makes of one position, by move."""

    scores: Array
    verdicts: Array  # HOLDS for a proved win, and FAILS for a proved loss
    wins: Array  # the share of the worlds that the move won; NaN if it was not tried
    solved: Array  # the same with all cards open

    def reasons(self) -> Reasons:
        reasons: Reasons = [{"probability": probability} for probability in np.exp(self.scores).tolist()]
        for reason, verdict, *shares in zip(reasons, self.verdicts, self.wins, self.solved, strict=True):
            if verdict in RESULTS:
                reason["proved"] = RESULTS[verdict]
                continue
            for name, share in zip(("wins_in_search", "solved"), shares, strict=True):
                if not np.isnan(share):
                    reason[name] = float(np.clip(share, 0, 1))
        return reasons


class Search(Agent):
    """Scores are log-probabilities: the policy's own, moved by what each candidate gains in the search."""

    batch = 16

    def __init__(
        self, policy: Agent, task: Task, belief: BeliefModel, rules: SolverRules, options: SearchOptions
    ) -> None:
        super().__init__(policy.game)
        self.unsearched = policy
        assert isinstance(policy, Policy)
        self.policy: Policy = policy
        self.task, self.belief, self.rules, self.options = task, belief, rules, options

    def score(self, turn: Turn) -> Floats:
        scores = self.policy.score(turn)
        for row in np.flatnonzero(turn.counts > 1):
            own = scores[turn.offsets[row] : turn.offsets[row + 1]]
            own[:] = self._search(turn.select(np.array([row])), own, None).scores
        return scores

    def value(self, turn: Turn) -> Floats:
        return self.policy.value(turn)

    def explain(self, turn: Turn) -> Reasons:
        return self.reasoned(turn)[1]

    def reasoned(self, turn: Turn) -> tuple[Floats, Reasons]:
        scores, reasons = self.policy.score(turn), []
        for row in range(len(turn)):
            own = scores[turn.offsets[row] : turn.offsets[row + 1]]
            finding = self._search(turn.select(np.array([row])), own, None)
            own[:] = finding.scores
            reasons += finding.reasons()
        return scores, reasons

    def consider(self, turn: Turn, position: Position) -> tuple[Floats, Reasons]:
        """Like `reasoned`, for one position. The turn has the equally likely views of it."""
        scores = np.logaddexp.reduce(self.policy.score(turn).reshape(len(turn), -1)) - np.log(len(turn))
        finding = self._search(turn, scores, position.knowledge)
        return finding.scores.astype(np.float32), finding.reasons()

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        return self.policy.assess(turn)

    def warm_up(self, turn: Turn) -> None:
        self._trials(turn.select(np.arange(1))).warm_up()

    def _trials(self, turn: Turn, hands: Array | None = None) -> Trials:
        return Trials(self.policy, self.task, self.belief, self.rules, self.options, turn, hands)

    def _search(self, turn: Turn, scores: Floats, knowledge: Knowledge | None) -> Finding:
        """Search one position, from the policy's scores."""
        view, moves = turn.views[0], turn.moves[: len(scores)]
        found = Finding(
            scores.astype(np.float64), undecided(len(moves)), *np.full((2, len(moves)), np.nan, np.float32)
        )
        if len(moves) == 1:
            return found
        standing, hands = np.zeros(len(moves)), None  # a move of a lower standing is never played
        if self.rules.trick(view):
            known = deduce(self.rules, view, knowledge or self.rules.knowledge(view))
            found.verdicts[:] = sure_verdicts(self.rules, view, known, moves, HIDDEN_NODES)
            standing += 2.0 * (found.verdicts == HOLDS) - 2.0 * (found.verdicts == FAILS)
            standing -= (moves != PASS) * self._partner_has_bombed(turn, known)
            hands = known.held if is_open(self.rules, known) else None
        allowed = np.flatnonzero(standing == standing.max())
        if len(allowed) > 1 and (result := self._trials(turn, hands).run(allowed, found.scores)):
            found.scores[result.candidates] += result.gains
            found.wins[result.candidates], found.solved[allowed] = result.wins, result.solved
            standing[allowed] += 0.5 * result.unbeaten
        for level in np.unique(standing)[:0:-1]:
            lower = standing < level
            lead = found.scores[~lower].min() - found.scores[lower].max()
            found.scores[lower] -= max(0, _RULED_OUT - lead)
        if (found.scores != scores).any():
            found.scores[:] -= np.logaddexp.reduce(found.scores)
        return found

    def _partner_has_bombed(self, turn: Turn, knowledge: Knowledge) -> bool:
        """Whether the bomb to beat is surely the partner's, while the player is far from going out."""
        view = turn.views[0]
        return knowledge.most[view["seat"]] > FAR_FROM_OUT and all(
            trick.top >= BOMBS and trick.side >> trick.top_seat & 1
            for trick in self.rules.tricks(view, knowledge)
        )


def searching(
    policy: Agent, task: Task, belief: BeliefModel, rules: SolverRules, options: SearchOptions
) -> Agent:
    """The policy, under a search if the options ask for one."""
    return Search(policy, task, belief, rules, options) if options.nodes else policy
