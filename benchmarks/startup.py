"""How soon the command answers. All parts take about two minutes."""

import json
import os
import statistics
import subprocess
import time

from harness import COMMAND, Report, run_parts, seconds_of

import movewise


def usage(report: Report) -> None:
    report.at_most("seconds for --help", statistics.median(seconds_of("--help") for _ in range(7)), 0.5)


def compiling(report: Report) -> None:
    """A first run against a second, of all that training, playing and advice compile."""
    for game in (entry["name"] for entry in movewise.catalog()["games"]):
        empty = {**os.environ, "NUMBA_CACHE_DIR": str(report.folder / f"cache-{game}")}
        first, second = (
            seconds_of(
                "train", game, "--steps", 1, "--no-eval", "--out", report.folder / f"{game}-{i}", env=empty
            )
            for i in range(2)
        )
        report.at_most(f"seconds to compile {game}", first - second, 30)


def advice(report: Report) -> None:
    line = json.dumps({"hand": "3455667789TJQKAA2", "role": "down", "history": ["44"]}).encode() + b"\n"
    command, times = [*COMMAND, "advise", "doudizhu", "--agent", "net", "--stdin"], []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for _ in range(1001):
            start = time.perf_counter()
            process.stdin.write(line)
            assert json.loads(process.stdout.readline())["moves"]
            times.append(time.perf_counter() - start)
    report.at_most("ms for advice from net, there and back", 1000 * statistics.mean(times[1:]), 3)


def searching(report: Report) -> None:
    """The moves of `best`, asked one at a time as at a table."""
    for name in ("doudizhu", "guandan"):
        game, times = movewise.make_game(name), []
        agent, states = movewise.load_agent(game, "best"), game.reset(movewise.game_keys(0, "report", 0, 6))
        agent.warm_up(game.turn(states))
        for row in range(len(states)):
            while not states["status"][row]:
                start = time.perf_counter()
                move = movewise.choose(agent, game.turn(states, [row]))
                times.append(time.perf_counter() - start)
                game.step(states, move, [row])
        report.note(f"{name}, seconds for a move", statistics.mean(times))
        report.at_most(f"{name}, seconds for the slowest of {len(times)} moves", max(times), 0.3)


if __name__ == "__main__":
    run_parts(__doc__, usage, compiling, advice, searching)
