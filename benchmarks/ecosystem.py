"""The environments' and the app's speeds. `tetris` needs the package tetris-gymnasium, in any Python."""

import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import gymnasium
import numpy as np
from harness import COMMAND, Report, run_parts

# Its grouped actions are placements. It needs an older Gymnasium than ours, so it runs in its own process.
THEIRS = """
import time, gymnasium, numpy as np
from tetris_gymnasium.envs import Tetris
from tetris_gymnasium.wrappers.grouped import GroupedActionsObservations
env, chance = GroupedActionsObservations(gymnasium.make("tetris_gymnasium/Tetris")), np.random.default_rng(0)
info, steps, start = env.reset(seed=0)[1], 0, time.perf_counter()
while time.perf_counter() - start < 4:
    *_, over, _, info = env.step(chance.choice(np.flatnonzero(info["action_mask"])))
    info, steps = env.reset()[1] if over else info, steps + 1
print(steps / (time.perf_counter() - start))
"""


def vector_speed(name: str, games: int = 2048, rounds: int = 1500) -> float:
    """Random legal actions, with observations and masks. Choosing the actions is not timed."""
    env, chance, spent = (
        gymnasium.make_vec(f"movewise.gym:movewise/{name}-v0", games),
        np.random.default_rng(0),
        [],
    )
    masks = env.reset(seed=0)[1]["action_mask"]
    for _ in range(rounds + 1):
        actions, start = (
            (masks * (1 + chance.random(masks.shape, np.float32))).argmax(axis=1),
            time.perf_counter(),
        )
        masks = env.step(actions)[4]["action_mask"]
        spent.append(time.perf_counter() - start)
    return games * rounds / sum(spent[1:])


def g2048(report: Report) -> None:
    report.at_least("2048 steps/s", vector_speed("2048"), 2_000_000)


def tetris(report: Report) -> None:
    python = report.options.python or sys.executable
    theirs = float(
        subprocess.run([python, "-c", THEIRS], check=True, stdout=subprocess.PIPE).stdout.split()[-1]
    )
    report.note("Tetris placements/s", ours := vector_speed("Tetris"))
    report.note("Tetris-Gymnasium's", theirs)
    report.at_least("times Tetris-Gymnasium", ours / theirs, 1000)


def app(report: Report) -> None:
    def play(game: str) -> list[float]:
        """The time of each answer in a whole game between copies of `net`."""
        connection, times = HTTPConnection(address), []
        path, body = "/api/tables", {"game": game, "players": ["net"]}
        while True:
            start = time.perf_counter()
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            table = json.load(connection.getresponse())
            times.append(1000 * (time.perf_counter() - start))
            if not table["running"]:
                return times
            path, body = f"/api/tables/{table['id']}/step" if "id" in table else path, {}

    with subprocess.Popen(
        [*COMMAND, "ui", "--port", "0", "--no-browser", "--json"], stdout=subprocess.PIPE
    ) as server:
        try:
            address = urlsplit(json.loads(server.stdout.readline())["url"]).netloc
            for game in ("doudizhu", "guandan"):
                play(game)
                times = [each for _ in range(10) for each in play(game)]
                report.note(f"{game}, median ms for a move", statistics.median(times))
                report.at_most(f"{game}, longest", max(times), 100)
            with ThreadPoolExecutor(50) as pool:
                busy = [each for times in pool.map(play, ["doudizhu"] * 50) for each in times]
            report.note("median ms with 50 tables that never pause", statistics.median(busy))
        finally:
            server.terminate()


if __name__ == "__main__":
    run_parts(__doc__, g2048, tetris, app, options={"--python": "one that has tetris-gymnasium"})
