"""The HTTP API."""

import io
from typing import Annotated, Any

from fastapi import APIRouter, Query

from movewise.api.catalog import catalog
from movewise.api.positions import Adviser
from movewise.app import progress, requests
from movewise.app.database import Database
from movewise.app.reviews import Review
from movewise.app.shelf import Shelf
from movewise.app.store import Store
from movewise.app.tables import Tables
from movewise.app.trainer import Trainer
from movewise.arena.records import record_of, records_in
from movewise.core.errors import UserError
from movewise.core.registry import find_game, game_names

Json = dict[str, Any]


def advice_routes(shelf: Shelf) -> APIRouter:
    router = APIRouter(tags=["advice"])
    described: list[Json] = []

    @router.get("/games")
    def games() -> Json:
        """What `movewise list --json` prints, with only the agents that this server offers."""
        if not described:
            listed = [
                {**catalog(name)["games"][0], "example": dict(find_game(name).notation.example)}
                for name in game_names()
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


def review_routes(shelf: Shelf, tables: Tables, database: Database) -> APIRouter:
    router, stored = APIRouter(prefix="/reviews", tags=["reviews"]), database.documents("review")

    def review_of(source: Json) -> Review:
        if "record" in source:
            return Review.of_record(record_of(source["record"]))
        with tables.using(source["table"]) as table:
            if table.running:
                raise UserError("A game can be reviewed once it is over.")
            return Review(table.game, table.history(), table.moves, table.names(), table.seat)

    reviews = Store(lambda name: review_of(stored[name]))

    def keep(source: Json) -> Json:
        review = review_of(source)
        reviews[name := stored.add(source)] = review
        return {"id": name}

    @router.post("")
    def open_review(asked: requests.NewReview) -> Json:
        """Review a finished table or a recorded game."""
        if asked.table is None:
            lines: Any = io.BufferedReader(io.BytesIO((asked.record or "").encode(errors="replace")))
            record = next(records_in(lines, "The file"), None)
            if record is None:
                raise UserError(
                    "The file holds no game that the app can show. Make one with `eval --record`."
                )
            return keep({"record": record.model_dump(mode="json")})
        return keep({"table": asked.table})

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
