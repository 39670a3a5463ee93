"""DouDizhu's targets. Needs the extra `bench`; all parts take about 45 minutes on two quiet cores."""

import random
import time

from douzero_table import play_rlcard
from harness import Report, figure, movewise_json, run_parts, speed

import movewise
from movewise.games.doudizhu.recipes.stand_in import WithCaller


def compare_bids(report: Report, agent: str, deals: int = 5000, **rules: object) -> None:
    """The agent plays the cards on both sides, so that only the bids differ."""
    rules = {"bidding": True, **rules}
    game = movewise.make_game("doudizhu", rules)
    learned = movewise.load_agent(game, agent)
    rival = WithCaller(movewise.load_agent(game, "rule"), movewise.load_agent(game, agent))
    played = movewise.evaluate("doudizhu", learned, vs=rival, games=deals, rules=rules)
    points = figure(played.to_json(), "points")
    report.note(f"points a game under {rules}, its own bids against rule's", points)
    report.at_least("the low end of that interval", points["low"], 0)


def training(report: Report) -> None:
    trained = report.train("default", "doudizhu")
    report.at_least("decisions/s in training", speed(trained), 35_000)
    report.at_most("GB in training", trained["peak_bytes"] / 1e9, 2)
    report.at_least("two minutes, against RLCard's rule agent", play_rlcard(trained["run"])["win"], 0.84)
    report.note("against rule", figure(report.evaluate("doudizhu", trained["run"], "--vs", "rule"), "win"))
    compare_bids(report, trained["run"])


def agents(report: Report) -> None:
    report.at_least("rule against RLCard's rule agent", play_rlcard("rule")["win"], 0.60)
    for result in report.evaluate("doudizhu", "net")["results"]:
        report.note(f"net against {result['opponent']}", result["metrics"]["win"])


def fifteen_minutes(report: Report) -> None:
    run = report.train("fifteen", "doudizhu", "--minutes", 15)["run"]
    report.at_least("15 minutes, against RLCard's rule agent", play_rlcard(run)["win"], 0.88)


def shipped(report: Report) -> None:
    for agent, metric, target in (("net", "win", 0.904), ("net-points", "points", 2.3)):
        played = play_rlcard(agent, 10_000)
        report.at_least(f"{agent} against RLCard's rule agent, {metric}", played.pop(metric), target)
        report.note(*played.popitem())
        compare_bids(report, agent)


def calls(report: Report) -> None:
    for chosen in ({"auction": "rob", "doubling": True}, {"auction": "rob"}, {"doubling": True}):
        compare_bids(report, "net", 10_000, **chosen)


def search(report: Report) -> None:
    report.search("doudizhu", 800)


def rules(report: Report) -> None:
    command = ["eval", "doudizhu", "random", "--vs", "random", "--threads", 1, "--games"]
    few, many = movewise_json(*command, 20_000), movewise_json(*command, 200_000)
    theirs = open_spiel_speed()
    report.note("moves/s", speed(many))
    report.note("OpenSpiel's moves/s", theirs)
    report.at_least("times OpenSpiel", speed(many) / theirs, 5)
    report.at_most("time for ten times the games", many["seconds"] / few["seconds"], 11)
    report.at_most("memory for ten times the games", many["peak_bytes"] / few["peak_bytes"], 1.05)


def open_spiel_speed(seconds: float = 4.0) -> float:
    """Random play through its Python API. Only the players' moves are counted and timed, not the deal."""
    import pyspiel

    game, chance, moves, spent = pyspiel.load_game("dou_dizhu"), random.Random(0), 0, 0.0
    while spent < seconds:
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(chance.choice(state.legal_actions()))
        start = time.perf_counter()
        while not state.is_terminal():
            state.apply_action(chance.choice(state.legal_actions()))
            moves += 1
        spent += time.perf_counter() - start
    return moves / spent


if __name__ == "__main__":
    run_parts(__doc__, training, agents, fifteen_minutes, shipped, calls, search, rules)
