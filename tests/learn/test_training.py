"""Budgets, schedules, starting points and workers."""

import signal

import numpy as np
import pytest
import torch
from helpers import TINY, train_tiny

import movewise
from movewise.api.agents import find_model
from movewise.arena.intervals import Estimate
from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.learn import loop
from movewise.learn.run import Run
from movewise.learn.team import ThreadTeam

SPEC = find_game("doudizhu")


def weights(model):
    """Those of the policy and its critic."""
    names = sorted(name for name in model.tensors if not name.startswith("chance."))
    return np.concatenate([model.tensors[name].ravel() for name in names])


def rates(path):
    return [row["learning_rate"] for row in Run(path).metrics()]


@pytest.fixture
def check_every_slice(monkeypatch):
    for name, value in (("FIRST_CHECK_SECONDS", 0), ("CHECK_SECONDS", 0), ("CHECK_SHARE", float("inf"))):
        monkeypatch.setattr(loop, name, value)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_seed_and_a_number_of_steps_repeat_exactly(tmp_path, precision):
    runs = [
        train_tiny(out=tmp_path / str(i), steps=1000, threads=2, seed=seed, settings={"precision": precision})
        for i, seed in enumerate((1, 1, 2))
    ]
    first, again, other = (weights(Run(trained.run).model()) for trained in runs)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_workers_play_different_games_and_keep_equal_weights():
    recipe = find_game("doudizhu").recipes["ppo"]
    learner = recipe.build(Setup(SPEC.make(), recipe.settings(**TINY), 0, 3, 3, "cpu"))
    before = weights(learner.model())
    assert learner.advance(0.0, 10**6).steps == 3 * 16 * 8
    learner.close()
    first, *others = learner.workers
    assert not np.array_equal(weights(learner.model()), before)
    flat = [torch.nn.utils.parameters_to_vector(worker.network.parameters()) for worker in learner.workers]
    assert all(torch.equal(flat[0], other) for other in flat[1:])
    assert all((first.rollout.states != other.rollout.states).all() for other in others)


def test_a_team_averages_and_does_not_wait_for_a_worker_that_failed():
    team, vectors = ThreadTeam(3), [torch.arange(7.0) * rank for rank in range(3)]
    team.each(lambda rank: team.average(rank, vectors[rank]))
    assert all(torch.equal(vector, torch.arange(7.0)) for vector in vectors)
    with pytest.raises(ZeroDivisionError):
        team.each(lambda rank: team.average(rank, vectors[2 // rank]))
    team.close()


def test_a_finished_run_restarts_its_schedules_from_half(tmp_path):
    train_tiny(out=tmp_path, settings={"learning_rate": 0.01, "rising_updates": 0})
    logged = len(rates(tmp_path))
    assert train_tiny(resume=tmp_path).steps == 512
    assert (rates(tmp_path)[0], rates(tmp_path)[logged]) == pytest.approx((0.01, 0.005))


def test_an_interrupted_run_goes_on_with_its_schedules_and_its_budget(tmp_path):
    def interrupt(_):
        signal.raise_signal(signal.SIGINT)

    usual = signal.getsignal(signal.SIGINT)
    settings = {"learning_rate": 0.01, "rising_updates": 4}  # a resumed run must not warm up again
    stopped = train_tiny(out=tmp_path, steps=512, settings=settings, on_progress=interrupt)
    logged = len(rates(tmp_path))
    assert (stopped.stopped, stopped.steps) == ("interrupted", 128)
    assert train_tiny(resume=tmp_path, steps=None).steps == 512
    assert rates(tmp_path)[logged] == pytest.approx(0.0075)
    assert signal.getsignal(signal.SIGINT) is usual


@pytest.mark.usefixtures("check_every_slice")
def test_the_best_checkpoint_is_kept_and_patience_ends_a_run(tmp_path, monkeypatch):
    strengths = iter([0.3, 0.6, *[0.4] * 99])
    start = loop.Training.__init__
    monkeypatch.setattr(
        loop.Training,
        "__init__",
        lambda *given: start(*given[:-1], lambda _: Estimate(next(strengths), None, None)),
    )
    trained = train_tiny(out=tmp_path, steps=10**6, settings={"patience": 20})
    run = Run(tmp_path)
    assert (trained.stopped, run.pointer().best.strength) == ("patience", 0.6)
    assert (run.model("best").card["steps"], run.model().card["steps"]) == (256, trained.steps)
    assert 20 <= trained.games - run.pointer().best.games < 40


def test_a_run_can_start_from_a_shipped_model_or_from_another_run(tmp_path):
    still = {"learning_rate": 1e-12}
    train_tiny(out=tmp_path / "a", init="net", settings=still)
    train_tiny(out=tmp_path / "b", init=f"{tmp_path / 'a'}:checkpoint=best", settings=still)
    np.testing.assert_allclose(
        weights(Run(tmp_path / "b").model()), weights(find_model(SPEC, "net")), atol=1e-6
    )
    with pytest.raises(movewise.UserError, match="no learned model"):
        train_tiny(out=tmp_path / "c", init="rule")


def test_flags_count_over_a_configuration(tmp_path):
    text = '# 配置\r\nrecipe = "ppo"\r\nclip = 0.1\r\nwidth = 64\r\n[rules]\r\nbidding = false\r\n'
    (config := tmp_path / "a.toml").write_bytes(text.encode("utf-16"))
    info = Run(train_tiny(out=tmp_path / "a", config=config).run).info()
    assert (info.settings["clip"], info.settings["width"], info.rules) == (0.1, 8, {"bidding": False})


@pytest.mark.parametrize("game", ["doudizhu", "guandan"])
def test_defaults_follow_the_budget_and_give_way_to_the_user_and_to_a_model(tmp_path, game):
    def settings(name, **arguments):
        stop = {"on_progress": lambda _: signal.raise_signal(signal.SIGINT), "threads": 1}
        small = {"games": 4, "horizon": 2, **arguments.pop("settings", {})}
        place = {"resume" if arguments.pop("again", False) else "out": tmp_path / name}
        run = Run(movewise.train(game, settings=small, **place, **stop, **arguments).run)
        assert (
            run.model().config["width"] == run.info().settings["width"] and run.info().settings["games"] == 4
        )
        return run.info().settings

    assert [settings(str(minutes), minutes=minutes)["width"] for minutes in (0.5, 4, 60)] == [64, 128, 256]
    assert settings("steps", steps=10**8)["layers"] == 3
    assert settings("critic", minutes=60)["value_weight"] == {"doudizhu": 4, "guandan": 1}[game]
    assert settings("hours", steps=8 * 10**8)["minibatch"] == 4096
    assert settings("team", minutes=1, workers=3)["width"] == 128
    assert settings("crowd", minutes=2, workers=8)["width"] == 128
    assert settings("asked", minutes=60, settings={"width": 16})["width"] == 16
    before = Run(tmp_path / "0.5").info().settings
    assert settings("0.5", again=True, minutes=60) == before
    started = settings("started", minutes=60, init=tmp_path / "0.5")
    assert (started["width"], started["layers"], started["minibatch"]) == (64, 2, 2048)
