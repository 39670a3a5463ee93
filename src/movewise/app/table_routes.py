"""The HTTP API of tables: for whoever opens one, and for a friend who has the link to one seat."""

import contextlib
import secrets
import time
from collections.abc import Callable, Iterator
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import Field

from movewise.app.database import gone, new_id
from movewise.app.requests import AgentName, Body, Values
from movewise.app.shelf import Shelf
from movewise.app.table import BOT, FRIEND, HUMAN, Table
from movewise.app.tables import Tables
from movewise.core.errors import UserError, unknown
from movewise.core.messages import Phrase
from movewise.core.playthrough import KeyedPlaythrough
from movewise.core.refusals import WAIT, RefusedError
from movewise.core.scene import Json

_STEP_SECONDS = 0.1
_MOST_SEATS = 16

_NO_KEYS = Phrase("no_keys", "This game has no frames and keys.", "这个游戏没有画面帧和按键。")
_BOT_AT_WATCH = Phrase(
    "bot_at_watch", "A bot cannot join a game that is being watched.", "外部程序不能加入观战中的对局。"
)


class NewTable(Body):
    game: str
    rules: Values = Field({})
    players: list[AgentName] = Field(
        ["best"],
        min_length=1,
        max_length=_MOST_SEATS,
        description="For each seat, or one for all. Yours gives hints",
    )
    seat: int = Field(0, ge=0, description="The seat whose cards you see")
    friends: list[int] = Field([], max_length=_MOST_SEATS, description="Seats that are played by a link")
    friends_from: str | None = Field(None, description="A finished table, whose links then lead to this one")
    watching: bool = False
    paused: bool = False
    seed: int | None = Field(None, description="By default a secret one")
    keep: bool = Field(True, description="false: it is not stored, and ends with the server")


class Change(Body):
    """If the table is not where the request says, nothing happens, and the answer has `stale`."""

    ply: int | None = Field(None, description="The number of moves played so far")
    revision: int | None = Field(None, description="As last seen. Unlike `ply`, it also rises with an undo")

    def is_stale(self, table: Table) -> bool:
        return self.ply not in (None, len(table.moves)) or self.revision not in (None, table.revision)


class Move(Change):
    move: str | None = Field(None, description="As `moves` writes it")
    cards: list[str] | None = Field(None, max_length=28, description="Or the cards chosen; none is a pass")


class Step(Change):
    agent: AgentName | None = Field(None, description="For your own seat; by default its player")
    count: int = Field(
        1, ge=1, le=100, description="Moves to play, as far as they fit in a tenth of a second"
    )
    explain: bool = Field(
        False, description="If your seat makes the last move, `why` has the agent's ranking"
    )


class Hint(Body):
    agent: AgentName | None = None
    top: int = Field(6, ge=1, le=100)


class Presses(Change):
    keys: list[str] = Field(
        max_length=200, description="Such as left, right, down and drop. Each game has its own"
    )
    pieces: int | None = Field(None, description="If another number of pieces has locked, nothing is pressed")
    client: Literal["page", "bot"] = "page"


class Choices(Body):
    agent: AgentName | None = Field(None, description="The player of your own seat")
    paused: bool | None = Field(None, description="Pages and bots do not move while it is true")


class Place(NamedTuple):
    """Where a request sits. A friend has a `seat`; without one it is the table's own."""

    table: str
    seat: int | None = None


