"""The commands as people and programs use them."""

import errno
import json
import re
import shlex
import subprocess
import sys

import pytest
from helpers import COMMAND, SET_TINY, cli, cli_here, refusal

from movewise.core.registry import game_names


def answer(*arguments):
    done = cli_here(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("eval doudizu net", "Did you mean 'doudizhu'?"),
        ("eval doudizhu rlue", "Did you mean 'rule'?"),
        ("eval doudizhu rule --vs smalest", "Did you mean 'smallest'?"),
        ("eval doudizhu rule --rule biding=true", "Did you mean 'bidding'?"),
        ("eval doudizhu rule --rule bidding=maybe", "bidding='maybe'"),
        ("eval doudizhu rule --rule bidding", "KEY=VALUE"),
        ("eval doudizhu rule:depth=2", "Unknown agent option 'depth'"),
        ("eval doudizhu rule:2", "NAME:KEY=VALUE"),
        ("eval doudizhu rule --games 0", "from 1"),
        ("eval doudizhu rule --threads 0", "from 1"),
        ("eval doudizhu rule --threads 1 --workers -3", "from 1"),
        ("train 2048 --workers -3", "from 1"),
        ("ablate tetris --study dqn --workers 0", "from 1"),
        ("ablate tetris --study dqn --workers 1 --threads -5", "from 1"),
        ("moves doudizhu --hand 3 --threads -5", "from 1"),
        ("advise doudizhu --hand 3 --threads -5", "from 1"),
        ("verify doudizhu --threads -5", "from 1"),
        ("serve guandan --threads -5", "from 1"),
        ("bot guandan --url none --threads -5", "from 1"),
        ("ui --no-browser --threads -5", "from 1"),
        ("eval doudizhu 'C:\\runs\\a:checkpoint=best'", "no run or model at C:\\runs\\a."),
        ("eval doudizhu mine.py", "mine.py:MyAgent"),
        ("eval doudizhu mine.py:Mine", "no Python file"),
        ("eval 2048 random --vs greedy", "one player"),
        ("train doudizhu --recipe pp", "Did you mean 'ppo'?"),
        ("train doudizhu --set entropi=1", "Did you mean 'entropy'?"),
        ("train doudizhu --set learning_rate=nan", "finite"),
        ("train doudizhu --set width=-1", "width='-1'"),
        ("train doudizhu --minutes 1 --steps 1", "not both"),
        ("train doudizhu --minutes nan", "above 0"),
        ("train doudizhu --config missing.toml", "Cannot read missing.toml"),
        ("train doudizhu --device gpu", "Did you mean 'cpu'?"),
        ("train doudizhu --resume nowhere", "not a run"),
        ("moves doudizhu", "Give a position"),
        ("moves doudizhu --hnad 34", "Did you mean '--hand'?"),
        ("moves doudizhu --hand KKKKK", "5 of K"),
        ("moves doudizhu --hand 3 --stdin", "not both"),
        ("replay missing.jsonl", "Cannot read missing.jsonl"),
        ("list chess", "Unknown game 'chess'"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing_behind(command, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in refusal(*shlex.split(command))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("moves doudizhu --hand 3", "--seed 1 --threads 2"),
        ("advise doudizhu --agent rule --hand 3 --seed 1", "--threads 2"),
        ("verify doudizhu --games 1", "--threads 2"),
        ("eval doudizhu rule --vs rule --games 1 --threads 1", "--workers 2"),
        ("serve guandan --seat rule --seat rule --games 1", "--threads 2 --port 0 --timeout 9"),
        ("bot guandan --agent rule --url none", "--threads 2 --delay 1"),
        ("ui --no-browser --port -1 --threads 1", "--seed 0"),
    ],
)
def test_a_flag_that_has_no_effect_says_so(command, unused):
    plain, flagged = cli_here(*command.split()), cli_here(*command.split(), *unused.split())
    assert (flagged.returncode, "no effect" in plain.stderr) == (plain.returncode, False)
    assert set(re.findall(r"(--\w+) has no effect", flagged.stderr)) == set(unused.split()[::2])


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True)
    imported = {line.split(b"|")[-1].strip() for line in done.stderr.splitlines()}
    assert b"advise" in done.stdout
    assert b"typer" in imported
    assert not imported & {b"numpy", b"numba", b"torch", b"pydantic"}


