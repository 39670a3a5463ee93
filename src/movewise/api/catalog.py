"""What is on offer: games, rule options, agents and recipes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from movewise.api.agents import built_in_agents
from movewise.core.game import Game
from movewise.core.model import load_model
from movewise.core.readable import with_readable_states
from movewise.core.registry import AgentSpec, Alias, GameSpec, find_game, game_names
from movewise.core.text import read_toml


def make_game(name: str, rules: Mapping[str, Any] | None = None) -> Game[Any]:
    """The game of this name, under its default rules or with some of them changed."""
    return with_readable_states(find_game(name).make(rules))


def catalog(game: str | None = None) -> dict[str, Any]:
    """What `movewise list --json` prints, for one game or for all."""
    return {"games": [_describe(find_game(name)) for name in (game_names() if game is None else [game])]}


def bundled(folder: Path | None) -> dict[str, Path]:
    """The configurations or studies that ship in a game's folder, by name."""
    return {file.stem: file for file in sorted(folder.glob("*.toml"))} if folder else {}


def _describe(spec: GameSpec) -> dict[str, Any]:
    agents = built_in_agents(spec)
    return {
        "name": spec.name,
        "summary": spec.summary,
        "seats": spec.game.seats,
        "rules": spec.rules.describe(),
        "eval_rules": dict(spec.eval_rules),
        "position": dict(spec.notation.keys),
        "agents": [
            {"name": name, "summary": agent.summary, "options": _options(spec, agent)}
            for name, agent in agents.items()
        ],
        "recipes": [
            {
                "name": name,
                "summary": recipe.summary,
                "default": i == 0,
                "settings": recipe.settings.describe(),
            }
            for i, (name, recipe) in enumerate(spec.recipes.items())
        ],
        "configs": list(bundled(spec.configs)),
        "studies": [
            {"name": name, "summary": read_toml(file)["summary"]}
            for name, file in bundled(spec.studies).items()
        ],
    }


def _options(spec: GameSpec, agent: AgentSpec | Alias) -> list[dict[str, Any]]:
    if isinstance(agent, AgentSpec):
        return agent.options.describe()
    if isinstance(agent.target, str):
        options = _options(spec, built_in_agents(spec)[agent.target])
    else:
        options = spec.models[load_model(agent.target).kind].options.describe()
    return [{**option, "default": agent.options.get(option["name"], option["default"])} for option in options]
