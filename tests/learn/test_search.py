"""The card search: the past, its guesses at the hidden hands, its budget, and that it finds wins."""

from unittest import mock

import numpy as np
import pytest
from helpers import refusal, running_states, train_tiny

import movewise
from movewise.core.registry import find_game
from movewise.games.doudizhu import past as doudizhu
from movewise.games.doudizhu.auction import before_play
from movewise.games.doudizhu.codes import count_of
from movewise.games.doudizhu.positions import read_position
from movewise.games.doudizhu.spelling import read_cards
from movewise.games.guandan import past as guandan
from movewise.games.guandan.rules import deal
from movewise.search.cards import belief
from movewise.search.cards.rollouts import roll_out

BELIEF_MODELS = {"doudizhu": doudizhu.BELIEF_MODEL, "guandan": guandan.BELIEF_MODEL}
STAGES = {  # whether the cards are being played
    "doudizhu": lambda views: views["public"]["landlord"][0] >= 0,
    "guandan": lambda views: views["public"]["stage"][0] == 0,
}
both_games = pytest.mark.parametrize("name", BELIEF_MODELS)


def late_states(game, count, plies):
    """Real choices from games of `net`, after so many moves."""
    net, states = movewise.load_agent(game, "net"), game.reset(movewise.game_keys(0, "train", 0, count))
    for _ in range(plies):
        game.apply(states, np.arange(len(states)), movewise.choose(net, game.turn(states)))
        states = states[states["status"] == 0]
    return states[game.turn(states).counts > 1]


@both_games
@pytest.mark.parametrize("seed", range(4))
def test_the_past_with_the_true_hands_is_what_the_players_saw(name, seed):
    game, keys = movewise.make_game(name), movewise.game_keys(seed, "train", 0, 1)
    states = deal(keys, 3, np.ones(1, np.bool_)) if name == "guandan" else game.reset(keys)
    player, views, moves = movewise.load_agent(game, "rule"), [], []
    while not states["status"][0]:
        turn, hands = game.turn(states), states["hands"][0].copy()
        past, move = BELIEF_MODELS[name].recall(turn.views), movewise.choose(player, turn)
        if STAGES[name](turn.views):
            views.append(turn.views[0])
            moves.append(move[0])
        game.step(states, move)
    BELIEF_MODELS[name].add_cards(past.views, hands[past.views["seat"]])
    assert past.whole[0]
    assert len(past.moves) > 5
    assert past.moves.tolist() == moves[:-1]
    assert all(recalled == seen for recalled, seen in zip(past.views, views[:-1], strict=True))


@pytest.mark.parametrize("auction", ["points", "rob"])
@pytest.mark.parametrize("seed", range(8))
def test_the_past_before_the_first_play_is_what_the_speakers_saw(auction, seed):
    game, model = (
        movewise.make_game("doudizhu", {"auction": auction, "doubling": True}),
        doudizhu.BELIEF_MODEL,
    )
    states, views, moves = game.reset(movewise.game_keys(seed, "train", 0, 1)), [], []
    while before_play((turn := game.turn(states)).views)[0]:
        past = model.recall(turn.views)
        model.add_cards(past.views, states["hands"][0][past.views["seat"]])
        since_redeal = len(moves) - len(past.moves)
        assert since_redeal == 3 * states["public"]["redeals"][0]
        assert past.moves.tolist() == moves[since_redeal:]
        assert all(recalled == seen for recalled, seen in zip(past.views, views[since_redeal:], strict=True))
        views.append(turn.views[0])
        moves.append(np.random.default_rng([seed, len(moves)]).choice(turn.moves))
        game.step(states, moves[-1:])
    assert len(moves) > 3


def test_a_bid_is_searched():
    position = {"hand": "3455667789TJQKAA2", "bids": [1]}
    rows = movewise.advise("doudizhu", position, agent="net-1:nodes=2000")["moves"]
    assert sum("wins_in_search" in row for row in rows) > 1


def test_a_pass_makes_a_higher_card_less_likely():
    """`smallest` never passes if it can reply. Its scores are turned into probabilities for the weighing."""
    game = movewise.make_game("doudizhu")
    smallest = movewise.load_agent(game, "smallest")

    class Sure(movewise.Agent):
        def score(self, turn):
            return np.where(turn.moves == movewise.choose(smallest, turn)[turn.owners], 0, -np.inf)

    position = {"hand": "3344556677889922B", "role": "up", "history": ["2", "pass"]}
    views = read_position(position).views

    def down_holds_the_joker(worlds):
        holds = [count_of(hand, 14) for hand in worlds.states["hands"][:, 1].tolist()]
        return np.average(holds, weights=worlds.weights)

    dealt = belief.deal_worlds(game, doudizhu.BELIEF_MODEL, views, movewise.game_keys(0, "train", 0, 2000))
    assert down_holds_the_joker(dealt) == pytest.approx(17 / 36, abs=0.04)
    weighed, _ = belief.weigh_worlds(
        game, Sure(game), doudizhu.BELIEF_MODEL, doudizhu.BELIEF_MODEL.recall(views), dealt, 1, 10**5
    )
    assert down_holds_the_joker(weighed) < 0.1
    assert (weighed.states["hands"][:, 2] == read_cards(position["hand"], "hand")).all()


