"""A Guandan position without its history. What it leaves out is drawn as it is in real games."""

import itertools
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Bools, Views
from movewise.core.cards import facts as told
from movewise.core.cards import typical
from movewise.core.errors import IllegalError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.notation import Knowledge, Position
from movewise.games.guandan.cards import (
    PACK,
    Cards,
    check_copies,
    pack_cards,
    ranks_of,
    suitless,
    wild_at,
    without,
)
from movewise.games.guandan.codes import ACE, COUNT, LEVELS, PASS, RANKS, WILD, add_cards, size_of
from movewise.games.guandan.facts import Facts
from movewise.games.guandan.seats import PLAYERS
from movewise.games.guandan.state import HAND_SIZE, LED, PASSED
from movewise.games.guandan.suits import fill_suits, possible_cards, unseen_ranks

VIEWS = 32
TALLIES = Path(__file__).parent / "models" / "typical.npz"
_CLASS, _SHARE = typical.size_classes((0, 2, 4, 7, 10, 14, 18, 22, 26, 27))
#: By steps to the maker of the move to beat (0 on a lead), its class, and the four hands' classes.
SITUATIONS = (4, 5, *[_CLASS[-1] + 1] * 4)
#: By stage, power (the wilds last), the cards of it that the player does not hold, and those the others hold.
KEPT = (typical.STAGES, 16, 9, 9)
_MOST_HELD = 3 * HAND_SIZE
_MOST_TOLD = 10  # at a real table a larger count is not told
_SIZES = np.arange(HAND_SIZE + 1)
_TOTALS = _SIZES[:, None, None] + _SIZES[:, None] + _SIZES
#: By level: the bytes of a set in the order of power.
_BY_POWER = np.array([[*range(n), *range(n + 1, ACE + 1), n, *range(ACE + 1, WILD + 1)] for n in range(13)])

_TOO_LARGE = Phrase(
    "hand_over_27",
    "Nobody holds more than 27 cards, but by {typed} somebody holds {count}.",
    "每人最多 27 张牌，但按 {typed} 有人有 {count} 张。",
)
_TEAM_OUT = Phrase(
    "team_is_out",
    "By {typed} both opponents are out, so the deal is over.",
    "按 {typed}，两位对手都已出完，这副牌已经结束。",
)
_OUT_AGAINST_COUNTS = Phrase(
    "out_against_counts",
    "`out` is {typed}, but it must name just the players who hold no cards: {names}.",
    "`out` 是 {typed}，但它应当正好是没有牌的玩家：{names}。",
)
_BY_OUT_BEFORE = Phrase(
    "by_out_before",
    "`by` is {typed}, but by `out` another player went out after that one. Check both.",
    "`by` 是 {typed}，但按 `out`，在这位玩家之后还有人出完。请检查这两项。",
)
_NO_SUCH_FLUSH = Phrase(
    "no_such_flush",
    "No suit has the cards left for the straight flush {typed}.",
    "剩下的牌里，没有哪种花色能组成同花顺 {typed}。",
)
_ASSUMED_NOBODY_OUT = Phrase(
    "assumed_nobody_out",
    "Nobody is taken to be out. If somebody is, give `left` or `out`.",
    "假定还没有人出完。如果有，请填写 `left` 或 `out`。",
)
_ASSUMED_OVER_TEN = Phrase(
    "assumed_over_ten",
    "A count that `left` does not tell is taken to be more than 10, and is averaged over.",
    "`left` 里没有报出的张数按多于 10 张处理，并按常见情况平均。",
)
_ASSUMED_OUT_ORDER = Phrase(
    "assumed_out_order",
    "Who went out first decides the deal, and is averaged over. Give `out` in order for better advice.",
    "谁是头游决定这副牌的胜负，但没有给出，已按两种情况平均。请按先后填写 `out`。",
)


