"""A report's sheets: rows of figures under headers.

With several seeds an interval is over the seeds, and with one it is over the games.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance
from typing import Any

from movewise.api.reports.groups import Group
from movewise.arena.intervals import Estimate, student_t
from movewise.core.registry import find_game

Cell = str | int | float | Estimate | None


@dataclass(frozen=True)
class Sheet:
    name: str  # of its files
    title: str
    headers: list[str]
    rows: list[list[Cell]]


def over_seeds(values: Sequence[float]) -> Estimate:
    """Student's interval for the mean."""
    if len(values) < 2:
        return Estimate(values[0] if values else None, None, None)
    margin = student_t(len(values) - 1) * math.sqrt(variance(values) / len(values))
    return Estimate(fmean(values), fmean(values) - margin, fmean(values) + margin)


def welch(values: Sequence[float], reference: Sequence[float]) -> Estimate:
    """The difference of two means over seeds, with Welch's interval. Its degrees of freedom round down."""
    if min(len(values), len(reference)) < 2:
        return Estimate(fmean(values) - fmean(reference) if values and reference else None, None, None)
    gap, parts = (
        fmean(values) - fmean(reference),
        [(variance(each) / len(each), len(each) - 1) for each in (values, reference)],
    )
    total = sum(part for part, _ in parts)
    freedom = total**2 / sum(part**2 / count for part, count in parts) if total else 1
    margin = student_t(max(1, int(freedom + 1e-9))) * math.sqrt(total)
    return Estimate(gap, gap - margin, gap + margin)


def _figures(group: Group, opponent: int, metric: str) -> list[dict[str, Any]]:
    figures = [trial.evaluation["results"][opponent]["metrics"][metric] for trial in group.trials]
    return [figure for figure in figures if figure["mean"] is not None]


def _summed(figures: list[dict[str, Any]]) -> Estimate:
    if len(figures) == 1:
        return Estimate(figures[0]["mean"], figures[0]["low"], figures[0]["high"])
    return over_seeds([figure["mean"] for figure in figures])


def differences(groups: Sequence[Group]) -> list[dict[str, Any]]:
    """Each group's headline figure against the strongest baseline, and its gap to the first group's."""
    rows, reference = [], None
    for group in groups:
        figures = _figures(group, -1, find_game(group.trials[0].info.game).headline) if group.trials else []
        means = [figure["mean"] for figure in figures]
        gap = Estimate(None, None, None) if reference is None else welch(means, reference)
        verdict = "reference" if reference is None else "cannot tell"
        if gap.low is not None and gap.high is not None:
            verdict = "better" if gap.low > 0 else "worse" if gap.high < 0 else verdict
        reference = means if reference is None else reference
        result = _summed(figures).to_json()
        rows.append(
            {
                "name": group.name,
                "seeds": len(means),
                "result": result,
                "difference": gap.to_json(),
                "verdict": verdict,
            }
        )
    return rows


def comparison(groups: Sequence[Group], metric: str) -> Sheet:
    rows: list[list[Cell]] = [
        [row["name"], row["seeds"], Estimate(**row["result"]), Estimate(**row["difference"]), row["verdict"]]
        for row in differences(groups)
    ]
    return Sheet(
        "differences",
        f"Differences from {groups[0].name}",
        ["name", "seeds", metric, "difference", "verdict"],
        rows,
    )


def against_baselines(groups: Sequence[Group]) -> Sheet:
    """Every metric, so for DouDizhu each role too."""
    results = groups[0].trials[0].evaluation["results"]
    alone, metrics = results[0]["opponent"] is None, list(results[0]["metrics"])
    rows: list[list[Cell]] = [
        [
            group.name,
            *[result["opponent"]] * (not alone),
            *(_summed(_figures(group, i, metric)) for metric in metrics),
        ]
        for group in groups
        for i, result in enumerate(results)
    ]
    title = "Results beside the baselines" if alone else "Results against the baselines"
    return Sheet("baselines", title, ["name", *["opponent"] * (not alone), *metrics], rows)


def training(groups: Sequence[Group]) -> Sheet:
    """The budget, the machine and every setting. What all groups share is written once."""
    columns = []
    for group in groups:
        info, trials = group.trials[0].info, group.trials
        spent = {
            "steps": round(fmean(t.steps for t in trials)),
            "minutes": fmean(t.seconds for t in trials) / 60,
        }
        about = {"recipe": info.recipe, "seeds": " ".join(str(trial.info.seed) for trial in trials), **spent}
        rules = {f"rule {key}": value for key, value in info.rules.items()}
        settings = {f"set {key}": str(value) for key, value in info.settings.items()}
        columns.append({**about, "workers": info.workers, **rules, **settings, **info.machine})
    rows: list[list[Cell]] = []
    for key in dict.fromkeys(key for column in columns for key in column):
        values: list[Cell] = [column.get(key) for column in columns]
        rows.append([key, values[0], *("same" if value == values[0] else value for value in values[1:])])
    return Sheet("settings", "Training, versions and machine", ["", *(group.name for group in groups)], rows)
