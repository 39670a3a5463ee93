"""DouDizhu positions that leave something out: what is read from them holds in the real game."""

import json

import numpy as np
import pytest
from helpers import running_states

import movewise
from movewise.games.doudizhu import SPEC, codes
from movewise.games.doudizhu.roles import ROLES
from movewise.games.doudizhu.spelling import count_cards, counts_of, without, write_cards, write_move

GAME = movewise.make_game("doudizhu", {"bidding": False})
NOTATION = SPEC.notation(GAME)
read = NOTATION.read_position
PEASANT = "3455667789TJQKAA2"


def listed(**position):
    return [move["move"] for move in movewise.moves("doudizhu", position)["moves"]]


def codes_of(position):
    return [assumption.phrase.code for assumption in position.assumptions]


def some_facts(state, rng):
    """A real position without its history, with each other key given or not."""
    public, seat = state["public"], int(state["seat"])
    others, top = [(seat + 1) % 3, (seat + 2) % 3], int(public["top"])
    gone = int(public["played"].sum() - codes.CARDS[top])
    some = sum(int(rng.integers(count + 1)) << 4 * rank for rank, count in enumerate(counts_of(gone)))
    optional = {
        "role": "农民" if seat and rng.random() < 0.3 else ROLES[seat],
        "left": public["left"][others].tolist(),
        "gone": write_cards([gone, some][rng.integers(2)] + codes.CARDS[top] * rng.integers(2)),
        "bottom": write_cards(public["bottom"]),
        "by": ROLES[public["top_seat"]] if top else "",
    }
    facts = {key: value for key, value in optional.items() if rng.random() < 0.5}
    if "role" in facts and rng.random() < 0.2:
        facts["others"] = [write_cards(state["hands"][other]) for other in others]
    return {"hand": write_cards(state["hands"][seat]), "beat": write_move(top), **facts}


def test_partial_facts_allow_the_real_deal_and_give_only_possible_views():
    rng = np.random.default_rng(0)
    for state in running_states(GAME, games=8, agent="rule"):
        facts = some_facts(state, rng)
        position = read(facts)
        if "assumed_gone_lacks_beat" in codes_of(position):  # true unless just as many cards were forgotten
            assert count_cards(position.knowledge.pool) == position.knowledge.most.sum() - len(facts["hand"])
            continue
        views, known = position.views, position.knowledge
        real, seat = int(state["seat"]), int(views["seat"][0])
        hands = np.roll(state["hands"], seat - real)
        assert not without(hands.sum() - hands[seat], known.pool), facts
        for other in range(3):
            assert known.fewest[other] <= count_cards(hands[other]) <= known.most[other], facts
            assert not without(known.held[other], hands[other]), facts
        assert (seat - real) % 3 in known.landlords
        assert not state["public"]["top"] or (state["public"]["top_seat"] + seat - real) % 3 in known.leaders

        dealt, public = GAME.sample(views, np.arange(len(views), dtype=np.uint64)), views["public"]
        assert (dealt["hands"].sum(axis=1) + public["played"].sum(axis=1) == codes.PACK).all(), facts
        assert (codes.rank_counts(dealt["hands"]).sum(axis=2) == public["left"]).all(), facts
        assert ((known.fewest <= public["left"]) & (public["left"] <= known.most)).all(), facts
        assert not any(without(world.sum() - world[seat], known.pool) for world in dealt["hands"]), facts
        again = read(json.loads(json.dumps(position.understood)))
        assert (again.understood, again.views.tobytes()) == (position.understood, views.tobytes()), facts


def test_what_is_left_out_is_averaged_over_and_said():
    position = read({"hand": "34569K", "beat": "8"})
    public = position.views["public"]
    assert codes_of(position) == ["assumed_role", "assumed_by", "assumed_left", "assumed_gone"]
    assert all(
        len(np.unique(public[name], axis=0)) > 1 for name in ("landlord", "top_seat", "left", "played")
    )
    told = read({"hand": "34569K", "beat": "8", "role": "down", "by": "地主", "left": "3张 5张"})
    assert codes_of(told) == ["assumed_gone"]
    assert (told.views["public"]["left"] == [5, 6, 3]).all()
    assert told.unseen == {**dict.fromkeys("7TJQA2", 4), **dict.fromkeys("345689K", 3), "B": 1, "R": 1}


@pytest.mark.parametrize("role", [*ROLES, ""])
def test_one_other_hand_makes_a_puzzle_for_two(role):
    position = read({"hand": "33K", "others": "对4A", "role": role, "beat": "5"})
    known, public = position.knowledge, position.views["public"][0]
    assert sorted(known.most.tolist()) == [0, 3, 3]
    assert write_cards(known.held[public["top_seat"]]) == "44A"
    assert public["left"][public["landlord"]] == 3


def test_a_history_may_stop_anywhere_and_come_with_the_hand_as_dealt():
    states, history = GAME.reset(np.ones(1, np.uint64)), []
    dealt, agent, passed = states["hands"][0].copy(), movewise.load_agent(GAME, "rule"), []
    while not states["status"][0]:
        passed.append(states[0].copy())
        for seat, role in enumerate(ROLES):
            now, first = (
                read({"hand": write_cards(hand), "role": role, "history": history})
                for hand in (states["hands"][0, seat], dealt[seat])
            )
            assert now.understood == first.understood == read(now.understood).understood
            assert now.mover == (None if seat == states["seat"][0] else states["seat"][0])
            assert bool(listed(**now.understood)) == (now.mover is None)
            assert now.knowledge.pool == states["hands"].sum() - states["hands"][0, seat]
        move = movewise.choose(agent, GAME.turn(states))
        history.append(write_move(int(move[0])))
        GAME.step(states, move)
    bottom = write_cards(states["bottom"][0])
    steps = NOTATION.follow(
        {"hand": write_cards(dealt[1]), "role": "down", "bottom": bottom, "history": history}
    )
    assert [(step.seat, step.text, step.before.views["hand"][0]) for step in steps] == [
        (state["seat"], move, state["hands"][1]) for state, move in zip(passed, history, strict=True)
    ]
    assert steps[-1].after.views["public"] == states["public"]


@pytest.mark.parametrize(
    ("play", "replies"),
    [
        ("7777BR", ["pass", "99TTTT", "9TTTTJ", "TTTTJJ", "TTTT"]),
        ("666777BR", ["pass", "99TTTJJJ", "TTTT"]),
        *[
            (fours, ["pass", "TTTT"])
            for fours in ("3333444456", "333344445566", "333344445678", "333344445555", "3333444455667788")
        ],
        ("33334444", ["pass", "TTTT"]),
    ],
)
def test_advice_goes_on_after_a_play_that_our_rules_lack(play, replies):
    assert {*listed(hand="99TTTTJJJ", beat=play)} >= {*replies} >= {"pass", "TTTT"}
    position = read({"hand": "99TTTTJJJQQQKKKAA", "role": "down", "history": [play]})
    assert position.views["public"]["left"][0].tolist() == [20 - len(play), 17, 17]
    assert sum(position.unseen.values()) == 37 - len(play)
    assert position.understood["history"] == [play]


def test_fours_in_a_row_beat_lower_ones():
    hand = "99TTTTJJJQQQKKKAA"
    assert listed(hand=hand, history=["3333444478", "5555666678"]) == ["pass", "TTTT"]
    with pytest.raises(movewise.IllegalError, match="does not beat"):
        listed(hand=hand, history=["5555666678", "3333444478"])
