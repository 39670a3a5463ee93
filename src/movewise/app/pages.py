"""Serving the pages: the app's own files, and those that each game's scene brings."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, HTTPException
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from movewise.core.registry import find_game, game_names
from movewise.core.scene import Json


def add_pages(app: FastAPI) -> None:
    """Call it last, since the pages take every path that no route has."""

    @app.get("/api/scenes", tags=["tables"])
    def scenes() -> Json:
        """The games. One that is `drawn` has its script at /games/NAME/scene.js."""
        specs = map(find_game, game_names())
        return {
            "games": [
                {"name": s.name, "summary": s.summary, "seats": s.game.seats, "drawn": bool(s.scene.static)}
                for s in specs
            ]
        }

    async def scene_files(scope: Scope, receive: Receive, send: Send) -> None:
        game = scope["path_params"]["game"]
        if game not in game_names() or not (
            folder := (await run_in_threadpool(find_game, game)).scene.static
        ):
            raise HTTPException(404)
        await StaticFiles(directory=folder)(scope, receive, send)

    mimetypes.add_type("text/javascript", ".js")  # Windows's registry often says text/plain
    app.mount("/games/{game}", scene_files)
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
