"""Train, measure and play strong game AIs on a laptop's CPU.

The names in `__all__` are the public API, and keep working from release to release.
Each is imported at its first use, so that `import movewise` costs nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from movewise.api.agents import load_agent
    from movewise.api.bench import bench
    from movewise.api.catalog import catalog, make_game
    from movewise.api.evaluation import Evaluation, evaluate, verify
    from movewise.api.positions import Adviser, advise, moves
    from movewise.api.replays import replay
    from movewise.api.training import Trained, train
    from movewise.core.agent import Agent, choose
    from movewise.core.errors import IllegalError, MovewiseError, NotationError, UserError
    from movewise.core.game import Game
    from movewise.core.randomness import game_keys
    from movewise.core.turn import Turn

__all__ = [
    "Adviser", "Agent", "Evaluation", "Game", "IllegalError", "MovewiseError", "NotationError", "Trained",
    "Turn", "UserError", "advise", "bench", "catalog", "choose", "evaluate", "game_keys", "load_agent",
    "make_game", "moves", "replay", "train", "verify",
]  # fmt: skip

# Searched in this order, lightest first.
_HOMES = (
    *("core.errors", "core.randomness", "core.turn", "core.game", "core.agent"),
    *(
        "api.agents",
        "api.catalog",
        "api.positions",
        "api.replays",
        "api.evaluation",
        "api.training",
        "api.bench",
    ),
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := importlib.import_module(f"movewise.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'movewise' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
