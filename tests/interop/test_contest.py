"""The contest's protocol in both directions, on a table of our own on loopback."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import refusal
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import movewise
from movewise.games.guandan.cards import write_cards
from movewise.games.guandan.plays import read_action
from movewise.interop.contest.client import Seat
from movewise.interop.contest.messages import contest_action


def host(seats, *bots, **options):
    with ThreadPoolExecutor(4) as pool:
        joined = []
        hosted = movewise.serve(
            "guandan",
            seats,
            port=0,
            on_listening=lambda url: joined.extend(pool.submit(bot, url) for bot in bots),
            **options,
        )
        return hosted, [future.result(60) for future in joined]


def scripted(answer):
    """A bot that keeps what it hears. `answer(table, messages)` responds to an `act`."""

    def bot(url):
        heard = []
        with connect(url, proxy=None) as table:
            try:
                while True:
                    heard.append(json.loads(table.recv()))
                    if heard[-1]["type"] == "act":
                        answer(table, heard)
            except ConnectionClosed:
                return heard

    return bot


def last_action(table, heard):
    table.send(json.dumps({"actIndex": heard[-1]["indexRange"]}))


@pytest.mark.parametrize(("rules", "games"), [({}, 4), ({"match": True}, 1)])
def test_our_bots_at_our_table_give_the_figures_of_eval(rules, games):
    def ours(url):
        return movewise.bot("guandan", url, agent="rule")

    hosted, reports = host(["smallest", "outside"], ours, ours, games=games, rules=rules, seed=4)
    wanted = movewise.evaluate("guandan", "smallest", vs="rule", games=games, rules=rules, seed=4)
    assert (hosted.error, hosted.decisions, hosted.results[0].metrics) == (
        None,
        wanted.decisions,
        wanted.results[0].metrics,
    )
    assert sorted((r["seat"], r["finished"], r["without_history"]) for r in reports) == [
        (1, True, 0),
        (3, True, 0),
    ]


@pytest.fixture(scope="module")
def heard():
    seats = ["random", "rule", "random", "outside"]  # so that the bot both wins and loses
    return host(seats, scripted(last_action), games=3, rules={"match": True})[1][0]


def test_messages_have_the_protocols_fields(heard):
    act = "handCards publicInfo selfRank oppoRank curRank "
    act += "curPos curAction greaterPos greaterAction actionList indexRange"
    wanted = {
        "notify beginning": "handCards myPos curRank selfRank oppoRank",
        "notify play": "curPos curAction greaterPos greaterAction",
        "notify tribute": "result",
        "notify back": "result",
        "notify anti-tribute": "antiNum antiNums antiPos",
        "notify episodeOver": "order curRank restCards",
        "notify gameOver": "curTimes settingTimes",
        "notify gameResult": "victoryNum draws",
        **dict.fromkeys(("act play", "act tribute", "act back"), act),
    }
    found = {(f"{m['type']} {m['stage']}", frozenset(m) - {"type", "stage"}) for m in heard}
    assert found == {(name, frozenset(fields.split())) for name, fields in wanted.items()}
    assert (heard[-2]["curTimes"], sum(heard[-1]["victoryNum"])) == (6, 12)


def test_a_bot_can_follow_its_hand_and_the_table_from_the_messages(heard):
    for message in heard:
        if message["stage"] == "beginning":
            hand, left = list(message["handCards"]), [27] * 4
        elif message["type"] == "act":
            following = message["actionList"][0] == ["PASS"] * 3
            assert sorted(message["handCards"]) == sorted(hand)
            assert (message["greaterPos"] >= 0, message["curAction"] is not None) == (following, following)
            assert [seat["rest"] for seat in message["publicInfo"]] == left
        elif message["stage"] == "episodeOver":
            assert {seat: len(cards) for seat, cards in message["restCards"]} == {
                s: n for s, n in enumerate(left) if n
            }
        played = (
            message["curAction"][2] if message.keys() >= {"curAction"} and message["type"] == "notify" else []
        )
        for giver, taker, card in message.get(
            "result", [(message.get("curPos"), None, c) for c in played if played != "PASS"]
        ):
            left[giver] -= 1
            if giver == 3:
                hand.remove(card)
            if taker is not None:
                left[taker] += 1
                hand += [card] * (taker == 3)


@pytest.mark.parametrize(
    "action",
    [
        ["ThreeWithTwo", "9", ["S9", "D9", "H2", "H3", "C3"]],
        ["Straight", "A", ["SA", "H2", "C3", "D4", "S5"]],
        ["Bomb", "JOKER", ["SB", "SB", "HR", "HR"]],
    ],
)
def test_cards_stand_in_the_order_that_bots_expect(action):
    assert contest_action(read_action([*action[:2], action[2][::-1]], 0, "action")) == action


@pytest.mark.parametrize(
    ("misbehave", "fault"),
    [
        (lambda table: table.send("hello"), "sent 'hello'"),
        (lambda table: table.send('{"actIndex": -1}'), "not an actIndex"),
        (lambda table: table.send('{"actIndex": true}'), "not an actIndex"),
        (lambda table: table.send("x" * 1_100_000), "over 1 MiB"),
        (lambda table: None, "did not answer within 1 s"),
        (lambda table: table.close(), "left the table"),
    ],
)
def test_a_bad_bot_is_reported_by_seat_and_the_results_so_far_are_kept(misbehave, fault):
    def answer(table, heard):
        if sum(message["stage"] == "gameOver" for message in heard) < 3:
            last_action(table, heard)
        else:
            misbehave(table)

    hosted, _ = host(["rule", "rule", "outside", "rule"], scripted(answer), games=5, timeout=1)
    assert (hosted.faulty_seat, hosted.games) == (2, 1)
    assert fault in hosted.error
    assert hosted.results[0].metrics["win"].mean is not None


def test_a_web_page_cannot_take_a_seat():
    def page_then_bot(url):
        with pytest.raises(InvalidStatus):
            connect(url, origin="http://elsewhere.invalid", proxy=None)
        return scripted(last_action)(url)

    assert host(["rule", "rule", "rule", "outside"], page_then_bot, games=1)[0].games == 1


def test_our_bot_plays_on_when_a_table_tells_it_too_little():
    seat = Seat(movewise.load_agent(movewise.make_game("guandan"), "smallest"), 0)
    actions = [["PASS"] * 3, ["Single", "K", ["SK"]], ["Single", "9", ["S9"]]]
    act = {
        "handCards": ["S9", "SK"],
        "curRank": "2",
        "greaterAction": ["Single", "4", ["S4"]],
        "actionList": actions,
    }
    assert seat.hear({"type": "act", "stage": "play", **act}) == 2


def test_a_busy_port_and_a_missing_host_get_one_message():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert "another --port" in refusal(
            "serve", "guandan", "--seat", "rule", "--seat", "outside", "--port", port
        )
    with socket.socket() as silent:  # ours, and not listening
        silent.bind(("127.0.0.1", 0))
        url = f"ws://127.0.0.1:{silent.getsockname()[1]}/game/a"
        assert "Start the host first" in refusal("bot", "guandan", "--agent", "rule", "--url", url)
    assert "two teams or four seats" in refusal("serve", "guandan", "--seat", "rule")


class Watcher(movewise.Agent):
    """Keeps the last view that it was shown."""

    def score(self, turn):
        self.view = turn.views[0]
        return np.zeros(len(turn.moves), np.float32)


def seat_after_tribute(me, order, paid):
    """Our bot in the seat `me`, once the host has told it of these tributes."""
    seat = Seat(Watcher(movewise.make_game("guandan")), 0)
    seat.hear({"type": "notify", "stage": "episodeOver", "order": order})
    seat.hear({"type": "notify", "stage": "beginning", "myPos": me})
    seat.hear({"type": "notify", "stage": "tribute", "result": paid})
    return seat


def ask(seat, stage, kind, gift):
    hand = [*[suit + rank for rank in "3456789" for suit in "SHCD"][: 26 + (stage == "back")], gift]
    actions = [[kind, stage if stage == kind else card[1], [card]] for card in ("S8", "S9")]
    seat.hear({"type": "act", "stage": stage, "handCards": hand, "curRank": "2", "actionList": actions})
    return seat.agent.view


@pytest.mark.parametrize("order", [[0, 2, 1, 3], [0, 2, 3, 1], [3, 1, 0, 2], [1, 3, 0, 2]])
@pytest.mark.parametrize("cards", [("SA", "SK"), ("SK", "SA"), ("SA", "DA")])
@pytest.mark.parametrize("step", [-1, 1])
def test_the_host_says_who_got_each_tribute_and_who_leads(order, cards, step):
    """Some hosts give a tribute to the payer's neighbour. The higher payer leads, or on a tie the last."""
    paid = [[payer, (payer + step) % 4, card] for payer, card in zip(order[:1:-1], cards, strict=True)]
    returned = [[taker, payer, card] for (payer, taker, _), card in zip(paid, ("CT", "DT"), strict=True)]
    takers = [taker for _, taker, _ in sorted(paid + returned)]
    leader = order[2] if cards[0] == "SK" else order[3]

    returner = seat_after_tribute(paid[0][1], order, paid)
    assert ask(returner, "back", "back", cards[0])["public"]["takers"].tolist() == takers

    for me in (leader, (leader + 1) % 4):
        seat = seat_after_tribute(me, order, paid)
        seat.hear({"type": "notify", "stage": "back", "result": returned})
        if me != leader:
            lead = {"curPos": leader, "curAction": ["Single", "3", ["S3"]]}
            seat.hear({"type": "notify", "stage": "play", **lead})
        view = ask(seat, "play", "Single", next(card for _, taker, card in paid + returned if taker == me))
        assert (view["public"]["takers"].tolist(), seat.tally["without_history"]) == (takers, 0)
        # A search must deal each gift to the seat that got it.
        for state in seat.agent.game.sample(np.repeat(view[None], 4), np.arange(4, dtype=np.uint64)):
            for _, taker, card in paid + returned:
                assert taker == me or card in write_cards(state["hands"][taker], 0)


@pytest.mark.parametrize(
    ("paid", "stage", "kind"),
    [
        ([[1, 3, "SA"], [3, 1, "SK"]], "back", "back"),  # the losers pay each other
        ([[1, 0, "SA"], [3, 2, "SK"]], "play", "Single"),  # play starts, though nothing was returned
    ],
)
def test_a_tribute_that_we_cannot_follow_is_counted(paid, stage, kind):
    seat = seat_after_tribute(0, [0, 2, 1, 3], paid)
    seat.agent.view = None
    ask(seat, stage, kind, "SA")
    assert seat.tally["without_history"] == 1
