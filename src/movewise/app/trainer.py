"""Training from the browser. Each run is the ordinary command, in a process that outlives page and server."""

import itertools
import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from movewise.api import plans
from movewise.api.plugins import plugin_flags
from movewise.app import progress
from movewise.app.faults import message_of
from movewise.app.shelf import Shelf
from movewise.core.children import JSON_ERRORS, last_line, utf8_environment
from movewise.core.errors import UserError, quote
from movewise.core.files import check_folder_name
from movewise.core.machine import usable_cores
from movewise.core.messages import Phrase
from movewise.core.registry import find_game
from movewise.learn.run import Run

_MOST_AT_ONCE = 4
_AGENT_SETTINGS = ("teacher", "check_against")

_ALREADY = Phrase("run_is_training", "That run is training already.", "这次训练已经在进行中。")
_NAME_TAKEN = Phrase(
    "run_name_taken",
    "{name} exists already. Resume it, or choose another name.",
    "{name} 已经存在。请继续那次训练，或换一个名称。",
)
_TOO_MANY = Phrase(
    "too_many_runs",
    "{count} runs are training already. Stop one first.",
    "已有 {count} 个训练在进行。请先停止一个。",
)
_KILLED = Phrase("run_killed", "The process was killed. Resume it.", "训练进程被终止了。可以继续训练。")
_FAILED = Phrase("run_failed", "{cause}", "训练出错：{cause}")
_TERMINAL_ONLY = Phrase(
    "setting_for_terminal",
    "The app reads no file of games, so `{key}` works only with the command `train`.",
    "应用不读取棋谱文件，所以 `{key}` 只能用于 `train` 命令。",
)
_NAMES_ONLY = Phrase(
    "setting_names_only",
    "In the app, `{key}` may hold only names, with commas between them.",
    "在应用里，`{key}` 只能填名称，用逗号隔开。",
)


class _Child:
    """A training process that this server started."""

    def __init__(self, game: str, recipe: str, flags: list[str]) -> None:
        self.game, self.recipe, self.flags = game, recipe, flags
        self.started, self.cancelled = time.time(), False
        detached: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            detached = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
        self.log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - it lives as long as the child's entry
        self.process = subprocess.Popen(
            [sys.executable, "-m", "movewise", "train", game, "--no-eval", *flags, *plugin_flags()],
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            env={**utf8_environment(), JSON_ERRORS: "1"},
            **detached,
        )

    def is_alive(self) -> bool:
        return self.process.poll() is None

    def cancel(self) -> None:
        """End a process that has not begun to train, and so has nothing to save."""
        self.cancelled = True
        self.process.terminate()
        self.process.wait()

    def failure(self) -> dict[str, Any] | None:
        """Why it failed, as a message's JSON."""
        if self.cancelled or not self.process.poll():
            return None
        line = last_line(self.log)
        if self.process.returncode < 0 or not line:
            return _KILLED().to_json()
        return json.loads(line) if line.startswith('{"code"') else _FAILED(cause=line).to_json()


