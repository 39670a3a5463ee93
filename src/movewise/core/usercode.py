"""Calling the code that users write. A fault in it becomes one message with its file and line."""

import traceback
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from movewise.core.errors import MovewiseError, UserError
from movewise.core.messages import Message, Phrase

Result = TypeVar("Result")

_FAULT = Phrase(
    "plugin_fault", "{file}, line {line}, in {name}: {cause}", "{file} 第 {line} 行（{name}）：{cause}"
)


class PluginError(UserError):
    """A user's own code failed, or gave something that cannot be used."""


def call(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a user's function."""
    try:
        return function(*arguments)
    except (PluginError, MemoryError):
        raise
    except Exception as error:
        raise blamed(error, [function.__code__.co_filename]) or fault(function, cause_of(error)) from error


def fault(function: Callable[..., Any], cause: Message | str) -> PluginError:
    """The error for what a user's function returned. It points at the line that defines the function."""
    code = function.__code__
    return fault_at(code.co_filename, code.co_firstlineno, code.co_name, cause)


def fault_at(file: str, line: int | None, name: str, cause: Message | str) -> PluginError:
    return PluginError(_FAULT(file=file, line=line, name=name.replace("<module>", "the file"), cause=cause))


def blamed(error: BaseException, files: Collection[str]) -> PluginError | None:
    """The error at the last line of these files that it passed through, if there is one."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    return (
        fault_at(frames[-1].filename, frames[-1].lineno, frames[-1].name, cause_of(error)) if frames else None
    )


def cause_of(error: BaseException) -> Message | str:
    """An exception as a sentence on one line."""
    if isinstance(error, MovewiseError):
        return error.message or str(error)
    return f"{type(error).__name__}: {' '.join(str(error).split())}".rstrip(".: ") + "."
