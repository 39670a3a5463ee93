"""Building a player's views from a position that a user gave, and refusing one that cannot happen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.core.errors import IllegalError, quote
from movewise.core.messages import Phrase
from movewise.core.notation import Knowledge, Position, Step
from movewise.games.doudizhu import history, rules
from movewise.games.doudizhu.codes import PACK
from movewise.games.doudizhu.facts import Facts, by_rank, read_facts
from movewise.games.doudizhu.guesses import read_without_history
from movewise.games.doudizhu.spelling import count_cards, write_cards

_CANNOT_BID = Phrase(
    "cannot_bid",
    "To bid, give 17 cards and the bids so far, and no bottom. After the bidding, add `role`.",
    "要叫分，请给出 17 张手牌和此前的叫分，不要填底牌。如果叫分已经结束，请填写 `role`。",
)
_BIDDING_GOES_ON = Phrase(
    "bidding_not_over",
    "Play starts only after three bids or a bid of 3, and the bids are {typed}. Give all the bids, or none.",
    "三家都叫过或有人叫 3 分之后才开始出牌，而叫分是 {typed}。请写出全部叫分，或者不填。",
)
_KEYS_OF_PLAY = ("role", "history", "beat", "by", "left", "gone", "others")


def read_position(position: Mapping[str, Any]) -> Position:
    """The position of the player whose `hand` it is."""
    facts = read_facts(position)
    if "bids" in position and not facts.typed.keys() & _KEYS_OF_PLAY:
        if _bidding_is_over(facts) or count_cards(facts.hand) != 17 or facts.bottom:
            raise IllegalError(_CANNOT_BID())
        return _before_bid(facts)
    _check_bids(facts)
    return history.read_with_history(facts) if "history" in position else read_without_history(facts)


def follow(position: Mapping[str, Any]) -> list[Step]:
    """Each move of the history, with the position before it."""
    facts = read_facts({"history": [], **position})
    _check_bids(facts)
    return history.follow(facts)


def _bidding_is_over(facts: Facts) -> bool:
    return 3 in facts.bids or len(facts.bids) == 3


def _check_bids(facts: Facts) -> None:
    if facts.bids and not _bidding_is_over(facts):
        raise IllegalError(_BIDDING_GOES_ON(typed=quote(facts.typed["bids"])))


def _before_bid(facts: Facts) -> Position:
    views, left = np.zeros(1, rules.VIEW), np.full(3, 17)
    views["hand"], views["seat"] = facts.hand, len(facts.bids)
    public = views[0]["public"]
    public["bids"] = facts.bids + [rules.NO_BID] * (3 - len(facts.bids))
    public["landlord"], public["left"] = rules.NOBODY, left
    return Position(
        views,
        knowledge=Knowledge(np.array(PACK - facts.hand), np.zeros(3, np.int64), left, left, ()),
        understood={"hand": write_cards(facts.hand), "bids": facts.bids},
        unseen=by_rank(PACK - facts.hand),
    )
