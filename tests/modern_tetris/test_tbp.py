"""The Tetris Bot Protocol: hosting other programs' bots, and playing as one."""

import contextlib
import io
import json
import sys
from unittest import mock

import numpy as np
import psutil
import pytest
from app_client import client_of
from helpers import cli_here, refusal
from modern_positions import NAME

import movewise

# It lays its first piece of each game on the floor. From its third game on, it does what its argument says.
SCRIPT = """
import json, subprocess, sys, time
def send(**message): print(json.dumps(message), flush=True)
fault, games = sys.argv[1], 0
print("a line of its log")
send(type="info", name="Scripted", version="1", author="", features=[])
for message in map(json.loads, sys.stdin):
    if message["type"] == "rules":
        send(type="error", reason="unsupported_rules") if fault == "refuses" else send(type="ready")
    elif message["type"] == "start":
        piece, games = message["queue"][0], games + 1
    elif message["type"] == "suggest":
        def move(y, spin="none"):
            return {"location": {"type": piece, "orientation": "north", "x": 4, "y": y}, "spin": spin}
        now = fault if games > 2 else ""
        if now == "hangs":
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            with open(__file__ + ".pid", "w") as file: file.write(str(child.pid))
            time.sleep(600)
        if now == "dies": sys.exit("out of memory")
        moves = dict(floats=[move(5)], spins=[move(0, "full")], babbles=[7], slips=[move(99), move(0)])
        moves["resigns"] = []
        send(type="weather")
        send(type="suggestion", moves=moves.get(now, [move(0)]), move_info={"nodes": 12}, extra=1)
"""
ONE_PIECE = ["--games", 4, "--threads", 1, "--rule", "max_pieces=1"]


@pytest.fixture
def scripted(tmp_path):
    (script := tmp_path / "bot.py").write_text(SCRIPT, "utf-8")
    before = set(psutil.Process().children())
    yield lambda fault: f'tbp:command="{sys.executable} {script} {fault}",wait=0,timeout=1'
    assert not psutil.wait_procs(set(psutil.Process().children()) - before, timeout=5)[1]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("hangs", "sent no `suggestion` within 1 seconds"),
        ("dies", "exit code 1, after it wrote 'out of memory'"),
        ("floats", "impossible move"),
        ("spins", "impossible move"),
        ("babbles", "impossible move"),
    ],
)
def test_a_bot_that_fails_is_reported_and_the_finished_games_are_kept(scripted, tmp_path, fault, words):
    record = tmp_path / "games.jsonl"
    done = cli_here("eval", NAME, scripted(fault), *ONE_PIECE, "--record", record, "--json")
    assert (done.returncode, words in done.stderr, json.loads(done.stdout)["games"]) == (1, True, 2)
    assert movewise.replay(record, 2)["length"] == 1
    assert json.loads(done.stdout)["statistics"]["impossible_moves"] == ("impossible" in words)
    if fault == "hangs":  # what it started has ended too
        with contextlib.suppress(psutil.NoSuchProcess):
            child = psutil.Process(int((tmp_path / "bot.py.pid").read_text("utf-8")))
            assert not psutil.wait_procs([child], timeout=1)[1] or child.status() == psutil.STATUS_ZOMBIE


