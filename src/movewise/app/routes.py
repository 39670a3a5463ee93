"""The HTTP API."""

from typing import Any

from fastapi import APIRouter

from movewise.api.catalog import catalog
from movewise.api.positions import Adviser
from movewise.app import progress, requests
from movewise.app.shelf import Shelf
from movewise.app.trainer import Trainer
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
