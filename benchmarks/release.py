"""Today's learner beside the first release's, in turns. Run it in a git clone, on a quiet machine.

All parts take about 45 minutes on two cores. `lock` needs the right to trace a child process.
"""

import functools
import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import COMMAND, Report, figure, flags, movewise_json, run_parts, seconds_of, speed
from scipy import stats

from movewise.api.plans import USUAL_BUDGET, fitted_to_budget
from movewise.core.recipe import Learner, RecipeSettings, Setup
from movewise.core.registry import find_game

RELEASE = "8f4ceb7"
ROOT = Path(__file__).parents[1]
DEALS = {"doudizhu": 20_000, "guandan": 5_000}
SEEDS = (1, 2, 3)
TURNS, SECONDS = 3, 8  # of each measurement of speed
RELEASE_SIZES = {"width": 128, "layers": 2, "head_width": 64}
AVX2_ONLY = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt",
}
POSITIONS = {
    "doudizhu": ("--hand", "3444555678TJQAA2B", "--role", "up", "--history", "3, 4"),
    "guandan": ("--hand", "S3 C3 D3 S4 S5 C6 S7 S8 C8 S9 SB", "--level", "2", "--beat", "D4"),
}


@functools.cache
def environment(report: Report, code: str) -> dict[str, str]:
    """That of a command which runs the `release` or `today`'s code."""
    root = ROOT if code == "today" else report.folder / RELEASE
    if not root.exists():
        archive = subprocess.run(
            ["git", "archive", RELEASE, "src"], cwd=ROOT, check=True, capture_output=True
        )
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(root, filter="data")
    # Python must keep its bytecode, as it does for users.
    return {**os.environ, "PYTHONPATH": str(root / "src"), "PYTHONDONTWRITEBYTECODE": ""}


def train(report: Report, code: str, game: str, seconds: float, *arguments: object, **variables: str) -> dict:
    out = report.folder / f"{game}-{code}-{len(list(report.folder.iterdir()))}"
    words = ["train", game, "--minutes", seconds / 60, "--out", out, "--no-eval", "--threads"]
    return movewise_json(
        *words, report.options.threads, *arguments, env=environment(report, code) | variables
    )


def across(values: list[float]) -> dict:
    """The mean of some repeats, with its 95% interval by Student's t."""
    mean = statistics.fmean(values)
    half = stats.t.ppf(0.975, len(values) - 1) * statistics.stdev(values) / len(values) ** 0.5
    return {"mean": mean, "low": mean - half, "high": mean + half}


def compare(report: Report, name: str, target: float, one, other) -> None:
    """Measure two speeds in turns, and hold the first over the second against a target."""
    pairs = [(speed(one()), speed(other())) for _ in range(TURNS)]
    for side, speeds in zip(name.split(": ")[1].split(" over "), zip(*pairs, strict=True), strict=True):
        report.note(f"{name.split(': ')[0]}, decisions/s, {side}", across(list(speeds)))
    report.at_least(name, across([first / second for first, second in pairs]), target)


def strength(report: Report) -> None:
    for game, deals in DEALS.items():
        wins = []
        for seed in SEEDS:
            old, new = (
                train(report, code, game, seconds, "--seed", seed)
                for code, seconds in (("release", 120), ("today", 40))
            )
            played = report.evaluate(game, new["run"], "--vs", old["run"], "--games", deals, "--seed", seed)
            report.note(
                f"{game}, seed {seed}, {new['steps']:,} steps against {old['steps']:,}", figure(played, "win")
            )
            wins.append(figure(played, "win")["mean"])
        report.at_least(f"{game}, 40 seconds against the release's 2 minutes", across(wins), 0.495)


def decisions(report: Report) -> None:
    for game in DEALS:
        for name, precision, variables, target in (
            ("", "auto", {}, 2),
            (", AVX2", "float32", AVX2_ONLY, 1.8),
        ):
            shared = flags("--set", precision=precision, **RELEASE_SIZES)
            today, release = (
                functools.partial(train, report, code, game, SECONDS, *shared, *own, **variables)
                for code, own in (("today", flags("--set", gate="false")), ("release", []))
            )
            compare(report, f"{game}{name}: today over the release", target, today, release)