def test_a_dataset_keeps_the_finished_games_too(scripted, tmp_path):
    done = cli_here("dataset", NAME, scripted("dies"), *ONE_PIECE, "--out", tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as arrays:
        assert (done.returncode, arrays["games"].tolist()) == (1, [0, 1])


def test_a_bot_without_a_move_has_its_piece_dropped(scripted):
    played = movewise.evaluate(NAME, scripted("resigns"), games=3, threads=1, rules={"max_pieces": 1})
    assert (played.games, played.statistics["pieces_without_a_move"]) == (3, 1)


def test_an_impossible_first_choice_is_counted_and_the_next_is_played(scripted):
    statistics = movewise.evaluate(
        NAME, scripted("slips"), games=4, threads=1, rules={"max_pieces": 1}
    ).statistics
    assert statistics == {
        "bot": "Scripted 1",
        "impossible_moves": 2,
        "pieces_without_a_move": 0,
        "nodes_a_move": 12,
    }


def test_a_bot_that_cannot_start_gets_one_message(scripted, tmp_path):
    with pytest.raises(movewise.AgentError, match="unsupported_rules") as raised:
        movewise.evaluate(NAME, scripted("refuses"), games=1)
    assert raised.value.finished is None
    assert "Cannot start the bot" in refusal("eval", NAME, f"tbp:command={tmp_path / 'missing'}")
    assert "Leave --ray out" in refusal("eval", NAME, scripted(""), "--ray", "local")
    assert "Name the bot's program" in refusal("eval", NAME, "tbp")


def test_no_request_to_the_app_can_run_a_program(tmp_path):
    (script := tmp_path / "mark.py").write_text("open(__file__ + '.ran', 'w')", "utf-8")
    position = {"board": [], "piece": "T"}
    with client_of(tmp_path / "runs") as client:
        for agent in (f"{name}:command={sys.executable} {script}" for name in ("tbp", " ＴＢＰ")):
            table = client.post("/api/tables", json={"game": NAME, "players": ["formula"]}).json()["id"]
            for path, body in [
                ("tables", {"game": NAME, "players": [agent]}),
                (f"tables/{table}/hint", {"agent": agent}),
                (f"tables/{table}/step", {"agent": agent}),
                ("advise", {"game": NAME, "position": position, "agent": agent}),
                ("runs", {"game": NAME, "settings": {"check_against": agent}}),
            ]:
                assert client.post(f"/api/{path}", json=body).status_code == 400, path
    assert not (tmp_path / "mark.py.ran").exists()


def test_our_own_bot_plays_through_the_protocol_as_it_does_directly():
    hosted = (
        f"tbp:command={sys.executable} -m movewise bot {NAME} --tbp --agent formula,wait=0,start_timeout=600"
    )
    direct, through = (
        movewise.evaluate(NAME, agent, games=2, threads=1, rules={"max_pieces": 80})
        for agent in ("formula", hosted)
    )
    assert (through.results, through.statistics["impossible_moves"]) == (direct.results, 0)


def answers(*messages):
    lines = [message if isinstance(message, str) else json.dumps(message) for message in messages]
    stream = io.BufferedReader(io.BytesIO("\r\n".join(lines).encode()))
    with mock.patch.object(sys, "stdin", io.TextIOWrapper(stream, "utf-8")):
        done = cli_here("bot", NAME, "--tbp", "--agent", "formula")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_our_bot_follows_a_front_end_and_outlives_its_mistakes():
    rows = [
        [None if sign == "." else "G" for sign in row] for row in ("####.#####", "###...####", "####......")
    ]
    start = {"type": "start", "hold": "O", "queue": ["T", "I"], "combo": 0, "back_to_back": False}
    start["board"] = rows + [[None] * 10] * 37
    spin = {"location": {"type": "T", "orientation": "south", "x": 4, "y": 1}, "spin": "full"}
    suggest, play = {"type": "suggest"}, {"type": "play", "move": spin}
    info, ready, first, second, lost, again = answers(
        {"type": "rules", "unknown": 1},
        "not JSON",
        {"type": "weather"},
        *(start, suggest),
        *(play, {"type": "new_piece", "piece": "S"}, suggest),
        *(play, suggest),
        *({"type": "stop"}, start, suggest),
        *({"type": "quit"}, suggest),
    )
    assert (info["name"], ready, first["moves"][0], again) == ("Movewise", {"type": "ready"}, spin, first)
    assert ({move["location"]["type"] for move in second["moves"]}, lost["moves"]) == ({"I", "O"}, [])
