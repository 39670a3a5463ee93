"""Tables over HTTP: what a seat is shown, what it may do, and what a friend's link allows."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from app_client import client_of, played_out, table_of

import movewise
from movewise import extend
from movewise.app.database import Database
from movewise.app.table import Table
from movewise.app.tables import Tables
from movewise.core.agent import choose

NIM = Path(__file__).parents[2] / "examples" / "my_game.py"
COUNTED = ("lines", "score", "attack", "level_score", "pieces")  # a Tetris shows these, and no view has them


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("doudizhu", {}),
        ("guandan", {"match": True}),
        ("tetris", {}),
        ("modern-tetris", {"garbage": 1}),
        ("2048", {}),
    ],
)
def test_what_is_hidden_changes_nothing_that_is_sent(game, rules, tmp_path):
    table = Table("", Tables(Database(tmp_path)).set_up(game, rules, ["random"], seat=0, seed=3))
    agent, checked = movewise.load_agent(table.game, "random"), 0
    while table.running and len(table.moves) < 400:
        if table.playthrough.mover == 0:
            present, sent = table.history()[-1:], table.describe(0)
            real, keys = present.copy(), movewise.game_keys(1, "report", checked, 1)
            present[:] = table.game.sample(table.game.turn(real).views, keys)
            if shown := [name for name in COUNTED if "tetris" in game and name in real.dtype.names]:
                present[shown] = real[shown]
            assert table.describe(0) == sent
            checked += present.tobytes() != real.tobytes()
            present[:] = real
        assert not any(seat["hand"] for seat in table.describe(0)["scene"].get("seats", [])[1:])
        table.step(agent, "random")
    assert checked > 5


def test_no_hint_move_or_review_is_had_for_another_seat(client):
    table = table_of(client, "doudizhu", seat=1)
    assert client.post(f"{table}/hint", json={}).json()["code"] == "wait"
    assert client.post(f"{table}/move", json={"move": "bid 3"}).json()["code"] == "wait"
    assert (
        "once it is over" in client.post("/api/reviews", json={"table": table.split("/")[-1]}).json()["error"]
    )


def test_a_refused_move_has_its_reason_and_changes_nothing(client):
    table = table_of(client, "doudizhu", rules={"bidding": False}, players=["smallest"])
    hand = client.get(table).json()["scene"]["seats"][0]["hand"]

    def code(cards):
        return client.post(f"{table}/move", json={"cards": cards}).json().get("code")

    assert [code([]), code([hand[0], hand[-1]]), code([hand[0]] * 5), code([hand[8]])] == [
        "must_lead",
        "no_combination",
        "not_held",
        None,
    ]
    client.post(f"{table}/step", json={})
    for _ in range(2):  # the second is stale, as after a double click
        now = client.post(f"{table}/step", json={"ply": 2}).json()
    assert (now["ply"], code([hand[0]])) == (3, "too_low")


def test_fifty_tables_at_once_play_as_each_would_alone(client):
    def play(seed):
        table = table_of(client, "doudizhu", seed=seed, players=["net", "rule", "smallest"])
        while (state := client.post(f"{table}/step", json={"count": 3}).json())["running"]:
            pass
        return state["ply"], state["scene"]["result"]["points"]

    def alone(seed):
        states, plies = game.reset(movewise.game_keys(seed, "report", 0, 1)), 0
        while not states["status"][0]:
            points, plies = game.step(states, choose(agents[states["seat"][0]], game.turn(states))), plies + 1
        return plies, points[0].tolist()

    game = movewise.make_game("doudizhu")
    agents = [movewise.load_agent(game, name) for name in ("net", "rule", "smallest")]
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(play, range(50))) == list(map(alone, range(50)))


def test_a_users_own_game_is_played_with_the_default_scene(client):
    extend.load_game(NIM)
    assert [game["name"] for game in client.get("/api/scenes").json()["games"] if not game["drawn"]] == [
        "nim"
    ]
    assert "nim" in [game["name"] for game in client.get("/api/games").json()["games"]]
    state = client.get(table := table_of(client, "nim", players=["perfect"])).json()
    assert (state["scene"]["legal"], "stones" in state["scene"]["position"]) == (["1", "2", "3"], True)
    assert client.post(f"{table}/move", json={"move": "4"}).json()["code"] == "illegal"
    assert client.post(f"{table}/move", json={"move": "2"}).json()["scene"]["recent"] == [[0, "2"]]
    end = played_out(client, table)["scene"]
    assert end["result"]["won"] == (end["recent"][-1][0] == 0)


def test_undo_goes_back_to_the_last_own_move_and_makes_an_older_tab_stale(client):
    table = table_of(client, "doudizhu", rules={"bidding": False}, players=["smallest"])
    start = client.get(table).json()
    assert client.post(f"{table}/undo", json={}).json()["code"] == "no_undo"
    client.post(f"{table}/step", json={"count": 2})
    undone = client.post(f"{table}/undo", json={}).json()
    assert (undone["ply"], undone["scene"]) == (0, start["scene"])
    move = {"cards": start["scene"]["seats"][0]["hand"][:1], "revision": start["revision"]}
    assert client.post(f"{table}/move", json=move).json() == {**undone, "stale": True}


def test_the_cards_that_a_player_chose_are_those_that_leave_the_hand(client):
    table = table_of(client, "doudizhu", rules={"bidding": False}, players=["smallest"])
    hand = client.get(table).json()["scene"]["seats"][0]["hand"]
    for card in [card for card in hand if [other[1] for other in hand].count(card[1]) > 1][:3]:
        own = client.post(f"{table}/move", json={"cards": [card]}).json()["scene"]["seats"][0]
        assert (own["last"]["cards"], own["hand"]) == ([card], [other for other in hand if other != card])
        client.post(f"{table}/undo", json={})


def test_the_factors_of_a_stake_multiply_to_the_points(client):
    named = set()
    for seed in range(12):
        table = table_of(client, "doudizhu", seed=seed, players=["rule", "random", "random"], keep=False)
        result, product = played_out(client, table)["scene"]["result"], 1
        for name, factor in result["factors"]:
            product *= factor
            named.add(name)
        assert sorted(map(abs, result["points"])) == [product, product, 2 * product]
    assert named >= {"bid", "bombs"}


def test_a_deal_of_a_match_has_an_ending_and_its_tribute_stays_on_show(client):
    table = table_of(client, "guandan", rules={"match": True}, players=["smallest"], watching=True)
    while not (scene := client.post(f"{table}/step", json={}).json()["scene"])["deals"]:
        assert scene["interlude"] is None
    ended = scene["interlude"]["scene"]
    result = ended["result"]
    assert ended["levels"][result["team"]] == str(2 + result["gain"]) == scene["level"]
    assert [bool(ended["seats"][seat]["hand"]) for seat in result["order"]][::3] == [False, True]
    later = client.post(f"{table}/step", json={"count": 12}).json()["scene"]
    assert later["resisted"] or later["gifts"][0]["taker"] == result["order"][0]


def test_a_watched_seat_keeps_the_ranking_of_its_last_move_and_the_names_of_its_players(client):
    table = table_of(client, "doudizhu", rules={"bidding": False}, players=["rule"], watching=True)
    first, second = (client.post(f"{table}/step", json={"explain": True}).json() for _ in range(2))
    played = "".join(card[1] for card in first["scene"]["seats"][0]["last"]["cards"])
    assert (first["why"]["moves"][0]["move"], second["why"]) == (played, first["why"])
    assert client.post(f"{table}/choices", json={"agent": "smallest"}).json()["names"][0] == "smallest"
    assert played_out(client, table)["names"] == ["rule + smallest", "rule", "rule"]


def test_a_pause_holds_a_bot_and_it_cannot_join_a_watched_game(client):
    table, drop = (
        table_of(client, "tetris", players=["dt10"], paused=True),
        {"keys": ["drop"], "client": "bot"},
    )
    assert client.post(f"{table}/keys", json=drop).json()["ply"] == 0
    client.post(f"{table}/choices", json={"paused": False})
    assert client.post(f"{table}/keys", json=drop).json()["ply"] == 1
    watched = table_of(client, "tetris", players=["dt10"], watching=True)
    assert client.post(f"{watched}/keys", json=drop).json()["message"]["code"] == "bot_at_watch"


def test_a_seats_link_needs_no_token_and_allows_nothing_but_that_seat(tmp_path):
    host = client_of(tmp_path, token="long-secret")
    friend = type(host)(host.app, base_url=host.base_url, follow_redirects=False)
    host.headers["Authorization"] = "Bearer long-secret"
    table = table_of(host, "doudizhu", rules={"bidding": False}, players=["smallest"], friends=[1])
    [[_, secret]] = host.get(table).json()["invitations"]
    link, mine = f"/seat/{secret}", f"/seat/{secret}/api/tables/mine"
    assert (friend.get(link).headers["location"], friend.get(f"{link}/").status_code) == (f"{link}/", 200)
    seen = friend.get(mine).json()
    assert [bool(seat["hand"]) for seat in seen["scene"]["seats"]] == [False, True, False]
    assert (seen["invitations"], table.split("/")[-1] in str(seen)) == ([], False)
    for action in ("move", "step", "hint"):  # it is the host's turn
        assert friend.post(f"{mine}/{action}", json={}).json()["code"] == "wait"
    assert host.post(f"{table}/step", json={"count": 5}).json()["ply"] == 1
    assert host.post(f"{table}/step", json={}).json()["code"] == "wait"
    assert friend.post(f"{mine}/move", json={"cards": []}).json()["ply"] == 2
    assert host.post(f"{table}/undo", json={}).json()["code"] == "no_undo"
    for path, methods in host.get("/openapi.json").json()["paths"].items():
        for method in methods:
            allowed = path in {f"/api/tables/{{name}}/{action}" for action in ("move", "step", "hint")} or (
                method == "get" and path in ("/api/tables/{name}", "/api/scenes")
            )
            address = path.replace("{name}", "mine").replace("{seat}", "2")
            assert friend.request(method, address, json={}).status_code == 401
            assert allowed or friend.request(method, link + address, json={}).status_code in (404, 405), path
    assert friend.get(link + table).status_code == 404
    host.delete(f"{table}/friends/1")
    assert [friend.get(path).status_code for path in (mine, f"{link}/", "/seat/guess/")] == [404] * 3