def cells_of(views: Views) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    """Where real views fall in the two tallies."""
    public, seat = views["public"], views["seat"].astype(np.int64)
    left = np.take_along_axis(public["left"], (seat[:, None] + np.arange(4)) % 4, axis=1).astype(np.int64)
    packs = np.array([pack_cards(PACK.elements(), level) for level in range(13)])
    outside = packs[public["level"]] - views["hand"]
    held = outside - public["played"].sum(axis=1, dtype=np.uint8)
    for cards, top in zip(outside, public["top"], strict=True):
        add_cards(cards, top, -1)
    leader = np.where(public["top"] == PASS, 0, (public["top_seat"] - seat) % 4)
    kind = typical.beat_class(np.array([size_of(top) for top in public["top"]]))
    stage = typical.stage_of(left[:, 1:].sum(axis=1), _MOST_HELD)[:, None]
    counts = (np.take_along_axis(COUNT[cards], _BY_POWER[public["level"]], 1) for cards in (outside, held))
    return (leader, kind, *_CLASS[left].T), (stage, np.arange(16), *counts)


def read_without_history(facts: Facts) -> Position:
    """The views that agree with the facts, each as likely as the next."""
    if facts.by and not facts.beat.cards:
        raise IllegalError(told.BY_WITHOUT_BEAT(typed=quote(facts.typed["by"])))
    counts = _counts(facts)
    gone, assumptions = _gone_before_beat(facts, counts)
    seen = [*facts.hand, *gone, *facts.beat.cards]
    opened = [card for hand in facts.others for card in hand]
    if opened:  # all other cards are gone
        seen = [*(PACK - Counter(opened)).elements()]
    orders = _out_orders(facts, counts)
    possible = _possible(facts, counts, orders, PACK.total() - len(seen))
    knowledge, understood = _knowledge(facts, seen, possible, orders), _understood(facts)
    several = knowledge.fewest.tolist() != knowledge.most.tolist()
    doubts = {
        told.ASSUMED_BY: len(knowledge.leaders) > 1,
        _ASSUMED_NOBODY_OUT: several and not (facts.left or facts.out),
        _ASSUMED_OVER_TEN if facts.left else told.ASSUMED_LEFT: several,
        _ASSUMED_OUT_ORDER: len(knowledge.out_orders) > 1,
        told.ASSUMED_GONE: len(seen) - len(facts.hand) + knowledge.fewest.sum() < PACK.total(),
    }
    assumptions += [phrase() for phrase, unknown in doubts.items() if unknown]
    assumptions += facts.doubts_of_suits([] if opened else seen)
    views = _draw_views(facts, gone, knowledge, possible, typical.rng_of(understood))
    return Position(
        views[:1] if views.tobytes() == views[:1].tobytes() * VIEWS else views,
        assumptions=tuple(assumptions),
        knowledge=knowledge,
        understood=understood,
        unseen=unseen_ranks(seen, facts.level),
    )


def _counts(facts: Facts) -> list[range]:
    """How many cards each of the others may hold."""
    full = range(HAND_SIZE, HAND_SIZE + 1)
    key = "others" if facts.others else "left" if facts.left else "out"
    opening = len(facts.hand) == HAND_SIZE and not (facts.beat.cards or facts.gone or facts.out)
    untold = full if opening else range(_MOST_TOLD + 1 if facts.left else 1, full.stop)
    counts = [
        range(count, count + 1) if count is not None else range(1) if step in facts.out else untold
        for step, count in enumerate([*map(len, facts.others)] or facts.left or [None] * 3, 1)
    ]
    out, typed = [step for step in (1, 2, 3) if 0 in counts[step - 1]], facts.typed.get(key)
    if (most := max(count[-1] for count in counts)) > HAND_SIZE:
        raise IllegalError(_TOO_LARGE(typed=quote(typed), count=most))
    if {1, 3} <= {*out}:
        raise IllegalError(_TEAM_OUT(typed=quote(typed)))
    if facts.out and sorted(facts.out) != out:
        names = ", ".join(PLAYERS[step] for step in out) or "-"
        raise IllegalError(_OUT_AGAINST_COUNTS(typed=quote(facts.typed["out"]), names=names))
    return counts


