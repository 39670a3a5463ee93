"""2048's search, its n-tuple networks and their learner."""

import dataclasses
import itertools
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import metric, refusal, running_states

import movewise
from movewise.core.model import save_model
from movewise.games.g2048 import agents, packed
from movewise.games.g2048.networks import TUPLE_SETS, Network
from movewise.games.g2048.recipes import storage, td
from movewise.learn.run import Run

GAME = movewise.make_game("2048")
SMALL = {"tuples": "5x4"}


def turn_of(views):
    return movewise.Turn(views, *GAME.legal(views), np.zeros(len(views), np.uint64))


def plain_expectimax(views, depth):
    after, scores = GAME.afterstates(turn_of(views))
    if depth == 1:
        return scores + agents.heuristic().values(packed.pack(after))
    for i in range(len(after)):
        outcomes, chances, _ = GAME.outcomes(after[i : i + 1])
        best = [plain_expectimax(outcomes[j : j + 1], depth - 1).max(initial=0) for j in range(len(outcomes))]
        scores[i] += np.dot(chances, best)
    return scores


def score(agent, games=100):
    return metric(movewise.evaluate("2048", agent, games=games), "score")


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_search_equals_plain_expectimax(depth):
    views = GAME.turn(running_states(GAME, games=1, plies=500)[-3:]).views
    wanted = np.concatenate([plain_expectimax(views[i : i + 1], depth) for i in range(3)])
    found = movewise.load_agent(GAME, f"expectimax:depth={depth},cut=0").score(turn_of(views))
    np.testing.assert_allclose(found, wanted, rtol=1e-5)


def test_any_agent_with_a_value_can_search():
    turn = GAME.turn(running_states(GAME, games=2, plies=20))
    wrapped = agents.searching(movewise.load_agent(GAME, "expectimax:depth=1"))
    np.testing.assert_allclose(
        wrapped.score(turn), movewise.load_agent(GAME, "expectimax").score(turn), rtol=1e-5
    )
    with pytest.raises(movewise.UserError, match="cannot search"):
        agents.searching(movewise.load_agent(GAME, "random")).score(turn)


def test_each_agent_beats_the_one_before():
    scores = [score(agent) for agent in ("random", "greedy", "expectimax", "ntuple")]
    assert all(weaker.high < stronger.low for weaker, stronger in itertools.pairwise(scores))


def test_a_network_values_all_eight_images_of_a_board_alike():
    network, chance = Network.blank(TUPLE_SETS["4x5"], 0), np.random.default_rng(0)
    network.weights[:] = chance.integers(100, size=len(network.weights))
    views, cells = GAME.turn(running_states(GAME, games=9, plies=1)).views, chance.integers(16, size=(4, 4))
    views["cells"][:8] = [np.rot90(side, turns).ravel() for side in (cells, cells.T) for turns in range(4)]
    assert np.unique(network.values(packed.pack(views)), return_counts=True)[1].tolist() in ([8, 1], [1, 8])


def test_stored_tables_come_back_exactly():
    network, chance = Network.blank(TUPLE_SETS["5x4"], 7), np.random.default_rng(0)
    network.weights[[0, 255, 512, -1, *chance.integers(300_000, size=500)]] = chance.normal(size=504)
    read = storage.read_network(storage.to_model(network, storage.sparse(network.weights)))
    assert np.array_equal(read.weights, network.weights)
    assert read.base == 7


@pytest.mark.parametrize("threads", [1, 2])
def test_ntuple_learns_and_goes_on_learning(tmp_path, threads):
    movewise.train("2048", steps=200_000, out=tmp_path, settings=SMALL, threads=threads)
    first = score(tmp_path)
    movewise.train("2048", steps=4_000_000, resume=tmp_path, threads=threads)
    assert score("random").high < first.low < first.high < score(tmp_path).low


def test_a_lost_game_goes_on_from_a_little_before_its_end_or_starts_anew():
    lost, path = 0x0000_0000_0000_00BA, td.new_paths()[0]  # a 2048 and a 1024
    path[:] = (np.arange(len(path)) + 1) << 32 | 0x11
    end = 3072 // td.MARK

    def restarts(retry):
        return np.array([td._restart(path, lost, retry, np.uint64(key)) for key in range(2000)])

    retried = np.isin(boards := restarts(0.9), path)
    assert retried.mean() == pytest.approx(0.9, abs=0.03)
    assert set(boards[retried].tolist()) == set(path[end - 1 - td.FURTHEST_BACK : end - 1].tolist())
    assert (np.count_nonzero(packed.unpack(restarts(0.0))["cells"], axis=1) == 1).all()


def test_one_thread_repeats_exactly(tmp_path):
    runs = [
        movewise.train("2048", steps=50_000, out=tmp_path / n, settings=SMALL, threads=1).run for n in "ab"
    ]
    assert np.array_equal(*(Run(run).model().tensors["weights"] for run in runs))


def test_a_model_fits_its_size_and_can_start_a_run(tmp_path):
    settings = {"tuples": "4x6", "megabytes": 2}
    run = movewise.train("2048", steps=4_000_000, out=tmp_path / "a", settings=settings).run
    assert max(file.stat().st_size for file in run.glob("checkpoints/model-*")) <= 2e6
    assert score(movewise.train("2048", steps=1, init=run, out=tmp_path / "b").run).low > 5000


@pytest.mark.parametrize("most_bytes", [60_000, 10**7])
def test_shrinking_changes_the_much_used_weights_least(most_bytes):
    rng, network = np.random.default_rng(0), Network.blank(TUPLE_SETS["5x4"], 7)
    network.weights[::3] = rng.normal(size=len(network.weights[::3]))
    history = np.exp(rng.uniform(0, 12, (len(network.weights), 2))).astype(np.float32)
    model = storage.to_model(network, storage.sparse(network.weights, history), most_bytes)
    errors = np.abs(storage.read_network(model).weights - network.weights)
    assert model.tensors["packed"].nbytes <= most_bytes and not errors[1::3].any()
    common, rare = errors[history[:, 1] > np.exp(11)], errors[history[:, 1] < np.exp(1)]
    assert common.max() < 0.1 and common.mean() <= 1.1 * rare.mean()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda model: {"config": {**model.config, "tuples": [[0, 1, 99]]}},
        lambda model: {"config": {**model.config, "tuples": [[0]]}},
        lambda model: {"config": {}},
        lambda model: {"tensors": {"packed": np.arange(9, dtype=np.uint8)}},
        lambda model: {"tensors": {"packed": np.frombuffer(zlib.compress(bytes(4)), np.uint8)}},
        lambda model: {"tensors": {"packed": np.frombuffer(zlib.compress(bytes(9))[:-2], np.uint8)}},
        lambda model: {"tensors": {"packed": np.frombuffer(zlib.compress(bytes(3 * 10**6)), np.uint8)}},
        lambda model: {"tensors": {**model.tensors, "skips": model.tensors["skips"][:-1]}},
    ],
)
def test_a_wrong_model_never_reaches_a_kernel(tmp_path, spoil):
    model = Run(Path(__file__).parents[1] / "data" / "study-1" / "plain" / "seed-0").model()
    save_model(dataclasses.replace(model, **spoil(model)), tmp_path / "a.safetensors")
    assert "model" in refusal("eval", "2048", tmp_path / "a.safetensors")
