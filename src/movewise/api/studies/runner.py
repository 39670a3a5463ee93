"""Running what is left of a study."""

import contextlib
import logging
import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from movewise.api import plugins
from movewise.api.bench import training_speed
from movewise.api.catalog import bundled
from movewise.api.clusters import cluster_at, threads_or_workers
from movewise.api.reports.groups import study_groups
from movewise.api.reports.sheets import differences
from movewise.api.studies import job as jobs
from movewise.api.studies.checks import identical_variants, try_variants
from movewise.api.studies.defaults import with_all_settings
from movewise.api.studies.design import (
    FILE,
    Study,
    as_begun,
    load_plugins_of,
    read_study,
    stored_study,
    wanted_variants,
)
from movewise.api.studies.patches import fingerprint
from movewise.api.studies.results import RESULT, stored_result
from movewise.core.errors import UserError
from movewise.core.machine import free_memory
from movewise.core.messages import Phrase
from movewise.core.registry import find_game
from movewise.learn.run import Run, write_stored

_OVERHEAD_SECONDS = 15  # for starting a run and measuring it
_TRIAL_SECONDS = 2
_PROCESS_BYTES = 600_000_000  # for Python, PyTorch and the compiled game, before any setting
_CLUSTER_SECONDS = 24 * 3600.0  # the longest wait for one run, beyond its budget

_OTHER_PLUGIN = Phrase(
    "study_has_other_plugin",
    "{root} was trained with a plugin {name} that has changed since, or is not loaded. Choose another --out, "
    "or give --plugin the copy that each of its runs keeps.",
    "{root} 训练时用的插件 {name} 已被修改或没有加载。请换一个 --out，或用 --plugin 加载训练里的副本。",
)


