"""The baselines `smallest` and `rule`."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, Ints, Record, Views
from movewise.core.bits import as_int64
from movewise.core.kernel import kernel
from movewise.core.turn import Turn
from movewise.games.guandan.codes import PAIR, PASS, height, is_bomb, kind_of, size_of, tier, wilds_of
from movewise.games.guandan.splits import PLANNER, Split, judge_move, plan_view, threat_to
from movewise.games.guandan.state import PLAYING


class SmallestAgent(Agent):
    """Leads its lowest card and gives the lowest reply. It passes only when it must."""

    def score(self, turn: Turn) -> Floats:
        return _smallest_scores(turn.views, turn.moves, turn.offsets)


class RuleAgent(Agent):
    """Plays the move that leaves the lightest hand, corrected by a few rules of the table."""

    def score(self, turn: Turn) -> Floats:
        return _rule_scores(turn.views, turn.moves, turn.offsets, np.zeros(1, PLANNER))[0]

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        plays = _rule_scores(turn.views, turn.moves, turn.offsets, np.zeros(1, PLANNER))[1]
        return [{"plays_left": count} for count in plays.tolist()]


@kernel
def _smallest_scores(views: Views, moves: Ints, offsets: Ints) -> Floats:
    scores = np.empty(len(moves), np.float32)
    for i in range(len(views)):
        for j in range(offsets[i], offsets[i + 1]):
            move = moves[j]
            order = 16 * (16 * tier(move) + kind_of(move)) + height(move, as_int64(views[i].public.level))
            scores[j] = -1e5 if move == PASS else -(4 * order + wilds_of(move))
    return scores


@kernel
def _rule_scores(views: Views, moves: Ints, offsets: Ints, planners: Array) -> tuple[Floats, Ints]:
    """Each move's score, and the fewest plays that empty what it leaves."""
    scores, plays, planner = np.empty(len(moves), np.float32), np.empty_like(moves), planners[0]
    for i in range(len(views)):
        view = views[i]
        plan_view(planner, view)
        for j in range(offsets[i], offsets[i + 1]):
            move = moves[j]
            rest = judge_move(planner, view, move)
            scores[j], plays[j] = -rest.burden - 2 * wilds_of(move), rest.plays
            if move != PASS and view.public.stage == PLAYING:
                scores[j] += _tactics(view, move, rest, is_bomb(move) or threat_to(planner, move) == 0)
    return scores, plays


@kernel
def _tactics(view: Record, move: int, rest: Split, unanswered: bool) -> float:
    if rest.plays == 0:
        return 1000.0
    sure_run = unanswered and rest.losers <= 1  # it keeps the lead until its last play
    if view.public.top == PASS:
        return _lead_tactics(view, move) + (60 if sure_run and not is_bomb(move) else 0)
    return _reply_tactics(view, move) + (30 if sure_run else 0)


@kernel
def _lets_out(view: Record, step: int, move: int) -> bool:
    """Whether the player `step` seats on holds just as many cards as this ordinary play."""
    return bool(view.public.left[(view.seat + step) % 4] == size_of(move) and not is_bomb(move))


@kernel
def _lead_tactics(view: Record, move: int) -> float:
    """Lead long and low. Feed a partner who is nearly out, and starve such an opponent."""
    place = float(height(move, as_int64(view.public.level)))
    bonus = 0.0 if is_bomb(move) else 0.5 * size_of(move) - 0.1 * place
    if _lets_out(view, 2, move) and kind_of(move) <= PAIR and not _lets_out(view, 1, move):
        return bonus + 40 - 3 * place
    if _lets_out(view, 1, move) or _lets_out(view, 3, move):
        return bonus + (3 * place - 45 if kind_of(move) <= PAIR else -4)
    return bonus


@kernel
def _reply_tactics(view: Record, move: int) -> float:
    """Leave a partner's move alone. Beat an opponent's the more readily, the fewer cards they hold."""
    public = view.public
    place = float(height(move, as_int64(public.level)))
    block = 3 * place if kind_of(move) <= PAIR and _lets_out(view, 1, move) else 0.0
    if public.top_seat == (view.seat + 2) % 4:
        return block - 20 if block else -100.0
    left = public.left[public.top_seat]
    urgency = 25.0 if 0 < left <= 6 else 15.0 if left <= 10 else 8.0
    return urgency + block - 0.1 * place
