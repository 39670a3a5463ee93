"""An outside client of a live Tetris game in the app: it reads frames, plans, and presses keys."""

import json
import logging
import os
import re
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping
from http.client import HTTPException
from typing import Any
from urllib.parse import parse_qs

from movewise.core.addresses import opener_for, split_http
from movewise.core.errors import MovewiseError, UserError, quote
from movewise.core.text import SIZE_LIMIT, decode, read_json
from movewise.core.threads import interruptibly

Answer = Callable[[Mapping[str, Any]], dict[str, Any]]
_PAUSED_SECONDS = 0.2  # between looks at a paused game
_REPORT_EVERY = 100  # pieces


class LiveGame:
    """The table at an address: its page's, its API's, or just the app's, for the game last used."""

    def __init__(self, url: str, game: str) -> None:
        if not (parts := split_http(url)):
            raise UserError(
                f"{quote(url)} is not the app's address. Copy the one that its Tetris page shows."
            )
        self.base = f"{parts.scheme}://{parts.netloc}/api/tables"
        self.token = parse_qs(parts.query).get("token", [os.environ.get("MOVEWISE_TOKEN", "")])[0]
        self.opener = opener_for(parts.hostname)
        try:
            if named := re.search(r"/tables?/([\w-]+)", f"{parts.path}#{parts.fragment}", re.ASCII):
                self.table = named[1]
            else:
                tables = self._call("")["tables"]
                self.table = [t["id"] for t in tables if _is_open(t, game)][-1]
            first = self.frame()
            self.rules: dict[str, Any] = first["rules"]
        except (LookupError, TypeError):
            raise UserError(f"There is no live Tetris game at {self.base}. Start one in the app.") from None
        except MovewiseError as error:
            raise UserError(f"{error} Start `ui`, and a game of Tetris in it.") from None
        if first.get("game", game) != game:
            raise UserError(
                f"That table plays {quote(first['game'])}, not {game}. Name the table's own game."
            )
        if first.get("watching"):
            raise UserError("That game is being watched, so an agent plays it. Start one with Play instead.")

    def frame(self) -> Any:
        return self._call(f"/{self.table}/frame")

    def press(self, keys: list[str], pieces: int) -> None:
        """The keys count only if no piece has locked since the frame that they were planned on."""
        self._call(f"/{self.table}/keys", {"keys": keys, "pieces": pieces, "client": "bot"})

    def _call(self, path: str, body: object = None) -> Any:
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(
            self.base + path, None if body is None else json.dumps(body).encode(), headers
        )

        def fetch() -> Any:
            with self.opener.open(request, timeout=60) as response:
                return read_json(decode(response.read(SIZE_LIMIT + 1)))

        try:
            return interruptibly(fetch)
        except urllib.error.HTTPError as error:
            causes = {401: "needs its token in MOVEWISE_TOKEN", 404: "has no such Tetris game"}
            raise MovewiseError(f"{self.base} {causes.get(error.code, f'answered {error.code}')}.") from None
        except (OSError, HTTPException, ValueError) as error:
            raise MovewiseError(
                f"The app at {self.base} does not answer: {getattr(error, 'reason', error)}."
            ) from None


def _is_open(table: Mapping[str, Any], game: str) -> bool:
    return bool(table["game"] == game and table["running"] and table.get("kind") != "watched")


def play_live(game: LiveGame, advise: Answer, moves: Answer, delay: float) -> dict[str, Any]:
    """Play until the game ends. A pause in the app holds the bot too."""
    log, paused, reported = logging.getLogger("movewise").info, False, 0
    log("Playing at %s/%s (Ctrl-C leaves the game)", game.base, game.table)
    while (frame := game.frame())["running"]:
        if paused != (paused := frame.get("paused", False)):
            log("The game is paused. Resume it in the app." if paused else "The game goes on.")
        if paused:
            game.press([], frame["pieces"])  # so that the page knows that the bot is still there
            time.sleep(_PAUSED_SECONDS)
            continue
        if reported < (reported := frame["pieces"] // _REPORT_EVERY):
            log("%(pieces)d pieces, %(lines)d lines, score %(score)d", frame)
        ranked = [move["move"] for move in advise(frame["position"])["moves"]]
        # The piece fell while the agent thought, so the keys start from where it is now.
        latest = game.frame()
        if latest["running"] and latest["pieces"] == frame["pieces"]:
            keys = {move["move"]: move["keys"] for move in moves(latest["position"])["moves"]}
            game.press(next(filter(None, map(keys.get, ranked)), ["drop"]), latest["pieces"])
        time.sleep(delay)
    return {name: frame[name] for name in ("pieces", "lines", "score")}