def test_thinning_keeps_the_weights_of_the_worlds():
    worlds = belief.Worlds(*[np.arange(4)] * 3, np.full(4, 9), np.array([50, 0.1, 25, 24.9]))
    thinned = belief.thin_worlds(worlds, 2)
    assert thinned.states.tolist() == [0, 2]
    assert thinned.weights.tolist() == [0.5, 0.5]
    assert thinned.effective() == 2
    assert belief.thin_worlds(worlds, 4).weights == pytest.approx([0.5, 0.001, 0.25, 0.249])


@pytest.mark.parametrize(("name", "plies"), [("doudizhu", 20), ("guandan", 41)])
@pytest.mark.parametrize(("nodes", "fewest"), [(8, 0), (80, 41), (600, 301)])
def test_the_network_judges_no_more_positions_than_the_budget(name, plies, nodes, fewest):
    game = movewise.make_game(name, {"bidding": False} if name == "doudizhu" else {})
    agent, states = movewise.load_agent(game, f"net:nodes={nodes}"), late_states(game, 16, plies)
    encoder, used = agent.policy.encoder, []
    for row in range(len(states)):
        with mock.patch.object(encoder, "observe", wraps=encoder.observe) as observe:
            agent.score(game.turn(states, [row]))
        used.append(sum(len(call.args[0]) for call in observe.call_args_list) - 1)  # the position itself
    assert fewest <= max(used) <= nodes


@pytest.mark.parametrize(("name", "plies"), [("doudizhu", 20), ("guandan", 41)])
def test_a_search_repeats_whatever_else_is_in_the_batch(name, plies):
    game = movewise.make_game(name)
    agent, states = movewise.load_agent(game, "net:nodes=500"), late_states(game, 16, plies)
    turn = game.turn(states)
    scores = agent.score(turn)
    assert np.abs(scores - agent.policy.score(turn)).max() > 1
    np.testing.assert_allclose(np.bincount(turn.owners, np.exp(scores)), 1, rtol=1e-4)
    np.testing.assert_array_equal(scores, agent.score(turn))
    alone = np.concatenate([agent.score(turn.select(np.array([row]))) for row in range(len(turn))])
    np.testing.assert_allclose(alone, scores, atol=0.02)


@both_games
def test_the_search_imagines_the_hidden_hands_from_the_view_alone(name):
    game = movewise.make_game(name)
    agent, states = movewise.load_agent(game, "net:nodes=500"), late_states(game, 8, 7)
    turn = game.turn(states)
    assert "hands" not in turn.views.dtype.names
    imagined = []
    with mock.patch("movewise.search.cards.trials.roll_out", wraps=roll_out) as rolled:
        rolled.side_effect = lambda *given: imagined.append(given[2].copy()) or mock.DEFAULT
        agent.score(turn)
    worlds = np.concatenate(imagined, dtype=states.dtype)
    assert {view.tobytes() for view in game.turn(worlds).views["hand"]} <= {
        v.tobytes() for v in turn.views["hand"]
    }
    assert {hands.tobytes() for hands in worlds["hands"]}.isdisjoint(
        hands.tobytes() for hands in states["hands"]
    )


def test_search_lifts_a_network_that_has_learned_nothing(tmp_path):
    run = train_tiny(out=tmp_path, steps=1).run
    played = movewise.evaluate("doudizhu", f"{run}:nodes=700,horizon=40,endgame=14", vs=run, games=16)
    assert played.results[0].metrics["win"].low > 0.55


@pytest.mark.parametrize(
    ("name", "position"),
    [
        ("doudizhu", {"hand": "3456788TJQ2", "beat": "4"}),
        ("doudizhu", {"hand": "3455667789TJQKAA2", "role": "up"}),
        ("guandan", {"level": "7", "hand": "S3 S4 S5 S6 H7 C9 D9 SQ HQ HA"}),
    ],
)
def test_an_invented_past_is_not_searched(name, position):
    best, net = (movewise.advise(name, position, agent=agent)["moves"] for agent in ("best", "net"))
    assert [move["score"] for move in best] == pytest.approx([move["score"] for move in net], abs=1e-4)


@both_games
def test_advice_shows_what_the_search_found(name):
    game = movewise.make_game(name)
    notation = find_game(name).notation(game)
    adviser, views = (
        movewise.Adviser(name, "net-1:nodes=300"),
        game.turn(running_states(game, 1, 30, "net-1")).views,
    )
    answers = [adviser.advise(notation.write_position(view))["moves"] for view in views[-12:]]
    searched = [moves for moves in answers if any("wins_in_search" in move for move in moves)]
    assert searched
    for moves in searched:
        assert 0 <= moves[0]["wins_in_search"] <= 1
        assert moves[0]["probability"] == pytest.approx(np.exp(moves[0]["score"]))


def test_a_budget_out_of_range_is_refused():
    assert "nodes" in refusal("eval", "doudizhu", "net:nodes=-1")


def test_a_turn_too_large_to_judge_at_once_gets_the_same_scores():
    game = movewise.make_game("doudizhu", {"bidding": False})
    agent, states = movewise.load_agent(game, "net"), game.reset(movewise.game_keys(0, "report", 0, 9))
    whole = agent.score(game.turn(states))
    with mock.patch("movewise.learn.agents._MOVES_AT_ONCE", 10):
        np.testing.assert_allclose(agent.score(game.turn(states)), whole, atol=1e-3)
