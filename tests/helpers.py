"""What tests share: running the command, and positions from real games."""

import json
import os
import subprocess
import sys

import numpy as np

import movewise
from movewise.core.randomness import draw_many

COMMAND = [sys.executable, "-m", "movewise"]


def cli(*arguments, stdin=b"", cwd=None):
    """Run the real command in a new process."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=data,
        capture_output=True,
        cwd=cwd,
        env=environment,
        timeout=600,
    )
    return subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())


def cli_json(*arguments, **options):
    done = cli(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def running_states(game, games=16, plies=40, agent="random", seed=0):
    """The state before each of the first `plies` moves of some games."""
    player = movewise.load_agent(game, agent)
    states, seen = game.reset(movewise.game_keys(seed, "train", 0, games)), []
    for ply in range(plies):
        if len(rows := np.flatnonzero(states["status"] == 0)):
            seen.append(states.take(rows))
            turn = game.turn(states, rows, draw_many(np.uint64(seed), ply * games, len(rows)))
            game.apply(states, rows, movewise.choose(player, turn))
    return np.concatenate(seen, dtype=states.dtype)


def metric(evaluation, name, opponent=0):
    return evaluation.results[opponent].metrics[name]
