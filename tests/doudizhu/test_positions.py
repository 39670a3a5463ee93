"""DouDizhu positions as people type them, and those that cannot happen."""

import re

import pytest
from helpers import running_states
from hypothesis import assume, given
from hypothesis import strategies as st

import movewise
from movewise.games.doudizhu import SPEC, codes
from movewise.games.doudizhu.spelling import read_cards, write_cards

GAME = movewise.make_game("doudizhu")
NOTATION = SPEC.notation(GAME)
PEASANT = "3455667789TJQKAA2"


def listed(**position):
    return [move["move"] for move in movewise.moves("doudizhu", position)["moves"]]


@pytest.mark.parametrize(
    "typed",
    [
        "r b 2 a t t 3",
        "3,10,10,A,2,X,D",
        "大王，小王、２；ａ　１０ １０。３",
        "31010A2xd",
        "♠3 ♥10 ♦10 ♣A ♠2 小王 大王",
        "3♠️10♥️10♦️A♣️2♠️BR",
        "S3 HT DT CA D2 SB HR",
        "3d 10h 10d as 2c x d",
        "D3 DT T A 2 X D",
        "黑桃3 红桃10 方块10 梅花A 2 小王大王",
        ["3", 10, "T", "a", 2, "小王", "D"],
        "\ufeff3\tT T\r\nA 2 B R\u200b",
    ],
)
def test_every_way_of_typing_gives_the_same_cards(typed):
    assert write_cards(read_cards(typed, "The hand")) == "3TTA2BR"


@given(
    st.permutations("3456789TJQKA2" * 4 + "BR"), st.integers(1, 20), st.sampled_from(["", " ", "，", ", "])
)
def test_order_case_and_separators_do_not_matter(pack, size, separator):
    typed = separator.join(pack[:size]).replace("T", "10").lower()
    assume(not re.search("^(jk|[br]j)|(jk|[br]j)$", typed))  # beside sorted cards these may be a joker
    assert write_cards(read_cards(typed, "The hand")) == "".join(sorted(pack[:size], key=codes.RANKS.index))


@pytest.mark.parametrize(
    "history",
    [
        ["33", "pass", "44", "JJ"],
        "33 过 44 jj",
        "3 3，不出，4 4，J J",
        "3,3; PASS; 4,4; J,J",
        ["33", "", [4, 4], "JJ"],
    ],
)
def test_a_history_may_be_typed(history):
    assert listed(hand=PEASANT, role="Down", history=history) == ["pass", "AA"]


@pytest.mark.parametrize(
    ("bids", "offered"),
    [([], [0, 1, 2, 3]), ("", [0, 1, 2, 3]), ([1], [0, 2, 3]), ("０，２", [0, 3]), ("pass", [0, 1, 2, 3])],
)
def test_bids_alone_ask_for_a_bid(bids, offered):
    assert listed(hand=PEASANT, bids=bids) == [f"bid {bid}" for bid in offered]


@pytest.mark.parametrize(
    ("position", "fault"),
    [
        ({"hand": "KKKKK3"}, "5 of K"),
        ({"hand": "小王小王"}, "2 of the small joker"),
        ({"hand": "34M"}, "'M'"),
        ({"hand": "1 0"}, "'1'"),
        ({"hand": ""}, "1 to 20"),
        ({"beat": "3"}, "1 to 20"),
        ({"hand": "333344445555666677778"}, "not 21"),
        ({"hand": {"3": 1}}, "cards as text"),
        ({"hand": "345", "beat": "34"}, "'34', is not a combination"),
        ({"hand": "KKK", "beat": "KK"}, "5 of K in `hand`, `beat` together"),
        ({"hand": "3", "baet": "4"}, "Did you mean 'beat'"),
        ({"hand": PEASANT, "role": "landlrd"}, "Did you mean 'landlord'"),
        ({"hand": PEASANT + "3", "role": "up"}, "at most 17"),
        ({"hand": PEASANT, "role": "down", "history": ["pass"]}, "may not pass"),
        ({"hand": PEASANT, "role": "up", "history": ["44", "33"]}, "Move 2 .* does not beat 44"),
        ({"hand": PEASANT, "role": "up", "history": ["33", "K"]}, "does not beat 33"),
        ({"hand": PEASANT, "role": "up", "history": "landlord: 33, up: 44"}, "down's turn"),
        ({"hand": "34", "role": "landlord", "left": [18, 1]}, "at most 17"),
        ({"hand": "34", "left": [0, 1]}, "at least 1"),
        ({"hand": "34", "left": "1"}, "2 counts"),
        ({"hand": "34", "left": [-1, 2]}, "2 counts"),
        ({"hand": "34", "others": ["5", "6"], "left": [1, 2]}, "Leave `left` out"),
        ({"hand": "34", "others": "55 66"}, "one hand or two"),
        ({"hand": "3B", "others": ["B", "6"]}, "2 of the small joker"),
        ({"hand": "34", "by": "up"}, "no move to beat"),
        ({"hand": "34", "beat": "5", "role": "up", "by": "up"}, "none of the other"),
        ({"hand": "34", "beat": "5", "role": "down", "by": "上家"}, "from you or from the landlord"),
        ({"hand": "34", "beat": "55", "role": "up", "by": "down", "left": [5, 17]}, "played so many"),
        ({"hand": "2", "gone": "3456789TJQKA" * 4, "left": [5, 5]}, "only 5 are neither"),
        ({"hand": PEASANT, "history": ["3"], "left": [17, 20]}, "`left` is .17, 19."),
        ({"hand": PEASANT, "role": "down", "history": ["555"]}, "5 of 5"),
        ({"hand": "345", "role": "down", "history": ["3"]}, "holds 17 cards"),
        ({"hand": PEASANT, "history": ["3"], "beat": "4"}, "not '4'"),
        ({"hand": PEASANT, "history": ["3"], "bottom": "33"}, "3 cards, not 2"),
        ({"hand": PEASANT, "history": ["3"], "bottom": "555"}, "did not have"),
        ({"hand": PEASANT, "history": ["3"], "bids": [1]}, "three bids"),
        ({"hand": PEASANT, "bids": [2, 1]}, "bid of 1"),
        ({"hand": PEASANT, "bids": "-1"}, "whole number|bid of -1"),
        ({"hand": PEASANT, "bids": [3, 0]}, "too many"),
        ({"hand": PEASANT, "bids": [0, 0, 0]}, "new deal"),
        ({"hand": "345", "bids": [1]}, "17 cards"),
    ],
)
def test_an_impossible_position_names_its_fault(position, fault):
    with pytest.raises(movewise.UserError, match=fault) as refusal:
        movewise.moves("doudizhu", position)
    assert refusal.value.message.to_json()["text"]["zh"] != str(refusal.value)


@pytest.mark.parametrize("left", [[5.0, 12.0], "5张，12张", "5 / 12"])
def test_counts_may_be_typed_or_come_from_a_table_of_floats(left):
    assert movewise.moves("doudizhu", {"hand": "34", "left": left})["understood"]["left"] == [5, 12]


def test_a_typed_position_gives_the_view_of_the_real_game():
    for view in GAME.turn(running_states(GAME, games=6, agent="rule")).views:
        view["public"]["redeals"] = 0  # the one thing that a position does not say
        assert NOTATION.read_position(NOTATION.write_position(view)).views[0] == view
