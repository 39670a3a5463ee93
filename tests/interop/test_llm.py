"""The chooser against a small stand-in for a server, and against a real one if MOVEWISE_TEST_LLM names it."""

import base64
import io
import json
import os
import socketserver
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from helpers import cli_here, refusal
from PIL import Image

import movewise
from movewise.core.registry import find_game, game_names
from movewise.interop import chat

POSITION = {"board": ["####..####"], "piece": "T", "next": "I"}


def said(content, finish="stop", **more):
    return {"choices": [{"message": {"content": content, **more}, "finish_reason": finish}]}


def error(status, message, code=None, retry_after=None):
    return (
        status,
        {"error": {"message": message, "code": code}},
        {"Retry-After": retry_after} if retry_after else {},
    )


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(self.server.listing, {"data": [{"id": "small"}], "error": self.headers["Authorization"]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request["key"] = self.headers["Authorization"]
        trial = "Choose 0 or 1." in json.dumps(request)
        (self.server.trials if trial else self.server.requests).append(request)
        reply = self.server.quirk(request) or ('{"choice": 0}' if trial else self.server.reply())
        if isinstance(reply, int):
            reply = error(reply, f"You sent {request['key']}.")
        if isinstance(reply, tuple):
            self.answer(*reply)
        elif reply is not None:
            self.answer(200, said(reply) if isinstance(reply, str) else reply)

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.listing, server.reply = [], 200, lambda: '{"choice": 1}'
        server.trials, server.quirk = [], lambda request: None  # a quirk may answer in place of `reply`
        server.agent = f"llm:url=http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the client makes. Its clock moves on by them, and no real time passes."""
    waits = []
    clock = SimpleNamespace(
        sleep=lambda seconds: seconds and waits.append(seconds),
        monotonic=lambda: sum(waits),
        time=lambda: sum(waits),
    )
    monkeypatch.setattr(chat, "time", clock)
    return waits


def stop(server):
    server.shutdown()
    server.socket.close()


def play(agent, pieces=5):
    return movewise.evaluate("tetris", agent, games=1, rules={"max_pieces": pieces})


def prompt(server):
    return [message["content"] for message in server.requests[-1]["messages"]]


@pytest.mark.parametrize(
    "reply",
    [
        '{"choice": 2}',
        'Sure!\n```json\n{ "choice":2 }\n```\nGood luck.',
        '{"reason": "It is {flat}.", "choice": "2", "or": [{"choice": 3}]} {"sure": true}',
        '<think>Perhaps {"choice": 1}?</think>{"choice": 2}',
        said('{"choice": 2} because', "length"),
    ],
)
def test_the_models_choice_is_played(server, reply):
    server.reply = lambda: reply
    planned = movewise.advise("tetris", POSITION, agent="planner")["moves"]
    chosen = movewise.advise("tetris", POSITION, agent=server.agent)["moves"][0]
    (request,) = server.requests
    assert (chosen["move"], chosen["rank"], request["model"]) == (planned[2]["move"], 2, "small")
    assert request["response_format"]["json_schema"]["schema"]["properties"]["choice"]["enum"] == [*range(6)]
    instructions, question = prompt(server)
    assert "If candidate 0" in instructions
    assert all(
        words in question for words in ("\n####..####", f"5. {planned[5]['move']}", "new_holes", "lookahead")
    )


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda: '{"choice": 6}', "out of range"),
        (lambda: '{"choice": -1}', "bad answer"),
        (lambda: "I cannot help with that.", "bad answer"),
        (lambda: '{"choice": 1.5}', "bad answer"),
        (lambda: '<think>Perhaps {"choice": 1}', "bad answer"),
        (lambda: said('Perhaps {"choice": 1}, or', "length"), "cut off"),
        (lambda: {"choices": []}, "bad answer"),
        (lambda: {"choices": [{"message": {"content": None, "refusal": "No."}}]}, "bad answer"),
        (lambda: [], "bad answer"),
        (lambda: 429, "HTTP 429"),
        (lambda: 500, "HTTP 500"),
        (lambda: time.sleep(1.5), "timeout"),
        (lambda: None, "no connection"),
    ],
)
def test_a_failure_plays_the_first_candidate_and_is_counted(server, waits, reply, cause):
    def first_move_only():
        same = server.requests[0]["messages"] == server.requests[-1]["messages"]
        return reply() if same else '{"choice": 0}'

    server.reply = first_move_only
    evaluation = play(f"{server.agent},timeout=0.5", pieces=2)
    assert evaluation.statistics["fallback_causes"] == {cause: 1}
    assert evaluation.results[0].metrics == evaluation.results[0].unaided
    assert evaluation.results[0].metrics["survived"].mean == 1


