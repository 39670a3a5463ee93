"""What tests share: running the command, and positions from real games."""

import contextlib
import io
import json
import os
import subprocess
import sys
from unittest import mock

import numpy as np

import movewise
from movewise.cli.main import main
from movewise.core.randomness import draw_many

COMMAND = [sys.executable, "-m", "movewise"]
TINY = {"games": 16, "horizon": 8, "minibatch": 64, "width": 8, "head_width": 8}  # settings of `ppo`
SET_TINY = [word for key, value in TINY.items() for word in ("--set", f"{key}={value}")]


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


def cli_here(*arguments):
    """Run the command in this process, which is much quicker."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["movewise", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stopped:
            code = stopped.code
    return subprocess.CompletedProcess(arguments, code, out.getvalue(), err.getvalue())


def refusal(*arguments, run=cli_here):
    """The one message of a command that must exit with 2."""
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    message, *others = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert not others, done.stderr
    return message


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


def train_tiny(**arguments):
    """A DouDizhu run that takes a moment."""
    if "resume" not in arguments:
        arguments["settings"] = {**TINY, **arguments.get("settings", {})}
    return movewise.train("doudizhu", **{"steps": 256, "threads": 1, **arguments})


def metric(evaluation, name, opponent=0):
    return evaluation.results[opponent].metrics[name]
