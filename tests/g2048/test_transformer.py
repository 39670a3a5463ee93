"""The recipes `transformer` and `imitate`."""

from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import metric, refusal, running_states

import movewise
from movewise.games.g2048.recipes.transformer.network import blueprint
from movewise.games.g2048.recipes.transformer.settings import Rewards, Shape
from movewise.games.g2048.recipes.transformer.task import BoardEncoder, Task2048
from movewise.games.g2048.situation import situational_scores
from movewise.learn import loop
from movewise.learn.run import Run

GAME = movewise.make_game("2048")
STATES = running_states(GAME, games=4, plies=400)
TURN = GAME.turn(STATES)


def untrained(dropout=0.0, **shape):
    plan = blueprint(GAME, Shape(**shape).model_dump(), Rewards(), dropout, BoardEncoder())
    return plan.play(plan.network(None))


def test_both_networks_are_of_one_size_and_under_the_limit():
    sizes = [
        sum(p.numel() for p in untrained(network=n).network.parameters()) for n in ("transformer", "mlp")
    ]
    assert max(sizes) < 100_000 and min(sizes) > 0.95 * max(sizes)


@pytest.mark.parametrize("network", ["transformer", "mlp"])
@pytest.mark.parametrize("token", [True, False])
def test_probabilities_sum_to_one_and_only_the_score_token_sees_the_score(network, token):
    agent, richer = untrained(network=network, score_token=token), STATES.copy()
    richer["score"] += 10_000
    scores = agent.score(TURN)
    np.testing.assert_allclose(np.add.reduceat(np.exp(scores), TURN.offsets[:-1]), 1, rtol=1e-5)
    assert np.array_equal(scores, agent.score(GAME.turn(richer))) != token


def test_a_turned_board_gets_the_turned_advice():
    board, agent = np.array([[64, 8, 2, 0], [16, 4, 0, 0], [2, 0, 0, 4], [0, 0, 2, 0]]), untrained()

    def scores(cells):
        advice = movewise.advise("2048", {"board": cells.tolist()}, agent=agent)
        return {move["move"]: move["score"] for move in advice["moves"]}

    plain = scores(board)
    for turned, names in ((np.rot90(board), "left right down up"), (board.T, "left right up down")):
        expected = dict(zip(names.split(), map(plain.get, ("up", "down", "left", "right")), strict=True))
        assert scores(turned) == pytest.approx(expected)


def test_the_reward_has_its_three_parts():
    moves, after = TURN.moves[TURN.offsets[:-1]], STATES.copy()
    gains = GAME.step(after, moves)[:, 0]
    situations = situational_scores(GAME.afterstates(TURN)[0].take(TURN.offsets[:-1]))
    assert after["status"].any()
    for rewards, expected in (
        ({}, 0.3 * gains + 0.7 * situations - 100 * after["status"]),
        ({"score_weight": 1, "situation_weight": 0, "loss_cost": 0}, gains),
        (
            {
                "score_weight": 0,
                "loss_cost": 0,
                "empty_cells": 0,
                "longest_chain": 0,
                "monotonicity_penalty": 0,
            },
            0.7 * 5 * GAME.afterstates(TURN)[0].take(TURN.offsets[:-1])["cells"].max(axis=1),
        ),
    ):
        task = Task2048(GAME, Rewards(reward_scale=1, **rewards))
        np.testing.assert_allclose(
            task.play(STATES.copy(), np.arange(len(moves)), moves).ravel(), expected, 1e-4, 1e-4
        )


def test_dropout_acts_only_in_learning():
    agent = untrained(dropout=0.5)
    agent.network.chance, inputs = np.random.default_rng(0), agent.network.inputs(agent.encoder.observe(TURN))
    assert not torch.equal(agent.network.scores(inputs), agent.network.scores(inputs))
    np.testing.assert_array_equal(agent.score(TURN), untrained().score(TURN))


def score(agent, games=100):
    return metric(movewise.evaluate("2048", agent, games=games), "score")


def test_ppo_learns_and_its_value_can_search(tmp_path):
    settings = {"games": 32, "minibatch": 64}
    movewise.train("2048", recipe="transformer", steps=40_000, out=tmp_path, settings=settings, threads=2)
    assert score(tmp_path).low > max(score("random").high, score(untrained()).high)
    assert "situation" in Run(tmp_path).metrics()[-1]
    assert score(f"{tmp_path}:depth=2", 4).mean > score("random").high


def test_imitation_learns_and_ppo_can_start_from_it(tmp_path):
    taught, settings = tmp_path / "taught", {"games": 64, "minibatch": 64}
    movewise.train("2048", recipe="imitate", steps=20_000, out=taught, settings=settings, threads=2)
    assert score(taught).low > score(untrained()).high
    assert "no value to search with" in refusal("eval", "2048", f"{taught}:depth=2")
    again = {**settings, "learning_rate": 1e-9}
    run = movewise.train(
        "2048", recipe="transformer", init=taught, steps=1, out=tmp_path / "b", settings=again
    )
    scores = [movewise.load_agent(GAME, each).score(TURN) for each in (taught, run.run)]
    np.testing.assert_allclose(*scores, atol=1e-3)
    assert "Did you mean 'greedy'?" in refusal(
        "train", "2048", "--recipe", "imitate", "--set", "teacher=gredy"
    )


def test_the_reference_configuration_stops_when_its_patience_runs_out(tmp_path, monkeypatch):
    for name, value in (("FIRST_CHECK_SECONDS", 0), ("CHECK_SECONDS", 0), ("CHECK_SHARE", 1e9)):
        monkeypatch.setattr(loop, name, value)
    frozen = {"learning_rate": 1e-30, "final_learning_rate": 0, "network": "mlp"}
    trained = movewise.train(
        "2048", config="transformer-reference", settings=frozen, steps=50_000, out=tmp_path, threads=1
    )
    assert trained.stopped == "patience" and 100 <= trained.games < 200


def test_resuming_runs_no_file_that_only_the_run_names(tmp_path):
    teacher = f"{Path(__file__).parents[2] / 'examples' / 'my_agent.py'}:Corner"
    settings = {"teacher": teacher, "network": "mlp", "games": 8}
    run = movewise.train("2048", recipe="imitate", steps=8, out=tmp_path, settings=settings, threads=1)
    assert "name it again" in refusal("train", "2048", "--resume", tmp_path)
    assert movewise.train("2048", resume=tmp_path, steps=8, settings=settings, threads=1).steps > run.steps
