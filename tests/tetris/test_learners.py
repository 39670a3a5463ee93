"""The recipes learn, and DQN's memory holds what it should."""

import contextlib

import numpy as np
import pytest
import torch
from helpers import metric, refusal

import movewise
from movewise.api.plans import read_config
from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.games.tetris import SPEC
from movewise.games.tetris.recipes import encoders, networks
from movewise.learn.replay import Replay
from movewise.learn.run import Run

SMALL = {"width": 6, "height": 8, "max_pieces": 200}
TINY = {"games": 16, "minibatch": 16, "warm_up": 16, "width": 16, "precision": "float32"}


def lines(agent, rules=SMALL):
    return metric(movewise.evaluate("tetris", agent, games=100, rules=rules), "lines")


def weights(model):
    return np.concatenate([model.tensors[name].ravel() for name in sorted(model.tensors)])


def dqn(rules=SMALL, workers=1, **settings):
    recipe = find_game("tetris").recipes["dqn"]
    learner = recipe.build(
        Setup(SPEC.make(rules), recipe.settings(**{**TINY, **settings}), 0, 1, workers, "cpu")
    )
    with contextlib.closing(learner):
        learner.warm_up()
        for _ in range(3):
            learner.advance(0.5, 16 * 20 * workers)
    return learner


def memory(learner):
    replay = learner.workers[0].replay
    return replay.records[: replay.kept + replay.added]


