"""What the logs say: curves over the seeds, and the training that it took to reach a strength."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from movewise.api.reports.formats import Cell, Sheet
from movewise.api.reports.groups import COUNTS, Group
from movewise.api.reports.plots import Curve, Plot
from movewise.api.reports.seeds import over_seeds
from movewise.api.reports.words import Text, figure_name, say
from movewise.arena.intervals import Estimate
from movewise.core.arrays import Array
from movewise.core.errors import unknown
from movewise.core.text import plain

AXES = ("steps", "games", "minutes")
_MOST_POINTS = 200  # of a logged figure; beyond that, neighbouring rows are averaged
_REWARDS = ("reward", "episode_reward", "mean_return")  # what the learners call it


def strength_plots(groups: Sequence[Group], metric: str) -> list[Plot]:
    """The checks, along each axis. Where the groups had different opponents, the legend names them."""
    opponents = {group.trials[0].opponent for group in groups}
    shared = len(opponents) == 1

    def curve(group: Group, along: str) -> Curve:
        label = group.name if shared else say("against", what=group.name, opponent=group.trials[0].opponent)
        seeds = [
            [[_at(row, along), *map(row["strength"].get, ("mean", "low", "high"))] for row in trial.checks]
            for trial in group.trials
        ]
        return _band(label, [np.array(rows, float) for rows in seeds if rows])

    measure = figure_name(metric, opponents.pop() if shared else None)
    return [Plot(f"curves-{along}", measure, [curve(g, along) for g in groups], along) for along in AXES]


def logged_figures(groups: Sequence[Group], asked: Sequence[str]) -> list[str]:
    """The logged figures that a user's names stand for. `all` is every one."""
    rows = (row for group in groups for trial in group.trials for row in trial.rows)
    logged = [name for name in {name: 0 for row in rows for name in row} if name not in (*COUNTS, "strength")]
    meanings = {name.lower(): [name] for name in logged} | {"all": logged}
    if rewards := [name for name in _REWARDS if name in logged]:
        meanings.setdefault("reward", rewards)
    chosen = []
    for name in filter(None, (name.strip() for text in asked for name in plain(text).lower().split(","))):
        if name not in meanings:
            raise unknown("logged figure", name, meanings)
        chosen += meanings[name]
    return list(dict.fromkeys(chosen))


def logged_plots(groups: Sequence[Group], name: str) -> list[Plot]:
    """One logged figure, along each axis."""

    def curve(group: Group, along: str) -> Curve:
        seeds = [[[_at(row, along), *[row[name]] * 3] for row in t.rows if name in row] for t in group.trials]
        return _band(group.name, [_thinned(np.array(rows, float)) for rows in seeds if rows])

    stem = re.sub(r"\W|(?<=^curves)$", "_", name)
    return [Plot(f"{stem}-{x}", figure_name(name), [curve(group, x) for group in groups], x) for x in AXES]


def reached(groups: Sequence[Group], strengths: Sequence[float]) -> list[dict[str, Any]]:
    """For each strength and group, the training up to the first check that got there.

    The mean of only the seeds that got there would flatter a group, so it needs them all.
    """
    rows = []
    for strength in strengths or _reached_by_all(groups):
        for group in groups:
            ways = [[row for row in t.checks if row["strength"]["mean"] >= strength] for t in group.trials]
            firsts = [rows[0] for rows in ways if rows]
            counted = firsts if len(firsts) == len(ways) else []
            rows.append(
                {"name": group.name, "opponent": group.trials[0].opponent, "strength": strength}
                | {"seeds": len(ways), "reached": len(firsts)}
                | {along: _amount([_at(row, along) for row in counted]).to_json() for along in AXES}
            )
    return rows


def reach_sheet(rows: Sequence[Mapping[str, Any]]) -> Sheet:
    keys = ["name", *["opponent"] * any(row["opponent"] for row in rows), "strength", "seeds", "reached"]
    cells: list[list[Cell]] = [[*map(row.get, keys), *(Estimate(**row[x]) for x in AXES)] for row in rows]
    return Sheet("reach", [say(key) for key in (*keys, *AXES)], cells)


def _reached_by_all(groups: Sequence[Group]) -> list[float]:
    """The highest strength that every seed reached, rounded down to two digits."""
    checked = [trial.checks for group in groups for trial in group.trials if trial.checks]
    if not (peaks := [max(row["strength"]["mean"] for row in checks) for checks in checked]):
        return []
    digits = 1 - math.floor(math.log10(abs(min(peaks)) or 1))
    return [min(min(peaks), round(math.floor(min(peaks) * 10.0**digits) / 10.0**digits, digits))]


def _amount(values: Sequence[float]) -> Estimate:
    """Seeds that all got there at the same check show no spread, though they have one between the checks."""
    mean = over_seeds(values)
    if mean.low is None or len(set(values)) == 1:
        return Estimate(mean.mean, None, None)
    return Estimate(mean.mean, max(mean.low, 0.0), mean.high)


def _at(row: Mapping[str, Any], along: str) -> float:
    return float(row["seconds"] / 60 if along == "minutes" else row[along])


def _thinned(rows: Array) -> Array:
    return np.array([part.mean(axis=0) for part in np.array_split(rows, min(len(rows), _MOST_POINTS))])


def _band(label: Text, seeds: Sequence[Array]) -> Curve:
    """The mean over seeds, and their lowest and highest. A seed's rows are x, mean, low and high."""
    if len(seeds) < 2:
        return Curve(label, *(seeds[0].T if seeds else np.zeros((4, 0))))
    last = min(rows[-1, 0] for rows in seeds)
    first = min(last, max(rows[0, 0] for rows in seeds))
    x = np.unique(np.concatenate([rows[:, 0] for rows in seeds]).clip(first, last))
    means = np.array([np.interp(x, rows[:, 0], rows[:, 1]) for rows in seeds])
    return Curve(label, x, means.mean(axis=0), means.min(axis=0), means.max(axis=0))
