"""What the child processes that train have in common."""

import os
from typing import IO

# With this in its environment, the command ends a failure with one more line: its message as JSON.
JSON_ERRORS = "MOVEWISE_JSON_ERRORS"


def utf8_environment() -> dict[str, str]:
    """Our environment, for a child that must write UTF-8 whatever the console's encoding is."""
    return {**os.environ, "PYTHONIOENCODING": "utf-8"}


def last_line(log: IO[bytes]) -> str:
    """The last line that such a child wrote. If it failed, that is its error."""
    log.seek(0)
    return log.read().decode("utf-8", errors="replace").strip().rpartition("\n")[2]
