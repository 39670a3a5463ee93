"""A run's metrics.jsonl: a row of figures on each line."""

import functools
import io
import json
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from movewise.core.errors import UserError
from movewise.core.text import read_json, read_lines


class Interval(BaseModel, strict=True):
    """An `Estimate` as it is stored."""

    mean: FiniteFloat | None
    low: FiniteFloat | None
    high: FiniteFloat | None


class _Row(BaseModel, strict=True, extra="allow"):
    """What a line must hold. Its other values are the learner's own figures."""

    __pydantic_extra__: dict[str, FiniteFloat] = Field(init=False)

    steps: int
    games: int
    seconds: FiniteFloat
    strength: Interval = Interval(mean=None, low=None, high=None)  # only the row of a check has one


def row_bytes(row: Mapping[str, Any]) -> bytes:
    return json.dumps(row).encode() + b"\n"


def read_rows(path: Path) -> list[dict[str, Any]]:
    """The rows of a file, if it exists. A damaged line is left out with a warning."""
    data = path.read_bytes() if path.exists() else b""
    rows: list[Any] = []
    damaged, number = [], 0
    for number, line in read_lines(io.BufferedReader(io.BytesIO(data))):
        try:
            _Row.model_validate(row := read_json(line) if isinstance(line, str) else None)
            rows.append(row)
        except (UserError, ValidationError):
            damaged.append(number)
    if damaged[-1:] == [number] and not data.endswith(b"\n"):
        damaged.pop()  # the last line is still being written, or a crash cut it short
    if damaged:
        others = f", and {len(damaged) - 1:,} more" if len(damaged) > 1 else ""
        _warn_once(f"Skipping line {damaged[0]} of {path}, which is damaged{others}.")
    return rows


@functools.cache
def _warn_once(message: str) -> None:
    """The app reads a live run's rows again and again."""
    logging.getLogger("movewise").warning(message)
