"""The Botzone bot under judges of our own, by stdio and through a gateway on loopback."""

import contextlib
import io
import json
import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from botzone_judges import guandan_judge, landlord_judge, landlord_shape
from helpers import cli, cli_here, refusal

import movewise
from movewise.games.doudizhu.codes import BID, CARDS, count_of
from movewise.interop.botzone import gateway
from movewise.interop.botzone.doudizhu import DouDizhuMatch, is_allowed
from movewise.interop.botzone.guandan import GuandanMatch
from movewise.interop.botzone.guandan_cards import pack
from movewise.interop.botzone.stdio import KEEP_RUNNING, play_stdio

KINDS = {"doudizhu": DouDizhuMatch, "guandan": GuandanMatch}


def new_match(game, agent="random", seed=0):
    return KINDS[game](movewise.load_agent(movewise.make_game(game), agent), seed)


def judged(judge, answer):
    """Play a judge's match. Returns each seat, request and response."""
    log, response = [], None
    with contextlib.suppress(StopIteration):
        while True:
            seat, request = json.loads(json.dumps(judge.send(response)))
            response = answer(seat, request)
            log.append((seat, request, response))
    return log


def played(game, judge, agent="random", seed=0):
    matches = [new_match(game, agent, seed) for _ in range(4)]
    return judged(judge, lambda seat, request: matches[seat].answer(request))


def numbers(text):
    """DouDizhu's cards by their ranks."""
    return [
        {"B": 52, "R": 53}.get(rank) or 4 * "3456789TJQKA2".index(rank) + text[:place].count(rank)
        for place, rank in enumerate(text)
    ]


@pytest.mark.parametrize("auction", [False, True])
@pytest.mark.parametrize(("agent", "games"), [("random", 12), ("net", 2)])
def test_doudizhu_is_played_to_its_end_without_a_foul(auction, agent, games):
    for seed in range(games):
        assert len(played("doudizhu", landlord_judge(seed, auction), agent, seed)) > 5


def test_we_allow_just_the_plays_that_botzone_does():
    for move in range(1, BID):
        counts = [count_of(int(CARDS[move]), rank) for rank in range(15)]
        cards = [min(4 * rank, 53) + copy for rank, count in enumerate(counts) for copy in range(count)]
        assert is_allowed(move) == (landlord_shape(cards) is not None), counts


def test_a_hand_that_is_one_play_only_by_our_rules_is_split():
    match = new_match("doudizhu", "rule")
    first = {"own": numbers("33334456789TJQKA2BR5"), "publiccard": [0, 1, 2], "history": [[], []]}
    match.hear(first)
    for play in ("56789TJQKA", "BR", "2"):
        match.note(numbers(play))
        match.hear({"history": [[], []]})
    match.note([9])
    assert landlord_shape(match.answer({"history": [[], []]})) is not None


@pytest.mark.parametrize(
    "play", ["7777BR", "666777BR", "33334444", "3333444456", "333344445566", "333344445678", "333344445555"]
)
def test_plays_that_only_botzone_has_are_followed(play):
    match = new_match("doudizhu", "net")
    first = {"own": numbers("999TTJJJQQKKKAA88"), "publiccard": [48, 49, 50], "history": [[], numbers(play)]}
    first["own"][-2:] = 22, 23  # not the 8s that the play has
    assert match.answer(first) == []
    assert match.answer({"history": [[], [48]]}) == []


def test_when_nobody_bids_seat_0_is_landlord():
    matches = [new_match("doudizhu", "rule") for _ in range(3)]

    def answer(seat, request):
        matches[seat].hear(request)
        response = 0 if "bid" in request else matches[seat].decide()
        matches[seat].note(response)
        return response

    assert [seat for seat, _, _ in judged(landlord_judge(0, True), answer)[:5]] == [0, 1, 2, 0, 1]


@pytest.mark.parametrize("slots", [False, True])
@pytest.mark.parametrize(("agent", "games"), [("random", 20), ("net", 2)])
def test_guandan_is_played_without_a_foul_and_the_view_stays_true(slots, agent, games):
    for seed in range(games):
        matches = [new_match("guandan", agent, seed) for _ in range(4)]

        def answer(seat, request, matches=matches):
            match = matches[seat]
            match.hear(request)
            response = match.decide()
            if truth := request.get("truth"):
                view, public = match.views[0], match.public
                assert np.array_equal(view["hand"], pack(truth["hand"], match.level))
                assert public["left"].tolist() == truth["left"]
                assert (public["top_seat"] if public["top"] else None) == truth["top_seat"]
            match.note(response)
            return response

        assert len(judged(guandan_judge(seed, slots), answer)) > 40


