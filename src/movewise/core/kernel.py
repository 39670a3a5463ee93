"""The `@kernel` decorator: compiled by Numba, free of the interpreter lock, and cached on disk.

Numba's own cache misses a change in another file, although it inlines that file's code and constants.
So each module's cache folder is named by a hash of its source and of all the Movewise source it imports.
"""

import functools
import hashlib
import inspect
import logging
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event
from numba.core.types.misc import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (movewise[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` at its first call. Kernels check no bounds: validate before calling one."""
    return _cached(function)


def inline_kernel(function: Function) -> Function:
    """A kernel for hot loops, which is pasted into its callers. It may not create or return an array.

    In exchange it does not count references to the arrays that it is given, which costs more than a small
    kernel's own work.
    """
    return _cached(function, forceinline=True, _nrt=False)


def _cached(function: Function, **options: bool) -> Function:
    source = Path(inspect.getfile(function))
    if not source.is_file():  # typed at a prompt, so there is nothing to key a cache on
        return _compiled(function, cache=False, **options)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder(source))
    try:
        return _compiled(function, cache=True, **options)
    finally:
        numba.config.CACHE_DIR = usual


def _compiled(function: Function, **options: bool) -> Function:
    """Numba would compile a kernel anew for each constant that another passes to it. Once is enough."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    if typed := getattr(dispatcher, "get_call_template", None):  # absent under NUMBA_DISABLE_JIT
        dispatcher.get_call_template = lambda args, named: typed(tuple(map(unliteral, args)), named)
    return cast(Function, dispatcher)


@functools.cache
def cache_folder(source: Path) -> Path:
    """Where the kernels of one source file are kept."""
    files, waiting = set(), [source]
    while waiting:
        if (file := waiting.pop()) not in files:
            files.add(file)
            waiting += _imported_files(file)
    digest = hashlib.blake2b(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode(), digest_size=8)
    for file in sorted(files):
        digest.update(file.read_bytes())
    return cache_root() / digest.hexdigest()


def cache_root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("movewise", appauthor=False))


@functools.cache
def _imported_files(file: Path) -> list[Path]:
    found = []
    for module, names in _IMPORT.findall(file.read_text("utf-8", errors="replace")):
        base = _SOURCE_ROOT.joinpath(*module.split("."))
        candidates = [base.with_suffix(".py"), *(base / f"{name}.py" for name in re.findall(r"\w+", names))]
        found += [candidate for candidate in candidates if candidate.is_file()]
    return found


class _Announcer(event.Listener):  # type: ignore[misc]
    """Logs one line when compiling starts, since the pause would otherwise look like a hang."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("movewise."):
            self.announced = True
            logging.getLogger("movewise").info("Compiling the game for this machine. This happens once.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
