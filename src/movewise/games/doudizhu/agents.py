"""The baselines `smallest` and `rule`."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints, Record, Views
from movewise.core.bits import count_bits
from movewise.core.kernel import kernel
from movewise.core.turn import Turn
from movewise.games.doudizhu.auction import count_robs
from movewise.games.doudizhu.codes import (
    BID,
    BIG_JOKER,
    CALL,
    CARDS,
    DOUBLE,
    FIRST_BOMB,
    GROUP,
    KIND,
    LIKE_BID,
    PAIR,
    PASS,
    RANK,
    ROB,
    SMALL_JOKER,
    SOLO,
    TWO,
    count_of,
    size_of,
)
from movewise.games.doudizhu.rules import unseen_cards
from movewise.games.doudizhu.splits import count_bombs, count_replies, find_chains, judge, new_workspace


class SmallestAgent(Agent):
    """Leads its lowest card and gives the lowest reply. It passes, and bids, only when it must."""

    def score(self, turn: Turn) -> Floats:
        # Codes rise with kind, rank and load, and bombs come last. Bids rise too, from no bid.
        return -np.where(turn.moves == PASS, BID, turn.moves).astype(np.float32)


class RuleAgent(Agent):
    """Plays the move that leaves the lightest hand, corrected by a few rules of the table."""

    def score(self, turn: Turn) -> Floats:
        return _rule_scores(turn.views, turn.moves, turn.offsets)

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return [{"plays_left": plays} for plays in plays_left(turn.views, turn.moves, turn.offsets).tolist()]


@kernel
def plays_left(views: Views, moves: Ints, offsets: Ints) -> Ints:
    """The fewest plays that empty the hand after each move."""
    plays, workspace = np.empty_like(moves), new_workspace()
    for i in range(len(views)):
        hand, unseen = views[i].hand, unseen_cards(views[i])
        chains = find_chains(hand, unseen, workspace)
        for j in range(offsets[i], offsets[i + 1]):
            plays[j] = judge(hand - (CARDS[moves[j]] if moves[j] < BID else 0), unseen, workspace, chains)[0]
    return plays


@kernel
def _rule_scores(views: Views, moves: Ints, offsets: Ints) -> Floats:
    scores, workspace = np.zeros(len(moves), np.float32), new_workspace()
    for i in range(len(views)):
        if offsets[i + 1] - offsets[i] == 1:
            continue
        view, unseen = views[i], unseen_cards(views[i])
        chains = find_chains(view.hand, unseen, workspace)
        for j in range(offsets[i], offsets[i + 1]):
            move = moves[j]
            if move >= BID:
                strength = hand_strength(view.hand, judge(view.hand, unseen, workspace, chains)[0])
                scores[j] = LIKE_BID[move - BID] * (1 if strength >= _least_strength(view, move) else -1)
                continue
            plays, losers, burden = judge(view.hand - CARDS[move], unseen, workspace, chains)
            sure_run = move != PASS and losers <= 1 and count_replies(unseen, GROUP[move]) == 0
            tactics = _lead_tactics(view, move) if view.public.top == PASS else _reply_tactics(view, move)
            scores[j] = 1000 if plays == 0 else 100 * sure_run + tactics - burden
    return scores


@kernel
def hand_strength(hand: int, plays: int) -> int:
    """Points for a hand's high cards, its bombs and its shape. `plays` is the fewest that empty it."""
    strength = 4 * count_of(hand, BIG_JOKER) + 3 * count_of(hand, SMALL_JOKER) + 2 * count_of(hand, TWO)
    return int(strength + 4 * count_bombs(hand) + 7 - plays)


@kernel
def _least_strength(view: Record, move: int) -> int:
    """The weakest hand that makes a bid or a call. It is more wary of those who have shown strength."""
    public = view.public
    if move == CALL:
        return 5
    if move == ROB:
        return 11 if count_robs(public) else 8
    if move == DOUBLE:
        return 8 + 3 * count_bits(public.doubles) if view.seat == public.landlord else 10
    return 4 + 2 * (move - BID)


@kernel
def _is_partner(view: Record, seat: int) -> bool:
    return bool(view.public.landlord != view.seat and view.public.landlord != seat)


@kernel
def _lets_out(view: Record, seat: int, move: int) -> bool:
    """Whether `seat` holds just as many cards as this solo or pair, and so may go out on it."""
    kind = KIND[GROUP[move]]
    return bool((kind == SOLO or kind == PAIR) and view.public.left[seat] == size_of(CARDS[move]))


@kernel
def _lead_tactics(view: Record, move: int) -> float:
    """Lead long and low. Feed a partner who is nearly out, and starve such an opponent."""
    rank = float(RANK[GROUP[move]])
    bonus = size_of(CARDS[move]) - 0.2 * rank
    for step in (1, 2):
        seat = (view.seat + step) % 3
        if _lets_out(view, seat, move):
            if not _is_partner(view, seat):
                bonus += 2 * rank - 35
            elif step == 1 and KIND[GROUP[move]] == SOLO:
                bonus += 60 - 3 * rank
    return bonus


@kernel
def _reply_tactics(view: Record, move: int) -> float:
    """Leave a partner's move alone. Beat an opponent's the more readily, the fewer cards they hold."""
    if move == PASS:
        return 0.0
    public, following = view.public, (view.seat + 1) % 3
    rank = float(RANK[GROUP[move]])
    block = 2 * rank + 5 if not _is_partner(view, following) and _lets_out(view, following, move) else 0.0
    if _is_partner(view, public.top_seat):
        return block - 15 if block else -50.0
    left = public.left[public.top_seat]
    urgency = 25.0 if left <= 2 else 12.0 if left <= 5 else 7.5 if left <= 10 else 5.5
    return urgency + block - 0.1 * rank - (5 if GROUP[move] >= FIRST_BOMB else 0)
