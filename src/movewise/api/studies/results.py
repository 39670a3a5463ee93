"""The file in which a study keeps what it measured of a run."""

import contextlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from movewise.core.errors import UserError
from movewise.core.text import read_json, read_text
from movewise.learn.metrics import Interval

RESULT = "result.json"


class _Against(BaseModel, strict=True):
    opponent: str | None
    metrics: dict[str, Interval] = Field(min_length=1)


class _Result(BaseModel, strict=True):
    """The parts of the JSON of `eval` that a report reads."""

    games: int
    seed: int
    rules: dict[str, Any]
    results: list[_Against] = Field(min_length=1)


def stored_result(run: Path) -> dict[str, Any] | None:
    """A run's result, or `None` if the file is missing or damaged."""
    with contextlib.suppress(UserError, ValidationError):
        result: dict[str, Any] = read_json(read_text(run / RESULT))
        _Result.model_validate(result)
        return result
    return None
