"""The Gymnasium and PettingZoo environments, by their libraries' own checks and against the rules."""

import time

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import movewise
from movewise import zoo
from movewise.gym import ActionAgent

BOARDS = pytest.mark.parametrize("name", ["movewise.gym:movewise/Tetris-v0", "movewise.gym:movewise/2048-v0"])


@BOARDS
@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasiums_checks_pass(name):
    check_env(gymnasium.make(name).unwrapped)
    assert gymnasium.make(name, render_mode="rgb_array").unwrapped.render().shape[2] == 3
    assert "." in gymnasium.make(name, render_mode="ansi").unwrapped.render()


@BOARDS
def test_the_native_vector_environment_plays_as_a_single_one_and_restarts(name):
    many, one = gymnasium.make_vec(name, num_envs=3), gymnasium.make(name)
    assert type(many.unwrapped).__name__ == "BoardVectorEnv"
    (observations, info), (observation, _), over = many.reset(seed=0), one.reset(seed=0), False
    first = observations.copy()
    while not over:
        assert np.array_equal(observations[0], observation)
        assert observations in many.observation_space
        actions = info["action_mask"].argmax(axis=1)
        observations, rewards, ended, _, info = many.step(actions)
        observation, reward, over, _, _ = one.step(actions[0])
        assert (rewards[0], ended[0]) == (reward, over)
    observations, rewards, ended, _, info = many.step(np.zeros(3, int))
    assert (rewards[0], ended[0], info["illegal"][0], np.count_nonzero(observations[0])) == (
        0,
        False,
        False,
        2,
    )
    assert np.array_equal(many.reset(seed=0)[0], first)
    assert not np.array_equal(many.reset()[0], first)


def test_a_tetris_action_is_a_rotation_and_a_column_and_the_cap_truncates():
    env = gymnasium.make("movewise.gym:movewise/Tetris-v0", max_pieces=1, height=6)
    piece = "IOTSZJL"[env.reset(seed=3)[0][60:67].argmax()]
    move = movewise.moves("tetris", {"board": [], "piece": piece})["moves"][-1]
    observation, _, ended, truncated, _ = env.step(10 * move["rotation"] + move["column"])
    rows = ["".join(".#"[cell] for cell in row) for row in observation[:60].reshape(6, 10) if row.any()]
    assert (rows, ended, truncated) == (move["after"], False, True)


@pytest.mark.parametrize(("illegal", "ends"), [("end", True), ("ignore", False)])
def test_an_illegal_action_has_its_documented_outcome(illegal, ends):
    env = gymnasium.make("movewise.gym:movewise/Tetris-v0", illegal=illegal)
    before, info = env.reset(seed=0)
    after, reward, ended, _, info = env.step(info["action_mask"].argmin())
    assert (np.array_equal(before, after), reward, ended, info["illegal"]) == (True, 0, ends, True)


def test_a_policy_over_actions_is_an_agent():
    class First(ActionAgent):
        def act(self, observations, masks):
            return masks.argmax(axis=1)

    class Wrong(ActionAgent):
        def act(self, observations, masks):
            return masks.argmin(axis=1)

    position, game = {"board": [], "piece": "T"}, movewise.make_game("tetris")
    assert movewise.advise("tetris", position, agent=First(game))["moves"][0]["move"] == "T r0 c0"
    with pytest.raises(movewise.UserError, match="legal action"):
        movewise.advise("tetris", position, agent=Wrong(game))


@pytest.mark.filterwarnings("ignore::UserWarning")  # of dictionaries as observations, which masks need
@pytest.mark.parametrize(("game", "rules"), [("doudizhu", {}), ("guandan", {}), ("guandan", {"match": True})])
def test_pettingzoos_checks_pass(game, rules):
    api_test(zoo.env(game, **rules), num_cycles=100)
    seed_test(lambda: zoo.env(game, **rules), num_cycles=20)


@pytest.mark.parametrize("game", ["doudizhu", "guandan"])
def test_a_card_game_sums_to_zero_and_only_the_mover_has_actions(game):
    env, totals = zoo.env(game), {}
    env.reset(seed=0)
    for agent in env.agent_iter():
        shown, reward, over, _, _ = env.last()
        totals[agent] = totals.get(agent, 0) + reward
        assert not any(env.observe(other)["action_mask"].any() for other in env.agents if other != agent)
        env.step(None if over else int(np.flatnonzero(shown["action_mask"])[-1]))
    assert sum(totals.values()) == 0 < max(totals.values())
    env.reset(seed=0)
    mover = env.agent_selection
    env.step(int(env.last()[0]["action_mask"].argmin()))
    assert (env.rewards[mover], all(env.terminations.values())) == (-1, True)


def test_a_policy_that_keeps_state_is_called_by_one_thread_at_a_time():
    class Stateful(ActionAgent):
        def act(self, observations, masks):
            self.masks = masks
            time.sleep(0.001)
            return self.masks.argmax(axis=1)

    agent = Stateful(movewise.make_game("2048"))
    alone, together = (movewise.evaluate("2048", agent, games=40, threads=n) for n in (1, 4))
    assert alone.results == together.results
