"""The rules `auction=rob` and `doubling=true`: play, scores, typed positions, agents and training."""

import itertools
import json

import numpy as np
import pytest
from helpers import refusal, running_states, train_tiny

import movewise
from movewise.api.agents import built_in_agents, find_model
from movewise.core.registry import find_game
from movewise.games.doudizhu.auction import before_play
from movewise.games.doudizhu.spelling import read_cards

SPEC = find_game("doudizhu")
BOTH = {"auction": "rob", "doubling": True}
each_rule = pytest.mark.parametrize("rules", [BOTH, {"auction": "rob"}, {"doubling": True}], ids=str)
GAME = movewise.make_game("doudizhu", BOTH)
NOTATION = SPEC.notation(GAME)
HAND = "3455667789TJQKAA2"


def play(states, moves):
    """The seat that made each move, and the rewards of the last."""
    seats = []
    for move in moves.split():
        seats.append(int(states["seat"][0]))
        rewards = GAME.step(states, [NOTATION.read_move(move)])
    return seats, rewards[0].tolist()


def legal(position, rules=BOTH):
    answer = movewise.Adviser("doudizhu", "rule", rules=rules).advise(position)
    return sorted(move["move"] for move in answer["moves"])


@pytest.mark.parametrize(
    ("said", "seats", "landlord", "stake"),
    [
        ("call decline decline", [0, 1, 2], 0, 1),
        ("decline decline call", [0, 1, 2], 2, 1),
        ("decline call decline", [0, 1, 2], 1, 1),
        ("decline call rob decline", [0, 1, 2, 1], 2, 2),
        ("decline call rob rob", [0, 1, 2, 1], 1, 4),
        ("call rob decline decline", [0, 1, 2, 0], 1, 2),
        ("call rob rob decline", [0, 1, 2, 0], 2, 4),
        ("call rob rob rob", [0, 1, 2, 0], 0, 8),
    ],
)
def test_the_last_claim_wins_and_each_peasant_settles_alone(said, seats, landlord, stake):
    down, up = (landlord + 1) % 3, (landlord + 2) % 3
    for doubles in itertools.product((1, 2), repeat=3):
        states = GAME.reset(np.zeros(1, np.uint64))
        assert play(states, said)[0] == seats
        words = " ".join("double" if factor == 2 else "stay" for factor in doubles)
        assert play(states, words)[0] == [down, up, landlord]
        states["hands"][0, landlord], states["public"]["left"][0, landlord] = read_cards("BR", "hand"), 2
        points = play(states, "BR")[1]
        shared = stake * 2 * 2 * doubles[2]  # the rocket, and a spring
        assert (points[down], points[up]) == (-shared * doubles[0], -shared * doubles[1])
        assert sum(points) == 0


def test_after_three_new_deals_the_first_seat_is_landlord():
    states = GAME.reset(np.zeros(1, np.uint64))
    play(states, "decline " * 9)
    assert GAME.turn(states).moves.tolist() == [NOTATION.read_move("call")]
    play(states, "call")
    assert states["public"]["landlord"] == 0
    assert legal(NOTATION.write_position(GAME.turn(states).views[0])) == ["double", "stay"]


@each_rule
def test_the_referee_agrees(rules):
    assert movewise.verify("doudizhu", games=60, seed=3, rules=rules)["decisions"] > 1000


@each_rule
def test_a_written_position_gives_the_same_view(rules):
    game = movewise.make_game("doudizhu", rules)
    notation, views = SPEC.notation(game), game.turn(running_states(game, games=24, plies=12)).views
    views["public"]["redeals"] = 0  # a position does not count them
    for view in views:
        read = notation.read_position(json.loads(json.dumps(notation.write_position(view)))).views
        assert (read == view).all()


@pytest.mark.parametrize(
    "typed",
    [
        {"bids": "不叫 叫地主 抢 不抢", "doubles": "不加倍 加倍 不加倍"},
        {"bids": "不叫，叫，抢地主，不要", "doubles": "不加、加倍、过"},
        {"bids": "不叫叫地主搶不搶不加倍加倍不加倍"},
        {"bids": "Pass -> Call -> Rob -> no rob, no double, DOUBLE, stay"},
        {"bids": ["decline", "call", "rob", "decline", "stay", "double", "stay"]},
    ],
)
def test_calls_are_read_as_people_type_them(typed):
    read = NOTATION.read_position({"hand": HAND, "role": "down", "beat": "3", **typed})
    assert read.understood["bids"] == ["decline", "call", "rob", "decline"]
    assert read.understood["doubles"] == ["stay", "double", "stay"]
    public = read.views["public"]
    assert (public["landlord"] == 2).all()
    assert (public["doubles"] == 1 << 1).all()  # up sits in seat 1


def test_the_doubles_stay_with_their_roles_when_the_own_role_is_unknown():
    typed = {"hand": "345", "beat": "3", "bids": "call decline decline", "doubles": "double stay stay"}
    public = NOTATION.read_position(typed).views["public"]
    assert len(set(public["landlord"].tolist())) == 3
    assert (public["doubles"] == 1 << (public["landlord"] + 1) % 3).all()
    assert (public["bids"].argmax(axis=1) == public["landlord"]).all()


