"""Recorded games, played again."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from movewise.arena.records import GameRecord, frames, moments, read_record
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
    if gif is not None:
        draw_gif(record, Path(gif), delay)
    return {**record.model_dump(), "frames": [vars(frame) for frame in frames(record)]}


def draw_gif(record: GameRecord, path: Path, delay: float | None) -> None:
    """Draw a game in a new file."""
    pause = round(1000 * (delay or (0.1 if len(record.players) == 1 else 0.8)))
    with new_file(path) as output:
        first, *rest = _pictures(record)
        pauses = [min(max(pause, 20), 600_000)] * len(rest) + [3000]
        first.save(output, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)


def _pictures(record: GameRecord) -> Iterator[Any]:
    spec = find_game(record.game)
    if not spec.picture:
        raise UserError(f"{spec.name} has no pictures. Leave --gif out to see it in the terminal.")
    game, stride = spec.make(record.rules), math.ceil((len(record.moves) + 1) / MOST_PICTURES)
    notation = spec.notation(game)
    last: dict[int, str] = {}
    for i, (seat, move, states) in enumerate(moments(record)):
        if seat is not None and move is not None:
            last[seat] = notation.write_move(move)
        if (len(record.moves) - i) % stride == 0:
            yield spec.picture(game, notation.snapshot(states[0]), last).quantize(64, method=2)
