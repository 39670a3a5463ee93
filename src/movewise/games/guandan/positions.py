"""Building a player's view from a position that a user gave, and refusing one that cannot happen."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.core.arrays import Record
from movewise.core.cards.old import card_words
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.notation import Position
from movewise.core.text import plain, whole_number
from movewise.games.guandan.codes import BACK, PASS, TRIBUTE, beats, kind_of, size_of
from movewise.games.guandan.rules import note_play
from movewise.games.guandan.spelling import (
    check_copies,
    move_cards,
    pack_cards,
    read_action,
    read_cards,
    read_level,
    write_cards,
    write_move,
)
from movewise.games.guandan.state import HAND_SIZE, PAYING, PLAYING, RETURNING, VIEW, fill_unseen
from movewise.games.guandan.tribute import giver, note_debt, note_gifts

Entry = tuple[str, int, int]  # a move of the history: what to call it in a message, its seat and its code


def read_position(
    position: Mapping[str, Any], usual_level: str, takers: Mapping[int, int] | None = None
) -> Position:
    """The view of the player whose `hand` it is. `usual_level` counts where the position names none.

    `takers` is for a host with its own rules of tribute. It says who got each giver's card, and the first
    play is then by whichever seat made it.
    """
    if "level" not in position and usual_level == "random":
        raise NotationError("A position needs its `level`: 2 to 10, J, Q, K or A.")
    level = read_level(position.get("level", usual_level))
    hand = read_cards(position.get("hand", ""), "The hand")
    most = HAND_SIZE + ("order" in position)  # one who has had tribute holds 28 for a moment
    if not 1 <= len(hand) <= most:
        raise IllegalError(f"A position needs a `hand` of 1 to {most} cards, not {len(hand)}.")
    views = np.zeros(1, VIEW)
    view, public = views[0], views[0]["public"]
    view["hand"], view["score"]["levels"] = pack_cards(hand, level), level
    public["level"], public["left"] = level, HAND_SIZE
    seat = _read_seat(position["seat"], "The seat") if "seat" in position else None
    beat = read_action(position.get("beat", ""), level, "The move to beat")
    if kind_of(beat) >= TRIBUTE:
        raise IllegalError(f"The move to beat must be a play, not {write_move(beat)!r}.")
    if not position.keys() & {"history", "order"}:
        view["seat"] = seat or 0
        return Position(views, _invent_history(view, hand, beat))
    history = _read_history(position.get("history", []), level)
    movers = [0 if seat is None else seat] if not history else [history[0][1]]
    if "order" in position:
        order = _read_order(position["order"])
        movers, history = _follow_tribute(public, order, history, seat, hand, takers)
    movers = _follow_plays(public, movers, history, Counter(hand))
    if seat not in (None, *movers):
        raise IllegalError(f"By the history it is seat {movers[0]}'s turn, not {seat}'s. Include every pass.")
    view["seat"] = movers[0] if seat is None else seat
    if (left := public["left"][view["seat"]]) != len(hand):
        raise IllegalError(
            f"By the history seat {view['seat']} holds {left} cards, but the hand has {len(hand)}."
        )
    if "beat" in position and beat != public["top"]:
        raise IllegalError(f"By the history, the move to beat is not {write_move(beat)!r}. Leave `beat` out.")
    return Position(views)


def _read_seat(given: object, what: str) -> int:
    if not 0 <= (seat := whole_number(given, what)) <= 3:
        raise IllegalError(f"{what} must be 0, 1, 2 or 3, not {quote(given)}.")
    return seat


def _read_order(given: object) -> list[int]:
    order = "".join(card_words(given, "The order"))
    if sorted(order) != list("0123"):
        raise IllegalError(f"The order must name each of the seats 0 to 3 once, not {quote(given)}.")
    return [int(seat) for seat in order]


def _read_history(history: object, level: int) -> list[Entry]:
    """From a list of `[seat, action]`, or from text such as `0 S3; 1 pass`."""
    if isinstance(history, str):
        parts = re.split(r"[;/|\n。]|[,、](?=\s*[0-3][\s:])", plain(history))
        history = [part for part in parts if part.strip()]
    if not isinstance(history, list | tuple):
        raise NotationError(f"The history must be a list of [seat, action], not {quote(history)}.")
    entries = []
    for number, entry in enumerate(history, 1):
        what = f"Move {number} of the history"
        if isinstance(entry, str):
            entry = re.split(r"[\s:,]+", plain(entry), maxsplit=1)
        if not isinstance(entry, list | tuple) or len(entry) != 2:
            raise NotationError(f'{what} must be [seat, action], or text such as "0 S3", not {quote(entry)}.')
        seat = _read_seat(entry[0], f"The seat in move {number} of the history")
        entries.append((what, seat, read_action(entry[1], level, what)))
    return entries


def _follow_tribute(
    public: Record,
    order: list[int],
    history: list[Entry],
    seat: int | None,
    hand: list[str],
    takers: Mapping[int, int] | None,
) -> tuple[list[int], list[Entry]]:
    """Note the gifts that start the history. Returns who may move after them, and the moves that remain."""
    public["last_order"] = order
    note_debt(public)
    if kind_of(history[0][2]) < TRIBUTE if history else seat == order[0]:
        public["resisted"], public["stage"] = 1, PLAYING
        return order[:1], history
    for stage, kind, name in ((PAYING, TRIBUTE, "tribute"), (RETURNING, BACK, "return")):
        givers = [giver(public, stage, number) for number in range(public["payers"])]
        gifts: dict[int, int] = {}
        for what, mover, move in history[: len(givers)]:
            if kind_of(move) != kind or mover not in givers or mover in gifts:
                owing = " and ".join(str(each) for each in givers if each not in gifts)
                raise IllegalError(f"{what}, {write_move(move)!r}, should be the {name} of seat {owing}.")
            gifts[mover] = move
        if len(gifts) < len(givers):  # a gift is not shown until both are chosen
            if stage == PAYING and hand.count("HR") == 2:
                raise IllegalError("A payer who holds HR twice pays no tribute: the first player leads.")
            return [each for each in givers if each not in gifts], []
        leader = note_gifts(public, gifts[givers[0]], gifts[givers[1]] if givers[1:] else PASS)
        if takers:
            _redirect_gifts(public, {each: takers[each] for each in givers}, name)
        history = history[len(givers) :]
    if takers:
        leader = history[0][1] if history else leader if seat is None else seat
    return [leader], history


def _redirect_gifts(public: Record, takers: Mapping[int, int], name: str) -> None:
    """Note who really got each giver's card. The same seats must get one, so no hand changes its size."""
    due = sorted(public["takers"][list(takers)].tolist())
    if sorted(takers.values()) != due:
        raise IllegalError(f"The {name} should go to seat {' and '.join(map(str, due))}.")
    for seat, taker in takers.items():
        public["takers"][seat] = taker
        if public["stage"] == RETURNING:  # the taker now owes this payer a card
            public["takers"][taker] = seat


