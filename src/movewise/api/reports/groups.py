"""Runs that differ only by their seeds, with their curves and their results."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from movewise.api.evaluation import evaluate
from movewise.api.plans import trained_rules
from movewise.api.studies.design import stored_study
from movewise.api.studies.job import Job
from movewise.api.studies.results import RESULT, stored_result
from movewise.core.errors import UserError
from movewise.core.registry import find_game
from movewise.learn.run import Run, RunInfo


@dataclass(frozen=True)
class Trial:
    """One seed."""

    info: RunInfo
    checks: list[dict[str, Any]]  # the logged rows that have a strength
    steps: int
    seconds: float
    evaluation: dict[str, Any]


@dataclass
class Group:
    name: str
    trials: list[Trial] = field(default_factory=list)


def study_groups(root: Path) -> list[Group]:
    """A group for each variant, of the seeds that have finished. It warns of a damaged run."""
    study = stored_study(root)
    groups = [Group(variant) for variant in study.variants]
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


def run_groups(
    paths: Sequence[Path],
    games: int | None,
    seed: int,
    threads: int | None,
    on_progress: Callable[[int, int], None] | None,
) -> list[Group]:
    """Measures each run, all on the same games under the first one's rules."""
    runs = [Run(path) for path in {path.resolve(): path for path in paths}.values()]
    infos = [run.info() for run in runs]
    spec, groups = find_game(infos[0].game), dict[str, Group]()
    if other := next((info.game for info in infos if info.game != spec.name), None):
        raise UserError(f"These runs are of {spec.name} and of {other}. Report on each game apart.")
    rules, count = trained_rules(spec, infos[0]), spec.closing_games if games is None else games
    for done, (run, info) in enumerate(zip(runs, infos, strict=True), 1):
        evaluation = evaluate(spec.name, run.path, games=count, seed=seed, rules=rules, threads=threads)
        likeness = json.dumps(info.model_dump(exclude={"seed", "machine"}), sort_keys=True)
        name = run.path.resolve().name
        if likeness in groups and any(trial.info.seed == info.seed for trial in groups[likeness].trials):
            likeness += str(done)  # the same seed twice is not two samples
        if likeness not in groups and any(group.name == name for group in groups.values()):
            name = run.path.as_posix()
        groups.setdefault(likeness, Group(name)).trials.append(_trial([run], evaluation.to_json()))
        if on_progress:
            on_progress(done, len(runs))
    return list(groups.values())


def _trial(stages: Sequence[Run], evaluation: dict[str, Any]) -> Trial:
    """A later stage's curve goes on from where the earlier one's ended."""
    checks, steps, seconds = [], 0, 0.0
    for run in stages:
        rows = [
            {**row, "steps": steps + row["steps"], "seconds": seconds + row["seconds"]}
            for row in run.metrics()
        ]
        checks += [row for row in rows if "strength" in row]
        if pointer := run.pointer():
            steps, seconds = steps + pointer.latest.steps, seconds + pointer.latest.seconds
    return Trial(stages[-1].info(), checks, steps, seconds, evaluation)