def attention(report: Report) -> None:
    """A short run has a smaller network than the release's, so both sizes are compared."""
    today, release = (
        functools.partial(train, report, code, "doudizhu", 30, "--recipe", "attention")
        for code in ("today", "release")
    )
    equal = functools.partial(today, *flags("--set", width=128, splits=100))
    compare(report, "attention: today over the release", 4, today, release)
    compare(report, "attention at equal size: today over the release", 4, equal, release)


def memory(report: Report) -> None:
    for game in DEALS:
        trained = train(report, "today", game, 120)
        report.at_most(f"{game}, GB in the default run", trained["peak_bytes"] / 1e9, 0.8)
        report.note(f"{game}, its decisions/s", speed(trained))
        played = report.evaluate(game, trained["run"], "--vs", "net-1", "--games", DEALS[game])
        report.note(f"{game}, its wins against net-1", figure(played, "win"))


def usual_settings(game: str) -> RecipeSettings:
    """Those of the default run on two cores. A shorter run would get other defaults."""
    return fitted_to_budget(find_game(game).recipes["ppo"].settings(), USUAL_BUDGET, 2)


def threads(report: Report, turns: int = 25) -> None:
    """A shared machine's speed drifts, so the learners take many short turns in this one process.

    Two learners of one thread each never wait for each other. They show what the two cores can give.
    """
    for game in DEALS:
        spec = find_game(game)
        recipe, settings = spec.recipes["ppo"], usual_settings(game)
        one, other, two = (recipe.build(Setup(spec.make(), settings, 0, n, n, "cpu")) for n in (1, 1, 2))
        for learner in (one, other, two):
            learner.warm_up()
            steps_a_second(learner, batches=8)
        speeds = []
        with ThreadPoolExecutor(2) as pool:
            for _ in range(turns):
                speeds.append(
                    (steps_a_second(one), steps_a_second(two), sum(pool.map(steps_a_second, (one, other))))
                )
        report.at_least(
            f"{game}, two threads over one", across([team / alone for alone, team, _ in speeds]), 1.85
        )
        report.note("two separate learners over one", across([apart / alone for alone, _, apart in speeds]))


def steps_a_second(learner: Learner, batches: int = 1) -> float:
    start = time.perf_counter()
    return sum(learner.advance(0.3, 1 << 40).steps for _ in range(batches)) / (time.perf_counter() - start)


def lock(report: Report, rate: int = 500) -> None:
    """py-spy looks at one worker so many times a second, and keeps the looks at which it holds the lock."""
    for game in DEALS:
        samples, out = report.folder / f"{game}-lock.txt", report.folder / f"{game}-lock"
        spy = [
            Path(sys.executable).with_name("py-spy"),
            "record",
            "--nonblocking",
            "--gil",
            "--rate",
            rate,
            "--format",
            "raw",
        ]
        run = ["train", game, "--minutes", 0.25, "--threads", 1, "--out", out, "--no-eval"]
        defaults = usual_settings(game).model_dump()
        words = [*spy, "--output", samples, "--", *COMMAND, *run, *flags("--set", **defaults)]
        subprocess.run(
            list(map(str, words)), capture_output=True, env=environment(report, "today"), check=False
        )
        stacks = [line.rsplit(" ", 1) for line in samples.read_text("utf-8").splitlines()]
        held = sum(int(count) for stack, count in stacks if "iterate (" in stack)
        looks = rate * json.loads((out / "checkpoint.json").read_text("utf-8"))["latest"]["seconds"]
        assert held, "py-spy never found the worker"
        low, high = stats.binomtest(held, round(looks)).proportion_ci()
        report.at_most(
            f"{game}, share of time with the lock", {"mean": held / looks, "low": low, "high": high}, 0.1
        )


def cold_start(report: Report) -> None:
    for game, position in POSITIONS.items():
        for agent in ("net", "best"):
            words = ["advise", game, *position, "--agent", agent]
            _, *pairs = (  # the first turn compiles
                [seconds_of(*words, env=environment(report, code)) for code in ("today", "release")]
                for _ in range(1 + TURNS)
            )
            for code, times in zip(("today", "the release"), zip(*pairs, strict=True), strict=True):
                report.note(f"{game}, seconds for advice from {agent}, {code}", across(list(times)))
            report.at_most("today over the release", across([new / old for new, old in pairs]), 0.5)


if __name__ == "__main__":
    run_parts(__doc__, strength, decisions, attention, memory, threads, lock, cold_start)
