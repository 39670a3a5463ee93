"""A run: a directory of settings, metrics and checkpoints that is whole at every moment.

A checkpoint's files get new names, and are published together by replacing `checkpoint.json`.
Only then are the older files removed. docs/formats.md describes each file.
"""

import contextlib
import itertools
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar

import filelock
from pydantic import BaseModel, Field, ValidationError

from movewise.core.arrays import Array
from movewise.core.errors import UserError
from movewise.core.files import PARTIAL_SUFFIX, appending, replacing
from movewise.core.messages import Phrase
from movewise.core.model import Model, check_format, load_model, read_tensors, save_model, write_tensors
from movewise.core.text import read_json, read_text
from movewise.learn.metrics import read_rows, row_bytes

FORMAT = 1
_LOCK, _STOP = ".lock", ".stop"
_PROBING = threading.Lock()  # `is_live` takes the run's lock, so two at once would each see a writer

Stored = TypeVar("Stored", bound=BaseModel)

_NOT_A_RUN = Phrase(
    "not_a_run",
    "{path} is not a run: it has no run.json. Give a folder that `train` made.",
    "{path} 不是训练目录：其中没有 run.json。请使用 `train` 生成的文件夹。",
)
_STALE_POINTER = Phrase(
    "stale_pointer",
    "{path} is older than the run's models. Copy the run again, or remove that file to go on from the "
    "newest model.",
    "{path} 比训练目录里的模型旧。请重新复制该目录，或删除这个文件，从最新的模型继续。",
)
_NO_CHECKPOINT = Phrase(
    "no_checkpoint",
    "{path} has no checkpoint yet. Train it with --resume.",
    "{path} 还没有检查点。请先继续训练。",
)
_NO_SUCH_CHECKPOINT = Phrase(
    "no_such_checkpoint",
    "{path} has no checkpoint {number}. Choose from: {numbers}. The setting `keep_every` keeps more.",
    "{path} 没有编号为 {number} 的检查点。可选的有：{numbers}。设置 `keep_every` 可以保留更多。",
)
_RUN_IN_USE = Phrase(
    "run_in_use",
    "Another process is training {path}. Stop it first, or use --out.",
    "另一个进程正在训练 {path}。请先停止它，或换一个名称。",
)
_RUN_INCOMPLETE = Phrase(
    "run_incomplete",
    "{path} is missing. Nothing was changed. Copy the run again, or {cure}",
    "缺少 {path}。没有改动任何文件。请重新复制训练目录，或开始新的训练。",
)
_DAMAGED_JSON = Phrase("damaged_json", "{path} is damaged. {cause}", "{path} 已损坏。{cause}")
_DAMAGED_FIELD = Phrase(
    "damaged_field", "{path} is damaged: {name} is missing or wrong.", "{path} 已损坏：{name} 缺失或有误。"
)
_CANNOT_MAKE_FOLDER = Phrase(
    "cannot_make_folder",
    "Cannot make the folder {path}: {cause}. Use another --out.",
    "无法创建文件夹 {path}（{cause}）。请换一个名称或位置。",
)
_FOLDER_HAS_RUN = Phrase(
    "folder_has_run",
    "{path} already holds a run. Continue it with --resume, or choose another --out.",
    "{path} 里已有一次训练。请继续它，或换一个名称。",
)
_FOLDER_NOT_EMPTY = Phrase(
    "folder_not_empty",
    "{path} is not empty. Give --out a new or empty folder.",
    "{path} 不是空文件夹。请换一个名称。",
)


class Budget(BaseModel):
    """An amount of training."""

    unit: Literal["seconds", "steps"]
    amount: float


class StoredPlugin(BaseModel):
    """A user's file that was loaded in training."""

    name: str
    sha256: str
    needed: bool  # whether it defines the game or the recipe


