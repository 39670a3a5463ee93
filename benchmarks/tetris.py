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
    """Whole games would take many hours, so these are cut short, and the mean comes from losses per line.

    A board does not age: each line is as likely as any other to be the last. So the losses are a Poisson
    count, and a whole game's mean is the lines played for each loss.
    """
    games, cap = 64, ("--rule", "max_pieces=125000")
    played = report.evaluate("tetris", "best", "--games", games, "--seed", 2027, *RESEARCH, *cap)
    lines = games * figure(played, "lines")["mean"]
    losses = round(games * (1 - figure(played, "survived")["mean"]))
    report.note(f"best, losses in {lines:,.0f} lines", losses)
    if not losses:  # by the *rule of three*, fewer than three were to be expected
        report.at_least("best, a lower bound on the lines of a whole game", lines / 3, 50_000)
        return
    fewest, most = poisson_interval(losses)
    estimate = {"mean": lines / losses, "low": lines / most, "high": lines / fewest}
    report.at_least("best, lines of a whole game", estimate, 50_000)
    report.note("its pieces/s", speed(played))


def poisson_interval(count: int) -> tuple[float, float]:
    """The 95% interval for the mean of a Poisson count, by Byar's approximation."""
    low, high = (
        n * (1 - 1 / (9 * n) + z / (3 * n**0.5)) ** 3 for n, z in ((count, -1.96), (count + 1, 1.96))
    )
    return low, high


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
    _network(report, "dqn", 320)


def imitate(report: Report) -> None:
    _network(report, "imitate", 330)


def afterstate(report: Report) -> None:
    _network(report, "afterstate", 390)


if __name__ == "__main__":
    shorter = {"--minutes": "train for this long instead of the target's time"}
    parts = published, planner, rules, evolve, shipped, best, tidiness, dqn, imitate, afterstate
    run_parts(__doc__, *parts, options=shorter)
