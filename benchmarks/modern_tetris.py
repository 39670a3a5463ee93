"""Modern Tetris's targets. All parts take about an hour. Each agent gets one core."""

import functools
import shlex
import subprocess
import sys
import time

import numpy as np
from harness import COMMAND, Report, figure, flags, movewise_json, run_parts, speed

import movewise

NAME = "modern-tetris"
GAMES = {0: 10, 0.3: 30}  # by the rate of garbage, which makes games differ more


@functools.cache
def _played(agent: str, garbage: float, games: int) -> dict:
    return movewise_json(
        "eval", NAME, agent, "--games", games, "--threads", 1, *flags("--rule", garbage=garbage)
    )


def _note(report: Report, name: str, played: dict) -> None:
    for metric in ("attack_per_piece", "survived"):
        report.note(f"{name}, garbage {played['rules']['garbage']}, {metric}", figure(played, metric))


def placements(report: Report) -> None:
    """On the boards that `net` builds, whose overhangs are more work than a flat stack."""
    game = movewise.make_game(NAME, {"garbage": 0.3})
    net, states, seen = (
        movewise.load_agent(game, "net"),
        game.reset(movewise.game_keys(0, "train", 0, 200)),
        [],
    )
    for _ in range(200):
        rows = np.flatnonzero(states["status"] == 0)
        seen.append((turn := game.turn(states, rows)).views)
        game.apply(states, rows, movewise.choose(net, turn))
    start = time.perf_counter()
    for views in seen * 10:
        game.legal(views)
    count = 10 * sum(map(len, seen))
    report.at_least("positions/s, with the hold's piece too", count / (time.perf_counter() - start), 100_000)


def default(report: Report) -> None:
    run = report.train("value", NAME, "--minutes", 10, "--seed", 1)["run"]
    report.at_least("ten minutes", figure(_played(run, 0, 100), "attack_per_piece"), 0.45)


def unsearched(report: Report) -> None:
    for agent in ("formula", "net"):
        for garbage in GAMES:
            _note(report, agent, _played(agent, garbage, 100))


def best(report: Report) -> None:
    calm, pressed = (_played("best", *conditions) for conditions in GAMES.items())
    report.at_least("best, attack a piece", figure(calm, "attack_per_piece"), 0.65)
    report.at_least("best, pieces/s", speed(calm), 10)
    report.at_least("best with garbage, survived", figure(pressed, "survived"), 0.95)
    report.note("best with garbage, attack a piece", figure(pressed, "attack_per_piece"))


def beside(report: Report) -> None:
    """Another bot gets the same games, and as long for each piece as `best` took in them.

    The protocol cannot tell a bot of waiting garbage. So with garbage, `best` also plays through it.
    """
    if not report.options.bot:
        print("       beside: skipped, since --bot names no program")
        return
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    own = f"tbp:command={join([*COMMAND, 'bot', NAME, '--tbp', '--agent', 'best'])},wait=0"
    for garbage, games in GAMES.items():
        ours = _played("best", garbage, games)
        wait = 1 / speed(ours)
        theirs = _played(f"tbp:command={report.options.bot},wait={wait:.4f}", garbage, games)
        told = theirs["statistics"]
        report.note("seconds a piece", wait)
        _note(report, told["bot"], theirs)
        report.note("its nodes a move", told.get("nodes_a_move", 0))
        report.at_most(f"of its {theirs['decisions']:,} moves, those we refuse", told["impossible_moves"], 0)
        if garbage:
            _note(report, "best through the protocol", ours := _played(own, garbage, games))
        lead = figure(ours, "attack_per_piece")["low"] - figure(theirs, "attack_per_piece")["high"]
        report.at_least("our low end less its high end", lead, 0)


if __name__ == "__main__":
    other = {"--bot": "a program that speaks the Tetris Bot Protocol, such as Cold Clear 2"}
    run_parts(__doc__, placements, default, unsearched, best, beside, options=other)
