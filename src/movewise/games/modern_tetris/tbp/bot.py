"""Playing as a bot: the front end tells the game on stdin, and an agent's moves go to stdout."""

import contextlib
import io
import json
import logging
import sys
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, cast

import numpy as np
from pydantic import ValidationError

from movewise.core.agent import Agent, checked_scores, warm
from movewise.core.arrays import Views
from movewise.core.errors import UserError
from movewise.core.randomness import stream_key
from movewise.core.tetrominoes.bag import ALL_PIECES, PIECES, UNKNOWN, bag_after, bag_before, bag_of
from movewise.core.text import read_json, read_lines
from movewise.core.turn import Turn
from movewise.core.validation import reason_for
from movewise.games.modern_tetris.board import MOST_COMBO, fits, holds, other_piece, played
from movewise.games.modern_tetris.pieces import MAX_PREVIEW, parts_of
from movewise.games.modern_tetris.rules import ModernTetris
from movewise.games.modern_tetris.tbp.messages import SEVEN_BAG, Json, NewPiece, Play, Start, move_message

#: The protocol never says how much garbage will come. Once a board has some, the agent expects this rate.
USUAL_GARBAGE = 0.3


class Followed:
    """The game as the front end has told it. Its queue may be longer than a view holds."""

    def __init__(self, game: ModernTetris, start: Start, garbage: float) -> None:
        self._views = game.empty_views(1)
        view = self._views[0]
        for y, row in enumerate(start.board):
            view["columns"] |= np.array([cell is not None for cell in row], np.int64) << y
        view["hold"] = PIECES.index(start.hold) if start.hold else UNKNOWN
        view["combo"], view["back_to_back"] = min(start.combo, MOST_COMBO), start.back_to_back
        view["garbage"] = garbage
        self.queue = [*map(PIECES.index, start.queue)]
        told = start.randomizer.bag_state if start.randomizer and start.randomizer.type == SEVEN_BAG else None
        self.bag = None if told is None else bag_of(map(PIECES.index, told))  # after the whole queue

    def views(self) -> Views:
        views, shown = self._views.copy(), self.queue[: 1 + MAX_PREVIEW]
        views["queue"][0] = shown + [UNKNOWN] * (1 + MAX_PREVIEW - len(shown))
        views["bag"] = ALL_PIECES if self.bag is None else bag_before(self.bag, self.queue[len(shown) :])
        return views

    def shown(self) -> int:
        return min(len(self.queue), 1 + MAX_PREVIEW)

    def add(self, piece: int) -> None:
        self.queue.append(piece)
        self.bag = None if self.bag is None else bag_after(self.bag, piece)

    def play(self, pose: int | None) -> None:
        """The front end may allow turns that we do not, so any place where the piece fits is accepted."""
        views = self.views()
        view = views[0]
        if pose is None or not fits(view["columns"], *parts_of(pose)[:4]):
            raise UserError("the move is not in empty cells of the board")
        if not self.queue or parts_of(pose)[0] not in (self.queue[0], other_piece(view)):
            raise UserError("the move is of a piece that is not at hand")
        del self.queue[: 2 if holds(view, pose) and view["hold"] == UNKNOWN else 1]
        self._views = played(views, pose)[0]
        self._views["lost"] = False  # the front end decides that


class Bot:
    """It thinks once it has as many pieces as at the last `suggest`, so the next finds the answer ready."""

    def __init__(self, agent: Agent, seed: int) -> None:
        assert isinstance(agent.game, ModernTetris)
        self.agent, self.game, self.seed = agent, agent.game, seed
        self.garbage, self.suggested = self.game.rules.garbage, 0
        self.followed: Followed | None = None
        self._usual_shown = -1
        self._thought: tuple[bytes, list[Json]] = b"", []  # the last position, and its moves

    def answer(self, message: Mapping[str, Any]) -> Json | None:
        kind = message.get("type")
        if kind == "rules":
            warm(self.agent)
            return {"type": "ready"}
        if kind == "suggest":
            moves, self.suggested = self._think(), self.suggested + 1
            self._usual_shown = self.followed.shown() if self.followed else -1
            return {"type": "suggestion", "moves": moves}
        if kind in ("start", "stop", "play", "new_piece"):
            followed, self.followed = self.followed, None  # and so it stays after an error
            self.followed = self._follow(kind, message, followed)
            if self.followed and self.followed.shown() == self._usual_shown:
                self._think()
        return None

    def _follow(self, kind: str, message: Mapping[str, Any], followed: Followed | None) -> Followed | None:
        if kind == "start":
            start = Start.model_validate(message)
            if any("G" in row for row in start.board):
                self.garbage = self.garbage or USUAL_GARBAGE
            elif not any(map(any, start.board)):  # a new game
                self.garbage = self.game.rules.garbage
            return Followed(self.game, start, self.garbage)
        if followed and kind == "play":
            followed.play(Play.model_validate(message).move.pose())
        elif followed and kind == "new_piece":
            followed.add(PIECES.index(NewPiece.model_validate(message).piece))
        return None if kind == "stop" else followed

    def _think(self) -> list[Json]:
        """Every move, the best first."""
        if not self.followed:
            return []
        views = self.followed.views()
        if views.tobytes() != self._thought[0]:
            keys = np.array([stream_key(self.seed, "tbp", self.suggested)])
            turn = Turn(views, *self.game.legal(views), keys, self.game)
            scores = checked_scores(self.agent, turn) if len(turn.moves) else np.zeros(0)
            ranked = turn.moves[np.argsort(-scores, kind="stable")]
            self._thought = views.tobytes(), [move_message(move) for move in ranked.tolist()]
        return self._thought[1]


def play_on_stdio(agent: Agent, seed: int) -> dict[str, Any]:
    """Answer until `quit`, or until stdin ends. A message that cannot be read is reported on stderr."""
    bot, out = Bot(agent, seed), sys.stdout

    def send(message: Json) -> None:
        print(json.dumps(message), file=out, flush=True)

    send(
        {
            "type": "info",
            "name": "Movewise",
            "version": version("movewise"),
            "author": "Movewise",
            "features": [],
        }
    )
    with contextlib.redirect_stdout(sys.stderr):  # a user's agent may print
        for number, line in read_lines(cast(io.BufferedReader, sys.stdin.buffer)):
            try:
                if isinstance(line, UserError):
                    raise line
                if not isinstance(message := read_json(line), dict):
                    raise UserError("it is not a JSON object")
                if message.get("type") == "quit":
                    break
                if reply := bot.answer(message):
                    send(reply)
            except (UserError, ValidationError) as error:
                logging.getLogger("movewise").warning("Line %d is not used: %s", number, _cause(error))
    return {"suggestions": bot.suggested}


def _cause(error: UserError | ValidationError) -> str:
    if isinstance(error, UserError):
        return str(error)
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc']))}: {reason_for(fault)}"
