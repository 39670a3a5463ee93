"""Cards as people and programs write them are read right, or refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import movewise
from movewise.core.cards.reader import read_typed

ORDER = "3456789TJQKA2BR"


def ranks(typed, **how):
    return "".join(sorted((card.rank for card in read_typed(typed, "The hand", **how)), key=ORDER.index))


def table(text):
    """Rows of `meaning = spelling | spelling`."""
    rows = (line.strip().split(" = ") for line in text.strip().splitlines())
    return [(typed, meaning) for meaning, spellings in rows for typed in spellings.split(" | ")]


HANDS = table("""
    3BR = 王炸 3 | 3 双王 | 火箭3 | 3 大小王 | RJ BJ 3 | 3 JK jk | 3 joker JOKER | 3 w W | YZ3 | 3XD
    3BR = 3 X Y | 3 LJ BJ | S3 SB HR | 3♠ BJ RJ
    3BR = red joker, black joker, 3 | 3 大鬼 小鬼 | 3 rocket | 3BJRJ | 3 一对王
    3344K = 对3 对4 K | 对3对4单K | 一对3，一对4，一张K
    3344K = 对三 对四 老K | 两个3 两个4 一个K | 2个3 2个4 K | 3×2 4×2 K
    3344K = pair of 3s, pair of 4s, king | 對3 對4 K
    3344K = 3一对 4一对 K | two 3s, two 4s, a king | 对子33 对子44 K
    555KK = 三个5 对K | 三个5带一对K | 3个5带对K | 555带KK
    555KK = 三张5 两张K | 三带二 555KK | 555+KK | 三个五带对K | 三5带对K
    8888 = 四个8 | 4个8 | 炸弹8888 | 8炸 | 炸弹8 | 8888炸 | 四张8 | 炸弹：8
    34567 = 3到7 | 顺子34567 | 3~7 | 顺子3到7 | 三四五六七 | 3-4-5-6-7 | 顺子3-7 | 34567顺子 | 3到7的顺子
    334455 = 连对334455 | 33到55 | 连对3到5 | 连对345 | 对3对4对5
    33344456 = 飞机333444带56 | 333444带5和6 | 飞机带翅膀 333444 56 | 飞机34带56
    TJQKA = 10JQKA | 0JQKA | 十勾圈K尖 | 10到A | 10 11 12 13 14 | １０ＪＱＫＡ | 🂪🂫🂭🂮🂡
    TT = 对10 | 对十 | 1010 | 两个10 | 2个10 | 10 10 | 一对10
    22 = 对2 | 对二 | 两个2 | 2个2 | 17 17 | 一对二
    3559K = 3♦ 5 5 9 K | 3D 5S 5H 9C KD | 方块3 5 5 9 K | 3d5d5s9hkc
    3559KR = 3 D 5 5 9 K | 3559KD | DK9553
    JK = JK | J K | jk
""")
UNCLEAR = [
    "3D 5 5 9 K",
    "D3 5",
    "3D559K",
    "3 4 BJ CJ",
    "3 4 SJ",
    "JK 2 A",
    "jk 5 5",
    "王 3",
    "joker 3",
    "🃏 3",
]
UNCLEAR += [
    "1 2 3",
    "13 14 15",
    "3 4 16 17",
    [0, 5, 53],
    "对345",
    "3-7 K",
    "789XJQ",
    "顺子",
    "三带一",
    "3456A2JK",
]
UNCLEAR += [
    "单王",
    "对3 3",
    "555带二",
    "2对 3 4",
    "连对357",
    "炸弹55",
    "飞机 3 4",
    "XJQKA",
    "5x3",
    "对3对",
    "3 4 S B",
    "三个",
]


@pytest.mark.parametrize(("typed", "meaning"), HANDS)
def test_a_spelling_gives_its_cards(typed, meaning):
    assert ranks(typed) == meaning


def test_douzeros_numbers():
    assert (
        ranks([30, 20, 17, 17, 14, 13, 12, 11, 10, 5])
        == ranks("5,10,11,12,13,14,17,17,20,30")
        == "5TJQKA22BR"
    )


@pytest.mark.parametrize("typed", UNCLEAR, ids=str)
def test_what_can_mean_two_things_is_refused_with_what_was_typed(typed):
    with pytest.raises(movewise.NotationError) as refusal:
        ranks(typed)
    assert refusal.value.message.values["typed"] == repr(typed)
    assert repr(typed) in refusal.value.message.text("zh")


@given(st.permutations("3456789TJQKA2" * 4 + "BR"), st.integers(1, 54), st.booleans())
def test_our_own_spelling_reads_back(pack, size, play):
    cards = "".join(sorted(pack[:size], key=ORDER.index))
    assert (cards, play) == ("JK", True) or ranks(cards, play=play) == cards


@given(
    st.lists(st.sampled_from([*"0123479TJKABRDXSHjkw♠♦ ,-*对个带炸王到三十", "10", "连对", "JOKER"])),
    st.booleans(),
)
def test_any_text_is_read_or_refused(parts, two_packs):
    try:
        cards = read_typed("".join(parts), "The hand", two_packs=two_packs)
    except movewise.NotationError as refusal:
        assert refusal.message.text("zh")
    else:
        assert all(card.rank in ORDER + "*" * two_packs and card.suit in "SHCD" for card in cards)
