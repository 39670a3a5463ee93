"""Recorded games, played again."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from movewise.arena.moments import Frame, frames, game_of, moments, played_game
from movewise.arena.records import GameRecord, read_record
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
    opened = OpenedRecord(Path(file), number)
    if gif is not None:
        opened.draw_gif(Path(gif), delay)
    return {**opened.fields(), "frames": [vars(frame) for frame in opened.frames()]}


class OpenedRecord:
    """One game of a file, of either kind."""

    def __init__(self, path: Path, number: int) -> None:
        self.record = record = read_record(path, number)
        self.game = game_of(record)
        self.source = record if isinstance(record, GameRecord) else played_game(record)
        self.players, self.length = list(self.source.players), len(self.source.moves)

    def fields(self) -> dict[str, Any]:
        """What is stored. A typed game gains the fields of a record that its moves tell."""
        stored = self.record.model_dump(mode="json")
        if isinstance(self.source, GameRecord):
            return stored
        game = self.source.game
        read = {"game": game.name, "rules": game.rules.model_dump(), "moves": list(self.source.texts)}
        return {**stored, **read, "players": self.players, "length": self.length}

    def frames(self) -> Iterator[Frame]:
        return frames(self.game, self.source)

    def draw_gif(self, path: Path, delay: float | None) -> None:
        """Draw the game in a new file."""
        pause = round(1000 * (delay or (0.1 if self.game.seats == 1 else 0.8)))
        with new_file(path) as output:
            first, *rest = self._pictures()
            pauses = [min(max(pause, 20), 600_000)] * len(rest) + [3000]
            first.save(output, "GIF", save_all=True, append_images=rest, duration=pauses, loop=0)

    def _pictures(self) -> Iterator[Any]:
        spec = find_game(self.game.name)
        if not spec.picture:
            raise UserError(f"{spec.name} has no pictures. Leave --gif out to see it in the terminal.")
        notation, stride = spec.notation(self.game), math.ceil((self.length + 1) / MOST_PICTURES)
        last: dict[int, str] = {}
        for i, moment in enumerate(moments(self.source)):
            if moment.seat is not None and moment.text is not None:
                last[moment.seat] = moment.text
            if (self.length - i) % stride == 0:
                yield spec.picture(self.game, moment.snapshot(notation), last).quantize(64, method=2)
