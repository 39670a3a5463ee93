"""A DouDizhu position without its history. What it leaves out is drawn as it is in real games."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Bools, Ints, Views
from movewise.core.cards import facts as told
from movewise.core.cards import typical
from movewise.core.errors import IllegalError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.notation import Knowledge, Position
from movewise.games.doudizhu import rules
from movewise.games.doudizhu.codes import CARDS, FIRST_BOMB, GROUP, PACK, PASS, rank_counts
from movewise.games.doudizhu.facts import Facts, by_rank, odd_play
from movewise.games.doudizhu.roles import FULL_HANDS, ROLES, steps_to
from movewise.games.doudizhu.spelling import (
    cards_of,
    check_counts,
    count_cards,
    counts_of,
    without,
    write_cards,
    write_move,
)

VIEWS = 32
TALLIES = Path(__file__).parent / "models" / "typical.npz"
_CLASS, _SHARE = typical.size_classes((0, 1, 2, 4, 6, 8, 10, 13, 16, 17, 19, 20))
#: By role, steps to the maker of the move to beat (0 on a lead), its class, and the three hands' classes.
SITUATIONS = (3, 3, 5, *[_CLASS[-1] + 1] * 3)
#: By stage, rank, the cards of it that the player does not hold, and those of them that the others hold.
KEPT = (typical.STAGES, 15, 5, 5)
_MOST_HELD = 37
_SIZES = np.arange(21)
_CARDS_A_PLAY = 2.5

_TOO_LARGE = Phrase(
    "hands_too_large",
    "A peasant holds at most 17 cards, the landlord at most 20, and each at least 1. "
    "That does not fit the `role` with {count} in the hand and {left} in the others'.",
    "农民最多 17 张牌，地主最多 20 张，每人至少 1 张。手牌 {count} 张、其他人 {left} 张，与 `role` 不符。",
)
_BY_YOURSELF = Phrase(
    "by_not_another",
    "`by` is {typed}, which with your `role` is none of the other players.",
    "`by` 是 {typed}，按你的 `role`，这不是其他任何一位玩家。",
)
_ASSUMED_ROLE = Phrase(
    "assumed_role",
    "Your role is averaged over. Give `role` as landlord, down or up for better advice.",
    "你的身份未知，已按常见情况平均。把 `role` 填为地主、地主下家或地主上家，建议会更准。",
)
_ASSUMED_LANDLORD = Phrase(
    "assumed_landlord",
    "As in most puzzles, you are taken to be the landlord. Give `role` if you are not.",
    "和多数残局一样，假定你是地主。如果不是，请填写 `role`。",
)


def cells_of(views: Views) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    """Where real views fall in the two tallies."""
    views = views[views["public"]["landlord"] != rules.NOBODY]
    public, seat = views["public"], views["seat"].astype(np.int64)
    left = np.take_along_axis(public["left"], (seat[:, None] + np.arange(3)) % 3, axis=1).astype(np.int64)
    beat = CARDS[public["top"]]
    leader = np.where(public["top"] == PASS, 0, (public["top_seat"] - seat) % 3)
    kind = typical.beat_class(rank_counts(beat).sum(axis=1))
    stage = typical.stage_of(left[:, 1:].sum(axis=1), _MOST_HELD)[:, None]
    outside, held = PACK - views["hand"] - beat, PACK - views["hand"] - public["played"].sum(axis=1)
    situation = ((seat - public["landlord"]) % 3, leader, kind, *_CLASS[left].T)
    return situation, (stage, np.arange(15), rank_counts(outside), rank_counts(held))


def read_without_history(facts: Facts) -> Position:
    """The views that agree with the facts, each as likely as the next."""
    if facts.by and not facts.beat.cards:
        raise IllegalError(told.BY_WITHOUT_BEAT(typed=quote(facts.typed["by"])))
    gone, assumptions = _all_gone(facts)
    pool = sum(facts.others) or PACK - facts.hand - gone
    possible = _possible(facts, count_cards(pool))
    if facts.others and len(facts.roles) == 3 and possible[0].any():
        assumptions += [_ASSUMED_LANDLORD()] * (len(facts.others) == 2 and bool(possible[1:].any()))
        possible[1:] = False
    roles, leaders, *left = (np.unique(axis) for axis in possible.nonzero())
    seat = (facts.landlord + int(roles[0])) % 3
    knowledge = _knowledge(facts, seat, pool, gone, roles, leaders, left)
    understood = _understood(facts)
    hidden = count_cards(pool) - sum(int(counts[0]) for counts in left)
    doubts = {
        _ASSUMED_ROLE: len(roles) > 1,
        told.ASSUMED_BY: len(leaders) > 1,
        told.ASSUMED_LEFT: any(len(counts) > 1 for counts in left),
        told.ASSUMED_GONE: hidden > 0,
    }
    assumptions += [phrase() for phrase, unknown in doubts.items() if unknown]
    if facts.beat.odd:
        assumptions.append(odd_play(facts.beat, write_move(facts.beat.readings[0])))
    views = _draw_views(facts, seat, knowledge, possible, typical.rng_of(understood))
    return Position(
        views[:1] if views.tobytes() == views[:1].tobytes() * VIEWS else views,
        assumptions=tuple(assumptions),
        knowledge=knowledge,
        understood=understood,
        unseen=by_rank(pool),
    )


def _all_gone(facts: Facts) -> tuple[int, list[Message]]:
    """The cards known to be played, with the move to beat."""
    named = np.sum([counts_of(cards) for cards in (facts.hand, facts.gone, *facts.others)], axis=0)
    spare = None
    if facts.left and None not in facts.left:
        spare = 54 - int(named.sum()) - sum(count or 0 for count in facts.left)
    with_beat = named + counts_of(facts.beat.cards)
    if facts.others or (with_beat > counts_of(PACK)).any():  # nothing is in doubt
        spare = 0
    included, doubts = told.beat_is_in_gone(
        Counter(by_rank(facts.gone)), Counter(by_rank(facts.beat.cards)), spare
    )
    check_counts((named if included else with_beat).tolist(), told.in_keys(facts.typed))
    return facts.gone + (0 if included else facts.beat.cards), doubts


def _told_left(facts: Facts, role: int) -> list[int | None]:
    """The others' counts. In a two-handed puzzle one peasant's seat is empty."""
    sizes: list[int | None] = [count_cards(hand) for hand in facts.others]
    if len(sizes) == 1:
        return [0, *sizes] if role == 1 else [*sizes, 0]
    if role == 0 and count_cards(facts.hand) == 20 and not facts.beat.cards:  # the first move
        sizes = sizes or [17 if count is None else count for count in facts.left or (None, None)]
    return sizes or facts.left or [None, None]


def _possible(facts: Facts, unseen: int) -> Bools:
    """What the facts allow: by role, steps to the maker of the move to beat, and the others' two counts."""
    size, beat, two_handed = count_cards(facts.hand), count_cards(facts.beat.cards), len(facts.others) == 1
    sized, named, spent = (np.zeros((3, 3, 21, 21), np.bool_) for _ in range(3))
    for role in facts.roles:
        full = [20 if two_handed else FULL_HANDS[(role + step) % 3] for step in range(3)]
        left = _told_left(facts, role)
        fits = [
            (most >= _SIZES)
            & (count == _SIZES if count is not None else True)
            & (int(not two_handed) <= _SIZES)
            for most, count in zip(full[1:], left, strict=True)
        ]
        sized[role] = np.outer(*fits) & (size <= full[0]) & (left != [0, 0])
        for step in steps_to(facts.by, role) if beat else (0,):
            named[role, step] = not (two_handed and step and left[step - 1] == 0)
        spent[role] = two_handed or not beat
        spent[role, 1] |= (full[1] - beat >= _SIZES)[:, None]
        spent[role, 2] |= full[2] - beat >= _SIZES
        shown = without(facts.bottom, PACK - facts.hand if role else facts.hand)
        if count_cards(shown) > (0 if role else 20 - size):
            spent[role] = named[role] = False
    if not sized.any():
        left = _told_left(facts, facts.roles[0])
        raise IllegalError(_TOO_LARGE(count=size, left=", ".join("?" if n is None else str(n) for n in left)))
    if not (sized & named).any():
        if not facts.bottom or not any(steps_to(facts.by, role) for role in facts.roles):
            raise IllegalError(_BY_YOURSELF(typed=quote(facts.typed["by"])))
        raise facts.wrong_bottom()
    totals = _SIZES[:, None] + _SIZES
    possible: Bools = sized & named & (totals <= unseen)
    if not possible.any():
        fewest = int(totals[(sized & named).any(axis=(0, 1))].min())
        raise IllegalError(told.TOO_FEW_UNSEEN(count=fewest, unseen=unseen))
    if (possible & spent).any():
        return possible & spent
    if facts.left or facts.others or facts.by:
        raise IllegalError(told.TOO_MANY_GONE(beat=str(facts.beat), count=beat))
    return possible  # a play that would have ended the game still has its replies


