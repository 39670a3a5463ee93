"""Players as people name them: by seat, or as seen from the player."""

import re

from movewise.core.cards.words import What, text_of, words_of
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.messages import Phrase
from movewise.core.text import plain

PLAYERS = ("you", "next", "partner", "previous")  # by how many seats on from the player they sit
_NAMES = (
    "me 我 自己 本家",
    "下家 我的下家 我下家",
    "teammate 对家 對家 对门 队友 搭档 同伴",
    "prev 上家 我的上家 我上家",
)
_STEPS = {word: step for step, names in enumerate(_NAMES) for word in (PLAYERS[step], *names.split())}
NAME = "|".join(word + "(?![a-z])" * word.isascii() for word in sorted(_STEPS, key=len, reverse=True))
SEAT = r"(?:seat|player|座位|玩家)? ?([0-9]+)(?:\.0)?(?:号位?|位)?"

_BAD_SEAT = Phrase(
    "bad_seat", "{what} must be 0, 1, 2 or 3, not {typed}.", "{what}应当是 0、1、2 或 3，而不是 {typed}。"
)
_BAD_PLAYER = Phrase(
    "bad_player",
    "`{key}` must name next, partner or previous, not {typed}.",
    "`{key}` 应当填 下家、对家 或 上家，而不是 {typed}。",
)
_ORDER = Phrase("the_order", "The order", "上一副的名次")()
_BAD_ORDER = Phrase(
    "bad_order",
    "The order must name each of the seats 0 to 3 once, not {typed}.",
    "上一副的名次应当把座位 0 到 3 各写一次，而不是 {typed}。",
)


def read_seat(typed: object, what: What) -> int:
    """A seat by its number."""
    match = re.fullmatch(SEAT, plain(str(typed)).lower())
    if not match or match[1] not in ("0", "1", "2", "3"):
        raise IllegalError(_BAD_SEAT(what=what, typed=quote(typed)))
    return int(match[1])


def steps_to(name: object) -> int | None:
    """How many seats on the player of this name sits. None if it is no name."""
    return _STEPS.get(plain(str(name)).lower())


def read_players(typed: object, key: str, seat: int | None, most: int) -> list[int]:
    """Some of the other players, each as seats on from the player. Their numbers need the player's `seat`."""
    words = _words(typed, f"`{key}`")
    numbers = {} if seat is None else {str((seat + step) % 4): step for step in range(4)}
    steps = [steps_to(word) or numbers.get(word, 0) for word in words]
    if not 0 < len({*steps} - {0}) == len(steps) <= most:
        raise NotationError(_BAD_PLAYER(key=key, typed=quote(typed)))
    return steps


def read_order(typed: object, seat: int | None) -> list[int]:
    """The seats in the order in which they went out of the deal before."""
    words = _words(typed, _ORDER)
    if seat is not None:
        words = [word if (step := steps_to(word)) is None else str((seat + step) % 4) for word in words]
    if sorted(order := "".join(words)) != list("0123"):
        raise IllegalError(_BAD_ORDER(typed=quote(typed)))
    return [*map(int, order)]


def _words(typed: object, what: What) -> list[str]:
    return words_of(re.sub(NAME, r" \g<0> ", re.sub("[>→]", " ", text_of(typed, what).lower())))
