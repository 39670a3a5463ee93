"""The swaps that make imagined hands look like real ones."""

import numpy as np
import pytest
from helpers import running_states

import movewise
from movewise.games.guandan import habits
from movewise.games.guandan.cards import pack_cards
from movewise.games.guandan.codes import COUNT, PASS, WILD, part_of, squeeze
from movewise.games.guandan.rules import deal
from movewise.games.guandan.sampling import known_card, may_hold

GAME = movewise.make_game("guandan")


def imagined(states):
    worlds = GAME.sample(GAME.turn(states).views, movewise.game_keys(1, "train", 0, len(states)))
    adjusted = worlds.copy()
    habits.adjust_deal(adjusted)
    return worlds, adjusted


def test_swaps_keep_the_cards_the_view_and_what_tribute_showed():
    states, rule = (
        deal(movewise.game_keys(0, "train", 0, 200), 3, np.ones(200, np.bool_)),
        movewise.load_agent(GAME, "rule"),
    )
    for _ in range(12):
        GAME.step(states, movewise.choose(rule, GAME.turn(states)))
    worlds, adjusted = imagined(states)
    assert (adjusted["hands"] != worlds["hands"]).any(axis=(1, 2)).all()
    assert (GAME.turn(adjusted).views == GAME.turn(states).views).all()
    assert (adjusted["hands"].sum(axis=1) == states["hands"].sum(axis=1)).all()
    assert (COUNT[adjusted["hands"]].sum(axis=2) == states["public"]["left"]).all()
    gifts = 0
    for state, dealt in zip(adjusted, worlds, strict=True):
        for seat in set(range(4)) - {state["seat"]}:
            if (gift := known_card(state["public"], seat)) != PASS:
                rank, _, card = part_of(gift, 0)
                assert state["hands"][seat, rank] & 3 * card
                gifts += 1
            gained = np.flatnonzero(COUNT[state["hands"][seat]] > COUNT[dealt["hands"][seat]])
            assert all(may_hold(state, seat, rank) for rank in gained.tolist())
    assert gifts > 100


def test_short_imagined_hands_hold_bombs_about_as_often_as_real_ones():
    states = running_states(GAME, games=150, plies=90, agent="net")[::3]
    left = states["public"]["left"]
    short = (
        (np.arange(4) != states["seat"][:, None])
        & (left >= 4)
        & (left <= 10)
        & (left.min(axis=1) > 0)[:, None]
    )
    real, dealt, adjusted = (
        (COUNT[s["hands"]].max(axis=2) >= 4)[short].mean() for s in (states, *imagined(states))
    )
    assert dealt < real / 4
    assert adjusted == pytest.approx(real, abs=0.1)


@pytest.mark.parametrize(
    ("hand", "runs"),
    [
        ("SA C2 S3 S4 S5", (1, 0)),
        ("S3 S4 S5 S6 H9", (0, 1)),
        ("DT DJ DQ DK DA", (1, 1)),
        ("SJ SQ SK SA S2", (0, 0)),
    ],
)
def test_runs_of_known_hands_at_level_9(hand, runs):
    cards = pack_cards(hand.split(), 7)
    assert habits.runs_of(squeeze(cards)[1], int(cards[WILD])) == runs
