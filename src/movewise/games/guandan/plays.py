"""Reading one move: what it declares, which cards it has, and which combination those are."""

import functools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from movewise.core.cards.facts import DOES_NOT_BEAT, in_field
from movewise.core.cards.words import MOVE, What, is_pass, text_of, words_of
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.text import plain
from movewise.games.guandan import codes
from movewise.games.guandan.cards import (
    PACK,
    Cards,
    check_copies,
    check_suits,
    read_cards,
    suitless,
    wild_at,
)
from movewise.games.guandan.codes import BOMB, FLUSH, KINDS, KINGS, LEVELS, PASS, RANKS, STRAIGHT, TRIBUTE
from movewise.games.guandan.spelling import WILD_MARK, house_rule_of, move_cards, readings, write_name
from movewise.games.guandan.state import LONG_SEQUENCES, RETURN_ANY, ROCKET
from movewise.games.guandan.suits import fill_suits, natural_suits

_NOT_A_PLAY = Phrase(
    "not_a_combination_at_level",
    "{what}, {typed}, is not a combination at level {level}. It was read as {cards}.",
    "{what} {typed} 在打 {level} 时不是能出的牌型。它被读作 {cards}。",
)
_WHICH_READING = Phrase(
    "which_reading",
    "{what}, {typed}, can be {names}. Say which, as in {example}.",
    "{what} {typed} 可以是 {names}。请写明是哪一种，例如 {example}。",
)
_NOT_AS_DECLARED = Phrase(
    "not_as_declared",
    "{what}, {typed}, is not {declared}. It can be {names}.",
    "{what} {typed} 不是 {declared}。它可以是 {names}。",
)
_OR = Phrase("one_or_other", "{one} or {other}", "{one} 或 {other}")
_UNKNOWN_TYPE = Phrase(
    "unknown_type",
    "{what} has the type {typed}. The types are {types}.",
    "{what}的牌型 {typed} 无法识别。牌型有：{types}。",
)
_BAD_GIFT = Phrase(
    "bad_gift",
    "{what}, {typed}, must give one card that is not wild.",
    "{what} {typed} 应当是一张牌，而且不能是逢人配。",
)
_NEEDS_RULE = Phrase(
    "needs_house_rule",
    "{what}, {typed}, is not a combination under these rules. It needs the house rule {rule}=true.",
    "{what} {typed} 在当前规则下不是能出的牌型，需要地方规则 {rule}=true。",
)
_RULE_NAMES = {LONG_SEQUENCES: "long_sequences", ROCKET: "rocket"}
_NAMES = {
    PASS: "过",
    codes.SINGLE: "单张",
    codes.PAIR: "对子",
    codes.TRIPS: "三张 三同张",
    codes.FULL_HOUSE: "三带二 三带对 三带一对 FULLHOUSE 夯",
    STRAIGHT: "顺子 順子 单顺 杂顺 杂花顺",
    codes.TUBE: "三连对 连对 木板 姐妹对 TUBE",
    codes.PLATE: "钢板 二连三 三顺 飞机 PLATE",
    BOMB: "炸弹 炸彈 炸",
    FLUSH: "同花顺 同花順 同花 FLUSH",
    KINGS: "天王炸 ROCKET",
    TRIBUTE: "进贡 上贡 進貢 贡",
    codes.BACK: "还贡 回贡 還貢 还 RETURN",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in (KINDS[kind].upper(), *names.split())}
_NAME = "|".join(sorted(_KINDS, key=len, reverse=True))
_SPACED_NAME = re.compile(r"(STRAIGHT|FULL|THREE|TWO|FOUR)[ _-](FLUSH|HOUSE|PAIR|TRIPS|KINGS)\b")
_NAME_FIRST = re.compile(rf"""[\s\["']*({_NAME})(.*)""", re.DOTALL)
_NAME_LATER = re.compile(f"({_NAME})")
_KEYED = re.compile(r"""[\s,"']*(10|[2-9TJQKABR]|JOKER|TRIBUTE|BACK)(\s*:|[\s,"'\[]+)(.+)""", re.DOTALL)


