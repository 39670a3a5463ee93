"""2048's targets. All parts take about three minutes on two quiet cores."""

import time
from pathlib import Path

from harness import Report, figure, run_parts, speed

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
        ("best", 50),
    ):
        evaluation = report.evaluate("2048", agent, "--games", games)
        for metric in ("score", "reach_2048", "reach_16384"):
            report.note(f"{agent}, {games} games, {metric}", figure(evaluation, metric))
        report.note(f"{agent}, moves/s", speed(evaluation))


if __name__ == "__main__":
    run_parts(__doc__, training, agents)
