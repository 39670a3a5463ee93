"""The Gymnasium and PettingZoo environments, by their libraries' own checks and against the rules."""

import copy
import pickle
import time

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from pettingzoo.test import api_test, seed_test
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv

import movewise
from movewise import zoo
from movewise.gym import ActionAgent
from movewise.sb3 import BatchVecEnv, make_vec_env

BOARDS = pytest.mark.parametrize("name", ["movewise.gym:movewise/Tetris-v0", "movewise.gym:movewise/2048-v0"])


@pytest.mark.parametrize("game", ["Tetris", "ModernTetris", "2048"])
@pytest.mark.filterwarnings("error::UserWarning")
def test_gymnasiums_checks_pass(game):
    name = f"movewise.gym:movewise/{game}-v0"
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


def assert_same_info(ours, theirs):
    """Both say that the same games have each entry, and agree on those games."""
    for name in (name for name in {*ours, *theirs} if not name.startswith("_")):
        present = theirs.get(f"_{name}", np.zeros_like(ours[f"_{name}"]))
        assert np.array_equal(ours[f"_{name}"], present), name
        if name == "final_info":
            assert_same_info(ours[name], theirs[name])
        else:
            assert all(np.array_equal(ours[name][row], theirs[name][row]) for row in np.flatnonzero(present))


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("game", "keywords"),
    [
        ("2048", {}),
        ("2048", {"max_episode_steps": 7, "illegal": "ignore"}),
        ("Tetris", {"max_episode_steps": 4, "height": 6}),
        ("Tetris", {"max_episode_steps": -1, "max_pieces": 3}),
    ],
)
def test_the_vector_environment_plays_as_gymnasiums_own_does(game, keywords, mode):
    name, rng = f"movewise.gym:movewise/{game}-v0", np.random.default_rng(0)
    ours = gymnasium.make_vec(name, 4, autoreset_mode=mode, **keywords)
    theirs = SyncVectorEnv([lambda: gymnasium.make(name, **keywords)] * 4, autoreset_mode=mode)
    assert ours.metadata == theirs.metadata

    def both(call):
        (*mine, info), (*wanted, wanted_info) = call(ours), call(theirs)
        assert all(np.array_equal(*pair) for pair in zip(mine, wanted, strict=True))
        assert_same_info(info, wanted_info)
        return mine

    def reset(seed=None, mask=None):
        both(lambda env: env.reset(seed=seed, options=None if mask is None else {"reset_mask": mask}))

    some, episodes = np.array([False, True, True, False]), 0
    for seed, mask in [(5, None), ([9, None, 9, 0], None), (None, some), (7, ~some), ([1, 2, None, 4], some)]:
        reset(seed, mask)
        for _ in range(25):
            # Most actions are legal, and about one in ten is any action.
            allowed = ours.action_masks() | (rng.random((4, 1)) < 0.1)
            actions = (allowed * rng.random(allowed.shape)).argmax(axis=1)
            _, _, terminated, truncated = both(lambda env, actions=actions: env.step(actions))
            episodes += (over := terminated | truncated).sum()
            if mode == AutoresetMode.DISABLED and over.any():
                reset(mask=over)
    assert episodes > 0


def test_the_vector_environment_refuses_what_it_cannot_honour():
    name = "movewise.gym:movewise/2048-v0"
    env = gymnasium.make_vec(name, 2, autoreset_mode="Disabled", max_episode_steps=1)
    env.reset(seed=0)
    env.step([0, 0])
    for call, cause in [
        (lambda: env.step([0, 0]), "A game is over"),
        (lambda: env.reset(seed=[1]), "each of the 2 games"),
        (lambda: env.reset(options={"reset_mask": np.array([0, 1])}), "True or False"),
        (lambda: env.reset(options={"reset_mask": np.array([True])}), "each of the 2 games"),
        (lambda: gymnasium.make_vec(name, 0), "num_envs must be"),
        (lambda: gymnasium.make_vec(name, 2, max_episode_steps=0), "max_episode_steps must be"),
    ]:
        with pytest.raises(movewise.UserError, match=cause):
            call()


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 3)])
def test_setting_np_random_seeds_the_games(make):
    def first_boards(seed):
        env = make("movewise.gym:movewise/2048-v0")
        env.np_random = np.random.default_rng(seed)
        return np.array([env.reset()[0] for _ in range(5)]).tolist()

    assert first_boards(1) == first_boards(1) != first_boards(2)