class Play(NamedTuple):
    """A move as far as it is known."""

    move: int  # with any suits where none were given
    cards: Cards  # in the order in which they are written, some perhaps without a suit
    text: str

    @property
    def kind(self) -> int:
        return codes.kind_of(self.move)

    def with_suits(self, cards: Cards, level: int) -> int:
        """The move's code, if these were its cards."""
        if cards == self.cards:
            return self.move
        if self.kind >= TRIBUTE:
            return _gift(self.kind, cards[0], level)
        name = write_name(self.move)
        return next((move for move in readings(cards, level) if write_name(move) == name), self.move)


NO_PLAY = Play(PASS, (), "pass")


class _Declared(NamedTuple):
    kind: int | None
    key: str | None
    cards: Cards

    def allows(self, move: int) -> bool:
        return self.kind in (None, codes.kind_of(move)) and self.key in (None, RANKS[codes.key_of(move)])


def read_move(text: str) -> int:
    """The move that `write_move` wrote. Only the marked cards are wild."""
    marked = re.search(r"H([2-9TJQKA])\*", plain(text).upper())
    unused = [rank for rank in LEVELS if f"H{rank}" not in plain(text).upper()] or LEVELS
    return read_action(text, LEVELS.index(marked[1] if marked else unused[0]), MOVE)


def read_action(action: object, level: int, what: What) -> int:
    """The code of a move that is given with all its suits, under any house rules."""
    play = read_play(action, level, what, house=LONG_SEQUENCES | ROCKET | RETURN_ANY)
    check_suits(play.cards, what, action)
    return play.move


def read_play(typed: object, level: int, what: What, top: Play | None = None, house: int = 0) -> Play:
    """A move from `[type, key, cards]`, from its text, or from its cards alone if they have one reading.

    With `top` it is a move of a history: a reading must beat that, and may need a rule that `house` lacks.
    """
    declared = _read_declared(typed, level, what)
    cards, named = declared.cards, {"what": what, "typed": quote(typed)}
    if declared.kind in (None, PASS) and not cards:
        return NO_PLAY
    check_copies(cards, in_field(what, typed))
    if declared.kind in (TRIBUTE, codes.BACK):
        wild = cards == (wild_at(level),)
        if len(cards) != 1 or (wild and not (declared.kind == codes.BACK and house & RETURN_ANY)):
            raise IllegalError(_BAD_GIFT(**named))
        text = f"{KINDS[declared.kind]}: {cards[0]}{WILD_MARK * wild}"
        return Play(_gift(declared.kind, cards[0], level), cards, text)
    tiers = _readings(cards, level, declared.kind == FLUSH)
    allowed = [[play for play in plays if declared.allows(play.move)] for plays in tiers]
    beating = ([p for p in plays if not top or codes.beats(p.move, top.move, level)] for plays in allowed)
    fitting = next(filter(None, beating), [])
    if fitting and (lacking := house_rule_of(fitting[0].move) & ~house):
        if not top:
            raise IllegalError(_NEEDS_RULE(rule=_RULE_NAMES[lacking], **named))
        return fitting[0]  # under our rules the same bombs beat each reading
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        texts = [play.text for play in fitting]
        raise NotationError(
            _WHICH_READING(names=_names(fitting), example=repr(texts[0]), readings=texts, **named)
        )
    if top and any(allowed):
        raise IllegalError(DOES_NOT_BEAT(top=repr(top.text), **named))
    if possible := next(filter(None, tiers), None):
        name = f"{KINDS[declared.kind or PASS]} {declared.key or ''}".strip()
        raise IllegalError(_NOT_AS_DECLARED(declared=repr(name), names=_names(possible), **named))
    raise IllegalError(_NOT_A_PLAY(level=RANKS[level], cards=" ".join(cards[:15]) or "-", **named))


def _names(plays: Sequence[Play]) -> object:
    names: list[object] = [write_name(play.move) for play in plays]
    return functools.reduce(lambda one, other: _OR(one=one, other=other), names)


