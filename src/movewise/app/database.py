"""The app's SQLite database. docs/formats.md describes its schema."""

import contextlib
import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from movewise.core.errors import MovewiseError
from movewise.core.messages import Phrase

Json = dict[str, Any]
FILE_NAME = "games.sqlite"
SCHEMA_VERSION = 1
WAIT_SECONDS = 3.0  # for another program to finish writing
_APPLICATION_ID = int.from_bytes(b"Mvws")  # SQLite's way to say whose file this is
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS games (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, game TEXT NOT NULL, kind TEXT NOT NULL,
    setup TEXT NOT NULL, revision INTEGER NOT NULL, ply INTEGER NOT NULL, used REAL NOT NULL,
    ended REAL, won INTEGER, score REAL, names TEXT, cost REAL, unit TEXT, decisions INTEGER
);
CREATE INDEX IF NOT EXISTS results ON games (kind, game, ended, won, score, cost, unit, decisions);
CREATE INDEX IF NOT EXISTS in_progress ON games (used) WHERE ended IS NULL;
CREATE TABLE IF NOT EXISTS moves (
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE, ply INTEGER NOT NULL,
    move TEXT NOT NULL, detail TEXT NOT NULL, player TEXT NOT NULL, PRIMARY KEY (game, ply)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS seats (
    secret TEXT PRIMARY KEY, game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    seat INTEGER NOT NULL, UNIQUE (game, seat)
);
CREATE TABLE IF NOT EXISTS documents (
    kind TEXT NOT NULL, id TEXT NOT NULL, changed REAL NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, id)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""

_DAMAGED = Phrase(
    "database_damaged",
    "{path} is damaged, or is not Movewise's database. It is left as it is. "
    "Put a good copy in its place, or move it away to start a new one.",
    "{path} 已损坏，或者不是 Movewise 的数据库。文件保持原样。请用完好的备份替换它，或把它移走以新建一个。",
)
_LOCKED = Phrase(
    "database_locked",
    "Another program has locked {path}, so nothing was saved. Close that program, and try again.",
    "另一个程序锁住了 {path}，所以没有保存。请关闭那个程序后重试。",
)
_NEWER = Phrase(
    "database_newer",
    "{path} was written by a newer Movewise. It is left as it is. Upgrade, or choose another --runs.",
    "{path} 是更新版本的 Movewise 写的。文件保持原样。请升级，或换一个 --runs 目录。",
)
_UNWRITABLE = Phrase(
    "database_unwritable",
    "Games cannot be saved in {path} ({reason}). Make room on the disk, or choose another --runs.",
    "无法把对局保存到 {path}（{reason}）。请腾出磁盘空间，或换一个 --runs 目录。",
)
_GONE = Phrase("not_kept", "This game is no longer on the server.", "服务器上已经没有这局了。")


class StorageError(MovewiseError):
    """The database cannot be used now. Whatever was asked for has not happened."""


def new_id() -> str:
    return secrets.token_hex(8)


def gone() -> HTTPException:
    return HTTPException(404, _GONE())


class Database:
    """It is opened at its first use, and again after a fault, so that a cure needs no restart."""

    def __init__(self, folder: Path) -> None:
        self.path, self._lock = folder / FILE_NAME, threading.Lock()
        self._connection: sqlite3.Connection | None = None

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. It is committed when the block ends, or else none of it is."""
        with self._lock, self._explained(), self._connected() as connection:
            yield connection

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Reading makes no file: until the first write, it reads an empty database."""
        with self._lock, self._explained():
            if self._connection or self.path.exists():
                yield self._connected()
            else:
                with contextlib.closing(self._open(":memory:")) as empty:
                    yield empty

    def documents(self, kind: str) -> "Documents":
        return Documents(self, kind)

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connected(self) -> sqlite3.Connection:
        if not self._connection:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = self._open(self.path)
        return self._connection

    def _open(self, path: Path | str) -> sqlite3.Connection:
        """Nothing is written before the file is known to be ours, and whole."""
        connection = sqlite3.connect(path, WAIT_SECONDS, check_same_thread=False)
        with contextlib.ExitStack() as on_fault:
            on_fault.callback(connection.close)
            owner, version, check, tables = (
                connection.execute(query).fetchone()[0]
                for query in (
                    *("PRAGMA application_id", "PRAGMA user_version", "PRAGMA quick_check(1)"),
                    "SELECT count(*) FROM sqlite_master",
                )
            )
            if check != "ok" or (tables and owner != _APPLICATION_ID):
                raise StorageError(_DAMAGED(path=str(self.path)))
            if version > SCHEMA_VERSION:
                raise StorageError(_NEWER(path=str(self.path)))
            if not tables:
                connection.executescript(_SCHEMA)
            # With a write-ahead log a commit outlives a killed process, and need not wait for the disk.
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"
            )
            on_fault.pop_all()
        connection.row_factory = sqlite3.Row
        return connection

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        path = str(self.path)
        try:
            yield
        except OSError as error:
            raise StorageError(_UNWRITABLE(path=path, reason=error.strerror)) from None
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 255  # the higher bits give more detail
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise StorageError(_LOCKED(path=path)) from None
            self._disconnect()
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise StorageError(_DAMAGED(path=path)) from None
            raise StorageError(_UNWRITABLE(path=path, reason=str(error))) from None


class Documents:
    """JSON objects of one kind, by id."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database, self._kind = database, kind

    def add(self, value: Json) -> str:
        self[name := new_id()] = value
        return name

    def __setitem__(self, name: str, value: Json) -> None:
        row = self._kind, name, time.time(), json.dumps(value)
        with self._database.writing() as sql:
            sql.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", row)

    def __getitem__(self, name: str) -> Json:
        with self._database.reading() as sql:
            query = "SELECT value FROM documents WHERE kind = ? AND id = ?"
            row = sql.execute(query, (self._kind, name)).fetchone()
        if not row:
            raise gone()
        return dict(json.loads(row["value"]))

    def discard(self, name: str) -> None:
        with self._database.writing() as sql:
            sql.execute("DELETE FROM documents WHERE kind = ? AND id = ?", (self._kind, name))

    def listing(self, limit: int = 50) -> list[tuple[str, Json]]:
        """The last changed comes first."""
        with self._database.reading() as sql:
            query = "SELECT id, value FROM documents WHERE kind = ? ORDER BY changed DESC LIMIT ?"
            return [(name, json.loads(value)) for name, value in sql.execute(query, (self._kind, limit))]
