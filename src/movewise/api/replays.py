"""Recorded games, played again."""

from pathlib import Path
from typing import Any

from movewise.arena.records import frames, read_record


def replay(file: str | Path, number: int = 1) -> dict[str, Any]:
    """Game `number` of a record file, counted from 1: the stored fields, and a frame for each moment."""
    record = read_record(Path(file), number)
    return {**record.model_dump(), "frames": [vars(frame) for frame in frames(record)]}
