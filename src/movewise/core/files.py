"""Writing files so that a crash or a full disk leaves either the old content or the new."""

import contextlib
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from movewise.core.errors import UserError, quote

PARTIAL_SUFFIX = ".partial"
# What Windows allows in a folder's name, and what cannot be taken for a path or an agent's options.
_BAD_NAME = re.compile(
    r'[<>:："/\\|?*\x00-\x1f]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)


def check_folder_name(name: str) -> None:
    """Refuse a name that could not be one folder on every system."""
    if not name or _BAD_NAME.search(name) or not name.isprintable() or len(name.encode()) > 120:
        raise UserError(
            f'{quote(name)} cannot name a folder. Keep it short, and leave out < > : " / \\ | ? *'
        )


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the name `path` only once all of it is on the disk."""
    partial = path.with_name(f"{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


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


def _replace(source: Path, target: Path) -> None:
    for _ in range(40):
        try:
            source.replace(target)
        except PermissionError:  # Windows, while a reader or a virus scanner holds the target
            time.sleep(0.05)
        else:
            return
    source.replace(target)
