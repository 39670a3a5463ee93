"""Guandan's two move lists, card by card against a generator that tries every set of cards."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

import movewise
from movewise.games.guandan import referee
from movewise.games.guandan.positions import read_position
from movewise.games.guandan.spelling import write_action, write_move

GAME = movewise.make_game("guandan")
RANKS, LADDER = "23456789TJQKA", "A23456789TJQKA"
PACK = 2 * [*(suit + rank for suit in "SHCD" for rank in RANKS), "SB", "HR"]


def readings(cards, level):
    """Each (type, key) that the cards can be, with every rank tried for every wild."""
    naturals = [card for card in cards if card != f"H{level}"]
    wilds, one_suit = len(cards) - len(naturals), len({card[0] for card in naturals}) == 1
    for ranks in itertools.combinations_with_replacement(RANKS if naturals else level, wilds):
        counts = Counter([card[1] for card in naturals] + list(ranks))
        shape, main = sorted(counts.values()), counts.most_common(1)[0][0]
        if len(shape) == 1:
            yield ("Single", "Pair", "Trips", "Bomb")[min(len(cards), 4) - 1], main
        if shape == [2, 3]:
            yield "ThreeWithTwo", main
        if counts == Counter("BBRR"):
            yield "FourKings", "R"
        for start in range(len(LADDER) - len(shape) + 1):
            if set(LADDER[start : start + len(shape)]) == set(counts):
                names = {(2, 2, 2): ["ThreePair"], (3, 3): ["TwoTrips"]}.get(tuple(shape), [])
                if shape == [1] * 5:
                    names = ["StraightFlush"] * one_suit + ["Straight"] * (wilds > 0 or not one_suit)
                yield from ((name, LADDER[start]) for name in names)


def brute_force(hand, level):
    sets = {cards for size in range(1, 11) for cards in itertools.combinations(sorted(hand), size)}
    small = [cards for cards in sets if len(cards) <= 6 or len({card[1] for card in cards}) <= 2]
    return {(*reading, cards) for cards in small for reading in readings(cards, level)}


def spelled(moves):
    actions = map(write_action, moves.tolist())
    return [(kind, key, tuple(sorted(cards))) for kind, key, cards in actions if kind != "PASS"]


def random_hand(chance, size):
    """From a few neighbouring ranks and suits, often with wilds and jokers, so that rare plays are common."""
    level, start, span = chance.choice(RANKS), chance.randrange(10), chance.choice([1, 2, 3, 5, 6])
    suits = chance.sample("SHCD", 2 if span > 3 else 4)
    pool = [
        card
        for card in PACK
        if card[1] in LADDER[start : start + span] and card[0] in suits and card != f"H{level}"
    ]
    hand = [f"H{level}"] * chance.randrange(3) + chance.sample(["SB", "HR"] * 2, chance.choice([0, 0, 2, 4]))
    return hand + chance.sample(pool, min(len(pool), size - len(hand))), level


def assert_reduced_is_a_subset_with_every_type_and_key(views):
    full, reduced = spelled(GAME.all_legal(views)[0]), spelled(GAME.legal(views)[0])
    assert len(set(reduced)) == len(reduced)
    assert set(reduced) <= set(full)
    assert {(kind, key, len(cards)) for kind, key, cards in reduced} == {
        (kind, key, len(cards)) for kind, key, cards in full
    }


def test_the_full_list_is_exact():
    chance, kinds = random.Random(0), set()
    for _ in range(120):
        hand, level = random_hand(chance, 10)
        views = read_position({"hand": hand, "level": level}, "").views[:1]
        full = spelled(GAME.all_legal(views)[0])
        assert sorted(full) == sorted(brute_force(hand, level)), (hand, level)
        assert_reduced_is_a_subset_with_every_type_and_key(views)
        kinds |= {kind for kind, _, _ in full}
    assert len(kinds) == 10


def test_whole_hands_and_their_replies_equal_the_referees():
    chance = random.Random(1)
    for _ in range(150):
        pack, level = chance.sample(PACK, 54), chance.choice(RANKS)
        other = referee.plays_of(pack[27:], level, None)
        kind = chance.choice(sorted({pattern.type for pattern in other.values()}))
        top = chance.choice([None, chance.choice(sorted(text for text in other if other[text].type == kind))])
        views = read_position({"hand": pack[:27], "level": level, "beat": top or ""}, "").views[:1]
        wanted = [*referee.plays_of(pack[:27], level, other.get(top)), *["pass"] * bool(top)]
        assert sorted(map(write_move, GAME.all_legal(views)[0].tolist())) == sorted(wanted)
        assert_reduced_is_a_subset_with_every_type_and_key(views)


def test_the_reduced_list_spares_a_straight_flush():
    advice = movewise.advise("guandan", {"hand": "S3 S4 S5 S6 S7 C5", "level": "2"}, agent="smallest")
    assert [move["move"] for move in advice["moves"] if move["move"].startswith("Single 5")] == [
        "Single 5: C5"
    ]


def test_a_step_accepts_a_move_outside_the_reduced_list():
    states = GAME.reset(np.zeros(1, np.uint64))
    turn = GAME.turn(states)
    GAME.step(states, np.setdiff1d(GAME.all_legal(turn.views)[0], turn.moves)[:1])
    assert states["public"]["play_count"] == 1


@pytest.mark.parametrize(
    "typed",
    [
        "hr sb ht ht s3",
        "3♠，10♥，10♥，小王，大王",
        "♠３ ♥１０ ♥１０ X D",
        "3s 10h Th B R",
        "黑桃3 红桃10 红桃10 小王大王",
        "S3HTHTSBHR",
    ],
)
def test_every_way_of_typing_gives_the_same_hand(typed):
    wanted = movewise.moves("guandan", {"hand": ["S3", "HT", "HT", "SB", "HR"], "level": "T"})
    assert movewise.moves("guandan", {"hand": typed, "level": 10}) == wanted


FULL = " ".join(PACK[:27])


@pytest.mark.parametrize(
    ("position", "fault"),
    [
        ({"hand": "S3 S3 S3"}, "3 of S3"),
        ({"hand": "S3 Z9"}, "'S3 Z9'"),
        ({"hand": "3 4 5"}, "3 without a suit"),
        ({"hand": FULL + " DA"}, "1 to 27"),
        ({"level": "1"}, "level must be"),
        ({"beat": "S4 S5"}, "'S4 S5', is not a combination"),
        ({"beat": "S3 S3"}, "3 of S3 in `hand`, `beat`"),
        ({"beat": ["Pair", "9", ["S8", "H8"]]}, "not 'Pair 9'"),
        ({"beat": "C3 D3 C4 D4 H2 H2"}, "ThreePair .* TwoTrips"),
        ({"hand": FULL, "history": "0 pass"}, "may not pass"),
        ({"hand": FULL, "history": "0 D9; 1 D8"}, "Move 2 .*D8.* does not beat"),
        ({"hand": FULL, "history": "0 D9; 2 DA"}, "Move 2 .* seat 1's turn"),
        ({"hand": FULL, "history": "0 S9 S9"}, "3 of S9"),
        ({"history": "0 D9"}, "holds 27 cards"),
        ({"seat": 4}, "0, 1, 2 or 3"),
    ],
)
def test_an_impossible_position_names_the_card_or_move(position, fault):
    with pytest.raises(movewise.UserError, match=fault):
        movewise.moves("guandan", {"hand": "S3 S4", "level": "2", **position})
