"""Positions as pictures. A notebook draws one that ends a cell."""

from collections.abc import Mapping
from typing import Any

from PIL.Image import Image

from movewise.api.positions import Adviser
from movewise.core.errors import UserError
from movewise.core.registry import find_game


def picture(game: str, position: Mapping[str, Any], *, rules: Mapping[str, Any] | None = None) -> Image:
    """A position as `advise` takes it, or the `state` of a frame from `replay`."""
    spec = find_game(game)
    if not spec.picture:
        raise UserError(f"{spec.name} has no pictures.")
    if position.keys() <= spec.notation.keys.keys():
        position = Adviser(game, "random", rules=rules).tidy(position)
    try:
        image: Image = spec.picture(spec.make(rules), position, {})
    except (LookupError, TypeError, ValueError, AttributeError):
        raise UserError(
            f"That is no frame's state, and a position has only: {', '.join(spec.notation.keys)}."
        ) from None
    return image
