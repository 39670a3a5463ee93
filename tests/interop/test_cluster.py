"""Ray, on a real cluster of two nodes whose workers share no directory with the driver."""

import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import TINY, cli, refusal, train_tiny
from ray_cluster import kill_tree, two_nodes

import movewise
from movewise.interop.cluster.home import private_home
from movewise.learn.run import Run

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def cluster():
    if sys.platform == "darwin":
        pytest.skip("macOS has only one loopback address")
    with two_nodes() as (address, *nodes):
        import ray  # only now: it reads the cluster's token as it is imported

        ray.init(address, log_to_driver=False)
        try:
            yield address, nodes
        finally:
            ray.shutdown()


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Relative paths mean nothing on the nodes."""
    monkeypatch.chdir(tmp_path)


def same_weights(one, other):
    tensors, others = Run(one.run).model().tensors, Run(other.run).model().tensors
    return all(np.array_equal(tensor, others[name]) for name, tensor in tensors.items())


def test_evaluation_gives_the_figures_of_one_machine_and_files_travel_by_value(cluster):
    shutil.copy(EXAMPLES / "my_agent.py", "mine.py")
    for game, agent in (("doudizhu", train_tiny().run), ("2048", "mine.py:Corner")):
        here, there = (
            movewise.evaluate(game, agent, games=60, ray=address) for address in (None, cluster[0])
        )
        assert (here.results, here.decisions) == (there.results, there.decisions)


def test_training_gives_the_weights_of_one_machine(cluster):
    assert same_weights(*(train_tiny(steps=1000, workers=2, ray=address) for address in (None, cluster[0])))
    evolve = {
        "steps": 20_000,
        "workers": 2,
        "settings": {"population": 4, "trial": 640, "final_trial": 640},
        "rules": {"height": 6},
    }
    assert same_weights(*(movewise.train("tetris", ray=address, **evolve) for address in (None, cluster[0])))


def test_plugins_travel_to_the_nodes(cluster):
    for name in ("my_reward.py", "my_game.py"):
        movewise.load_plugin(shutil.copy(EXAMPLES / name, name))
        Path(name).unlink()
    here, there = (train_tiny(recipe="my-reward", workers=1, ray=address) for address in (None, cluster[0]))
    assert same_weights(here, there) and not same_weights(here, train_tiny(workers=1))
    run = movewise.train("nim", steps=500, settings=TINY, workers=1, ray=cluster[0]).run
    here, there = (movewise.evaluate("nim", run, games=20, ray=address) for address in (None, cluster[0]))
    assert here.results == there.results
    Path("s.toml").write_text(
        "steps = 1\nseeds = 1\ngames = 2\n[variants.a]\n[variants.b]\nwidth = 8", "utf-8"
    )
    assert movewise.ablate("nim", "s.toml", ray=cluster[0])["failures"] == []


def test_a_study_brings_its_runs_home(cluster):
    Path("s.toml").write_text(
        "steps = 2000\nseeds = 1\ngames = 4\n[variants.a]\ntuples = '5x4'\n[variants.b]\ntuples = '4x5'",
        "utf-8",
    )
    done = movewise.ablate("2048", "s.toml", ray=cluster[0])
    assert ([variant["seeds"] for variant in done["variants"]], done["failures"]) == ([1, 1], [])
    assert Run(Path(done["study"], "b", "seed-0")).pointer().latest.steps >= 2000


def test_what_a_cluster_cannot_do_is_refused(cluster):
    assert "has 2 CPUs" in refusal("train", "doudizhu", "--ray", cluster[0], "--workers", 3)
    assert "cannot use a cluster" in refusal("train", "2048", "--ray", cluster[0])


def test_a_run_outlives_a_killed_worker_and_then_a_killed_node(cluster):
    address, (_, node) = cluster
    slices = []

    def sabotage(progress):
        slices.append(progress.steps)
        if len(slices) == 3:
            actors = [
                p
                for p in psutil.Process(node.pid).children(recursive=True)
                if "_Actor" in " ".join(p.cmdline())
            ]
            actors[0].kill()
        if len(slices) == 6:
            kill_tree(node.pid)

    trained = movewise.train("doudizhu", steps=3000, settings=TINY, ray=address, on_progress=sabotage)
    run = Run(trained.run)
    assert (trained.stopped, run.metrics()[0]["workers"], run.metrics()[-1]["workers"]) == ("budget", 2, 1)
    assert (
        run.state(run.pointer().latest)["adam.step"] >= 2 * len(slices) - 1
    )  # none lost; the last slice is short


def test_an_address_where_nothing_answers_gets_one_message():
    """In a new process: this one is still on the cluster, and Ray may print news of the killed node."""
    with socket.socket() as silent:  # ours, and not listening
        silent.bind(("127.0.0.1", 0))
        causes = {f"127.0.0.1:{silent.getsockname()[1]}": "No Ray cluster answers", "locl": "HOST:PORT"}
        for address, cause in causes.items():
            assert cause in refusal("eval", "2048", "random", "--ray", address, run=cli)


def test_a_cluster_that_we_start_asks_no_cloud_where_it_is(tmp_path, monkeypatch):
    from ray._common.usage import usage_lib

    asked = []
    monkeypatch.setattr(usage_lib, "get_cloud_from_metadata_requests", lambda: asked.append(1))
    for home in (private_home(tmp_path)["HOME"], tmp_path / "bare"):
        assert not asked
        usage_lib.get_cluster_config_to_report(str(Path(home, "ray_bootstrap_config.yaml")))
    assert asked
