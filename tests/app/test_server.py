"""The HTTP API: who may use it, what it refuses, and the routes of runs."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import filelock
import pytest
from app_client import client_of
from helpers import refusal, train_tiny

import movewise
from movewise.learn.run import Run

ADVICE = {"game": "doudizhu", "position": {"hand": "3455"}}


def test_advice_is_the_commands_and_is_documented(client):
    assert client.post("/api/advise", json=ADVICE).json() == movewise.advise("doudizhu", ADVICE["position"])
    assert "/api/advise" in client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://127.0.0.1:8765"}, 200),
        ({"Host": "localhost:8765"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "rebound.invalid:8765"}, 403),
        ({"Host": "127.0.0.1.rebound.invalid"}, 403),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_another_sites_page_cannot_drive_the_server(client, headers, status):
    assert client.post("/api/moves", json=ADVICE, headers=headers).status_code == status


def test_a_token_is_needed_beyond_loopback_and_then_for_everything(tmp_path):
    assert "needs --token" in refusal("ui", "--host", "0.0.0.0", "--no-browser")
    client = client_of(tmp_path, token="long-secret")
    assert [client.get(path).status_code for path in ("/", "/api/runs", "/?token=wrong")] == [401] * 3
    assert client.get("/api/runs", headers={"Authorization": "Bearer long-secret"}).status_code == 200
    assert [client.get(path).status_code for path in ("/?token=long-secret", "/api/runs")] == [303, 200]


def test_a_busy_port_gets_one_message():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "another --port" in refusal("ui", "--no-browser", "--port", busy.getsockname()[1])


def test_a_request_names_only_built_in_agents_and_runs_of_the_directory(client, tmp_path):
    train_tiny(out=tmp_path / "runs" / "inside")
    outside = train_tiny(out=tmp_path / "outside").run
    (script := tmp_path / "runs" / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", "utf-8")
    for agent in ("runs/inside", "runs/inside:checkpoint=best", "rule"):
        assert client.post("/api/advise", json={**ADVICE, "agent": agent}).json()["moves"]
    for agent in (
        f"{script}:Mine",
        "runs/mine.py:Mine",
        str(outside),
        "runs/../outside",
        "runs/",
        "llm",
        "llm:url=x",
    ):
        assert client.post("/api/advise", json={**ADVICE, "agent": agent}).status_code == 400
        assert client.post("/api/tables", json={"game": "doudizhu", "players": [agent]}).status_code == 400
        taught = {"game": "2048", "recipe": "imitate", "settings": {"teacher": agent}}
        assert client.post("/api/runs", json=taught).status_code == 400
    for name in ("../outside", str(outside), "inside", "a/b", "..", "NUL"):
        assert client.post("/api/runs", json={"game": "doudizhu", "name": name}).status_code == 400
    assert client.post("/api/runs/resume", json={"name": "../outside"}).status_code == 400
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"[" * 40, "32 deep"),
        (b" " * 1_100_000, "1 MiB"),
        (b"{", "Not JSON"),
        (b'{"game": "2048"}', "position"),
        (b'{"game": "2048", "position": {"board": "3"}}', "16 cells"),
    ],
    ids=range(5),
)
def test_a_bad_request_gets_one_message(client, body, message):
    assert (
        message
        in client.post("/api/advise", content=body, headers={"Content-Type": "application/json"}).json()[
            "error"
        ]
    )


def test_a_damaged_run_hides_no_other(client, tmp_path):
    for name in "ab":
        train_tiny(out=tmp_path / "runs" / name)
    (tmp_path / "runs" / "a" / "run.json").write_text("{", "utf-8")
    assert {run["name"]: bool(run["error"]) for run in client.get("/api/runs").json()["runs"]} == {
        "a": True,
        "b": False,
    }


def test_an_idle_run_stays_idle_however_many_ask(tmp_path, monkeypatch):
    release = filelock.FileLock.release
    monkeypatch.setattr(  # as on a busy machine, whoever takes the lock is slow to give it back
        filelock.FileLock, "release", lambda lock, **how: (time.sleep(0.03), release(lock, **how))
    )
    with ThreadPoolExecutor(8) as pool:
        assert not any(pool.map(Run.is_live, [Run(tmp_path)] * 8))


def test_a_long_runs_curves_are_thinned_and_outlive_a_damaged_line(client, tmp_path):
    run = train_tiny(out=tmp_path / "runs" / "a").run
    rows = [{"steps": i, "games": i, "seconds": 2.0 * i} for i in range(4000)]
    for row in rows[::5]:
        row["strength"] = {"mean": 0.5, "low": 0.4, "high": 0.6}
    (run / "metrics.jsonl").write_text("\n{\n" + "\n".join(map(json.dumps, rows)) + "\n", "utf-8")
    shown = client.get("/api/runs/details", params={"name": "a"}).json()["metrics"]
    assert 300 < len(shown) <= 600
    assert (shown[-1], rows[3995] in shown) == (rows[-1], True)


def test_a_record_may_be_larger_than_other_requests(client, tmp_path):
    movewise.evaluate("2048", "random", games=1, record=tmp_path / "a.jsonl")
    text = (tmp_path / "a.jsonl").read_text("utf-8")
    padded = (" " * 999 + "\n") * 1200 + text
    review = client.post("/api/reviews", json={"record": padded}).json()["id"]
    assert client.get(f"/api/reviews/{review}").json()["moves"] == json.loads(text)["moves"]
    assert "16 MiB" in client.post("/api/reviews", json={"record": padded * 15}).json()["error"]


def test_a_run_may_name_no_file_of_games(client):
    asked = {"game": "doudizhu", "recipe": "imitate", "settings": {"records": "games"}}
    assert client.post("/api/runs", json=asked).json()["message"]["code"] == "setting_for_terminal"
