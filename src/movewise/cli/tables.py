"""The commands `serve` and `bot`."""

from typing import Annotated

from typer import Context, Option

import movewise
from movewise.cli import flags, output
from movewise.cli.evaluate import print_evaluation
from movewise.core.display import cell
from movewise.core.errors import MovewiseError


def serve(
    context: Context,
    game: flags.GameName,
    seat: Annotated[
        list[str] | None,
        Option(
            metavar="AGENT",
            help="An agent, or `outside` for a bot that connects. Give two teams or four seats; "
            "by default best and outside.",
        ),
    ] = None,
    games: Annotated[int, Option(help="Deals, or matches; each is played from both sides.")] = 100,
    port: Annotated[int, Option(help="On 127.0.0.1; 0 takes a free one.")] = 23456,
    timeout: Annotated[float, Option(help="Seconds that a bot has for each answer.")] = 30.0,
    seed: flags.Seed = 0,
    threads: flags.UnusedThreads = None,
    rule: flags.Rules = None,
    as_json: flags.Json = False,
) -> None:
    """Host a Guandan table for other programs' bots, and measure seats 0 and 2."""
    if seat and "outside" not in (name.strip().lower() for name in seat):
        flags.unused(context, ("port", "timeout"), "unless a seat is `outside`")
    with output.counting("Playing") as on_progress:
        hosted = movewise.serve(
            game,
            seat or ("best", "outside"),
            games=games,
            seed=seed,
            rules=flags.pairs(rule),
            port=port,
            timeout=timeout,
            on_progress=on_progress,
        )
    if as_json:
        output.print_json(hosted.to_json())
    elif hosted.games:
        print_evaluation(hosted.to_json())
    if hosted.error:
        raise MovewiseError(
            f"{hosted.error} The figures are of the {hosted.games} deals finished before that."
        )


def bot(
    context: Context,
    game: flags.GameName,
    url: Annotated[str, Option(help="Such as ws://127.0.0.1:23456/game/me, or for Tetris the app's.")],
    delay: Annotated[float, Option(help="Seconds after each Tetris piece.")] = 0.1,
    agent: Annotated[str, Option("--agent", metavar="AGENT", help=flags.AGENT_HELP)] = "best",
    seed: flags.Seed = 0,
    threads: flags.UnusedThreads = None,
    as_json: flags.Json = False,
) -> None:
    """Play at another program's Guandan table, or in a live Tetris game of the app."""
    if game.strip().lower() == "guandan":
        flags.unused(context, ("delay",), "in Guandan")
    report = movewise.bot(game, url, agent=agent, seed=seed, delay=delay)
    if as_json:
        output.print_json(report)
    else:
        output.say(cell(report))
