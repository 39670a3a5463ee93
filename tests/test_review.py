"""`review`: what each move of a recorded game cost."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import cli_here, refusal

import movewise
from movewise.api.reviews import Reviewer
from movewise.arena.moments import played_game
from movewise.arena.records import read_record
from movewise.core.grades import BY_CHANCE, FAULTS, Grading
from movewise.core.played import PlayedGame

DATA = Path(__file__).parent / "data"
DOUDIZHU = Path(__file__).parent / "doudizhu" / "data" / "games-1.jsonl"
STORED = {  # records of the first release, each with its judge and that one's unit
    "doudizhu": (DOUDIZHU, "net", "win_chance"),
    "guandan": (DATA / "guandan-1.jsonl", "net", "win_chance"),
    "2048": (DATA / "2048-1.jsonl", "ntuple", "points"),
    "tetris": (DATA / "tetris-1.jsonl", "best", "safety"),
}


@pytest.mark.parametrize("game", STORED)
def test_a_loss_is_the_gap_to_the_best_move(game):
    file, agent, unit = STORED[game]
    found = movewise.review(file, agent=agent, worst=3)
    rows, measure = found["moves"], "win_chance" if unit == "win_chance" else "score"
    assert (found["game"], found["unit"]) == (game, unit)
    assert [row["move"] for row in rows] == read_record(file, 1).moves
    for row in rows:
        assert row["loss"] == pytest.approx(row[f"best_{measure}"] - row[measure], abs=1e-6)
        assert row["loss"] >= 0
        assert (row["loss"] == 0) == (row["best"] == row["move"]) == (row["grade"] in ("best", "forced"))
    for total in found["seats"]:
        own = [row for row in rows if row["seat"] == total["seat"]]
        assert total["loss"] == pytest.approx(sum(row["loss"] for row in own))
        assert total["decisions"] == sum(total["grades"].values()) == sum(r["grade"] != "forced" for r in own)
    assert [row["loss"] for row in found["worst"]] == sorted(row["loss"] for row in rows)[:-4:-1]
    assert found["worst"][0]["loss"] > 0


def test_the_judges_own_play_loses_nothing_and_random_play_much(tmp_path):
    movewise.evaluate("doudizhu", "net", vs="random", games=1, record=tmp_path / "a.jsonl")
    found = movewise.review(tmp_path / "a.jsonl", agent="net")
    losses = {total["player"]: total["loss"] for total in found["seats"]}
    assert losses["net"] == 0 < losses["random"]


def test_a_loss_agrees_with_advice_on_the_same_position():
    found, frames = (
        movewise.review(DATA / "2048-1.jsonl", agent="ntuple"),
        movewise.replay(DATA / "2048-1.jsonl"),
    )
    row = found["worst"][0]
    board = frames["frames"][row["number"] - 1]["state"]["board"]
    best, *rest = movewise.advise("2048", {"board": board}, agent="ntuple")["moves"]
    (own,) = [move for move in rest if move["move"] == row["move"]]
    assert (row["best"], row["loss"]) == (best["move"], pytest.approx(best["score"] - own["score"], abs=0.01))
    assert row["grade"] in FAULTS


def test_a_seat_is_judged_without_the_hidden_cards_in_any_windows():
    played = played_game(read_record(DOUDIZHU, 1))
    agent, states = movewise.load_agent(played.game, "net"), played.states.copy()
    states["hands"][:, 1:] = states["hands"][:, :0:-1]
    swapped = Reviewer(replace(played, states=states), agent, seat=0)
    rows = Reviewer(played, agent, seat=0).rows(0, 1000)
    assert rows == swapped.rows(0, 5) + swapped.rows(5, 1000)
    assert all((row["loss"] is None) == (row["seat"] != 0) for row in rows)
    assert all(0 <= row["chances"][0] <= 1 and row["chances"][1:] == [None, None] for row in rows)


def test_a_guandan_play_in_suits_that_agents_are_not_offered_is_judged():
    game = movewise.make_game("guandan")
    states = game.reset(movewise.game_keys(0, "train", 0, 1))
    turn = game.turn(states)
    move = int(np.setdiff1d(game.all_legal(turn.views)[0], turn.moves)[0])
    played = PlayedGame(game, np.repeat(states, 2), [move], "abcd")
    (row,) = Reviewer(played, movewise.load_agent(game, "net")).rows(0, 1)
    assert 0 < row["win_chance"] <= row["best_win_chance"]


def test_the_winners_are_named():
    found, end = movewise.review(DOUDIZHU, agent="rule"), read_record(DOUDIZHU, 1).end
    landlord_won = not end["hands"][end["landlord"]]
    assert found["winners"] == [seat for seat in range(3) if (seat == end["landlord"]) == landlord_won]
    assert found["unit"] == "score"
    assert {row["grade"] for row in found["moves"]} <= {"best", "forced", "other"}


def test_grades_follow_their_limits():
    grades = [BY_CHANCE.grade(loss, 0.9) for loss in (0, 0.049, 0.05, 0.1, 0.2)]
    assert grades == ["best", "good", *FAULTS]
    shares = Grading("points", (0.02, 0.05, 0.15), relative=True)
    assert [shares.grade(300, best) for best in (100_000, 10_000, 0)] == ["good", "inaccuracy", "blunder"]


def test_the_command_prints_the_review():
    arguments = ["review", DOUDIZHU, "--game", 2, "--agent", "net", "--seat", 1]
    found = json.loads(cli_here(*arguments, "--json").stdout)
    assert found == movewise.review(DOUDIZHU, 2, agent="net", seat=1)
    printed = cli_here(*arguments).stdout
    assert f"{found['seats'][0]['loss']:.1%}" in printed.partition("Totals.")[2]
    assert "known are: 0, 1, 2" in refusal("review", DOUDIZHU, "--seat", 3)
    assert "0 or more" in refusal("review", DOUDIZHU, "--worst", -1)
    assert "has no game 9" in refusal("review", DOUDIZHU, "--game", 9)