class Trainer:
    def __init__(self, shelf: Shelf, threads: int | None) -> None:
        self.shelf, self._lock = shelf, threading.Lock()
        cores = usable_cores()
        self._threads = threads or cores - (cores > 2)  # with cores to spare, one is the page's
        self._children: dict[str, _Child] = {}

    def start(
        self, game: str, recipe: str | None, settings: Mapping[str, Any], minutes: float, name: str
    ) -> str:
        """Check everything that can be checked now, so that a mistake is answered at once."""
        spec = find_game(game)
        recipe, chosen = plans.find_recipe(spec, recipe)
        checked = chosen.settings.read(settings, f"{recipe} setting").model_dump(include=set(settings))
        for key in checked.keys() & chosen.settings.free_text():
            checked[key] = checked[key] and self._safe_text(spec.name, key, checked[key])
        with self._lock:
            name = self._free_name(name.strip(), spec.name)
            flags = [f"--set={key}={value}" for key, value in checked.items() if value is not None]
            flags += [f"--recipe={recipe}", f"--out={self._path(name)}", f"--threads={self._threads}"]
            self._launch(name, spec.name, recipe, flags, minutes)
        return name

    def resume(self, name: str, minutes: float | None) -> None:
        """Train a run further. One that ended before it had a folder starts again as it was asked for."""
        with self._lock:
            if self._is_alive(name) or ((run := self._run(name)) and run.is_live()):
                raise UserError(_ALREADY())
            if run:
                info, flags = run.info(), [f"--resume={run.path}", f"--threads={self._threads}"]
                self._launch(name, info.game, info.recipe, flags, minutes)
            else:
                child = self._children[name]
                self._launch(name, child.game, child.recipe, child.flags, minutes)

    def stop(self, name: str) -> None:
        """Ask a run to measure, save and stop, wherever it was started. It stays in the list."""
        if (run := self._run(name)) and run.is_live():
            run.ask_to_stop()
        elif self._is_alive(name):
            self._children[name].cancel()

    def listing(self) -> list[dict[str, Any]]:
        """Every run, newest first."""
        runs = self.shelf.runs()
        names = sorted(runs, key=lambda name: -progress.last_started(runs[name]))
        waiting = [name for name in list(self._children) if name not in runs]
        return [self._summary(name, runs.get(name)) for name in waiting + names]

    def details(self, name: str) -> dict[str, Any]:
        run = self._run(name)
        summary = self._summary(name, run)  # first, so that a run shown as finished has all its rows
        rows = run.metrics() if run else []
        if run and "budget" in summary:
            child = self._children.get(name)
            if not (child and child.is_alive() and progress.last_started(run) < child.started):
                summary["seconds_left"] = progress.seconds_left(run, rows, summary["live"])
        return {**summary, "metrics": progress.thinned(rows)}

    def _summary(self, name: str, run: Run | None) -> dict[str, Any]:
        summary: dict[str, Any] = {"name": name, "game": None, "live": self._is_alive(name)}
        failure = None
        if child := self._children.get(name):
            summary |= {"game": child.game, "recipe": child.recipe}
            with self._lock:  # two requests must not read the log at once
                failure = child.failure()
        try:
            if run:
                summary["live"] = summary["live"] or run.is_live()  # first: an idle run has saved all
                summary |= {**progress.describe(run), "stopping": summary["live"] and run.asked_to_stop()}
        except UserError as error:  # one damaged run must not hide the others
            failure = message_of(error).to_json()
        return {**summary, "error": failure and failure["text"]["en"], "failure": failure}

    def _safe_text(self, game: str, key: str, text: str) -> str:
        """A setting of free text. A request may name no file and no address in it."""
        if key in progress.TERMINAL_SETTINGS:
            raise UserError(_TERMINAL_ONLY(key=key))
        if key in _AGENT_SETTINGS:
            source, options = self.shelf.source(game, text)
            return ":".join(filter(None, [str(source), ",".join(map("=".join, options.items()))]))
        if not re.fullmatch(r"[\w\s,，、]*", text):
            raise UserError(_NAMES_ONLY(key=key))
        return text

    def _run(self, name: str) -> Run | None:
        """The run of this name, or `None` for one that was started here and has no folder yet."""
        return self.shelf.runs().get(name) if name in self._children else self.shelf.run(name)

    def _is_alive(self, name: str) -> bool:
        return name in self._children and self._children[name].is_alive()

    def _path(self, name: str) -> Path:
        return self.shelf.folder.resolve() / name

    def _free_name(self, name: str, game: str) -> str:
        if not name:
            names = (f"{game}-{number}" for number in itertools.count(1))
            return next(name for name in names if not (self._path(name).exists() or name in self._children))
        check_folder_name(name)
        if self._path(name).exists() or self._is_alive(name):
            raise UserError(_NAME_TAKEN(name=quote(name)))
        return name

    def _launch(self, name: str, game: str, recipe: str, flags: list[str], minutes: float | None) -> None:
        if sum(map(self._is_alive, self._children)) >= _MOST_AT_ONCE:
            raise UserError(_TOO_MANY(count=_MOST_AT_ONCE))
        budget = [f"--minutes={minutes}"] if plans.read_budget(minutes, None) else []
        if name in self._children:
            self._children[name].log.close()
        self._children[name] = _Child(game, recipe, [*flags, *budget])  # of two budgets, the later counts
