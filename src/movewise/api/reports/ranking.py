"""The page, plots and tables of a ranking."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from movewise.api.reports.folder import Folder, Section
from movewise.api.reports.formats import Sheet
from movewise.api.reports.plots import Curve, Plot, Point
from movewise.api.reports.words import conditions, figure_name, game_name, say
from movewise.arena.intervals import Estimate


def write_ranking(
    folder: Folder, result: Mapping[str, Any], cross: Sequence[Sequence[Estimate | None]]
) -> dict[str, Any]:
    """Write what `rank` measured. The checkpoints of a run also make a curve."""
    ratings, measure, alone = result["ratings"], figure_name(result["metric"]), result["metric"] != "Elo"
    points = [Point(each["agent"], Estimate(each["mean"], each["low"], each["high"])) for each in ratings]
    plots = [Plot("ratings", measure, points)]
    if runs := sorted({each["run"] for each in ratings if "run" in each}):
        plots.append(Plot("ratings-steps", measure, [_curve(run, ratings) for run in runs], "steps"))
    names = [point.label for point in points]
    listed = Sheet("ratings", [say("agent"), measure], [[point.label, point.estimate] for point in points])
    crossed = Sheet("cross", [say("agent"), *names], [[n, *row] for n, row in zip(names, cross, strict=True)])
    sections = [
        Section(say("ratings"), say("ratings_note", conditions=conditions(result, alone)), listed, plots),
        Section(say("cross"), say("cross_differences" if alone else "cross_shares"), crossed),
    ]
    return folder.write(say("of_ranking", game=game_name(result["game"])), [], sections)


def _curve(run: str, ratings: Sequence[Mapping[str, Any]]) -> Curve:
    own = sorted((each for each in ratings if each.get("run") == run), key=lambda each: each["steps"])
    return Curve(
        run, *np.array([[each[key] for each in own] for key in ("steps", "mean", "low", "high")], float)
    )
