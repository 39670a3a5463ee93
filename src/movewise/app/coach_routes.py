"""The HTTP API of the pages that coach: a position drawn with its advice, a followed game, and a review."""

import io
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from movewise.api.positions import Adviser
from movewise.app.database import Database
from movewise.app.follows import Follow
from movewise.app.requests import AdviceQuery, AgentName, Body, Values
from movewise.app.reviews import Review
from movewise.app.scenes import scene_of
from movewise.app.shelf import Shelf
from movewise.app.store import Store
from movewise.app.table import HUMAN
from movewise.app.tables import Tables
from movewise.arena.moments import played_game
from movewise.arena.records import TypedGame, record_of, records_in
from movewise.core.errors import UserError
from movewise.core.grades import grading_of
from movewise.core.messages import Phrase
from movewise.core.played import PlayedGame
from movewise.core.registry import find_game
from movewise.core.scene import Json

Count = Annotated[int, Query(ge=0)]
_LISTED = 5  # of the followed games

_NOT_OVER = Phrase("review_too_early", "A game can be reviewed once it is over.", "对局结束后才能复盘。")
_THE_RECORD = Phrase("the_record", "The record", "棋谱")
_NO_GAME = Phrase(
    "file_without_game",
    "The file holds no game. Make one with `eval --record`.",
    "文件里没有对局。可以用 `eval --record` 生成一份。",
)
_NO_RETRY = Phrase(
    "retry_needs_seed",
    "A game that was typed in or followed cannot be tried again, because it was not dealt here.",
    "手写或跟牌记下的对局不是在这里发的牌，所以不能重下。",
)


class NewFollow(Body):
    game: str
    rules: Values = Field(default_factory=dict)
    position: dict[str, Any] = Field(description="As for `advise`: the hand as dealt, and no history")
    leader: int = Field(0, ge=0, le=15, description="Seats from you to the first lead, if no key says it")
    agent: AgentName = "best"


class FollowChange(Body):
    revision: int | None = Field(None, description="As last seen. If the game has changed, nothing happens")


class FollowMove(FollowChange):
    move: str = Field(max_length=200, description="The cards of whoever is to move, or `pass`")


class NewReview(Body):
    table: str | None = Field(None, description="A finished table")
    follow: str | None = Field(None, description="Or a followed game")
    record: str | None = Field(None, description="Or the lines of one game, as `movewise review` reads them")


class Retry(Body):
    ply: int = Field(ge=0, description="How many of the moves stay")
    seat: int = Field(0, ge=0)


def position_routes(shelf: Shelf) -> APIRouter:
    router = APIRouter(tags=["advice"])

    @router.post("/positions")
    def drawn_advice(query: AdviceQuery) -> Json:
        """The answer of `advise`, with a `sketch` of the position, and the outline of each move."""
        scene = scene_of(find_game(query.game).make(query.rules))
        agent = shelf.agent(scene.game, query.agent)
        answer = Adviser(query.game, agent, rules=query.rules).advise(query.position)
        read = scene.notation.read_position({k: v for k, v in query.position.items() if v is not None})
        moves = [scene.outline(read.views[:1], move) for move in answer["moves"]]
        return {**answer, "moves": moves, "unit": grading_of(agent).unit, "sketch": scene.sketch(read)}

    return router


def follow_routes(shelf: Shelf, database: Database) -> APIRouter:
    router, stored = APIRouter(prefix="/follows", tags=["follows"]), database.documents("follow")
    changing = threading.Lock()

    def change(name: str, asked: FollowChange, work: Callable[[Follow], object]) -> Json:
        with changing:
            follow = Follow.model_validate(stored[name])
            if asked.revision not in (None, follow.revision):
                return {**follow.describe(), "stale": True}
            work(follow)
            follow.revision += 1
            answer = follow.describe()  # first, since it refuses a move that cannot be
            stored[name] = follow.model_dump()
            return answer

    @router.get("")
    def list_follows() -> Json:
        """The games that were followed last."""
        return {
            "follows": [
                {"id": name, "game": each["game"], "ply": len(each["history"]), "started": each["started"]}
                for name, each in stored.listing(_LISTED)
            ]
        }

    @router.post("")
    def start(asked: NewFollow) -> Json:
        """Begin to follow a card game, from its first play."""
        follow = Follow.start(**asked.model_dump(), started=time.time())
        shelf.agent(follow.make_game(), follow.agent)
        return {**follow.describe(), "id": stored.add(follow.model_dump())}

    @router.get("/{name}")
    def look(name: str) -> Json:
        return Follow.model_validate(stored[name]).describe()

    @router.get("/{name}/advice")
    def advice(name: str) -> Json:
        """Your side's chance to win, and on your turn the best moves."""
        follow = Follow.model_validate(stored[name])
        return follow.advice(shelf.agent(follow.make_game(), follow.agent))

    @router.post("/{name}/move")
    def move(name: str, asked: FollowMove) -> Json:
        """Enter the next move, whoever made it."""
        return change(name, asked, lambda follow: follow.play(asked.move))

    @router.post("/{name}/undo")
    def undo(name: str, asked: FollowChange) -> Json:
        """Take back the last move that was entered."""
        return change(name, asked, lambda follow: follow.history and follow.history.pop())

    return router


