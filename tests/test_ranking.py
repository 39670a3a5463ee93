"""`rank`: its ratings, their intervals, and the kinds of game and agent that it takes."""

import itertools
import json
import math

import numpy as np
import pytest
from helpers import cli_here, metric, refusal, train_tiny

import movewise
from movewise.arena.ratings import elo_ratings
from movewise.core import registry
from movewise.core.plain import PlainGame


def test_the_intervals_hold_the_true_ratings_though_the_pairs_share_their_deals():
    true, rng, held = np.array([-150, 20, 30, 100]), np.random.default_rng(0), []
    for _ in range(400):
        form = true * math.log(10) / 400 + rng.gumbel(size=(150, 4))  # one draw decides all of a deal's games
        ratings = elo_ratings((form[:, :, None] > form[:, None, :]).sum(axis=2))
        held += [rating.low <= value <= rating.high for rating, value in zip(ratings, true, strict=True)]
    assert 0.93 < np.mean(held) < 0.97


def test_winning_every_game_gives_a_finite_rating_with_a_wide_interval():
    first, *_, last = elo_ratings(np.tile(np.arange(5.0)[::-1], (100_000, 1)))
    assert 1000 < first.low < first.mean - 100 < first.high < 10_000
    assert last.mean == pytest.approx(-first.mean)
    assert elo_ratings(np.array([[1.0, 0.0]]))[0].low is None


@pytest.mark.parametrize("game", ["doudizhu", "guandan"])
def test_a_pair_has_the_figures_of_eval_and_the_best_comes_first(game):
    result = movewise.rank(game, ["random", "rule", "smallest"], games=40, seed=3)
    assert [each["agent"] for each in result["ratings"]] == ["rule", "smallest", "random"]
    assert sum(each["mean"] for each in result["ratings"]) == pytest.approx(0, abs=1e-6)
    won = metric(movewise.evaluate(game, "rule", vs="smallest", games=40, seed=3), "win")
    pair = result["pairs"][0]
    assert (pair["agent"], pair["opponent"], pair["verdict"]) == ("rule", "smallest", "better")
    assert [pair["mean"], pair["low"], pair["high"]] == pytest.approx([won.mean, won.low, won.high])


def test_equal_agents_are_even_where_one_seat_plays_against_two():
    result = movewise.rank("doudizhu", {"a": "rule", "b": "rule"}, games=20, rules={"bidding": True})
    assert (result["pairs"][0]["mean"], result["pairs"][0]["verdict"]) == (0.5, "cannot tell")


def test_a_one_player_game_is_ranked_by_paired_differences():
    result = movewise.rank("2048", {"a": "random", "b": "greedy", "c": "greedy"}, games=30)
    score = metric(movewise.evaluate("2048", "greedy", games=30), "score")
    best, _, worst = result["ratings"]
    assert (result["metric"], best["mean"], best["low"]) == ("score", score.mean, pytest.approx(score.low))
    same, apart, _ = result["pairs"]
    assert (same["low"], same["high"]) == (0, 0)
    assert apart["mean"] == pytest.approx(best["mean"] - worst["mean"])


def test_a_draw_in_a_users_game_counts_as_half(monkeypatch):
    class Dare(PlainGame):
        """Seat 0 draws with the move 0, and wins with the move 1."""

        name, seats, fields = "dare", 2, ("unused",)

        def start(self, chance):
            return {"unused": 0}

        def moves(self, view):
            return [0, 1]

        def play(self, state, move, chance):
            return [move, -move]

    class Bold(movewise.Agent):
        sign = 1

        def score(self, turn):
            return self.sign * turn.moves

    timid = type("Timid", (Bold,), {"sign": -1})
    monkeypatch.setitem(registry._registered, "dare", Dare.spec({"timid": timid, "bold": Bold}))
    result = movewise.rank("dare", ["timid", "bold"], games=200)
    assert result["pairs"][0]["mean"] == 0.75
    assert 2 * result["ratings"][0]["mean"] == pytest.approx(400 * math.log10(3), abs=2)


def test_all_of_a_runs_checkpoints_are_ranked_and_plotted(tmp_path):
    trained = train_tiny(out=tmp_path / "run", settings={"keep_every": 128})
    command = "rank", "doudizhu", f"{trained.run}:checkpoint=all", "rule", "--games", 6
    result = json.loads(cli_here(*command, "--out", tmp_path / "out", "--json").stdout)
    assert sorted(each.get("steps", -1) for each in result["ratings"]) == [-1, 0, 128, 256]
    names = [each["agent"] for each in result["ratings"]]
    assert [(p["agent"], p["opponent"]) for p in result["pairs"]] == list(itertools.combinations(names, 2))
    assert {"ratings.pdf", "ratings-steps.png", "cross.tex"} <= {f.name for f in (tmp_path / "out").iterdir()}
    assert all(name in cli_here(*command).stdout for name in names)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rule", "from 2 to 50 agents"),
        ("rule rule", "named twice"),
        ("rule rulle", "Did you mean 'rule'"),
        ("rule nowhere:checkpoint=all", "not a run"),
        ("rule random --games 0", "must be from 1"),
        ("rule random --games 2000000", "at most 1,000,000"),
    ],
)
def test_a_wrong_ranking_is_refused(words, message):
    assert message in refusal("rank", "doudizhu", *words.split())