def deepseek(request):
    """It has no JSON schema, and thinks unless `thinking` says otherwise."""
    if request.get("response_format", {}).get("type") == "json_schema":
        return error(400, "This response_format type is unavailable now")
    if "thinking" in request and "reasoning_effort" in request:
        return error(400, "thinking options type cannot be disabled when reasoning_effort is set")
    return None if request.get("thinking") == {"type": "disabled"} else thinker(request)


def openai_reasoning(request):
    """It refuses every field that it does not know, and its model always thinks."""
    for name in request.keys() - {"key", "model", "messages", "response_format", "reasoning_effort"}:
        return error(400, f"Unsupported parameter: '{name}'")
    return error(400, "Unsupported value") if request.get("reasoning_effort") == "none" else None


def thinker(request):
    """Its thoughts use up any short limit, and leave the answer empty."""
    return (
        said("", "length", reasoning_content="Let me see") if request.get("max_tokens", 9999) < 2000 else None
    )


def ollama(request):
    return None if request.get("reasoning_effort") == "none" else thinker(request)


def llama_cpp(request):
    return None if request.get("chat_template_kwargs") == {"enable_thinking": False} else thinker(request)


def alibaba(request):
    if request.get("enable_thinking") is not False:
        return error(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    return error(400, "Invalid value") if "reasoning_effort" in request else None


def plainest(request):
    """It takes no optional field, and does not say what is wrong."""
    return (422, "No.") if request.keys() - {"key", "model", "messages"} else None


@pytest.mark.parametrize(
    ("quirk", "trials", "requests", "settled"),
    [
        (deepseek, 10, 3, {"response_format": {"type": "json_object"}, "temperature": 0, "max_tokens": 256}),
        (openai_reasoning, 9, 3, {"reasoning_effort": "low", "max_tokens": None, "temperature": None}),
        (ollama, 1, 3, {"max_tokens": 256}),
        (llama_cpp, 1, 3, {"max_tokens": 256}),
        (thinker, 1, 4, {"max_tokens": None, "temperature": 0}),
        (alibaba, 9, 3, {"temperature": 0}),
        (plainest, 11, 3, {"response_format": None}),
    ],
)
def test_it_settles_on_what_each_server_takes(server, quirk, trials, requests, settled):
    server.quirk = quirk
    statistics = play(server.agent, pieces=3).statistics
    assert (statistics["chosen_by_rank"][1], statistics["fallbacks"]) == (3, 0)
    assert (len(server.trials), len(server.requests)) == (trials, requests)
    assert {name: server.requests[-1].get(name) for name in settled} == settled


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(404, "model 'small' not found"), "model 'small' not found"),
        (error(400, "This is not a chat model.\n\x1b[2J"), r"This is not a chat model.\n\x1b[2J"),
        (error(402, "Insufficient Balance"), "Insufficient Balance"),
        (error(403, "Region not supported"), "Region not supported"),
        (error(429, "Check your plan", "insufficient_quota"), "Check your plan"),
        (error(429, "Daily limit", retry_after="3600"), "Daily limit"),
        ({"error": "Unexpected endpoint"}, "Unexpected endpoint"),
    ],
)
def test_a_server_that_takes_nothing_is_an_error_in_its_own_words(server, waits, reply, words):
    server.quirk = lambda request: reply
    assert words in refusal("eval", "tetris", server.agent)
    assert (server.requests, waits) == ([], [])


