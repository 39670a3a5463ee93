"""Train, measure and play strong game AIs on a laptop's CPU.

The names in `__all__` are the public API, and keep working from release to release.
Each is imported at its first use, so that `import movewise` costs nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from movewise.api.agents import load_agent
    from movewise.api.bench import bench
    from movewise.api.bots import bot
    from movewise.api.catalog import catalog, make_game
    from movewise.api.datasets import dataset
    from movewise.api.evaluation import Evaluation, evaluate, verify
    from movewise.api.exports import export, network_inputs
    from movewise.api.pictures import picture
    from movewise.api.plugins import load_plugin
    from movewise.api.positions import Adviser, advise, moves
    from movewise.api.ranking import rank
    from movewise.api.replays import replay
    from movewise.api.reports.page import report
    from movewise.api.reviews import review
    from movewise.api.studies.runner import ablate
    from movewise.api.tables import Hosted, serve
    from movewise.api.training import Trained, train
    from movewise.app.server import ui
    from movewise.core.agent import Agent, choose
    from movewise.core.errors import AgentError, IllegalError, MovewiseError, NotationError, UserError
    from movewise.core.game import Game
    from movewise.core.randomness import game_keys
    from movewise.core.turn import Turn

_HOMES = {
    "api.agents": ("load_agent",),
    "api.bench": ("bench",),
    "api.catalog": ("catalog", "make_game"),
    "api.datasets": ("dataset",),
    "api.evaluation": ("Evaluation", "evaluate", "verify"),
    "api.exports": ("export", "network_inputs"),
    "api.pictures": ("picture",),
    "api.plugins": ("load_plugin",),
    "api.reports.page": ("report",),
    "api.studies.runner": ("ablate",),
    "api.positions": ("Adviser", "advise", "moves"),
    "api.ranking": ("rank",),
    "api.replays": ("replay",),
    "api.reviews": ("review",),
    "api.bots": ("bot",),
    "api.tables": ("Hosted", "serve"),
    "api.training": ("Trained", "train"),
    "app.server": ("ui",),
    "core.agent": ("Agent", "choose"),
    "core.errors": ("AgentError", "IllegalError", "MovewiseError", "NotationError", "UserError"),
    "core.game": ("Game",),
    "core.randomness": ("game_keys",),
    "core.turn": ("Turn",),
}

__all__ = [
    "Adviser",
    "Agent",
    "AgentError",
    "Evaluation",
    "Game",
    "Hosted",
    "IllegalError",
    "MovewiseError",
    "NotationError",
    "Trained",
    "Turn",
    "UserError",
    "ablate",
    "advise",
    "bench",
    "bot",
    "catalog",
    "choose",
    "dataset",
    "evaluate",
    "export",
    "game_keys",
    "load_agent",
    "load_plugin",
    "make_game",
    "moves",
    "network_inputs",
    "picture",
    "rank",
    "replay",
    "report",
    "review",
    "serve",
    "train",
    "ui",
    "verify",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"movewise.{home}"), name)
    raise AttributeError(f"module 'movewise' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
