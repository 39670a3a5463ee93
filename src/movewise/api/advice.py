"""The answer of `advise`: an agent's ranking of the moves, their chances, and what can be proved of them."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Keys, Views
from movewise.core.chances import forecaster_of, judge_position
from movewise.core.notation import Notation, Position
from movewise.core.turn import Turn

_LARGEST = float(np.finfo(np.float32).max)  # JSON has no infinity
_PROOF_ORDER = {"win": 0, None: 1, "loss": 2}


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
    standing: dict[str, Any] = {}
    if chances and (forecaster := forecaster_of(agent)):
        among = "agent" if forecaster.own else "net"
        standing = {"win_chance": _rounded(chances.position[0]), "chance_among": among}
    if not len(scores):
        return {"moves": [], **standing}
    views = position.views[:1]
    turn = Turn(views, *notation.game.legal(views), np.array([key]))
    rows = [
        {**notation.describe_move(views[0], move), "score": score, **reason}
        for move, score, reason in zip(
            turn.moves.tolist(), scores.clip(-_LARGEST, _LARGEST).tolist(), reasons, strict=True
        )
    ]
    ranked = sorted(rows, key=lambda row: -row["score"])
    if chances:
        for row, chance in zip(rows, chances.moves, strict=True):
            row["win_chance"] = float(row["proved"] == "win") if "proved" in row else _rounded(chance)
        if standing["chance_among"] == "agent":  # another agent's own order is what its user asks about
            ranked.sort(key=lambda row: _PROOF_ORDER[row.get("proved")])
            standing["win_chance"] = ranked[0]["win_chance"]
        else:
            standing["win_chance"] = max(row["win_chance"] for row in rows)
    return {
        "moves": ranked,
        **standing,
        **agent.assess(turn)[0],
        **(agent.workings(turn)[0] if explain else {}),
    }


def _rounded(chance: np.float32) -> float:
    return round(float(chance), 4)
