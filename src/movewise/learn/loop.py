"""The training loop: it spends a budget on a learner, and checks, logs and saves along the way."""

import contextlib
import dataclasses
import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from movewise.arena.intervals import Estimate
from movewise.core.agent import Agent
from movewise.core.errors import TrainingError
from movewise.core.files import describe_fault
from movewise.core.messages import Phrase
from movewise.core.model import all_finite
from movewise.core.recipe import Learner, Work
from movewise.learn.checks import Peak
from movewise.learn.run import Budget, Checkpoint, Run, RunInfo
from movewise.learn.tensorboard import Events

RESTART_PROGRESS = 0.5  # where a finished run's schedules start again when it is resumed
SAVE_SECONDS = 30.0  # the most that a crash can cost, plus one slice
LOG_SECONDS = 2.0
FIRST_CHECK_SECONDS = 4.0
CHECK_SECONDS = 12.0  # or longer, to keep within:
CHECK_SHARE = 0.03  # of the time, spent on checks and their saves

Ending = Literal["budget", "patience", "interrupted"]

_TRAINING_CANNOT_WRITE = Phrase(
    "training_cannot_write",
    "Training stopped because it could not write {fault}. {run} keeps its last checkpoint. Make room, "
    "then continue it with --resume.",
    "无法写入文件，训练已停止（{fault}）。{run} 保留着最后一个检查点。请腾出空间后继续训练。",
)
_TRAINING_DIVERGED = Phrase(
    "training_diverged",
    "Training stopped because {cause}. {run} keeps its last good checkpoint. Resume it with a lower "
    "learning rate.",
    "数值发散，训练已停止。{run} 保留着最后一个正常的检查点。请调低 `learning_rate` 后再训练。",
)


@dataclass(frozen=True)
class Progress:
    """How a call of `train` is going."""

    fraction: float  # of this call's budget
    seconds: float  # of this call
    steps: int  # over the run's whole life
    games: int
    steps_per_second: float
    strength: Estimate | None  # by the latest check
    opponent: str = ""  # in the checks, where the setting `check_against` names one


