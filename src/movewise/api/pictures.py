"""Positions as pictures. A notebook draws one that ends a cell."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL.Image import Image

from movewise.api.positions import Adviser
from movewise.core.arrays import Record
from movewise.core.errors import UserError
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.registry import find_game

_NOT_ONE_STATE = Phrase(
    "not_one_state",
    "That is not one state of {game}. Give one row of what its `reset` returned, as in states[0].",
    "这不是 {game} 的单个状态。请给出 `reset` 返回值中的一行，例如 states[0]。",
)


def picture(
    game: str | Game[Any], position: Mapping[str, Any] | Record, *, rules: Mapping[str, Any] | None = None
) -> Image:
    """A position as `advise` takes it, one of a game's states, or the `state` of a frame from `replay`."""
    spec = find_game(game if isinstance(game, str) else game.name)
    known = game if isinstance(game, Game) else getattr(position, "game", None)
    if rules is None and known and known.name == spec.name:
        rules = known.rules.model_dump(exclude_unset=True)
    if not spec.picture:
        raise UserError(f"{spec.name} has no pictures.")
    if not isinstance(position, Mapping):
        played, states = spec.make(rules), np.asarray(position).reshape(-1)
        if len(states) != 1 or states.dtype.fields != played.reset(np.zeros(1, np.uint64)).dtype.fields:
            raise UserError(_NOT_ONE_STATE(game=spec.name))
        position = spec.notation(played).snapshot(states[0])
    elif position.keys() <= spec.notation.keys.keys():
        position = Adviser(spec.name, "random", rules=rules).tidy(position)
    try:
        image: Image = spec.picture(spec.make(rules), position, {})
    except (LookupError, TypeError, ValueError, AttributeError):
        raise UserError(
            f"That is no frame's state, and a position has only: {', '.join(spec.notation.keys)}."
        ) from None
    return image
