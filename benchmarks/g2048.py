"""2048's targets. On two quiet cores `hour` takes 70 minutes, `best` 20, and the other parts about ten.

`searches` and `best` write their figures to g2048.json, from which scripts/chart_2048.py draws its chart.
"""

import json
import time
from importlib.resources import files
from pathlib import Path

from harness import Report, figure, run_parts, speed

from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.learn.run import Run

FIGURES = Path(__file__).with_suffix(".json")
SEARCHES = {  # agents, with their games
    "ntuple": 1000,
    "ntuple:depth=2": 200,
    "ntuple:depth=3": 100,
    "survival": 1000,
    "best:effort=100": 200,
    "best:effort=1000": 100,
}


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
    for agent, games in (("random", 1000), ("greedy", 1000), ("expectimax", 400)):
        evaluation = report.evaluate("2048", agent, "--games", games)
        for metric in ("score", "reach_2048", "reach_16384"):
            report.note(f"{agent}, {games} games, {metric}", figure(evaluation, metric))
        report.note(f"{agent}, moves/s", speed(evaluation))


def hour(report: Report) -> None:
    run = report.train("hour", "2048", "--minutes", 60)["run"]
    for depth, games, target in ((1, 1000, 170_000), (3, 50, 300_000)):
        evaluation = report.evaluate("2048", f"{run}:depth={depth}", "--games", games)
        report.at_least(f"score after an hour, depth {depth}", figure(evaluation, "score"), target)


def measured(report: Report, agent: str, games: int) -> dict:
    """An agent's figures, which are stored too. Each thread counts as a core for the whole time."""
    evaluation = report.evaluate("2048", agent, "--games", games, "--seed", 2027)
    figures = {
        "games": games,
        **{metric: figure(evaluation, metric) for metric in ("score", "reach_32768")},
        "moves_per_second": round(speed(evaluation) / report.options.threads),
        "gigabytes": round(evaluation["peak_bytes"] / 1e9, 2),
    }
    stored = json.loads(FIGURES.read_text("utf-8")) if FIGURES.exists() else {}
    FIGURES.write_text(json.dumps({**stored, agent: figures}, indent=1) + "\n", "utf-8")
    return figures


def searches(report: Report) -> None:
    for agent, games in SEARCHES.items():
        for name, value in measured(report, agent, games).items():
            report.note(f"{agent}, {name}", value)


def best(report: Report) -> None:
    figures = measured(report, "best", 200)
    report.at_least("score of best", figures["score"], 550_000)
    report.at_least("its share of games with 32768", figures["reach_32768"], 0.6)
    report.at_least("its moves/s on one core", figures["moves_per_second"], 1000)
    report.at_most("its GB of memory", figures["gigabytes"], 2)
    models = files("movewise") / "games/g2048/models"
    report.at_most("MB of 2048's models", sum(len(file.read_bytes()) for file in models.iterdir()) / 1e6, 30)


if __name__ == "__main__":
    run_parts(__doc__, training, agents, hour, searches, best)
