"""Runs survive kills and full disks, and never harm one another."""

import errno
import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import COMMAND, SET_TINY, TINY, refusal, train_tiny

import movewise
from movewise.api import plans
from movewise.core.errors import TrainingError, UserError
from movewise.core.registry import find_game
from movewise.learn import loop
from movewise.learn.run import Run

RELEASED_RUN = Path(__file__).parents[1] / "doudizhu" / "data" / "run-1"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def plays(run):
    return movewise.advise("doudizhu", {"hand": "3455"}, agent=str(run))["moves"]


def files(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and file.name != ".lock"}


def assert_plays_and_resumes(path):
    run = Run(path)
    assert plays(path)
    assert plays(f"{path}:checkpoint=best")
    saved = run.pointer().latest.steps
    assert train_tiny(resume=path, steps=128).steps == saved + 128
    steps = [row["steps"] for row in run.metrics()]
    assert steps == sorted(steps)
    assert len(list((path / "checkpoints").iterdir())) <= 3
    assert not list(path.rglob("*.partial"))


@pytest.fixture
def training(tmp_path):
    """A real command that is in the middle of training."""
    command = [*COMMAND, "train", "doudizhu", "--minutes", "9", "--threads", "2", "--out", "run", *SET_TINY]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            while not Run(tmp_path / "run").metrics():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.05)
            yield process
        finally:
            process.kill()


def test_a_live_run_has_one_writer_and_outlives_a_kill(training, tmp_path):
    path = tmp_path / "run"
    for flag in ("--resume", "--out"):
        assert "Another process is training" in refusal("train", "doudizhu", flag, path)
    assert plays(path)
    training.kill()
    training.wait()
    assert_plays_and_resumes(path)


@posix
def test_ctrl_c_saves_and_exits_cleanly(training, tmp_path):
    training.send_signal(signal.SIGINT)
    out, err = training.communicate(timeout=120)
    assert (training.returncode, b"Traceback" in err) == (0, False)
    assert b"--resume" in out
    latest = Run(tmp_path / "run").pointer().latest
    assert latest.steps > 0
    assert latest.remaining.amount == pytest.approx(540 - latest.seconds)


def test_a_kill_between_any_two_writes_leaves_a_whole_run(tmp_path, monkeypatch):
    """A copy taken just before and just after each lasting change is what a kill there would leave."""
    path, copies = train_tiny(out=tmp_path / "run").run, []

    def copying(change):
        def changed(*arguments, **options):
            copies.append(shutil.copytree(path, tmp_path / f"before-{len(copies)}"))
            change(*arguments, **options)

        return changed

    with monkeypatch.context() as patch:
        for name in ("fsync", "unlink"):  # each rename comes between these two
            patch.setattr(os, name, copying(getattr(os, name)))
        train_tiny(resume=path)
    assert len(copies) >= 9
    for copy in copies:
        with (copy / "metrics.jsonl").open("ab") as file:
            file.write(b'{"steps": 99')  # a torn line
        assert_plays_and_resumes(copy)


@pytest.mark.parametrize("writes_that_fit", range(5))
def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, monkeypatch, writes_that_fit):
    train_tiny(out=tmp_path)
    count = itertools.count()

    def fsync(_):
        if next(count) >= writes_that_fit:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(
            TrainingError, match=rf"{re.escape(str(tmp_path))}\S+\.\w+: No space left.*--resume"
        ):
            train_tiny(resume=tmp_path)
    assert Run(tmp_path).pointer().latest.steps == 256
    assert_plays_and_resumes(tmp_path)


def test_a_crash_loses_under_a_minute_even_between_rare_checks(tmp_path, monkeypatch):
    clock, lost = itertools.count(step=2.0), []
    monkeypatch.setattr(loop, "time", type("Clock", (), {"perf_counter": lambda: next(clock)}))
    monkeypatch.setattr(loop, "CHECK_SECONDS", 1e9)

    def note(progress):
        lost.append(progress.seconds - Run(tmp_path).pointer().latest.seconds)

    train_tiny(out=tmp_path, steps=None, minutes=3, on_progress=note)
    assert 20 < max(lost) < 60


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path):
    train_tiny(out=tmp_path)
    before = plays(tmp_path)
    with pytest.raises(TrainingError, match="last good checkpoint"):
        train_tiny(resume=tmp_path, steps=5000, settings={"learning_rate": 1e30})
    assert plays(tmp_path) == before


