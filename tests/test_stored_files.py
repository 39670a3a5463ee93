"""A model of each kind and a record of each game, as they were first stored. Never write these again."""

import json
import shutil
from pathlib import Path

import pytest

import movewise

DATA = Path(__file__).parent / "data"
ADVICE = json.loads((DATA / "advice.json").read_text("utf-8"))


@pytest.mark.parametrize("name", ADVICE)
def test_a_stored_model_gives_the_scores_that_it_gave(name):
    stored = ADVICE[name]
    advice = movewise.advise(stored["game"], stored["position"], agent=DATA / name, rules=stored["rules"])
    assert {move["move"]: move["score"] for move in advice["moves"]} == pytest.approx(
        stored["scores"], rel=1e-4, abs=1e-5
    )


@pytest.mark.parametrize("game", ["2048", "tetris", "guandan"])
def test_a_stored_record_replays(game):
    replayed = movewise.replay(DATA / f"{game}-1.jsonl")
    assert replayed["frames"][-1]["state"] == replayed["end"]


@pytest.mark.parametrize(("game", "name"), [("2048", "study-1/plain/seed-0"), ("tetris", "evolve-1")])
def test_a_stored_run_resumes(tmp_path, game, name):
    before = json.loads((DATA / name / "checkpoint.json").read_text("utf-8"))["latest"]["steps"]
    assert movewise.train(game, resume=shutil.copytree(DATA / name, tmp_path / "run"), steps=1).steps > before


@pytest.mark.parametrize(
    ("game", "folder", "setting", "value"),
    [
        ("2048", DATA / "study-1/plain/seed-0", "retry", 0),
        ("doudizhu", DATA / "../doudizhu/data/run-1", "optimiser", "adam"),
        ("doudizhu", DATA / "../doudizhu/data/run-1", "rule_bids", 0),
    ],
)
def test_a_run_that_predates_a_setting_goes_on_as_it_began(tmp_path, game, folder, setting, value):
    assert setting not in json.loads((folder / "run.json").read_text("utf-8"))["settings"]
    run = movewise.train(game, resume=shutil.copytree(folder, tmp_path / "run"), steps=1).run
    assert json.loads((run / "run.json").read_text("utf-8"))["settings"][setting] == value
