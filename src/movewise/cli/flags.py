"""Arguments and flags that several commands share."""

import contextlib
import logging
import sys
from collections.abc import Iterable
from typing import Annotated

from typer import Argument, Context, Option

from movewise.core.machine import thread_count


def _named_game(game: str | None) -> str | None:
    """Only the command line may name a game by its file: a name in a record or a request never runs code."""
    if game and game.lower().endswith(".py"):
        from movewise.api.plugins import load_game

        with contextlib.redirect_stdout(sys.stderr):
            return load_game(game)
    return game


def unused(context: Context, names: Iterable[str], when: str) -> None:
    """Warn of each of these flags that the user gave. `when` completes "it has no effect ..."."""
    for name in names:
        if (source := context.get_parameter_source(name)) and source.name == "COMMANDLINE":
            _warn(name, when)


def _unused_threads(threads: int | None) -> None:
    if threads is not None:
        thread_count(threads)
        _warn("threads", "on this command")


def _unused_seed(seed: int | None) -> None:
    if seed is not None:
        _warn("seed", "on this command")


def _warn(name: str, when: str) -> None:
    logging.getLogger("movewise").warning(f"--{name} has no effect {when}.")


GameName = Annotated[
    str, Argument(metavar="GAME", help="One that `list` names, or your FILE.py.", callback=_named_game)
]
AnyGame = Annotated[
    str | None, Argument(metavar="[GAME]", help="One game; by default all.", callback=_named_game)
]
Ray = Annotated[str | None, Option("--ray", metavar="ADDRESS|local", help="Run on a Ray cluster.")]
Workers = Annotated[
    int | None, Option("--workers", help="By default one a thread, or one a CPU of the cluster.")
]
Seed = Annotated[int, Option("--seed", help="The same seed gives the same games.")]
Threads = Annotated[int | None, Option("--threads", help="By default, the cores this process may use.")]
# Scripts may pass --seed and --threads to commands that have no use for them.
UnusedSeed = Annotated[int | None, Option("--seed", help="Has no effect here.", callback=_unused_seed)]
UnusedThreads = Annotated[
    int | None, Option("--threads", help="Has no effect here.", callback=_unused_threads)
]
Rules = Annotated[list[str] | None, Option("--rule", metavar="KEY=VALUE", help="Change a rule. Repeatable.")]
ReportLanguage = Annotated[str, Option("--lang", metavar="en|zh", help="Of the page, plots and tables.")]
ReportTitle = Annotated[str | None, Option("--title", help="For the page, and above each plot.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]

AGENT_HELP = (
    "A built-in name, a run, a model file or FILE.py:CLASS. Options follow a colon: runs/a:checkpoint=best"
)


def pairs(texts: list[str] | None, kind: str = "rule") -> dict[str, str]:
    """The values of a repeated KEY=VALUE flag."""
    from movewise.core.settings import read_pairs

    return read_pairs(texts or [], kind)