def table_routes(shelf: Shelf, tables: Tables) -> APIRouter:
    router = APIRouter(prefix="/tables", tags=["tables"])

    @router.get("")
    def list_tables() -> Json:
        """The games in progress. The last used comes last."""
        return {"tables": tables.listing()}

    @router.post("")
    def open_table(asked: NewTable) -> Json:
        """Start a game."""
        seed = secrets.randbits(62) if asked.seed is None else asked.seed
        more = asked.model_dump(include={"seat", "watching", "paused"})
        setup = tables.set_up(asked.game, asked.rules, asked.players, seed=seed, **more)
        table = Table(new_id(), setup, asked.keep)
        for seat in asked.friends:
            table.invite(seat)
        for player in table.players:
            shelf.agent(table.game, player)
        added = tables.add_after(table, asked.friends_from) if asked.friends_from else tables.add(table)
        return {"id": added.id, **table.describe(table.seat)}

    @router.delete("/{name}")
    def leave(name: str) -> Json:
        """Give up a game in progress. A finished one stays in the history."""
        tables.discard(name)
        return {}

    @router.post("/{name}/undo")
    def undo(name: str, asked: Change) -> Json:
        """Take back your last move, and the agents' moves since."""
        with tables.using(name) as table:
            return _changed(table, table.seat, asked, table.undo)

    @router.post("/{name}/choices")
    def choose(name: str, asked: Choices) -> Json:
        """Pause or resume, or change the agent of your seat."""
        with tables.using(name) as table:
            if asked.agent is not None:
                shelf.agent(table.game, asked.agent)
                table.players[table.seat] = asked.agent
            if asked.paused is not None:
                table.setup.paused = asked.paused
            return table.describe(table.seat)

    @router.put("/{name}/friends/{seat}")
    def invite(name: str, seat: int) -> Json:
        """Give a seat to a friend. `invitations` has its secret, for the link /seat/SECRET/."""
        with tables.using(name) as table:
            table.invite(seat)
            return table.describe(table.seat)

    @router.delete("/{name}/friends/{seat}")
    def withdraw(name: str, seat: int) -> Json:
        """Give a friend's seat back to its agent. The link then no longer works."""
        with tables.using(name) as table:
            table.friends.pop(seat, None)
            return table.describe(table.seat)

    @router.get("/{name}/frame")
    def frame(name: str) -> Json:
        """The screen of a game that is played by keys. Its `position` can be sent to `advise` as it is."""
        with tables.using(name) as table:
            screen, setup = _keyed(table).frame(), table.setup.model_dump(include={"game", "rules"})
            facts = {"running": table.running, "paused": table.setup.paused, "watching": table.setup.watching}
            return {**setup, **facts, **screen}

    @router.post("/{name}/keys")
    def keys(name: str, asked: Presses) -> Json:
        """Press keys. `gravity` is a tick of the clock, which the page sends. A pause holds a bot's keys."""
        with tables.using(name) as table:
            known, from_bot = _keyed(table).keys, asked.client == "bot"
            if strange := [key for key in asked.keys if key not in known]:
                raise unknown("key", strange[0], known)
            if from_bot and table.setup.watching:
                raise UserError(_BOT_AT_WATCH())
            if from_bot:
                table.bot_seen = time.monotonic()
            held = (from_bot and table.setup.paused) or asked.pieces not in (None, len(table.moves))
            pressed = [] if held else asked.keys
            return _changed(
                table, table.seat, asked, lambda: table.press(pressed, BOT if from_bot else HUMAN)
            )

    def own_place(name: str) -> Place:
        return Place(name)

    router.include_router(_seat_routes(shelf, tables, own_place), prefix="/{name}")
    return router


def friend_routes(shelf: Shelf, tables: Tables) -> APIRouter:
    """All that a seat's link allows. The server has put its `Place` in the request's state."""

    def invited_place(request: Request) -> Place:
        return Place(*request.state.invitation)

    router = APIRouter()
    router.include_router(_seat_routes(shelf, tables, invited_place), prefix="/tables/mine")
    return router


def _seat_routes(shelf: Shelf, tables: Tables, place_of: Callable[..., Place]) -> APIRouter:
    """What anyone who sits at a table may do."""
    router = APIRouter()
    found = Depends(place_of)

    @contextlib.contextmanager
    def seated(place: Place) -> Iterator[tuple[Table, int]]:
        with tables.using(place.table) as table:
            if place.seat is not None and place.seat not in table.friends and table.running:
                raise gone()
            yield table, table.seat if place.seat is None else place.seat

    def own_agent(table: Table, seat: int, asked: str | None) -> str:
        """A friend has the agent that the seat was given, and may name no other."""
        return asked if asked and seat == table.seat else table.players[seat]

    @router.get("")
    def look(place: Annotated[Place, found]) -> Json:
        """What your seat may see."""
        with seated(place) as (table, seat):
            return table.describe(seat)

    @router.post("/move")
    def move(place: Annotated[Place, found], asked: Move) -> Json:
        """Play your move. A refusal has a `code`, and for cards with several meanings their `readings`."""
        with seated(place) as (table, seat):
            return _changed(table, seat, asked, lambda: table.play(seat, asked.move, asked.cards))

    @router.post("/step")
    def step(place: Annotated[Place, found], asked: Step) -> Json:
        """Let the agent of the seat to move play, even if that seat is yours. Another person's must wait."""

        def play() -> None:
            start = time.perf_counter()
            for played in range(asked.count):
                mover = table.playthrough.mover
                if table.running and mover != seat and table.holder(mover) in (HUMAN, FRIEND):
                    if played:
                        return
                    raise RefusedError(WAIT())
                name = own_agent(table, seat, asked.agent) if mover == seat else table.players[mover]
                last = played + 1 == asked.count or time.perf_counter() - start > _STEP_SECONDS
                table.step(shelf.agent(table.game, name), name, asked.explain and last and mover == seat)
                if last or not table.running:
                    return

        with seated(place) as (table, seat):
            return _changed(table, seat, asked, play)

    @router.post("/hint")
    def hint(place: Annotated[Place, found], asked: Hint) -> Json:
        """An agent's best moves for your seat, when it is to move."""
        with seated(place) as (table, seat):
            return table.hint(seat, shelf.agent(table.game, own_agent(table, seat, asked.agent)), asked.top)

    return router


def _changed(table: Table, seat: int, asked: Change, change: Callable[[], None]) -> Json:
    """The table after a change, unless that was meant for an earlier position."""
    if asked.is_stale(table):
        return {**table.describe(seat), "stale": True}
    change()
    return table.describe(seat)


def _keyed(table: Table) -> KeyedPlaythrough:
    if not isinstance(table.playthrough, KeyedPlaythrough):
        raise HTTPException(404, _NO_KEYS())
    return table.playthrough
