"""Guandan's plays, levels and histories as people type them are read right, or refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import movewise
from movewise.games.guandan.plays import read_play

FULL = "S3 C3 D3 H3 S4 S5 C6 S7 S8 C8 S9 C9 D9 ST CT SJ CJ DJ SQ CQ SK CK DK SA CA S2 SB"


def understood(**position):
    return movewise.moves("guandan", {"hand": FULL, "level": "2", **position})["understood"]


def table(text):
    """Rows of `meaning = spelling | spelling`."""
    rows = (line.strip().split(" = ") for line in text.strip().splitlines())
    return [(typed, meaning) for meaning, spellings in rows for typed in [meaning, *spellings.split(" | ")]]


PLAYS = table("""
    pass = 过 | 不要 | PASS | 要不起 | ["PASS", "PASS", "PASS"]
    Single 8: 8 = 8 | 单8 | 单张8 | 一张8 | Single 8
    Single B: SB = 小王 | BJ | B | X | Single B | Single B SB
    Pair 8: 8 8 = 88 | 对8 | 一对8 | 对子8 | 对子88 | 对八 | Pair 8 8 | Pair 8 | 8*2 | 8×2 | 两个8
    Pair 9: S9 H9 = ♠9♥9 | 对子 ♠9 ♥9 | 对 9♠ 9♥ | 一对 S9 H9 | Pair 9 S9 H9 | 9s 9h | 黑桃9 红桃9
    Pair 8: 8 8 = pair of 8s
    Pair 9: S9 S9 = S9*2 | 对♠9 | ♠99 | 两个黑桃9
    Pair T: T T = 1010 | 对10 | 对十 | 10 10 | TT
    Pair R: HR HR = 对大王 | 大王大王 | RJ RJ | RR | Pair R R | Pair R R R | 两个大王
    Pair 2: 2 2 = 22 | 对2
    Trips 8: 8 8 H2* = 882 | 88配 | 88 ♥2 | 88 2* | 88 * | 对8带配 | 8 8 wild | 88 红桃2
    ThreeWithTwo 8: 8 8 8 3 3 = 88833 | 33888 | 888带33 | 三个8带对3 | 三张8带对3 | 三带二 88833
    ThreeWithTwo 8: 8 8 8 3 3 = 三带对 888 33
    ThreeWithTwo 8: 8 8 8 2 2 = 88822 | full house 88822
    ThreeWithTwo 9: 9 9 H2* 8 8 = 三带二 9: 8899配 | ThreeWithTwo 9: 88 99 H2
    Straight 2: 2 3 4 5 6 = 23456 | 2到6 | 顺子23456 | 顺子2-6 | 2 3 4 5 6 | Straight 2 3 4 5 6
    Straight A: A 2 3 4 5 = A2345 | A到5
    Straight 3: 3 4 H2* 6 7 = 3467配 | 34267 | 3 4 H2 6 7
    Straight 3: S3 4 5 6 7 = 顺子 S3 4 5 6 7
    StraightFlush 3: 3 4 5 6 7 = 同花顺34567 | 34567同花顺 | 同花顺3到7 | straight flush 34567 | 同花 34567
    StraightFlush 3: S3 S4 S5 S6 S7 = ♠34567 | 黑桃34567 | 黑桃同花顺34567 | 同花顺 黑桃3到7 | 34567♠
    ThreePair 3: 3 3 4 4 5 5 = 334455 | 连对345 | 木板345 | 三连对334455 | 对3对4对5 | 对子3 对子4 对子5
    TwoTrips 3: 3 3 3 4 4 4 = 333444 | 钢板34 | 钢板333444 | 飞机333444 | 三个3三个4
    TwoTrips 3: 3 3 H2* 4 4 H2* = 钢板 3344配配 | 3344 H2 H2 钢板
    Bomb 8: 8 8 8 8 = 8888 | 四个8 | 炸弹8888 | 8888炸 | 8*4 | 炸弹：8888 | Bomb 8 8 8 8
    Bomb 8: 8 8 8 8 8 = 88888 | 五个8 | 5个8 | 5张8 | Bomb 8 8 8 8 8 | 炸弹 5个8
    Bomb 8: 8 8 8 H2* H2* = 炸弹 88822 | 888配配 炸
    Bomb 8: S8 H8 C8 D8 = Bomb 8 S8 H8 C8 D8 | ["Bomb", "8", ["S8", "H8", "C8", "D8"]] | 四个 ♠8 ♥8 ♣8 ♦8
    FourKings R: SB SB HR HR = 天王炸 | 四大天王 | 王炸 | BBRR | Bomb JOKER SB SB HR HR | 小王小王大王大王
