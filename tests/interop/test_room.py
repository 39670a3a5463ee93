"""Our bot in a room, on a server of our own that speaks as OpenGuanDan does."""

import contextlib
import json
import threading

import pytest
from helpers import cli_here, refusal
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

import movewise
from movewise.interop.contest.messages import EVERYONE, Narrator, game_over

REPLIES = {"play": "PLAY", "tribute": "TRIBUTE", "back": "PAYTRIBUTE"}
SEAT, ROOM, MATCHES = 1, 7, 2


def play_matches(guest, answers):
    game = movewise.make_game("guandan", {"match": True})
    others, tributes = movewise.load_agent(game, "rule"), {}

    def tell(messages):
        for chair, message in messages:
            if message["stage"] == "tribute":
                tributes.update({taker: (giver, card) for giver, taker, card in message["result"]})
            if chair in (EVERYONE, SEAT):
                guest.send(json.dumps(message))

    for number in range(MATCHES):
        states = game.reset(movewise.game_keys(0, "train", number, 1))
        narrator = Narrator(game, states, 0)
        tell(narrator.beginning())
        while not states["status"][0]:
            move = movewise.choose(others, game.turn(states))[0]
            if states["seat"][0] == SEAT:
                act, moves = narrator.question()
                if act["stage"] == "back":  # the tribute is not yet in the hand
                    act["tributePos"], act["tribute"] = tributes[SEAT]
                    act["handCards"].remove(act["tribute"])
                guest.send(
                    json.dumps({"type": "tribute", "code": 200, "data": {}})
                )  # chatter for its web page
                guest.send(json.dumps(act))
                answers.append((act, json.loads(guest.recv())))
                move = moves[act["actionList"].index(answers[-1][1]["data"]["act"])]
            tell(narrator.play(int(move)))
        between = {"type": "notify", "stage": "gameResult", "victory": 0}
        guest.send(json.dumps(between if number + 1 < MATCHES else game_over(MATCHES, MATCHES)))


@contextlib.contextmanager
def server(heard, answers):
    def host(guest):
        heard.append(asked := json.loads(guest.recv()))
        if asked["data"].get("roomId", ROOM) != ROOM:
            guest.send(json.dumps({"type": asked["type"], "code": -1, "data": {"msg": "房间不存在"}}))
        else:
            guest.send(json.dumps({"type": asked["type"], "code": 200, "data": {"roomId": ROOM}}))
            play_matches(guest, answers)
        with contextlib.suppress(ConnectionClosed):
            guest.recv()  # it is for the guest to leave

    with serve(host, "127.0.0.1", 0) as running:
        threading.Thread(target=running.serve_forever).start()
        yield f"ws://127.0.0.1:{running.socket.getsockname()[1]}"


@pytest.mark.parametrize(
    ("options", "kind", "data"),
    [
        ({"room": "new", "games": MATCHES}, "CREATE_ROOM", {"round": MATCHES}),
        ({"room": ROOM, "seat": SEAT}, "JOIN_ROOM", {"roomId": ROOM, "seatNum": SEAT}),
    ],
)
def test_whole_matches_are_followed_tributes_included(options, kind, data):
    heard, answers = [], []
    with server(heard, answers) as url:
        report = movewise.bot("guandan", url, agent="rule", **options)
    assert (report["finished"], report["room"], report["without_history"]) == (True, ROOM, 0)
    assert report["decisions"] == len(answers)
    assert heard == [{"type": kind, "data": {"userId": heard[0]["data"]["userId"], **data}}]
    assert {answer["type"] for _, answer in answers} == set(REPLIES.values())
    for act, answer in answers:
        copied = {key: act[key] for key in ("tributePos", "tribute") if key in act}
        wanted = {"roomId": ROOM, "player": SEAT, "act": answer["data"]["act"], **copied}
        assert answer == {"type": REPLIES[act["stage"]], "data": wanted}


def test_a_refusal_is_passed_on():
    with server([], []) as url:
        command = ("bot", "guandan", "--agent", "rule", "--url", url, "--room")
        done = cli_here(*command, "8")
        assert (done.returncode, "房间不存在" in done.stderr) == (1, True)
        assert "`new` or a room's number" in refusal(*command, "seven")
        assert "0, 1, 2 or 3" in refusal(*command, "7", "--seat", "4")
