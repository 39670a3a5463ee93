"""Guandan's house rules, in play, in positions and in training."""

import json
import random

import numpy as np
import pytest
from guandan_table import Table, finish
from helpers import refusal

import movewise
from movewise.games.guandan import SPEC, referee
from movewise.games.guandan.spelling import write_action, write_move

PLAYS = {"long_sequences": True, "rocket": True}
GAME = SPEC.make(PLAYS)
NOTATION = SPEC.notation(GAME)
LADDER = "A23456789TJQKA"
PACK = 2 * [*(suit + rank for suit in "SHCD" for rank in LADDER[1:]), "SB", "HR"]


def offered(hand, beat="", level="2", rules=PLAYS):
    listed = movewise.moves("guandan", {"hand": hand, "beat": beat, "level": level}, rules=rules)["moves"]
    return {(*row["action"][:2], len(row["action"][2])) for row in listed if row["move"] != "pass"}


def test_sequences_of_any_length_are_beaten_only_by_their_own_length():
    hand = "S4 H5 S6 S7 S8 S9 ST"
    assert {play for play in offered(hand) if play[2] > 5} == {
        ("Straight", "4", 6),
        ("Straight", "5", 6),
        ("Straight", "4", 7),
    }
    flush = ("StraightFlush", "6", 5)
    assert offered(hand, "4 5 6 7 8 9") == {("Straight", "5", 6), flush}
    assert offered(hand, "4 5 6 7 8 9 T") == {flush}
    assert offered(hand, "4 5 6 7 8") == {("Straight", "5", 5), flush}
    assert offered("S5 C5 S6 C6 S7 C7 S8 H2", "33445566") == {
        ("ThreePair", "5", 8),
        *(("StraightFlush", key, 5) for key in "45"),
    }
    assert max(size for *_, size in offered(hand, rules={})) == 5


def test_the_rocket_is_below_only_four_jokers():
    assert offered("SB HR S3", "Bomb 9: S9 S9 H9 H9 C9 C9 D9 D9 H2 H2") == {("Rocket", "R", 2)}
    assert offered("SB HR S3", "SB HR") == set()
    assert offered("S9 S9 H9 H9 C9 C9 D9 D9 H2 H2", "大小王") == set()
    assert offered("SB HR S3", "33", rules={}) == set()


def test_the_lists_of_moves_equal_the_referees():
    chance, families = random.Random(2), set()
    for _ in range(60):
        level, start, span = chance.choice(LADDER), chance.randrange(8), chance.choice([4, 7, 14])
        pool = [
            card for card in PACK if card[1] in LADDER[start : start + span] + "BR" or card == f"H{level}"
        ]
        cards = chance.sample(pool, 30)
        other = referee.plays_of(cards[15:], level, None, **PLAYS)
        family = chance.choice(sorted({pattern.family for pattern in other.values()}))
        top = chance.choice([None, min(text for text in other if other[text].family == family)])
        views = NOTATION.read_position({"hand": cards[:15], "level": level, "beat": top or ""}).views[:1]
        wanted = referee.plays_of(cards[:15], level, other.get(top), **PLAYS)
        full, reduced = GAME.all_legal(views)[0].tolist(), GAME.legal(views)[0].tolist()
        assert sorted(map(write_move, full)) == sorted([*wanted, *["pass"] * bool(top)])
        assert set(reduced) <= set(full)
        shapes = [
            {(*action[:2], len(action[2])) for action in map(write_action, ms)} for ms in (full, reduced)
        ]
        assert shapes[0] == shapes[1]
        assert all(NOTATION.read_move(write_move(move)) == move for move in reduced)
        families |= {pattern.family for pattern in wanted.values()}
    assert {("Straight", 8), ("ThreePair", 8), ("TwoTrips", 9), ("Rocket", 2)} <= families


@pytest.mark.parametrize(
    ("pass_ace", "passed"),
    [("first-and-second", [2]), ("partner-not-last", [2, 3]), ("any-first", [2, 3, 4])],
)
def test_the_partners_place_that_passes_a(pass_ace, passed):
    assert [place for place in (2, 3, 4) if finish(place, "A2", "A", pass_ace=pass_ace)[2]] == passed


