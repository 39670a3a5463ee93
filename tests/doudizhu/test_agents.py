"""DouDizhu's baselines, its splits and features, and its learner."""

import functools
import random

import numpy as np
import pytest
from helpers import metric, running_states

import movewise
from movewise.games.doudizhu import splits
from movewise.games.doudizhu.recipes import features
from movewise.games.doudizhu.referee import plays_of
from movewise.games.doudizhu.spelling import read_cards, write_cards

GAME = movewise.make_game("doudizhu")


def best(agent, **position):
    return movewise.advise("doudizhu", position, agent=agent)["moves"][0]["move"]


def judge(hand, rivals=""):
    cards, rivals, workspace = read_cards(hand, "hand"), read_cards(rivals, "rivals"), splits.new_workspace()
    return splits.judge(cards, rivals, workspace, splits.find_chains(cards, rivals, workspace))


@functools.cache
def fewest_plays(hand):
    cards = read_cards(hand, "hand")
    rests = [write_cards(cards - read_cards(play, "play")) for play in plays_of(hand) if hand[0] in play]
    return 1 + min(map(fewest_plays, rests)) if hand else 0


@pytest.mark.parametrize(
    ("hand", "plays"),
    [("", 0), ("34567", 1), ("3455667789", 2), ("33344456", 1), ("3334", 1), ("33335BR", 3)],
)
def test_plays_of_known_hands(hand, plays):
    assert judge(hand)[0] == plays


def test_losers_are_the_plays_that_rivals_can_beat():
    assert [judge("34567KK2", rivals)[1] for rivals in ("3", "AA", "AAB", "45678AAB")] == [0, 1, 2, 3]


def test_plays_agree_with_brute_force_on_hands_without_bombs():
    chance, gaps = random.Random(0), []
    for _ in range(300):
        hand = write_cards(read_cards(chance.sample("3456789TJQ" * 3 + "2B", chance.randint(1, 15)), "hand"))
        gaps.append(judge(hand)[0] - fewest_plays(hand))
    assert min(gaps) == 0
    assert np.mean(gaps) < 0.02  # a plane that carries a split trio is not tried


def test_smallest_plays_its_smallest_and_bids_only_when_it_must():
    assert best("smallest", hand="33456") == "3"
    assert best("smallest", hand="3333599", beat="7") == "9"
    assert best("smallest", hand="3333", beat="7") == "3333"
    assert best("smallest", hand="2222BRAAAAKKKKQQQ", bids=[]) == "bid 0"


def test_rule_follows_the_rules_of_the_table():
    hand = "3455667789TJQKAA2"
    assert best("rule", hand="3334") == "3334"
    assert best("rule", hand="3459999K", beat="AA") == "pass"  # it keeps its bomb
    assert best("rule", hand=hand, role="up", history=["3", "K"]) == "pass"  # its partner's move
    assert best("rule", hand=hand, role="up", history=["K", "pass"]) != "pass"
    assert best("rule", hand="2222BRAAAAKKKKQQQ", bids=[]) == "bid 3"
    assert best("rule", hand="33445577899JJQKKA", bids=[]) == "bid 0"
    blocked = "3456789TJQKA pass pass 33344 pass pass 55 66 pass pass"  # the landlord holds one card
    assert len(best("rule", hand="4799TTJQKKA222B", role="down", history=blocked)) > 1


@pytest.mark.parametrize("agent", ["net", "net-points"])
def test_the_shipped_networks_open_the_bidding_by_their_hand(agent):
    assert best(agent, hand="33445577899JJQKKA", bids=[]) == "bid 0"
    assert best(agent, hand="3456789TJQKAA22BR", bids=[]) != "bid 0"


def test_each_baseline_beats_the_one_before():
    for stronger, weaker in (("smallest", "random"), ("rule", "smallest"), ("net", "rule")):
        assert metric(movewise.evaluate("doudizhu", stronger, vs=weaker, games=300), "win").low > 0.55


def test_with_bidding_the_agent_takes_each_seat_once():
    evaluation = movewise.evaluate("doudizhu", "rule", vs="rule", games=100, rules={"bidding": True})
    assert metric(evaluation, "points").mean == 0
    assert metric(evaluation, "win_landlord").mean + metric(evaluation, "win_peasants").mean == pytest.approx(
        1
    )


def test_only_the_critics_features_see_hidden_cards():
    states = running_states(GAME, games=4, plies=10)
    turn = GAME.turn(states)
    redealt = GAME.sample(turn.views, movewise.game_keys(1, "train", 0, len(states)))
    assert (features.encode_hidden(states) != features.encode_hidden(redealt)).any(axis=1).all()
    assert GAME.turn(redealt).views.tobytes() == turn.views.tobytes()


def test_advice_from_the_network_says_why():
    advice = movewise.advise("doudizhu", {"hand": "3455667789TJQKAA2", "beat": "44"}, agent="net")
    assert sum(move["probability"] for move in advice["moves"]) == pytest.approx(1, abs=1e-4)
    assert 0 <= advice["win_chance"] <= 1
    assert "Your role is averaged over" in advice["assumed"]


@pytest.mark.parametrize("objective", ["wins", "points"])
def test_ppo_learns(tmp_path, objective):
    def strength():
        return metric(movewise.evaluate("doudizhu", tmp_path, vs="smallest", games=300), "win")

    settings = {"objective": objective, "games": 64, "minibatch": 128, "width": 32}
    movewise.train("doudizhu", steps=1, out=tmp_path, settings=settings, threads=2)
    before = strength()
    movewise.train("doudizhu", steps=80_000, resume=tmp_path, threads=2)
    assert strength().low > max(0.6, before.high)
