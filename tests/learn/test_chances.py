"""The chances of winning: that they are true, that they rest on a view alone, and how they are fitted."""

import dataclasses
import runpy
from pathlib import Path

import numpy as np
import pytest
from helpers import running_states

import movewise
from movewise.api.agents import model_of
from movewise.core.agent import Agent
from movewise.core.chances import forecaster_of, judge, seat_views
from movewise.core.model import save_model
from movewise.core.turn import best_places
from movewise.learn.chances.corrections import logistic_fit
from movewise.learn.chances.examples import SelfPlay
from movewise.learn.chances.samples import sample_turns

both_games = pytest.mark.parametrize("name", ["doudizhu", "guandan"])


def self_play(name, agent="net", games=300):
    """The agent's games against itself, and some of their turns with the results."""
    agent = movewise.load_agent(movewise.make_game(name), agent)
    play = SelfPlay(agent, forecaster_of(agent).stakes, np.random.default_rng(0))
    states, wins = sample_turns(play, next(play.deals(7, "report", games)), 6)
    rows = np.arange(len(states))
    return play, states, play.turn(states, rows), wins[rows, states["seat"]]


@both_games
def test_the_chances_come_true_and_so_do_the_costs_of_other_moves(name):
    play, states, turn, won = self_play(name)
    scores, _, chances = judge(play.policy, turn, proofs=False)
    shown = chances.position
    for some in (turn.counts == 1, turn.counts > 1, shown < 0.3, shown > 0.7):
        assert shown[some].mean() == pytest.approx(won[some].mean(), abs=0.06)
    assert won[shown > 0.7].mean() - won[shown < 0.3].mean() > 0.55

    places, rows = play.other_moves(scores, turn.offsets, 1)
    cost, lost = (
        shown[rows] - chances.moves[places],
        won[rows] - play.wins_after(states[rows], turn.moves[places]),
    )
    assert cost[forecaster_of(play.policy).plays_to_win(turn.views)[rows]].min() >= 0
    for some in (cost < 0.03, cost > 0.15):
        assert cost[some].mean() == pytest.approx(lost[some].mean(), abs=0.08)


@both_games
def test_no_chance_depends_on_the_hidden_cards(name):
    game = movewise.make_game(name)
    net, states = movewise.load_agent(game, "net"), running_states(game, 3, 30, "rule")
    rows, waiters = np.arange(len(states)), (states["seat"] + 1) % game.seats
    views = seat_views(game, states, rows, waiters)
    redealt = game.sample(views, movewise.game_keys(1, "train", 0, len(states)))
    assert redealt["hands"].tobytes() != states["hands"].tobytes()
    again = seat_views(game, redealt, rows, waiters)
    waiting = forecaster_of(net).waiting
    assert (waiting(views, states["seat"]) == waiting(again, states["seat"])).all()


class Searcher(Agent):
    """The net under a search that tries its two likeliest moves, and finds that the second always wins."""

    def __init__(self, net):
        super().__init__(net.game)
        self.unsearched = net

    def score(self, turn):
        scores = self.unsearched.score(turn)
        scores[np.argsort(-scores)[1]] = 1
        return scores

    def explain(self, turn):
        first, second = np.argsort(-self.unsearched.score(turn))[:2]
        found = {first: {"wins_in_search": 0.0}, second: {"wins_in_search": 1.0}}
        return [found.get(place, {}) for place in range(len(turn.moves))]


def test_a_search_moves_the_chances_and_its_choice_stays_on_top():
    game = movewise.make_game("doudizhu", {"bidding": False})
    net, turn = movewise.load_agent(game, "net"), game.turn(running_states(game, 1, 1))
    alone, searched = judge(net, turn), judge(Searcher(net), turn)
    first, second = np.argsort(-alone.scores)[:2]
    assert searched.chances.position[0] == searched.chances.moves[second] == searched.chances.moves.max()
    assert alone.chances.moves[second] < searched.chances.moves[second] < 1
    assert 0 < searched.chances.moves[first] < alone.chances.moves[first]


def test_logistic_regression_finds_the_weights_that_made_the_results():
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.normal(size=20_000), np.ones(20_000)])
    wins = rng.random(len(rows)) < 1 / (1 + np.exp(-rows @ [0.6, -0.4]))
    assert logistic_fit(rows, wins, np.ones(2)) == pytest.approx([0.6, -0.4], abs=0.05)


def test_a_fitted_model_learns_chances_of_its_own_and_plays_as_before(tmp_path):
    fit = runpy.run_path(str(Path(__file__).parents[2] / "scripts/fit_chances.py"))["with_fitted_chances"]
    model, files = (
        model_of("net-1", "doudizhu"),
        [tmp_path / f"{name}.safetensors" for name in ("bare", "fitted")],
    )
    policy = {name: tensor for name, tensor in model.tensors.items() if not name.startswith("chance.")}
    bare = dataclasses.replace(model, tensors=policy)
    save_model(bare, files[0])
    save_model(fit(bare, games=600), files[1])
    before, after = (movewise.advise("doudizhu", {"hand": "3455"}, agent=file) for file in files)
    assert (before["chance_among"], after["chance_among"]) == ("net", "agent")
    assert {move["move"]: move["score"] for move in before["moves"]} == {
        move["move"]: move["score"] for move in after["moves"]
    }
    play, _, turn, won = self_play("doudizhu", files[1])
    by_value, forced = (play.policy.value(turn) + 1) / 2, turn.counts == 1
    fitted = judge(play.policy, turn, proofs=False).chances.position
    assert np.mean((fitted - won)[forced] ** 2) < 0.9 * np.mean((by_value - won)[forced] ** 2)


def test_a_model_whose_chance_network_is_damaged_is_refused(tmp_path):
    model = model_of("net", "doudizhu")
    tensors = {**model.tensors, "chance.kinds": model.tensors["chance.kinds"][:1]}
    save_model(dataclasses.replace(model, tensors=tensors), file := tmp_path / "model.safetensors")
    with pytest.raises(movewise.UserError, match=r"chance\.kinds"):
        movewise.load_agent(movewise.make_game("doudizhu"), file)


@both_games
def test_each_level_errs_less_than_the_one_below_and_far_less_than_random_play(name):
    play, _, turn, _ = self_play(name, games=120)
    chances = judge(play.policy, turn, proofs=False).chances
    costs = []
    for level in ("random", "novice", "casual", "club"):
        agent = movewise.load_agent(play.game, level)
        chosen = best_places(agent.score(turn), turn.offsets)
        costs.append((chances.position - chances.moves[chosen]).mean())
        # A decision's key alone settles it, whatever else is in the batch.
        assert (movewise.choose(agent, turn.select(np.arange(9, 60))) == turn.moves[chosen[9:60]]).all()
    assert costs[0] / 2 > costs[1] > costs[2] > costs[3] > 0