class RunInfo(BaseModel):
    """What a run trains, and how."""

    format: int = FORMAT
    game: str
    recipe: str
    rules: dict[str, Any]  # those that the user chose
    settings: dict[str, Any]
    seed: int
    init: str | None
    budget: Budget  # of the latest call
    threads: int
    workers: int
    machine: dict[str, Any]
    plugins: list[StoredPlugin] = []
    checks_since: int = 0  # the checks up to this step had another opponent


class Checkpoint(BaseModel):
    """Where training stood when a model was saved."""

    number: int = Field(0, ge=0)
    steps: int = Field(0, ge=0)
    games: int = Field(0, ge=0)
    seconds: float = 0.0
    progress: float = Field(0.0, ge=0, le=1)  # through the schedules; 1 when the run has finished
    remaining: Budget | None = None  # of the budget, if it was not used up
    strength: float | None = None  # by the check made at this checkpoint, if there was one
    metrics_size: int = Field(0, ge=0)  # bytes of metrics.jsonl that lead up to here


class Pointer(BaseModel):
    """The published checkpoints."""

    format: int = FORMAT
    latest: Checkpoint
    best: Checkpoint
    replaced: list[int] = []  # the numbers of the checkpoints that these two took over from
    kept: list[Checkpoint] = []  # by the setting `keep_every`

    def playable(self) -> list[Checkpoint]:
        """The checkpoints whose models the run holds, oldest first."""
        by_number = {each.number: each for each in (*self.kept, self.best, self.latest)}
        return [by_number[number] for number in sorted(by_number)]


