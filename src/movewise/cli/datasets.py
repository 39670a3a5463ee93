"""The command `dataset`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import movewise
from movewise.cli import flags, output


def dataset(
    context: Context,
    game: flags.GameName,
    out: Annotated[Path, Option(metavar="FILE.npz", help="The new file to write.")],
    agent: Annotated[str | None, Argument(metavar="[AGENT]", help=flags.AGENT_HELP)] = None,
    games: Annotated[int | None, Option(help="By default 100 of an agent, or all of --records.")] = None,
    records: Annotated[
        Path | None, Option(metavar="FILE", help="Take the games of this file, in place of an agent's.")
    ] = None,
    player: Annotated[str, Option(metavar="NAME", help="Of --records, keep only this player's moves.")] = "",
    rule: flags.Rules = None,
    seed: flags.Seed = 0,
    threads: flags.Threads = None,
    as_json: flags.Json = False,
) -> None:
    """Write games as NumPy arrays: observations, legal moves, choices and results."""
    flags.unused(context, ("seed", "threads") if records else (), "with --records")
    with output.counting("Writing") as on_progress:
        written = movewise.dataset(
            game,
            agent,
            out=out,
            games=games,
            records=records,
            player=player,
            rules=flags.pairs(rule),
            seed=seed,
            threads=threads,
            on_progress=on_progress,
        )
    if as_json:
        output.print_json(written)
        return
    output.print_grid(
        f"Wrote {written['decisions']:,} decisions of {written['games']:,} games to {written['file']}.",
        ["array", "shape"],
        ([name, " x ".join(f"{size:,}" for size in shape)] for name, shape in written["arrays"].items()),
    )