def test_training_never_overwrites(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [train_tiny(steps=1).run.as_posix() for _ in range(2)] == ["runs/doudizhu-1", "runs/doudizhu-2"]
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "thesis.txt").write_text("mine", "utf-8")
    before = files(tmp_path)
    assert "already holds a run" in refusal("train", "doudizhu", "--out", "runs/doudizhu-1")
    assert "not empty" in refusal("train", "doudizhu", "--out", "notes")
    assert "Cannot make the folder" in refusal("train", "doudizhu", "--out", "notes/thesis.txt")
    assert "not a run" in refusal("train", "doudizhu", "--resume", "notes")
    assert "trains doudizhu" in refusal("train", "2048", "--resume", "runs/doudizhu-1")
    assert "keeps its recipe and rules" in refusal(
        "train", "doudizhu", "--resume", "runs/doudizhu-1", "--rule", "bidding=false"
    )
    assert files(tmp_path) == before
    assert [file.name for file in (tmp_path / "notes").iterdir()] == ["thesis.txt"]


def test_a_refused_start_leaves_no_folder(tmp_path):
    assert "Did you mean 'width'" in refusal("train", "doudizhu", "--out", tmp_path / "a", "--set", "widht=1")
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize("name", ["run.json", "checkpoint.json"])
@pytest.mark.parametrize("content", ["", "[]", '{"format": 1}', '{"format": 99}'])
def test_a_damaged_run_is_named(tmp_path, name, content):
    shutil.copytree(RELEASED_RUN, tmp_path / "a")
    (tmp_path / "a" / name).write_text(content, "utf-8")
    assert name in refusal("eval", "doudizhu", tmp_path / "a")


def test_a_lost_pointer_is_recovered_from_the_newest_checkpoint(tmp_path):
    run = Run(train_tiny(out=tmp_path).run)
    train_tiny(resume=tmp_path)
    pointer, rows, moves = run.pointer(), run.metrics(), plays(tmp_path)
    (tmp_path / "checkpoint.json").unlink()
    assert (run.pointer(), plays(tmp_path)) == (pointer, moves)
    assert train_tiny(resume=tmp_path).steps == 768
    assert run.metrics()[: len(rows)] == rows


@pytest.mark.parametrize(
    ("lost", "cure"),
    [
        (["checkpoint.json"], "--init"),  # the first release kept no copy of it
        (["checkpoints/state-*"], "--init"),
        (["checkpoints/model-*"], "new folder"),
        (["checkpoint.json", "checkpoints/*"], "new folder"),
    ],
)
def test_a_half_copied_run_is_refused_and_left_as_it_is(tmp_path, lost, cure):
    path = shutil.copytree(RELEASED_RUN, tmp_path / "run")
    for file in [file for pattern in lost for file in path.glob(pattern)]:
        file.unlink()
    before = files(path)
    message = refusal("train", "doudizhu", "--resume", path, "--steps", 1)
    assert "is missing" in message
    assert cure in message
    assert files(path) == before


def test_an_old_pointer_never_costs_a_newer_model(tmp_path):
    path = train_tiny(out=tmp_path / "run").run
    old = shutil.copytree(path, tmp_path / "old")
    train_tiny(resume=path)
    train_tiny(resume=path)
    shutil.copytree(old, path, dirs_exist_ok=True)
    before = files(path)
    assert "older than the run's models" in refusal("train", "doudizhu", "--resume", path, "--steps", 1)
    assert files(path) == before
    (path / "checkpoint.json").unlink()
    assert train_tiny(resume=path).steps == 1024