def _follow_plays(public: Record, movers: list[int], history: list[Entry], seen: Counter[str]) -> list[int]:
    """Note plays and passes, of which the first is by `movers[0]`. Returns who may move after them."""
    for what, seat, move in history:
        top, named = int(public["top"]), f"{what}, {write_move(move)!r},"
        if kind_of(move) >= TRIBUTE:
            raise IllegalError(
                f"{named} is out of place: tribute comes first, and needs the last deal's `order`."
            )
        if seat != movers[0]:
            raise IllegalError(f"{named} is by seat {seat} in seat {movers[0]}'s turn. Include every pass.")
        if move == top == PASS:
            raise IllegalError(f"{what} is a pass, but the leader may not pass.")
        if move != PASS and not beats(move, top, int(public["level"])):
            raise IllegalError(f"{named} does not beat {write_move(top)!r}.")
        if size_of(move) > public["left"][seat]:
            raise IllegalError(f"{named} takes more than the {public['left'][seat]} cards of seat {seat}.")
        seen.update(move_cards(move))
        check_copies(seen, f"the hand and the moves up to {what.lower()}")
        movers = [note_play(public, seat, move)]
        if not public["left"][seat % 2 :: 2].any():
            raise IllegalError(f"{named} puts a whole team out, so the deal is over.")
    return movers


def _invent_history(view: Record, hand: list[str], beat: int) -> str | None:
    """Fill in a likely past for a position that came without one, and say what it is."""
    public, seat, level = view["public"], int(view["seat"]), int(view["public"]["level"])
    check_copies(Counter(hand + move_cards(beat)), "the hand and the move to beat")
    if len(hand) == HAND_SIZE and beat == PASS:
        return None
    rival = (seat + 3) % 4
    if beat != PASS:
        note_play(public, rival, beat)
    # The others have played as many cards as we have. Those are taken evenly from the unseen, lowest first.
    unseen = np.empty(16, np.uint8)
    fill_unseen(unseen, view)
    pile, owed = write_cards(unseen, level), np.maximum(public["left"] - len(hand), 0)
    owners = [owner for turn in range(HAND_SIZE) for owner in range(4) if turn < owed[owner]]
    for i, owner in enumerate(owners):
        public["played"][owner] += pack_cards([pile[i * len(pile) // len(owners)]], level)
    public["left"] -= owed
    top = "the opponent before you made the move to beat, " if beat != PASS else ""
    others = ", ".join(str(public["left"][(seat + step) % 4]) for step in (1, 2, 3))
    return (
        f"Nobody is out, {top}the others hold {others} cards, and the cards gone are spread evenly over "
        "the ranks. Give `seat` and `history` for exact advice."
    )
