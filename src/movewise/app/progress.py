"""What the Train page shows of recipes and runs: their settings, their curves and the time left."""

import math
from collections.abc import Sequence
from typing import Any

from movewise.api import plans
from movewise.core.registry import GameSpec, find_game
from movewise.learn.run import Run

Json = dict[str, Any]
_MOST_POINTS = 300  # of a curve
TERMINAL_SETTINGS = ("records", "player")  # they concern a file, which a request may not name


def recipes(spec: GameSpec) -> list[Json]:
    """A game's recipes. A setting with few possible values lists them as `choices`."""
    described = []
    for name, recipe in spec.recipes.items():
        schema = recipe.settings.model_json_schema()["properties"]
        offered = [own for own in recipe.settings.describe() if own["name"] not in TERMINAL_SETTINGS]
        settings = [{**own, "choices": schema[own["name"]].get("enum")} for own in offered]
        described.append({"name": name, "summary": recipe.summary, "settings": settings})
    return described


def describe(run: Run) -> Json:
    """What a run trains, with its checkpoints. `changed` is where it leaves the defaults for its budget."""
    info, pointer = run.info(), run.pointer()
    spec = find_game(info.game)
    settings = plans.find_recipe(spec, info.recipe)[1].settings()
    usual = plans.fitted_to_budget(settings, info.budget, info.workers).model_dump(mode="json")
    return {
        **info.model_dump(include={"game", "recipe", "settings", "budget"}),
        "rules": plans.trained_rules(spec, info),
        "changed": [
            {"name": name, "value": value, "default": usual[name]}
            for name, value in info.settings.items()
            if usual.get(name, value) != value
        ],
        "headline": spec.headline,
        "against": (info.settings.get("check_against") or spec.baselines[-1])
        if spec.game.seats > 1
        else None,
        **(pointer.model_dump() if pointer else {}),
    }


def last_started(run: Run) -> float:
    """When the latest call of `train` on this run began: each call writes run.json."""
    return (run.path / "run.json").stat().st_mtime


def seconds_left(run: Run, rows: Sequence[Json], live: bool) -> float | None:
    """The training time that is left of the budget. A budget of steps is timed at the latest speed."""
    if not (pointer := run.pointer()):
        return None
    left, saved = pointer.latest.remaining, run.path / "checkpoint.json"
    if live and (not saved.exists() or saved.stat().st_mtime < last_started(run)):
        left = run.info().budget  # a resumed run, whose checkpoint still speaks of the budget before
    if left is None:
        return 0.0
    since = rows[-1][left.unit] - getattr(pointer.latest, left.unit) if live and rows else 0
    speed = 1 if left.unit == "seconds" else rows and rows[-1].get("steps_per_second")
    return float(max(left.amount - max(since, 0), 0) / speed) if speed else None


def thinned(rows: Sequence[Json]) -> list[Json]:
    """Few enough rows to draw, evenly spread, with the last row and the last check among them."""
    checks = [i for i, row in enumerate(rows) if "strength" in row]
    kept = {
        place
        for places in (range(len(rows)), checks)
        for place in places[:: -max(1, math.ceil(len(places) / _MOST_POINTS))]
    }
    return [rows[i] for i in sorted(kept)]