class Run:
    """A run directory. Anyone may read it; writing needs `locked`."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def info(self) -> RunInfo:
        if not (self.path / "run.json").is_file():
            raise UserError(_NOT_A_RUN(path=str(self.path)))
        return read_stored(self.path / "run.json", RunInfo)

    def pointer(self) -> Pointer | None:
        """The published checkpoints, or `None` before the first."""
        trained = self._has_trained()  # asked first, since a live run may publish at any moment
        if (self.path / "checkpoint.json").exists():
            return read_stored(self.path / "checkpoint.json", Pointer)
        return self._recovered_pointer() if trained else None

    def resume_point(self) -> Checkpoint | None:
        """The checkpoint to go on from. A run is refused if going on would overwrite later training."""
        if not (pointer := self.pointer()):
            return None
        # A kill can leave the files of one checkpoint that was never published, but not more.
        if max(self._numbers("model"), default=0) > pointer.latest.number + 1:
            raise UserError(_STALE_POINTER(path=str(self.path / "checkpoint.json")))
        for kind in ("model", "state"):
            if not (file := self._file(kind, pointer.latest.number)).exists():
                raise self._incomplete(file)
        return pointer.latest

    def model(self, which: Literal["latest", "best"] | int = "latest") -> Model:
        """A checkpoint's model, by name or by number, even while training goes on."""
        self.info()
        while pointer := self.pointer():
            number = which if isinstance(which, int) else getattr(pointer, which).number
            if number not in (numbers := [each.number for each in pointer.playable()]):
                listed = ", ".join(map(str, numbers))
                raise UserError(_NO_SUCH_CHECKPOINT(path=str(self.path), number=number, numbers=listed))
            try:
                return load_model(self._file("model", number))
            except UserError:
                if self.pointer() == pointer:  # otherwise training replaced it under us: read the newer
                    raise
        raise UserError(_NO_CHECKPOINT(path=str(self.path)))

    def state(self, checkpoint: Checkpoint) -> dict[str, Array]:
        """What the learner needs to go on from the latest checkpoint."""
        return read_tensors(self._file("state", checkpoint.number))[0]

    def metrics(self) -> list[dict[str, Any]]:
        """The logged rows. A damaged line is left out with a warning."""
        return read_rows(self.path / "metrics.jsonl")

    def checks(self) -> list[dict[str, Any]]:
        """The logged rows that have a strength, against the opponent that the run has now."""
        since = self.info().checks_since or -1
        return [row for row in self.metrics() if "strength" in row and row["steps"] > since]

    @contextlib.contextmanager
    def locked(self) -> Iterator["Run"]:
        """Be the run's only writer. The lock is the operating system's, so it dies with its holder."""
        lock = filelock.FileLock(self.path / _LOCK, timeout=0.5)  # `is_live` holds it for a moment
        try:
            lock.acquire()
        except filelock.Timeout:
            raise UserError(_RUN_IN_USE(path=str(self.path))) from None
        try:
            (self.path / _STOP).unlink(missing_ok=True)
            yield self
        finally:
            lock.release()

    def is_live(self) -> bool:
        """Whether some process is training this run."""
        try:
            with _PROBING, filelock.FileLock(self.path / _LOCK, timeout=0.02, poll_interval=0.005):
                return False
        except OSError as error:  # a folder that we may only read is not being trained either
            return isinstance(error, filelock.Timeout)

    def ask_to_stop(self) -> None:
        """Make the process that trains this run save and stop. Unlike a signal, this works on Windows too."""
        (self.path / _STOP).touch()

    def asked_to_stop(self) -> bool:
        return (self.path / _STOP).exists()

    def write_info(self, info: RunInfo) -> None:
        write_stored(self.path / "run.json", info)

    def log(self, row: Mapping[str, Any]) -> None:
        with appending(self.path / "metrics.jsonl") as file:
            file.write(row_bytes(row))

    def rewind(self, checkpoint: Checkpoint) -> None:
        """Drop what a killed call left beyond its last checkpoint: rows of lost training, and stray files."""
        kept = [row for row in self.metrics() if row["steps"] <= checkpoint.steps]
        with replacing(self.path / "metrics.jsonl") as file:
            file.writelines(map(row_bytes, kept))
        if not (self.path / "checkpoint.json").exists() and (recovered := self.pointer()):
            write_stored(self.path / "checkpoint.json", recovered)
        self._sweep()

    def publish(
        self,
        checkpoint: Checkpoint,
        model: Model,
        state: Mapping[str, Array],
        is_best: bool = False,
        keep: bool = False,
    ) -> Pointer:
        """Save a checkpoint as the latest. It is also the best as long as none has been checked."""
        before = self.pointer()
        number = before.latest.number + 1 if before else 0
        size = (self.path / "metrics.jsonl").stat().st_size
        latest = checkpoint.model_copy(update={"number": number, "metrics_size": size})
        best = before.best if before and before.best.strength is not None and not is_best else latest
        kept = [*(before.kept if before else []), *[latest] * keep]
        older = {before.latest.number, before.best.number, *self._unswept(before)} if before else set()
        pointer = Pointer(latest=latest, best=best, replaced=sorted(older - {best.number}), kept=kept)
        (self.path / "checkpoints").mkdir(exist_ok=True)
        try:
            save_model(model, self._file("model", number))
            write_tensors(self._file("state", number), state, {"pointer": pointer.model_dump()})
            write_stored(self.path / "checkpoint.json", pointer)
        except OSError:  # give back the room that the unpublished files take
            _remove(self._file(kind, number) for kind in ("model", "state"))
            raise
        self._sweep()
        return pointer

    def _sweep(self) -> None:
        """Remove what was replaced, and half-written files. One that a reader holds can wait."""
        patterns = (f"checkpoints/*{PARTIAL_SUFFIX}", f"*.json*.*{PARTIAL_SUFFIX}")
        files = [file for pattern in patterns for file in self.path.glob(pattern)]
        if pointer := self.pointer():
            kept = {each.number for each in pointer.kept}
            files += [self._file("model", number) for number in pointer.replaced if number not in kept]
            files += [self._file("state", number) for number in pointer.replaced]
            if pointer.best.number != pointer.latest.number:  # only the latest is ever resumed
                files.append(self._file("state", pointer.best.number))
        _remove(files)

    def _unswept(self, pointer: Pointer) -> set[int]:
        """The replaced checkpoints that could not be removed yet."""
        models = set(self._numbers("model")) - {each.number for each in pointer.kept}
        return set(pointer.replaced) & {*models, *self._numbers("state")}

    def _has_trained(self) -> bool:
        """Whether the folder holds more than checkpoint 0, which is saved before training starts."""
        log = self.path / "metrics.jsonl"
        return any(self._numbers("model")) or (log.is_file() and log.stat().st_size > 0)

    def _recovered_pointer(self) -> Pointer:
        """The copy of a lost checkpoint.json that the newest checkpoint's state holds."""
        if newest := max(self._numbers("model"), default=0):
            with contextlib.suppress(UserError, KeyError, ValidationError):
                return Pointer.model_validate(read_tensors(self._file("state", newest))[1]["pointer"])
        raise self._incomplete(self.path / "checkpoint.json")

    def _incomplete(self, missing: Path) -> UserError:
        cure = "train in a new folder"
        if numbers := self._numbers("model"):
            cure = f"start a new run from its newest model with --init {self._file('model', max(numbers))}"
        return UserError(_RUN_INCOMPLETE(path=str(missing), cure=cure))

    def _numbers(self, kind: str) -> list[int]:
        """The numbers of the model files, or of the state files, that are there."""
        files = self.path.glob(f"checkpoints/{kind}-{'[0-9]' * 6}.safetensors")
        return [int(file.stem[-6:]) for file in files]

    def _file(self, kind: str, number: int) -> Path:
        return self.path / "checkpoints" / f"{kind}-{number:06}.safetensors"


