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
    variant: Annotated[
        list[str] | None, Option(metavar="NAME", help="Train only this one and the first. Repeatable.")
    ] = None,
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
            variants=variant or (),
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
    vs: Annotated[str | None, Option(metavar="AGENT", help="Compare the runs against this opponent.")] = None,
    lang: flags.ReportLanguage = "en",
    title: flags.ReportTitle = None,
    metric: Annotated[
        list[str] | None, Option(metavar="NAME", help="Plot a logged figure, or `all`. Repeatable.")
    ] = None,
    reach: Annotated[
        list[float] | None, Option(metavar="STRENGTH", help="Tell the training that it took. Repeatable.")
    ] = None,
    seed: flags.Seed = 0,
    threads: flags.Threads = None,
    as_json: flags.Json = False,
) -> None:
    """Write a page of curves and tables, with the same as PNG, SVG, PDF, Markdown, CSV and LaTeX."""
    with output.counting("Measuring") as on_progress:
        written = movewise.report(
            runs,
            out=out,
            games=games,
            seed=seed,
            vs=vs,
            lang=lang,
            title=title,
            metrics=metric or (),
            reach=reach or (),
            threads=threads,
            on_progress=on_progress,
        )
    if as_json:
        output.print_json(written)
    else:
        _print_variants(written["variants"])
        if reach:
            _print_reach(written["reach"])
        output.say(f"\nOpen {written['report']} in a browser. The plots and tables lie beside it.")


def _print_variants(variants: Sequence[Mapping[str, Any]]) -> None:
    rows = (
        [v["name"], v["seeds"], estimate(v["result"]), estimate(v["difference"]), v["verdict"]]
        for v in variants
    )
    result = f"vs {variants[0]['opponent']}" if variants[0]["opponent"] else "result"
    output.print_grid("Means with 95% intervals.", ["", "seeds", result, "difference", ""], rows)
    for v in variants:
        if v["seeds_needed"]:
            output.say(
                f"To tell a difference like that of {v['name']} four times in five, "
                f"a study needs about {v['seeds_needed']:,} seeds."
            )


def _print_reach(reached: Sequence[Mapping[str, Any]]) -> None:
    amounts = "steps", "games", "minutes"
    rows = (
        [r["name"], r["strength"], f"{r['reached']} of {r['seeds']}", *(estimate(r[key]) for key in amounts)]
        for r in reached
    )
    output.print_grid(
        "\nTraining until a check reached a strength.", ["", "strength", "seeds", *amounts], rows
    )
