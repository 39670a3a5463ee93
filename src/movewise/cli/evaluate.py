"""The commands `eval` and `verify`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import movewise
from movewise.cli import flags, output
from movewise.core.display import cell, conditions, estimate
from movewise.core.errors import AgentError, MovewiseError


def evaluate(
    game: flags.GameName,
    agent: Annotated[str, Argument(metavar="AGENT", help=flags.AGENT_HELP)],
    games: Annotated[int | None, Option(help="In a card game: deals, each played from each side.")] = None,
    vs: Annotated[
        list[str] | None, Option(metavar="AGENT", help="Repeatable; by default the baselines.")
    ] = None,
    record: Annotated[Path | None, Option(metavar="FILE.jsonl", help="Keep the games for `replay`.")] = None,
    deals: Annotated[Path | None, Option(metavar="FILE.pkl", help="Play DouZero's eval_data.pkl.")] = None,
    ray: flags.Ray = None,
    workers: flags.Workers = None,
    seed: flags.Seed = 0,
    threads: flags.Threads = None,
    rule: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """Measure an agent on seeded games, with 95% intervals."""
    failure: dict[str, str] = {}
    try:
        with output.counting("Playing") as on_progress:
            evaluation = movewise.evaluate(
                game,
                agent,
                vs=vs or (),
                games=games,
                seed=seed,
                rules=flags.pairs(rule),
                threads=threads,
                record=record,
                deals=deals,
                ray=ray,
                workers=workers,
                on_progress=on_progress,
            )
    except AgentError as error:
        if not error.finished:
            raise
        evaluation, failure = error.finished, {"error": str(error)}
    if as_json:
        output.print_json(evaluation.to_json() | failure)
    else:
        print_evaluation(evaluation.to_json())
        if record:
            output.say(f"\nWatch the first game with: {output.command('replay', record)}")
    if failure:
        raise MovewiseError(
            f"{failure['error']} The figures are of the games finished before: {evaluation.games}."
        )


def print_evaluation(evaluation: Mapping[str, Any]) -> None:
    """An evaluation's JSON as a grid, with a column for each opponent."""
    results = evaluation["results"]
    alone = results[0]["opponent"] is None
    title = f"{evaluation['agent']} at {evaluation['game']}: {conditions(evaluation)}"
    columns: list[tuple[str, Any]] = []
    for result in results:
        columns.append(("mean" if alone else f"vs {result['opponent']}", result["metrics"]))
        if "unaided" in result:
            columns.append(("without the model", result["unaided"]))
    rows = [
        [name, *(estimate(column[name]) for _, column in columns), *[figure.get("max")] * alone]
        for name, figure in results[0]["metrics"].items()
    ]
    output.print_grid(title, ["", *(name for name, _ in columns), *["max"] * alone], rows)
    for name, value in evaluation["statistics"].items():
        output.say(f"{name}: {cell(value)}")
    output.say(f"{evaluation['decisions']:,} moves in {evaluation['seconds']:.2f} s.")


def verify(
    game: flags.GameName,
    games: Annotated[int, Option(help="How many games to check.")] = 1000,
    agent: Annotated[str, Option("--agent", metavar="AGENT", help="Who plays every seat.")] = "random",
    seed: flags.Seed = 0,
    threads: flags.UnusedThreads = None,
    rule: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """Play seeded games and check every move against an independent referee."""
    with output.counting("Checking") as on_progress:
        report = movewise.verify(
            game, agent=agent, games=games, seed=seed, rules=flags.pairs(rule), on_progress=on_progress
        )
    if as_json:
        output.print_json(report)
    else:
        output.say(
            f"The referee agrees with all {report['decisions']:,} moves of {games:,} games, seed {seed}."
        )
