"""Putting the app together, and serving it."""

import asyncio
import contextlib
import importlib.metadata
import logging
import mimetypes
import re
import socket
import webbrowser
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from movewise.app import routes
from movewise.app.faults import explain
from movewise.app.guard import Guard
from movewise.app.reviews import Review
from movewise.app.shelf import Shelf
from movewise.app.store import Store
from movewise.app.tables import Table
from movewise.app.trainer import Trainer
from movewise.core.addresses import is_loopback
from movewise.core.errors import MovewiseError, UserError
from movewise.core.machine import thread_count
from movewise.core.settings import read_pairs
from movewise.interop.llm import ChooserOptions

_SWEEP_SECONDS = 60


def create_app(
    runs: Path, token: str | None = None, llm: str | None = None, threads: int | None = None
) -> FastAPI:
    shelf, tables, reviews = Shelf(runs, llm), Store[Table]("table"), Store[Review]("review")

    async def sweep() -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            tables.sweep()
            reviews.sweep()

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()

    # FastAPI's own pages of documentation load scripts from the internet, so only /openapi.json is served.
    version = importlib.metadata.version("movewise")
    app = FastAPI(title="Movewise", version=version, docs_url=None, redoc_url=None, lifespan=lifespan)
    for router in (
        routes.advice_routes(shelf),
        routes.table_routes(shelf, tables),
        routes.review_routes(shelf, tables, reviews),
        routes.run_routes(Trainer(shelf, threads)),
    ):
        app.include_router(router, prefix="/api")
    for kind in (MovewiseError, OSError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, explain)
    mimetypes.add_type("text/javascript", ".js")  # Windows's registry often says text/plain
    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    app.add_middleware(Guard, token=token)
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