def _gone_before_beat(facts: Facts, counts: list[range]) -> tuple[Cards, list[Message]]:
    """The cards known to be played, without the move to beat."""
    named = [*facts.hand, *facts.gone, *(card for hand in facts.others for card in hand)]
    exact = all(len(count) == 1 for count in counts)
    spare = PACK.total() - len(named) - sum(count[0] for count in counts) if exact else None
    if facts.others or without(PACK.elements(), [*named, *facts.beat.cards]) is None:  # nothing is in doubt
        spare = 0
    rest = without(facts.gone, facts.beat.cards)
    included, doubts = told.beat_is_in_gone(
        Counter() if rest is None else ranks_of(facts.gone), ranks_of(facts.beat.cards), spare
    )
    gone = facts.gone
    if included and rest is not None:  # it stays open which of a rank's suits the move to beat had
        open_ranks, wild = suitless(facts.beat.cards), wild_at(facts.level)
        gone = tuple(card[-1] if card[-1] in open_ranks and card != wild else card for card in rest)
    check_copies(named if included else [*named, *facts.beat.cards], told.in_keys(facts.typed))
    check_copies([*facts.hand, *gone, *facts.beat.cards], told.in_keys(facts.typed))
    return gone, doubts


def _out_orders(facts: Facts, counts: list[range]) -> list[tuple[int, ...]]:
    """The orders in which the others may have gone out. Whoever made the move to beat was the last to."""
    out = [step for step in (1, 2, 3) if 0 in counts[step - 1]]
    orders = [tuple(facts.out)] if facts.out else [*itertools.permutations(out)]
    if not (orders := [order for order in orders if facts.by not in order[:-1]]):
        raise IllegalError(_BY_OUT_BEFORE(typed=quote(facts.typed["by"])))
    return orders


def _possible(facts: Facts, counts: list[range], orders: list[tuple[int, ...]], unseen: int) -> Bools:
    """What the facts allow: by steps to the maker of the move to beat, and by the others' three counts."""
    beat, sized = len(facts.beat.cards), np.zeros(_TOTALS.shape, np.bool_)
    sized[tuple(slice(count.start, count.stop) for count in counts)] = True
    if (fewest := sum(count[0] for count in counts)) > unseen:
        raise IllegalError(told.TOO_FEW_UNSEEN(count=fewest, unseen=unseen))
    possible = np.zeros((4, *sized.shape), np.bool_)
    for step in [facts.by] if facts.by else (1, 2, 3) if beat else (0,):
        if any(step not in order[:-1] for order in orders):
            has_played = np.indices(sized.shape, sparse=True)[step - 1] <= HAND_SIZE - beat
            possible[step] = sized & has_played & (unseen >= _TOTALS)
    if not possible.any():
        raise IllegalError(told.TOO_MANY_GONE(beat=repr(facts.beat.text), count=beat))
    return possible


def _knowledge(facts: Facts, seen: list[str], possible: Bools, orders: list[tuple[int, ...]]) -> Knowledge:
    seat, level = facts.seat or 0, facts.level
    leaders = np.flatnonzero(possible.any(axis=(1, 2, 3))).tolist()
    left = [np.flatnonzero(possible.any(axis=(0, *{1, 2, 3} - {step}))) for step in (1, 2, 3)]
    fewest, most = (np.roll([len(facts.hand), *(counts[end] for counts in left)], seat) for end in (0, -1))
    held = np.roll([pack_cards(hand, level) for hand in [(), *(facts.others or [()] * 3)]], seat, axis=0)
    return Knowledge(
        possible_cards(seen, [], level, max(counts[-1] for counts in left)),
        held,
        fewest,
        most,
        tuple((seat + step) % 4 for step in leaders if step),
        out_orders=tuple(tuple((seat + step) % 4 for step in order) for order in orders),
    )


def _understood(facts: Facts) -> dict[str, Any]:
    keys = {
        "beat": facts.beat.text if facts.beat.cards else None,
        "by": facts.by and PLAYERS[facts.by],
        "left": [] if facts.others else facts.left,
        "out": [PLAYERS[step] for step in facts.out],
        "gone": " ".join(facts.gone),
        "others": [" ".join(hand) for hand in facts.others],
    }
    seat = {} if facts.seat is None else {"seat": facts.seat}
    given = {key: value for key, value in keys.items() if value}
    return {"hand": " ".join(facts.hand), "level": LEVELS[facts.level], **seat, **given}