class Training:
    """One call's training of a locked run."""

    def __init__(self, run: Run, info: RunInfo, learner: Learner, check: Callable[[Agent], Estimate]) -> None:
        self.run, self.learner, self.budget, self.check = run, learner, info.budget, check
        pointer = run.pointer()
        self.first = pointer.latest if pointer else Checkpoint()
        stored = run.info()
        same_opponent = stored.settings.get("check_against", "") == info.settings["check_against"]
        since = stored.checks_since if same_opponent else self.first.steps
        self.info = info.model_copy(update={"checks_since": since})
        self.check_every, self.keep_every = info.settings["check_every"], info.settings["keep_every"]
        self.first_progress = RESTART_PROGRESS if self.first.progress >= 1 else self.first.progress
        self.steps, self.games, self.seconds = self.first.steps, self.first.games, 0.0
        self.strength: Estimate | None = None
        self.metrics: Mapping[str, float] = {}
        self.record, self.best_games = -math.inf, self.games  # this call's best check, and when it was
        self.started, self.saved_steps = 0.0, self.steps
        with self._writing():
            run.write_info(self.info)
            run.rewind(self.first)
            self.events = Events(run.path / "tensorboard", self.steps)
        self.peak = Peak(Estimate(**row["strength"]) for row in run.checks())
        if pointer is None:
            self._save()

    def train(self, stop: threading.Event, on_progress: Callable[[Progress], None]) -> Ending:
        """Train until the budget is spent, patience runs out or `stop` is set. Ends with a checkpoint."""
        self.started = time.perf_counter()
        next_log, next_check, next_save = 0.0, FIRST_CHECK_SECONDS, SAVE_SECONDS
        patience = self.info.settings["patience"]
        while True:
            if stop.is_set() or self.run.asked_to_stop():
                # A stop from the app measures what it saves. Ctrl-C must be quick, so it does not.
                if not (measuring := not stop.is_set() and self.steps > self.first.steps):
                    self._log()
                self._save(check=measuring)
                return "interrupted"
            self._count(self.learner.advance(self._progress(), self._limit()))
            finished = self._fraction() >= 1
            if finished or (
                self._passed(self.check_every) if self.check_every else self.seconds >= next_check
            ):
                self._save(check=True)
                cost = time.perf_counter() - self.started - self.seconds
                next_check = self.seconds + max(CHECK_SECONDS, cost / CHECK_SHARE)
                next_save = self.seconds + SAVE_SECONDS
                if not finished and 0 < patience <= self.games - self.best_games:
                    return "patience"
            elif self.seconds >= next_save or self._passed(self.keep_every):
                self._save()
                next_save = self.seconds + SAVE_SECONDS
            elif self.seconds >= next_log:
                self._log()
                next_log = self.seconds + LOG_SECONDS
            self._report(on_progress)
            if finished:
                return "budget"

    def _limit(self) -> int:
        """The steps that the next slice may take."""
        limits = [int(self.budget.amount - self._spent()) if self.budget.unit == "steps" else 1 << 62]
        if self.learner.pauses_anywhere:
            limits += [
                period - self.steps % period for period in (self.check_every, self.keep_every) if period
            ]
        return min(limits)

    def _passed(self, period: int) -> bool:
        """Whether the steps have reached a multiple of `period` since the last save."""
        return period > 0 and self.steps // period > self.saved_steps // period

    def _report(self, on_progress: Callable[[Progress], None]) -> None:
        """Tell the caller how it is going. If that fails, as when its output was closed, save first."""
        counts = self._fraction(), self.seconds, self.steps, self.games, self._speed()
        try:
            on_progress(Progress(*counts, self.strength, self.info.settings["check_against"]))
        except BaseException:
            if self.steps > self.saved_steps:
                self._log()
                self._save()
            raise

    def _count(self, work: Work) -> None:
        for name, value in work.metrics.items():
            if not math.isfinite(value):
                raise self._diverged(f"{name} became {value}")
        self.steps += work.steps
        self.games += work.games
        self.metrics = work.metrics
        self.seconds = time.perf_counter() - self.started

    def _spent(self) -> float:
        return self.seconds if self.budget.unit == "seconds" else self.steps - self.first.steps

    def _fraction(self) -> float:
        return min(1.0, self._spent() / self.budget.amount)

    def _progress(self) -> float:
        return 1 - (1 - self.first_progress) * (1 - self._fraction())

    def _speed(self) -> float:
        return (self.steps - self.first.steps) / max(self.seconds, 1e-9)

    def _log(self, strength: Estimate | None = None) -> None:
        row = {
            "steps": self.steps,
            "games": self.games,
            "seconds": round(self.first.seconds + self.seconds, 3),
        }
        checked = {"strength": strength.to_json()} if strength else {}
        whole = {**row, "steps_per_second": round(self._speed()), **self.metrics, **checked}
        with self._writing():
            self.run.log(whole)
            self.events.add(whole)

    def _save(self, check: bool = False) -> None:
        model, state = self.learner.model(), self.learner.state()
        if not (all_finite(model.tensors) and all_finite(state)):
            raise self._diverged("the weights are no longer finite")
        is_best = False
        if check:
            self.strength = self.check(self.learner.agent())
            is_best = self.peak.add(self.strength)
            self._log(self.strength)
        left = self.budget.amount - self._spent()
        checkpoint = Checkpoint(
            steps=self.steps,
            games=self.games,
            seconds=self.first.seconds + self.seconds,
            progress=self._progress(),
            remaining=Budget(unit=self.budget.unit, amount=left) if left > 0 else None,
            strength=self.strength.mean if check and self.strength else None,
        )
        card = self.info.model_dump(exclude={"format", "game", "budget", "init", "checks_since"})
        card |= checkpoint.model_dump(include={"steps", "games", "seconds"})
        keep = self._passed(self.keep_every) or (self.keep_every > 0 and not self.run.pointer())
        with self._writing():
            self.run.publish(checkpoint, dataclasses.replace(model, card=card), state, is_best, keep)
        self.saved_steps = self.steps
        if checkpoint.strength is not None and checkpoint.strength > self.record:
            self.record, self.best_games = checkpoint.strength, self.games

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise TrainingError(
                _TRAINING_CANNOT_WRITE(fault=describe_fault(error), run=str(self.run.path))
            ) from error

    def _diverged(self, cause: str) -> TrainingError:
        return TrainingError(_TRAINING_DIVERGED(cause=cause, run=str(self.run.path)))
