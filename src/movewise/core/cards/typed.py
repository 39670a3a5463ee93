"""What the card games share in reading a whole game that a person typed in."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from movewise.core.arrays import States, Views
from movewise.core.errors import NotationError, UserError, quote, unknown
from movewise.core.game import Game
from movewise.core.messages import Message, Phrase
from movewise.core.notation import Step
from movewise.core.text import plain

_OF_A_RECORD = ("rules_version", "deal", "start", "end", "length")  # left over when its seed is taken out
_TYPED_KEY = Phrase("key_of_typed_game", "key of a typed game", "棋谱的键")()
_HAND_OR_HANDS = Phrase(
    "hand_or_hands",
    "A typed game needs either the players' `hands`, or your own `hand` and `{who}`, but not both.",
    "手写的对局要么给出各家的手牌 `hands`，要么给出你自己的 `hand` 和 `{who}`，二者只能选一。",
)
_TWO_HISTORIES = Phrase(
    "history_and_moves",
    "`moves` is another name for `history`. Give only one of them.",
    "`moves` 和 `history` 是同一个意思，请只填一个。",
)
_NOT_HANDS = Phrase(
    "not_hands",
    '`hands` must be a list of {seats} hands, one for each seat, with "?" for a hand that you never saw. '
    "At least one must be known. It is {typed}.",
    '`hands` 应当是按座位排列的 {seats} 副手牌，没看到的写 "?"，但至少要有一副已知。现在是 {typed}。',
)
_NO_MOVES = Phrase(
    "typed_game_without_moves",
    "The game has no plays. Write them in `history`, with every pass.",
    "这局没有任何出牌。请在 `history` 里写下每一手，包括不出。",
)
_FOR_SEAT = Phrase("fault_of_seat", "With the hand of seat {seat}: {fault}", "按座位 {seat} 的手牌：{fault}")
SEATS_HAND = Phrase("the_hand_of_seat", "The hand of seat {seat}", "座位 {seat} 的手牌")
ALL_HANDS = Phrase("in_the_hands", "the hands together", "各家手牌")()


def read_keys(typed: Mapping[str, Any], of_position: Collection[str], who: str) -> dict[str, Any]:
    """The keys that say something. `who` is the key that tells whose `hand` it is."""
    start = typed["start"] if isinstance(typed.get("start"), Mapping) else {}
    keys = {key: start[key] for key in ("hands", "bottom", "level") if key in start}
    keys |= {key: value for key, value in typed.items() if key not in _OF_A_RECORD and value is not None}
    if "moves" in keys and "history" in keys:
        raise NotationError(_TWO_HISTORIES())
    keys["history"] = keys.pop("moves", keys.get("history", []))
    known = ["hands", *(key for key in of_position if key != "others")]
    for key in keys:
        if key not in known:
            raise unknown(_TYPED_KEY, str(key), ["game", "players", "rules", *known])
    if keys.keys() & {"hands", "hand", who} not in ({"hands"}, {"hand", who}):
        raise NotationError(_HAND_OR_HANDS(who=who))
    return keys


def known_hands(hands: object, seats: int) -> dict[int, object]:
    """By seat, the hands that were seen, still unread."""
    listed = hands if isinstance(hands, list | tuple) and len(hands) == seats else []
    known = {seat: hand for seat, hand in enumerate(listed) if hand and plain(str(hand)).strip("? ")}
    if not known:
        raise NotationError(_NOT_HANDS(seats=seats, typed=quote(hands)))
    return known


def follow_each(
    follow: Callable[[Mapping[str, Any]], list[Step]], positions: Sequence[tuple[int, Mapping[str, Any]]]
) -> dict[int, list[Step]]:
    """The game from each of these seats, each with its own position."""
    followed = {}
    for seat, position in positions:
        try:
            followed[seat] = follow(position)
        except UserError as error:
            if len(positions) == 1:
                raise
            raise type(error)(_FOR_SEAT(seat=seat, fault=error.message or str(error))) from None
        if not followed[seat]:
            raise NotationError(_NO_MOVES())
    return followed


def views_of(steps: Sequence[Step]) -> Views:
    """One seat's view before each move, and after the last."""
    views = [step.before.views[:1] for step in steps] + [steps[-1].after.views[:1]]
    return np.concatenate(views, dtype=views[0].dtype)


def assumptions_of(followed: Mapping[int, Sequence[Step]]) -> list[Message]:
    """All that was supposed on the way, once each."""
    made = (each for steps in followed.values() for step in steps for each in step.after.assumptions)
    return list({str(each): each for each in made}.values())


def states_of(game: Game[Any], views: Mapping[int, Views], movers: Sequence[int]) -> States:
    """The states that these seats' views add up to. The other seats' hands stay empty."""
    first = next(iter(views.values()))
    states = np.zeros(len(first), game.reset(np.zeros(1, np.uint64)).dtype)
    for name in set(first.dtype.names or ()) - {"hand"}:
        states[name] = first[name]
    for seat, own in views.items():
        states["hands"][:, seat] = own["hand"]
    states["seat"] = movers
    return states
