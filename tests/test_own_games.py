"""A user's game in plain Python: its rules, its learning, and the commands on it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import cli_here, metric, refusal, running_states
from pettingzoo.test import api_test

import movewise
from movewise import extend, gym, zoo
from movewise.learn.plain import PlainEncoder, survey

EXAMPLES = Path(__file__).parents[1] / "examples"
NIM, TIC_TAC_TOE = EXAMPLES / "my_game.py", EXAMPLES / "tic_tac_toe.py"


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Guess(extend.PlainGame):
    """Each seat in turn names a number. Naming your own card wins, unless the other seat does so too."""

    name, seats, private, hidden = "guess", 2, ("card",), ("deck",)

    def start(self, chance):
        cards = chance.sample(range(5), 5)
        return {"card": cards[:2], "deck": cards[2:], "named": [-1, -1]}

    def moves(self, view):
        return range(5)

    def play(self, state, move, chance):
        state["named"][state["seat"]] = move
        if state["seat"] == 1:
            right = (state["named"] == state["card"]).astype(int)
            return right - right[::-1]
        state["seat"] = 1
        return None


class Count(extend.PlainGame):
    name, seats = "count", 1

    def start(self, chance):
        return {"size": 0, "Total": 0}

    def moves(self, view):
        return [-1, 100]

    def play(self, state, move, chance):
        state["size"], state["Total"] = state["size"] + 1, state["Total"] + move
        return state["Total"] if state["size"] == 4 else None


def json_of(*arguments):
    done = cli_here(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_nim_is_learned_and_its_run_needs_the_file():
    json_of("train", NIM, "--steps", 40_000, "--out", "run", "--threads", 1, "--no-eval")
    adviser = movewise.Adviser("nim", "run")
    won = [stones for stones in range(1, 12) if stones % 4]
    assert [int(adviser.advise({"stones": stones})["moves"][0]["move"]) for stones in won] == [
        stones % 4 for stones in won
    ]
    json_of("eval", NIM, "run", "--games", 1, "--vs", "perfect", "--record", "games.jsonl")
    assert json_of("replay", "games.jsonl")["frames"][-1]["state"]["stones"] == 0
    movewise.core.registry._registered.clear()
    assert "--plugin" in refusal("replay", "games.jsonl")
    assert "--plugin my_game.py" in refusal("report", "run")


def test_a_game_of_the_first_release_deals_and_plays_as_it_did():
    text = NIM.read_text("utf-8").replace('"nim", 2', '"nim", 2\n    fields = ("stones",)')
    Path("old.py").write_text(re.sub(r"extend.add_game.*", "SPEC = Nim.spec(agents={})", text), "utf-8")
    game = movewise.make_game(extend.load_game("old.py"))
    states = game.reset(np.arange(4, dtype=np.uint64))
    game.step(states, np.ones(4, np.int64))
    assert (states["stones"].tolist(), int(states["key"][0])) == ([22, 11, 10, 26], 6378725857526311073)


def test_draws_are_counted_and_arrays_are_typed_in_any_usual_way():
    extend.load_game(TIC_TAC_TOE)
    evaluation = movewise.evaluate("tic-tac-toe", "random", games=1000)
    # Of all random games, 8 in 63 are drawn.
    assert metric(evaluation, "draw").low < 8 / 63 < metric(evaluation, "draw").high
    assert metric(evaluation, "win").low < (1 - 8 / 63) / 2 < metric(evaluation, "win").high
    for board in (
        "1 2 0 / 0 1 0 / 2 1 2",
        "1,2,0,0,1,0,2,1,2",
        "[[1,2,0],[0,1,0],[2,1,2]]",
        "１，2，0 0 1 0 2 1 2",
    ):
        assert [each["move"] for each in json_of("moves", TIC_TAC_TOE, "--board", board)["moves"]] == list(
            "235"
        )
    assert "takes 9 whole numbers, not 2" in refusal("moves", TIC_TAC_TOE, "--board", "1 2")


def test_a_private_field_reaches_only_its_seat_and_the_critic():
    extend.add_game(Guess)
    game = movewise.make_game("guess")
    states = running_states(game, games=20)
    views, encoder = game.turn(states).views, PlainEncoder(game, survey(Guess))
    assert "deck" not in views.dtype.names
    assert np.array_equal(views["card"], states["card"][np.arange(len(states)), states["seat"]])
    other = game.sample(views, movewise.game_keys(1, "train", 0, len(states)))
    assert np.array_equal(game.turn(other).views, views)
    assert not np.array_equal(encoder.hidden(other), encoder.hidden(states))


@pytest.mark.parametrize(("recipe", "own"), [("ppo", {"horizon": 4}), ("dqn", {"warm_up": 256})])
def test_a_game_with_secrets_is_learned(recipe, own):
    """At best a player wins 0.8 of the games, and by luck 0.16."""
    extend.add_game(Guess)
    settings = {"width": 32, "games": 64, "minibatch": 64, **own}
    run = movewise.train("guess", recipe=recipe, steps=10_000, settings=settings, threads=1).run
    assert metric(movewise.evaluate("guess", run, games=200), "win").mean > 0.6


def test_a_game_for_one_player_is_learned_and_is_an_environment():
    extend.add_game(Count)
    run = movewise.train("count", steps=3000, settings={"width": 16, "horizon": 2}, threads=1).run
    assert metric(movewise.evaluate("count", run, games=2), "reward").mean == 400
    env = gym.BoardEnv("count")
    observation, info = env.reset(seed=0)
    assert np.flatnonzero(info["action_mask"]).tolist() == [0, 101] and observation in env.observation_space
    assert [env.step(101)[1:3] for _ in range(4)][-1] == (400, True)


def test_a_game_that_goes_in_circles_ends_at_its_limit():
    class Endless(Count):
        max_moves = 3

    extend.add_game(Endless)
    evaluation = movewise.evaluate("count", "random", games=5)
    assert (evaluation.decisions, metric(evaluation, "at_limit").mean) == (15, 1)
    extend.add_game(Count)
    assert metric(movewise.evaluate("count", "random", games=5), "at_limit").mean == 0


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_game_for_two_is_a_pettingzoo_environment():
    api_test(zoo.env(extend.load_game(TIC_TAC_TOE)), num_cycles=30)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("-= move", "-= move / 2", "line 17, in play: .*whole numbers .* `stones`"),
        ("-= move", "-= moves", "line 18, in play: NameError"),
        ('state["seat"] = 1 -', 'state["turn"] = 1 -', "line 17, in play: .*`turn`, which is not a field"),
        ('= 1 - state["seat"]', "= 2", "line 17, in play: .*`seat` from 0 to 1"),
        ("[1, -1] if", "[1, -1, 0] if", "line 17, in play: .*each of the 2 seats"),
        ("== 0:", "< 0:", "line 14, in moves: There is no legal move"),
        ('"nim", 2', '"nim", 2; private = ["stones"]', "line 11, in start: .*an entry for each seat"),
        ("turn.owners", "turn.owner", "line 29, in score: AttributeError"),
    ],
)
def test_a_fault_in_a_game_is_reported_with_its_line(old, new, words):
    Path("game.py").write_text(NIM.read_text("utf-8").replace(old, new), "utf-8")
    assert re.search(rf"game\.py, {words}", refusal("eval", "game.py", "perfect", "--games", 10))