def test_a_model_that_was_put_back_by_hand_stays(tmp_path):
    train_tiny(out=tmp_path)
    train_tiny(resume=tmp_path)
    kept = tmp_path / "checkpoints" / "model-000000.safetensors"
    assert not kept.exists()
    shutil.copy(tmp_path / "checkpoints" / "model-000002.safetensors", kept)
    train_tiny(resume=tmp_path)
    assert kept.exists()


@pytest.mark.parametrize("bad", [b"", b"{", b"[]", b'{"steps": "9"}', b"\x81\xff", b"\0\0\0"])
def test_an_edited_log_keeps_its_rows(tmp_path, caplog, bad):
    path = shutil.copytree(RELEASED_RUN, tmp_path / "run")
    run, log = Run(path), path / "metrics.jsonl"
    rows, (first, *rest) = run.metrics(), log.read_bytes().splitlines()
    log.write_bytes(b"\r\n".join([first, bad, *rest]))
    assert run.metrics() == rows
    assert (f"line 2 of {log}" in caplog.text) == bool(bad)
    train_tiny(resume=path)
    assert run.metrics()[: len(rows)] == rows


@pytest.mark.parametrize("start", ["resume", "init"])
def test_a_model_keeps_its_sizes_and_the_run_says_so(tmp_path, caplog, start):
    first = train_tiny(out=tmp_path / "a").run
    how = {"resume": first} if start == "resume" else {"init": first, "out": tmp_path / "b"}
    settings = {"games": 16, "horizon": 8, "width": 512, "layers": 2}
    run = Run(movewise.train("doudizhu", steps=1, threads=1, settings=settings, **how).run)
    for recorded in (run.info().settings, run.model().card["settings"], run.model().config):
        assert (recorded["width"], recorded["head_width"]) == (TINY["width"], TINY["head_width"])
    (warning,) = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "width=512 has no effect: the model keeps its width=8" in warning


def test_an_n_tuple_run_records_its_real_tuples_and_workers(tmp_path, caplog):
    movewise.train("2048", steps=100, out=tmp_path, workers=1, settings={"tuples": "5x4", "optimism": 7})
    assert (Run(tmp_path).info().threads, caplog.text.count("no effect")) == (1, 0)
    changes = {"tuples": "4x5", "optimism": 9}
    movewise.train("2048", steps=100, resume=tmp_path, threads=1, workers=3, settings=changes)
    info = Run(tmp_path).info()
    assert (info.settings["tuples"], info.settings["optimism"], info.workers) == ("5x4", 7, 1)
    assert caplog.text.count("no effect") == 3


@pytest.mark.parametrize("error", [BrokenPipeError, KeyboardInterrupt])
def test_training_is_saved_when_its_progress_cannot_be_shown(tmp_path, error):
    shown = []

    def show(progress):
        shown.append(progress.steps)
        if len(shown) == 2:
            raise error

    with pytest.raises(error):
        train_tiny(out=tmp_path, steps=10**6, on_progress=show)
    assert Run(tmp_path).pointer().latest.steps == shown[-1] > 0


@pytest.mark.parametrize(
    ("game", "words"),
    [
        ("doudizhu", "--set games=16384 --set horizon=1024"),
        ("tetris", "--recipe dqn --set replay=10000000"),
        ("2048", "--set tuples=8x6"),
        ("2048", "--recipe imitate --set minibatch=8192"),
    ],
)
def test_settings_that_would_fill_the_memory_are_refused(tmp_path, monkeypatch, game, words):
    monkeypatch.setattr(plans, "free_memory", lambda: 10**9)
    message = refusal("train", game, *words.split(), "--out", tmp_path / "a")
    assert re.search(r"need about [\d.]+ GB of memory, and 1.0 GB is free.*lower", message)
    assert not (tmp_path / "a").exists()


def test_only_a_default_number_of_workers_is_fitted_to_the_memory(monkeypatch):
    settings = plans.find_recipe(find_game("doudizhu"), None)[1].settings()
    monkeypatch.setattr(plans, "free_memory", lambda: settings.memory(3))
    assert plans.fitted_to_memory(settings, 8, asked=False) == 3
    with pytest.raises(UserError, match="use --workers 3"):
        plans.fitted_to_memory(settings, 8, asked=True)
