"""A whole game of DouDizhu that a person typed in."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.core.cards import typed
from movewise.core.cards.facts import filled_in
from movewise.core.errors import NotationError, quote
from movewise.core.game import ENDED
from movewise.core.messages import Phrase
from movewise.core.played import PlayedGame
from movewise.games.doudizhu.calls import Opening, read_opening, speakers
from movewise.games.doudizhu.codes import CALLS, PACK
from movewise.games.doudizhu.notation import DouDizhuNotation
from movewise.games.doudizhu.past import opening_views
from movewise.games.doudizhu.positions import follow
from movewise.games.doudizhu.roles import ROLES, name_of, read_roles
from movewise.games.doudizhu.rules import DouDizhu, DouDizhuRules, final_points
from movewise.games.doudizhu.spelling import (
    check_counts,
    count_cards,
    counts_of,
    read_cards,
    write_cards,
    write_move,
)

_WHICH_ROLE = Phrase(
    "which_role_was_yours",
    "{typed} does not say which peasant you were. Give the `role` down (after the landlord) or up.",
    "{typed} 没有说明你是哪位农民。请把 `role` 填为 地主下家 或 地主上家。",
)
_NOT_BY_ROLE = Phrase(
    "hands_not_by_role",
    "The keys of `hands` must be landlord, down and up, each at most once, not {typed}.",
    "`hands` 的键应当是 地主、地主下家 和 地主上家，各写一次，而不是 {typed}。",
)
_BIDS_LEFT_OUT = Phrase(
    "assumed_no_bids",
    "The bids are left out: without the `bottom`, the 17 cards that the landlord bid on are not known.",
    "叫分没有计入：没有底牌 `bottom`，就不知道地主叫分时的 17 张牌。",
)


def read_game(game: DouDizhu, given: Mapping[str, Any]) -> PlayedGame:
    """Seat 0 is the first bidder, or the landlord of a game without bids."""
    keys = typed.read_keys(given, DouDizhuNotation.keys, "role")
    opening = _take_opening(keys, game.rules)
    bids, doubles, landlord = opening.bids, opening.doubles, opening.landlord
    followed = typed.follow_each(functools.partial(follow, chosen=game.rules), _positions(keys, landlord))
    steps, assumptions = next(iter(followed.values())), typed.assumptions_of(followed)
    views = {seat: typed.views_of(own) for seat, own in followed.items()}
    bottom = int(steps[0].before.views["public"]["bottom"][0])
    told = DouDizhuRules(auction=game.rules.auction, doubling=bool(doubles))
    game = DouDizhu(told if bids else DouDizhuRules(bidding=False))
    if bids and landlord in views and not bottom:
        bids, assumptions = [], [*assumptions, _BIDS_LEFT_OUT()]
    for seat, own in views.items():
        before = opening_views(own["public"][0])[0]
        before = before[len(before) - len(bids) - len(doubles) :]
        before["seat"], before["hand"] = seat, own["hand"][0]
        before["hand"][: len(bids)] -= bottom * (seat == landlord)
        views[seat] = np.concatenate([before, own], dtype=own.dtype)

    over = not steps[-1].after.views["public"]["left"].all()
    movers = speakers(bids, doubles, landlord) + [step.seat for step in steps]
    movers.append((steps[-1].seat + (not over)) % 3)
    states = typed.states_of(game, views, movers)
    states["bottom"], states["status"][-1] = bottom, ENDED * over
    moves = [*bids, *doubles, *(step.move for step in steps)]
    written = [*map(write_move, bids + doubles), *(step.text for step in steps)]
    return PlayedGame(
        game,
        states,
        moves,
        [ROLES[(seat - landlord) % 3] for seat in range(3)],
        known_views=views,
        written=written,
        odd=frozenset(ply for ply, move in enumerate(moves) if write_move(move) != written[ply]),
        assumptions=assumptions,
        payoffs=final_points(states[-1:])[0].tolist() if over else None,
    )


def _take_opening(keys: dict[str, Any], rules: DouDizhuRules) -> Opening:
    """The bids and doubles, which a record lists at the start of its moves."""
    if "bids" not in keys and isinstance(history := keys["history"], list):
        keys["bids"] = list(itertools.takewhile(lambda move: str(move).startswith(("bid", *CALLS)), history))
        keys["history"] = history[len(keys["bids"]) :]
    return read_opening(filled_in(keys), rules)


def _positions(keys: dict[str, Any], landlord: int) -> list[tuple[int, Mapping[str, Any]]]:
    """For each seat whose hand is known, the game as a position of that seat."""
    if "hand" in keys:
        role, *others = read_roles(keys["role"])
        if others:
            raise NotationError(_WHICH_ROLE(typed=quote(keys["role"])))
        return [((landlord + role) % 3, keys)]
    listed = typed.known_hands(_by_seat(keys.pop("hands"), landlord), 3)
    hands = {seat: read_cards(cards, typed.SEATS_HAND(seat=seat)) for seat, cards in listed.items()}
    check_counts(counts_of(sum(hands.values())), typed.ALL_HANDS)
    if not keys.get("bottom") and [count_cards(hand) for hand in hands.values()] == [17] * 3:
        keys["bottom"] = write_cards(PACK - sum(hands.values()))
    if count_cards(hands.get(landlord, 0)) == 17:
        hands[landlord] += read_cards(keys.get("bottom", ""), "`bottom`")
        check_counts(counts_of(sum(hands.values())), typed.ALL_HANDS)
    return [
        (seat, {**keys, "hand": write_cards(hand), "role": ROLES[(seat - landlord) % 3]})
        for seat, hand in hands.items()
    ]


def _by_seat(hands: object, landlord: int) -> object:
    """Hands may also be named by role, as DouZero names them."""
    if not isinstance(hands, Mapping):
        return hands
    by_role = {name_of(role): hand for role, hand in hands.items()}
    if len(by_role) < len(hands) or not by_role.keys() <= set(ROLES):
        raise NotationError(_NOT_BY_ROLE(typed=quote(list(hands))))
    return [by_role.get(ROLES[(seat - landlord) % 3]) for seat in range(3)]
