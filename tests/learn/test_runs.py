"""Runs survive kills and full disks, and never harm one another."""

import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import COMMAND, SET_TINY, refusal, train_tiny

import movewise
from movewise.core.errors import TrainingError
from movewise.learn import loop
from movewise.learn.run import Run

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


@pytest.mark.parametrize("writes_that_fit", range(4))
def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, monkeypatch, writes_that_fit):
    train_tiny(out=tmp_path)
    count = itertools.count()

    def fsync(_):
        if next(count) >= writes_that_fit:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(TrainingError, match=r"No space left.*--resume"):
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
    shutil.copytree(Path(__file__).parents[1] / "doudizhu" / "data" / "run-1", tmp_path / "a")
    (tmp_path / "a" / name).write_text(content, "utf-8")
    assert name in refusal("eval", "doudizhu", tmp_path / "a")
