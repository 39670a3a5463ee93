"""Writing files so that a crash or a full disk leaves either the old content or the new."""

import contextlib
import errno
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from movewise.core.errors import UserError, quote
from movewise.core.messages import Phrase

PARTIAL_SUFFIX = ".partial"
# What Windows allows in a folder's name, and what cannot be taken for a path or an agent's options.
_BAD_NAME = re.compile(
    r'[<>:："/\\|?*\x00-\x1f]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)
_unfinished: set[Path] = set()  # the files that `replacing` is writing now

_BAD_FOLDER_NAME = Phrase(
    "bad_folder_name",
    '{name} cannot name a folder. Keep it short, and leave out < > : " / \\ | ? *',
    '{name} 不能用作文件夹名。请写短一些，并且不要含有 < > : " / \\ | ? *',
)


def check_folder_name(name: str) -> None:
    """Refuse a name that could not be one folder on every system."""
    if not name or _BAD_NAME.search(name) or not name.isprintable() or len(name.encode()) > 120:
        raise UserError(_BAD_FOLDER_NAME(name=quote(name)))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the name `path` only once all of it is on the disk."""
    partial = path.with_name(f"{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    _unfinished.add(partial)
    try:
        with _naming(path):
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(partial, path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
        _unfinished.discard(partial)


@contextlib.contextmanager
def appending(path: Path) -> Iterator[BinaryIO]:
    """A log to add to."""
    with _naming(path), path.open("ab") as file:
        yield file


def remove_unfinished() -> None:
    """Clean up before the process exits in the middle of writing."""
    for partial in list(_unfinished):
        with contextlib.suppress(OSError):
            partial.unlink()


def describe_fault(error: OSError) -> str:
    """What the system refused, and for which file."""
    return f"{error.filename}: {error.strerror}" if error.filename and error.strerror else str(error)


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Like `replacing`, for a file that a user named: one that holds something is never overwritten."""
    if path.exists() and (not path.is_file() or path.stat().st_size):
        raise UserError(f"{path} already exists. Name a new file, or remove that one first.")
    with contextlib.ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(replacing(path))
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}. Name another place.") from None
        yield file


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Put the path into an error. The system names no file when a write finds the disk full."""
    try:
        yield
    except OSError as error:
        nameless = error.filename is None and error.errno in _DISK_FAULTS
        if nameless or str(error.filename).endswith(PARTIAL_SUFFIX):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


def _replace(source: Path, target: Path) -> None:
    for _ in range(40):
        try:
            source.replace(target)
        except PermissionError:  # Windows, while a reader or a virus scanner holds the target
            time.sleep(0.05)
        else:
            return
    source.replace(target)
