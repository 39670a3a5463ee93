"""The calls of `auction=rob` and the doubles of `doubling=true`, as people type them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from movewise.core.arrays import Record
from movewise.core.cards.words import words_of
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.text import plain
from movewise.games.doudizhu import auction
from movewise.games.doudizhu.codes import BID, CALL, DECLINE, DOUBLE, ROB, STAY
from movewise.games.doudizhu.roles import read_bids
from movewise.games.doudizhu.rules import PUBLIC, DouDizhuRules
from movewise.games.doudizhu.spelling import write_move

# Longer words come first, so that 不抢 is never read as 不 and 抢.
_WORDS = {
    DECLINE: "decline|nocall|norob|不叫地主|不[抢搶]地主|不叫|不[抢搶]",
    STAY: "stay|nodouble|不加倍|不加",
    CALL: "call|叫地主|叫牌|叫(?![0-9一二两三])",
    ROB: "rob|[我再]?[抢搶](?:地主)?",
    DOUBLE: "double|加倍",
}
_NO = "pass|no|不要|不出|过"  # a decline in the auction, and a stay in the doubling
_WORD = re.compile("|".join(f"({words})" for words in (*_WORDS.values(), _NO)))

_NOT_CALLS = Phrase(
    "not_calls",
    "Under auction=rob, `bids` takes the words call, rob and decline, in the order said, not {typed}.",
    "抢地主规则下，`bids` 应当按先后顺序写 叫地主、抢、不叫、不抢，而不是 {typed}。",
)
_NOT_DOUBLES = Phrase(
    "not_doubles",
    "`doubles` takes the words double and stay, for down, up and then the landlord, not {typed}.",
    "`doubles` 应当按地主下家、地主上家、地主的顺序写 加倍 或 不加倍，而不是 {typed}。",
)
_CALL_NOT_ALLOWED = Phrase(
    "call_not_allowed",
    "In {typed}, word {number} cannot be said there. The choices are: {choices}.",
    "{typed} 的第 {number} 项不合规则。那时只能选：{choices}。",
)
_TOO_MANY_CALLS = Phrase(
    "too_many_calls",
    "In {typed}, the auction is over after word {number}. A player who declined is not asked again.",
    "{typed} 在第 {number} 项之后抢地主就结束了。说过“不叫”的玩家不会再被问到。",
)
_ALL_DECLINED = Phrase(
    "all_declined",
    "In {typed} all three decline, which means a new deal. Give the new hand, with no `bids` yet.",
    "{typed} 是三家都不叫，要重新发牌。请填写新的手牌，`bids` 留空。",
)
_NEEDS_RULE = Phrase(
    "calls_need_rule",
    "{typed} belongs to a rule that is not in force. Choose the rule {rule}.",
    "{typed} 属于当前没有启用的规则。请启用规则 {rule}。",
)
_DOUBLES_TOO_EARLY = Phrase(
    "doubles_before_auction",
    "The doubling comes after the auction. With {typed}, give all the `bids` too.",
    "加倍在确定地主之后。填写 {typed} 时，请同时写出完整的 `bids`。",
)
_DOUBLES_TWICE = Phrase(
    "doubles_twice",
    "`bids` has doubles at its end, and `doubles` is {typed}. Give them in one place.",
    "`bids` 的末尾已经有加倍，`doubles` 又是 {typed}。请只写在一处。",
)


class Opening(NamedTuple):
    """All that was said in a deal before its first play. The first to speak has seat 0."""

    bids: list[int]  # the codes of the auction's moves
    doubles: list[int]
    public: Record  # with the fields of the auction and of the doubling
    speaker: int | None  # the seat that bids next; None once the auction is over

    @property
    def landlord(self) -> int:
        """Without bids, the landlord has seat 0."""
        return int(auction.highest_bidder(self.public)) if self.bids else 0

    def understood(self) -> dict[str, Any]:
        """The keys of a position, where they are not empty."""
        said = {"bids": write_bids(self.bids), "doubles": write_bids(self.doubles)}
        return {key: words for key, words in said.items() if words}

    def tell(self, public: Record, landlord: int) -> None:
        """Write it into what everyone knows, turned so that `landlord` is the seat that won the auction."""
        turned = (landlord - self.landlord) % 3
        public["bids"], public["robbing"] = np.roll(self.public["bids"], turned), self.public["robbing"]
        if self.doubles:
            public["doubling"] = self.public["doubling"]
            for step, move in enumerate(self.doubles, 1):
                public["doubles"] |= (move == DOUBLE) << (landlord + step) % 3


def read_call(text: str) -> int | None:
    """The code of one call or double, if the text is that."""
    word = _WORD.fullmatch(_letters(text))
    return _code(word) if word else None


def read_opening(position: Mapping[str, Any], rules: DouDizhuRules) -> Opening:
    """Read the keys `bids` and `doubles`. People also write the doubles at the end of the bids."""
    typed, typed_doubles = position.get("bids", []), position.get("doubles", [])
    said, later = _split_doubles(typed)
    if later and typed_doubles:
        raise NotationError(_DOUBLES_TWICE(typed=quote(typed_doubles)))
    public = np.zeros(1, PUBLIC)[0]
    public["bids"], public["landlord"] = auction.NO_BID, auction.NOBODY
    bids = _read_calls(said) if rules.auction == "rob" else _read_points(said)
    public["robbing"] = rules.auction == "rob" and bool(bids)
    speaker = _say_bids(public, bids, said)
    doubles = _read_doubles(later or typed_doubles, rules)
    if doubles and speaker is not None:
        raise IllegalError(_DOUBLES_TOO_EARLY(typed=quote(later or typed_doubles)))
    public["doubling"] = auction.ASK_DOWN + len(doubles)
    return Opening(bids, doubles, public, speaker)


def write_bids(moves: list[int]) -> list[int | str]:
    """A bid of points as its number, and a call or a double as its word."""
    return [move - BID if move < DECLINE else write_move(move) for move in moves]


def speakers(bids: list[int], doubles: list[int], landlord: int) -> list[int]:
    """The seat that made each move of the auction, and then each of the doubling."""
    bidders = [turn if turn < 3 else bids.index(CALL) for turn in range(len(bids))]
    return [*bidders, *((landlord + 1 + turn) % 3 for turn in range(len(doubles)))]


def bids_said(public: Record) -> list[int]:
    """The moves of this deal's auction so far, from what everyone knows."""
    claims = [claim for claim in public["bids"].tolist() if claim != auction.NO_BID]
    if not public["robbing"]:
        return [BID + claim for claim in claims]
    moves = [CALL if claim == auction.ROBBED_BACK else DECLINE + claim for claim in claims]
    if public["landlord"] != auction.NOBODY and ROB in moves:  # then the caller had the last word
        moves.append(ROB if auction.ROBBED_BACK in claims else DECLINE)
    return moves