""")


@pytest.mark.parametrize(("typed", "meaning"), PLAYS)
def test_a_spelling_gives_its_play(typed, meaning):
    assert read_play(typed, 0, "The move").text == meaning


@pytest.mark.parametrize(
    "typed",
    [
        *("♠3 4 5 6 7", "3456配", "8899配", "888配配", "88*", "8*", "8 * 4", "炸弹8", "5炸", "对王", "王"),
        *("对子 ♠9 ♥9 ♣9", "Pair 9: 8 8", "顺子 88833", "同花顺 S3 C4 5 6 7", "345678", "9个8", "pass 3"),
    ],
)
def test_a_play_that_is_unclear_or_wrong_is_refused_with_what_was_typed(typed):
    with pytest.raises(movewise.UserError) as refusal:
        read_play(typed, 0, "The move")
    assert all(repr(typed) in refusal.value.message.text(language) for language in ("en", "zh"))


def test_a_play_with_two_readings_lists_them_unless_only_one_beats():
    with pytest.raises(movewise.NotationError) as refusal:
        understood(beat="3456配")
    readings = refusal.value.message.values["readings"]
    assert [understood(beat=text)["beat"] for text in readings] == readings
    assert readings == ["Straight 2: H2* 3 4 5 6", "Straight 3: 3 4 5 6 H2*"]
    assert understood(history="0 23456; 1 3456配")["history"][1] == f"1 {readings[1]}"


@pytest.mark.parametrize(
    "typed", ["打10", "打十", "级牌10", "10级", "level 10", "ｔ", 10, 10.0, "♥10", "当前打10"]
)
def test_a_level_in_words(typed):
    assert understood(level=typed)["level"] == "T"


@pytest.mark.parametrize(
    "history",
    [
        "1 44; 2 pass; 3 对K",
        "下家 44；对家 过；上家 KK",
        "下家出对4，对家不要，上家出对K",
        "下家44 对家过 上家KK",
        "next: 4 4\npartner: pass\nprevious: K K",
        "1 4 4, 2 pass, 3 K K",
        "座位1：44。过。3号 KK",
        "1 44 -> 2过 -> seat 3 KK;",
        [[1, ["4", "4"]], [2, []], [3, ["Pair", "K", ["K", "K"]]]],
        [["next", "44"], "pass", ["3", "KK"]],
    ],
    ids=str,
)
def test_a_history_in_any_form(history):
    read = understood(history=history)
    assert (read["seat"], read["history"]) == (0, ["1 Pair 4: 4 4", "2 pass", "3 Pair K: K K"])


def test_players_and_counts_in_words():
    read = understood(hand="S3 S4", beat="K", by="对家", left="5张 0张 ?", out="队友")
    assert (read["by"], read["left"], read["out"]) == ("partner", [5, 0, None], ["partner"])
    assert understood(hand="S3", beat="K", seat=3, by=0)["by"] == "next"
    assert understood(hand="S3", others="♠4♥4 / 无 / DK")["others"] == ["S4 H4", "", "DK"]


@pytest.mark.parametrize(
    ("position", "code"),
    [
        ({"hand": "黑桃3 4 5"}, "needs_suit"),
        ({"others": ["S4", "5", "S6"]}, "needs_suit"),
        ({"level": "0"}, "bad_level"),
        ({"level": "打23"}, "bad_level"),
        ({"left": [5, 5]}, "bad_left"),
        ({"left": [0, 5, 0]}, "team_is_out"),
        ({"left": [28, 5, 5]}, "hand_over_27"),
        ({"left": [3, 5, 5], "out": "next"}, "out_against_counts"),
        ({"out": "next partner", "by": "next", "beat": "5"}, "by_out_before"),
        ({"left": [27, 5, 5], "by": "next", "beat": "5"}, "leader_too_full"),
        ({"left": [27, 27, 27], "gone": "4444444"}, "too_few_unseen"),
        ({"by": "next"}, "by_without_beat"),
        ({"by": 1, "beat": "5"}, "bad_player"),
        ({"gone": "33333"}, "too_many_copies"),
        ({"gone": "S5 S5 H5 H5 C5 C5", "beat": "同花顺 D4 5 6 7 8", "hand": "D5 D5"}, "too_many_copies"),
        ({"history": "44; 55"}, "move_without_player"),
        ({"history": "1 44", "beat": "55"}, "against_history"),
        ({"history": "1 44", "left": [27, 27, 27], "seat": 0}, "against_history"),
        ({"history": "0 44", "seat": 0}, "play_not_in_hand"),
        ({"history": "1 33333"}, "too_many_copies"),
        ({"history": "3 进贡 A", "order": "0 1 2 3", "seat": 0}, "gift_needs_suit"),
        ({"history": "3 进贡 HK", "order": "0 1 2 3", "seat": 3}, "gift_not_in_hand"),
        ({"history": "1 345678; 2 56789"}, "does_not_beat"),
    ],
    ids=str,
)
def test_a_position_that_cannot_be_is_refused_with_a_code(position, code):
    with pytest.raises(movewise.UserError) as refusal:
        understood(**position)
    assert refusal.value.message.to_json()["code"] == code


PARTS = [*"0238TKBRSHD♠♥ ;:*配过对个", "10", "顺子", "同花顺", "炸弹", "Pair", "下家", "进贡", "next", "1 "]


@given(
    st.sampled_from(["beat", "history", "gone", "level", "by", "out", "order", "others", "left", "seat"]),
    st.lists(st.sampled_from(PARTS), max_size=8).map("".join) | st.lists(st.integers(-1, 30), max_size=4),
)
def test_any_value_is_read_or_refused_in_both_languages(key, typed):
    try:
        read = understood(**{key: typed})
    except movewise.UserError as refusal:
        assert refusal.message.text("zh")
    else:
        assert understood(**read) == read