def _read_declared(typed: object, level: int, what: What) -> _Declared:
    """The type and the key, where they are given, and the cards."""
    if isinstance(typed, list | tuple) and len(typed) == 3 and isinstance(typed[0], str):
        kind = _KINDS.get(plain(typed[0]).upper())
        if kind == PASS:
            return _Declared(PASS, None, ())
        if kind is not None:
            return _declare(kind, text_of(typed[1], what), read_cards(typed[2], level, what, play=True))
        if isinstance(typed[2], list | tuple):
            raise NotationError(_UNKNOWN_TYPE(what=what, typed=quote(typed[0]), types=", ".join(KINDS)))
    text = _SPACED_NAME.sub(r"\1\2", text_of(typed, what).upper())
    if all(is_pass(word, what) for word in words_of(text)):
        return _Declared(PASS, None, ())
    if (first := _NAME_FIRST.fullmatch(text)) and (
        declared := _after_name(_KINDS[first[1]], first[2], level)
    ):
        return declared
    # The reader knows most names, and what they say of the cards: 对子8, 连对345, 三张8带对9.
    kinds = [_KINDS[name] for name in _NAME_LATER.findall(text)]
    kind = kinds[0] if len(kinds) == 1 and codes.TRIPS < kinds[0] < TRIBUTE else None
    return _declare(kind, "", read_cards(typed, level, what, play=True))


def _after_name(kind: int, text: str, level: int) -> _Declared | None:
    """What follows a type's name, if that is simply its cards, with or without its key."""

    def cards_of(part: str) -> Cards:
        try:
            return read_cards(part, level, MOVE, play=True)
        except NotationError:
            return ()

    def enough(cards: Cards) -> bool:
        return len(cards) == codes.SIZES[kind] or (
            STRAIGHT <= kind <= BOMB and len(cards) > codes.SIZES[kind]
        )

    if kind == PASS:
        return None
    # Without a colon, the first 8 of "Bomb 8 8 8 8 8" is a card, and that of "Bomb 8 S8 H8 C8 D8" the key.
    keyed = _KEYED.fullmatch(text)
    if (
        keyed
        and (cards := cards_of(keyed[3]))
        and (":" in keyed[2] or (enough(cards) and not suitless(cards)))
    ):
        return _declare(kind, keyed[1], cards)
    cards = cards_of(text)
    if kind <= codes.TRIPS and ("带" in text or len({*suitless(cards)}) > 1):  # 三张8带33 has three 8s
        return None
    return _declare(kind, "", cards) if enough(cards) or (cards and kind >= TRIBUTE) else None


def _declare(kind: int | None, key: str, cards: Cards) -> _Declared:
    key = key.upper().replace("10", "T")
    if kind in (BOMB, KINGS) and cards and {*cards} <= {"SB", "HR"}:
        kind, key = KINGS, "R" if key in ("JOKER", "B") else key
    return _Declared(kind, key or None, cards)


def _gift(kind: int, card: str, level: int) -> int:
    shape = codes.shape_of(kind, RANKS.index(card[-1]), 1, 0)
    if card == wild_at(level):
        return codes.with_wilds(shape, 1, level)
    suit = codes.SUITS.index(card[0]) if len(card) == 2 else codes.SPADES
    return codes.with_part(shape, 0, codes.one_card(suit))


@functools.lru_cache(1 << 12)
def _readings(cards: Cards, level: int, flush: bool) -> list[list[Play]]:
    """The plays that the cards can be: first if no level card without a suit is wild, then one, then two.

    Cards without any suit are a straight flush only if `flush` says so.
    """
    tiers, rank, wild = [], RANKS[level], wild_at(level)
    for wilds in range(min(cards.count(rank), 2 - cards.count(wild)) + 1):
        known = tuple((Counter(cards) - Counter(rank * wilds)).elements()) + (wild,) * wilds
        kinds = [STRAIGHT] + [FLUSH] * (flush or len(natural_suits(known, level)) == 1)
        plays: dict[str, Play] = {}
        for kind in kinds[: 1 + (len(cards) == 5)]:
            for filled in fill_suits([(kind, known)], PACK - Counter(known), level, len) or ():
                for move in readings(filled, level):
                    plays.setdefault(write_name(move), _play(move, known, wild))
        tiers.append([*plays.values()])
    return tiers


def _play(move: int, known: Cards, wild: str) -> Play:
    """The play of a move, which shows only the suits that are known."""
    named, cards = Counter(known), []
    for card in move_cards(move):
        cards.append(card if named[card] > 0 else card[1])
        named[card] -= 1
    marked = " ".join(card + WILD_MARK * (card == wild) for card in cards)
    return Play(move, tuple(cards), f"{write_name(move)}: {marked}")
