"""Every kind of network in other runtimes: ONNX, TensorBoard and other devices."""

import importlib.util

import numpy as np
import onnxruntime
import pytest
import torch
from helpers import refusal, running_states, train_tiny
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import movewise
from movewise.core.registry import find_game
from movewise.learn.run import Run

NETWORKS = pytest.mark.parametrize(
    ("game", "recipe", "settings"),
    [
        ("doudizhu", "ppo", {}),
        ("doudizhu", "attention", {"evaluator_warm_up": 0}),
        ("guandan", "two-stage", {}),
        ("2048", "transformer", {"dropout": 0.1}),
        ("2048", "imitate", {"network": "mlp", "teacher": "greedy"}),
        ("tetris", "dqn", {"network": "conv", "warm_up": 1}),
        ("tetris", "imitate", {"network": "moe"}),
        ("tetris", "imitate", {"network": "skyline"}),
        ("tetris", "afterstate", {"warm_up": 1}),
        ("tetris", "survival", {}),
        ("modern-tetris", "value", {}),
    ],
)
NARROWED = ("doudizhu", "guandan", "tetris")
DEVICES = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}


def trained(folder, game, recipe, settings, **options):
    settings = {"games": 8, "minibatch": 8, **({"width": 16} if game in NARROWED else {}), **settings}
    run = movewise.train(
        game, recipe=recipe, steps=32, out=folder, settings=settings, threads=1, **options
    ).run
    played = movewise.make_game(game)
    return run, movewise.load_agent(played, run), played.turn(running_states(played, games=2, plies=14))


@NETWORKS
def test_onnxruntime_gives_the_agents_scores(tmp_path, game, recipe, settings):
    run, agent, turn = trained(tmp_path / "run", game, recipe, settings)
    session = onnxruntime.InferenceSession(movewise.export(run, tmp_path / "a.onnx")["file"])
    for some in (turn, turn.select(np.array([0]))):
        np.testing.assert_allclose(
            session.run(None, movewise.network_inputs(agent, some))[0], agent.score(some), atol=1e-4
        )


def test_a_search_exports_the_network_under_it():
    game = movewise.make_game("doudizhu")
    turn = game.turn(running_states(game, games=1, plies=3))
    plain, searching = (
        movewise.network_inputs(movewise.load_agent(game, name), turn) for name in ("net", "best")
    )
    np.testing.assert_equal(searching, plain)


def test_what_cannot_be_exported_says_why(tmp_path):
    assert "--game doudizhu" in refusal("export", "net")
    assert "no learned model" in refusal("export", "rule", "--game", "doudizhu")
    assert "neural network" in refusal("export", "ntuple", "--game", "2048")


@NETWORKS
def test_a_network_keeps_to_the_device_that_it_is_on(tmp_path, game, recipe, settings):
    """The device `meta` computes nothing, but refuses a tensor from another as a GPU would."""
    _, agent, turn = trained(tmp_path, game, recipe, settings)
    inputs = agent.network.to("meta").inputs(agent.encoder.observe(turn))
    scores = agent.network.scores(inputs)
    assert (scores.device.type, scores.shape) == ("meta", turn.moves.shape)


@NETWORKS
@pytest.mark.parametrize("device", DEVICES)
def test_a_gpu_trains_a_model_for_the_cpu_or_is_refused(tmp_path, game, recipe, settings, device):
    if DEVICES[device] and device in find_game(game).recipes[recipe].devices:
        run, agent, turn = trained(tmp_path, game, recipe, settings, device=device)
        assert np.isfinite(agent.score(turn)).all()
        assert movewise.train(game, resume=run, steps=8, threads=1).steps > 32
    else:
        assert "--device cpu" in refusal(
            "train", game, "--recipe", recipe, "--device", device, "--out", tmp_path
        )


@pytest.mark.parametrize("asked", [{"threads": 2}, {"threads": 2, "workers": 3}])
def test_only_one_worker_drives_mps(tmp_path, monkeypatch, caplog, asked):
    def build(_spec, _recipe, setup, _cluster):
        raise LookupError(setup.device, setup.workers)

    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr("movewise.api.training._learner", build)
    with pytest.raises(LookupError) as built:
        train_tiny(out=tmp_path, device="mps", **asked)
    assert (built.value.args, "Using one worker" in caplog.text) == (("mps", 1), True)


def test_tensorboard_shows_a_run_and_its_resumption(tmp_path):
    train_tiny(out=tmp_path)
    train_tiny(resume=tmp_path)
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    rows = Run(tmp_path).metrics()
    assert [(e.step, e.value) for e in events.Scalars("loss")] == [
        (r["steps"], pytest.approx(r["loss"])) for r in rows
    ]
    assert events.Scalars("strength")[-1].value == pytest.approx(rows[-1]["strength"]["mean"])


@pytest.mark.parametrize(
    ("module", "extra", "command"),
    [
        ("ray", "ray", "eval 2048 random --ray local"),
        ("onnx", "onnx", "export net --game doudizhu"),
        ("openai", "llm", "eval tetris llm"),
        ("douzero", "peers", "eval doudizhu rlcard"),
    ],
)
def test_a_missing_extra_gets_the_command_that_installs_it(monkeypatch, module, extra, command):
    real = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *rest: None if name == module else real(name, *rest)
    )
    assert f'-m pip install "movewise[{extra}]"' in refusal(*command.split())