def guandan_after(deal, **request):
    """Seat 1 at level 2, with cards of the ranks from 4 to 10, and its answer to one request."""
    match, deal = new_match("guandan", "smallest"), {"level": "2", **deal}
    match.answer({"stage": "deal", "deliver": list(range(12, 39)), "your_id": 1, "global": deal})
    return match, match.answer({**request, "global": deal})


@pytest.mark.parametrize(
    ("action", "claim", "ranks"),
    [
        ([4], [70], "6"),  # a wild as a lone 5
        ([4, 58], [70, 70], "66"),
        ([8, 9, 10, 4, 58], [8, 9, 10, 48, 48], "44455"),  # two wilds as the pair of a full house
        ([0, 4, 8, 66, 70], [0, 5, 8, 66, 70], "45678"),  # hearts, but the wild claims diamonds
        ([0, 4, 8, 66, 70], [0, 4, 8, 66, 70], "45678"),
    ],
)
def test_claims_that_we_never_make_are_followed(action, claim, ranks):
    match, (_, reply) = guandan_after({}, stage="play", history=[{"player": 0, "response": [action, claim]}])
    assert "".join("A234567890JQK"[card // 4] for card in reply) == ranks
    assert (len({card % 4 for card in reply}) == 1) == (action == claim or len(action) == 1)
    assert match.public["left"][0] == 27 - len(action)


def test_a_wild_may_come_as_tribute():
    deal = {"tribute": 1, "first": 1, "last": 0, "tribute_cards": {"0": [4]}}
    match, returned = guandan_after(deal, stage="return")
    assert 4 in match.hand and returned[0] in range(12, 36)


def stdio(game, lines, once=False):
    sink, data = io.StringIO(), "".join(json.dumps(line) + "\r\n" for line in lines).encode()
    play_stdio(lambda: new_match(game), io.BufferedReader(io.BytesIO(data)), sink, once)
    return sink.getvalue().splitlines()


@pytest.mark.parametrize(
    ("game", "judge"),
    [("doudizhu", landlord_judge(1, True)), ("guandan", guandan_judge(1, False, tribute=1))],
)
def test_both_modes_of_stdio_give_the_same_answers(game, judge):
    requests, responses = zip(*(entry[1:] for entry in played(game, judge) if entry[0] == 1), strict=True)
    lines = [json.dumps({"response": response}) for response in responses]
    running = stdio(game, [{"requests": requests[:1], "responses": []}, *requests[1:]])
    assert (running[::2], set(running[1::2])) == (lines, {KEEP_RUNNING})
    for count, line in enumerate(lines):
        envelope = {"requests": requests[: count + 1], "responses": responses[:count], "data": ""}
        assert stdio(game, [envelope, envelope], once=True) == [line]


def test_the_command_prints_the_protocol_and_nothing_else():
    request = {"requests": [{"own": numbers("33445566778899TTJ"), "bid": [0, 2]}], "responses": []}
    done = cli(
        "bot", "doudizhu", "--botzone", "stdio", "--agent", "rule", stdin=json.dumps(request) + "\n[\n"
    )
    assert (done.stdout.splitlines(), done.returncode) == (['{"response": 0}', KEEP_RUNNING], 2)
    assert "Line 2: Not JSON" in done.stderr


OWN = {"own": list(range(17)), "publiccard": [20, 21, 22]}
DEAL = {"stage": "deal", "deliver": list(range(27)), "your_id": 1, "global": {"level": "0"}}


def guandan_play(action, claim, player=0):
    return {
        "stage": "play",
        "global": {"level": "0"},
        "history": [{"player": player, "response": [action, claim]}],
    }


@pytest.mark.parametrize(
    ("game", "lines", "cause"),
    [
        ("doudizhu", [7], "its form"),
        ("doudizhu", [{"own": [54], "bid": []}], "`own.0`"),
        ("doudizhu", [{"own": [1] * 17, "bid": []}], "Card 1 is held or played twice"),
        ("doudizhu", [{"own": [1, 2], "bid": []}], "17"),
        ("doudizhu", [{"history": [[], []]}], "`own`"),
        ("doudizhu", [{**OWN, "history": [[], [3]]}], "Card 3 is held or played twice"),
        ("doudizhu", [{**OWN, "history": [[], [30, 40]]}], "TK"),
        ("doudizhu", [{**OWN, "history": [[], [30]], "pos": 2}], "not the turn of seat 2"),
        ("doudizhu", [{"requests": [], "responses": []}], "one response fewer"),
        (
            "doudizhu",
            [{"requests": [{**OWN, "history": [[], []]}, {}], "responses": [[53]]}],
            "not in the hand",
        ),
        ("doudizhu", [DEAL], "`own`"),
        ("guandan", [OWN], "`stage`"),
        ("guandan", [{**DEAL, "global": {"level": "1"}}], "`global.level`"),
        ("guandan", [{**DEAL, "global": {"level": "2", "tribute": 1}}], "`first` and `last`"),
        ("guandan", [guandan_play([40], [40])], "stage `deal`"),
        ("guandan", [DEAL, {**DEAL, "stage": "return"}], "does not owe"),
        ("guandan", [DEAL, guandan_play([3], [3])], "Card 3 is held or played twice"),
        ("guandan", [DEAL, guandan_play([40], [44])], "not a play"),
        ("guandan", [DEAL, guandan_play([36], [53])], "not a play"),
        ("guandan", [DEAL, guandan_play([40, 44], [40, 44])], "not a play"),
        ("guandan", [DEAL, guandan_play([], [])], "cannot have played"),
    ],
)
def test_a_malformed_request_gets_its_cause(game, lines, cause):
    with pytest.raises(movewise.UserError, match=f"Line {len(lines)}: .*{cause}"):
        stdio(game, lines)


class Site(ThreadingHTTPServer):
    """A gateway with several matches, in which the bot has seat 1. `troubles` spoil some of its replies."""

    def __init__(self, game, judges, troubles=(), extra=()):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/user/SECRET/localai"
        self.judges, self.troubles = (
            {f"5a{number}f": judge for number, judge in enumerate(judges)},
            iter(troubles),
        )
        self.others = {name: [new_match(game) for _ in range(4)] for name in self.judges}
        self.requests, self.results, self.closing = list(extra), [], threading.Event()
        for name in list(self.judges):
            self.advance(name, None)

    def advance(self, name, response):
        try:
            while (asked := json.loads(json.dumps(self.judges[name].send(response))))[0] != 1:
                response = self.others[name][asked[0]].answer(asked[1])
            self.requests.append((name, json.dumps(asked[1])))
        except StopIteration:
            self.results.append(f"{name} 1 3 0 2.5 1")
        except AssertionError:
            self.results.append(f"{name} 1 3 0 -1 1")

    @contextlib.contextmanager
    def running(self):
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        with self:
            try:
                yield self.url
            finally:
                self.closing.set()
                self.shutdown()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, trouble = self.server, next(self.server.troubles, None)
        if trouble == "silence":
            site.closing.wait(30)
        elif isinstance(trouble, int):
            self.send_error(trouble)
        elif isinstance(trouble, bytes):
            self.reply(trouble)
        elif trouble != "drop":
            for name in site.judges:
                if answer := self.headers[f"X-Match-{name}"]:
                    site.advance(name, json.loads(answer))
            lines = [f"{len(site.requests)} {len(site.results)}", *sum(site.requests, ()), *site.results]
            site.requests, site.results = [], []
            self.reply("\n".join(lines).encode())

    def reply(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("game", "judge"), [("doudizhu", landlord_judge), ("guandan", guandan_judge)], ids=["doudizhu", "guandan"]
)
def test_matches_at_once_outlast_a_bad_line_and_a_bad_request(game, judge, monkeypatch, caplog):
    monkeypatch.setattr(gateway, "POLL_SECONDS", 2.0)
    monkeypatch.setattr(gateway, "LONGEST_PAUSE", 0.0)
    caplog.set_level(logging.INFO, "movewise")
    troubles = [None, "drop", 502, None, "silence", 503, None, b"<html>", b"3 0\n5a0f\n", 429]
    extra = [("bad1", "{"), ("bad2", '{"history": 3}'), ("no id: x", "{}")]
    site = Site(game, [judge(seed, seed % 2) for seed in range(3)], troubles, extra)
    site.results.append("bad1 0 0")
    with site.running() as url:
        report = movewise.bot(game, botzone=url, agent="rule", games=4)
    assert (report["scores"], report["aborted"], report["faults"]) == ([2.5] * 3, 1, 3)
    assert "Leaving match 'bad1' unanswered. Not JSON" in caplog.text
    assert "SECRET" not in caplog.text + json.dumps(report)


def last_words(url):
    done = cli_here("bot", "doudizhu", "--agent", "rule", "--botzone", url)
    assert done.returncode == 2 and "SECRET" not in done.stdout + done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize(("trouble", "cause"), [(401, "status 401"), (b"<html>", "not Botzone's")])
def test_a_wrong_address_is_refused_and_not_repeated(trouble, cause):
    with Site("doudizhu", [], [trouble]).running() as url:
        assert cause in last_words(url)


def test_other_mistakes_get_one_message():
    with socket.socket() as silent:  # ours, and not listening
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}/SECRET"
        for given, cause in (
            (f"http://{address}", "Cannot reach"),
            (f"http://{address} x", "whole local-AI"),
        ):
            assert cause in last_words(given)
    assert "only its card games" in refusal("bot", "2048", "--botzone", "stdio")
    assert "either --url or --botzone" in refusal("bot", "guandan")
