"""All that a plugin needs, for your own ideas, agents and games. See docs/extending.md."""

import importlib
from typing import TYPE_CHECKING, Any

from movewise.api.custom import add_agent, add_game, add_imitation, add_recipe
from movewise.api.plugins import load_game
from movewise.core.agent import Agent
from movewise.core.extras import may_need_pytorch
from movewise.core.plain import PlainGame
from movewise.learn.ideas.idea import Idea, Lesson, Step, setting
from movewise.learn.observation import Encoder, Observation

if TYPE_CHECKING:
    from movewise.learn.networks import Inputs, Network

__all__ = [
    "Agent",
    "Encoder",
    "Idea",
    "Inputs",
    "Lesson",
    "Network",
    "Observation",
    "PlainGame",
    "Step",
    "add_agent",
    "add_game",
    "add_imitation",
    "add_recipe",
    "load_game",
    "setting",
]


def __getattr__(name: str) -> Any:
    """These two import PyTorch, which a user's own game does not need."""
    if name not in ("Inputs", "Network"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with may_need_pytorch("A network of your own"):
        return getattr(importlib.import_module("movewise.learn.networks"), name)