def test_a_position_asks_for_the_call_or_the_double_that_is_due():
    over = "call decline decline"
    assert legal({"hand": HAND, "bids": ""}) == ["call", "decline"]
    assert legal({"hand": HAND, "bids": "call rob decline"}) == ["decline", "rob"]
    assert legal({"hand": HAND, "bids": over}) == ["double", "stay"]
    assert legal({"hand": HAND, "bids": over, "role": "农民", "doubles": "加倍"}) == ["double", "stay"]
    assert legal({"hand": HAND, "bids": over, "bottom": "2BR", "doubles": "stay stay"}) == ["double", "stay"]
    assert legal({"hand": HAND, "bids": "1 0 2"}, {"doubling": True}) == ["double", "stay"]
    assert "BR" in legal({"hand": HAND + "2BR", "bids": over, "role": "landlord"})


@pytest.mark.parametrize(
    ("rules", "typed", "cause"),
    [
        ({}, {"bids": "叫地主 抢"}, "auction=rob"),
        ({}, {"bids": "不抢"}, "auction=rob"),
        ({}, {"bids": "3", "doubles": "double"}, "doubling=true"),
        ({"auction": "rob"}, {"bids": "call pass pass double"}, "doubling=true"),
        (BOTH, {"bids": "1 2"}, "call, rob and decline"),
        (BOTH, {"bids": "叫3分"}, "call, rob and decline"),
        (BOTH, {"bids": "rob"}, "word 1 .* decline, call"),
        (BOTH, {"bids": "call call"}, "word 2 .* decline, rob"),
        (BOTH, {"bids": "call decline decline rob"}, "over after word 3"),
        (BOTH, {"bids": "不叫 不叫 不叫"}, "new deal"),
        (BOTH, {"bids": "call rob", "doubles": "double"}, "after the auction"),
        (BOTH, {"bids": "call pass pass", "doubles": "超级加倍"}, "double and stay"),
        (BOTH, {"bids": "call pass pass 超级加倍"}, "call, rob and decline"),
        (BOTH, {"bids": "call pass pass stay", "doubles": "stay"}, "one place"),
        (BOTH, {"bids": "call pass pass", "role": "up"}, "down's turn"),
        (BOTH, {"bids": "call pass pass", "doubles": "stay stay"}, "landlord's turn .* 20 cards"),
        (BOTH, {"bids": "call pass pass", "doubles": "stay", "beat": "3"}, "all three"),
        (BOTH, {"bids": "call rob", "beat": "3"}, "auction is over"),
    ],
)
def test_calls_that_cannot_be_are_refused(rules, typed, cause):
    with pytest.raises(movewise.UserError, match=cause):
        legal({"hand": HAND, **typed}, rules)


def test_rules_that_do_not_fit_are_refused_with_the_choices():
    assert "'points' or 'rob'" in refusal("eval", "doudizhu", "rule", "--rule", "auction=grab")
    clash = refusal("eval", "doudizhu", "rule", "--rule", "auction=rob", "--rule", "bidding=false")
    assert "bidding=true" in clash


@pytest.mark.parametrize("name", [name for name in built_in_agents(SPEC) if name != "llm"])
def test_every_agent_calls_from_its_own_view(name):
    agent, states = movewise.load_agent(GAME, name), running_states(GAME, games=2, plies=9)
    turn = GAME.turn(states)
    assert before_play(turn.views).any()
    assert not before_play(turn.views).all()
    redealt = GAME.sample(turn.views, movewise.game_keys(3, "select", 0, len(states)))
    assert (redealt["hands"] != states["hands"]).any()
    np.testing.assert_array_equal(agent.score(turn), agent.score(GAME.turn(redealt)))


@pytest.mark.parametrize("name", ["rule", "net", "net-1", "net-points"])
def test_a_strong_hand_calls_and_doubles_and_a_weak_one_does_not(name):
    adviser = movewise.Adviser("doudizhu", name, rules=BOTH)
    for hand, wanted in (("TTJJQQKKAAA2222BR", ["call", "rob", "double"]), ("3345577899TJJQKK3", None)):
        asked = [{"hand": hand, "bids": bids} for bids in ("", "call", "call decline decline")]
        said = [adviser.advise(position)["moves"][0]["move"] for position in asked]
        assert said == (wanted or ["decline", "decline", "stay"])


def test_a_model_that_never_learned_the_calls_keeps_its_own_card_play():
    turn = GAME.turn(running_states(GAME, games=4, plies=14))
    calling = before_play(turn.views)[turn.owners]
    joined, caller = (movewise.load_agent(GAME, name).score(turn) for name in ("net-points", "net"))
    plays = turn.select(np.flatnonzero(~before_play(turn.views)))
    own = movewise.load_agent(movewise.make_game("doudizhu"), "net-points").score(plays)
    np.testing.assert_allclose(joined[calling], caller[calling], atol=1e-4)
    np.testing.assert_allclose(joined[~calling], own, atol=1e-4)


def test_a_game_with_calls_is_recorded_replayed_and_reviewed(tmp_path):
    file = tmp_path / "games.jsonl"
    movewise.evaluate("doudizhu", "rule", vs="rule", games=1, rules=BOTH, record=file)
    frames = movewise.replay(file, 1)["frames"]
    assert {frame.get("move") for frame in frames} >= {"call", "stay"}
    assert len(movewise.review(file, 1, agent="net")["moves"]) == len(frames) - 1


def test_a_run_learns_the_calls_from_nothing_or_from_a_model_without_them(tmp_path):
    train_tiny(out=tmp_path / "plain")
    for name, init in (("new", None), ("further", tmp_path / "plain")):
        train_tiny(out=tmp_path / name, rules=BOTH, init=init)
        model = find_model(SPEC, tmp_path / name)
        assert (model.features_version, model.card["rules"]) == (2, BOTH)
    assert find_model(SPEC, tmp_path / "plain").features_version == 1
