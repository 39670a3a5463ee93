"""Game records: JSON Lines, one game a line. The seed and the moves are enough to play a game again."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from movewise.arena.play import Match, Played
from movewise.core.arrays import States
from movewise.core.errors import IllegalError, NotationError, UserError, quote
from movewise.core.game import RUNNING
from movewise.core.model import check_format
from movewise.core.notation import Notation
from movewise.core.randomness import game_keys
from movewise.core.registry import find_game
from movewise.core.text import read_json, read_lines, unreadable

FORMAT = 1
_MOVES_A_LINE = 20_000  # a longer game goes on in further lines, each well under the limit on a line


class GameRecord(BaseModel):
    """One game, as it is stored."""

    format: int = FORMAT
    game: str
    rules_version: int
    rules: dict[str, Any]
    seed: int
    deal: int = Field(ge=0, lt=1 << 62)
    players: list[str]
    start: dict[str, Any]
    end: dict[str, Any]
    length: int = Field(ge=0)
    moves: list[str]


class Moment(NamedTuple):
    """The move just played, if any, and the state that it left."""

    seat: int | None
    move: int | None
    states: States  # of one game; the next moment changes it in place


@dataclass(frozen=True)
class Frame:
    """A moment as text."""

    seat: int | None
    move: str | None
    state: dict[str, Any]
    picture: str


def record_lines(match: Match, names: tuple[str, str], notation: Notation[Any], played: Played) -> bytes:
    """The lines for a batch of games whose moves were kept. `names` are the agent's and the opponent's."""
    game = match.game
    starts = game.reset(game_keys(match.seed, match.purpose, played.deals.start, len(played.deals)))
    lineups = len(played.states) // len(played.deals)
    lines = []
    for row, codes in enumerate(played.moves):
        moves = [notation.write_move(code) for code in codes]
        record = GameRecord(
            game=game.name,
            rules_version=game.version,
            rules=game.rules.model_dump(),
            seed=match.seed,
            deal=played.deals[row // lineups],
            players=[names[0] if ours else names[1] for ours in played.ours[row]],
            start=notation.snapshot(starts[row // lineups]),
            end=notation.snapshot(played.states[row]),
            length=len(moves),
            moves=moves[:_MOVES_A_LINE],
        )
        lines.append(record.model_dump())
        lines += [
            {"moves": moves[i : i + _MOVES_A_LINE]} for i in range(_MOVES_A_LINE, len(moves), _MOVES_A_LINE)
        ]
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode()


def records_in(file: io.BufferedReader, name: str) -> Iterator[GameRecord]:
    """The games of an open file, in order."""
    values = _json_lines(file, name)
    for number, value in values:
        where = f"{name}, line {number},"
        check_format(value, FORMAT, where)
        try:
            record = GameRecord.model_validate(value)
        except ValidationError as error:
            field = error.errors()[0]["loc"][0]
            raise UserError(f"{where} is not a game record: {field!r} is missing or wrong.") from None
        while len(record.moves) < record.length:
            more = next(values, (0, None))[1]
            if not isinstance(more, dict) or list(more) != ["moves"] or not isinstance(more["moves"], list):
                raise UserError(f"{where} has only {len(record.moves)} of its {record.length} moves.")
            record.moves += map(str, more["moves"])
        yield record


def read_record(path: Path, number: int) -> GameRecord:
    """Game `number` of a file, counted from 1."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from None
    count = 0
    with file:
        for count, record in enumerate(records_in(file, str(path)), 1):
            if count == number:
                return record
    raise UserError(f"{path} holds {count} games, counted from 1, so it has no game {number}.")


def _json_lines(file: io.BufferedReader, name: str) -> Iterator[tuple[int, Any]]:
    for number, line in read_lines(file):
        try:
            if isinstance(line, UserError):
                raise line
            yield number, read_json(line)
        except UserError as error:
            raise UserError(f"{name}, line {number}: {error}") from None


def moments(record: GameRecord) -> Iterator[Moment]:
    """Play a record again under the rules, checking each move. The first moment is the start."""
    spec = find_game(record.game)
    game = spec.make(record.rules)
    notation = spec.notation(game)
    if record.rules_version > game.version:
        raise UserError("This game was recorded under the rules of a newer Movewise. Upgrade to open it.")
    if len(record.players) != game.seats:
        raise UserError(f"The record is damaged: {game.name} has {game.seats} players.")
    states = game.reset(game_keys(record.seed, "report", record.deal, 1))
    if notation.snapshot(states[0]) != record.start:
        raise UserError("The record is damaged: its seed and deal do not give its start.")
    yield Moment(None, None, states)
    for number, text in enumerate(record.moves, 1):
        try:
            seat, move = int(states["seat"][0]), notation.read_move(text)
            game.step(states, np.array([move]))
        except (IllegalError, NotationError):
            raise IllegalError(
                f"The record is damaged: move {number}, {quote(text)}, is not legal."
            ) from None
        yield Moment(seat, move, states)
    if states["status"][0] == RUNNING or notation.snapshot(states[0]) != record.end:
        raise UserError("The record is damaged: its moves do not lead to its end.")


def frames(record: GameRecord) -> Iterator[Frame]:
    """Each moment of a record as text, made only when it is asked for."""
    spec = find_game(record.game)
    notation = spec.notation(spec.make(record.rules))
    for seat, move, states in moments(record):
        written = None if move is None else notation.write_move(move)
        yield Frame(seat, written, notation.snapshot(states[0]), notation.draw(states[0]))
