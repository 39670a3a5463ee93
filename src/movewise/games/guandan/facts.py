"""What a Guandan position says, key by key, before the keys are put together."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from movewise.core.arrays import Views
from movewise.core.cards import facts
from movewise.core.cards.words import BEAT, GONE, HAND, OTHER_HAND
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Message, Phrase
from movewise.core.text import plain
from movewise.games.guandan.cards import Cards, check_copies, in_order, read_cards, read_hand, read_level
from movewise.games.guandan.codes import LEVELS, TRIBUTE
from movewise.games.guandan.plays import Play, read_play
from movewise.games.guandan.seats import read_players, read_seat
from movewise.games.guandan.state import HAND_SIZE, ROCKET, VIEW

_SEAT = Phrase("the_seat", "The seat", "座位")()
_NO_LEVEL = Phrase(
    "no_level",
    "A position needs its `level`: 2 to 10, J, Q, K or A.",
    "局面需要级牌 `level`：2 到 10、J、Q、K 或 A。",
)
_GIFT_TO_BEAT = Phrase(
    "beat_is_gift",
    "The move to beat must be a play, not {typed}.",
    "要压的牌应当是打出的牌，而不是 {typed}。",
)
_ASSUMED_SUITS = Phrase(
    "assumed_suits",
    "The suits that were not given are left open. A straight without suits is no straight flush.",
    "没有写出的花色按未知处理。没有花色的顺子不算同花顺。",
)
_ASSUMED_NOT_WILD = Phrase(
    "assumed_not_wild",
    "A {level} without a suit is taken as wild only where the play needs that. Write a wild as H{level}.",
    "没有花色的 {level}，只在牌型需要时才算逢人配。逢人配请写 ♥{level} 或“配”。",
)
_WHICH_ROCKET = Phrase(
    "which_rocket",
    "With rocket=true, {word} in `{key}` may be two jokers or four. Write SB HR, or SB SB HR HR.",
    "在 rocket=true 时，`{key}` 里的 {word} 可能是两张王，也可能是四张。请写“大小王”或“天王炸”。",
)
_ROCKET_WORD = re.compile(r"(?<![天四])王炸|火箭|ROCKET(?!\W+R\b)", re.IGNORECASE)
_NO_CARDS = ("none", "out", "-", "0", "无", "出完", "已出完")  # what people write for an empty hand


@dataclass(frozen=True)
class Facts:
    """`by`, `out`, `left` and `others` count the seats from the player."""

    typed: Mapping[str, Any]
    level: int
    house: int  # the house rules, as a view holds them
    hand: Cards
    seat: int | None
    beat: Play
    by: int | None
    out: list[int]  # in the order of going out
    left: list[int | None]  # empty if nothing was told
    gone: Cards
    others: list[Cards]

    def blank_views(self, count: int) -> Views:
        """Views of a deal at this level, before any move."""
        views = np.zeros(count, VIEW)
        views["score"]["levels"] = views["public"]["level"] = self.level
        views["public"]["left"], views["public"]["house"] = HAND_SIZE, self.house
        return views

    def doubts_of_suits(self, played: list[str]) -> list[Message]:
        """What is assumed of the cards that were played and have no suit."""
        level, doubts = LEVELS[self.level], [_ASSUMED_SUITS()] * any(len(card) == 1 for card in played)
        return doubts + [_ASSUMED_NOT_WILD(level=level)] * (level in played)


def read_facts(position: Mapping[str, Any], usual_level: str, house: int) -> Facts:
    """Read each key on its own. `usual_level` counts where the position names none."""
    given = facts.filled_in(position)
    for key, value in given.items():
        if house & ROCKET and (word := _ROCKET_WORD.search(plain(str(value)))):
            raise NotationError(_WHICH_ROCKET(word=quote(word[0]), key=key))
    if "level" not in given and usual_level == "random":
        raise NotationError(_NO_LEVEL())
    level = read_level(given.get("level", usual_level))
    hand = read_hand(given.get("hand", ""), level, HAND)
    most = HAND_SIZE + ("order" in given)  # one who has had tribute holds 28 for a moment
    if len(hand) > most or not (hand or (given.get("history") and "hand" in position and "seat" in given)):
        raise IllegalError(facts.HAND_SIZE_WRONG(most=most, count=len(hand)))
    seat = read_seat(given["seat"], _SEAT) if "seat" in given else None
    beat = read_play(given.get("beat", ""), level, BEAT, house=house)
    if beat.kind >= TRIBUTE:
        raise IllegalError(_GIFT_TO_BEAT(typed=quote(given["beat"])))
    gone = in_order(read_cards(given.get("gone", ""), level, GONE), level)
    check_copies(gone, facts.in_field(GONE, given.get("gone")))
    others = [
        read_hand("" if plain(str(cards)).lower() in _NO_CARDS else cards, level, OTHER_HAND(number=number))
        for number, cards in enumerate(
            facts.split_hands(given["others"], (3,)) if "others" in given else [], 1
        )
    ]
    left = facts.read_left(given["left"], (3,)) if "left" in given else []
    facts.check_left_of_others(left, [*map(len, others)], given.get("left"))
    return Facts(
        typed=given,
        level=level,
        house=house,
        hand=hand,
        seat=seat,
        beat=beat,
        by=read_players(given["by"], "by", seat, 1)[0] if "by" in given else None,
        out=read_players(given["out"], "out", seat, 2) if "out" in given else [],
        left=left,
        gone=gone,
        others=others,
    )
