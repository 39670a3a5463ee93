"""Game records, and the files that hold them.

A record that Movewise writes has a seed and the moves, which are enough to play the game again. A *typed
game* has the hands that were dealt in place of the seed, so that a person can write down a real one.
"""

import contextlib
import io
import itertools
import json
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from movewise.arena.play import Match, Played
from movewise.core.errors import NotationError, UserError
from movewise.core.messages import Message, Phrase
from movewise.core.model import check_format
from movewise.core.notation import Notation
from movewise.core.randomness import game_keys
from movewise.core.text import SIZE_LIMIT, plain, read_json, read_lines, unreadable

FORMAT, TYPED_FORMAT = 1, 2
_MOVES_A_LINE = 20_000  # a longer game goes on in further lines, each well under the limit on a line
_STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")

_THE_GAME = Phrase("the_record", "The game", "这局棋谱")()
_AT_LINE = Phrase("at_line", "{file}, line {number},", "{file} 第 {number} 行")
_IN_LINE = Phrase("fault_in_line", "{file}, line {number}: {fault}", "{file} 第 {number} 行：{fault}")
_BAD_FIELD = Phrase(
    "not_a_record",
    "{where} is not a game record: {field} is missing or wrong.",
    "{where} 不是棋谱：{field} 缺失或有误。",
)
_MOVES_MISSING = Phrase(
    "record_cut_short",
    "{where} has only {count} of its {length} moves.",
    "{where} 应有 {length} 步，却只有 {count} 步。",
)
_NO_SUCH_GAME = Phrase(
    "no_such_record",
    "{file} holds {count} games, counted from 1, so it has no game {number}.",
    "{file} 里有 {count} 局（从 1 数起），没有第 {number} 局。",
)
_NOT_TOML = Phrase(
    "not_a_typed_game",
    "{file} holds neither records nor a typed game: {fault}. Write each key on a line of its own, with its "
    'value in quotes, as in game = "doudizhu".',
    '{file} 既不是棋谱，也不是手写的对局：{fault}。请每行写一个键，值要加引号，例如 game = "doudizhu"。',
)
_TOO_LONG = Phrase(
    "typed_game_too_long",
    "{file} does not have a record on each line, and is over the limit of 1 MiB for a typed game.",
    "{file} 不是每行一局的棋谱，而手写的对局不能超过 1 MiB。",
)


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


class TypedGame(BaseModel):
    """A card game with given hands. The game itself reads the further keys, such as `hands`."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    format: int = TYPED_FORMAT
    game: str
    rules: dict[str, Any] = {}
    players: list[str] | None = None


AnyRecord: TypeAlias = GameRecord | TypedGame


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
            moves=moves,
        )
        lines.append(lines_of(record))
    return b"".join(lines)


def lines_of(record: GameRecord) -> bytes:
    """One game as it is stored. A long one goes on in lines that have only moves."""
    first, *rest = (record.moves[i : i + _MOVES_A_LINE] for i in range(0, record.length or 1, _MOVES_A_LINE))
    lines = [record.model_copy(update={"moves": first}).model_dump(), *({"moves": moves} for moves in rest)]
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines).encode()


def record_of(value: object, where: Message = _THE_GAME) -> AnyRecord:
    """The record or the typed game that a JSON value holds."""
    kind: type[AnyRecord] = GameRecord
    if isinstance(value, Mapping) and ("seed" not in value or value.keys() & {"hand", "hands"}):
        kind, value = TypedGame, {"format": TYPED_FORMAT, **value}
    check_format(value, TYPED_FORMAT, where)
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        raise UserError(_BAD_FIELD(where=where, field=repr(error.errors()[0]["loc"][0]))) from None


def records_in(file: io.BufferedReader, name: str | Message) -> Iterator[AnyRecord]:
    """The games of an open file, in order."""
    values = _values(_lines(file, name), name)
    for number, value in values:
        record = record_of(value, where := _AT_LINE(file=name, number=number))
        while isinstance(record, GameRecord) and len(record.moves) < record.length:
            more = next(values, (0, None))[1]
            if not isinstance(more, dict) or list(more) != ["moves"] or not isinstance(more["moves"], list):
                raise UserError(_MOVES_MISSING(where=where, count=len(record.moves), length=record.length))
            record.moves += map(str, more["moves"])
        yield record


def read_records(path: Path) -> Iterator[AnyRecord]:
    """The games of a file, one at a time."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise unreadable(path, error) from None
    with file:
        yield from records_in(file, str(path))


def read_record(path: Path, number: int) -> AnyRecord:
    """Game `number` of a file, counted from 1."""
    count = 0
    for count, record in enumerate(read_records(path), 1):
        if count == number:
            return record
    raise UserError(_NO_SUCH_GAME(file=str(path), count=count, number=number))


def _lines(file: io.BufferedReader, name: str | Message) -> Iterator[tuple[int, str]]:
    for number, line in read_lines(file):
        if isinstance(line, UserError):
            raise _in_line(name, number, line)
        yield number, line


def _values(lines: Iterator[tuple[int, str]], name: str | Message) -> Iterator[tuple[int, Any]]:
    """A JSON object on each line; or else one game that takes the whole file, in JSON or TOML."""
    start = list(itertools.islice(lines, 2))
    lines = itertools.chain(start, lines)
    if start and not all(plain(line).startswith("{") for _, line in start):
        yield start[0][0], _document(lines, name)
        return
    for number, line in lines:
        try:
            yield number, _json(line)
        except UserError as error:
            raise _in_line(name, number, error) from None


def _document(lines: Iterator[tuple[int, str]], name: str | Message) -> Any:
    text, last = "", 1
    for number, line in lines:
        text, last = text + "\n" * (number - last) + line, number  # so that a fault names its true line
        if len(text) > SIZE_LIMIT:
            raise UserError(_TOO_LONG(file=name))
    try:
        if plain(text).startswith(("{", "[{")):
            return _json(text)
        with contextlib.suppress(ValueError):
            return tomllib.loads(text)
        return tomllib.loads(_plainly(text))
    except (ValueError, RecursionError) as error:
        raise NotationError(_NOT_TOML(file=name, fault=str(error).rstrip("."))) from None


def _json(text: str) -> Any:
    with contextlib.suppress(UserError):
        return read_json(text)
    return read_json(_plainly(text))


def _plainly(text: str) -> str:
    """With the punctuation that a word processor or a Chinese keyboard gives made plain. Lines stay put."""
    return "\n".join(map(plain, text.split("\n"))).translate(_STRAIGHT_QUOTES)


def _in_line(name: str | Message, number: int, error: UserError) -> UserError:
    return UserError(_IN_LINE(file=name, number=number, fault=error.told))
