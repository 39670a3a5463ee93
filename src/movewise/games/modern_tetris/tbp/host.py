"""The agent `tbp`: it is the front end for another program's bot, and plays what that suggests."""

import json
import logging
import threading
import time
from collections import Counter
from typing import Any

import numpy as np
from pydantic import Field, ValidationError

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints, Record, Views
from movewise.core.errors import UserError
from movewise.core.game import Game
from movewise.core.settings import Settings
from movewise.core.tetrominoes.bag import write_pieces
from movewise.core.turn import Turn
from movewise.games.modern_tetris.board import played
from movewise.games.modern_tetris.keys import dropped
from movewise.games.modern_tetris.pieces import NO_POSE, move_of
from movewise.games.modern_tetris.placements import start_of
from movewise.games.modern_tetris.tbp.guest import Guest
from movewise.games.modern_tetris.tbp.messages import SEVEN_BAG, Json, Move, move_message, start_message

_LOG = logging.getLogger("movewise")
_IDLE_SECONDS = 1.0  # a bot thinks until it is stopped, so it is stopped when nobody has asked for this long
_PATIENCE_SECONDS, _RETRY_SECONDS = 1.0, 0.01  # for a bot that has no move yet
_NO_TIMER = threading.Timer(0, int)  # a real one holds its session, and so keeps the bot alive
_TOLD = ("columns", "hold", "combo", "back_to_back")  # what a bot works out for itself after `play`


class HostOptions(Settings):
    command: str = Field("", description="The bot's program, with its arguments")
    wait: float = Field(0.1, ge=0, le=3600, description="Seconds that the bot may think about each piece")
    timeout: float = Field(10.0, gt=0, le=86400, description="Seconds that it then has for its answer")
    start_timeout: float = Field(60.0, gt=0, le=86400, description="Seconds that it has to get ready")


class _Session:
    """One running bot, and the position that it expects next."""

    def __init__(self, options: HostOptions) -> None:
        self.guest, self.options = Guest(options.command), options
        self.info = self.guest.receive("info", options.start_timeout)
        self.guest.send({"type": "rules", "randomizer": SEVEN_BAG})
        self.guest.receive("ready", options.start_timeout)
        self._last: tuple[Views, int] | None = None  # the position and the move; None while it is stopped
        self._lock, self._idle = threading.Lock(), _NO_TIMER

    def choose(self, views: Views, legal: Ints, counts: Counter[str]) -> int:
        """The first of the bot's moves that is legal. `counts` gains what there is to count of its answer."""
        with self._lock:
            self._idle.cancel()
            self._tell(views)
            self._last, self._idle = None, _NO_TIMER
            time.sleep(self.options.wait)
            suggested, info = self._suggestion()
            nodes = info.get("nodes") if isinstance(info, dict) else None
            counts["nodes"] += round(nodes) if isinstance(nodes, int | float) and 0 <= nodes < 1e18 else 0
            counts["moves"] += 1
            move = self._first_legal(views[0], suggested, legal, counts)
            if move is None:
                self.guest.send({"type": "stop"})
                return move_of(dropped(views[0]["columns"], start_of(views[0])))
            self._last, self._idle = (views.copy(), move), threading.Timer(_IDLE_SECONDS, self._rest)
            self._idle.daemon = True
            self._idle.start()
        return move

    def _first_legal(
        self, view: Record, suggested: list[Any], legal: Ints, counts: Counter[str]
    ) -> int | None:
        """None if it has no move, which is how a bot says that it is lost."""
        if not suggested:
            counts["no_move"] += 1
            _LOG.warning("The bot has no move, so its piece drops straight down.")
            return None
        moves, first = [_read_move(move) for move in suggested], json.dumps(suggested[0])[:200]
        place = next((place for place, move in enumerate(moves) if move in legal), len(moves))
        if view["hold_used"] or view["falling"] != NO_POSE:
            if place == len(moves):
                self.guest.send({"type": "stop"})
                raise UserError(
                    "The protocol cannot tell the bot of `falling` or `hold_used`. Leave them out."
                )
            return moves[place]
        counts["impossible"] += place
        if place == len(moves):
            raise self.guest.failure(f"named an impossible move, {first}")
        if place:
            _LOG.warning("The bot named an impossible move, %s. Its next choice is played.", first)
        return moves[place]

    def _tell(self, views: Views) -> None:
        """If the game went on as the bot expects, it keeps what it has worked out. Garbage starts it anew."""
        if self._last:
            expected, move = played(*self._last)[0], self._last[1]
            known, queue = (write_pieces(each["queue"][0].tolist()) for each in (expected, views))
            if queue.startswith(known) and all(np.array_equal(expected[key], views[key]) for key in _TOLD):
                self.guest.send({"type": "play", "move": move_message(move)})
                for letter in queue[len(known) :]:
                    self.guest.send({"type": "new_piece", "piece": letter})
                return
            self.guest.send({"type": "stop"})
        self.guest.send(start_message(views[0]))

    def _suggestion(self) -> tuple[list[Any], object]:
        deadline = time.monotonic() + min(_PATIENCE_SECONDS, self.options.timeout)
        while True:
            self.guest.send({"type": "suggest"})
            answer: Json = self.guest.receive("suggestion", self.options.timeout)
            if not isinstance(moves := answer.get("moves"), list):
                raise self.guest.failure("sent a suggestion without a list of `moves`")
            if moves or time.monotonic() > deadline:
                return moves, answer.get("move_info")
            time.sleep(_RETRY_SECONDS)

    def _rest(self) -> None:
        with self._lock:
            if self._idle is threading.current_thread():
                self.guest.send({"type": "stop"})
                self._last, self._idle = None, _NO_TIMER


