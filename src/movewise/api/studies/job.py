"""One run of a study, trained and measured in a process of its own, so that no failure reaches the others."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from movewise.api import plugins
from movewise.api.evaluation import evaluate
from movewise.api.plans import final_opponents
from movewise.api.studies.design import Study
from movewise.api.studies.patches import Fingerprint, PatchedError, check_unpatched
from movewise.api.studies.results import RESULT, stored_result
from movewise.api.training import train
from movewise.core.children import last_line, utf8_environment
from movewise.core.errors import MovewiseError
from movewise.core.files import replacing
from movewise.core.registry import find_game
from movewise.learn.run import Run

Files = dict[str, bytes]

_PATCHED = 73  # the exit code with which a run refuses the whole study


class Job(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    study: Study
    variant: str
    seed: int
    plugins: list[bytes] = []  # what `plugins.packed` gave in the study's own process
    fingerprint: Fingerprint = {}  # of that process

    @property
    def folder(self) -> Path:
        return self.study.folder(self.variant, self.seed)

    @property
    def folders(self) -> list[Path]:
        return self.study.folders(self.variant, self.seed)


def run_in_process(job: Job, root: Path, stop: threading.Event) -> str | None:
    """Gives the error, if there was one. Once `stop` is set, the run saves and ends."""
    command = [sys.executable, "-m", __name__, str(root)]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=utf8_environment()
        ) as child,
    ):
        assert child.stdin
        with contextlib.suppress(OSError):
            child.stdin.write(job.model_dump_json().encode() + b"\n")
            child.stdin.flush()
        while child.poll() is None:
            if stop.wait(0.1):
                _wind_up(child, [Run(root / folder) for folder in job.folders])
        error = last_line(log)
    if child.returncode == _PATCHED:
        raise PatchedError(error)
    if stored_result(root / job.folder):
        return None
    return error if child.returncode > 0 and error and not stop.is_set() else "It was stopped."


def _wind_up(child: "subprocess.Popen[bytes]", runs: list[Run]) -> None:
    for run in runs:
        if run.path.is_dir() and run.is_live():
            run.ask_to_stop()
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(20)
    child.kill()
    child.wait()


def files_of(job: Job, root: Path) -> Files:
    """What a job has written so far."""
    files = (file for folder in job.folders for file in (root / folder).rglob("[!.]*") if file.is_file())
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def write_files(files: Files, root: Path) -> None:
    """Checkpoints come before the pointer that names them, and the result comes last."""
    for name in sorted(files, key=lambda name: (name.endswith(RESULT), name.endswith("checkpoint.json"))):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(root / name) as file:
            file.write(files[name])


def run_elsewhere(packed: tuple[Job, Files]) -> tuple[str | None, Files]:
    """For a cluster's worker, which shares no directory with the driver."""
    job, files = packed
    with tempfile.TemporaryDirectory() as folder:
        write_files(files, root := Path(folder))
        return run_in_process(job, root, threading.Event()), files_of(job, root)


def _work(job: Job, root: Path) -> None:
    study, start = job.study, None
    for stage, folder in zip(study.variants[job.variant], job.folders, strict=True):
        run, amount = Run(root / folder), study.budget.amount * stage.share
        how: dict[str, Any] = {"resume": run.path}
        if not (run.path / "run.json").exists():
            how = {"out": run.path, "init": start, "seed": job.seed, **stage.model_dump(exclude={"share"})}
            how |= (
                {"minutes": amount / 60}
                if study.budget.unit == "seconds"
                else {"steps": max(1, round(amount))}
            )
        pointer = run.pointer()
        if (
            not (pointer and pointer.latest.progress >= 1)
            and train(study.game, threads=1, **how).stopped == "interrupted"
        ):
            return
        start = run.path
    named = {stages[-1].settings.get("check_against") for stages in study.variants.values()}
    rivals = final_opponents(find_game(study.game), named.pop() if len(named) == 1 else None)
    evaluation = evaluate(
        study.game, root / job.folder, vs=rivals, games=study.games, rules=study.rules, threads=1
    )
    with replacing(root / job.folder / RESULT) as file:
        file.write(json.dumps({**evaluation.to_json(), "agent": job.folder.as_posix()}).encode())


def _exit_with_parent() -> None:
    """The parent's end of the pipe closes when it dies. On Windows, reading stdin itself blocks imports."""
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=lambda: os.read(pipe, 1) or os._exit(1), daemon=True).start()


if __name__ == "__main__":
    given = Job.model_validate_json(sys.stdin.buffer.readline())
    _exit_with_parent()
    try:
        plugins.unpack(given.plugins)
        check_unpatched(given.fingerprint, find_game(given.study.game), given.study.recipes)
        _work(given, Path(sys.argv[1]))
    except PatchedError as failure:
        print(failure, file=sys.stderr)
        sys.exit(_PATCHED)
    except MovewiseError as failure:
        sys.exit(str(failure))
