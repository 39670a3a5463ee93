"""Figures as people read them."""

from collections.abc import Mapping
from typing import Any


def cell(value: object) -> str:
    """A JSON value for people: lists of lists as rows, and numbers to a useful precision."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {cell(item)}" for key, item in value.items())
    if isinstance(value, list):
        rows = bool(value) and all(isinstance(item, list) for item in value)
        return (" / " if rows else " ").join(map(cell, value))
    return "" if value is None else str(value)


def estimate(figure: Mapping[str, float | None]) -> str:
    """A mean with its interval."""
    mean, low, high = figure["mean"], figure["low"], figure["high"]
    if mean is None:
        return "-"
    digits = 0 if abs(mean) >= 1000 else 1 if abs(mean) >= 10 else 3
    interval = "" if low is None else f" ({low:,.{digits}f} to {high:,.{digits}f})"
    return f"{mean:,.{digits}f}{interval}"


def conditions(evaluation: Mapping[str, Any]) -> str:
    """The games, seed and rules of an evaluation's JSON."""
    unit = "games" if evaluation["results"][0]["opponent"] is None else "deals"
    rules = "".join(f", {key}={cell(value)}" for key, value in evaluation["rules"].items())
    return f"{evaluation['games']:,} {unit}, seed {evaluation['seed']}{rules}. Means with 95% intervals."
