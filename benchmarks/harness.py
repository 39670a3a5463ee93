"""What the benchmarks share: running the real command, and holding a figure against its target."""

import json
import subprocess
import sys
import time

import psutil

COMMAND = [sys.executable, "-m", "movewise"]


def movewise_json(*arguments: object) -> dict:
    """Run a command with `--json`. Its answer gains `peak_bytes`, the most memory it was seen to hold."""
    process = psutil.Popen([*COMMAND, *map(str, arguments), "--json"], stdout=subprocess.PIPE)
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


class Report:
    """Prints a line for each figure. `finish` exits with 1 if any target was missed."""

    def __init__(self) -> None:
        self.missed = 0

    def at_least(self, name: str, figure: float | dict, target: float) -> None:
        self._line(name, figure, _mean(figure) >= target, f"at least {target:,}")

    def at_most(self, name: str, figure: float | dict, target: float) -> None:
        self._line(name, figure, _mean(figure) <= target, f"at most {target:,}")

    def note(self, name: str, figure: float | dict) -> None:
        print(f"       {name}: {_show(figure)}", flush=True)

    def finish(self) -> None:
        sys.exit(1 if self.missed else 0)

    def _line(self, name: str, figure: float | dict, met: bool, target: str) -> None:
        self.missed += not met
        print(f"{'met   ' if met else 'MISSED'} {name}: {_show(figure)}; target {target}", flush=True)


def _mean(figure: float | dict) -> float:
    return figure["mean"] if isinstance(figure, dict) else figure


def _show(figure: float | dict) -> str:
    if isinstance(figure, dict):
        return f"{_show(figure['mean'])} ({_show(figure['low'])} to {_show(figure['high'])})"
    return f"{figure:,.0f}" if abs(figure) >= 1000 else f"{figure:.4g}"
