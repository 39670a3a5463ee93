"""DouDizhu's rules, against RLCard, against known answers, and through the referee."""

import random
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import running_states
from rlcard.games.doudizhu.judger import DoudizhuJudger
from rlcard.games.doudizhu.utils import ID_2_ACTION, get_gt_cards

import movewise
from movewise.core.errors import RuleViolationError
from movewise.games.doudizhu import SPEC, codes, rules
from movewise.games.doudizhu.spelling import counts_of, read_cards, write_cards, write_move

PACK = "3456789TJQKA2" * 4 + "BR"
GAME = movewise.make_game("doudizhu")
NOTATION = SPEC.notation(GAME)


def legal(hand, top="pass"):
    views = np.zeros(1, rules.VIEW)
    views["hand"], views["public"]["top"] = read_cards(hand, "hand"), NOTATION.read_move(top)
    return [write_move(move) for move in GAME.legal(views)[0].tolist()]


def random_hand(chance):
    """Half come from a few neighbouring ranks, where planes and bombs are common."""
    low = chance.randrange(10)
    pack = PACK if chance.random() < 0.5 else [c for c in PACK if low <= codes.RANKS.index(c) < low + 8]
    return "".join(sorted(chance.sample(pack, chance.randint(1, min(20, len(pack)))), key=codes.RANKS.index))


def play(states, *moves):
    for move in moves:
        rewards = GAME.step(states, [NOTATION.read_move(move)])
    return rewards[0].tolist()


def dealt(*hands, bottom):
    states = GAME.reset(np.zeros(1, np.uint64))
    states["hands"], states["bottom"] = (
        [read_cards(hand, "hand") for hand in hands],
        read_cards(bottom, "bottom"),
    )
    return states


def test_the_table_is_rlcards():
    assert sorted(write_move(code) for code in range(codes.BID)) == sorted(ID_2_ACTION)
    kinds = np.bincount(codes.KIND[codes.GROUP]).tolist()
    assert kinds == [1, 15, 13, 13, 182, 156, 36, 52, 45, 21822, 2939, 1326, 858, 13, 1]


def test_leads_and_replies_equal_rlcards():
    chance = random.Random(1)
    for _ in range(3000):
        hand = random_hand(chance)
        leads = legal(hand)
        assert sorted(leads) == sorted(DoudizhuJudger.playable_cards_from_hand(hand))
        top = chance.choice(legal(random_hand(chance)) + leads)
        cards = [
            SimpleNamespace(rank=c, suit="S") if c not in "BR" else SimpleNamespace(rank="", suit=c)
            for c in hand
        ]
        theirs = get_gt_cards(SimpleNamespace(current_hand=cards), SimpleNamespace(played_cards=top))
        assert sorted(legal(hand, top)) == sorted(theirs), (hand, top)


@pytest.mark.parametrize(
    ("bids", "landlord"), [((3,), 0), ((1, 3), 1), ((0, 0, 1), 2), ((1, 2, 0), 1), ((2, 0, 0), 0)]
)
def test_the_highest_bidder_takes_the_bottom_and_leads(bids, landlord):
    states = GAME.reset(np.zeros(1, np.uint64))
    assert GAME.turn(states).views["public"]["bottom"] == 0
    hand = states["hands"][0, landlord] + states["bottom"][0]
    play(states, *(f"bid {bid}" for bid in bids))
    view = GAME.turn(states).views[0]
    assert (view["seat"], view["hand"], view["public"]["bottom"]) == (landlord, hand, states["bottom"][0])
    assert GAME.teams(states)[0].tolist() == [int(seat != landlord) for seat in range(3)]


def test_three_passes_deal_again_until_a_bid_is_forced():
    states, hands = GAME.reset(np.zeros(1, np.uint64)), set()
    for _ in range(3):
        hands.add(int(states["hands"][0, 0]))
        play(states, "bid 0", "bid 0", "bid 0")
    assert len(hands | {int(states["hands"][0, 0])}) == 4
    assert [write_move(move) for move in GAME.turn(states).moves.tolist()] == ["bid 1"]


def test_a_bomb_a_rocket_and_a_spring_each_double_the_bid():
    states = dealt("3456789TJQKA22BR3", "344556677889TTJJQ", "34567899TJQQKKAAA", bottom="22K")
    moves = [
        "3456789TJQKA",
        "pass",
        "pass",
        "2222",
        "pass",
        "pass",
        "BR",
        "pass",
        "pass",
        "3",
        "pass",
        "pass",
        "K",
    ]
    assert play(states, "bid 2", "bid 0", "bid 0", *moves) == [32, -16, -16]


def test_a_landlord_who_played_once_loses_double():
    states = dealt("33344455566677788", "3456789TJQKA222BR", "999TTTJJJQQQKKKAA", bottom="8A2")
    moves = ["3", "R", "pass", "pass", "3456789TJQKA", "pass", "pass", "222B"]
    assert play(states, "bid 3", *moves) == [-12, 6, 6]


@pytest.mark.parametrize("bidding", [True, False])
@pytest.mark.parametrize("agent", ["random", "smallest", "rule"])
def test_the_referee_agrees_with_every_style_of_play(agent, bidding):
    assert movewise.verify("doudizhu", agent=agent, games=80, rules={"bidding": bidding})["ok"]


@pytest.mark.parametrize(
    ("method", "spoil", "complaint"),
    [
        ("apply", lambda rewards: 2 * rewards, "the points"),
        ("all_legal", lambda legal: (legal[0][:-1], legal[1]), "missing"),
        ("all_legal", lambda legal: (np.append(legal[0], 1), legal[1]), "not legal"),
    ],
)
def test_the_referee_catches_a_wrong_kernel(monkeypatch, method, spoil, complaint):
    right = getattr(rules.DouDizhu, method)
    monkeypatch.setattr(rules.DouDizhu, method, lambda *arguments: spoil(right(*arguments)))
    with pytest.raises(RuleViolationError, match=complaint):
        movewise.verify("doudizhu", games=1)


def test_deals_are_even():
    states = GAME.reset(movewise.game_keys(0, "train", 0, 20_000))
    big_joker = (states["hands"] >> 4 * codes.BIG_JOKER).mean(axis=0)
    assert big_joker == pytest.approx([17 / 54] * 3, abs=0.012)


def test_a_sampled_deal_keeps_the_pack_and_the_shown_cards():
    states = running_states(GAME)
    for state in GAME.sample(GAME.turn(states).views, movewise.game_keys(0, "train", 0, len(states))):
        public, landlord = state["public"], state["public"]["landlord"]
        face_down = state["bottom"] if landlord == rules.NOBODY else 0
        assert state["hands"].sum() + public["played"].sum() + face_down == codes.PACK
        assert [sum(counts_of(hand)) for hand in state["hands"]] == public["left"].tolist()
        had = Counter(write_cards(state["hands"][landlord] + public["played"][landlord]))
        assert Counter(write_cards(public["bottom"])) <= had
