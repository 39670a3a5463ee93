"""Finished games: their results, and what the player's own moves cost."""

import json
import sqlite3
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from movewise.api.reviews import Reviewer, Row
from movewise.app.requests import Body
from movewise.app.shelf import Shelf
from movewise.app.table import HUMAN, Kind
from movewise.app.tables import Tables
from movewise.arena.records import lines_of
from movewise.core.errors import UserError
from movewise.core.played import PlayedGame
from movewise.core.scene import Json

PAGE = 20  # games
_MOST_POINTS = 200  # of a curve
_JUDGING_SECONDS = 0.5  # of one request
_FINISHED = "FROM games WHERE kind = :kind AND game = :game AND ended IS NOT NULL"


class Unmeasured(Body):
    game: str
    kind: Literal["played", "retried"] = "played"


@dataclass
class _Judging:
    """A game whose moves are being judged, over several requests."""

    name: str
    reviewer: Reviewer
    plies: list[int]  # still to judge
    rows: list[Row] = field(default_factory=list)


class History:
    def __init__(self, shelf: Shelf, tables: Tables) -> None:
        self.shelf, self.tables, self.database = shelf, tables, tables.database
        self._judging: _Judging | None = None
        self._lock = threading.Lock()

    def describe(self, game: str | None, kind: Kind, page: int) -> Json:
        with self.database.reading() as sql:
            if game is None:
                query = "SELECT game FROM games WHERE kind = ? AND ended IS NOT NULL ORDER BY ended DESC"
                game = (sql.execute(f"{query} LIMIT 1", (kind,)).fetchone() or [None])[0]
            asked = {"game": game, "kind": kind, "skip": page * PAGE}
            query = f"SELECT won, score, cost, unit, decisions {_FINISHED} ORDER BY ended"
            results = sql.execute(query, asked).fetchall()
            query = f"SELECT * {_FINISHED} ORDER BY ended DESC LIMIT {PAGE} OFFSET :skip"
            listed = sql.execute(query, asked).fetchall()
        unit = next((row["unit"] for row in reversed(results) if row["unit"]), None)
        return {
            "game": game,
            "unit": unit,
            "totals": {
                "games": len(results),
                "won": sum(row["won"] or 0 for row in results),
                "score": sum(row["score"] for row in results),
                "best": max((row["score"] for row in results), default=None),
                "cost": _mean_cost(results, unit),
            },
            "curve": _curve(results, unit),
            "games": [_listed(row) for row in listed],
            "more": len(results) > (page + 1) * PAGE,
            "unmeasured": 0 if kind == "watched" else sum(row["decisions"] is None for row in results),
        }

    def measure(self, game: str, kind: Kind) -> bool:
        """Judge some moves of the newest game that has no cost yet. Says whether that game is now done."""
        with self._lock:
            with self.database.reading() as sql:
                query = f"SELECT id {_FINISHED} AND decisions IS NULL ORDER BY ended DESC LIMIT 1"
                if not (found := sql.execute(query, {"game": game, "kind": kind}).fetchone()):
                    return True
            if not self._judging or self._judging.name != found["id"]:
                try:
                    self._judging = self._begin(found["id"])
                except UserError:  # a game that cannot be opened must not hold up the older ones
                    self._keep(found["id"], None, None, 0)
                    return True
            judging, deadline = self._judging, time.perf_counter() + _JUDGING_SECONDS
            while judging.plies:
                if time.perf_counter() > deadline:
                    return False
                judging.rows += judging.reviewer.rows(judging.plies[-1], 1)
                judging.plies.pop()
            [own] = judging.reviewer.summary(judging.rows)["seats"]
            self._keep(judging.name, own["mean_loss"], judging.reviewer.unit, own["decisions"])
            return True

    def _begin(self, name: str) -> _Judging:
        """Only moves that the player chose count: none of a takeover, and none copied into a second try."""
        with self.tables.using(name) as table:
            played = PlayedGame(table.game, table.history(), table.moves, table.names())
            plies = [
                ply
                for ply in range(table.setup.copied or 0, len(table.moves))
                if table.played_by[ply] == HUMAN and played.states["seat"][ply] == table.seat
            ]
        judge = "best" if "best" in self.shelf.built_in(table.game.name) else table.players[table.seat]
        return _Judging(name, Reviewer(played, self.shelf.agent(table.game, judge), table.seat), plies)

    def _keep(self, name: str, cost: float | None, unit: str | None, decisions: int) -> None:
        with self.database.writing() as sql:
            query = "UPDATE games SET cost = ?, unit = ?, decisions = ? WHERE id = ?"
            sql.execute(query, (cost, unit, decisions, name))


def history_routes(shelf: Shelf, tables: Tables) -> APIRouter:
    router, history = APIRouter(prefix="/history", tags=["history"]), History(shelf, tables)

    @router.get("")
    def finished(
        game: str | None = None, kind: Kind = "played", page: Annotated[int, Query(ge=0, le=1 << 30)] = 0
    ) -> Json:
        """Totals and curves of one game, by default the last played, and a page of results, newest first."""
        return history.describe(game, kind, page)

    @router.post("/costs")
    def costs(asked: Unmeasured) -> Json:
        """Work on the costs for half a second. Ask again until the history has nothing `unmeasured`."""
        return {"finished": history.measure(asked.game, asked.kind)}

    @router.get("/{name}/record")
    def record(name: str) -> Response:
        """A finished game, as a file for `review` and `replay`."""
        with tables.using(name) as table:
            return Response(lines_of(table.record()), media_type="application/jsonl")

    return router


def _mean_cost(results: Sequence[sqlite3.Row], unit: str | None) -> float | None:
    """Over all moves, so a long game weighs more than a short one."""
    measured = [row for row in results if row["decisions"] and row["unit"] == unit]
    moves = sum(row["decisions"] for row in measured)
    return sum(row["cost"] * row["decisions"] for row in measured) / moves if moves else None


def _curve(results: Sequence[sqlite3.Row], unit: str | None) -> list[Json]:
    """A point for each game, or in a long history for each run of games."""
    size, running, points = max(1, -(-len(results) // _MOST_POINTS)), 0.0, []
    for first in range(0, len(results), size):
        some = results[first : first + size]
        running += (score := sum(row["score"] for row in some))
        means = {"score": score / len(some), "cost": _mean_cost(some, unit)}
        points.append({"games": first + len(some), "running": running, **means})
    return points


def _listed(row: sqlite3.Row) -> Json:
    setup, players = json.loads(row["setup"]), json.loads(row["names"])
    return {
        **{name: row[name] for name in ("id", "ended", "score", "cost", "unit")},
        **{name: setup[name] for name in ("seat", "undos")},
        "won": None if row["won"] is None else bool(row["won"]),
        "players": players,
        "helped": row["kind"] == "played" and players[setup["seat"]] != HUMAN,
    }
