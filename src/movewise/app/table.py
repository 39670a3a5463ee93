"""A game in progress, with its players. A browser sees it through one seat."""

import secrets
import threading
import time
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from movewise.api.advice import advice
from movewise.arena.records import GameRecord
from movewise.core.agent import Agent, choose
from movewise.core.arrays import Keys, States
from movewise.core.errors import UserError
from movewise.core.grades import Graded
from movewise.core.messages import Message, Phrase
from movewise.core.playthrough import KeyedPlaythrough
from movewise.core.randomness import game_keys, stream_key
from movewise.core.refusals import ILLEGAL, OVER, WAIT, RefusedError
from movewise.core.registry import find_game
from movewise.core.scene import Json, Past

Kind = Literal["played", "retried", "watched"]
HUMAN, FRIEND, BOT = "human", "friend", "bot"  # the players that are not agents
_ATTACHED_SECONDS = 5.0
_REASONED_MOVES = 5  # of an agent's ranking, when it is watched

_NO_UNDO = Phrase("no_undo", "There is no move that you can take back.", "没有可以悔的棋。")
_NO_RECORD = Phrase(
    "not_recordable",
    "A record holds only placements that are dropped from above. In this game a piece came to rest "
    "elsewhere, such as under a roof, so it can be reviewed here but not saved as a record.",
    "棋谱只能记录从上方直落的摆法。这局里有方块停在了别处（比如塞进了缝里），所以可以在这里复盘，但不能存为棋谱。",
)
_NO_FRIEND = Phrase(
    "no_friend_there",
    "A friend can take another seat than yours, in a stored game that you play yourself.",
    "朋友只能坐在你以外的座位，而且这局必须由你亲自参加并被保存。",
)
_NOT_OVER = Phrase("not_over", "A game has a record once it is over.", "对局结束后才有棋谱。")


class Setup(BaseModel):
    """All that is stored of a table, but its moves."""

    game: str
    rules: dict[str, Any]
    rules_version: int
    seed: int  # it tells every card, so it is not sent before the end
    deal: int = 0
    seat: int  # that of whoever opened the table
    players: list[str]  # an agent for each seat; that of a person's seat gives hints and takes over
    watching: bool = False
    paused: bool = False
    copied: int | None = None  # in a second try at a game: how many moves were taken from the first
    undos: int = 0

    @property
    def kind(self) -> Kind:
        return "watched" if self.watching else "played" if self.copied is None else "retried"


