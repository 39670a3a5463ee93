"""Which checkpoints a run keeps, when it checks its strength, and which it calls its best."""

import numpy as np
import pytest
from helpers import refusal, train_tiny

import movewise
from movewise.api import training
from movewise.arena.intervals import Estimate
from movewise.learn import loop
from movewise.learn.checks import Peak
from movewise.learn.run import Run


def best_of(means, margin=0.022):
    peak = Peak([])
    return max(i for i, mean in enumerate(means) if peak.add(Estimate(mean, mean - margin, mean + margin)))


def test_the_best_of_a_slowly_rising_noisy_curve_is_among_its_last():
    rng = np.random.default_rng(0)
    curves = np.linspace(0.66, 0.67, 200) + rng.normal(0, 0.011, (100, 200))
    assert np.median(curves.argmax(axis=1)) < 170  # what the highest check would give
    assert min(map(best_of, curves)) >= 190


def test_the_best_stays_before_a_real_fall():
    assert best_of([0.4, 0.6, 0.66, 0.65, 0.5, 0.55]) == 3


def test_a_resumed_run_remembers_its_peak(tmp_path, monkeypatch):
    means = iter([0.5, 0.7, 0.69, 0.3, 0.4])
    begin = loop.Training.__init__

    def check(_):
        return Estimate(mean := next(means), mean - 0.02, mean + 0.02)

    monkeypatch.setattr(loop.Training, "__init__", lambda *arguments: begin(*arguments[:-1], check))
    run = Run(train_tiny(out=tmp_path, steps=512, settings={"check_every": 128}).run)
    train_tiny(resume=tmp_path, steps=128)
    assert (run.pointer().best.steps, run.pointer().latest.steps) == (384, 640)
    assert run.model("best").card["steps"] == 384


def test_kept_checkpoints_play_by_number_and_change_nothing_that_is_learned(tmp_path):
    trained = train_tiny(out=tmp_path / "a", steps=640, settings={"keep_every": 256, "check_every": 384})
    run, plain = Run(trained.run), Run(train_tiny(out=tmp_path / "b", steps=640).run)
    assert all(np.array_equal(run.model().tensors[name], own) for name, own in plain.model().tensors.items())
    assert [row["steps"] for row in run.checks()] == [384, 640]
    assert [each["steps"] for each in trained.kept] == [0, 256, 512]
    kept = train_tiny(resume=run.path, steps=256).kept
    assert [run.model(each["number"]).card["steps"] for each in kept] == [0, 256, 512, 768]
    assert len(list(run.path.glob("checkpoints/state-*"))) == 1
    agent = f"{run.path}:checkpoint={kept[1]['number']}"
    assert movewise.advise("doudizhu", {"hand": "3455"}, agent=agent)["moves"]
    assert "Choose from: 0, " in refusal("eval", "doudizhu", f"{run.path}:checkpoint=99")
    assert "a checkpoint's number" in refusal("eval", "doudizhu", f"{run.path}:checkpoint=first")


def test_a_check_of_more_games_has_a_narrower_interval(tmp_path):
    def width(games):
        settings = {"tuples": "5x4", "check_games": games}
        run = movewise.train("2048", steps=1000, out=tmp_path / str(games), threads=1, settings=settings).run
        check = Run(run).checks()[-1]["strength"]
        return check["high"] - check["low"]

    assert 3 < width(50) / width(1250) < 8  # by the square root of their number, 5


def test_a_learner_without_batches_ends_its_slice_for_a_check(tmp_path):
    settings = {"tuples": "5x4", "check_every": 300, "keep_every": 500}
    trained = movewise.train("2048", steps=1000, out=tmp_path, threads=1, settings=settings)
    assert [row["steps"] // 100 for row in Run(tmp_path).checks()] == [3, 6, 9, 10]
    assert [each["steps"] // 100 for each in trained.kept] == [0, 5, 10]


def test_the_checks_play_the_opponent_that_is_named_and_start_again_with_another(tmp_path, monkeypatch):
    opponents, play = [], training.run_match

    def noted(match, *rest):
        opponents.append(type(match.opponent))
        return play(match, 4, 1)

    monkeypatch.setattr(training, "run_match", noted)
    run = Run(train_tiny(out=tmp_path, settings={"check_against": "random"}).run)
    train_tiny(resume=tmp_path, settings={"check_against": "net-1"})
    game = movewise.make_game("doudizhu")
    assert opponents == [type(movewise.load_agent(game, name)) for name in ("random", "net-1")]
    assert [row["steps"] for row in run.checks()] == [512]
    assert run.pointer().best.steps == 512


@pytest.mark.parametrize(("game", "words"), [("2048", "has one player"), ("doudizhu", "Did you mean")])
def test_a_wrong_opponent_is_refused_before_training(tmp_path, game, words):
    assert words in refusal("train", game, "--set", "check_against=rulle", "--out", tmp_path / "a")
    assert not (tmp_path / "a").exists()
