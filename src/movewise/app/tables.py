"""All tables. Each change is in the database before it is answered, so a table outlives the server."""

import contextlib
import json
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from movewise.app.database import Database, StorageError, gone, new_id
from movewise.app.store import Store
from movewise.app.table import Setup, Table
from movewise.arena.records import GameRecord
from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.registry import find_game, game_names
from movewise.core.scene import Json

_LISTED = 100  # of the stored games in progress

_SEATS = Phrase(
    "table_seats",
    "{game} has {seats} seats, counted from 0. Name a player for each.",
    "{game} 有 {seats} 个座位，从 0 数起。请为每个座位指定一名玩家。",
)
_UNREADABLE = Phrase(
    "table_unreadable",
    "This stored game cannot be played again: it is damaged, or from a newer Movewise. It is left as it is.",
    "这局保存的对局无法还原：它已损坏，或来自更新版本的 Movewise。数据保持原样。",
)
_NO_PLUGIN = Phrase(
    "table_needs_plugin",
    "This is a game of {game}. Start the app with the --plugin that defines it.",
    "这是一局 {game}。请在启动时用 --plugin 加载定义它的文件。",
)
_CHANGED_ELSEWHERE = Phrase(
    "table_changed_elsewhere",
    "Another Movewise has changed this game meanwhile, so your move was not played. Try again.",
    "另一个 Movewise 刚刚改动了这局，所以这一步没有生效。请重试。",
)
_NOTHING_LEFT = Phrase(
    "retry_after_end",
    "The game is over there. Choose an earlier move.",
    "那时对局已经结束了。请选更早的一步。",
)


