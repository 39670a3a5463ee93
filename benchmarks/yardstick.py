"""The card games' `net` and `best` against `net-1`, the first release's network. It takes 40 core-minutes.

No model or option was chosen on the deals of this seed.
"""

from harness import Report, figure, run_parts
from search import Timed

import movewise
from movewise.core.registry import find_game

SEED = 2027
# By agent and game: the deals to play, and the share of them to win.
TARGETS = {
    "net": {"doudizhu": (20_000, 0.54), "guandan": (5_000, 0.58)},
    "best": {"doudizhu": (2_000, 0.60), "guandan": (1_000, 0.65)},
}


def play(report: Report, game: str, name: str, agent: movewise.Agent | str) -> None:
    deals, target = TARGETS[name][game]
    seed = int(report.options.seed or SEED)
    played = movewise.evaluate(game, agent, vs="net-1", games=deals, seed=seed, threads=1).to_json()
    report.at_least(f"{game}, {name} against net-1, wins in {deals:,} deals", figure(played, "win"), target)
    for metric, value in played["results"][0]["metrics"].items():
        if metric != "win":
            report.note(metric, value)


def net(report: Report) -> None:
    for game in report.card_games():
        play(report, game, "net", "net")


def best(report: Report) -> None:
    """Times are seconds of the CPU, so other work on the machine changes them little."""
    for game in report.card_games():
        timed = Timed(movewise.load_agent(find_game(game).make_for_eval({}), "best"))
        play(report, game, "best", timed)
        timed.report_times(report)


if __name__ == "__main__":
    run_parts(__doc__, net, best, options={"--game": "only this game", "--seed": "of the deals"})
