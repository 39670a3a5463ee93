"""Asking a game's scene for what the pages draw."""

from typing import Any

from movewise.core.game import Game
from movewise.core.registry import find_game
from movewise.core.scene import Scene


def scene_of(game: Game[Any]) -> Scene[Any]:
    spec = find_game(game.name)
    return spec.scene(spec.notation(game))