def ablate(
    game: str,
    study: str | Path | None = None,
    *,
    out: str | Path | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seeds: int | None = None,
    games: int | None = None,
    variants: str | Sequence[str] = (),
    seed: int = 0,
    rules: Mapping[str, Any] | None = None,
    threads: int | None = None,
    ray: str | None = None,
    workers: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Train and measure each variant of a study with each seed. The same call again goes on where it stopped.

    `study` is a bundled name or a TOML file. `minutes` or `steps`, `seeds` and `games` override it.
    If `variants` names some, only those and the first variant are trained.
    """
    load_plugins_of(study)
    spec = find_game(game)
    asked = {"minutes": minutes, "steps": steps, "seeds": seeds, "games": games, "rules": rules or None}
    changes = {key: value for key, value in asked.items() if value is not None}
    design = read_study(spec, study, changes, seed)
    root = Path(out or f"runs/{spec.name}-study-{design.name}")
    if study is None or str(study) in bundled(spec.studies):
        design = as_begun(design, root, changes)
    wanted = wanted_variants(design, variants)
    places = threads_or_workers(threads, workers, on_cluster=ray is not None)
    settled = with_all_settings(spec, design, root)
    _check_free(root, design)
    unfinished = [
        name for name in wanted if not all(stored_result(root / design.folder(name, s)) for s in design.seeds)
    ]
    try_variants(spec, settled, unfinished, here=ray is None)
    shared: dict[str, Any] = {
        "plugins": plugins.packed(spec.name),
        "fingerprint": fingerprint(spec, design.recipes),
    }
    every = [jobs.Job(study=settled, variant=v, seed=s, **shared) for s in design.seeds for v in wanted]
    failures, interrupted = [], False
    with cluster_at(ray, workers) as cluster, _claimed(root, design):
        left = [job for job in every if _is_left(root / job.folder)]
        try:
            seconds = _seconds_a_run(settled) if left else 0
            places = cluster.workers if cluster else _fitted_to_memory(left, places)
            _announce(root, len(left), places, seconds)
            with contextlib.closing(
                _on_cluster(left, root, cluster) if cluster else _here(left, root, places)
            ) as done:
                for count, (job, error) in enumerate(done, len(every) - len(left) + 1):
                    if error:
                        failures.append({"variant": job.variant, "seed": job.seed, "error": error})
                    if on_progress:
                        on_progress(count, len(every))
        except KeyboardInterrupt:
            interrupted = True
    return {
        "study": root.as_posix(),
        "game": spec.name,
        "metric": spec.headline,
        "variants": differences(study_groups(root)),
        "identical": identical_variants(design, root),
        "failures": failures,
        "interrupted": interrupted,
    }


def _check_free(root: Path, design: Study) -> None:
    """A study may grow by seeds and variants. Any other change would mix results that cannot be compared."""
    if (root / FILE).exists():
        old, growing = stored_study(root), {"seeds", "variants", "summary", "name", "plugins"}
        same = all(design.variants.get(name) == stages for name, stages in old.variants.items())
        if not (same and set(old.seeds) <= set(design.seeds)) or old.model_dump(
            exclude=growing
        ) != design.model_dump(exclude=growing):
            raise UserError(f"{root} holds this study with other settings. Choose another --out.")
        hashes = {plugin.sha256 for plugin in design.plugins}
        changed = [plugin.name for plugin in old.plugins if plugin.sha256 not in hashes]
        if changed and any(root.glob("*/*/run.json")):
            raise UserError(_OTHER_PLUGIN(root=str(root), name=changed[0]))
    elif root.exists() and (not root.is_dir() or any(root.glob("[!.]*"))):
        raise UserError(f"{root} is not empty. Give --out a new or empty folder.")


@contextlib.contextmanager
def _claimed(root: Path, design: Study) -> Iterator[None]:
    root.mkdir(parents=True, exist_ok=True)
    with Run(root).locked():
        write_stored(root / FILE, design)
        yield


def _is_left(run: Path) -> bool:
    """Whether a run still has to be trained or measured."""
    if stored_result(run):
        return False
    if (run / RESULT).exists():
        logging.getLogger("movewise").warning(f"{run / RESULT} is damaged, so that run is measured again.")
    return True


def _fitted_to_memory(left: list[jobs.Job], places: int) -> int:
    """How many runs go at once: at most `places`, and no more than the free memory holds."""
    needs = [
        find_game(job.study.game).recipes[stage.recipe].settings.read(stage.settings, "setting").memory(1)
        for job in left
        for stage in job.study.variants[job.variant]
    ]
    each, free = _PROCESS_BYTES + max(needs, default=0), free_memory()
    fitting = max(1, free // each)
    if fitting >= min(places, len(left)):
        return places
    logging.getLogger("movewise").warning(
        f"Fewer runs go at once: each needs up to {each / 1e9:.1f} GB of memory, "
        f"and {free / 1e9:.1f} GB is free."
    )
    return fitting


def _announce(root: Path, left: int, places: int, seconds: float | None) -> None:
    time = "the time is unknown, as a trial of the first variant failed"
    if seconds is not None:
        time = f"about {math.ceil(left / places) * (seconds + _OVERHEAD_SECONDS) / 60:.1f} minutes"
    logging.getLogger("movewise").info("%d runs to do in %s, %d at a time: %s.", left, root, places, time)


def _seconds_a_run(design: Study) -> float | None:
    """A budget in steps is turned into time by a short trial of the first variant."""
    if design.budget.unit == "seconds":
        return design.budget.amount
    stage = next(iter(design.variants.values()))[-1].model_dump(exclude={"share"})
    try:
        return design.budget.amount / training_speed(design.game, _TRIAL_SECONDS, threads=1, **stage)
    except Exception:  # its own runs will report the cause, and the other variants must still run
        return None


def _here(left: list[jobs.Job], root: Path, places: int) -> Any:
    stop, pool = threading.Event(), ThreadPoolExecutor(places)
    try:
        running = {pool.submit(jobs.run_in_process, job, root, stop): job for job in left}
        while running:
            with contextlib.suppress(TimeoutError):  # short waits let Ctrl-C through on Windows
                for future in as_completed(list(running), timeout=0.5):
                    yield running.pop(future), future.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _on_cluster(left: list[jobs.Job], root: Path, cluster: Any) -> Any:
    packed = ((job, jobs.files_of(job, root)) for job in left)
    seconds = _CLUSTER_SECONDS + max(
        (job.study.budget.amount for job in left if job.study.budget.unit == "seconds"), default=0
    )
    for job, (error, files) in zip(left, cluster.map(jobs.run_elsewhere, packed, seconds), strict=True):
        jobs.write_files(files, root)
        yield job, error
