"""Ctrl-C ends each wait for another program.

`interrupt_main` acts as Ctrl-C does on Windows: it leaves a note for the main thread, and does not wake it.
"""

import _thread
import contextlib
import socket
import threading

import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve

import movewise
from movewise.core.threads import map_in_order
from movewise.interop.contest.lobby import Lobby


@contextlib.contextmanager
def interrupted_during_silence():
    """Gives a function for the other side. It presses Ctrl-C, and then stays silent until we have stopped."""
    stopped, gave_up = threading.Event(), threading.Event()

    def stay_silent(*_):
        stopped.wait(0.2)  # let the main thread begin its wait
        _thread.interrupt_main()
        if not stopped.wait(8):
            gave_up.set()

    with pytest.raises(KeyboardInterrupt):
        yield stay_silent
    stopped.set()
    assert not gave_up.is_set()


def in_background(work):
    threading.Thread(target=work, daemon=True).start()


@contextlib.contextmanager
def silent_server():
    """Gives the port of a server that takes one connection, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server, interrupted_during_silence() as stay_silent:

        def accept():
            with server.accept()[0]:
                stay_silent()

        in_background(accept)
        yield server.getsockname()[1]


def test_a_bot_stops_while_its_host_is_silent():
    with contextlib.ExitStack() as stack, interrupted_during_silence() as stay_silent:
        host = stack.enter_context(serve(stay_silent, "127.0.0.1", 0))
        in_background(host.serve_forever)
        movewise.bot("guandan", f"ws://127.0.0.1:{host.socket.getsockname()[1]}", agent="random")


@pytest.mark.parametrize(("game", "scheme"), [("guandan", "ws"), ("tetris", "http")])
def test_a_bot_stops_while_its_first_request_has_no_answer(game, scheme):
    with silent_server() as port:
        movewise.bot(game, f"{scheme}://127.0.0.1:{port}", agent="random")


def test_a_wait_for_a_language_model_stops():
    pytest.importorskip("openai")
    with silent_server() as port:
        movewise.advise("doudizhu", {"hand": "3455"}, agent=f"llm:url=http://127.0.0.1:{port}/v1,base=random")


def test_a_host_stops_while_a_bot_is_silent():
    with Lobby(0, 1).open() as lobby, interrupted_during_silence() as stay_silent:

        def guest():
            with connect(lobby.url, proxy=None) as table:
                stay_silent(table.recv())

        in_background(guest)
        lobby.admit(0, timeout=60).ask({"indexRange": 1})


def test_a_wait_for_threads_stops():
    with interrupted_during_silence() as stay_silent:
        list(map_in_order(stay_silent, [0], threads=2))
