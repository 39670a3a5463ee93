"""The search, the shipped network and the learners."""

import gymnasium
import numpy as np
import pytest
from helpers import metric, running_states
from modern_positions import DOUBLE, GAME, NAME, NOTATION, views_of

import movewise
from movewise.games.modern_tetris.board import afterstates
from movewise.games.modern_tetris.formula import Formula
from movewise.games.modern_tetris.recipes.inputs import FEATURES, active_columns
from movewise.games.modern_tetris.search import Beam

SMALL = {"games": 64, "minibatch": 128, "width": 32, "head_width": 32}


def played(agent, metric_name, games=4, pieces=150):
    evaluation = movewise.evaluate(NAME, agent, games=games, rules={"max_pieces": pieces}, threads=1)
    return metric(evaluation, metric_name).mean


class Counting(Formula):
    judged = 0

    def values(self, after):
        self.judged += len(after)
        return super().values(after)


@pytest.mark.parametrize("nodes", [300, 3000])
def test_the_search_keeps_to_its_budget_and_uses_it(nodes):
    for state in np.array_split(running_states(GAME, games=1, plies=8, agent="formula"), 8):
        Beam(judge := Counting(GAME), nodes).score(GAME.turn(state))
        assert nodes / 2 < judge.judged <= nodes


def test_a_wide_beam_finds_the_best_of_all_lines():
    def best_line(views):
        moves, offsets = GAME.legal(views)
        lines, attack = afterstates(views, moves, offsets)
        if lines["queue"][0, 0] < 0:
            return (attack + Formula(GAME).values(lines)).max()
        return max(attack[i] + best_line(lines[i : i + 1]) for i in range(len(lines)))

    position = DOUBLE | {"piece": "L", "next": "T", "hold": "S"}
    advice = movewise.advise(NAME, position, agent="formula:nodes=100000")
    assert advice["moves"][0]["score"] == pytest.approx(best_line(views_of(position)), abs=1e-3)


def test_the_search_sees_a_perfect_clear_that_its_judge_alone_does_not():
    position = {"board": ["######...."] * 2, "piece": "J", "next": "JSZSZ", "hold": "S"}
    searched, plain = (
        movewise.advise(NAME, position, agent=agent)["moves"][0]["score"]
        for agent in ("formula:nodes=3000", "formula")
    )
    assert searched > 5 > plain


def test_the_shipped_network_attacks_more_than_fours_alone_could():
    assert played("net", "attack_per_piece") > 0.5 > played("formula", "attack_per_piece")


def test_each_active_column_lies_in_its_own_feature():
    game = movewise.make_game(NAME, {"garbage": 2})
    columns = active_columns(game.turn(running_states(game)).views)
    starts = [FEATURES.span(name).start for name, *_ in FEATURES.features]
    fields = np.searchsorted(starts, columns, side="right")
    assert (fields == fields[0]).all() and len(set(fields[0])) == len(starts)
    assert np.diff(np.sort(columns)).all() and columns.max() < FEATURES.size


@pytest.mark.parametrize(
    ("recipe", "steps", "settings"),
    [
        ("value", 40_000, {"width": 64}),
        ("ppo", 16_000, SMALL | {"horizon": 16}),
        ("dqn", 12_000, SMALL | {"warm_up": 500, "target_period": 10}),
    ],
)
def test_a_short_run_learns_to_clear_lines(recipe, steps, settings, tmp_path):
    run = movewise.train(NAME, recipe=recipe, steps=steps, settings=settings, out=tmp_path, threads=1).run
    assert played(run, "lines", games=16) > 5 + played("random", "lines", games=16)


def test_a_gymnasium_action_is_the_documented_number_and_its_reward_is_the_attack():
    env = gymnasium.make("movewise.gym:movewise/ModernTetris-v0", max_pieces=40)
    (observation, info), net, total, over = env.reset(seed=1), movewise.load_agent(GAME, "net"), 0, False
    states = GAME.reset(movewise.game_keys(1, "train", 0, 1))
    while not over:
        turn = GAME.turn(states)
        GAME.step(states, chosen := movewise.choose(net, turn))
        move = NOTATION.describe_move(turn.views[0], int(chosen[0]))
        _, way, x, y, *rest = move["move"].split()
        spin, orientation = 2 * ("spin" in rest) + ("mini" in rest), "nesw".index(way[0])
        action = (((move["hold"] * 3 + spin) * 4 + orientation) * 10 + int(x[1:])) * 40 + int(y[1:])
        assert env.unwrapped.action_masks()[action] and env.observation_space.contains(observation)
        observation, reward, lost, over, info = env.step(action)
        assert (reward, lost) == (move["attack"], False)
        total += reward
    assert info["attack_per_piece"] == pytest.approx(total / 40) and total > 0
