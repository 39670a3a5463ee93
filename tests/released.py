"""Descriptions of what the package offers and how its agents play, to compare with those of a release.

The files in data/release-1 hold what these functions gave with the first release.
"""

import dataclasses
import importlib
import inspect
import json
from pathlib import Path

import numpy as np
import typer

import movewise
from movewise.app.server import create_app
from movewise.cli.main import app
from movewise.core.registry import find_game

DATA = Path(__file__).parent / "data"
RELEASE = DATA / "release-1"
MODULES = ("movewise", "movewise.extend", "movewise.gym", "movewise.peers", "movewise.zoo")
DOCUMENTED = ("movewise.games.g2048.agents.searching",)  # named in the docs, though in no `__all__`
TOP = 4  # the moves of a position whose scores are stored


def stored(name):
    return json.loads((RELEASE / name).read_text("utf-8"))


def public_names():
    modules = [importlib.import_module(module) for module in MODULES]
    return [f"{module.__name__}.{name}" for module in modules for name in module.__all__] + list(DOCUMENTED)


def find(name):
    module, _, last = name.rpartition(".")
    return getattr(importlib.import_module(module), last)


def parameters(function):
    """Each parameter as [name, kind, default]. The default is None for a parameter that is required."""
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def members(cls):
    """The public attributes that Movewise gives a class: a method's parameters, and None for any other."""
    found = {field.name: None for field in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else {}
    for base in reversed(cls.__mro__):
        for name in vars(base) if base.__module__.startswith("movewise") else ():
            if not name.startswith("_"):
                member = getattr(cls, name)
                found[name] = parameters(member) if inspect.isfunction(member) else None
    return found


def commands():
    """Each command's arguments in order, its flags, and which of both are required."""
    return {
        name: {
            "arguments": [p.name for p in command.params if p.param_type_name == "argument"],
            "flags": [
                flag + ("" if p.is_flag else " VALUE")
                for p in command.params
                if p.param_type_name == "option"
                for flag in (*p.opts, *p.secondary_opts)
            ],
            "required": [p.name for p in command.params if p.required],
        }
        for name, command in typer.main.get_command(app).commands.items()
    }


def offers(game):
    """One line for each rule, position key, agent, option, recipe, setting, config and study of a game."""
    (listed,) = movewise.catalog(game)["games"]
    lines = [f"position {key}" for key in listed["position"]] + [f"config {c}" for c in listed["configs"]]
    for group, kind, inner in (
        ("rules", "rule", None),
        ("agents", "agent", "options"),
        ("recipes", "recipe", "settings"),
        ("studies", "study", None),
    ):
        for item in listed[group]:
            lines.append(f"{kind} {item['name']}")
            lines += [f"{kind} {item['name']} {option['name']}" for option in item.get(inner, ())]
    return lines


def routes(runs):
    """For each route of the app, the fields of its path, query and body, and which of them are required."""
    described, found = create_app(runs).openapi(), {}
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            fields = {p["name"]: p["required"] for p in route.get("parameters", ())}
            if body := route.get("requestBody"):
                name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
                schema = described["components"]["schemas"][name]
                fields |= {field: field in schema.get("required", ()) for field in schema["properties"]}
            required = [field for field, needed in fields.items() if needed]
            found[f"{method.upper()} {path}"] = {"fields": list(fields), "required": required}
    return found


def turn_of(positions):
    """The game, and the turn of a stored set of positions."""
    game = movewise.make_game(positions["game"], positions["rules"])
    notation = find_game(game.name).notation(game)
    read = [notation.read_position(position).views for position in positions["positions"]]
    views = np.concatenate(read, dtype=read[0].dtype)
    return game, movewise.Turn(views, *game.legal(views), movewise.game_keys(0, "train", 0, len(views)))


def rankings(agent, turn):
    """For each position, the score of each move by its text, best first."""
    write, scores = find_game(agent.game.name).notation(agent.game).write_move, agent.score(turn)
    return [
        {
            write(int(turn.moves[place])): float(scores[place])
            for place in first + np.argsort(-scores[first:end], kind="stable")
        }
        for first, end in zip(turn.offsets[:-1], turn.offsets[1:], strict=True)
    ]


def inputs(agent, turn):
    """The type, shape and sum of each input of an agent's exported network."""
    return {
        name: {"type": str(rows.dtype), "shape": list(rows.shape), "sum": float(rows.sum(dtype=np.float64))}
        for name, rows in movewise.network_inputs(agent, turn).items()
    }
