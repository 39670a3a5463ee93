"""Tricks, tribute and levels: each branch on a table set up for it."""

import numpy as np
import pytest
from guandan_table import Table, finish
from helpers import running_states

import movewise
from movewise.games.guandan import SPEC
from movewise.games.guandan.cards import write_cards
from movewise.games.guandan.codes import LEVELS, PASS


def test_a_player_who_passed_may_play_later_and_the_partner_takes_over_the_lead():
    table = Table("S3 SA", "S4 S9 C9", "S5 C5", "S6 C6").play(
        "S3", "pass", "pass", "S6", "pass", "S9", "pass", "pass", "SA"
    )
    table.play("pass", "pass", "pass")
    assert (table.state["seat"], table.state["public"]["top"]) == (2, PASS)


@pytest.mark.parametrize(("place", "levels", "gain"), [(2, "52", 3), (3, "42", 2), (4, "32", 1)])
def test_the_partners_place_decides_the_gain_and_the_next_level(place, levels, gain):
    table, found, _ = finish(place)
    assert (found, table.rewards, LEVELS[table.state["public"]["level"]]) == (
        levels,
        [gain, -gain] * 2,
        levels[0],
    )


@pytest.mark.parametrize(
    ("setting", "levels", "over"),
    [
        ({"place": 2, "levels": "K2", "level": "K"}, "A2", False),  # A cannot be skipped
        ({"place": 2, "levels": "A2", "level": "A"}, "A2", True),
        ({"place": 3, "levels": "A2", "level": "A"}, "A2", True),
        ({"place": 4, "levels": "A2", "level": "A", "failures": 9}, "A2", False),
        ({"place": 2, "levels": "A5", "level": "5", "owner": 1}, "A5", False),  # not at its own level
        ({"place": 2, "levels": "AA", "level": "A", "owner": 1}, "AA", False),  # at the others' A
        ({"place": 4, "levels": "A2", "level": "A", "failures": 1, "demotion": 3}, "A2", False),
        ({"place": 4, "levels": "A2", "level": "A", "failures": 2, "demotion": 3}, "22", False),
        ({"place": 2, "levels": "5A", "level": "A", "owner": 1, "failures": 2, "demotion": 3}, "82", False),
    ],
)
def test_passing_level_a(setting, levels, over):
    assert finish(**setting)[1:] == (levels, over)


def test_the_last_player_pays_the_highest_card_that_is_not_wild_and_leads():
    table = Table("S3 S5 ST SJ", "S4", "S6", "H5 SA CA C3", level="5").owe(0, 1, 2, 3)
    assert table.offered() == (3, ["tribute: SA", "tribute: CA"])
    assert table.play("tribute: CA").offered() == (0, ["back: S3", "back: ST"])
    table.play("back: ST")
    assert (table.state["seat"], table.hand(0), table.hand(3)) == (3, "S3 SJ CA S5", "C3 ST SA H5")


def test_without_a_low_card_the_lowest_goes_back_even_to_a_partner():
    table = Table("SQ SK S2", "S4", "SA", "S6").owe(0, 1, 3, 2).play("tribute: SA")
    assert table.offered() == (0, ["back: SQ"])


@pytest.mark.parametrize(("first", "second", "leader"), [("SA", "SK", 1), ("SK", "SA", 3), ("SA", "CA", 1)])
def test_two_losers_pay_and_the_higher_card_goes_to_the_first_player(first, second, leader):
    table = Table("S3", first, "S4", second).owe(0, 2, 1, 3).play(f"tribute: {first}")
    assert not table.game.turn(table.states).views["public"]["gifts"].any()  # not shown until both are chosen
    table.play(f"tribute: {second}", "back: S3", "back: S4")
    assert (table.state["seat"], table.hand(leader), table.hand(4 - leader)) == (leader, "S3", "S4")
    assert table.hand(0) == (first if leader == 1 else second)


@pytest.mark.parametrize(
    ("one", "three", "order", "resisted"),
    [
        ("S4", "HR HR", (0, 1, 2, 3), True),
        ("HR", "HR", (0, 2, 1, 3), True),
        ("HR HR", "S4", (0, 2, 1, 3), True),
        ("HR", "HR", (0, 1, 2, 3), False),
    ],
)
def test_payers_who_hold_both_big_jokers_resist(one, three, order, resisted):
    table = Table("S3", one, "S5", three).owe(*order)
    assert table.offered() == ((0, ["Single 3: S3"]) if resisted else (3, ["tribute: HR"]))


@pytest.mark.parametrize("rules", [{"level": "A"}, {"match": True}, {"match": True, "demotion": 1}])
def test_the_referee_agrees_with_sensible_play(rules):
    assert movewise.verify("guandan", agent="rule", games=2, rules=rules)["ok"]


def test_positions_in_a_match_survive_being_written_and_redealt():
    game = SPEC.make({"match": True})
    notation, states = SPEC.notation(game), running_states(game, games=12, plies=260, agent="rule")
    early = states[(states["public"]["payers"] > 0) & (states["public"]["turn_count"] < 3)]
    turn = game.turn(early)
    assert set(early["public"]["stage"].tolist()) == {0, 1, 2}
    for view in turn.views:
        assert notation.read_position(notation.write_position(view)).views[0]["public"] == view["public"]
    redealt = game.sample(turn.views, movewise.game_keys(1, "train", 0, len(early)))
    assert (game.turn(redealt).views == turn.views).all()
    for real, other in zip(early, redealt, strict=True):
        assert np.array_equal(real["hands"].sum(axis=0), other["hands"].sum(axis=0))
        level = real["public"]["level"]
        assert [len(write_cards(hand, level)) for hand in other["hands"]] == real["public"]["left"].tolist()
