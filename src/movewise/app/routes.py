"""The HTTP API."""

import io
import time
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query

from movewise.api.catalog import catalog
from movewise.api.positions import Adviser
from movewise.app import progress, requests
from movewise.app.reviews import Review
from movewise.app.shelf import Shelf
from movewise.app.store import Store
from movewise.app.tables import Table, TetrisTable
from movewise.app.trainer import Trainer
from movewise.arena.records import records_in
from movewise.core.errors import UserError
from movewise.core.registry import find_game

Json = dict[str, Any]
GAMES = ("2048", "tetris", "doudizhu", "guandan")  # those that the pages can draw
_STEP_SECONDS = 0.1


def advice_routes(shelf: Shelf) -> APIRouter:
    router = APIRouter(tags=["advice"])
    described: list[Json] = []

    @router.get("/games")
    def games() -> Json:
        """What `movewise list --json` prints, with only the agents that this server offers."""
        if not described:
            listed = [
                {**catalog(name)["games"][0], "example": dict(find_game(name).notation.example)}
                for name in GAMES
            ]
            described[:] = [
                {**game, "agents": [a for a in game["agents"] if a["name"] in shelf.built_in(game["name"])]}
                for game in listed
            ]
        return {"games": described}

    @router.post("/moves")
    def moves(query: requests.PositionQuery) -> Json:
        """Every legal move of a position."""
        return Adviser(query.game, "random", rules=query.rules).moves(query.position)

    @router.post("/advise")
    def advise(query: requests.AdviceQuery) -> Json:
        """The moves of a position, scored by an agent, best first."""
        agent = shelf.agent(find_game(query.game).make(query.rules), query.agent)
        return Adviser(query.game, agent, rules=query.rules).advise(query.position)

    return router


def table_routes(shelf: Shelf, tables: Store[Table]) -> APIRouter:
    router = APIRouter(prefix="/tables", tags=["tables"])

    def tetris(name: str) -> TetrisTable:
        if not isinstance(table := tables[name], TetrisTable):
            raise HTTPException(404, "Only a Tetris table has frames and keys.")
        return table

    @router.get("")
    def list_tables() -> Json:
        """The last used comes last."""
        return {
            "tables": [
                {"id": name, "game": t.game.name, "running": t.running} for name, t in tables.listing()
            ]
        }

    @router.post("")
    def open_table(asked: requests.NewTable) -> Json:
        """Start a game."""
        spec = find_game(asked.game)
        players = asked.players * spec.game.seats if len(asked.players) == 1 else asked.players
        if spec.name not in GAMES or len(players) != spec.game.seats or asked.seat >= spec.game.seats:
            raise UserError(
                f"{spec.name} has {spec.game.seats} seats, counted from 0. Name a player for each."
            )
        kind = TetrisTable if spec.name == "tetris" else Table
        table = kind(spec, asked.rules, asked.seat, players, asked.watching, asked.seed)
        for player in players:
            shelf.agent(table.game, player)
        return {"id": tables.add(table), **table.describe()}

    @router.get("/{name}")
    def look(name: str) -> Json:
        """What your seat may see."""
        with (table := tables[name]).lock:
            return table.describe()

    @router.delete("/{name}")
    def leave(name: str) -> Json:
        """Free a table."""
        tables.discard(name)
        return {}

    @router.post("/{name}/move")
    def move(name: str, asked: requests.Move) -> Json:
        """Play your move. A refusal has a `code`, and for cards with several meanings their `readings`."""
        with (table := tables[name]).lock:
            if asked.ply in (None, len(table.moves)):
                table.play(asked.move, asked.cards)
            return table.describe()

    @router.post("/{name}/step")
    def step(name: str, asked: requests.Step) -> Json:
        """Let the agent of the seat to move play, even if that seat is yours."""
        with (table := tables[name]).lock:
            start = time.perf_counter()
            for _ in range(asked.count if asked.ply in (None, len(table.moves)) else 0):
                own = asked.agent if table.mover == table.seat else None
                table.step(shelf.agent(table.game, own or table.players[table.mover]))
                if not table.running or time.perf_counter() - start > _STEP_SECONDS:
                    break
            return table.describe()

    @router.post("/{name}/hint")
    def hint(name: str, asked: requests.Hint) -> Json:
        """An agent's best moves for your seat, when it is to move."""
        with (table := tables[name]).lock:
            return table.hint(shelf.agent(table.game, asked.agent or table.players[table.seat]), asked.top)

    @router.get("/{name}/frame")
    def frame(name: str) -> Json:
        """Tetris's screen. Its `position` can be sent to `advise` as it is."""
        with (table := tetris(name)).lock:
            return table.frame()

    @router.post("/{name}/keys")
    def keys(name: str, asked: requests.Presses) -> Json:
        """Press keys in Tetris. `gravity` is a tick of the clock, which the page sends."""
        with (table := tetris(name)).lock:
            if asked.client == "bot":
                table.bot_seen = time.monotonic()
            if asked.pieces in (None, len(table.moves)):
                table.press(list(asked.keys))
            return table.describe()

    return router


