"""Training from the browser. Each run is the ordinary command, in a process that outlives page and server."""

import contextlib
import itertools
import math
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from movewise.api import plans
from movewise.app.shelf import Shelf
from movewise.core.children import last_line, utf8_environment
from movewise.core.errors import UserError, quote
from movewise.core.files import check_folder_name
from movewise.core.machine import usable_cores
from movewise.core.registry import find_game
from movewise.learn.run import Run

_MOST_AT_ONCE = 4
_MOST_POINTS = 300  # of a curve


def _thinned(places: Sequence[int]) -> Sequence[int]:
    """At most `_MOST_POINTS` of them, evenly spread, with the last among them."""
    return places[:: -max(1, math.ceil(len(places) / _MOST_POINTS))]


class Trainer:
    def __init__(self, shelf: Shelf, threads: int | None) -> None:
        self.shelf, self._lock = shelf, threading.Lock()
        cores = usable_cores()
        self._threads = threads or cores - (cores > 2)  # with cores to spare, one is the page's
        self._children: dict[str, tuple[subprocess.Popen[bytes], IO[bytes], str]] = {}

    def start(
        self, game: str, recipe: str | None, settings: Mapping[str, Any], minutes: float, name: str
    ) -> str:
        """Check everything that can be checked now, so that a mistake is answered at once."""
        spec = find_game(game)
        recipe, chosen = plans.find_recipe(spec, recipe)
        checked = chosen.settings.read(settings, f"{recipe} setting").model_dump(include=set(settings))
        for key in checked.keys() & chosen.settings.free_text():  # such a setting names an agent
            source, options = self.shelf.source(spec.name, checked[key])
            checked[key] = ":".join(filter(None, [str(source), ",".join(map("=".join, options.items()))]))
        with self._lock:
            name = self._free_name(name.strip(), spec.name)
            flags = [f"--set={key}={value}" for key, value in checked.items() if value is not None]
            self._launch(name, spec.name, minutes, f"--recipe={recipe}", f"--out={self._path(name)}", *flags)
        return name

    def resume(self, name: str, minutes: float | None) -> None:
        with self._lock:
            run = self.shelf.run(name)
            if self._is_alive(name) or run.is_live():
                raise UserError("That run is training already.")
            self._launch(name, run.info().game, minutes, f"--resume={run.path}")

    def stop(self, name: str) -> None:
        """Ask a run to save and stop, wherever it was started. One still starting has nothing to save."""
        if name in self.shelf.runs() and self.shelf.run(name).is_live():
            self.shelf.run(name).ask_to_stop()
        elif self._is_alive(name):
            self._children[name][0].terminate()
            self._children.pop(name)[0].wait()
        else:
            self.shelf.run(name)

    def listing(self) -> list[dict[str, Any]]:
        """Every run, newest first."""
        runs = self.shelf.runs()
        names = sorted(runs, key=lambda name: -(runs[name].path / "run.json").stat().st_mtime)
        waiting = [name for name in list(self._children) if name not in runs]
        return [self._summary(name, runs.get(name)) for name in waiting + names]

    def details(self, name: str) -> dict[str, Any]:
        run = self.shelf.runs().get(name) if name in self._children else self.shelf.run(name)
        summary = self._summary(name, run)  # first, so that a run shown as finished has all its rows
        rows = run.metrics() if run else []
        checks = [i for i, row in enumerate(rows) if "strength" in row]
        shown = {*_thinned(range(len(rows))), *_thinned(checks)}
        return {**summary, "metrics": [rows[i] for i in sorted(shown)]}

    def _summary(self, name: str, run: Run | None) -> dict[str, Any]:
        child = self._children.get(name)
        summary: dict[str, Any] = {
            "name": name,
            "game": child and child[2],
            "live": self._is_alive(name),
            "error": self._error(name),
        }
        try:
            if run:
                info, pointer = run.info(), run.pointer()
                spec = find_game(info.game)
                summary |= info.model_dump(include={"game", "recipe", "settings", "budget"})
                summary["rules"] = plans.trained_rules(spec, info)
                summary |= {
                    "live": summary["live"] or run.is_live(),
                    **(pointer.model_dump() if pointer else {}),
                }
        except UserError as error:  # one damaged run must not hide the others
            summary["error"] = str(error)
        return summary

    def _is_alive(self, name: str) -> bool:
        child = self._children.get(name)
        return child is not None and child[0].poll() is None

    def _error(self, name: str) -> str | None:
        with self._lock:  # two requests must not read the log at once
            if not (child := self._children.get(name)) or not child[0].poll():
                return None
            error = last_line(child[1])
        return error if child[0].returncode > 0 and error else "The process was killed. Resume it."

    def _path(self, name: str) -> Path:
        return self.shelf.folder.resolve() / name

    def _free_name(self, name: str, game: str) -> str:
        def is_free(name: str) -> bool:
            return not (self._path(name).exists() or self._is_alive(name))

        if not name:
            return next(filter(is_free, (f"{game}-{number}" for number in itertools.count(1))))
        check_folder_name(name)
        if not is_free(name):
            raise UserError(f"{quote(name)} exists already. Resume it, or choose another name.")
        return name

    def _launch(self, name: str, game: str, minutes: float | None, *flags: str) -> None:
        if sum(map(self._is_alive, self._children)) >= _MOST_AT_ONCE:
            raise UserError(f"{_MOST_AT_ONCE} runs are training already. Stop one first.")
        budget = [f"--minutes={minutes}"] if plans.read_budget(minutes, None) else []
        command = [sys.executable, "-m", "movewise", "train", game, "--no-eval", *budget, *flags]
        detached: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            detached = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
        with contextlib.suppress(KeyError):
            self._children.pop(name)[1].close()
        log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - it lives as long as the child's entry
        process = subprocess.Popen(
            [*command, f"--threads={self._threads}"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=utf8_environment(),
            **detached,
        )
        self._children[name] = process, log, game
