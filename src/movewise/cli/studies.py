"""The commands `ablate` and `report`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import movewise
from movewise.cli import flags, output
from movewise.core.display import estimate
from movewise.core.errors import MovewiseError

Games = Annotated[int | None, Option("--games", help="That measure each run.")]


def ablate(
    game: flags.GameName,
    study: Annotated[
        str | None, Option(metavar="NAME|FILE.toml", help="`list GAME` names the bundled.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="By default runs/GAME-study-NAME.")] = None,
    minutes: Annotated[float | None, Option(help="For each run, in place of the study's budget.")] = None,
    steps: Annotated[int | None, Option(help="Or this many decisions.")] = None,
    seeds: Annotated[int | None, Option(help="How many, counted from --seed.")] = None,
    games: Games = None,
    ray: flags.Ray = None,
    workers: flags.Workers = None,
    seed: flags.Seed = 0,
    threads: flags.Threads = None,
    rule: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """Run a study: variants by seeds, at equal budget. The same command again goes on where it stopped."""
    with output.counting("Runs") as on_progress:
        done = movewise.ablate(
            game,
            study,
            out=out,
            minutes=minutes,
            steps=steps,
            seeds=seeds,
            games=games,
            seed=seed,
            rules=flags.pairs(rule),
            threads=threads,
            ray=ray,
            workers=workers,
            on_progress=on_progress,
        )
    if as_json:
        output.print_json(done)
    else:
        _print_variants(done["variants"])
        output.say(f"\nFor curves and tables: {output.command('report', done['study'])}")
    if done["interrupted"]:
        output.say("Interrupted. The same command goes on from here.", stderr=True)
    elif done["failures"]:
        lines = [f"{each['variant']}, seed {each['seed']}: {each['error']}" for each in done["failures"]]
        raise MovewiseError("Some runs failed. The others' results are kept.\n" + "\n".join(lines))


def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Runs of one game, or one study.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="By default `report` in the first.")] = None,
    games: Games = None,
    seed: flags.Seed = 0,
    threads: flags.Threads = None,
    as_json: flags.Json = False,
) -> None:
    """Write a page of curves and tables, with the same as PNG, SVG, Markdown, CSV and LaTeX."""
    with output.counting("Measuring") as on_progress:
        written = movewise.report(
            runs, out=out, games=games, seed=seed, threads=threads, on_progress=on_progress
        )
    if as_json:
        output.print_json(written)
    else:
        _print_variants(written["variants"])
        output.say(f"\nOpen {written['report']} in a browser. The plots and tables lie beside it.")


def _print_variants(variants: Sequence[Mapping[str, Any]]) -> None:
    rows = (
        [v["name"], v["seeds"], estimate(v["result"]), estimate(v["difference"]), v["verdict"]]
        for v in variants
    )
    output.print_grid("Means with 95% intervals.", ["", "seeds", "result", "difference", ""], rows)
