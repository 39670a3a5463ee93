"""The commands `list`, `replay`, `export` and `bench`."""

import itertools
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import movewise
from movewise.cli import flags, output
from movewise.core.display import cell
from movewise.core.errors import UserError

if TYPE_CHECKING:
    from movewise.api.replays import OpenedRecord

_CHECKED_AHEAD = 1000  # moves played before a replay prints, so that a damaged short game prints nothing


def list_games(game: flags.AnyGame = None, as_json: flags.Json = False) -> None:
    """Show the games, or one game's rule options, agents, recipes and settings."""
    catalog = movewise.catalog(game)
    if as_json:
        output.print_json(catalog)
    elif game is None:
        rows = [
            [g["name"], g["summary"], _names(g["agents"]), _names(g["recipes"])] for g in catalog["games"]
        ]
        output.print_grid("Games", ["game", "", "agents", "recipes"], rows)
        output.say(f"\nFor rule options and settings: {output.command('list', 'GAME')}")
    else:
        _print_game(catalog["games"][0])


def _names(entries: Sequence[Mapping[str, Any]]) -> str:
    return ", ".join(entry["name"] for entry in entries)


def _print_game(game: Mapping[str, Any]) -> None:
    def print_fields(title: str, fields: Sequence[Mapping[str, Any]]) -> None:
        if fields:
            output.print_grid(
                f"\n{title}", ["name", "default", ""], (list(field.values()) for field in fields)
            )

    output.say(f"{game['name']}: {game['summary']}")
    print_fields("Rule options (--rule NAME=VALUE)", game["rules"])
    if game["eval_rules"]:
        output.say(f"`eval` starts from: {cell(game['eval_rules'])}")
    positions = ([f"--{key}", text] for key, text in game["position"].items())
    output.print_grid("\nA position, for `moves` and `advise`", ["flag", ""], positions)
    agents = (
        [
            agent["name"],
            agent["summary"],
            " ".join(f"{o['name']}={cell(o['default'])}" for o in agent["options"]),
        ]
        for agent in game["agents"]
    )
    output.print_grid("\nAgents (NAME:OPTION=VALUE,...)", ["name", "", "options"], agents)
    for recipe in game["recipes"]:
        default = ", the default" * recipe["default"]
        print_fields(
            f"Recipe {recipe['name']}{default}: {recipe['summary']} (--set NAME=VALUE)", recipe["settings"]
        )
    if game["configs"]:
        output.say(f"\nBundled configurations (--config NAME): {', '.join(game['configs'])}")
    if game["studies"]:
        output.print_grid(
            "\nStudies (ablate --study NAME)", ["name", ""], (list(s.values()) for s in game["studies"])
        )


def replay(
    context: Context,
    file: Annotated[Path, Argument(metavar="FILE", help="From `eval --record` or the app, or a typed game.")],
    number: Annotated[int, Option("--game", help="Which game of the file, from 1.")] = 1,
    delay: Annotated[float, Option(help="Seconds between moves.")] = 0.0,
    gif: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the game in this new file instead.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Show a recorded game in the terminal, or draw it as a GIF."""
    if not 0 <= delay <= 3600:
        raise UserError(f"--delay must be from 0 to 3600 seconds, not {delay}.")
    if as_json:
        flags.unused(context, () if gif else ("delay",), "with --json")
        output.print_json(movewise.replay(file, number, gif=gif, delay=delay))
        return
    from movewise.api.replays import OpenedRecord

    opened = OpenedRecord(file, number)
    if gif:
        opened.draw_gif(gif, delay)
        output.say(f"Drew {opened.length:,} moves in {gif}.")
    else:
        _print_replay(opened, delay)


def _print_replay(opened: "OpenedRecord", delay: float) -> None:
    later, players, stored = opened.frames(), opened.players, opened.fields()
    first = list(itertools.islice(later, _CHECKED_AHEAD))
    deal = f"seed {stored['seed']}, deal {stored['deal']}" if "seed" in stored else "given hands"
    output.say(f"{stored['game']}, {deal}: {', '.join(players)}")
    for count, frame in enumerate(itertools.chain(first, later)):
        who = (
            "" if frame.seat is None or len(players) == 1 else f"seat {frame.seat} ({players[frame.seat]}): "
        )
        output.say(f"\n{count}. {who}{frame.move}" if count else "\nStart")
        output.say(frame.picture)
        time.sleep(delay)


def export(
    agent: Annotated[
        str, Argument(metavar="AGENT", help="A run, a model file, or with --game a built-in name.")
    ],
    out: Annotated[Path | None, Option(metavar="FILE.onnx", help="By default GAME-KIND.onnx.")] = None,
    game: Annotated[str | None, Option("--game", metavar="GAME", help="The game of a built-in name.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Write a network as ONNX."""
    written = movewise.export(agent, out, game=game)
    if as_json:
        output.print_json(written)
    else:
        output.say(
            f"Wrote {written['file']}. In onnxruntime it is within {written['difference']:.1g} of PyTorch."
        )


def bench(
    game: flags.AnyGame = None,
    seconds: Annotated[float, Option(help="The length of each measurement.")] = 3.0,
    seed: flags.Seed = 0,
    threads: flags.Threads = None,
    as_json: flags.Json = False,
) -> None:
    """Measure this machine's speed at random play and at training."""
    with output.counting("Timing") as on_progress:
        report = movewise.bench(game, seconds=seconds, seed=seed, threads=threads, on_progress=on_progress)
    if as_json:
        output.print_json(report)
        return
    output.print_grid(
        cell(report["machine"]),
        ["game", "random moves/s, 1 thread", "recipe", f"training steps/s, {report['threads']} threads"],
        (
            [r["game"], r["moves_per_second"], r.get("recipe"), r.get("steps_per_second")]
            for r in report["results"]
        ),
    )