@pytest.mark.parametrize("game", game_names())
def test_list_shows_what_a_game_offers(game):
    (listed,) = answer("list", game)["games"]
    shown = cli_here("list", game).stdout
    assert {"random", "best"} <= {agent["name"] for agent in listed["agents"]}
    assert all(entry["name"] in shown for part in ("rules", "agents", "recipes") for entry in listed[part])
    assert game in cli_here("list").stdout


def test_eval_prints_the_documented_json():
    found = answer("eval", "doudizhu", "rule", "--games", 20, "--seed", 3)
    assert [found[key] for key in ("game", "agent", "seed", "games")] == ["doudizhu", "rule", 3, 20]
    assert found["decisions"] > 0 < found["seconds"]
    assert [result["opponent"] for result in found["results"]] == ["random", "smallest", "rule"]
    metrics = found["results"][2]["metrics"]
    assert list(metrics) == ["win", "win_landlord", "win_peasants", "points"]
    assert metrics["win"]["low"] < metrics["win"]["mean"] == 0.5 < metrics["win"]["high"]


@pytest.mark.parametrize("launcher", ["movewise", "python run.py"])
def test_training_ends_with_a_table_and_commands_that_work(tmp_path, monkeypatch, launcher):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MOVEWISE_COMMAND", launcher)
    name = "我的 [red]run"
    done = cli_here("train", "doudizhu", "--steps", 200, "--out", name, *SET_TINY)
    table, commands = done.stdout.split("Try next:")
    assert all(words in table for words in (name, "vs random", "vs smallest", "vs rule"))
    assert "win vs rule" in done.stderr
    before, advise = commands.splitlines()[1].split(launcher)
    assert not before.strip()
    assert "best first" in cli_here(*shlex.split(advise)).stdout
    resumed = answer("train", "doudizhu", "--resume", name, "--steps", 200, "--no-eval")
    assert (resumed["run"], resumed["steps"] >= 400) == (name, True)
    assert resumed["games"] >= 0 < resumed["seconds"]


