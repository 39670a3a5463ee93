"""Games in the database: they outlive the server, and a database that cannot be used is left as it is."""

import contextlib
import sqlite3

import pytest
from app_client import client_of, played_out, table_of

from movewise.app import database, store


@pytest.mark.parametrize(
    ("game", "rules", "count"),
    [("doudizhu", {}, 9), ("guandan", {"match": True}, 30), ("tetris", {}, 6), ("2048", {}, 20)],
)
def test_a_table_goes_on_in_a_server_that_was_told_nothing(game, rules, count, tmp_path):
    first = client_of(tmp_path)  # it is never closed, as after a kill
    table = table_of(first, game, rules=rules, players=["random"])
    for _ in range(count):
        state = first.post(f"{table}/step", json={}).json()
    second = client_of(tmp_path)
    assert [listed["ply"] for listed in second.get("/api/tables").json()["tables"]] == [count]
    assert second.get(table).json() == state
    assert second.post(f"{table}/step", json={}).json()["ply"] == count + 1
    assert first.post(f"{table}/step", json={}).json()["message"]["code"] == "table_changed_elsewhere"
    assert first.get(table).json()["ply"] == count + 1


def test_a_piece_that_was_slid_under_a_roof_is_there_after_a_restart(tmp_path):
    table = table_of(first := client_of(tmp_path), "tetris", players=["dt10"], seed=14)
    keys = ["drop", *["left"] * 5, *["down"] * 22, *["right"] * 4, "drop"]
    state = first.post(f"{table}/keys", json={"keys": keys}).json()
    assert client_of(tmp_path).get(table).json() == state
    with contextlib.closing(sqlite3.connect(tmp_path / database.FILE_NAME)) as sql:
        assert sql.execute("SELECT detail FROM moves").fetchall() == [("",), ("0",)]


def test_a_review_keeps_its_link(tmp_path):
    first = client_of(tmp_path)
    played_out(first, table := table_of(first, "doudizhu", players=["random"]))
    review = "/api/reviews/" + first.post("/api/reviews", json={"table": table.split("/")[-1]}).json()["id"]
    assert client_of(tmp_path).get(review).json()["moves"] == first.get(review).json()["moves"]


def test_an_idle_table_leaves_memory_and_only_a_stored_one_comes_back(client, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(store, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    idle, used, kept = (
        table_of(client, "2048", players=["random"], keep=keep) for keep in (False, False, True)
    )
    now[0] = store.IDLE_SECONDS - 1
    client.get(used)
    now[0] += 2
    table_of(client, "2048", players=["random"])
    assert [client.get(table).status_code for table in (idle, used, kept)] == [404, 200, 200]
    client.delete(kept)
    assert client.get(kept).status_code == 404


def test_a_move_that_cannot_be_stored_is_not_played(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.01)
    table = table_of(client := client_of(tmp_path), "2048", players=["random"])
    with contextlib.closing(sqlite3.connect(tmp_path / database.FILE_NAME)) as other:
        other.execute("BEGIN IMMEDIATE")
        answer = client.post(f"{table}/step", json={})
        assert (answer.status_code, answer.json()["message"]["code"]) == (503, "database_locked")
        assert client.get(table).json()["ply"] == 0
    assert client.post(f"{table}/step", json={}).json()["ply"] == 1


@pytest.mark.parametrize("fault", ["text", "cut", "scribbled", "foreign", "newer"])
def test_a_database_that_cannot_be_used_is_explained_and_left_as_it_is(fault, tmp_path):
    path, new = tmp_path / database.FILE_NAME, {"game": "2048", "players": ["random"]}
    with client_of(tmp_path) as client:
        played_out(client, table_of(client, **new))
    whole = path.read_bytes()
    if fault in ("foreign", "newer"):
        with contextlib.closing(sqlite3.connect(path)) as sql:
            sql.execute("PRAGMA application_id = 0" if fault == "foreign" else "PRAGMA user_version = 99")
    else:
        scribbled = whole[:4096] + b"?" * 4096 + whole[8192:]
        path.write_bytes({"text": b"my notes" * 99, "cut": whole[:9000], "scribbled": scribbled}[fault])
    before, code = path.read_bytes(), "database_newer" if fault == "newer" else "database_damaged"
    with client_of(tmp_path) as client:
        for answer in (client.get("/api/tables"), client.post("/api/tables", json=new)):
            assert (answer.status_code, answer.json()["message"]["code"]) == (503, code)
        assert path.read_bytes() == before
        path.rename(tmp_path / "moved away")
        assert client.post("/api/tables", json=new).status_code == 200
