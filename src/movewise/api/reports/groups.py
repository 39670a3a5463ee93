"""Runs that differ only by their seeds, with their logs and their results."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from movewise.api import plugin_copies
from movewise.api.plans import check_opponent
from movewise.api.studies.design import stored_study
from movewise.api.studies.job import Job
from movewise.api.studies.results import RESULT, stored_result
from movewise.core.errors import UserError
from movewise.core.registry import find_game
from movewise.learn.run import Run, RunInfo

COUNTS = ("steps", "games", "seconds")


@dataclass
class Trial:
    """One seed."""

    path: Path
    info: RunInfo
    rows: list[dict[str, Any]]  # of the log
    checks: list[dict[str, Any]]  # the rows that have a strength against `opponent`
    opponent: str | None
    spent: dict[str, float]  # the `COUNTS` at its end
    evaluation: dict[str, Any]


@dataclass
class Group:
    name: str
    trials: list[Trial] = field(default_factory=list)

    @property
    def evaluations(self) -> list[dict[str, Any]]:
        return [trial.evaluation for trial in self.trials]


def study_groups(root: Path) -> list[Group]:
    """A group for each variant that has begun, of the seeds that have finished. It warns of a damaged run."""
    study = stored_study(root)
    plugin_copies.require_game(root, study.game, study.plugins)
    groups = [Group(name) for place, name in enumerate(study.variants) if not place or (root / name).exists()]
    for group in groups:
        for job in (Job(study=study, variant=group.name, seed=seed) for seed in study.seeds):
            try:
                if evaluation := stored_result(root / job.folder):
                    group.trials.append(_trial([Run(root / folder) for folder in job.folders], evaluation))
                elif (file := root / job.folder / RESULT).exists():
                    raise UserError(f"{file} is damaged. The same `ablate` command measures that run again.")
            except UserError as error:
                logging.getLogger("movewise").warning(f"Leaving out {group.name}, seed {job.seed}: {error}")
    return groups


def run_groups(paths: Sequence[Path]) -> list[Group]:
    """Runs of one game. Their evaluations are still empty."""
    runs = [Run(path) for path in {path.resolve(): path for path in paths}.values()]
    for run in runs:  # they are about to play, which a study's runs have done already
        plugin_copies.require(run.path, (info := run.info()).game, info.model_dump())
    trials = [_trial([run], {}) for run in runs]
    game, groups = trials[0].info.game, dict[str, Group]()
    if other := next((trial.info.game for trial in trials if trial.info.game != game), None):
        raise UserError(f"These runs are of {game} and of {other}. Report on each game apart.")
    for i, trial in enumerate(trials):
        info, name = trial.info, trial.path.resolve().name
        likeness = json.dumps(info.model_dump(exclude={"seed", "machine", "checks_since"}), sort_keys=True)
        if likeness in groups and any(each.info.seed == info.seed for each in groups[likeness].trials):
            likeness += str(i)  # the same seed twice is not two samples
        if likeness not in groups and any(group.name == name for group in groups.values()):
            name = trial.path.as_posix()
        groups.setdefault(likeness, Group(name)).trials.append(trial)
    return list(groups.values())


def _trial(stages: Sequence[Run], evaluation: dict[str, Any]) -> Trial:
    """A later stage's curve goes on from where the earlier one's ended."""
    info = stages[-1].info()
    spec = find_game(info.game)
    opponent = check_opponent(spec, info.settings)
    trial = Trial(stages[-1].path, info, [], [], opponent, dict.fromkeys(COUNTS, 0.0), evaluation)

    def shifted(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [row | {count: trial.spent[count] + row[count] for count in COUNTS} for row in rows]

    for run in stages:
        trial.rows += shifted(run.metrics())
        if check_opponent(spec, run.info().settings) == opponent:
            trial.checks += [row for row in shifted(run.checks()) if row["strength"]["mean"] is not None]
        if pointer := run.pointer():
            trial.spent = {count: trial.spent[count] + getattr(pointer.latest, count) for count in COUNTS}
    return trial