def test_a_model_that_takes_no_picture_is_an_error_at_the_start(server):
    server.quirk = lambda request: "image_url" in json.dumps(request) and error(500, "No image input")
    assert "No image input" in refusal("eval", "tetris", f"{server.agent},image=true")


def test_a_named_model_needs_no_listing(server):
    server.listing = 403
    assert play(f"{server.agent},model=large", pieces=1).statistics["model"] == "large"
    server.listing = 404
    assert "lists no model" in refusal("eval", "tetris", server.agent)


@pytest.mark.parametrize(
    ("status", "header", "wanted"),
    [
        (429, "7", [7, 7, 7]),
        (429, "Thu, 01 Jan 1970 00:00:09 GMT", [9]),
        (429, None, [1, 2, 4]),
        (503, "soon", [1, 2, 4]),
    ],
)
@pytest.mark.parametrize("busy_from", [0, 1])  # at the trial, or at the first move
def test_a_busy_server_is_asked_again_when_it_says(server, waits, status, header, wanted, busy_from):
    replies = iter([None] * busy_from + [error(status, "Busy", retry_after=header)] * 3)
    server.quirk = lambda request: next(replies, None)
    assert (play(server.agent, pieces=2).statistics["fallbacks"], waits) == (0, wanted)


def test_no_request_is_sent_during_a_long_pause(server, waits):
    server.reply = lambda: error(429, "Daily limit", retry_after="3600")
    with pytest.raises(movewise.MovewiseError, match="another 3600 s"):
        play(server.agent)
    assert (len(server.requests), waits) == (1, [])


@pytest.mark.parametrize(("pieces", "asked"), [(3, 3), (500, 21)])
def test_a_run_that_mostly_fell_back_fails(server, pieces, asked):
    server.reply = lambda: '{"choice": 0}' if len(server.requests) == 1 else error(400, "Context too long")
    done = cli_here("eval", "tetris", server.agent, "--games", 1, "--rule", f"max_pieces={pieces}")
    assert (done.returncode, done.stdout, len(server.requests)) == (1, "", asked)
    assert f"failed in {asked - 1} of {asked} choices" in done.stderr
    assert "Context too long" in done.stderr


def test_a_run_is_judged_by_its_own_choices_and_in_any_seat(server):
    agent = movewise.load_agent(movewise.make_game("tetris", {"max_pieces": 5}), server.agent)
    play(agent)
    server.reply = lambda: "No."
    for measure in (
        lambda: play(agent),
        lambda: movewise.evaluate("doudizhu", "rule", vs=server.agent, games=1),
        lambda: movewise.serve("guandan", [server.agent, "rule"], games=1),
    ):
        with pytest.raises(movewise.MovewiseError, match="would not be its own"):
            measure()


