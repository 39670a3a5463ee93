"""Running the Python files that a user names on the command line: agents and games."""

import importlib.util
import inspect
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from movewise.core.agent import Agent
from movewise.core.errors import UserError, unknown
from movewise.core.game import Game
from movewise.core.registry import GameSpec, register_game

PREFIX = "movewise_user_"  # of the names of such modules
game_files: dict[str, Path] = {}  # by the name of the game, for other processes that must play it


def load_class(file: Path, name: str, game: Game[Any]) -> Agent:
    """Run a user's file and build the agent that it defines."""
    defined = vars(_run(file))
    agents = {
        key: value
        for key, value in defined.items()
        if inspect.isclass(value) and issubclass(value, Agent) and value is not Agent
    }
    if name in defined and name not in agents:
        raise UserError(f"{name} in {file} must be a subclass of movewise.Agent.")
    if name not in agents:
        raise unknown(f"agent class in {file}", name, agents)
    try:
        return agents[name](game)
    except Exception as error:
        raise UserError(f"{name}(game) failed: {type(error).__name__}: {error}") from error


def load_game(file: str | Path) -> str:
    """Run a user's file, offer the game that its `SPEC` describes, and return that game's name."""
    spec = getattr(_run(Path(file)), "SPEC", None)
    if not isinstance(spec, GameSpec):
        raise UserError(f"{file} must define SPEC, a GameSpec. See docs/extending.md.")
    register_game(spec)
    game_files[spec.name] = Path(file).resolve()
    return spec.name


def _run(file: Path) -> ModuleType:
    module_spec = importlib.util.spec_from_file_location(PREFIX + file.stem, file)
    if not file.is_file() or module_spec is None or module_spec.loader is None:
        raise UserError(f"There is no Python file at {file}. Check the path.")
    module = sys.modules[module_spec.name] = importlib.util.module_from_spec(module_spec)
    try:
        module_spec.loader.exec_module(module)
    except Exception as error:
        raise UserError(f"{file} could not be run: {type(error).__name__}: {error}") from error
    return module
