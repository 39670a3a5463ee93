"""The card games' `imitate`, and learning on from an imitation."""

import json

import numpy as np
import pytest
from helpers import refusal, running_states

import movewise
from movewise.learn.run import Run

SMALL = {"width": 32, "head_width": 16, "games": 128, "horizon": 4, "minibatch": 128}


def agreement(name, first, second, player="rule"):
    """The share of decisions in which two agents make the same move."""
    game = movewise.make_game(name)
    turn = game.turn(running_states(game, agent=player, seed=9))
    turn = turn.select(np.flatnonzero(turn.counts > 1))
    moves = [movewise.choose(movewise.load_agent(game, agent), turn) for agent in (first, second)]
    return np.mean(moves[0] == moves[1])


def imitate(name, out, steps, threads=1, **settings):
    return movewise.train(
        name, recipe="imitate", steps=steps, out=out, threads=threads, settings=SMALL | settings
    ).run


@pytest.mark.parametrize(("name", "teacher"), [("doudizhu", "rule"), ("guandan", "net")])
def test_a_student_comes_to_play_as_its_teacher(name, teacher, tmp_path):
    run = imitate(name, tmp_path, 12_000, teacher=teacher, keep_every=10**6)
    assert agreement(name, run, teacher) > agreement(name, f"{run}:checkpoint=0", teacher) + 0.1


def test_ppo_is_held_near_an_imitation_unless_the_user_says_otherwise(tmp_path):
    taught = imitate("doudizhu", tmp_path / "taught", 30_000, teacher="rule")

    def go_on(name, **settings):
        small = {"games": 128, "horizon": 4, "minibatch": 128, **settings}
        run = movewise.train(
            "doudizhu", init=taught, steps=30_000, out=tmp_path / name, threads=1, settings=small
        ).run
        return agreement("doudizhu", run, taught), Run(run).info().settings["anchor"]

    held, anchor = go_on("held")
    free, no_anchor = go_on("free", anchor=0, final_anchor=0, critic_warm_up=0, learning_rate=3e-3)
    assert (anchor > 0, no_anchor) == (True, 0)
    assert held > free + 0.1


def test_dqn_is_held_near_an_imitation(tmp_path):
    taught = movewise.train("tetris", recipe="imitate", steps=60_000, out=tmp_path / "taught", threads=1).run
    runs = [
        movewise.train(
            "tetris",
            recipe="dqn",
            init=taught,
            steps=20_000,
            out=tmp_path / name,
            threads=1,
            settings=settings,
        ).run
        for name, settings in (
            ("held", {}),
            ("free", {"anchor": 0, "final_anchor": 0, "learning_rate": 3e-3}),
        )
    ]
    assert (
        agreement("tetris", runs[0], taught, "planner")
        > agreement("tetris", runs[1], taught, "planner") + 0.2
    )


def test_records_teach_the_moves_of_the_player_that_is_named(tmp_path):
    file = tmp_path / "a.jsonl"
    movewise.evaluate("doudizhu", "smallest", vs="random", games=40, record=file)
    run = imitate("doudizhu", tmp_path / "a", 12_000, threads=2, records=str(file), player="smallest")
    other = imitate("doudizhu", tmp_path / "other", 12_000, records=str(file), player="random")
    assert agreement("doudizhu", run, "smallest") > agreement("doudizhu", other, "smallest") + 0.15
    assert json.loads((run / "metrics.jsonl").read_text("utf-8").splitlines()[-1])["agreement"] > 0.6
    train = ["train", "doudizhu", "--recipe", "imitate", "--out", tmp_path / "b", "--set"]
    assert "no player called" in refusal(*train, f"records={file}", "--set", "player=nobody")
    assert "not both" in refusal(*train, f"records={file}", "--set", "teacher=rule")
    assert "needs `records`" in refusal(*train, "player=smallest")
    assert "missing.jsonl" in refusal(*train, "records=missing.jsonl")
    assert not (tmp_path / "b").exists()
