"""The commands `moves` and `advise`, for people (flags in, a grid out) and for programs (JSON Lines)."""

import contextlib
import functools
import io
import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Context, Option

import movewise
from movewise.cli import flags, output
from movewise.cli.advice import print_answer
from movewise.core.errors import UserError, quote, unknown
from movewise.core.text import plain, read_json, read_lines

if TYPE_CHECKING:
    from movewise.core.registry import GameSpec

Stdin = Annotated[bool, Option("--stdin", help="One JSON position a line in, one JSON answer a line out.")]
Answer = Callable[[Any], dict[str, Any]]


def moves(
    context: Context,
    game: flags.GameName,
    stdin: Stdin = False,
    seed: flags.UnusedSeed = None,
    threads: flags.UnusedThreads = None,
    rule: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """List the legal moves of a position.

    Give the position by flags, such as --hand "3 3 4 5" --beat 3. `movewise list GAME` names each game's.
    """
    position = _position(game, context, stdin)
    _serve(movewise.Adviser(game, "random", rules=flags.pairs(rule)).moves, position, as_json)


def advise(
    context: Context,
    game: flags.GameName,
    agent: Annotated[str, Option("--agent", metavar="AGENT", help=flags.AGENT_HELP)] = "best",
    explain: Annotated[
        bool, Option("--explain", help="Add the agent's workings, such as its splits.")
    ] = False,
    stdin: Stdin = False,
    seed: flags.Seed = 0,
    threads: flags.UnusedThreads = None,
    rule: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """Score the legal moves of a position, best first.

    Give the position by flags, such as --hand "3 3 4 5" --beat 3. `movewise list GAME` names each game's.
    """
    position = _position(game, context, stdin)
    adviser = movewise.Adviser(game, agent, rules=flags.pairs(rule), seed=seed)
    _serve(functools.partial(adviser.advise, explain=explain), position, as_json)


def example_flags(spec: "GameSpec") -> list[str]:
    """The game's example position as flags."""
    return [word for key, value in spec.notation.example.items() for word in (f"--{key}", value)]


def _position(game: str, context: Context, stdin: bool) -> dict[str, Any] | None:
    """The position that the flags give, or `None` if positions come from stdin."""
    from movewise.core.registry import find_game

    spec = find_game(game)
    typed: dict[str, list[str]] = {}
    values = None  # a value may come as several words, since people forget the quotes
    for word in context.args:
        if word.startswith("--"):
            key, equals, value = word[2:].partition("=")
            key = key.replace("-", "_") if key.replace("-", "_") in spec.notation.keys else key
            if key not in spec.notation.keys:
                own = [
                    f"--{name}"
                    for name in (*spec.notation.keys, "agent", "explain", "stdin", "json", "rule", "seed")
                ]
                raise unknown("flag", f"--{key}", own)
            if key in typed:
                raise UserError(f"--{key} is given twice. Give it once.")
            values = typed[key] = [value] if equals else []
        elif values is None:
            raise UserError(
                f"{quote(word)} needs a flag before it, as in: {' '.join(example_flags(spec)[:1])} ..."
            )
        else:
            values.append(word)
    if stdin and typed:
        raise UserError("Give the position by flags or by --stdin, not both.")
    if not stdin and not typed:
        example = output.command(str(context.info_name), spec.name, *example_flags(spec))
        raise UserError(f"Give a position, as in: {example}")
    return None if stdin else {key: _value(" ".join(values)) for key, values in typed.items()}


def _value(text: str) -> Any:
    """A flag's value: a list if it is written as JSON, or else text for the game's notation to read."""
    if plain(text).startswith("["):
        try:
            return read_json(plain(text))
        except movewise.NotationError:
            pass
    return text


def _serve(ask: Answer, position: Mapping[str, Any] | None, as_json: bool) -> None:
    def answer(given: Any) -> dict[str, Any]:
        with contextlib.redirect_stdout(sys.stderr):  # a user's agent may print
            return ask(given)

    if position is None:
        for _, line in read_lines(cast(io.BufferedReader, sys.stdin.buffer)):
            output.print_json(_answer_line(answer, line))
    elif as_json:
        output.print_json(answer(position))
    else:
        print_answer(answer(position))


def _answer_line(answer: Answer, line: str | UserError) -> dict[str, Any]:
    try:
        return _refusal(line) if isinstance(line, UserError) else answer(read_json(line))
    except UserError as error:
        return _refusal(error)


def _refusal(error: UserError) -> dict[str, Any]:
    """An error for a program: its English text, and its code, values and translations where it has them."""
    return {"error": str(error), **(error.message.to_json() if error.message else {})}
