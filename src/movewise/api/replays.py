"""Recorded games, played again."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from movewise.arena.records import Frame, GameRecord, frames, read_record
from movewise.core.errors import UserError
from movewise.core.files import new_file
from movewise.core.registry import find_game

MOST_PICTURES = 600  # in a GIF; a longer game shows moments evenly spread over it


def replay(
    file: str | Path, number: int = 1, *, gif: str | Path | None = None, delay: float | None = None
) -> dict[str, Any]:
    """Game `number` of a record file, counted from 1: the stored fields, and a frame for each moment.

    `gif` names a new file to draw the game in, with `delay` seconds between pictures.
    """
    record = read_record(Path(file), number)
    moments = list(frames(record))
    if gif is not None:
        pause = round(1000 * (delay or (0.1 if len(record.players) == 1 else 0.8)))
        with new_file(Path(gif)) as output:
            first, *rest = _pictures(record, moments)
            pauses = [min(max(pause, 20), 600_000)] * len(rest) + [3000]
            first.save(output, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)
    return {**record.model_dump(), "frames": [vars(frame) for frame in moments]}


def _pictures(record: GameRecord, moments: list[Frame]) -> Iterator[Any]:
    spec = find_game(record.game)
    if not spec.picture:
        raise UserError(f"{spec.name} has no pictures. Leave --gif out to see it in the terminal.")
    game, stride = spec.make(record.rules), math.ceil(len(moments) / MOST_PICTURES)
    last: dict[int, str] = {}
    for i, frame in enumerate(moments):
        if frame.seat is not None and frame.move:
            last[frame.seat] = frame.move
        if (len(moments) - 1 - i) % stride == 0:
            yield spec.picture(game, frame.state, last).quantize(64, method=2)
