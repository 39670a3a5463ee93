"""What a new process must not import. Each check needs a process of its own."""

import subprocess
import sys

RULES = """
import importlib, pkgutil, movewise.games
for game in pkgutil.iter_modules(movewise.games.__path__, "movewise.games."):
    for module in pkgutil.iter_modules(importlib.import_module(game.name).__path__, game.name + "."):
        if not module.name.endswith(".recipes"):
            importlib.import_module(module.name)
"""
ADVICE = """
from movewise.cli.main import app
for agent in ("net", "best"):
    app(["advise", "tetris", "--board", "###..#....", "--piece=T", "--agent", agent], standalone_mode=False)
app(["advise", "modern-tetris", "--board", "###..#....", "--piece=T", "--next=IO"], standalone_mode=False)
for agent in ("ntuple", "best"):
    app(["advise", "2048", "--board", "2 4 0 0" + " / 0 0 0 0" * 3, "--agent", agent], standalone_mode=False)
for agent in ("net", "net-points", "best"):
    app(["advise", "doudizhu", "--hand=3444555678TJQAA2B", "--role=up", "--history=3,4", "--agent", agent],
        standalone_mode=False)
for agent in ("net", "best"):
    app(["advise", "guandan", "--hand=S3 C3 S4 SB", "--level=2", "--agent", agent], standalone_mode=False)
from movewise.extend import PlainGame
"""


def modules_after(program):
    """The modules that a new process has imported once it has run `program`."""
    command = [sys.executable, "-c", f"{program}\nimport sys; print(*sys.modules)"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_game_without_its_recipes_imports_no_learner():
    modules = modules_after(RULES)
    assert {"movewise.games.tetris.rules", "movewise.games.guandan.past"} <= set(modules)
    assert [
        name for name in modules if name.startswith(("movewise.learn", "torch")) or ".recipes" in name
    ] == []


def test_the_shipped_agents_and_a_users_own_game_play_without_pytorch():
    modules = modules_after(ADVICE)
    assert "movewise.games.tetris.recipes.survival.native" in modules
    assert "torch" not in modules