def write_stored(path: Path, value: BaseModel) -> None:
    """Write one of our JSON files."""
    with replacing(path) as file:
        file.write(value.model_dump_json(indent=2).encode() + b"\n")


def read_stored(path: Path, shape: type[Stored], newest: int = FORMAT) -> Stored:
    """One of our JSON files, or one message on why it cannot be opened."""
    text = read_text(path)
    try:
        stored = read_json(text)
    except UserError as error:
        raise UserError(_DAMAGED_JSON(path=str(path), cause=error.told)) from None
    check_format(stored, newest, str(path))
    try:
        return shape.model_validate(stored)
    except ValidationError as error:
        raise UserError(_DAMAGED_FIELD(path=str(path), name=repr(error.errors()[0]["loc"][0]))) from None


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        with contextlib.suppress(OSError):
            file.unlink()


@contextlib.contextmanager
def new_run(out: Path | None, info: RunInfo) -> Iterator[Run]:
    """A locked new run in `out`, or in the first free `runs/GAME-N`. It never takes over another's files."""
    try:
        path = out or _claim_folder(info.game)
        path.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UserError(_CANNOT_MAKE_FOLDER(path=str(error.filename), cause=error.strerror)) from None
    check_free(path)
    with Run(path).locked() as run:
        _require_empty(path)
        run.write_info(info)
        yield run


def check_free(out: Path) -> None:
    """Refuse early, and without leaving a lock file there, a folder that a new run could not have."""
    if (out / _LOCK).exists():
        with Run(out).locked():
            _require_empty(out)
    elif out.is_dir():
        _require_empty(out)


def _claim_folder(game: str) -> Path:
    Path("runs").mkdir(exist_ok=True)
    for number in itertools.count(1):
        with contextlib.suppress(FileExistsError):
            (path := Path("runs", f"{game}-{number}")).mkdir()
            break
    return path


def _require_empty(path: Path) -> None:
    if (path / "run.json").exists():
        raise UserError(_FOLDER_HAS_RUN(path=str(path)))
    if any(file.name != _LOCK and file.suffix != PARTIAL_SUFFIX for file in path.iterdir()):
        raise UserError(_FOLDER_NOT_EMPTY(path=str(path)))
