"""The routes of a review, and of a position drawn with its advice."""

import pytest
from app_client import client_of, played_out, table_of

import movewise


def review_of(client, **source):
    return "/api/reviews/" + client.post("/api/reviews", json=source).json()["id"]


def all_costs(client, review, **query):
    rows, length = [], len(client.get(review).json()["moves"])
    while len(rows) < length:
        answer = client.get(f"{review}/costs", params={**query, "first": len(rows)}).json()
        rows += answer["rows"]
    return answer | {"rows": rows}


@pytest.fixture
def record(tmp_path):
    movewise.evaluate("doudizhu", "random", vs="rule", games=1, record=(file := tmp_path / "a.jsonl"))
    return file


def test_the_costs_are_those_of_the_command_and_the_link_outlives_the_server(tmp_path, record):
    with client_of(tmp_path / "runs") as client:
        review = review_of(client, record=record.read_text("utf-8"))
    with client_of(tmp_path / "runs") as client:
        costs = all_costs(client, review, agent="net", seat=1)
        assert client.get(f"{review}/costs?seat=3").json()["message"]["code"] == "seat_not_reviewable"
    wanted = movewise.review(record, agent="net", seat=1)
    assert [row["loss"] for row in costs["rows"]] == pytest.approx(
        [row["loss"] for row in wanted["moves"]], abs=2e-4
    )
    assert costs["seats"][0]["grades"] == wanted["seats"][0]["grades"]
    assert costs["worst"][0]["number"] == wanted["worst"][0]["number"]


def test_trying_again_keeps_the_deal_and_the_moves_before(client, record):
    review = review_of(client, record=record.read_text("utf-8"))
    seat = client.get(review).json()["movers"][6]
    table = client.post(f"{review}/retry", json={"ply": 6, "seat": seat}).json()["id"]
    state = client.get(f"/api/tables/{table}").json()
    before = client.get(f"{review}/position", params={"ply": 6, "seat": seat}).json()["scene"]
    assert (state["ply"], state["yours"]) == (6, True)
    assert state["scene"]["seats"][seat]["hand"] == before["seats"][seat]["hand"]
    assert state["scene"]["seats"][seat - 1]["hand"] is None


def test_a_game_in_progress_has_no_review(client):
    table = table_of(client, "tetris", players=["random"], watching=True)
    name = table.split("/")[-1]
    assert client.post("/api/reviews", json={"table": name}).json()["message"]["code"] == "review_too_early"
    assert client.post(f"/api/reviews/{name}/retry", json={"ply": 0}).status_code == 404
    played_out(client, table)
    review = review_of(client, table=name)
    worst = all_costs(client, review, agent="dt10")["worst"][0]
    shown = client.get(f"{review}/position", params={"ply": worst["number"] - 1, "better": worst["best"]})
    marked = [(move["move"], len(move["cells"])) for move in shown.json()["moves"]]
    assert marked == [(worst["best"], 4), (worst["move"], 4)]


def test_a_sketch_shows_what_was_given_and_no_guess(client):
    def sketch(**more):
        position = {"hand": "3455", "beat": "4", **more}
        asked = {"game": "doudizhu", "agent": "rule", "position": position}
        return client.post("/api/positions", json=asked).json()["sketch"]

    vague, exact = sketch(), sketch(role="up", by="landlord", left=[2, 9])
    assert (vague["by"], [seat["left"] for seat in vague["seats"]].count(None)) == (None, 2)
    assert not any(seat.get("role") for seat in vague["seats"])
    landlord = exact["seats"][exact["by"]]
    assert (landlord["role"], landlord["left"], exact["beat"]) == ("landlord", 2, "4")