@pytest.mark.parametrize(
    ("recipe", "steps", "settings"),
    [
        ("evolve", 400_000, {"trial": 1000, "final_trial": 2000}),
        ("dqn", 150_000, {"width": 64, "minibatch": 128, "games": 64, "warm_up": 512, "learning_rate": 0.01}),
        ("imitate", 200_000, {"width": 64, "minibatch": 128, "games": 128, "learning_rate": 0.01}),
        ("survival", 30_000, {"games": 24, "minibatch": 64, "width": 32}),
        ("afterstate", 40_000, {"games": 64, "warm_up": 512}),
    ],
)
def test_a_recipe_learns_and_resumes(tmp_path, recipe, steps, settings):
    movewise.train("tetris", recipe=recipe, steps=1, out=tmp_path, rules=SMALL, settings=settings, threads=2)
    before = lines(tmp_path)
    movewise.train("tetris", steps=steps, resume=tmp_path, threads=2)
    after = lines(tmp_path)
    assert after.low > 2 * max(before.high, lines("random").high, 1)
    movewise.train("tetris", steps=steps // 10, resume=tmp_path, threads=1)
    assert lines(tmp_path).mean > after.mean / 2


def test_a_capped_game_is_not_learned_as_a_death():
    learner = dqn({"max_pieces": 3})
    worker, records = learner.workers[0], memory(learner)
    capped = records[records["following"]["pieces"] == 3]
    assert len(capped) > 100
    assert not capped["lost"].any()
    assert (worker.targets(capped).numpy() != capped["reward"]).all()


def test_a_lost_game_has_no_future_and_a_new_one_keeps_nothing_of_it():
    learner = dqn()
    records = memory(learner).reshape(-1, 16)  # by round and game
    lost = records[records["lost"]]
    assert len(lost) > 10
    assert np.array_equal(learner.workers[0].targets(lost).numpy(), lost["reward"])
    assert (records["following"]["pieces"] == records["view"]["pieces"] + 1).all()
    fresh = records[1:][records[:-1]["lost"]]["view"]
    assert not fresh["columns"].any()
    assert not fresh["pieces"].any()


def test_the_target_is_the_best_of_the_legal_moves_only():
    learner = dqn(dueling=False, discount=0.5)
    worker, records = learner.workers[0], memory(learner)
    with torch.no_grad():
        worker.target.head.weight.zero_()
        worker.target.head.bias.copy_(torch.arange(len(worker.target.head.bias)))
    records = records[~records["lost"]]
    moves, offsets = SPEC.make(SMALL).legal(records["following"].copy())
    best = worker.encoder.output_of[moves[offsets[1:] - 1]]
    np.testing.assert_allclose(worker.targets(records), records["reward"] + 0.5 * best, atol=1e-4)


@pytest.mark.parametrize(
    "switch",
    [
        {"double": True},
        {"target_period": 5},
        {"target_period": 5, "target_unit": "games"},
        {"network": "mlp"},
        {"network": "conv"},
        {"network": "moe"},
        {"reward": "lines"},
        {"reward": "totals"},
        {"loss": "squared"},
        {"actions": "keys"},
        {"demonstrations": 100},
    ],
)
def test_each_switch_changes_what_is_learned_and_the_result_plays(switch):
    learner = dqn(**switch)
    assert not np.array_equal(weights(learner.model()), weights(dqn().model()))
    assert movewise.verify("tetris", agent=learner.agent(), games=2, rules=SMALL)["ok"]


def test_the_skyline_of_a_stack_has_the_same_steps_at_any_height():
    skyline = networks.Skyline(3, 8, 3 * 8 + 1, 8)
    skyline.layers = torch.nn.Identity()
    low = torch.tensor([[1.0, 0, 0, 0, 0, 0, 0, 0], [0, 1, 1, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0]])
    high = torch.cat([torch.ones(3, 2), low[:, :-2]], dim=1)
    measured = skyline(torch.stack([torch.cat([board.flatten(), torch.ones(1)]) for board in (low, high)]))
    up, down, holes = [1, 1, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 1, 1, 1, 0], [0, 1 / 4, 0]
    assert measured.tolist() == [
        [*up, *down, 1 / 8, 3 / 8, 0, *holes, 1],
        [*up, *down, 3 / 8, 5 / 8, 2 / 8, *holes, 1],
    ]


def test_a_network_that_presses_keys_reads_the_cells_unless_told_otherwise():
    read = find_game("tetris").recipes["dqn"].settings.read
    assert [read(given, "setting").network for given in ({}, {"actions": "keys"})] == ["skyline", "mlp"]
    assert read({"actions": "keys", "network": "conv"}, "setting").network == "conv"


def test_workers_agree_on_the_games_played_and_keep_equal_weights():
    first, other = dqn(workers=2, target_unit="games", target_period=9).workers
    assert first.games == other.games > 9
    copies = (torch.nn.utils.parameters_to_vector(worker.target.parameters()) for worker in (first, other))
    assert first.copied > 0 and torch.equal(*copies)


def test_demonstrations_stay_when_the_replay_wraps():
    replay = Replay(4, np.array([-1, -2]))
    replay.add(np.arange(10))
    drawn, kept = replay.sample(200, np.random.default_rng(0))
    assert set(drawn.tolist()) == {-1, -2, 6, 7, 8, 9}
    assert np.array_equal(kept, drawn < 0)


def test_the_reference_configuration_gives_the_reference_reward_and_network(tmp_path):
    settings = find_game("tetris").recipes["dqn"].settings(**read_config(SPEC, "dqn-reference").settings)
    read = SPEC.notation(SPEC.make()).read_position
    before, after = (
        read({"board": board, "piece": "T"}).views
        for board in (["##########"], ["#.........", "." * 10, "." * 10])
    )
    reward = encoders.shaped_reward(settings, before, after, np.array([2.0]), np.array([True]))
    assert reward == pytest.approx(3 - 0.1 * 2 - 0.3 * 2 - 0.05 * 3 - 0.01)
    run = movewise.train("tetris", config="dqn-reference", steps=1100, out=tmp_path, threads=1).run
    shapes = [tensor.shape for name, tensor in sorted(Run(run).model().tensors.items()) if "weight" in name]
    assert shapes == [(256, 207), (256, 256), (162, 256)]


def test_dqn_starts_from_an_imitation_and_no_other_board_is_played(tmp_path):
    first = movewise.train(
        "tetris", recipe="imitate", steps=1, out=tmp_path / "a", rules=SMALL, threads=1
    ).run
    second = movewise.train("tetris", recipe="dqn", steps=1, init=first, out=tmp_path / "b", rules=SMALL).run
    assert np.array_equal(weights(Run(first).model()), weights(Run(second).model()))
    assert "--rule width=6 --rule height=8" in refusal("eval", "tetris", second)
    assert "--recipe dqn or imitate" in refusal("train", "tetris", "--init", first)
