"""The files in examples/ do what they say."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import cli, cli_json, metric
from PIL import Image

import movewise

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, *arguments, cwd):
    return subprocess.run(
        [sys.executable, EXAMPLES / name, *arguments], cwd=cwd, capture_output=True, check=True
    ).stdout.decode()


def test_your_own_agent_beats_random():
    own, random = (
        movewise.evaluate("2048", agent) for agent in (f"{EXAMPLES / 'my_agent.py'}:Corner", "random")
    )
    assert metric(own, "score").low > 2 * metric(random, "score").high


def test_your_own_network_learns(tmp_path):
    assert float(run("my_network.py", "mine", cwd=tmp_path).split("low=")[1].split(",")[0]) > 2000
    assert "Import the file" in cli("eval", "2048", tmp_path / "mine").stderr


def test_your_own_game_is_played_and_advised_on():
    game = EXAMPLES / "my_game.py"
    results = cli_json("eval", game, "perfect", "--games", 100)["results"]
    assert [result["metrics"]["win"]["mean"] for result in results] == [pytest.approx(1, abs=0.05), 0.5]
    assert cli_json("advise", game, "--stones", 7)["moves"][0]["move"] == "3"


def test_maskable_ppo_trains_and_is_scored_by_eval(tmp_path):
    run("maskable_ppo.py", "2000", cwd=tmp_path)
    evaluation = cli_json(
        "eval", "2048", f"{EXAMPLES / 'maskable_ppo.py'}:Trained", "--games", 10, cwd=tmp_path
    )
    assert evaluation["results"][0]["metrics"]["moves"]["mean"] > 20


def test_the_notebook_runs_and_its_positions_draw_themselves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, shown = {}, []
    for cell in json.loads((EXAMPLES / "tour.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"][:-1]), names)
            shown.append(eval(cell["source"][-1], names))
    assert [value._repr_png_()[1:4] for value in shown if hasattr(value, "_repr_png_")] == [b"PNG"] * 2


@pytest.mark.parametrize("game", ["2048", "tetris", "modern-tetris", "doudizhu", "guandan"])
def test_a_recorded_game_is_drawn_as_a_gif(tmp_path, game):
    movewise.evaluate(
        game,
        "random",
        vs=["random"] * (game in ("doudizhu", "guandan")),
        games=1,
        record=tmp_path / "a.jsonl",
    )
    length = movewise.replay(tmp_path / "a.jsonl", gif=tmp_path / "a.gif")["length"]
    with Image.open(tmp_path / "a.gif") as gif:
        assert length / 3 < gif.n_frames <= length + 1
    with pytest.raises(movewise.UserError, match="already exists"):
        movewise.replay(tmp_path / "a.jsonl", gif=tmp_path / "a.gif")