class Tables:
    def __init__(self, database: Database) -> None:
        self.database, self._loaded = database, Store(self._load)

    def __getitem__(self, name: str) -> Table:
        return self._loaded[name]

    def set_up(self, game: str, rules: Mapping[str, Any], players: Sequence[str], **more: Any) -> Setup:
        """`players` has an agent for each seat, or one for all. `more` has other fields of `Setup`."""
        made = find_game(game).make(rules)
        players = [*players] * made.seats if len(players) == 1 else [*players]
        if len(players) != made.seats or not 0 <= more["seat"] < made.seats:
            raise UserError(_SEATS(game=made.name, seats=made.seats))
        rules = made.rules.model_dump(mode="json")
        return Setup(game=made.name, rules=rules, rules_version=made.version, players=players, **more)

    def add(self, table: Table) -> Table:
        if table.kept:
            with self.database.writing() as sql:
                row = table.id, table.setup.game, table.setup.kind
                sql.execute(
                    "INSERT INTO games (id, game, kind, setup, revision, ply, used) "
                    "VALUES (?, ?, ?, '', 0, 0, 0)",
                    row,
                )
                _write(sql, table, 0)
            table.stored_moves = len(table.moves)
        self._loaded[table.id] = table
        return table

    def add_after(self, table: Table, name: str) -> Table:
        """Add a table, to which the friends of a finished one move on with the links that they have."""
        with self.using(name) as last:
            moving = {} if last.running else last.friends
            for seat, secret in moving.items():
                table.invite(seat)
                table.friends[seat] = secret
            self.add(table)
            moving.clear()
        return table

    def retry(
        self, source: Table | GameRecord, ply: int, seat: int, players: Sequence[str] | None = None
    ) -> Table:
        """A new table with the deal and the first `ply` moves of a game. By default `best` plays at it."""
        if isinstance(source, Table):
            deal: Setup | GameRecord = source.setup
            transcript, players = source.transcript()[:ply], players or source.players
        else:
            deal, transcript = source, [(move, "", "") for move in source.moves[:ply]]
        more = {"seed": deal.seed, "deal": deal.deal, "seat": seat, "copied": len(transcript)}
        table = Table(new_id(), self.set_up(deal.game, deal.rules, players or ["best"], **more))
        table.replay(transcript)
        if isinstance(source, GameRecord):
            table.played_by = [source.players[mover] for mover in table.history()["seat"][:-1].tolist()]
        if not table.running:
            raise UserError(_NOTHING_LEFT())
        return self.add(table)

    @contextlib.contextmanager
    def using(self, name: str) -> Iterator[Table]:
        """A table with its lock held. A change is stored at the end; if that fails, it is taken back."""
        while True:
            with (table := self[name]).lock:
                if table is not self[name]:  # its last change could not be stored
                    continue
                revision, setup, friends = table.revision, table.setup.model_dump(), dict(table.friends)
                try:
                    yield table
                finally:
                    if (revision, setup, friends) != (
                        table.revision,
                        table.setup.model_dump(),
                        table.friends,
                    ):
                        self._store(table, revision)
                return

    def discard(self, name: str) -> None:
        """Give up a game in progress. A finished one stays in the history."""
        self._loaded.discard(name)
        with self.database.reading() as sql:
            found = sql.execute("SELECT number FROM games WHERE id = ? AND ended IS NULL", (name,)).fetchone()
        if found:
            with self.database.writing() as sql:
                sql.execute("DELETE FROM games WHERE number = ?", tuple(found))

    def listing(self) -> list[Json]:
        """The games in progress, and the others that are in memory. The last used comes last."""
        with self.database.reading() as sql:
            query = (
                "SELECT id, game, kind, ply, used FROM games WHERE ended IS NULL ORDER BY used DESC LIMIT ?"
            )
            rows = sql.execute(query, (_LISTED,)).fetchall()
        found = {row["id"]: {**row, "running": True} for row in reversed(rows)}
        for table in self._loaded.listing():
            facts = {"id": table.id, "game": table.setup.game, "kind": table.setup.kind, "used": None}
            found[table.id] = facts | found.pop(table.id, {}) | {"running": table.running}
            found[table.id]["ply"] = len(table.moves)
        return list(found.values())

    def seat_of(self, secret: str) -> tuple[str, int] | None:
        """The table and the seat that a friend's link is for."""
        with self.database.reading() as sql:
            query = "SELECT id, seat FROM seats JOIN games ON number = seats.game WHERE secret = ?"
            row = sql.execute(query, (secret,)).fetchone()
        return (row["id"], row["seat"]) if row else None

    def sweep(self) -> None:
        self._loaded.sweep()

    def _store(self, table: Table, revision: int) -> None:
        if not table.kept:
            return
        try:
            with self.database.writing() as sql:
                _write(sql, table, revision)
        except BaseException:
            self._loaded.discard(table.id)  # the next request loads it as it was stored
            raise
        table.stored_moves = len(table.moves)

    def _load(self, name: str) -> Table:
        with self.database.reading() as sql:
            if not (row := sql.execute("SELECT * FROM games WHERE id = ?", (name,)).fetchone()):
                raise gone()
            moves, seats = (
                sql.execute(query, (row["number"],)).fetchall()
                for query in (
                    "SELECT move, detail, player FROM moves WHERE game = ? ORDER BY ply",
                    "SELECT seat, secret FROM seats WHERE game = ?",
                )
            )
        if row["game"] not in game_names():
            raise UserError(_NO_PLUGIN(game=row["game"]))
        try:
            table = Table(name, Setup.model_validate_json(row["setup"]))
            table.replay(moves)
        except ValueError:  # an illegal move, or a setup that does not fit
            raise UserError(_UNREADABLE()) from None
        if table.setup.rules_version > table.game.version or len(moves) != row["ply"]:
            raise UserError(_UNREADABLE())
        table.revision, table.stored_moves, table.friends = (
            row["revision"],
            len(moves),
            dict(map(tuple, seats)),
        )
        return table


def _write(sql: sqlite3.Connection, table: Table, revision: int) -> None:
    """Bring a table's rows up to date, if they are still at `revision`."""
    now = time.time()
    ending: tuple[Any, ...] = (None,) * 4
    if not table.running:
        ending = now, *table.scene.outcome(table.history(), table.seat), json.dumps(table.names())
    changed = sql.execute(
        "UPDATE games SET setup = ?, revision = ?, ply = ?, used = ?, ended = coalesce(ended, ?), won = ?, "
        "score = ?, names = ? WHERE id = ? AND revision = ?",
        (table.setup.model_dump_json(), table.revision, len(table.moves), now, *ending, table.id, revision),
    )
    if not changed.rowcount:
        raise StorageError(_CHANGED_ELSEWHERE())
    number, first = (
        sql.execute("SELECT number FROM games WHERE id = ?", (table.id,)).fetchone()[0],
        table.stored_moves,
    )
    sql.execute("DELETE FROM moves WHERE game = ? AND ply >= ?", (number, first))
    new = [(number, ply, *move) for ply, move in enumerate(table.transcript(first), first)]
    sql.executemany("INSERT INTO moves VALUES (?, ?, ?, ?, ?)", new)
    sql.execute("DELETE FROM seats WHERE game = ?", (number,))
    seats = [(secret, number, seat) for seat, secret in table.friends.items()]
    sql.executemany(
        "INSERT OR REPLACE INTO seats VALUES (?, ?, ?)", seats
    )  # a link may come from another game