def review_routes(shelf: Shelf, tables: Store[Table], reviews: Store[Review]) -> APIRouter:
    router = APIRouter(prefix="/reviews", tags=["reviews"])

    @router.post("")
    def open_review(asked: requests.NewReview) -> Json:
        """Review a finished table or a recorded game."""
        if asked.table is None:
            lines: Any = io.BufferedReader(io.BytesIO((asked.record or "").encode(errors="replace")))
            record = next(records_in(lines, "The file"), None)
            if record is None or record.game not in GAMES:
                raise UserError(
                    "The file holds no game that the app can show. Make one with `eval --record`."
                )
            return {"id": reviews.add(Review.of_record(record))}
        with (table := tables[asked.table]).lock:
            if table.running:
                raise UserError("A game can be reviewed once it is over.")
            return {
                "id": reviews.add(Review(table.game, table.history(), table.moves, table.players, table.seat))
            }

    @router.get("/{name}")
    def moves_played(name: str) -> Json:
        return reviews[name].describe()

    @router.get("/{name}/marks")
    def marks(
        name: str,
        agent: str = "best",
        first: Annotated[int, Query(ge=0)] = 0,
        count: Annotated[int, Query(ge=1, le=500)] = 100,
    ) -> Json:
        """For each move from `first` on, the agent's own if it would have played otherwise."""
        review = reviews[name]
        return {"marks": review.marks(shelf.agent(review.game, agent), first, count)}

    @router.get("/{name}/moment")
    def moment(name: str, agent: str = "best", ply: Annotated[int, Query(ge=0)] = 0) -> Json:
        """The scene before a move, with the agent's advice."""
        review = reviews[name]
        return review.moment(shelf.agent(review.game, agent), ply)

    return router


def run_routes(trainer: Trainer) -> APIRouter:
    router = APIRouter(prefix="/runs", tags=["training"])

    @router.get("")
    def list_runs() -> Json:
        """The runs in the runs directory, wherever they were started."""
        return {"runs": trainer.listing()}

    @router.post("")
    def start(asked: requests.NewRun) -> Json:
        """Train in a process of its own."""
        return {"name": trainer.start(asked.game, asked.recipe, asked.settings, asked.minutes, asked.name)}

    @router.get("/recipes")
    def recipes(game: str) -> Json:
        """A game's recipes, with their settings."""
        return {"recipes": progress.recipes(find_game(game))}

    @router.get("/details")
    def details(name: str) -> Json:
        """A run with its curves."""
        return trainer.details(name)

    @router.post("/stop")
    def stop(asked: requests.RunChange) -> Json:
        """Ask a run to save and stop."""
        trainer.stop(asked.name)
        return {}

    @router.post("/resume")
    def resume(asked: requests.RunChange) -> Json:
        trainer.resume(asked.name, asked.minutes)
        return {}

    return router
