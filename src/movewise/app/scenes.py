"""Asking a game's scene for what the pages draw."""

from typing import Any

from movewise.core.arrays import States, Views
from movewise.core.game import Game
from movewise.core.registry import find_game
from movewise.core.scene import Json, Past, Scene


def scene_of(game: Game[Any]) -> Scene[Any]:
    spec = find_game(game.name)
    return spec.scene(spec.notation(game))


def scene(game: Game[Any], states: States, move: int | None, seat: int, revealed: bool) -> Json:
    """The last of `states` as `seat` sees it. A `move` that led to it was played in the one before."""
    return scene_of(game).show(
        Past(states[-1:]) if move is None else Past(states[-2:], [move]), seat, revealed
    )


def outlined(game: Game[Any], views: Views, moves: list[Json]) -> list[Json]:
    """Advised moves, each with what its board needs to draw it."""
    outline = scene_of(game).outline
    return [outline(views, move) for move in moves]
