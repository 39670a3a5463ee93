"""Cards as DouZero and RLCard write them, and a view from what their engines show a player."""

from collections.abc import Iterable, Sequence

import numpy as np

from movewise.core.arrays import Array, Record, Views
from movewise.games.doudizhu import rules
from movewise.games.doudizhu.codes import CARDS, RANKS, rank_counts
from movewise.games.doudizhu.spelling import counts_of, move_codes

NUMBERS = (*range(3, 15), 17, 20, 30)  # DouZero's cards, by rank
ROLES = ("landlord", "landlord_down", "landlord_up")


def from_numbers(cards: Iterable[int]) -> int:
    return sum(1 << 4 * NUMBERS.index(card) for card in cards)


def to_numbers(cards: int) -> list[int]:
    return [number for number, count in zip(NUMBERS, counts_of(cards), strict=True) for _ in range(count)]


def from_letters(cards: str) -> int:
    """RLCard's cards are our letters."""
    return 0 if cards == "pass" else sum(1 << 4 * RANKS.index(card) for card in cards)


def by_role(public: Record, field: str) -> Array:
    """A field that is kept by seat, from the landlord on."""
    rolled: Array = np.roll(public[field], -int(public["landlord"]))
    return rolled


def history_of(public: Record) -> list[int]:
    """The cards of each move so far."""
    plays: list[int] = CARDS[public["history"][: public["length"]]].tolist()
    return plays


def view_of(hand: int, history: Sequence[int], unplayed_bottom: int) -> Views:
    """The view of the player to move, in the game without bidding."""
    views = np.zeros(1, rules.VIEW)
    views["hand"], views["seat"], public = hand, len(history) % 3, views[0]["public"]
    public["bids"], played = rules.NO_BID, np.array([sum(history[role::3]) for role in range(3)])
    for i, cards in enumerate(history):
        rules.note_play(public, i % 3, _nearest_move(cards))
    public["played"], public["left"] = played, np.array([20, 17, 17]) - rank_counts(played).sum(axis=1)
    # Their engines strike the landlord's plays from the shown cards. We do that later, so put them back.
    shown = [rank for rank, count in enumerate(counts_of(unplayed_bottom)) if count]
    public["bottom"] = unplayed_bottom + sum(int(played[0]) & 15 << 4 * rank for rank in shown)
    return views


def _nearest_move(cards: int) -> int:
    """DouZero has a few plays that we lack, such as carrying both jokers. Take the most alike of ours."""
    if cards in move_codes():
        return move_codes()[cards]
    ours, theirs = rank_counts(CARDS), np.array(counts_of(cards))
    return int((np.abs(ours - theirs).sum(axis=1) + 99 * (ours.sum(axis=1) != theirs.sum())).argmin())