def test_a_stream_is_answered_line_by_line_and_goes_on_after_a_bad_one():
    command = [*COMMAND, "advise", "doudizhu", "--agent", "rule", "--stdin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def ask(line):
            process.stdin.write(line + b"\r\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        first = ask('{"hand": "小王 大王"}'.encode("utf-8-sig"))
        assert first["moves"][0]["move"] == "BR"
        for bad in (b"{", b"[]", b'{"hand": "KKKKK"}', b"\xff\xfe\xfd", b"[" * 40, b"x" * 2_000_000):
            assert "moves" not in (refused := ask(bad)) and refused["error"]
        assert ask('\n{"hand": "小王 大王"}'.encode("gbk")) == first
    assert process.returncode == 0


def test_flags_and_a_stream_give_the_same_moves():
    streamed = cli(
        "moves", "doudizhu", "--stdin", stdin='{"hand": "3 4 4 10", "beat": "3"}\n'.encode("utf-16")
    )
    assert json.loads(streamed.stdout) == answer("moves", "doudizhu", "--hand", 3, 4, 4, 10, "--beat=3")
    assert [move["move"] for move in json.loads(streamed.stdout)["moves"]] == ["pass", "4", "T"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return [1.0]", "one number for each"),
        ("return turn.moves * float('nan')", "NaN"),
        ("return 'left'", "must return numbers"),
        ("return (", "SyntaxError"),
    ],
)
def test_a_users_agent_that_is_wrong_is_told_why(tmp_path, body, message):
    source = f"import movewise\nclass Mine(movewise.Agent):\n    def score(self, turn): {body}\n"
    (file := tmp_path / "mine.py").write_text(source, "utf-8")
    assert message in refusal("eval", "doudizhu", f"{file}:Mine", "--games", 2)


def test_what_a_users_agent_prints_does_not_spoil_the_json(tmp_path):
    source = "import movewise\nclass Mine(movewise.Agent):\n"
    source += "    def score(self, turn): return print(1) or turn.moves"
    (file := tmp_path / "mine.py").write_text(source, "utf-8")
    assert answer("eval", "doudizhu", f"{file}:Mine", "--games", 2)["games"] == 2
    assert answer("advise", "doudizhu", "--agent", f"{file}:Mine", "--hand", "34")["moves"][0]["move"] == "4"


def test_a_record_replays_and_is_never_overwritten(tmp_path):
    recording = [
        "eval",
        "doudizhu",
        "rule",
        "--vs",
        "random",
        "--games",
        2,
        "--record",
        file := tmp_path / "a.jsonl",
    ]
    assert cli_here(*recording).returncode == 0
    text, shown = file.read_text("utf-8"), cli_here("replay", file, "--game", 4).stdout
    assert f"1. seat 0 (random): {json.loads(text.splitlines()[3])['moves'][0]}" in shown
    assert "already exists" in refusal(*recording)
    assert "no game 5" in refusal("replay", file, "--game", 5)
    file.write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-16"))
    assert cli_here("replay", file, "--game", 4).stdout == shown


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda record: {**record, "format": 99}, "newer Movewise"),
        (lambda record: {**record, "seed": 1}, "do not give its start"),
        (lambda record: {**record, "moves": ["pass", *record["moves"][1:]]}, "move 1, 'pass', is not legal"),
        (lambda record: {**record, "moves": ["L", *record["moves"][1:]]}, "move 1, 'L', is not legal"),
        (lambda record: {**record, "moves": record["moves"][:2]}, "only 2 of its"),
        (lambda record: {"hand": "345"}, "'game' is missing"),
    ],
)
def test_a_damaged_record_is_named(tmp_path, spoil, message):
    answer("eval", "doudizhu", "rule", "--vs", "rule", "--games", 1, "--record", file := tmp_path / "a.jsonl")
    file.write_text(json.dumps(spoil(json.loads(file.read_text("utf-8").splitlines()[0]))), "utf-8")
    assert message in refusal("replay", file)


def test_a_long_replay_prints_as_it_plays(tmp_path, monkeypatch):
    answer("eval", "2048", "random", "--games", 1, "--record", file := tmp_path / "a.jsonl")
    record = json.loads(file.read_text("utf-8"))
    file.write_text(json.dumps({**record, "end": {}}), "utf-8")  # which only the last move shows
    monkeypatch.setattr("movewise.cli.inspect._CHECKED_AHEAD", 5)
    done = cli_here("replay", file)
    assert f"\n{record['length']}. {record['moves'][-1]}\n" in done.stdout
    assert (done.returncode, "do not lead to its end" in done.stderr) == (2, True)


def test_a_full_disk_names_the_file(tmp_path, monkeypatch):
    def fsync(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fsync)
    done = cli_here("eval", "2048", "random", "--games", 1, "--record", file := tmp_path / "a.jsonl")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, f"Error: {file}: No space left on device")
    assert not list(tmp_path.iterdir())


def test_a_name_cannot_drive_the_terminal():
    assert "\x1b" not in refusal("eval", "doudizhu", "runs/\x1b[2Ja")


def test_bench_reports_both_speeds():
    (result,) = answer("bench", "doudizhu", "--seconds", 0.1, "--threads", 1)["results"]
    assert result["moves_per_second"] > result["steps_per_second"] > 0
