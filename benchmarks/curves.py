"""Strength against minutes of one core. Each point is a run of its own, with the recipe's defaults.

Prints a line for each, and with --json FILE updates that file, from which `scripts/chart.py` draws.
Its shipped models and other players are copied from docs/results.md.
"""

import json
from collections.abc import Callable
from pathlib import Path

from douzero_table import play_rlcard
from guandan import against_bot
from harness import Report, figure, run_parts
from tetris import RESEARCH


def _curve(
    report: Report, game: str, recipe: str, minutes: list[float], measure: Callable[[str], dict]
) -> None:
    report.options.threads = 1
    for budget in map(float, report.options.minutes.split(",")) if report.options.minutes else minutes:
        run = report.train(f"{game}-{budget:g}", game, "--recipe", recipe, "--minutes", budget)["run"]
        strength = measure(run)
        report.note(f"{game} after {budget:g} minutes", strength)
        if report.options.json:
            _keep(Path(report.options.json), game, {"minutes": budget, **strength})


def _keep(file: Path, game: str, point: dict) -> None:
    curves = json.loads(file.read_text("utf-8"))
    points = [each for each in curves[game]["runs"] if each["minutes"] != point["minutes"]]
    points.append({key: round(point[key], 3) for key in ("minutes", "mean", "low", "high")})
    curves[game]["runs"] = sorted(points, key=lambda each: each["minutes"])
    file.write_text(json.dumps(curves, indent=1, ensure_ascii=False) + "\n", "utf-8")


def doudizhu(report: Report) -> None:
    _curve(report, "doudizhu", "ppo", [0.5, 2, 10], lambda run: play_rlcard(run)["win"])


def guandan(report: Report) -> None:
    _curve(report, "guandan", "ppo", [0.5, 2, 10], lambda run: against_bot(report, run, 500, level=2))


def tetris(report: Report) -> None:
    def lines(run: str) -> dict:
        return figure(report.evaluate("tetris", run, "--games", 100, *RESEARCH), "lines")

    _curve(report, "tetris", "survival", [0.5, 1.5], lines)


def g2048(report: Report) -> None:
    def score(run: str) -> dict:
        return figure(report.evaluate("2048", run, "--games", 1000), "score")

    _curve(report, "2048", "ntuple", [0.5, 2, 5], score)


if __name__ == "__main__":
    extra = {
        "--bot": "Guandan's outside bot",
        "--minutes": "other budgets, as 1,2,4",
        "--json": "the file to update",
    }
    run_parts(__doc__, doudizhu, guandan, tetris, g2048, options=extra)
