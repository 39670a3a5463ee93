"""Files that earlier versions stored must keep opening. Never write those in data/ again."""

import shutil
import zlib
from pathlib import Path

import pytest
from helpers import running_states, train_tiny

import movewise
from movewise.games.doudizhu.recipes import features

DATA = Path(__file__).parent / "data"


def test_a_run_of_format_1_plays_as_it_did():
    position = {
        "hand": "3455667789TJQKAA2",
        "role": "down",
        "history": ["44"],
        "bids": [1, 0, 0],
        "bottom": "4QR",
    }
    advice = movewise.advise("doudizhu", position, agent=DATA / "run-1")
    stored = {"77": 0.203761, "pass": 0.201938, "AA": 0.199936, "55": 0.198505, "66": 0.195860}
    assert {move["move"]: move["probability"] for move in advice["moves"]} == pytest.approx(stored, abs=1e-5)


def test_a_run_of_format_1_resumes(tmp_path):
    assert train_tiny(resume=shutil.copytree(DATA / "run-1", tmp_path / "run"), steps=128).steps == 4128


def test_a_record_of_format_1_replays():
    game = movewise.replay(DATA / "games-1.jsonl", 3)
    assert [frame["move"] for frame in game["frames"][1:]] == game["moves"]
    assert game["players"] == ["random", "random", "rule"]


def test_features_of_version_1_have_not_changed():
    game = movewise.make_game("doudizhu")
    turn = game.turn(running_states(game, agent="rule"))
    rows = features.encode_turn(turn.views, turn.moves, turn.offsets)
    assert [zlib.crc32(part) for part in rows] == [4085391428, 2052901555]