@pytest.fixture
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_a_socks_proxy_that_hangs_up_gets_one_message(server, monkeypatch, no_proxies):
    pytest.importorskip("socksio")

    class HangingUp(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(100)

    with socketserver.TCPServer(("127.0.0.1", 0), HangingUp) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        monkeypatch.setattr(chat, "is_loopback", lambda host: False)
        assert "your proxy settings" in refusal("eval", "tetris", server.agent)


@pytest.mark.parametrize(("scheme", "words"), [("socks5", "movewise[llm]"), ("socks", "socks5://HOST:PORT")])
def test_a_proxy_that_cannot_be_used_gets_one_message(server, monkeypatch, no_proxies, scheme, words):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://me:secret@127.0.0.1:{server.server_port}")
    monkeypatch.setitem(sys.modules, "socksio", None)
    assert play(server.agent, pieces=1).statistics["fallbacks"] == 0  # this machine needs no proxy
    monkeypatch.setattr(chat, "is_loopback", lambda host: False)
    message = refusal("eval", "tetris", server.agent)
    assert (words in message, "proxy" in message.lower(), "secret" in message) == (True, True, False)


def test_a_server_that_dies_does_not_end_the_game(server):
    server.reply = lambda: '{"choice": 1}' if len(server.requests) < 3 else stop(server)
    agent = movewise.load_agent(movewise.make_game("tetris"), server.agent)
    assert movewise.verify("tetris", agent=agent, games=1, rules={"max_pieces": 6})["decisions"] == 6
    assert (agent.statistics()["chosen_by_rank"][:2], agent.statistics()["fallbacks"]) == ([0, 2], 4)


def test_a_server_that_is_not_there_at_the_start_is_an_error(server):
    stop(server)
    assert "No language model answers" in refusal("eval", "tetris", server.agent)


def test_shuffle_hides_the_order_and_the_scores(server):
    server.reply = lambda: '{"choice": 0}'
    ranks = play(f"{server.agent},shuffle=true", pieces=20).statistics["chosen_by_rank"]
    instructions, question = prompt(server)
    assert sum(count > 0 for count in ranks) >= 4
    assert "If candidate 0" not in instructions
    assert "score" not in question
    assert "lookahead" not in question


@pytest.mark.parametrize("game", game_names())
def test_every_game_can_be_asked_with_a_picture(server, game):
    advice = movewise.advise(game, find_game(game).notation.example, agent=f"{server.agent},image=true")
    address = prompt(server)[1][1]["image_url"]["url"]
    assert advice["moves"][0]["rank"] == 1
    assert Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).width > 200


@pytest.mark.parametrize("game", ["doudizhu", "guandan"])
def test_a_position_without_a_history_is_one_question_about_what_the_user_gave(server, game):
    position = find_game(game).notation.example
    advice = movewise.advise(game, position, agent=f"{server.agent},base=net")
    unaided = [move["move"] for move in movewise.advise(game, position, agent="net")["moves"]]
    told = prompt(server)[1].split("\n\n")[0].splitlines()
    assert len(server.requests) == 1
    assert told == [f"{key}: {json.dumps(value)}" for key, value in advice["understood"].items()]
    assert any(line.startswith("beat: ") for line in told)
    assert [move["move"] for move in advice["moves"][:2]] == [unaided[1], unaided[0]]
    assert [move["rank"] for move in advice["moves"]] == [1, 0, *range(2, len(unaided))]


def test_the_key_is_sent_and_never_shown(server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.reply, record = lambda: 401 if len(server.requests) == 1 else '{"choice": 0}', tmp_path / "a.jsonl"
    done = cli_here(
        "eval", "tetris", server.agent, "--games", 1, "--rule", "max_pieces=2", "--record", record
    )
    assert server.requests[0]["key"] == "Bearer sk-secret"
    assert "without the model" in done.stdout
    assert "You sent Bearer [key]." in done.stderr
    server.listing = 401
    messages = [
        refusal("eval", "tetris", server.agent),
        refusal("eval", "tetris", server.agent.replace("//", "//me:sk-secret@")),
    ]
    assert all("OPENAI_API_KEY" in message for message in messages)
    assert "secret" not in "".join([done.stdout, done.stderr, record.read_text("utf-8"), *messages])


@pytest.mark.skipif(
    "MOVEWISE_TEST_LLM" not in os.environ, reason="set it to a real server's URL; see docs/llm.md"
)
def test_a_real_server_keeps_to_the_schema():
    statistics = play(f"llm:url={os.environ['MOVEWISE_TEST_LLM']},timeout=120", pieces=3).statistics
    assert (statistics["choices"], statistics["fallbacks"]) == (3, 0)
