"""What the final measurements say, and how each group was trained.

With several seeds an interval is over the seeds, and with one it is over the games.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from movewise.api.reports.formats import Cell, Sheet
from movewise.api.reports.groups import Group
from movewise.api.reports.seeds import over_seeds, seeds_needed, welch
from movewise.api.reports.words import Text, figure_name, say
from movewise.arena.intervals import Estimate
from movewise.core.registry import find_game

Evaluations = Sequence[Mapping[str, Any]]  # the JSON of `eval`, for each seed


def opponents(groups: Sequence[Group]) -> list[str | None]:
    """Those that every run played, the strongest last. In a one-player game there is only `None`."""
    played = [[result["opponent"] for result in e["results"]] for group in groups for e in group.evaluations]
    return [name for name in played[0] if all(name in each for each in played)] if played else [None]


def measured(evaluations: Evaluations, opponent: str | None, metric: str) -> tuple[Estimate, list[float]]:
    """A metric over the seeds, and each seed's mean. A result from an older release may lack the metric."""
    results = [result for each in evaluations for result in each["results"] if result["opponent"] == opponent]
    figures = [f for result in results if (f := result["metrics"].get(metric)) and f["mean"] is not None]
    means = [figure["mean"] for figure in figures]
    alone = len(figures) == 1
    return Estimate(means[0], figures[0]["low"], figures[0]["high"]) if alone else over_seeds(means), means


def verdict(gap: Estimate, level: float = 0.0) -> str:
    """Whether an interval lies wholly above or below the level."""
    if gap.low is None or gap.high is None:
        return "cannot tell"
    return "better" if gap.low > level else "worse" if gap.high < level else "cannot tell"


def differences(groups: Sequence[Group]) -> list[dict[str, Any]]:
    """Each group's headline figure against the strongest opponent, and its gap to the first group's."""
    rows, reference, opponent = [], None, opponents(groups)[-1]
    for group in groups:
        metric = find_game(group.trials[0].info.game).headline if group.trials else ""
        result, means = measured(group.evaluations, opponent, metric)
        gap = welch(means, reference or [])
        rows.append(
            {
                "name": group.name,
                "seeds": len(means),
                "opponent": opponent,
                "result": result.to_json(),
                "difference": gap.to_json(),
                "verdict": "reference" if reference is None else verdict(gap),
                "seeds_needed": seeds_needed(means, reference or []),
            }
        )
        reference = means if reference is None else reference
    return rows


def comparison(rows: Sequence[Mapping[str, Any]], measure: Text) -> Sheet:
    """The rows of `differences` as a sheet."""
    headers = [say("name"), say("seeds"), measure, say("difference"), say("verdict"), say("seeds_needed")]
    cells: list[list[Cell]] = [
        [
            *(row["name"], row["seeds"], Estimate(**row["result"]), Estimate(**row["difference"])),
            *(say(row["verdict"]), row["seeds_needed"]),
        ]
        for row in rows
    ]
    return Sheet("differences", headers, cells)


def every_metric(players: Sequence[tuple[Text, Evaluations]], rivals: Sequence[str | None]) -> Sheet:
    """Every metric against every opponent, so for DouDizhu each role too."""
    names = {name: 0 for _, each in players for one in each for name in one["results"][0]["metrics"]}
    rows: list[list[Cell]] = [
        [player, *[rival] * bool(rival), *(measured(evaluations, rival, name)[0] for name in names)]
        for player, evaluations in players
        for rival in rivals
    ]
    return Sheet("baselines", [say("name"), *[say("opponent")] * any(rivals), *map(figure_name, names)], rows)


def training(groups: Sequence[Group]) -> Sheet:
    """The budget, the machine and every setting. What all groups share is written once."""
    columns: list[dict[tuple[str, str], Cell]] = []  # by one of our words, and the name that goes in it
    for group in groups:
        info, trials = group.trials[0].info, group.trials
        about: dict[str, Cell] = {
            "recipe": info.recipe,
            "seed_list": " ".join(str(trial.info.seed) for trial in trials),
            "steps": round(fmean(trial.spent["steps"] for trial in trials)),
            "games": round(fmean(trial.spent["games"] for trial in trials)),
            "minutes": fmean(trial.spent["seconds"] for trial in trials) / 60,
            "workers": info.workers,
        }
        columns.append(
            {(word, ""): value for word, value in about.items()}
            | {("rule", name): value for name, value in info.rules.items()}
            | {("set", name): str(value) for name, value in info.settings.items()}
            | {("", name): value for name, value in info.machine.items()}
        )
    rows: list[list[Cell]] = []
    for word, name in dict.fromkeys(key for column in columns for key in column):
        first, *others = (column.get((word, name)) for column in columns)
        rest = [say("same") if value == first else value for value in others]
        rows.append([say(word, name=name) if word else name, first, *rest])
    return Sheet("settings", ["", *(group.name for group in groups)], rows)
