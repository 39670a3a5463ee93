"""The report on a study, or on runs of one game."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from movewise.api.evaluation import evaluate
from movewise.api.plans import final_opponents, trained_rules
from movewise.api.reports import curves, sheets
from movewise.api.reports.folder import Folder, Section
from movewise.api.reports.groups import Group, run_groups, study_groups
from movewise.api.reports.plots import Plot, Point
from movewise.api.reports.words import Text, conditions, figure_name, game_name, read_language, say
from movewise.api.studies.design import FILE, stored_study
from movewise.core.errors import UserError
from movewise.core.machine import thread_count
from movewise.core.messages import Phrase
from movewise.core.registry import GameSpec, find_game

_BAD_REACH = Phrase(
    "bad_reach",
    "--reach takes a value of the checks' `{metric}`, and a share is from 0 to 1. It cannot be {value}.",
    "--reach 应为训练检验中 `{metric}` 的数值，胜率在 0 到 1 之间。不能是 {value}。",
)


def report(
    runs: str | Path | Sequence[str | Path],
    *,
    out: str | Path | None = None,
    games: int | None = None,
    seed: int = 0,
    vs: str | None = None,
    lang: str = "en",
    title: str | None = None,
    metrics: str | Sequence[str] = (),
    reach: float | Sequence[float] = (),
    threads: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Write the report on one study, or on runs of one game, into `out` or the first's `report`.

    `vs` is one more opponent, by which runs are then compared. `metrics` are logged figures to plot.
    `reach` are strengths, for each of which it tells how much training was needed.
    """
    paths = [Path(run) for run in ([runs] if isinstance(runs, str | Path) else runs)]
    study = next((stored_study(path) for path in paths if (path / FILE).exists()), None)
    if not paths or (study and len(paths) > 1):
        raise UserError("Name one study, or one or more runs.")
    if study and (games not in (None, study.games) or seed != 0 or vs):
        logging.getLogger("movewise").warning(
            f"--games, --seed and --vs have no effect on a study, which was measured on {study.games:,} "
            "games with seed 0. To measure on other games, name its runs: STUDY/VARIANT/seed-N ..."
        )
    threads = thread_count(threads)
    folder = Folder(paths[0] / "report" if out is None else Path(out), read_language(lang), title)
    every = study_groups(paths[0]) if study else run_groups(paths)
    if not (groups := [group for group in every if group.trials]):
        raise UserError(f"No run of {paths[0]} has finished. Go on with it by the same `ablate` command.")
    spec = find_game(groups[0].trials[0].info.game)
    logged = curves.logged_figures(groups, [metrics] if isinstance(metrics, str) else metrics)
    reached = curves.reached(groups, _strengths(spec, reach))
    if not study:
        _measure(spec, groups, vs, games, seed, threads, on_progress)
    variants = sheets.differences(every)
    sections = [
        *_final_results(spec, groups, variants, threads),
        Section(say("curves"), say("curves_note"), plots=curves.strength_plots(groups, spec.headline)),
        Section(say("reach"), say("reach_note"), curves.reach_sheet(reached)),
    ]
    if plots := [plot for name in logged for plot in curves.logged_plots(groups, name)]:
        shown, others = [p for p in plots if p.along == "steps"], [p for p in plots if p.along != "steps"]
        sections.append(Section(say("logged"), plots=shown, only_files=others))
    sections.append(Section(say("settings"), sheet=sheets.training(groups)))
    name = study.name if study else ", ".join(group.name for group in groups)
    method = say("method", conditions=conditions(groups[0].evaluations[0], spec.game.seats == 1))
    usual_title = say("of_study" if study else "of_runs", game=game_name(spec.name), name=name)
    written = folder.write(usual_title, [study.summary if study else "", method], sections)
    return {**written, "variants": variants, "reach": reached}


def _strengths(spec: GameSpec, reach: float | Sequence[float]) -> list[float]:
    strengths = [float(each) for each in (reach if isinstance(reach, Sequence) else [reach])]
    for strength in strengths:
        if not (0 <= strength <= 1 if spec.headline == "win" else math.isfinite(strength)):
            raise UserError(_BAD_REACH(metric=spec.headline, value=f"{strength:g}"))
    return strengths


def _measure(
    spec: GameSpec,
    groups: Sequence[Group],
    vs: str | None,
    games: int | None,
    seed: int,
    threads: int,
    on_progress: Callable[[int, int], None] | None,
) -> None:
    """Measure each run, all on the same games under the first one's rules."""
    trials = [trial for group in groups for trial in group.trials]
    rules, count = trained_rules(spec, trials[0].info), spec.closing_games if games is None else games
    rivals = final_opponents(spec, vs)
    for done, trial in enumerate(trials, 1):
        trial.evaluation = evaluate(
            spec.name, trial.path, vs=rivals, games=count, seed=seed, rules=rules, threads=threads
        ).to_json()
        if on_progress:
            on_progress(done, len(trials))


def _final_results(
    spec: GameSpec, groups: Sequence[Group], variants: Sequence[Mapping[str, Any]], threads: int
) -> list[Section]:
    """In a one-player game there is no opponent, so each baseline plays the same games."""
    alone, rivals = spec.game.seats == 1, sheets.opponents(groups)
    same = {key: groups[0].evaluations[0][key] for key in ("games", "seed", "rules")}
    players: list[tuple[Text, sheets.Evaluations]] = [(group.name, group.evaluations) for group in groups]
    measure, points = figure_name(spec.headline, rivals[-1]), []
    for name, evaluations in players:
        result, means = sheets.measured(evaluations, rivals[-1], spec.headline)
        points.append(Point(name, result, means if len(means) > 1 else ()))
    for name in spec.baselines if alone else ():
        evaluation = evaluate(spec.name, name, threads=threads, **same)
        players.append((say("baseline", name=name), [evaluation.to_json()]))
    compared = say("differences", name=variants[0]["name"]), say("differences_note")
    beside = say("beside_baselines" if alone else "against_baselines")
    return [
        *[Section(*compared, sheets.comparison(variants, measure))] * (len(variants) > 1),
        Section(say("results"), say("results_note"), plots=[Plot("results", measure, points)]),
        Section(beside, sheet=sheets.every_metric(players, rivals)),
    ]
