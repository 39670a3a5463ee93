"""For your own networks and games. See docs/extending.md."""

import importlib
from typing import TYPE_CHECKING, Any

from movewise.api.custom import add_imitation
from movewise.api.userfiles import load_game
from movewise.core.extras import may_need_pytorch
from movewise.core.plain import PlainGame
from movewise.learn.observation import Encoder, Observation

if TYPE_CHECKING:
    from movewise.learn.networks import Inputs, Network

__all__ = ["Encoder", "Inputs", "Network", "Observation", "PlainGame", "add_imitation", "load_game"]


def __getattr__(name: str) -> Any:
    """These two import PyTorch, which a user's own game does not need."""
    if name not in ("Inputs", "Network"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with may_need_pytorch("A network of your own"):
        return getattr(importlib.import_module("movewise.learn.networks"), name)