@pytest.mark.parametrize(
    ("return_card", "level", "cards"),
    [
        ("ten", "5", "S8 S9 ST"),
        ("nine", "5", "S8 S9"),
        ("nine", "9", "S5 H5 S8"),
        ("any", "5", "S8 S9 ST SK SA S5 H5*"),
    ],
)
def test_the_cards_that_may_be_returned(return_card, level, cards):
    table = Table("S5 H5 S8 S9 ST SK", "S4", "S6", "SA", level=level, return_card=return_card)
    listed = table.owe(0, 1, 2, 3).play("tribute: SA").offered()[1]
    assert listed == [f"back: {card}" for card in cards.split()]
    assert table.play(listed[-1]).hand(3) == cards.split()[-1].strip("*")


def test_by_seat_each_payer_pays_the_seat_before():
    table = Table("S3", "SK", "S4", "SA", double_tribute="by-seat").owe(0, 2, 1, 3)
    table.play("tribute: SK", "tribute: SA", "back: S3", "back: S4")
    assert [table.hand(seat) for seat in range(4)] == ["SK", "S3", "SA", "S4"]
    assert table.state["seat"] == 1


@pytest.mark.parametrize(
    ("agent", "rules"),
    [
        ("rule", {"match": True, "pass_ace": "first-and-second", "return_card": "nine", "demotion": 2}),
        ("rule", {"match": True, "pass_ace": "any-first", "double_tribute": "by-seat", **PLAYS}),
        ("random", {"match": True, "pass_ace": "any-first", "return_card": "any"}),
        ("net", PLAYS),
    ],
)
def test_the_referee_agrees(agent, rules):
    assert movewise.verify("guandan", agent=agent, games=2, rules=rules)["ok"]


@pytest.mark.parametrize(
    ("position", "rules", "fault"),
    [
        ({"beat": "456789"}, {}, "long_sequences=true"),
        ({"beat": "SB HR"}, {"long_sequences": True}, "rocket=true"),
        ({"beat": "王炸"}, PLAYS, "two jokers or four"),
        ({"gone": "火箭"}, PLAYS, "two jokers or four"),
        ({}, {"pass_ace": "any-first"}, "add match=true"),
        ({}, {"return_card": "jack"}, "'ten', 'nine' or 'any'"),
    ],
)
def test_what_the_rules_lack_is_refused_with_the_cure(position, rules, fault):
    with pytest.raises(movewise.UserError, match=fault):
        movewise.moves("guandan", {"hand": "S3 S4", "level": "2", **position}, rules=rules)


def test_the_contests_table_refuses_rules_that_it_cannot_tell():
    assert "house rules" in refusal("serve", "guandan", "--rule", "rocket=true")


@pytest.mark.parametrize(
    ("next_hand", "proved"),
    [("C4 D5 C6 D7 C8 D9", "loss"), ("C4 D5 C6 D7 C8 DJ", "win"), ("SB HR", "loss"), ("SB SB", "win")],
)
def test_the_solver_knows_the_house_rules(next_hand, proved):
    puzzle = {"hand": "S3 H4 S5 H6 S7 S8 SK", "others": [next_hand, "C3", "D3"], "level": "2"}
    rows = movewise.advise("guandan", puzzle, rules=PLAYS)["moves"]
    assert [row["proved"] for row in rows if len(row["action"][2]) == 6] == [proved]


def test_a_model_says_when_it_plays_under_other_rules(tmp_path, caplog):
    run = movewise.train("guandan", rules=PLAYS, steps=1, threads=1, out=tmp_path / "run").run
    movewise.evaluate("guandan", run, vs="random", games=2, rules=PLAYS)
    assert "learned under" not in caplog.text
    position = {"hand": "S3 S4", "level": "2"}
    caveat = movewise.advise("guandan", position, agent=run, rules={"rocket": True})["caveat"]
    assert caveat["values"] == {"learned": "long_sequences=true", "played": "long_sequences=false"}
    assert "learned under long_sequences=true" in caplog.text


def test_a_game_under_house_rules_is_recorded_and_reviewed(tmp_path):
    movewise.evaluate("guandan", "rule", vs="rule", games=3, rules=PLAYS, record=tmp_path / "a.jsonl")
    records = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text("utf-8").splitlines()]
    record = next(each for each in records if any(move.startswith("Rocket") for move in each["moves"]))
    losses = [row["loss"] for row in movewise.review(record, agent="net")["moves"]]
    assert len(losses) == record["length"]
    assert np.isfinite(losses).all()
