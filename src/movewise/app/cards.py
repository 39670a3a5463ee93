"""From the cards that a user chose to a move, or to the reason that they are none."""

from collections import Counter
from typing import Any

from movewise.app.refusals import RefusedError
from movewise.core.arrays import Views
from movewise.core.errors import IllegalError
from movewise.core.game import Game
from movewise.games.doudizhu import spelling as doudizhu
from movewise.games.doudizhu.rules import NOBODY
from movewise.games.guandan import spelling as guandan
from movewise.games.guandan.state import PLAYING, STAGES

PASS = 0  # in both games


def read_selection(game: Game[Any], views: Views, cards: list[str]) -> int:
    """No cards is a pass. A card is a suit and a rank, in DouDizhu too."""
    if game.seats == 1:
        raise RefusedError("illegal")
    legal = game.all_legal(views)[0].tolist()
    readings = (_doudizhu if game.name == "doudizhu" else _guandan)(views, cards, legal)
    fitting = [move for move in readings if move in legal]
    if len(fitting) > 1:
        raise RefusedError("ambiguous", [guandan.write_move(move) for move in fitting])
    if not fitting:
        raise RefusedError("must_lead" if not cards else "too_low" if readings else "no_combination")
    return fitting[0]


def _doudizhu(views: Views, cards: list[str], _legal: list[int]) -> list[int]:
    if views["public"]["landlord"][0] == NOBODY:
        raise RefusedError("bid_first")
    ranks = [card[-1:] for card in cards]
    if not Counter(ranks) <= Counter(doudizhu.write_cards(views["hand"][0])):
        raise RefusedError("not_held")
    try:
        return [doudizhu.read_play(ranks, "The play")]
    except IllegalError:
        return []


def _guandan(views: Views, cards: list[str], legal: list[int]) -> list[int]:
    public = views["public"][0]
    if not Counter(cards) <= Counter(guandan.write_cards(views["hand"][0], public["level"])):
        raise RefusedError("not_held")
    if public["stage"] == PLAYING:
        return guandan.readings(cards, public["level"]) if cards else [PASS]
    if not (gifts := [move for move in legal if guandan.move_cards(move) == cards]):
        raise RefusedError(STAGES[public["stage"]])
    return gifts
