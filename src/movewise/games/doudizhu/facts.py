"""What a DouDizhu position says, key by key, before the keys are put together."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from movewise.core.cards import facts
from movewise.core.cards.words import BEAT, GONE, HAND, OTHER_HAND
from movewise.core.errors import IllegalError, quote
from movewise.core.messages import Message, Phrase
from movewise.games.doudizhu.calls import Opening, read_opening
from movewise.games.doudizhu.codes import RANKS
from movewise.games.doudizhu.roles import read_by, read_roles
from movewise.games.doudizhu.rules import DouDizhuRules
from movewise.games.doudizhu.spelling import Play, count_cards, counts_of, read_any_play, read_cards

_BOTTOM = Phrase("the_bottom", "The bottom", "底牌")()
_BOTTOM_SIZE = Phrase(
    "bad_bottom_size",
    "The bottom is 3 cards, not {count}: {typed}.",
    "底牌应当是 3 张，而 {typed} 是 {count} 张。",
)
_WRONG_BOTTOM = Phrase(
    "bottom_not_landlords",
    "The bottom cannot be {typed}: the landlord did not have those cards.",
    "底牌不可能是 {typed}：地主没有这些牌。",
)
_ODD_PLAY = Phrase(
    "assumed_odd_play",
    "Our rules lack the play {cards}. It is answered as if it were {like}.",
    "我们的规则里没有 {cards} 这种牌型，按 {like} 来应对。",
)


@dataclass(frozen=True)
class Facts:
    typed: Mapping[str, Any]
    hand: int
    roles: tuple[int, ...]  # those that the player may have
    opening: Opening
    bottom: int
    beat: Play
    by: str | None
    left: list[int | None]  # from the next player; empty if nothing was told
    gone: int
    others: list[int]  # from the next player; one hand in a two-handed puzzle

    @property
    def landlord(self) -> int:
        """The landlord's seat. The first bidder has seat 0, and so has a landlord without bids."""
        return self.opening.landlord

    def wrong_bottom(self) -> IllegalError:
        return IllegalError(_WRONG_BOTTOM(typed=quote(self.typed["bottom"])))


def read_facts(position: Mapping[str, Any], rules: DouDizhuRules) -> Facts:
    """Read each key on its own."""
    given = facts.filled_in(position)
    hand, bottom = read_cards(given.get("hand", ""), HAND), read_cards(given.get("bottom", ""), _BOTTOM)
    if not 1 <= count_cards(hand) <= 20:
        raise IllegalError(facts.HAND_SIZE_WRONG(most=20, count=count_cards(hand)))
    if count_cards(bottom) not in (0, 3):
        raise IllegalError(_BOTTOM_SIZE(count=count_cards(bottom), typed=quote(given["bottom"])))
    roles = read_roles(given["role"]) if "role" in given else (0, 1, 2)
    hands = facts.split_hands(given["others"], (1, 2)) if "others" in given else []
    others = [read_cards(cards, OTHER_HAND(number=number)) for number, cards in enumerate(hands, 1)]
    left = facts.read_left(given["left"], (len(others) or 2,)) if "left" in given else []
    facts.check_left_of_others(left, [*map(count_cards, others)], given.get("left"))
    return Facts(
        typed=given,
        hand=hand,
        roles=roles,
        opening=read_opening(given, rules),
        bottom=bottom,
        beat=read_any_play(given.get("beat", ""), BEAT),
        by=read_by(given["by"], roles) if "by" in given else None,
        left=left if any(told is not None for told in left) else [],
        gone=read_cards(given.get("gone", ""), GONE),
        others=others,
    )


def by_rank(cards: int) -> dict[str, int]:
    """The count of each rank that is there."""
    return {rank: count for rank, count in zip(RANKS, counts_of(cards), strict=True) if count}


def odd_play(play: Play, like: str) -> Message:
    return _ODD_PLAY(cards=str(play), like=like)