def test_a_saved_np_random_deals_the_same_games_again():
    env = gymnasium.make("movewise.gym:movewise/2048-v0")
    assert np.flatnonzero(env.reset(seed=3)[0]).tolist() == [9, 13]  # a seed keeps its game
    saved, boards = copy.deepcopy(env.np_random), [env.reset()[0].tolist() for _ in range(5)]
    env.np_random = saved
    assert [env.reset()[0].tolist() for _ in range(5)] == boards != boards[:1] * 5


@pytest.mark.parametrize("game", ["doudizhu", "guandan"])
def test_a_pickled_card_game_deals_as_the_original(game):
    env = zoo.env(game)
    env.reset(seed=0)
    first, twin = env.last()[0]["observation"].tolist(), pickle.loads(pickle.dumps(env))
    env.reset()
    twin.reset()
    assert first != env.last()[0]["observation"].tolist() == twin.last()[0]["observation"].tolist()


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


def test_a_finished_game_tells_the_figures_of_eval():
    env, over = gymnasium.make("movewise.gym:movewise/Tetris-v0", width=4, max_pieces=40), False
    planner, clears = movewise.load_agent(env.unwrapped._batch.game, "planner"), []
    env.reset(seed=0)
    while not over:
        batch = env.unwrapped._batch
        action = batch.codec.slots(batch.turn)[planner.score(batch.turn).argmax()]
        observation, lines, lost, capped, info = env.step(action)
        clears += [lines] * (lines > 0)
        over = lost or capped
        assert ("final_height" in info) == over
    cells = observation[:80].reshape(20, 4)
    assert info["final_height"] == cells.any(axis=1).sum()
    assert info["final_holes"] == (np.maximum.accumulate(cells) > cells).sum()
    shares = [info[name] for name in ("singles", "doubles", "triples", "tetrises")]
    assert shares == pytest.approx([clears.count(n) / len(clears) for n in (1, 2, 3, 4)])


@pytest.mark.parametrize("name", ["DouDizhu", "Guandan"])
def test_one_seat_plays_alike_alone_and_in_a_vector_and_earns_the_result(name):
    name = f"movewise.gym:movewise/{name}-v0"
    check_env(gymnasium.make(name).unwrapped, skip_render_check=True)
    many, one = gymnasium.make_vec(name, 3, partner="random"), gymnasium.make(name, partner="random")
    (_, infos), (_, info), over, total = many.reset(seed=4), one.reset(seed=4), False, 0
    while not over:
        assert np.array_equal(infos["action_mask"][0], info["action_mask"])
        actions = infos["action_mask"].argmax(axis=1)
        observations, rewards, ended, _, infos = many.step(actions)
        observation, reward, over, _, info = one.step(actions[0])
        assert observations in many.observation_space and observation in one.observation_space
        assert (rewards[0], ended[0]) == (reward, over)
        total += reward
    assert total == info.get("points", info.get("levels")) != 0
    assert info["win"] == infos["win"][0] == (total > 0)


def test_one_seat_has_the_seat_and_the_company_that_it_asks_for():
    def peasant_wins(**agents):
        env = make_vec_env("doudizhu", 64, seed=0, bidding=False, seat=1, **agents)
        env.reset()
        steps = [env.step(get_action_masks(env).argmax(axis=1))[3] for _ in range(40)]
        return np.mean([info["win_peasants"] for infos in steps for info in infos if "episode" in info])

    assert peasant_wins(vs="random", partner="rule") > 0.6 > 0.2 > peasant_wins(vs="rule", partner="random")
    with pytest.raises(movewise.UserError, match="seat must be from 0 to 2"):
        gymnasium.make("movewise.gym:movewise/DouDizhu-v0", seat=3)


@pytest.mark.parametrize(
    ("game", "keywords"), [("Tetris", {"max_pieces": 3}), ("DouDizhu", {}), ("Guandan", {})]
)
def test_the_sb3_environment_plays_as_sb3s_own_does(game, keywords):
    ours = BatchVecEnv(game, 3, **keywords)
    theirs = DummyVecEnv([lambda: gymnasium.make(f"movewise.gym:movewise/{game}-v0", **keywords)] * 3)
    rng, episodes = np.random.default_rng(0), 0
    assert ours.seed(2) == theirs.seed(2)
    np.testing.assert_equal(ours.reset(), dict(first) if isinstance(first := theirs.reset(), dict) else first)
    for _ in range(40):
        masks = get_action_masks(ours)
        assert np.array_equal(masks, get_action_masks(theirs))
        actions = ((masks | (rng.random((3, 1)) < 0.05)) * rng.random(masks.shape)).argmax(axis=1)
        mine, wanted = ours.step(actions), theirs.step(actions)
        for info in wanted[3]:
            del info["action_mask"]
        np.testing.assert_equal(mine, wanted)
        episodes += mine[2].sum()
    assert episodes
