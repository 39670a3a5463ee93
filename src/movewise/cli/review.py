"""The command `review`."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import movewise
from movewise.cli import flags, output
from movewise.core.grades import FAULTS

Row = Mapping[str, Any]

_MOST_LISTED = 400  # of a longer game, only the faults are printed
_UNITS = {
    "win_chance": "the chance to win that a move gives up, judged from what its player could see",
    "points": "the points that a move is expected to cost by the end of the game",
    "safety": "the safety that a move gives up; 0.7 about doubles the risk of losing",
    "attack": "the lines of attack that the move gives up beside the best, as this agent expects them",
    "score": "the gap to the best move in this agent's own score, which has no unit. `best` gives one",
}


def review(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A file from `eval --record` or the app, or a game typed in.")
    ],
    number: Annotated[int, Option("--game", help="Which game of the file, from 1.")] = 1,
    agent: Annotated[str, Option("--agent", metavar="AGENT", help=f"The judge. {flags.AGENT_HELP}")] = "best",
    seat: Annotated[int | None, Option(help="Review only this seat, from 0.")] = None,
    worst: Annotated[int, Option(help="How many of the worst moves to show.")] = 5,
    seed: Annotated[int, Option(help="Of the judge's search.")] = 0,
    threads: flags.UnusedThreads = None,
    as_json: flags.Json = False,
) -> None:
    """Show what each move of a game cost, each seat's total, and the worst moves with the better one."""
    with output.counting("Reviewing") as on_progress:
        found = movewise.review(
            file, number, agent=agent, seat=seat, worst=worst, seed=seed, on_progress=on_progress
        )
    if as_json:
        output.print_json(found)
        return
    title, listed = f"{found['game']}, {len(found['moves']):,} moves, judged by {agent}.", found["moves"]
    if len(listed) > _MOST_LISTED:
        listed = [row for row in listed if row["grade"] in FAULTS][:_MOST_LISTED]
        title += f" Only {len(listed)} faults are listed here; --json has every move."
    _print_moves(title, found, listed)
    output.say(f"  loss: {_UNITS[found['unit']]}.")
    if found["winners"]:
        output.say(f"\nWon by {' and '.join(_who(found, seat) for seat in found['winners'])}.")
    _print_totals(found)
    if found["worst"]:
        _print_moves("\nThe worst moves.", found, found["worst"])
    for assumption in found["assumptions"]:
        output.say(f"Assumed: {assumption['text']['en']}")


def _print_moves(title: str, found: Row, rows: Iterable[Row]) -> None:
    columns: dict[str, Callable[[Row], object]] = {
        "#": lambda row: row["number"],
        "seat": lambda row: _who(found, row["seat"]),
        "move": lambda row: row["move"],
        "chance": lambda row: _amount(found, row["win_chance"]),
        "loss": lambda row: _amount(found, row["loss"] or None),
        "grade": lambda row: row["grade"],
        "better": lambda row: row["best"] if row["loss"] else None,
    }
    if len(found["players"]) == 1:
        del columns["seat"]
    if found["unit"] != "win_chance":
        del columns["chance"]
    output.print_grid(title, list(columns), ([value(row) for value in columns.values()] for row in rows))


def _print_totals(found: Row) -> None:
    counted = ("best", "other") if found["unit"] == "score" else ("best", "good", *FAULTS)
    rows = (
        [
            _who(found, total["seat"]),
            total["decisions"],
            _amount(found, total["loss"]),
            _amount(found, total["mean_loss"]),
            *(total["grades"].get(grade, 0) for grade in counted),
        ]
        for total in found["seats"]
    )
    output.print_grid("\nTotals.", ["seat", "decisions", "total loss", "mean loss", *counted], rows)


def _who(found: Row, seat: int) -> str:
    return f"{seat} {found['players'][seat]}".strip()


def _amount(found: Row, amount: float | None) -> object:
    return f"{amount:.1%}" if amount is not None and found["unit"] == "win_chance" else amount
