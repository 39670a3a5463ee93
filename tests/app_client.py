"""Talking to the app without a socket."""

from fastapi.testclient import TestClient

from movewise.app.server import create_app


def client_of(runs, **options):
    return TestClient(create_app(runs, **options), base_url="http://127.0.0.1:8765", follow_redirects=False)


def table_of(client, game, **request):
    return "/api/tables/" + client.post("/api/tables", json={"game": game, "seed": 1, **request}).json()["id"]


def played_out(client, table):
    while (state := client.post(f"{table}/step", json={"count": 100}).json())["running"]:
        pass
    return state
