"""Guandan's baselines, and the parts of its two recipes."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import metric, running_states

import movewise
from movewise.core.recipe import Setup
from movewise.games.guandan import SPEC
from movewise.games.guandan.plays import read_action
from movewise.games.guandan.recipes import two_stage_parts
from movewise.games.guandan.recipes.encoders import REWARD, types_of
from movewise.games.guandan.recipes.networks import NOT_YET
from movewise.games.guandan.recipes.settings import TwoStageSettings
from movewise.learn.ppo.learner import ppo
from movewise.learn.run import Run

GAME = SPEC.make()
NOTATION = SPEC.notation(GAME)
HAND = "S3 C3 D3 H3 S4 S5 C6 S7 S8 C8 S9 C9 D9 ST CT SJ CJ DJ SQ CQ SK CK DK SA CA S2 SB"


def best(agent, **position):
    return movewise.advise("guandan", {"level": "2", **position}, agent=agent)["moves"][0]["move"]


def make_setup(**settings):
    return Setup(GAME, TwoStageSettings(width=16, **settings), 0, 1, 1, "cpu")


def untrained(**settings):
    blueprint = (parts := two_stage_parts(make_setup(**settings))).network(parts.features)
    return blueprint.play(blueprint.network(None))


def test_rule_follows_the_rules_of_the_table():
    assert best("rule", hand="S3 C3 D3 S4 C4").startswith("ThreeWithTwo")
    assert best("rule", hand=HAND, history="0 DQ; 1 pass") == "pass"  # its partner's move
    assert best("rule", hand=HAND, history="0 D4") != "pass"
    assert best("rule", hand=HAND, history="0 HR") == "pass"  # it spares its bomb
    assert best("smallest", hand=HAND, history="0 HR").startswith("Bomb 3")


def test_each_baseline_beats_the_one_before():
    for stronger, weaker in (("smallest", "random"), ("rule", "smallest"), ("net", "rule")):
        assert metric(movewise.evaluate("guandan", stronger, vs=weaker, games=300), "win").low > 0.5


@pytest.mark.parametrize("settings", [{}, {"stages": 1}, {"lstm": 0}])
def test_probabilities_sum_to_one_and_depend_on_no_other_game_or_hidden_card(settings):
    agent, states = untrained(**settings), running_states(GAME, games=2, plies=60)
    turn = GAME.turn(states)
    scores = agent.score(turn)
    np.testing.assert_allclose(np.add.reduceat(np.exp(scores), turn.offsets[:-1]), 1, atol=1e-5)
    np.testing.assert_allclose(agent.score(turn.select(np.arange(9))), scores[: turn.offsets[9]], atol=1e-5)
    redealt = GAME.sample(turn.views, movewise.game_keys(1, "train", 0, len(turn)))
    assert np.array_equal(agent.score(GAME.turn(redealt)), scores)


def test_stage_one_shares_the_probability_among_types_not_moves():
    turn = GAME.turn(running_states(GAME, games=1, plies=1))
    types, agent = types_of(turn.moves), untrained()
    with torch.no_grad():
        for weight in agent.network.parameters():
            weight.zero_()
    np.testing.assert_allclose(
        np.exp(agent.score(turn)), 1 / len(set(types)) / np.bincount(types)[types], rtol=1e-5
    )


@pytest.mark.parametrize(("units", "noticed"), [(8, True), (0, False)])
def test_only_the_lstm_reads_the_order_of_the_moves(units, noticed):
    agent = untrained(lstm=units)
    seen = agent.encoder.observe(GAME.turn(running_states(GAME, games=1, plies=12)[-1:]))
    before = agent.network(agent.network.inputs(seen)).public_value
    seen.decisions[0, 352:356] = seen.decisions[0, [354, 355, 352, 353]]
    assert torch.equal(before, agent.network(agent.network.inputs(seen)).public_value) != noticed


def shaped(history, move, hand=HAND, **settings):
    views = NOTATION.read_position({"hand": hand, "level": "2", **history}).views[:1]
    parts = two_stage_parts(make_setup(**settings))
    states, moves = GAME.sample(views, np.ones(1, np.uint64)), np.array([read_action(move, 0, "move")])
    return parts.reward(parts.task.step(states, np.zeros(1, np.int64), views, moves))[0, REWARD].tolist()


def test_shaping_charges_a_needless_bomb_and_pays_for_the_partners_lead():
    bomb, trick = "S3 C3 D3 H3", {"history": "0 DQ; 1 pass; 2 pass"}
    assert shaped({"history": "0 D4"}, bomb) == pytest.approx([0, -0.1, 0, 0])
    assert shaped({"beat": "D4", "by": "previous"}, bomb, hand=f"{bomb} S9") == [0] * 4  # it is nearly out
    assert shaped(trick, "pass") == pytest.approx([0, 0, 0.05, 0])
    assert shaped(trick, "SA") == shaped(trick, "pass", shaping=False) == [0] * 4
    assert shaped({"history": "0 D4"}, bomb, bomb_cost=0.5) == [0, -0.5, 0, 0]
    assert shaped({"history": "0 D4"}, bomb, critical_cards=25) == [0] * 4
    assert shaped(trick, "pass", lead_reward=0.25) == [0, 0, 0.25, 0]


def test_each_decision_is_labelled_with_the_next_opposing_move():
    given, log = make_setup(games=1, horizon=25, tribute_share=0), []
    parts = two_stage_parts(given)

    def logging(step):
        free = GAME.legal(step.views)[1][1] > 1
        log.append((step.views["seat"][0] % 2, types_of(step.moves)[0], free))
        return parts.reward(step)

    worker, labels = ppo(given, replace(parts, reward=logging)).workers[0], []
    for _ in range(2):  # a decision that is still open is carried into the next batch
        worker.rollout.play(worker.engine.predict, 12)
        batch, games, _ = worker.rollout.take_batch(SimpleNamespace(permutation=lambda rows: rows))
        wanted = [
            next((kind for other, kind, _ in log[i:] if other != team), NOT_YET)
            for i, (team, _, free) in enumerate(log)
            if free
        ]
        assert (games, batch.targets["guess_loss"].tolist()) == (0, wanted[len(labels) : -1])
        labels += batch.targets["guess_loss"].tolist()
    assert len(set(labels)) > 2


@pytest.mark.parametrize("rules", [{}, {"long_sequences": True, "rocket": True}])
@pytest.mark.parametrize("recipe", ["ppo", "two-stage"])
def test_a_recipe_learns(tmp_path, recipe, rules):
    def strength():
        return metric(movewise.evaluate("guandan", tmp_path, vs="smallest", games=150, rules=rules), "levels")

    settings = {"games": 64, "minibatch": 128, "width": 32, "head_width": 32, "learning_rate": 0.005}
    movewise.train("guandan", recipe=recipe, rules=rules, steps=1, out=tmp_path, settings=settings, threads=2)
    before = strength()
    movewise.train("guandan", steps=120_000, resume=tmp_path, threads=2)
    assert strength().low > max(0, before.high)
    assert ("guess_loss" in Run(tmp_path).metrics()[-1]) == (recipe == "two-stage")
