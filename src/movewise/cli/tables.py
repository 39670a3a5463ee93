"""The commands `serve` and `bot`."""

from typing import Annotated

from typer import Context, Option

import movewise
from movewise.cli import flags, output
from movewise.cli.evaluate import print_evaluation
from movewise.core.display import cell
from movewise.core.errors import MovewiseError
from movewise.interop.protocols import CONTEST, speaks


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
    url: Annotated[
        str | None, Option(help="Such as ws://127.0.0.1:23456/game/me, or for Tetris the app's.")
    ] = None,
    room: Annotated[
        str | None, Option(metavar="new|NUMBER", help="Create or join a room on an OpenGuanDan server.")
    ] = None,
    seat: Annotated[int | None, Option(help="The seat to ask for in the room, 0 to 3.")] = None,
    botzone: Annotated[
        str | None, Option(metavar="stdio|URL", help="Play as a Botzone bot. The URL is your local AI's.")
    ] = None,
    tbp: Annotated[bool, Option("--tbp", help="Speak the Tetris Bot Protocol on stdin and stdout.")] = False,
    once: Annotated[bool, Option("--once", help="With stdio: answer one line, and exit.")] = False,
    games: Annotated[
        int | None,
        Option(help="Matches in a new room, by default 1; or on Botzone, by default until Ctrl-C."),
    ] = None,
    delay: Annotated[float, Option(help="Seconds after each Tetris piece.")] = 0.1,
    agent: Annotated[str, Option("--agent", metavar="AGENT", help=flags.AGENT_HELP)] = "best",
    seed: flags.Seed = 0,
    threads: flags.UnusedThreads = None,
    as_json: flags.Json = False,
) -> None:
    """Play on Botzone, at a Guandan table, by the Tetris Bot Protocol, or in a live game of the app."""
    stdio = (botzone or "").strip().lower() == "stdio"
    at_table = url is not None and speaks(game.strip().lower(), CONTEST)
    creating = at_table and (room or "").strip().lower() == "new"
    for name, used, when in (
        ("delay", not at_table and not botzone, "in a card game"),
        ("delay", not tbp, "with --tbp"),
        ("room", at_table, "unless --url is a Guandan server"),
        ("seat", at_table and room, "without --room"),
        ("once", stdio, "without --botzone stdio"),
        ("games", creating or (botzone and not stdio), "without --room new or --botzone URL"),
    ):
        flags.unused(context, () if used else (name,), when)
    report = movewise.bot(
        game,
        url,
        agent=agent,
        seed=seed,
        delay=delay,
        botzone=botzone,
        once=once,
        room=room,
        seat=seat,
        games=games,
        tbp=tbp,
    )
    if stdio or tbp:  # the other program reads all that is printed
        return
    if as_json:
        output.print_json(report)
    else:
        output.say(cell(report))