def _draw_views(
    facts: Facts, gone: Cards, knowledge: Knowledge, possible: Bools, rng: np.random.Generator
) -> Views:
    seat, level, beat = facts.seat or 0, facts.level, len(facts.beat.cards)
    weights = typical.load_tallies(TALLIES)["situations"][
        :, typical.beat_class(beat), _CLASS[len(facts.hand)]
    ]
    weights = weights[np.ix_(np.arange(4), _CLASS, _CLASS, _CLASS)] * possible
    weights *= _SHARE[:, None, None] * _SHARE[:, None] * _SHARE
    if facts.gone:
        weights[:, PACK.total() - len(facts.hand) - len(gone) - beat == _TOTALS] *= typical.ALL_NAMED
    leaders, *others = rng.permutation(typical.spread_over(weights, VIEWS, rng), axis=1)

    # From here on a column is a seat.
    left = np.roll(np.column_stack([np.full(VIEWS, len(facts.hand)), *others]), seat, axis=1)
    makers, rows = (seat + leaders) % 4, np.arange(VIEWS)
    owed = HAND_SIZE - left
    owed[rows, makers] -= beat
    top = _suited_beat(facts, gone, rng)
    played = _draw_played(facts, gone, top, np.sum(others, axis=0), owed, rng)
    played[rows, makers] += pack_cards(top, level)

    views = facts.blank_views(VIEWS)
    views["seat"], views["hand"] = seat, pack_cards(facts.hand, level)
    public = views["public"]
    public["left"], public["played"], public["out"] = left, played, len(knowledge.out_orders[0])
    for i, maker in enumerate(makers.tolist()):
        orders = [order for order in knowledge.out_orders if maker not in order[:-1]]
        public["order"][i, : len(orders[0])] = orders[i % len(orders)]
        if beat:  # the players after its maker have passed
            passers = [(maker + step) % 4 for step in range(1, (seat - maker) % 4)]
            turns = [maker + LED, *(passer + PASSED for passer in passers if left[i, passer])]
            public["turns"][i, : len(turns)], public["turn_count"][i] = turns, len(turns)
    if beat:
        public["top"] = public["plays"][:, 0] = facts.beat.with_suits(top, level)
        public["top_seat"], public["play_count"] = makers, 1
    return views


def _suited_beat(facts: Facts, gone: Cards, rng: np.random.Generator) -> Cards:
    """The cards of the move to beat, in suits that are left for it."""
    named = [*facts.hand, *gone, *facts.beat.cards, *(card for hand in facts.others for card in hand)]
    play = facts.beat.kind, facts.beat.cards
    if not (filled := fill_suits([play], PACK - Counter(named), facts.level, lambda _: rng.random())):
        raise IllegalError(_NO_SUCH_FLUSH(typed=quote(facts.typed["beat"])))
    return filled[0]


def _draw_played(
    facts: Facts, gone: Cards, top: Cards, totals: Array, owed: Array, rng: np.random.Generator
) -> Array:
    """By view and seat, the cards played before the move to beat. The others hold `totals` cards."""
    level, outside = facts.level, PACK - Counter(facts.hand + top)
    opened = Counter(card for hand in facts.others for card in hand)
    maybe_held = opened or outside - Counter(gone)
    cards = [*maybe_held.elements(), *(outside - maybe_held).elements()]
    sets = np.array([pack_cards([card], level) for card in cards])
    ranks = sets.argmax(axis=1)
    most = np.bincount(ranks[: maybe_held.total()], minlength=16)
    for rank in map(RANKS.index, [] if opened else suitless(gone)):
        most[rank if most[rank] else WILD] -= 1
    order, stages = _BY_POWER[level], typical.stage_of(totals, _MOST_HELD)[:, None]
    odds = typical.load_tallies(TALLIES)["kept"][stages, order.argsort(), most]
    kept = typical.draw_kept(odds, np.zeros(16, np.int64), most, totals, rng)
    # Within a rank the cards that may be held come first, in a random order, and the first are kept.
    luck = rng.random((VIEWS, len(cards))) + (np.arange(len(cards)) >= maybe_held.total())
    places = (2 * ranks + luck).argsort(axis=1).argsort(axis=1) - np.searchsorted(np.sort(ranks), ranks)
    played: Array = typical.draw_owners(places >= kept[:, ranks], ranks, owed, rng) @ sets
    return played