def _read_move(message: object) -> int:
    """Its code, or -1 if it names no place on the board."""
    try:
        pose = Move.model_validate(message).pose()
    except ValidationError:
        return -1
    return -1 if pose is None else move_of(pose)


class Host(Agent):
    """Each thread gets a bot of its own. The bot's move scores 1, and the others 0."""

    batch = 1

    def __init__(self, game: Game[Any], options: HostOptions) -> None:
        if not options.command.strip():
            raise UserError('Name the bot\'s program, as in "tbp:command=./cold-clear-2".')
        super().__init__(game)
        self.options, self._local, self._lock = options, threading.local(), threading.Lock()
        self._ready: list[_Session] = []  # started ahead of time, for the first thread that needs one
        self._counts: Counter[str] = Counter()
        self._name = ""

    def warm_up(self, turn: Turn) -> None:
        if not self._ready:
            self._ready.append(_Session(self.options))
        move_of(int(turn.moves[0]))
        played(turn.views, int(turn.moves[0]))

    def score(self, turn: Turn) -> Floats:
        scores = np.zeros(len(turn.moves), np.float32)
        for i in range(len(turn)):
            own = slice(turn.offsets[i], turn.offsets[i + 1])
            session, counts = self._session(), Counter[str]()
            try:
                scores[own] = turn.moves[own] == session.choose(
                    turn.views[i : i + 1], turn.moves[own], counts
                )
            finally:
                with self._lock:
                    self._counts += counts
                    self._name = " ".join(
                        str(session.info.get(key, "")) for key in ("name", "version")
                    ).strip()
        return scores

    def statistics(self) -> dict[str, Any]:
        nodes = (
            {"nodes_a_move": self._counts["nodes"] // self._counts["moves"]} if self._counts["nodes"] else {}
        )
        name = "".join(filter(str.isprintable, self._name))[:100]
        return {
            "bot": name,
            "impossible_moves": self._counts["impossible"],
            "pieces_without_a_move": self._counts["no_move"],
            **nodes,
        }

    def _session(self) -> _Session:
        """This thread's. One that has failed is started again."""
        session: _Session | None = getattr(self._local, "session", None)
        if not (session and session.guest.close.alive):
            with self._lock:
                session = self._ready.pop() if self._ready else None
            self._local.session = session = session or _Session(self.options)
        return session
