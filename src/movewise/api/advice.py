"""The answer of `advise`: an agent's ranking of the moves, their chances, and what can be proved of them."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Keys, Views
from movewise.core.chances import forecaster_of, judge_position, ranks
from movewise.core.notation import Notation, Position
from movewise.core.turn import Turn

_LARGEST = float(np.finfo(np.float32).max)  # JSON has no infinity


def advice(
    notation: Notation[Any], agent: Agent, views: Views, keys: Keys, explain: bool = False
) -> dict[str, Any]:
    """The advice for one view of a real game."""
    return advice_on(notation, agent, Position(views), keys[0], explain)


def advice_on(
    notation: Notation[Any], agent: Agent, position: Position, key: np.uint64, explain: bool = False
) -> dict[str, Any]:
    """The moves of a position with their scores and reasons, best first, and how the position stands."""
    scores, reasons, chances = judge_position(agent, position, key)
    forecaster, views = forecaster_of(agent), position.views[:1]
    standing: dict[str, Any] = {"caveat": agent.caveat.to_json()} if agent.caveat else {}
    if chances and forecaster:
        among = "agent" if forecaster.own else "net"
        standing |= {"win_chance": _rounded(chances.position[0]), "chance_among": among}
    if not len(scores):
        return {"moves": [], **standing}
    turn = Turn(views, *agent.game.legal(views), np.array([key]), agent.game)
    rows = [
        {**notation.describe_move(views[0], move), "score": score, **reason}
        for move, score, reason in zip(
            turn.moves.tolist(), scores.clip(-_LARGEST, _LARGEST).tolist(), reasons, strict=True
        )
    ]
    order = scores
    if chances and forecaster:
        for row, chance in zip(rows, chances.moves, strict=True):
            row["win_chance"] = _rounded(chance)
            if line := row.get("line"):
                row["line"] = [notation.write_move(move) for _, move in line]
                row["line_seats"] = [seat for seat, _ in line]
        if forecaster.own:  # any other agent keeps its order, since that is what its user asks about
            order = ranks(scores, reasons)
            if not forecaster.plays_to_win(views)[0]:
                standing["ranked_by"] = "points"
        if "others" in position.understood and not all("proved" in row for row in rows):
            standing["not_proved"] = True
    return {
        "moves": [rows[place] for place in np.argsort(-order, kind="stable")],
        **standing,
        **agent.assess(turn)[0],
        **(agent.workings(turn)[0] if explain else {}),
    }


def _rounded(chance: np.float32) -> float:
    return round(float(chance), 4)
