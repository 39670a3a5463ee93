"""Finished games: their totals, the cost of the player's own moves, and their records."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest
from app_client import client_of, played_out, table_of

import movewise
from movewise.app import database, history

STORED = Path(__file__).parents[1] / "data" / "games-1.sqlite"


def measured(client, game):
    while (answer := client.get("/api/history", params={"game": game}).json())["unmeasured"]:
        client.post("/api/history/costs", json={"game": game})
    return answer


def test_the_running_score_adds_up_the_games_that_were_played(client, monkeypatch):
    monkeypatch.setattr(history, "PAGE", 2)
    assert client.get("/api/history").json()["totals"]["games"] == 0
    tables = [table_of(client, "doudizhu", seed=seed, seat=seed, players=["random"]) for seed in range(3)]
    points = [played_out(client, t)["scene"]["result"]["points"][seat] for seat, t in enumerate(tables)]
    played_out(client, table_of(client, "doudizhu", players=["random"], watching=True))
    table_of(client, "doudizhu", players=["random"])
    first, second = (client.get("/api/history", params={"page": page}).json() for page in (0, 1))
    assert [point["running"] for point in first["curve"]] == [sum(points[: n + 1]) for n in range(3)]
    assert first["totals"]["won"] == sum(each > 0 for each in points)
    assert [game["score"] for game in first["games"] + second["games"]] == points[::-1]
    assert (first["more"], second["more"]) == (True, False)


def test_the_cost_is_that_of_the_review_and_counts_only_the_players_own_moves(client, tmp_path):
    table = table_of(client, "2048", players=["random"])
    for move in ("left", "up", "right", "down") * 2:
        own = client.post(f"{table}/move", json={"move": move}).json()["ply"]
    played_out(client, table)
    [listed] = measured(client, "2048")["games"]
    (file := tmp_path / "game.jsonl").write_bytes(client.get(f"/api/history/{listed['id']}/record").content)
    losses = [row["loss"] for row in movewise.review(file)["moves"][:own] if row["grade"] != "forced"]
    assert listed["cost"] == pytest.approx(sum(losses) / len(losses), abs=1e-3)
    assert (listed["cost"] > 0, listed["unit"], listed["helped"]) == (True, "points", True)


def test_a_game_that_cannot_be_opened_is_explained_and_holds_up_no_other(tmp_path):
    with client_of(tmp_path) as client:
        played_out(client, table := table_of(client, "2048", players=["random"]))
    with contextlib.closing(sqlite3.connect(tmp_path / database.FILE_NAME)) as sql, sql:
        sql.execute("UPDATE moves SET move = 'sideways' WHERE ply = 3")
    with client_of(tmp_path) as client:
        assert measured(client, "2048")["games"][0]["cost"] is None
        assert client.get(table).json()["message"]["code"] == "table_unreadable"


def test_a_database_of_schema_1_opens(tmp_path):
    shutil.copy(STORED, tmp_path / database.FILE_NAME)
    with client_of(tmp_path) as client:
        [finished] = client.get("/api/history").json()["games"]
        assert client.get(f"/api/tables/{finished['id']}").json()["scene"]["result"]["points"] == [-6, 12, -6]
        listed = client.get("/api/tables").json()["tables"]
        going = [client.post(f"/api/tables/{each['id']}/step", json={}) for each in listed if each["running"]]
        assert [answer.json()["ply"] for answer in going] == [6] * 3
