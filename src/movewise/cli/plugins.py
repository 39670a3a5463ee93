"""The flag `--plugin`, which every command takes."""

import contextlib
import functools
import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option


def _load(files: list[str] | None) -> list[str] | None:
    if files:
        from movewise.api.plugins import load_plugin

        with contextlib.redirect_stdout(sys.stderr):  # what a plugin prints must not spoil --json
            for file in files:
                load_plugin(file)
    return files


_HELP = "Run this file first, for its games, recipes and agents. Repeatable."
_Plugins = Annotated[
    list[str] | None, Option("--plugin", metavar="FILE.py", help=_HELP, is_eager=True, callback=_load)
]


def with_plugins(command: Callable[..., None]) -> Callable[..., None]:
    """The command with the flag. The files are loaded before any other argument is read."""

    @functools.wraps(command)
    def run(*, plugin: object, **arguments: Any) -> None:
        try:
            command(**arguments)
        except Exception as error:
            from movewise.api.userfiles import as_fault

            if (fault := as_fault(error)) and fault is not error:
                raise fault from error
            raise

    signature = inspect.signature(command)
    flag = inspect.Parameter("plugin", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_Plugins)
    vars(run)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), flag])
    run.__annotations__ = {**command.__annotations__, "plugin": _Plugins}
    return run
