"""Roles and bids as people type them."""

import re

from movewise.core.cards.words import words_of
from movewise.core.errors import IllegalError, NotationError, quote, unknown
from movewise.core.messages import Phrase
from movewise.core.text import plain

ROLES = ("landlord", "down", "up")
FULL_HANDS = (20, 17, 17)  # by role
ROLE_NAMES = (
    Phrase("the_landlord", "landlord", "地主")(),
    Phrase("the_down", "down", "地主下家")(),
    Phrase("the_up", "up", "地主上家")(),
)
_NAMES = {
    "landlord": "地主 庄家 庄 dizhu lord",
    "down": "下家 地主下家 地主的下家 landlorddown peasantdown farmerdown 农民下家 下家农民",
    "up": "上家 地主上家 地主的上家 landlordup peasantup farmerup 农民上家 上家农民 门板 顶家",
    "peasant": "农民 農民 farmer nongmin",
    "next": "我的下家 我下家",
    "previous": "prev 我的上家 我上家",
    "partner": "队友 对家 同伴 搭档 teammate",
}
_MEANINGS = {word: name for name, words in _NAMES.items() for word in (name, *words.split())}
_NO_BID = re.compile("pass|nobid|no|p|不叫|不要|不出|过|不")
_BID = re.compile(r"(?:bid|叫)?([0-9]{1,3})(?:分|points?)?")
_NUMERALS = str.maketrans("零一二两三", "01223")

_UNCLEAR_BY = Phrase(
    "unclear_by",
    "`by` is {typed}, which may be counted from you or from the landlord. Write landlord, down or up.",
    "`by` 是 {typed}，可能是你的上下家，也可能是地主的上下家。请写 地主、地主下家 或 地主上家。",
)
_NOT_BIDS = Phrase(
    "not_bids",
    "The bids must be whole numbers from 0 to 3, in the order in which they were made, not {typed}.",
    "叫分应当是按先后顺序写的 0 到 3 的整数，而不是 {typed}。",
)
_TOO_MANY_BIDS = Phrase(
    "too_many_bids",
    "There are too many bids in {typed}: each player bids once, and a 3 ends the bidding.",
    "叫分 {typed} 太多了：每人只叫一次，叫 3 分后叫分结束。",
)
_LOW_BID = Phrase(
    "bid_not_allowed",
    "In {typed}, a bid of {bid} is not allowed there: bid 0, or higher than before and at most 3.",
    "叫分 {typed} 里的 {bid} 分不合规则：要么不叫，要么比前面的高，最高 3 分。",
)
_ALL_PASSED = Phrase(
    "all_passed",
    "The bids {typed} are three passes, which mean a new deal. Give the new hand, with no bids yet.",
    "叫分 {typed} 是三家都不叫，要重新发牌。请填写新的手牌，叫分留空。",
)


def name_of(typed: object) -> str | None:
    """What a player is called, in our own word: a role, `peasant`, `next`, `previous` or `partner`."""
    return _MEANINGS.get("".join(words_of(plain(str(typed)).lower())).removeprefix("我是"))


def read_roles(typed: object) -> tuple[int, ...]:
    """The roles that the player may have. A peasant may be either of two."""
    name = name_of(typed)
    if name == "peasant":
        return 1, 2
    if name not in ROLES:
        raise unknown("role", str(typed), ROLES)
    return (ROLES.index(name),)


def read_by(typed: object, roles: tuple[int, ...]) -> str:
    """Who made the move to beat. People count 上家 and 下家 from themselves as well as from the landlord."""
    if (name := name_of(typed)) is None:
        raise unknown("role", str(typed), ROLES)
    if from_player := {"下家": "next", "上家": "previous"}.get(plain(str(typed))):
        if len(roles) == 1 and steps_to(name, roles[0]) not in ((), steps_to(from_player, roles[0])):
            raise NotationError(_UNCLEAR_BY(typed=quote(typed)))
        return from_player
    return name


def steps_to(name: str | None, role: int) -> tuple[int, ...]:
    """How many seats on from a player of this role the other player of that name may sit."""
    named = {
        None: (0, 1, 2),
        "next": ((role + 1) % 3,),
        "previous": ((role + 2) % 3,),
        "peasant": (1, 2),
        "partner": (1, 2) if role else (),
    }
    roles = (ROLES.index(name),) if name in ROLES else named[name]
    return tuple(step for step in (1, 2) if (role + step) % 3 in roles)


def read_bid(word: str) -> int | None:
    """One bid, such as `bid 1`, 叫1分 or 不叫."""
    word = "".join(plain(word).lower().translate(_NUMERALS).split())
    return 0 if _NO_BID.fullmatch(word) else int(match[1]) if (match := _BID.fullmatch(word)) else None


def read_bids(typed: object) -> list[int]:
    """The bids so far, with 0 for a pass."""
    if isinstance(typed, str) and not re.search(r"-\s*\d|\d\.\d", text := plain(typed).lower()):
        text = re.sub("不叫|不要|不出|过|分|no bid", r"\g<0>,", text).replace("no bid", "0")
        items: list[object] = [word for word in words_of(text) if word not in ("bid", "叫", "分")]
    else:
        items = list(typed) if isinstance(typed, list | tuple) else [typed]
    bids: list[int] = []
    for item in items:
        if (bid := read_bid(str(item).removesuffix(".0"))) is None:
            raise NotationError(_NOT_BIDS(typed=quote(typed)))
        if len(bids) == 3 or 3 in bids:
            raise IllegalError(_TOO_MANY_BIDS(typed=quote(typed)))
        if bid != 0 and not max([0, *bids]) < bid <= 3:
            raise IllegalError(_LOW_BID(typed=quote(typed), bid=bid))
        bids.append(bid)
    if bids == [0, 0, 0]:
        raise IllegalError(_ALL_PASSED(typed=quote(typed)))
    return bids
