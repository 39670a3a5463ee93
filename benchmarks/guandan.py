"""Guandan's targets. The parts that play `ai4` need --bot; docs/contest.md says where it comes from."""

import contextlib
import subprocess
import sys
from pathlib import Path

from harness import Report, figure, flags, movewise_json, run_parts, speed

import movewise


def against_bot(report: Report, agent: str, games: int, **rules: object) -> dict:
    """Seats two copies of the outside bot, which connects to the contest's port by itself."""
    if not report.options.bot:
        sys.exit("This part needs --bot FILE.py")
    script = Path(report.options.bot).resolve()
    with contextlib.ExitStack() as stack:

        def start_bots(_url: str) -> None:
            for _ in range(2):
                process = subprocess.Popen(
                    [sys.executable, script], cwd=script.parent, stdout=subprocess.DEVNULL
                )
                stack.callback(process.kill)

        hosted = movewise.serve(
            "guandan", [agent, "outside"], games=games, rules=rules, on_listening=start_bots
        )
    if hosted.error:
        sys.exit(f"{hosted.error} {hosted.games} deals were finished.")
    return figure(hosted.to_json(), "win")


def rules(report: Report) -> None:
    played = movewise_json("eval", "guandan", "random", "--vs", "random", "--threads", 1, "--games", 20_000)
    report.at_least("random moves/s", speed(played), 1_200_000)


def training(report: Report) -> None:
    trained = report.train("default", "guandan")
    report.at_least("decisions/s in training", speed(trained), 28_000)
    report.at_most("GB in training", trained["peak_bytes"] / 1e9, 2)
    won = figure(report.evaluate("guandan", trained["run"], "--vs", "rule"), "win")
    report.at_least("two minutes, against rule", won, 0.62)


def recipes(report: Report) -> None:
    """Which should be the default. Run it after `training`."""
    rival = report.train("rival", "guandan", "--recipe", "two-stage")
    report.note("decisions/s of two-stage", speed(rival))
    played = report.evaluate("guandan", report.folder / "default", "--vs", rival["run"], "--games", 2000)
    report.note("two minutes of ppo against two of two-stage", figure(played, "win"))


def baselines(report: Report) -> None:
    report.at_most("random against the bot", against_bot(report, "random", 25, level=2), 0.1)
    report.at_least("rule against the bot", against_bot(report, "rule", 300, level=2), 0.40)


def ten_minutes(report: Report) -> None:
    run = report.train("ten-minutes", "guandan", "--minutes", report.options.minutes or 10)["run"]
    report.at_least("the default recipe against the bot", against_bot(report, run, 1000, level=2), 0.72)


def _against_rule(report: Report, agent: str) -> None:
    report.note("deals against rule", figure(report.evaluate("guandan", agent, "--vs", "rule"), "win"))
    matches = report.evaluate("guandan", agent, "--vs", "rule", "--games", 200, *flags("--rule", match=True))
    report.note("matches against rule", figure(matches, "win"))


def _train_two_stage(report: Report) -> str:
    minutes = report.options.minutes or 20
    trained = report.train("two-stage", "guandan", "--recipe", "two-stage", "--minutes", minutes)
    report.note("deals played in training", trained["games"])
    return trained["run"]


def two_stage(report: Report) -> None:
    run = report.options.agent or _train_two_stage(report)
    _against_rule(report, run)
    report.at_least("two-stage against the bot", against_bot(report, run, 500, level=2), 0.65)


def shipped(report: Report) -> None:
    _against_rule(report, "net")
    report.at_least("net against the bot, 2,000 deals", against_bot(report, "net", 2000, level=2), 0.782)


def matches(report: Report) -> None:
    report.at_least(
        "net against the bot, 100 matches from each side", against_bot(report, "net", 100, match=True), 0.92
    )


def search(report: Report) -> None:
    report.search("guandan", 2400)


if __name__ == "__main__":
    extra = {
        "--bot": "the outside bot's client script",
        "--minutes": "train for this long instead",
        "--agent": "measure this model of `two-stage`, and train none",
    }
    parts = rules, training, recipes, baselines, ten_minutes, two_stage, shipped, matches, search
    run_parts(__doc__, *parts, options=extra)
