"""2048's targets. `hour` takes 70 minutes, and the other parts about ten, on two quiet cores."""

import time
from pathlib import Path

from harness import Report, figure, movewise_json, run_parts, speed

from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.learn.run import Run


def saving_share(trained: dict) -> float:
    """At most this: each of the run's saves is charged as much as one more of its last and largest."""
    run, spec = Run(Path(trained["run"])), find_game("2048")
    latest, recipe = run.pointer().latest, spec.recipes["ntuple"]
    learner = recipe.build(
        Setup(spec.make(), recipe.settings(), 0, 1, 1, "cpu", run.model(), run.state(latest))
    )
    learner.model()  # compiles
    learner.advance(1.0, 1)
    start = time.perf_counter()
    run.publish(latest, learner.model(), learner.state())
    return latest.number * (time.perf_counter() - start) / trained["seconds"]


def training(report: Report) -> None:
    trained = report.train("ntuple", "2048", "--minutes", 1)
    report.at_least("moves/s in training", speed(trained), 3_000_000)
    report.at_most("GB of memory", trained["peak_bytes"] / 1e9, 2)
    report.at_most(
        "GB of disk", sum(file.stat().st_size for file in Path(trained["run"]).rglob("*")) / 1e9, 1.5
    )
    report.at_most("share of the time spent on saving", saving_share(trained), 0.05)
    evaluation = report.evaluate("2048", trained["run"], "--games", 1000)
    report.at_least("score after one minute", figure(evaluation, "score"), 60_000)


def agents(report: Report) -> None:
    for agent, games in (
        ("random", 1000),
        ("greedy", 1000),
        ("expectimax", 400),
        ("ntuple", 1000),
    ):
        evaluation = report.evaluate("2048", agent, "--games", games)
        for metric in ("score", "reach_2048", "reach_16384"):
            report.note(f"{agent}, {games} games, {metric}", figure(evaluation, metric))
        report.note(f"{agent}, moves/s", speed(evaluation))


def hour(report: Report) -> None:
    run = report.train("hour", "2048", "--minutes", 60)["run"]
    for depth, games, target in ((1, 1000, 170_000), (3, 50, 300_000)):
        evaluation = report.evaluate("2048", f"{run}:depth={depth}", "--games", games)
        report.at_least(f"score after an hour, depth {depth}", figure(evaluation, "score"), target)


def best(report: Report) -> None:
    evaluation = movewise_json("eval", "2048", "best", "--games", 50, "--threads", 1)
    report.at_least("score of best", figure(evaluation, "score"), 200_000)
    report.at_least("its moves/s on one thread", speed(evaluation), 1000)


if __name__ == "__main__":
    run_parts(__doc__, training, agents, hour, best)
