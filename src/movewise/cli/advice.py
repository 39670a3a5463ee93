"""The answers of `moves` and `advise`, printed for people."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from movewise.cli import output
from movewise.core.display import cell

Row = Mapping[str, Any]

# For some keys of a move: the column's header, and the line under the table that says what it is.
_COLUMNS = {
    "win_chance": ("chance", "your side's chance to win after the move"),
    "proved": ("proved", "the result holds whatever is hidden, if your side goes on playing right"),
    "probability": ("preference", "how strongly the agent favours the move; it is no chance to win"),
    "wins_in_search": (
        "in search",
        "the share of wins in the deals that the search imagined; it may run high",
    ),
    "solved": ("if open", "the share of the likely deals that the move would win with all cards open"),
    "score": ("score", "the agent's own measure of the move; higher is better"),
}
_LONGEST_RUN = 5
_SHARES = ("win_chance", "probability", "wins_in_search", "solved")
_FOR_PROGRAMS = (
    "line",
    "line_seats",
    "mover",
    "assumptions",
    "caveat",
)  # keys that get no column and no line
_TOLD_IN_WORDS = ("moves", "win_chance", "chance_among", "ranked_by", "not_proved", "turn", "understood")
_AMONG = {"agent": "among players as strong as this agent", "net": "among players as strong as net"}


def print_answer(answer: Mapping[str, Any]) -> None:
    listed = answer["moves"]
    if "win_chance" in answer:
        output.say(f"Chance to win: {_standing(answer)}.")
    if answer.get("chance_among") == "agent" and "ranked_by" not in answer:
        listed = sorted(listed, key=lambda row: -row["win_chance"])  # the agent's choice stays first
    if listed:
        _print_moves(listed)
    elif "turn" in answer:
        output.say(f"It is not your turn. To move: {answer['turn']}.")
    else:
        output.say("No legal move: the game is over.")
    if answer.get("ranked_by") == "points":
        output.say(
            "These moves are ranked by the points that they bring, so the first may not win most often."
        )
    if answer.get("not_proved"):
        output.say("Not proved: some moves could not be solved. Their chances are only rough estimates.")
    given = (f"{key} {_value(value)}" for key, value in answer["understood"].items() if value not in ("", []))
    output.say(f"Understood: {'; '.join(given)}")
    for key, value in answer.items():
        title = key.capitalize().replace("_", " ")
        if key in _TOLD_IN_WORDS + _FOR_PROGRAMS:
            continue
        if key == "unseen":
            output.say(f"Unseen cards: {' '.join(f'{rank}x{n}' for rank, n in value.items() if n) or 'none'}")
        elif isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            keys = _keys(value)
            output.print_grid(f"{title}.", keys, ([row.get(key) for key in keys] for row in value))
        else:
            output.say(f"{title}: {cell(value)}")


def _standing(answer: Mapping[str, Any]) -> str:
    chance = answer["win_chance"]
    if chance in (0, 1):
        return f"{chance:.0%}, a proved {'win' if chance else 'loss'}"
    return f"{_per_cent(chance)}, {_AMONG[answer['chance_among']]}"


def _print_moves(listed: Sequence[Row]) -> None:
    keys = [key for key in _keys(listed) if key not in _FOR_PROGRAMS]
    ranked = "score" in keys
    if ranked:  # `action` spells the move again, and a preference is the score on a plainer scale
        keys = [key for key in keys if key != "action" and (key != "score" or "probability" not in keys)]
        leading = [key for key in ("win_chance", "move", "proved") if key in keys]
        keys = leading + [key for key in keys if key not in leading]
    output.print_grid(
        f"{len(listed)} legal move{'s' * (len(listed) > 1)}{', best first' * ranked}.",
        [_COLUMNS[key][0] if key in _COLUMNS else key for key in keys],
        ([_cell(row, key) for key in keys] for row in listed),
    )
    for key in keys:
        if key in _COLUMNS:
            output.say("  {}: {}.".format(*_COLUMNS[key]))
    if line := listed[0].get("line"):
        seats = listed[0]["line_seats"]
        marked = (f"[{move}]" if seat == seats[0] else move for move, seat in zip(line, seats, strict=True))
        output.say(f"A line of play, with your moves in brackets: {', '.join(marked)}")


def _keys(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _cell(row: Row, key: str) -> object:
    if key == "keys" and row.get(key):  # a long run of one key is written once, with its count
        runs = ((name, len(list(run))) for name, run in itertools.groupby(row[key]))
        return " ".join(
            f"{name}*{count}" if count > _LONGEST_RUN else " ".join([name] * count) for name, count in runs
        )
    if key not in _SHARES or key not in row:
        return row.get(key)
    exact = "proved" in row if key == "win_chance" else key != "probability" and row[key] in (0, 1)
    return f"{row[key]:.0%}" if exact else _per_cent(row[key])


def _per_cent(share: float) -> str:
    """Rounding must not make an estimate look certain."""
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{share:.0%}"


def _value(value: object) -> str:
    """A key of a position. Commas part the moves of a history, and the hands of the others."""
    if isinstance(value, list) and any(isinstance(item, list) for item in value):
        return ", ".join(_value(item) for item in value)
    return (
        " ".join("?" if item is None else cell(item) for item in value)
        if isinstance(value, list)
        else cell(value)
    )