def review_routes(shelf: Shelf, tables: Tables, database: Database) -> APIRouter:
    router, stored = APIRouter(prefix="/reviews", tags=["reviews"]), database.documents("review")

    def review_of(source: Json) -> Review:
        if "record" in source:
            played = played_game(record_of(source["record"]))
            return Review(
                replace(played, players=[HUMAN] * played.game.seats) if "follow" in source else played
            )
        with tables.using(source["table"]) as table:
            if table.running:
                raise UserError(_NOT_OVER())
            played = PlayedGame(table.game, table.history(), table.moves, table.names())
            return Review(played, table.seat, table.playthrough.details)

    reviews = Store(lambda name: review_of(stored[name]))

    def source_of(asked: NewReview) -> Json:
        if asked.table is not None:
            return {"table": asked.table}
        if asked.follow is not None:
            follow = Follow.model_validate(database.documents("follow")[asked.follow])
            return {"record": follow.record().model_dump(), "follow": asked.follow}
        lines: Any = io.BufferedReader(io.BytesIO((asked.record or "").encode(errors="replace")))
        if (record := next(records_in(lines, _THE_RECORD()), None)) is None:
            raise UserError(_NO_GAME())
        return {"record": record.model_dump()}

    @router.post("")
    def open_review(asked: NewReview) -> Json:
        """Review a finished table, a followed game or a recorded one. A table's review has the table's id."""
        review = review_of(source := source_of(asked))
        if asked.table is None:
            reviews[name := stored.add(source)] = review
        else:
            stored[name := asked.table] = source
        return {"id": name}

    @router.get("/{name}")
    def moves_played(name: str) -> Json:
        return reviews[name].describe()

    @router.get("/{name}/costs")
    def costs(name: str, agent: str = "best", seat: int | None = None, first: Count = 0) -> Json:
        """The next rows of `movewise review` from `first` on, and the summary so far."""
        review = reviews[name]
        return review.costs(shelf.agent(review.game, agent), review.seat_or_own(seat), first)

    @router.get("/{name}/position")
    def position(name: str, ply: Count = 0, seat: int | None = None, better: str | None = None) -> Json:
        """The scene before a move, with what a board needs to draw that move and a `better` one."""
        review = reviews[name]
        return review.position(ply, review.seat_or_own(seat), better)

    @router.get("/{name}/moment")
    def moment(name: str, agent: str = "best", ply: Count = 0, seat: int | None = None) -> Json:
        """The scene before a move, with the agent's advice."""
        review = reviews[name]
        return review.moment(shelf.agent(review.game, agent), ply, review.seat_or_own(seat))

    @router.get("/{name}/marks")
    def marks(
        name: str, agent: str = "best", first: Count = 0, count: Annotated[int, Query(ge=1, le=500)] = 100
    ) -> Json:
        """For each move from `first` on, the agent's own if it would have played otherwise."""
        review = reviews[name]
        return {"marks": review.marks(shelf.agent(review.game, agent), first, count)}

    @router.post("/{name}/retry")
    def retry(name: str, asked: Retry) -> Json:
        """A new table with the same deal, at which you play on from a move of the game."""
        source = stored[name]
        game = tables[source["table"]] if "table" in source else record_of(source["record"])
        if isinstance(game, TypedGame):
            raise UserError(_NO_RETRY())
        return {"id": tables.retry(game, asked.ply, asked.seat).id}

    return router
