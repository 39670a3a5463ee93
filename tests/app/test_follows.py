"""The routes that follow a real game."""

import json
import re

import pytest
from app_client import client_of

import movewise

PEASANT = {"hand": "3445677889JJQKA2R", "role": "down"}


def follow_of(client, game="doudizhu", position=PEASANT, **more):
    asked = {"game": game, "position": position, "agent": "net", **more}
    return "/api/follows/" + client.post("/api/follows", json=asked).json()["id"]


def test_a_followed_game_outlives_the_server_and_has_the_advice_of_its_history(tmp_path):
    with client_of(tmp_path) as client:
        follow = follow_of(client)
        client.post(f"{follow}/move", json={"move": "10 10"})
    with client_of(tmp_path) as client:
        sketch, advice = client.get(follow).json()["sketch"], client.get(f"{follow}/advice").json()
    assert (sketch["beat"], sketch["mover"], sketch["seats"][sketch["by"]]["left"]) == ("TT", 1, 18)
    assert (len(sketch["unseen"]), dict(sketch["unseen"])["T"], dict(sketch["unseen"])["R"]) == (15, 2, 0)
    assert advice == movewise.advise("doudizhu", {**PEASANT, "history": ["TT"]}, agent="net")


@pytest.mark.parametrize("move", ["pass", "R", "3 5", "z", "33, 44"])
def test_a_move_that_cannot_be_is_refused_in_both_languages_and_not_kept(client, move):
    follow = follow_of(client)
    refused = client.post(f"{follow}/move", json={"move": move})
    assert (refused.status_code, refused.json()["message"]["code"] == "untranslated") == (400, False)
    assert client.get(follow).json()["history"] == []


def test_a_move_that_is_sent_twice_is_entered_once(client):
    follow = follow_of(client)
    first, second = (client.post(f"{follow}/move", json={"move": "5", "revision": 0}).json() for _ in "12")
    assert second == {**first, "stale": True}
    assert [client.post(f"{follow}/undo", json={}).json()["history"] for _ in "12"] == [[], []]


def test_a_deal_of_guandan_is_followed_without_suits_to_its_review(client, tmp_path):
    movewise.evaluate("guandan", "rule", vs="rule", games=1, record=tmp_path / "a.jsonl")
    record = json.loads((tmp_path / "a.jsonl").read_text("utf-8").splitlines()[0])
    start = record["start"]
    position = {"hand": start["hands"][0], "level": start["level"]}
    follow, state = (
        follow_of(client, "guandan", position, leader=start["seat"]),
        {"sketch": {"mover": start["seat"]}},
    )
    for move in record["moves"]:
        typed = move if state["sketch"]["mover"] == 0 else re.sub(r" [SHCD](\w)(?!\*)", r" \1", move)
        state = client.post(f"{follow}/move", json={"move": typed}).json()
    assert state["won"] == (record["end"]["order"][0] % 2 == 0)
    review = client.post("/api/reviews", json={"follow": follow.split("/")[-1]}).json()["id"]
    assert client.get(f"/api/reviews/{review}").json()["seen"] == [0]
    assert client.get(f"/api/reviews/{review}/costs", params={"agent": "net"}).json()["unit"] == "win_chance"
    assert len(client.get(f"/api/reviews/{review}/position?ply=9").json()["sketch"]["seats"]) == 4


def test_a_board_game_is_not_followed(client):
    refused = client.post("/api/follows", json={"game": "2048", "position": {}})
    assert refused.json()["message"]["code"] == "game_not_followed"
