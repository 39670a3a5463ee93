"""The chooser against a small stand-in for a server, and against a real one if MOVEWISE_TEST_LLM names it."""

import base64
import io
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import cli_here, refusal
from PIL import Image

import movewise
from movewise.core.registry import find_game, game_names

POSITION = {"board": ["####..####"], "piece": "T", "next": "I"}


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(self.server.listing, {"data": [{"id": "small"}], "error": self.headers["Authorization"]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({**request, "key": self.headers["Authorization"]})
        reply = self.server.reply()
        if isinstance(reply, int):
            self.answer(reply, {"error": {"message": self.headers["Authorization"]}})
        elif reply is not None:
            self.answer(
                200, {"choices": [{"message": {"content": reply}}]} if isinstance(reply, str) else reply
            )

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.listing, server.reply = [], 200, lambda: '{"choice": 1}'
        server.agent = f"llm:url=http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def stop(server):
    server.shutdown()
    server.socket.close()


def play(agent, pieces=5):
    return movewise.evaluate("tetris", agent, games=1, rules={"max_pieces": pieces})


def prompt(server):
    return [message["content"] for message in server.requests[-1]["messages"]]


@pytest.mark.parametrize("reply", ['{"choice": 2}', 'Sure!\n```json\n{ "choice":2 }\n```\nGood luck.'])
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
        (lambda: {"choices": []}, "bad answer"),
        (lambda: {"choices": [{"message": {"content": None, "refusal": "No."}}]}, "bad answer"),
        (lambda: [], "bad answer"),
        (lambda: 429, "HTTP 429"),
        (lambda: 500, "HTTP 500"),
        (lambda: time.sleep(1.5), "timeout"),
        (lambda: None, "no connection"),
    ],
)
def test_a_failure_plays_the_first_candidate_and_is_counted(server, reply, cause):
    server.reply = reply
    evaluation = play(f"{server.agent},timeout=0.5", pieces=2)
    assert evaluation.statistics["fallback_causes"] == {cause: 2}
    assert evaluation.results[0].metrics == evaluation.results[0].unaided
    assert evaluation.results[0].metrics["survived"].mean == 1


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


def test_the_key_is_sent_and_never_shown(server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.reply, record = lambda: 401, tmp_path / "a.jsonl"
    done = cli_here(
        "eval", "tetris", server.agent, "--games", 1, "--rule", "max_pieces=2", "--record", record
    )
    assert server.requests[0]["key"] == "Bearer sk-secret"
    assert "without the model" in done.stdout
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
