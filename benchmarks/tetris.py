"""Tetris's targets. All parts take about an hour on two cores."""

from harness import Report, figure, flags, movewise_json, run_parts, speed

RESEARCH = flags("--rule", height=10, topout="overflow", preview=0, max_pieces=0)
SHORT = flags("--rule", max_pieces=1000)


def published(report: Report) -> None:
    for agent, paper in (("bcts", 3800), ("dt10", 5000), ("dt20", 4300)):
        lines = figure(report.evaluate("tetris", agent, "--games", 2000, *RESEARCH), "lines")
        report.within(f"{agent}, lines on 10 by 10", lines, paper, 0.1)
    report.note(
        "dellacherie", figure(report.evaluate("tetris", "dellacherie", "--games", 2000, *RESEARCH), "lines")
    )


def planner(report: Report) -> None:
    for lookahead, target in ((0, 370), (1, 390)):
        evaluation = report.evaluate("tetris", f"planner:lookahead={lookahead}", "--games", 200, *SHORT)
        report.at_least(f"planner, lookahead {lookahead}", figure(evaluation, "lines"), target)
        report.note("survived", figure(evaluation, "survived"))


def rules(report: Report) -> None:
    report.at_least(
        "pieces/s for dt10", speed(movewise_json("eval", "tetris", "dt10", "--threads", 1)), 500_000
    )


def evolve(report: Report) -> None:
    run = report.train("evolve", "tetris", "--minutes", report.options.minutes or 5)["run"]
    report.at_least(
        "evolve", figure(report.evaluate("tetris", run, "--games", 2000, *RESEARCH), "lines"), 4500
    )


def shipped(report: Report) -> None:
    lines = figure(report.evaluate("tetris", "net", "--games", 100, *RESEARCH), "lines")
    report.at_least("net, without search", lines, 5500)


def best(report: Report) -> None:
    # Whole games would take hours. A cap only lowers the mean.
    played = report.evaluate("tetris", "best", "--games", 20, *RESEARCH, "--rule", "max_pieces=250000")
    report.at_least("best, in games cut short at 100,000 lines", figure(played, "lines"), 50_000)
    report.note("the share of them that were cut short", figure(played, "survived"))


def tidiness(report: Report) -> None:
    """What `best`'s liking for tidy boards costs, on a board so low that games are short."""
    low = *flags("--rule", height=6, topout="overflow", preview=0, max_pieces=0), "--games", 600, "--seed", 11
    plain, tidy = (
        figure(report.evaluate("tetris", agent, *low), "lines")
        for agent in ("net:depth=1,beam=3", "best:danger=0")
    )
    report.note("the same search with safety alone, lines on 10 by 6", plain)
    report.at_least("best", tidy, round(plain["low"]))


def _network(report: Report, recipe: str, target: int) -> None:
    run = report.train(recipe, "tetris", "--recipe", recipe, "--minutes", report.options.minutes or 10)["run"]
    report.at_least(recipe, figure(report.evaluate("tetris", run, "--games", 200, *SHORT), "lines"), target)


def dqn(report: Report) -> None:
    _network(report, "dqn", 250)


def imitate(report: Report) -> None:
    _network(report, "imitate", 330)


def afterstate(report: Report) -> None:
    _network(report, "afterstate", 390)


if __name__ == "__main__":
    shorter = {"--minutes": "train for this long instead of the target's time"}
    parts = published, planner, rules, evolve, shipped, best, tidiness, dqn, imitate, afterstate
    run_parts(__doc__, *parts, options=shorter)
