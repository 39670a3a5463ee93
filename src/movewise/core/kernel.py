"""The `@kernel` decorator: compiled by Numba, free of the interpreter lock, and cached on disk.

Numba's own cache misses a change in another file, although it inlines that file's code and constants.
So each module's cache folder is named by a hash of its source and of all the Movewise source it imports.
"""

import contextlib
import functools
import hashlib
import inspect
import logging
import os
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching, event
from numba.core.types.misc import unliteral

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (movewise[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` at its first call. Kernels check no bounds: validate before calling one."""
    return _cached(function)


def inline_kernel(function: Function) -> Function:
    """A kernel for hot loops, which is pasted into its callers. Neither it nor a kernel that it calls may
    create or return an array.

    In exchange it does not count references to the arrays that it is given, which costs more than a small
    kernel's own work.
    """
    return _cached(function, forceinline=True, _nrt=False)


def _cached(function: Function, **options: bool) -> Function:
    dispatcher: Any = _compiled(function, **options)
    source = Path(inspect.getfile(function))
    if source.is_file() and dispatcher is not function:  # not typed at a prompt, nor under NUMBA_DISABLE_JIT
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder(source))
        try:
            dispatcher._cache = _Cache(function)
        except (OSError, RuntimeError):  # Numba found no folder that it may write in
            _warn_not_kept()
        finally:
            numba.config.CACHE_DIR = usual
    return cast(Function, dispatcher)


class _OurFolderOnly(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Numba would fall back on `__pycache__`, where a kernel stays after a file that it inlines changes."""

    _locator_classes = caching.CompileResultCacheImpl._locator_classes[:1]  # the one that reads CACHE_DIR


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """The cache only saves time. When it cannot be read or written, the kernel is compiled anyway."""

    _impl_class = _OurFolderOnly

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise almost any error
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except (OSError, EOFError, pickle.UnpicklingError):
            _warn_not_kept()


@functools.cache
def _warn_not_kept() -> None:
    logging.getLogger("movewise").warning(
        f"Cannot write in {cache_root()}, so every start compiles the game again. "
        "Set NUMBA_CACHE_DIR to a folder that has room and may be written."
    )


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
    """The folder that the user named, or the user's cache folder, or under a read-only home the package's."""
    if named := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(named)
    usual = Path(platformdirs.user_cache_dir("movewise", appauthor=False))
    for folder in (usual, _SOURCE_ROOT / "movewise" / "__pycache__" / "kernels"):
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
    return usual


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
            once = "" if _warn_not_kept.cache_info().currsize else " This happens once."
            logging.getLogger("movewise").info(f"Compiling the game for this machine.{once}")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