def _knowledge(
    facts: Facts, seat: int, pool: int, gone: int, roles: Ints, leaders: Ints, left: list[Ints]
) -> Knowledge:
    others = [(seat + 1) % 3, (seat + 2) % 3]
    held, fewest, most = np.zeros(3, np.int64), *np.full((2, 3), count_cards(facts.hand))
    fewest[others], most[others] = [counts[0] for counts in left], [counts[-1] for counts in left]
    landlords = tuple((seat - role) % 3 for role in roles.tolist())
    makers = tuple((seat + step) % 3 for step in leaders.tolist() if step)
    if facts.others:
        held[[other for other in others if most[other]]] = facts.others
    elif len(landlords) == 1 and (landlord := landlords[0]) != seat:
        # The landlord still holds the shown cards, unless they can be among the cards played.
        known = facts.beat.cards if makers == (landlord,) else 0
        if fewest[landlord] + count_cards(known) == 20:
            held[landlord] = without(facts.bottom, known)
        elif fewest[others].sum() == count_cards(pool):
            held[landlord] = without(facts.bottom, gone)
        if without(held[landlord], pool) or count_cards(held[landlord]) > fewest[landlord]:
            raise facts.wrong_bottom()
    return Knowledge(np.array(pool), held, fewest, most, makers, landlords)


