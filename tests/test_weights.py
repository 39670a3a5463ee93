"""The numbers in the baselines' formulas and in the shaped rewards are options."""

import numpy as np
import pytest

import movewise
from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.games.tetris.planner import TERMS
from movewise.learn.ppo.task import Step
from movewise.learn.run import Run


def test_each_weight_of_the_planner_multiplies_its_own_term():
    position = {"board": ["#.#.......", "####.#####", "###.######"], "piece": "I", "next": "T"}
    for term in TERMS:
        weights = ",".join(f"{other}={2 * (other == term)}" for other in TERMS)
        moves = movewise.advise("tetris", position, agent=f"planner:lookahead_weight=0,{weights}")["moves"]
        care = 1 - 3 / 16 if term == "cells_above_holes" else 1
        assert [m["score"] for m in moves] == pytest.approx([2 * care * m["features"][term] for m in moves])


def test_greedy_takes_the_weights_of_the_situational_score():
    position, agent = (
        {"board": "2 2 4 8 / 0 0 0 0 / 0 0 0 0 / 0 0 0 0"},
        "greedy:empty_cells=1,longest_chain=0",
    )
    for move in movewise.advise("2048", position, agent=agent + ",monotonicity_penalty=0")["moves"]:
        assert move["score"] == move["empty_cells"] + 5 * move["largest_log2"]


def test_a_valuer_learns_and_plays_by_its_own_line_rewards(tmp_path):
    run = movewise.train(
        "tetris", recipe="afterstate", steps=300, settings={"single_reward": -50}, out=tmp_path, threads=1
    ).run
    assert Run(run).model().config["single_reward"] == -50
    moves = movewise.advise("tetris", {"board": ["######...."], "piece": "I"}, agent=run)["moves"]
    assert (moves[-1]["lines"], moves[-1]["score"] < -40) == (1, True)


@pytest.mark.parametrize("pay", [0, 0.5])
def test_cooperation_pays_winning_peasants_in_ppo(pay):
    game, recipe = movewise.make_game("doudizhu", {"bidding": False}), find_game("doudizhu").recipes["ppo"]
    parts = recipe.parts(Setup(game, recipe.settings(cooperation=pay), 0, 1, 1, "cpu"))
    agent, states = movewise.load_agent(game, "rule"), game.reset(movewise.game_keys(0, "train", 0, 32))
    totals = np.zeros((32, 3))
    while len(rows := np.flatnonzero(states["status"] == 0)):
        moves = movewise.choose(agent, turn := game.turn(states, rows))
        step = Step(turn.views, moves, game.apply(states, rows, moves), states, rows)
        totals[rows] += parts.reward(step)[:, parts.task.play_goal]
    won = totals[:, 0] < 0
    assert (abs(totals[~won]) == 1).all() and (totals[won, 1:] > 1).any() == (pay > 0)
