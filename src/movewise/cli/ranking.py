"""The command `rank`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

import movewise
from movewise.cli import flags, output
from movewise.core.display import estimate


def rank(
    context: Context,
    game: flags.GameName,
    agents: Annotated[
        list[str],
        Argument(metavar="AGENT...", help="RUN:checkpoint=all is every checkpoint that a run kept."),
    ],
    games: Annotated[int | None, Option(help="For each pair; in a card game, deals.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write a page, plots and tables.")] = None,
    lang: flags.ReportLanguage = "en",
    title: flags.ReportTitle = None,
    seed: flags.Seed = 0,
    threads: flags.Threads = None,
    rule: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """Rate agents on the same games, with 95% intervals and a cross table."""
    if out is None:
        flags.unused(context, ("lang", "title"), "without --out")
    with output.counting("Playing") as on_progress:
        result = movewise.rank(
            game,
            agents,
            games=games,
            seed=seed,
            rules=flags.pairs(rule),
            threads=threads,
            out=out,
            lang=lang,
            title=title,
            on_progress=on_progress,
        )
    if as_json:
        output.print_json(result)
        return
    _print_ranking(result)
    output.say(
        f"\nOpen {result['report']} in a browser." if out else "\nFor a plot and tables, add --out DIR."
    )


def _print_ranking(result: Mapping[str, Any]) -> None:
    from movewise.api.ranking import cross_table
    from movewise.api.reports.words import conditions

    ratings, alone = result["ratings"], result["metric"] != "Elo"
    steps = any("steps" in each for each in ratings)
    output.print_grid(
        f"{result['game']}: {conditions(result, alone)}. Means with 95% intervals.",
        ["", "agent", result["metric"], *["steps"] * steps],
        (
            [place, each["agent"], estimate(each), *([f"{each['steps']:,}"] if "steps" in each else [])]
            for place, each in enumerate(ratings, 1)
        ),
    )
    unsure = {
        frozenset((p["agent"], p["opponent"])) for p in result["pairs"] if p["verdict"] == "cannot tell"
    }
    rows = []
    for place, (own, figures) in enumerate(zip(ratings, cross_table(result), strict=True), 1):
        marks = ["?" * (frozenset((own["agent"], other["agent"])) in unsure) for other in ratings]
        means = [
            estimate({"mean": each.mean if each else None, "low": None, "high": None}) for each in figures
        ]
        rows.append([place, *map(str.__add__, means, marks)])
    meaning = (
        f"The row's {result['metric']} less the column's" if alone else "The row's wins against the column"
    )
    output.say()
    output.print_grid(
        f"{meaning}. With a ?, these games cannot tell the two apart.",
        ["", *(str(row[0]) for row in rows)],
        rows,
    )
