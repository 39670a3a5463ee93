"""The command `train`: a live bar, then the results against the baselines and what to try next."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.progress import BarColumn, TaskProgressColumn, TextColumn
from typer import Option

import movewise
from movewise.cli import flags, output
from movewise.cli.evaluate import print_evaluation
from movewise.core.display import cell, conditions, estimate

if TYPE_CHECKING:
    from movewise.core.registry import GameSpec
    from movewise.learn.loop import Progress

_LINE_SECONDS = 10  # between progress lines, when stderr is not a terminal


def train(
    game: flags.GameName,
    recipe: Annotated[str | None, Option(metavar="NAME", help="`movewise list GAME` names them.")] = None,
    minutes: Annotated[float | None, Option(help="Training time, start-up apart; by default 2.")] = None,
    steps: Annotated[int | None, Option(help="Train for this many decisions instead.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="By default runs/GAME-N.")] = None,
    resume: Annotated[Path | None, Option(metavar="DIR", help="Add the budget to this run.")] = None,
    init: Annotated[str | None, Option(metavar="AGENT", help="Start from a shipped or saved model.")] = None,
    config: Annotated[
        str | None, Option(metavar="FILE.toml", help="Settings: a file or a bundled name.")
    ] = None,
    setting: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Repeatable.")] = None,
    device: Annotated[str, Option(metavar="auto|cpu|cuda|mps", help="Where networks train.")] = "auto",
    ray: flags.Ray = None,
    workers: flags.Workers = None,
    no_eval: Annotated[bool, Option("--no-eval", help="Skip the closing results.")] = False,
    seed: Annotated[int | None, Option(help="By default 0, or the resumed run's.")] = None,
    threads: flags.Threads = None,
    rule: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """Train an agent, then measure it against the baselines. Ctrl-C saves and stops."""
    from movewise.core.registry import find_game

    spec = find_game(game)
    with _live_progress(spec) as on_progress:
        trained = movewise.train(
            game,
            recipe=recipe,
            minutes=minutes,
            steps=steps,
            out=out,
            resume=resume,
            init=init,
            config=config,
            settings=flags.pairs(setting, "setting"),
            rules=flags.pairs(rule),
            seed=seed,
            threads=threads,
            workers=workers,
            device=device,
            ray=ray,
            on_progress=on_progress,
        )
    how = {"budget": "Trained", "patience": "Stopped improving after", "interrupted": "Interrupted after"}
    output.say(
        f"{how[trained.stopped]} {trained.seconds:.0f} s. {trained.run} holds "
        f"{trained.steps:,} steps in {trained.games:,} games.",
        stderr=as_json,
    )
    if trained.kept and not as_json:
        kept = ", ".join(f"{each['number']} ({each['steps']:,} steps)" for each in trained.kept)
        output.say(f"It keeps these checkpoints, for RUN:checkpoint=NUMBER: {kept}.")
    evaluations = (
        []
        if no_eval or trained.stopped == "interrupted"
        else _closing_evaluations(spec, trained.run, threads)
    )
    if as_json:
        output.print_json(
            {**trained.to_json(), "evaluations": [evaluation.to_json() for evaluation in evaluations]}
        )
        return
    _print_evaluations(spec, evaluations)
    _print_next_commands(spec, trained)


@contextlib.contextmanager
def _live_progress(spec: "GameSpec") -> Iterator[Callable[["Progress"], None]]:
    columns = BarColumn(bar_width=16), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    shown, next_line = sys.stderr.isatty(), 0.0
    with output.bar_of(*columns) as bar:
        task = bar.add_task("starting", total=1.0)

        def show(progress: "Progress") -> None:
            nonlocal next_line
            rival = f" vs {progress.opponent or spec.baselines[-1]}" if spec.game.seats > 1 else ""
            label = spec.headline + rival
            strength = estimate(progress.strength.to_json()) if progress.strength else "..."
            text = f"{progress.seconds:.0f} s, {progress.steps_per_second:,.0f} steps/s, {label} {strength}"
            bar.update(task, completed=progress.fraction, description=text)
            if not shown and (progress.seconds >= next_line or progress.fraction >= 1):
                next_line = progress.seconds + _LINE_SECONDS
                output.say(f"{progress.fraction:4.0%} {text}", stderr=True)

        yield show


def _rules_of(spec: "GameSpec", run: Path) -> dict[str, Any]:
    from movewise.api.plans import trained_rules
    from movewise.learn.run import Run

    return trained_rules(spec, Run(run).info())


def _closing_evaluations(spec: "GameSpec", run: Path, threads: int | None) -> list["movewise.Evaluation"]:
    """The run against each baseline; in a one-player game, the run and each baseline on the same games."""
    rules, alone = _rules_of(spec, run), spec.game.seats == 1
    evaluations = []
    agents: list[str | Path] = [run, *spec.baselines] if alone else [run]
    for agent in agents:
        with output.counting("Measuring") as on_progress:
            evaluations.append(
                movewise.evaluate(
                    spec.name,
                    agent,
                    games=spec.closing_games,
                    rules=rules,
                    threads=threads,
                    on_progress=on_progress,
                )
            )
    return evaluations


def _print_evaluations(spec: "GameSpec", evaluations: list["movewise.Evaluation"]) -> None:
    if not evaluations:
        return
    output.say()
    if spec.game.seats > 1:
        print_evaluation(evaluations[0].to_json())
        return
    figures = {evaluation.agent: evaluation.results[0].metrics[spec.headline] for evaluation in evaluations}
    output.print_grid(
        f"The same {conditions(evaluations[0].to_json())}",
        ["agent", spec.headline, "max"],
        [[agent, estimate(figure.to_json()), figure.max] for agent, figure in figures.items()],
    )


def _print_next_commands(spec: "GameSpec", trained: "movewise.Trained") -> None:
    from movewise.cli.positions import example_flags

    # With a separator in it, the path cannot be taken for a built-in name or a flag.
    run = str(trained.run) if trained.run.parent != Path() else f"./{trained.run}"
    more = [] if trained.stopped == "interrupted" else ["--minutes", 10]
    rules = [
        word
        for key, value in _rules_of(spec, trained.run).items()
        for word in ("--rule", f"{key}={cell(value)}")
    ]
    output.say("\nTry next:")
    output.say(f"  {output.command('advise', spec.name, '--agent', run, *example_flags(spec))}")
    output.say(f"  {output.command('eval', spec.name, run, *rules)}")
    output.say(f"  {output.command('report', run)}")
    if trained.kept:
        output.say(f"  {output.command('rank', spec.name, f'{run}:checkpoint=all', *rules)}")
    output.say(f"  {output.command('train', spec.name, '--resume', run, *more)}")
