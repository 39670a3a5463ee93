"""What the benchmarks share: running the real command, and holding a figure against its target."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-m", "movewise"]


def movewise_json(*arguments: object, **options) -> dict:
    """Run a command with `--json`. Its answer gains `peak_bytes`, the most memory it was seen to hold."""
    process = psutil.Popen([*COMMAND, *map(str, arguments), "--json"], stdout=subprocess.PIPE, **options)
    peak = 0
    while True:
        try:
            peak = max(peak, process.memory_info().rss)
            output, _ = process.communicate(timeout=0.05)
            break
        except subprocess.TimeoutExpired:
            continue
    if process.returncode:
        sys.exit(f"movewise {' '.join(map(str, arguments))} failed")
    return {**json.loads(output), "peak_bytes": peak}


def seconds_of(*arguments: object, **options) -> float:
    """The wall time of a command, start-up included."""
    start = time.perf_counter()
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True, **options)
    return time.perf_counter() - start


def flags(flag: str, **values: object) -> list[str]:
    """A repeated KEY=VALUE flag."""
    return [word for key, value in values.items() for word in (flag, f"{key}={value}")]


def with_options(agent: str, options: Mapping[str, object]) -> str:
    """An agent's name in the form NAME:KEY=VALUE,KEY=VALUE."""
    return f"{agent}:{','.join(f'{key}={value}' for key, value in options.items())}"


def figure(evaluation: dict, metric: str) -> dict:
    return evaluation["results"][0]["metrics"][metric]


def speed(answer: dict) -> float:
    """Moves a second in an evaluation, or steps a second in training."""
    return answer.get("decisions", answer.get("steps")) / answer["seconds"]


def run_parts(
    description: str, *parts: Callable[["Report"], None], options: dict[str, str] | None = None
) -> None:
    """The command line of a benchmark: run the parts that are named, or all. Exits with 1 after a miss."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of: {', '.join(named)}; by default all")
    parser.add_argument("--threads", type=int, default=2, help="for training and for measuring strength")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the runs here")
    for flag, text in (options or {}).items():
        parser.add_argument(flag, help=text)
    given = parser.parse_args()
    if strange := set(given.parts) - set(named):
        parser.error(f"there is no part {min(strange)}")
    with tempfile.TemporaryDirectory() as folder:
        report = Report(given, given.keep or Path(folder))
        for name in given.parts or named:
            named[name](report)
    sys.exit(1 if report.missed else 0)


class Report:
    """Runs commands under the benchmark's options, and prints a line for each figure."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder, self.missed = options, folder, 0

    def train(self, name: str, game: str, *arguments: object) -> dict:
        shared = ["--out", self.folder / name, "--threads", self.options.threads, "--no-eval"]
        return movewise_json("train", game, *shared, *arguments)

    def evaluate(self, game: str, agent: object, *arguments: object) -> dict:
        return movewise_json("eval", game, agent, "--threads", self.options.threads, *arguments)

    def card_games(self) -> list[str]:
        """The game that --game names, or else both card games."""
        return [self.options.game] if self.options.game else ["doudizhu", "guandan"]

    def at_least(self, name: str, figure: float | dict, target: float) -> None:
        self._line(name, figure, _mean(figure) >= target, f"at least {target:,}")

    def at_most(self, name: str, figure: float | dict, target: float) -> None:
        self._line(name, figure, _mean(figure) <= target, f"at most {target:,}")

    def search(self, game: str, deals: int) -> None:
        played = self.evaluate(game, "best", "--vs", "net", "--games", deals)
        for name, value in played["results"][0]["metrics"].items():
            self.note(f"best against net, {deals} deals, {name}", value)
        self.at_least("the low end of that interval of wins", figure(played, "win")["low"], 0.53)

    def note(self, name: str, figure: float | dict) -> None:
        print(f"       {name}: {_show(figure)}", flush=True)

    def within(self, name: str, figure: dict, target: float, share: float) -> None:
        self._line(name, figure, abs(_mean(figure) / target - 1) <= share, f"{target:,} ± {share:.0%}")

    def _line(self, name: str, figure: float | dict, met: bool, target: str) -> None:
        self.missed += not met
        print(f"{'met   ' if met else 'MISSED'} {name}: {_show(figure)}; target {target}", flush=True)


def _mean(figure: float | dict) -> float:
    return figure["mean"] if isinstance(figure, dict) else figure


def _show(figure: float | dict) -> str:
    if isinstance(figure, dict):
        return f"{_show(figure['mean'])} ({_show(figure['low'])} to {_show(figure['high'])})"
    return f"{figure:,.0f}" if abs(figure) >= 1000 else f"{figure:.4g}"