class Table:
    """Hold `lock` while using it. `Tables.using` does that, and stores the changes."""

    def __init__(self, name: str, setup: Setup, kept: bool = True) -> None:
        spec = find_game(setup.game)
        self.id, self.setup, self.kept, self.lock = name, setup, kept, threading.Lock()
        self.game = spec.make(setup.rules)
        self.notation = spec.notation(self.game)
        self.scene = spec.scene(self.notation)
        self.friends: dict[int, str] = {}  # by seat, the secret of its link
        self.revision = 0  # rises with each change, so that a request can say which position it meant
        self.stored_moves = 0  # how many of the moves the database has
        self.bot_seen = -np.inf
        self.caveat: Message | None = None  # of an agent that has moved here
        self._start()

    @property
    def seat(self) -> int:
        return self.setup.seat

    @property
    def players(self) -> list[str]:
        return self.setup.players

    @property
    def running(self) -> bool:
        return self.playthrough.running

    @property
    def moves(self) -> list[int]:
        return self.playthrough.moves

    def history(self) -> States:
        """The state before each move, and then the present one."""
        return self.playthrough.history()

    def holder(self, seat: int) -> str:
        """Who holds a seat now."""
        if seat == self.seat and not self.setup.watching:
            return HUMAN
        return FRIEND if seat in self.friends else self.players[seat]

    def names(self) -> list[str]:
        """Who has played each seat, such as "net" or "human + net"."""
        movers = self.history()["seat"][:-1].tolist()
        pairs = dict.fromkeys(zip(movers, self.played_by, strict=True))
        return [
            " + ".join(player for mover, player in pairs if mover == seat) or self.holder(seat)
            for seat in range(self.game.seats)
        ]

    def describe(self, seat: int) -> Json:
        """All that the browser of a seat may know."""
        game, running = self.playthrough, self.running
        past = Past(self.history(), game.moves, game.details)
        holders = [self.holder(other) for other in range(self.game.seats)]
        return {
            "game": self.game.name,
            "rules": self.game.rules.model_dump(),
            "players": self.players,
            "names": holders if running else self.names(),
            "seat": seat,
            "watching": self.setup.watching,
            "running": running,
            "paused": self.setup.paused,
            "yours": running and game.mover == seat,
            "agent_to_move": running and holders[game.mover] not in (HUMAN, FRIEND),
            "ply": len(game.moves),
            "revision": self.revision,
            "can_undo": self._undone_ply() is not None,
            "invitations": [[*pair] for pair in sorted(self.friends.items())] if seat == self.seat else [],
            "attached": time.monotonic() - self.bot_seen < _ATTACHED_SECONDS,
            "caveat": self.caveat and self.caveat.to_json(),
            "why": self._reasons.get(seat),
            "scene": self.scene.show(past, seat, not running) | game.overlay(),
        }

    def play(self, seat: int, text: str | None, cards: list[str] | None) -> None:
        """A person's move, as its text or as the cards chosen."""
        self._check_turn(seat)
        views = self.playthrough.views()
        move = self.notation.read_move(text or "") if cards is None else self.scene.read_cards(views, cards)
        if move not in self.game.all_legal(views)[0]:
            raise RefusedError(ILLEGAL())
        self.playthrough.play(move, " ".join(card[-2:] for card in cards or ()))
        self._credit(FRIEND if seat in self.friends else HUMAN, seat)

    def press(self, keys: Sequence[str], player: str) -> None:
        assert isinstance(self.playthrough, KeyedPlaythrough)
        for key in keys:
            if self.running:
                self.playthrough.press(key)
        self._credit(player, self.seat)

    def step(self, agent: Agent, name: str, explain: bool = False) -> None:
        """An agent's move, for whoever is to move. With `explain`, that seat is then shown its ranking."""
        if not self.running:
            raise RefusedError(OVER())
        seat, why, move = self.playthrough.mover, None, None
        self.caveat = agent.caveat or self.caveat
        if explain:
            why = {**self.hint(seat, agent, _REASONED_MOVES), "agent": name}
            move = self.notation.read_move(why["moves"][0]["move"]) if why["moves"] else None
        elif len((turn := self.playthrough.turn(self._next_key())).moves):
            move = int(choose(agent, turn)[0])
        self.playthrough.play_choice(move)
        self._credit(name, seat, why)

    def hint(self, seat: int, agent: Agent, top: int) -> Json:
        self._check_turn(seat)
        views = self.playthrough.views()
        answer = advice(self.notation, agent, views, self._next_key(), True)
        moves = [self.scene.outline(views, move) for move in answer["moves"][:top]]
        unit = agent.grading.unit if isinstance(agent, Graded) else "score"
        return {**answer, "moves": moves, "unit": unit, "ply": len(self.moves), "revision": self.revision}

    def invite(self, seat: int) -> None:
        """Give a seat to a friend. Its link has a new secret."""
        if seat == self.seat or not 0 <= seat < self.game.seats or self.setup.watching or not self.kept:
            raise UserError(_NO_FRIEND())
        self.friends.setdefault(seat, secrets.token_urlsafe(16))

    def undo(self) -> None:
        """Go back to before the last move of the table's own seat."""
        if (ply := self._undone_ply()) is None:
            raise RefusedError(_NO_UNDO() if self.running else OVER())
        kept = self.transcript()[:ply]
        self._start()
        self.replay(kept)
        self.stored_moves = min(self.stored_moves, ply)
        self.setup.undos += 1
        self.revision += 1

    def transcript(self, first: int = 0) -> list[tuple[str, str, str]]:
        """Each move from number `first` on as text, with its detail and its player."""
        texts = map(self.notation.write_move, self.moves[first:])
        return list(zip(texts, self.playthrough.details[first:], self.played_by[first:], strict=True))

    def replay(self, transcript: Iterable[Sequence[str]]) -> None:
        for text, detail, player in transcript:
            self.playthrough.replay(self.notation.read_move(text), detail)
            self.played_by.append(player)

    def record(self) -> GameRecord:
        """The finished game, as `eval --record` would write it."""
        if self.running or not self.playthrough.recordable:
            raise UserError(_NOT_OVER() if self.running else _NO_RECORD())
        return GameRecord(
            **self.setup.model_dump(include={"game", "rules_version", "rules", "seed", "deal"}),
            players=self.names(),
            start=self.notation.snapshot(self.history()[0]),
            end=self.notation.snapshot(self.history()[-1]),
            length=len(self.moves),
            moves=[self.notation.write_move(move) for move in self.moves],
        )

    def _start(self) -> None:
        key = game_keys(self.setup.seed, "report", self.setup.deal, 1)[0]
        self.playthrough = self.scene.playthrough(self.game, key)
        self.played_by: list[str] = []  # who made each move
        self._reasons: dict[int, Json | None] = {}  # by seat: the ranking behind its last move

    def _credit(self, player: str, seat: int, why: Json | None = None) -> None:
        """Note who made the moves that are new."""
        if new := len(self.moves) - len(self.played_by):
            self.played_by += [player] * new
            self._reasons[seat] = why
            self.revision += 1

    def _undone_ply(self) -> int | None:
        """Only a game against agents can be taken back, and only while it runs."""
        if not self.running or self.setup.watching or self.friends:
            return None
        states = self.history()
        first = max(self.scene.settled(states), self.setup.copied or 0)
        own = np.flatnonzero(states["seat"][first:-1] == self.seat)
        return first + int(own[-1]) if len(own) else None

    def _next_key(self) -> Keys:
        """The same for a hint and for a move, so that a search gives both alike."""
        return np.array([stream_key(self.setup.seed, "app", len(self.moves))])

    def _check_turn(self, seat: int) -> None:
        if not self.running or self.playthrough.mover != seat:
            raise RefusedError(WAIT() if self.running else OVER())
