"""Building a player's view from a position that a user gave, and refusing one that cannot happen."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.core.arrays import Record
from movewise.core.cards import card_words
from movewise.core.errors import IllegalError, NotationError, quote, unknown
from movewise.core.notation import Position
from movewise.core.text import plain, whole_number
from movewise.games.doudizhu import rules
from movewise.games.doudizhu.codes import CARDS, FAMILY_END, FIRST_BOMB, GROUP, PACK, PASS
from movewise.games.doudizhu.spelling import (
    check_counts,
    counts_of,
    read_cards,
    read_play,
    write_cards,
    write_move,
)

ROLES = ("landlord", "down", "up")
_CHINESE_ROLES = {"地主": "landlord", "下家": "down", "地主下家": "down", "上家": "up", "地主上家": "up"}
_FULL_HANDS = (20, 17, 17)  # by role


def read_position(position: Mapping[str, Any]) -> Position:
    """The view of the player whose `hand` it is."""
    views = np.zeros(1, rules.VIEW)
    view = views[0]
    view["hand"] = read_cards(position.get("hand", ""), "The hand")
    size = _size(view["hand"])
    if not 1 <= size <= 20:
        raise IllegalError(f"A position needs a `hand` of 1 to 20 cards, not {size}.")
    bids = _read_bids(position.get("bids", []))
    view["public"]["bids"] = bids + [rules.NO_BID] * (3 - len(bids))
    bidding_over = 3 in bids or len(bids) == 3
    if "bids" in position and not position.keys() & {"role", "history", "beat"}:
        if bidding_over or size != 17 or "bottom" in position:
            raise IllegalError(
                "To bid, give 17 cards and the bids so far, and no bottom. After the bidding, add `role`."
            )
        view["seat"], view["public"]["landlord"], view["public"]["left"] = len(bids), rules.NOBODY, 17
        return Position(views)
    if bids and not bidding_over:
        raise IllegalError("Play starts only after three bids or a bid of 3. Give all the bids, or none.")
    view["public"]["landlord"] = bids.index(max(bids)) if bids else 0
    view["public"]["left"] = np.roll(_FULL_HANDS, view["public"]["landlord"])
    role = _read_role(position["role"]) if "role" in position else None
    beat = read_play(position.get("beat", ""), "The move to beat")
    assumed = None
    if "history" in position:
        _follow_history(view, role, _split_history(position["history"]))
        if "beat" in position and beat != view["public"]["top"]:
            raise IllegalError(
                f"By the history, the move to beat is not {write_move(beat)}. Leave `beat` out."
            )
    else:
        assumed = _invent_history(view, role or 0, beat)
    _show_bottom(view, read_cards(position.get("bottom", ""), "The bottom"), "history" in position)
    return Position(views, assumed)


def _size(cards: int) -> int:
    return sum(counts_of(cards))


def _read_role(role: object) -> int:
    name = plain(str(role)).lower()
    name = _CHINESE_ROLES.get(name, name.removeprefix("landlord_"))
    if name not in ROLES:
        raise unknown("role", str(role), ROLES)
    return ROLES.index(name)


def _read_bids(given: object) -> list[int]:
    if isinstance(given, str) and not re.search(r"-\s*\d|\d\.\d", plain(given)):
        given = [word for word in card_words(given, "The bids") if word != "BID"]
    items = given if isinstance(given, list | tuple) else [given]
    passes = ("pass", "不叫", "过", "不出")
    bids = [0 if plain(str(bid)).lower() in passes else whole_number(bid, "A bid") for bid in items]
    for i, bid in enumerate(bids):
        if i == 3 or 3 in bids[:i]:
            raise IllegalError("There are too many bids: each player bids once, and a 3 ends the bidding.")
        if bid != 0 and not max([0, *bids[:i]]) < bid <= 3:
            raise IllegalError(
                f"A bid of {bid} is not allowed there: bid 0, or higher than before and at most 3."
            )
    if bids == [0, 0, 0]:
        raise IllegalError("Three passes mean a new deal. Give the new hand, with no bids yet.")
    return bids


def _split_history(history: object) -> list[object]:
    """The moves of a list, or of text in which the strongest separator present parts them."""
    if isinstance(history, list | tuple):
        return list(history)
    if not isinstance(history, str):
        raise NotationError(f"The history must be a list of moves, not {quote(history)}.")
    text = plain(history)
    separator = next((found for found in ("[;/|\n。]", "[,、]") if re.search(found, text)), r"\s")
    return [move for move in re.split(separator, text) if move.strip()]


def _follow_history(view: Record, role: int | None, history: list[object]) -> None:
    public = view["public"]
    landlord, seen = int(public["landlord"]), np.array(counts_of(view["hand"]))
    for i, text in enumerate(history):
        seat, what = (landlord + i) % 3, f"Move {i + 1} of the history"
        move, top = read_play(text, what), int(public["top"])
        if move == top == PASS:
            raise IllegalError(f"{what} is a pass, but the leader may not pass.")
        if PASS not in (move, top) and not _beats(GROUP[move], GROUP[top]):
            raise IllegalError(f"{what}, {write_move(move)}, does not beat {write_move(top)}.")
        if _size(CARDS[move]) >= public["left"][seat]:
            raise IllegalError(f"{what} leaves {ROLES[i % 3]} with no cards, so the game is over.")
        seen += counts_of(CARDS[move])
        check_counts(seen.tolist(), f"the hand and the history up to move {i + 1}")
        rules.note_play(public, seat, move)
    mover = len(history) % 3
    if role not in (None, mover):
        raise IllegalError(f"After {len(history)} moves it is {ROLES[mover]}'s turn. Include every pass.")
    view["seat"] = (landlord + mover) % 3
    left, size = public["left"][view["seat"]], _size(view["hand"])
    if left != size:
        raise IllegalError(f"By the history {ROLES[mover]} holds {left} cards, but the hand has {size}.")


def _beats(group: int, top: int) -> bool:
    return group > top and bool(group >= FIRST_BOMB or group < FAMILY_END[top])


def _invent_history(view: Record, role: int, beat: int) -> str | None:
    """Fill in a likely past for a position that came without one, and say what it is."""
    public, size = view["public"], _size(view["hand"])
    landlord = int(public["landlord"])
    seat = view["seat"] = (landlord + role) % 3
    if size > _FULL_HANDS[role]:
        raise IllegalError(f"A peasant holds at most 17 cards, not {size}.")
    check_counts(counts_of(view["hand"] + CARDS[beat]), "the hand and the move to beat")
    if size == 20 and beat == PASS:
        return None
    rival = landlord if role else (seat + 2) % 3
    if _size(CARDS[beat]) >= public["left"][rival]:
        rival = landlord  # only a plane of 18 or 20 cards; `moves` still answers for it
    if beat != PASS:
        public["top"], public["top_seat"] = beat, rival
        public["played"][rival], public["bombs"] = CARDS[beat], GROUP[beat] >= FIRST_BOMB
    # The others have played as many cards as we have. Those are taken evenly from the unseen, lowest first.
    gone = _FULL_HANDS[role] - size
    unseen = counts_of(PACK - view["hand"] - CARDS[beat])
    pile = [1 << (4 * rank) for rank, count in enumerate(unseen) for _ in range(count)]
    owed = [max(0, min(gone, int(public["left"][s]) - 1) - _size(public["played"][s])) for s in range(3)]
    owners = [s for turn in range(20) for s in range(3) if turn < owed[s]][: len(pile) - 2]
    for i, owner in enumerate(owners):
        public["played"][owner] += pile[i * len(pile) // len(owners)]
    others, hidden = ((seat + 1) % 3, (seat + 2) % 3), len(pile) - len(owners)
    first = min(max(1, int(public["left"][others[0]]) - _size(public["played"][others[0]])), hidden - 1)
    public["left"][[seat, *others]] = size, first, hidden - first
    top = f", an opponent played {write_move(beat)}" if beat != PASS else ""
    return (
        f"You are {ROLES[role]}{top}, the others hold {first} and {hidden - first} cards, and the cards gone "
        "are spread evenly over the ranks. Give `role` and `history` for exact advice."
    )


def _show_bottom(view: Record, bottom: int, exact: bool) -> None:
    """Check the three shown cards against what the landlord can have held. An invented past ignores them."""
    if bottom == 0:
        return
    if _size(bottom) != 3:
        raise IllegalError(f"The bottom is 3 cards, not {_size(bottom)}.")
    public = view["public"]
    if not exact and public["played"].any():
        return
    public["bottom"], landlord = bottom, public["landlord"]
    known = rules.known_bottom(public)
    source = view["hand"] if view["seat"] == landlord else rules.unseen_cards(view)
    if _size(known) > public["left"][landlord] or np.less(counts_of(source), counts_of(known)).any():
        raise IllegalError(
            f"The bottom cannot be {write_cards(bottom)}: the landlord did not have those cards."
        )
