"""What commands print. Results go to stdout, and progress to stderr. Users' text is never read as markup."""

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TextColumn,
    TimeRemainingColumn,
)
from rich.table import Table
from rich.text import Text

from movewise.core.display import cell

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def console(stderr: bool = False) -> Console:
    """A console that does not squeeze a grid when its output is a file or a pipe."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 200
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def printable(text: str) -> str:
    """Text whose control characters cannot drive the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def say(text: str = "", stderr: bool = False) -> None:
    print(printable(text), file=sys.stderr if stderr else sys.stdout, flush=True)


def print_json(value: Mapping[str, Any]) -> None:
    print(json.dumps(value), flush=True)


def print_grid(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    say(title)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        grid.add_column(Text(printable(header)), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell(value))) for value in row))
    console().print(grid)


def command(*words: object) -> str:
    """A command line that the user can paste, in the way that they started this one, with its plugins."""
    from movewise.api.plugins import plugin_flags

    texts = [*map(str, words), *plugin_flags()]
    quoted = subprocess.list2cmdline(texts) if sys.platform == "win32" else shlex.join(texts)
    return f"{os.environ.get('MOVEWISE_COMMAND', 'movewise')} {quoted}"


@contextlib.contextmanager
def bar_of(*columns: ProgressColumn) -> Iterator[Progress]:
    """A bar, if stderr is a terminal. Meanwhile what a library or a user's agent prints goes to stderr."""
    options: dict[str, Any] = {"transient": True, "refresh_per_second": 2, "disable": not sys.stderr.isatty()}
    with (
        Progress(*columns, console=console(stderr=True), **options) as bar,
        contextlib.redirect_stdout(sys.stderr),
    ):
        yield bar


@contextlib.contextmanager
def counting(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """A bar for a terminal, moved by calls with the amount done and the total."""
    columns = TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with bar_of(*columns) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