def doubles_said(public: Record) -> list[int]:
    """The moves of the doubling so far, from `down`."""
    answered = max(0, int(public["doubling"]) - auction.ASK_DOWN)
    seats = [(int(public["landlord"]) + step) % 3 for step in range(1, answered + 1)]
    return [DOUBLE if public["doubles"] >> seat & 1 else STAY for seat in seats]


def _letters(typed: object) -> str:
    text = " ".join(map(str, typed)) if isinstance(typed, list | tuple) else str(typed)
    return "".join(words_of(re.sub("->|→|>|-", " ", plain(text).lower())))


def _code(word: re.Match[str]) -> int | None:
    """None for a plain "no", whose meaning depends on the question."""
    return [*_WORDS, None][(word.lastindex or 0) - 1]


def _codes(typed: object) -> list[int | None] | None:
    """The code of each word, or None if the text has anything else."""
    text = _letters(typed)
    words = list(_WORD.finditer(text))
    return [_code(word) for word in words] if "".join(word[0] for word in words) == text else None


def _split_doubles(typed: object) -> tuple[object, object]:
    """The auction, and what follows it from the first word of the doubling."""
    first = re.compile(f"no double|{_WORDS[STAY]}|{_WORDS[DOUBLE]}", re.IGNORECASE)
    if isinstance(typed, list | tuple):
        place = next((i for i, item in enumerate(typed) if first.search(str(item))), len(typed))
        return typed[:place], typed[place:]
    if isinstance(typed, str) and (word := first.search(typed)):
        return typed[: word.start()], typed[word.start() :]
    return typed, []


def _read_points(typed: object) -> list[int]:
    if {CALL, ROB} & {*(_codes(typed) or ())} or re.search("decline|[抢搶]", _letters(typed)):
        raise NotationError(_NEEDS_RULE(typed=quote(typed), rule="auction=rob"))
    return [BID + bid for bid in read_bids(typed)]


def _read_calls(typed: object) -> list[int]:
    codes = _codes(typed)
    if codes is None:
        raise NotationError(_NOT_CALLS(typed=quote(typed)))
    return [code or DECLINE for code in codes]


def _read_doubles(typed: object, rules: DouDizhuRules) -> list[int]:
    codes = _codes(typed)
    if codes != [] and not rules.doubling:
        raise NotationError(_NEEDS_RULE(typed=quote(typed), rule="doubling=true"))
    if codes is None or len(codes) > 3 or not {*codes} <= {STAY, DOUBLE, None}:
        raise NotationError(_NOT_DOUBLES(typed=quote(typed)))
    return [code or STAY for code in codes]


def _say_bids(public: Record, bids: list[int], typed: object) -> int | None:
    """Play the auction by the rules, and return who speaks next."""
    seat, legal = 0, np.empty(4, np.int64)
    for number, move in enumerate(bids, 1):
        if seat == auction.SETTLED:
            raise IllegalError(_TOO_MANY_CALLS(typed=quote(typed), number=number - 1))
        allowed = legal[: auction.add_bids(public, legal, 0)].tolist()
        if move not in allowed:
            choices = ", ".join(map(write_move, allowed))
            raise IllegalError(_CALL_NOT_ALLOWED(typed=quote(typed), number=number, choices=choices))
        if (seat := auction.note_bid(public, seat, move)) == auction.REDEAL:
            raise IllegalError(_ALL_DECLINED(typed=quote(typed)))
    return None if seat == auction.SETTLED else seat
