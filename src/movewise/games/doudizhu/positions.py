"""Building a player's views from a position that a user gave, and refusing one that cannot happen."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from movewise.core.errors import IllegalError, quote
from movewise.core.messages import Phrase
from movewise.core.notation import Knowledge, Position, Step
from movewise.games.doudizhu import history, rules
from movewise.games.doudizhu.auction import ASK_DOWN
from movewise.games.doudizhu.codes import PACK
from movewise.games.doudizhu.facts import Facts, by_rank, read_facts
from movewise.games.doudizhu.guesses import read_without_history
from movewise.games.doudizhu.roles import FULL_HANDS, ROLE_NAMES
from movewise.games.doudizhu.rules import DouDizhuRules
from movewise.games.doudizhu.spelling import count_cards, write_cards

_CANNOT_BID = Phrase(
    "cannot_bid",
    "To bid, give 17 cards and the bids so far, and no bottom. After the bidding, add `role`.",
    "要叫分，请给出 17 张手牌和此前的叫分，不要填底牌。如果叫分已经结束，请填写 `role`。",
)
_BIDDING_GOES_ON = Phrase(
    "bidding_not_over",
    "Play starts only when the auction is over: after three bids or a bid of 3, or the last rob or decline. "
    "The bids are {typed}. Give all the bids, or none.",
    "确定地主之后才开始出牌，而 {typed} 还没有叫完。请写出全部叫分，或者不填。",
)
_DOUBLING_GOES_ON = Phrase(
    "doubling_not_over",
    "Play starts only when all three have said double or stay. Give all three `doubles`, or none.",
    "三家都表示过是否加倍之后才开始出牌。请在 `doubles` 里写全三家，或者不填。",
)
_NOT_ASKED = Phrase(
    "not_asked_to_double",
    "It is {role}'s turn to double, with {count} cards. Down speaks first, then up, then the landlord. "
    "Give in `doubles` what was said before your turn.",
    "现在轮到{role}决定是否加倍，应有 {count} 张牌。顺序是地主下家、地主上家、地主。"
    "请在 `doubles` 里写出你之前各家的选择。",
)
_KEYS_OF_PLAY = ("history", "beat", "by", "left", "gone", "others")
_USUAL_RULES = DouDizhuRules()


def read_position(position: Mapping[str, Any], chosen: DouDizhuRules = _USUAL_RULES) -> Position:
    """The position of the player whose `hand` it is."""
    facts = read_facts(position, chosen)
    if not facts.typed.keys() & _KEYS_OF_PLAY:
        if chosen.doubling and _asks_for_double(facts):
            return _before_double(facts)
        if "bids" in position and "role" not in facts.typed:
            return _before_bid(facts, chosen)
    _check_opening(facts)
    return history.read_with_history(facts) if "history" in position else read_without_history(facts)


def follow(position: Mapping[str, Any], chosen: DouDizhuRules = _USUAL_RULES) -> list[Step]:
    """Each move of the history, with the position before it."""
    facts = read_facts({"history": [], **position}, chosen)
    _check_opening(facts)
    return history.follow(facts)


def _check_opening(facts: Facts) -> None:
    if facts.opening.bids and facts.opening.speaker is not None:
        raise IllegalError(_BIDDING_GOES_ON(typed=quote(facts.typed["bids"])))
    if len(facts.opening.doubles) in (1, 2):
        raise IllegalError(_DOUBLING_GOES_ON())


def _before_bid(facts: Facts, chosen: DouDizhuRules) -> Position:
    opening = facts.opening
    if opening.speaker is None or count_cards(facts.hand) != 17 or facts.bottom:
        raise IllegalError(_CANNOT_BID())
    views, left = np.zeros(1, rules.VIEW), np.full(3, 17)
    views["hand"], views["seat"] = facts.hand, opening.speaker
    public = views[0]["public"]
    public["bids"], public["landlord"], public["left"] = opening.public["bids"], rules.NOBODY, left
    public["robbing"], public["doubling"] = chosen.auction == "rob", ASK_DOWN * chosen.doubling
    return Position(
        views,
        knowledge=Knowledge(np.array(PACK - facts.hand), np.zeros(3, np.int64), left, left, ()),
        understood={"hand": write_cards(facts.hand), "bids": [], **opening.understood()},
        unseen=by_rank(PACK - facts.hand),
    )


def _asks_for_double(facts: Facts) -> bool:
    """Whether a position that says nothing of the play stands between the auction and the first lead."""
    opening = facts.opening
    if opening.speaker is not None or len(opening.doubles) == 3:
        return False
    unplayed_peasant = 0 not in facts.roles and count_cards(facts.hand) == 17
    return bool(opening.doubles) or "role" not in facts.typed or unplayed_peasant


def _before_double(facts: Facts) -> Position:
    role = (len(facts.opening.doubles) + 1) % 3
    size = count_cards(facts.hand)
    if role not in facts.roles or (size != 17 if role else size not in (20, 20 - count_cards(facts.bottom))):
        raise IllegalError(_NOT_ASKED(role=ROLE_NAMES[role], count=FULL_HANDS[role]))
    found = history.read_with_history(replace(facts, typed={**facts.typed, "history": []}, roles=(role,)))
    found.views["public"]["doubling"] = facts.opening.public["doubling"]
    understood = {key: value for key, value in found.understood.items() if key != "history"}
    return replace(found, mover=None, turn=None, understood=understood)
