"""The command `ui`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import movewise
from movewise.cli import flags, output


def ui(
    port: Annotated[int, Option(help="0 takes a free one.")] = 8765,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    runs: Annotated[Path, Option(metavar="DIR", help="Where runs are found and made.")] = Path("runs"),
    llm: Annotated[str | None, Option(metavar="url=...,model=...", help="Offer the agent llm.")] = None,
    host: Annotated[str, Option(help="Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="MOVEWISE_TOKEN", help="A secret that clients must show.")
    ] = None,
    seed: flags.UnusedSeed = None,
    threads: Annotated[int | None, Option(help="For each run that the app starts.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Play, watch, train and review in the browser."""
    movewise.ui(
        port=port,
        host=host,
        browser=not no_browser,
        runs=runs,
        token=token,
        llm=llm,
        threads=threads,
        on_listening=(lambda url: output.print_json({"url": url})) if as_json else None,
    )
