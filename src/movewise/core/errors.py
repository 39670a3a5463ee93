"""The errors that Movewise raises on purpose. Each message names the cause and, where it can, the cure."""

import difflib
from collections.abc import Iterable

from movewise.core.messages import Message


class MovewiseError(Exception):
    """Something went wrong that one message can explain. The command exits with 1."""

    def __init__(self, message: str | Message) -> None:
        super().__init__(str(message))
        #: The code, values and translation, where the error was raised with them.
        self.message = message if isinstance(message, Message) else None


class UserError(MovewiseError, ValueError):
    """A mistake in what was asked for. The command exits with 2."""


class NotationError(UserError):
    """Text that does not spell cards, a board or a move."""


class IllegalError(UserError):
    """A well-spelled move or position that the rules do not allow."""


class TrainingError(MovewiseError):
    """Training cannot go on. The run keeps its last good checkpoint."""


class RuleViolationError(MovewiseError):
    """The referee disagrees with the game's kernels."""


def quote(value: object) -> str:
    """A user's value for a message: on one line, free of control characters, and never very long."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    names = list(known)
    nearest = difflib.get_close_matches(name.lower()[:100], names, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(names)}." if names else " There are none to choose from."
    return UserError(f"Unknown {kind} {quote(name)}.{hint}{choices}")
