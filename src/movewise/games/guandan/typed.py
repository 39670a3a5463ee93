"""One whole deal of Guandan that a person typed in."""

import functools
from collections.abc import Mapping
from typing import Any

from movewise.core.cards import typed
from movewise.core.errors import NotationError
from movewise.core.messages import Phrase
from movewise.core.played import PlayedGame
from movewise.games.guandan.cards import check_copies, read_hand, read_level
from movewise.games.guandan.entries import read_entries
from movewise.games.guandan.notation import GuandanNotation
from movewise.games.guandan.positions import follow
from movewise.games.guandan.rules import Guandan, end_deal
from movewise.games.guandan.seats import read_order
from movewise.games.guandan.spelling import house_rule_of

_ONE_DEAL = Phrase(
    "typed_match",
    "A typed game is one deal, so leave out match=true. Give its `level`, and after a tribute the `order`.",
    "手写的对局只能是一副牌，请去掉 match=true。请给出级牌 `level`；有进贡时再给出上一副的名次 `order`。",
)


def read_game(game: Guandan, given: Mapping[str, Any]) -> PlayedGame:
    """Where a history calls the players by name and `hands` are given, "me" is seat 0."""
    if game.rules.match:
        raise NotationError(_ONE_DEAL())
    keys, house = typed.read_keys(given, GuandanNotation.keys, "seat"), game.rules.house
    if isinstance(start := given.get("start"), Mapping) and isinstance(moves := keys["history"], list):
        # A record names only the seat that moves first.
        keys["history"] = [[None if ply else start.get("seat"), move] for ply, move in enumerate(moves)]
    positions = [(0, keys)] if "hand" in keys else _positions(keys, game.rules.level)
    each_seat = typed.follow_each(
        functools.partial(follow, usual_level=game.rules.level, house=house), positions
    )
    followed = {int(steps[0].before.views["seat"][0]): steps for steps in each_seat.values()}
    views = {seat: typed.views_of(steps) for seat, steps in followed.items()}
    steps = next(iter(followed.values()))
    # Suits that a history leaves out are known best to whoever held the cards.
    moves = [followed.get(step.seat, steps)[ply].move for ply, step in enumerate(steps)]

    end = steps[-1].after
    waiting = int(end.views["seat"][0]) if end.mover is None else end.mover
    states, payoffs = typed.states_of(game, views, [*(step.seat for step in steps), waiting]), None
    left = states["public"]["left"][-1]
    if not (left[::2].any() and left[1::2].any()):
        gain = end_deal(states[-1], False, 0, 0)
        payoffs = [gain if seat % 2 == states["score"]["winner"][-1] else -gain for seat in range(4)]
    return PlayedGame(
        game,
        states,
        moves,
        [f"seat {seat}" for seat in range(4)],
        known_views=views,
        written=[step.text for step in steps],
        odd=frozenset(ply for ply, move in enumerate(moves) if house_rule_of(move) & ~house),
        assumptions=typed.assumptions_of(followed),
        payoffs=payoffs,
    )


def _positions(keys: dict[str, Any], usual_level: str) -> list[tuple[int, Mapping[str, Any]]]:
    """For each seat whose hand is known, the deal as a position of that seat."""
    hands = typed.known_hands(keys.pop("hands"), 4)
    if "level" in keys or usual_level != "random":  # if not, each position asks for its level
        level = read_level(keys.get("level", usual_level))
        read = (read_hand(hand, level, typed.SEATS_HAND(seat=seat)) for seat, hand in hands.items())
        check_copies((card for hand in read for card in hand), typed.ALL_HANDS)
    entries = read_entries(keys["history"], 0)
    keys["history"] = ["resisted"] * entries.resisted + [[move.seat, move.typed] for move in entries.moves]
    if "order" in keys:
        keys["order"] = read_order(keys["order"], 0)
    return [(seat, {**keys, "hand": hand, "seat": seat}) for seat, hand in hands.items()]
