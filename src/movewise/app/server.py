"""Putting the app together, and serving it."""

import asyncio
import contextlib
import importlib.metadata
import logging
import re
import socket
import webbrowser
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, RedirectResponse, Response
from starlette import exceptions
from starlette.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from movewise.app import routes
from movewise.app.coach_routes import follow_routes, position_routes, review_routes
from movewise.app.database import Database, StorageError
from movewise.app.faults import explain
from movewise.app.guard import Guard
from movewise.app.history import history_routes
from movewise.app.pages import add_pages
from movewise.app.shelf import Shelf
from movewise.app.table_routes import friend_routes, table_routes
from movewise.app.tables import Tables
from movewise.app.trainer import Trainer
from movewise.core.addresses import is_loopback
from movewise.core.errors import MovewiseError, UserError
from movewise.core.machine import thread_count
from movewise.core.messages import Phrase
from movewise.core.settings import read_pairs
from movewise.interop.llm import ChooserOptions

_SWEEP_SECONDS = 60
_NO_SEAT = Phrase(
    "no_such_seat",
    "This link leads to no seat. Ask your friend for a new one.",
    "这个链接已经没有对应的座位了。请向朋友要一个新链接。",
)


def create_app(
    runs: Path, token: str | None = None, llm: str | None = None, threads: int | None = None
) -> FastAPI:
    shelf, database = Shelf(runs, llm), Database(runs)
    tables = Tables(database)

    async def sweep() -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            tables.sweep()

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        try:
            tables.listing()
        except StorageError as error:  # the pages that keep nothing still work
            logging.getLogger("movewise").warning("%s", error)
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()
        database.close()

    async def seat_link(scope: Scope, receive: Receive, send: Send) -> None:
        """Under a friend's link are the pages, and the routes of that one seat."""
        if invitation := await run_in_threadpool(tables.seat_of, scope["path_params"]["secret"]):
            await friends({**scope, "state": {"invitation": invitation}}, receive, send)
        elif "/api/" in scope["path"]:
            raise HTTPException(404, _NO_SEAT())
        else:  # no page has been served that could choose a language
            await PlainTextResponse(f"{_NO_SEAT.en}\n\n{_NO_SEAT.zh}", 404)(scope, receive, send)

    def with_slash(request: Request) -> Response:
        return RedirectResponse(f"{request.url.path}/")

    friends = _app_of([friend_routes(shelf, tables)], openapi_url=None)
    add_pages(friends)
    routers = [
        routes.advice_routes(shelf),
        table_routes(shelf, tables),
        position_routes(shelf),
        follow_routes(shelf, database),
        review_routes(shelf, tables, database),
        history_routes(shelf, tables),
        routes.run_routes(Trainer(shelf, threads)),
    ]
    app = _app_of(routers, lifespan=lifespan)
    app.router.add_route("/seat/{secret}", with_slash, include_in_schema=False)
    app.mount("/seat/{secret}", seat_link)
    add_pages(app)
    app.add_middleware(Guard, token=token)
    return app


def _app_of(routers: list[APIRouter], **options: Any) -> FastAPI:
    # FastAPI's own pages of documentation load scripts from the internet, so only /openapi.json is served.
    version = importlib.metadata.version("movewise")
    app = FastAPI(title="Movewise", version=version, docs_url=None, redoc_url=None, **options)
    for router in routers:
        app.include_router(router, prefix="/api")
    for kind in (MovewiseError, OSError, RequestValidationError, exceptions.HTTPException):
        app.add_exception_handler(kind, explain)
    return app


def ui(
    *,
    port: int = 8765,
    host: str = "127.0.0.1",
    browser: bool = True,
    runs: str | Path = "runs",
    token: str | None = None,
    llm: str | None = None,
    threads: int | None = None,
    on_listening: Callable[[str], None] | None = None,
) -> None:
    """Serve the app until Ctrl-C. `llm` holds the options of the agent `llm`, such as "url=...,model=...".

    `threads` is for each run that the app starts.
    """
    threads = None if threads is None else thread_count(threads)
    if not token and not is_loopback(host):
        raise UserError(f"Listening on {host} lets others use this machine, so it needs --token SECRET.")
    if token and not re.fullmatch(r"[A-Za-z0-9._~-]{8,200}", token):
        raise UserError("The token must be 8 or more of the letters A to Z, digits, and . _ ~ -")
    if llm:
        llm = llm.removeprefix("llm:") if "=" in llm else f"url={llm}"
        ChooserOptions.read(read_pairs(llm.split(","), "--llm option"), "--llm option")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        reason = str(getattr(error, "strerror", error)).split(" (while")[0]
        raise UserError(f"Cannot listen on port {port} of {host}: {reason}. Choose another --port.") from None
    with listener, contextlib.suppress(KeyboardInterrupt):
        listener.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
        )  # or each answer waits 40 ms for an ACK
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        url = f"http://{shown}:{listener.getsockname()[1]}/"
        app = create_app(Path(runs), token, llm, threads)
        logging.getLogger("movewise").info(
            "Movewise is at %s%s (Ctrl-C stops it)", url, "?token=..." * bool(token)
        )
        if on_listening:
            on_listening(url)
        if browser:
            webbrowser.open(f"{url}?token={token}" if token else url)
        config = uvicorn.Config(
            app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=3
        )
        uvicorn.Server(config).run([listener])