def _understood(facts: Facts) -> dict[str, Any]:
    role = ROLES[facts.roles[0]] if len(facts.roles) == 1 else "peasant" if len(facts.roles) == 2 else None
    steps = steps_to(facts.by, facts.roles[0]) if facts.by and len(facts.roles) == 1 else ()
    keys = {
        "hand": write_cards(facts.hand),
        "role": role,
        **facts.opening.understood(),
        "bottom": write_cards(facts.bottom),
        "beat": write_cards(facts.beat.cards),
        "by": ROLES[(facts.roles[0] + steps[0]) % 3] if len(steps) == 1 else facts.by,
        "left": [] if facts.others else facts.left,
        "gone": write_cards(facts.gone),
        "others": [write_cards(hand) for hand in facts.others],
    }
    return {key: value for key, value in keys.items() if value}


def _draw_views(
    facts: Facts, seat: int, knowledge: Knowledge, possible: Bools, rng: np.random.Generator
) -> Views:
    tallies, size, beat = (
        typical.load_tallies(TALLIES),
        count_cards(facts.hand),
        count_cards(facts.beat.cards),
    )
    pool, rows = rank_counts(knowledge.pool), np.arange(VIEWS)
    weights = tallies["situations"][:, :, typical.beat_class(beat), _CLASS[size]][
        ..., _CLASS[:, None], _CLASS
    ]
    weights = weights * possible * np.outer(_SHARE, _SHARE)
    if facts.gone:
        weights[..., _SIZES[:, None] + _SIZES == pool.sum()] *= typical.ALL_NAMED
    roles, leaders, *others = typical.spread_over(weights, VIEWS, rng)
    totals = others[0] + others[1]
    odds = tallies["kept"][typical.stage_of(totals, _MOST_HELD)[:, None], np.arange(15), pool]
    kept = typical.draw_kept(odds, rank_counts(knowledge.held.sum()), pool, totals, rng)

    # From here on a column is a seat.
    steps = (np.arange(3) - seat) % 3
    left = np.column_stack([np.full(VIEWS, size), *others])[:, steps]
    landlords, makers = (seat - roles) % 3, (seat + leaders) % 3
    spent = np.array(FULL_HANDS)[(roles[:, None] + steps) % 3] - left
    owed = spent.copy()
    owed[rows, makers] -= beat
    outside = rank_counts(np.array(PACK - facts.hand - facts.beat.cards))
    ranks = np.repeat(np.arange(15), outside)
    copies = np.arange(len(ranks)) - np.searchsorted(ranks, ranks)
    played = typical.draw_owners(copies >= kept[:, ranks], ranks, owed.clip(min=0), rng) @ (1 << 4 * ranks)
    played[rows, makers] += facts.beat.cards

    views = np.zeros(VIEWS, rules.VIEW)
    views["seat"], views["hand"] = seat, facts.hand
    public, top = views["public"], facts.beat.readings[0]
    public["landlord"], public["left"], public["played"] = landlords, left, played
    public["top"], public["top_seat"], public["bombs"] = top, makers * (top != PASS), GROUP[top] >= FIRST_BOMB
    public["plays"] = np.ceil(owed.clip(min=0) / _CARDS_A_PLAY)
    public["plays"][rows, makers] += top != PASS
    for view, landlord in zip(views, landlords.tolist(), strict=True):
        facts.opening.tell(view["public"], landlord)
    if facts.bottom:
        _show_bottom(facts, views, knowledge, kept)
    return views


def _show_bottom(facts: Facts, views: Views, knowledge: Knowledge, kept: Ints) -> None:
    """Each view shows as much of the bottom as its landlord can have had."""
    for view, others in zip(views, kept.tolist(), strict=True):
        public = view["public"]
        landlord = public["landlord"]
        held = (
            facts.hand
            if landlord == view["seat"]
            else knowledge.held[landlord]
            if facts.others
            else cards_of(others)
        )
        public["bottom"] = facts.bottom - without(facts.bottom, held + public["played"][landlord])
        if count_cards(rules.known_bottom(public)) > public["left"][landlord]:
            public["bottom"] = 0
