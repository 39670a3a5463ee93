"""The host's side of the wire: outside bots connect, are told things, and are asked for moves."""

import contextlib
import json
import logging
import queue
import re
import threading
import time
from collections.abc import Iterator
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

from movewise.core.errors import MovewiseError, UserError, quote
from movewise.core.text import SIZE_LIMIT, decode, read_json
from movewise.core.threads import interruptibly
from movewise.interop.contest.messages import Message

# Bots send no origin, or the table's own address. Any other is a web page in the user's browser.
_ORIGINS: list[Any] = [None, re.compile(r"(ws|http)://(127\.0\.0\.1|localhost)(:\d+)?(/.*)?")]
_GREETING_SECONDS = 0.5  # ws4py, which most bots use, crashes if a frame comes along with the handshake
_QUIET = logging.Logger("contest", logging.CRITICAL)  # a stray connection is not worth a traceback


class SeatError(MovewiseError):
    """An outside bot broke the protocol."""

    def __init__(self, seat: int, fault: str) -> None:
        super().__init__(f"The bot in seat {seat} {fault}.")
        self.seat = seat


class Guest:
    """An outside bot in its chair."""

    def __init__(self, chair: int, connection: ServerConnection, timeout: float) -> None:
        self.chair, self.connection, self.timeout = chair, connection, timeout

    def tell(self, message: Message) -> None:
        try:
            self.connection.send(json.dumps(message))
        except ConnectionClosed:
            raise SeatError(self.chair, "left the table") from None

    def ask(self, message: Message) -> int:
        """The index of the action that it chooses."""
        self.tell(message)
        try:
            frame = interruptibly(lambda: self.connection.recv(self.timeout))
        except TimeoutError:
            raise SeatError(self.chair, f"did not answer within {self.timeout:g} s") from None
        except ConnectionClosed as closed:
            too_long = closed.sent is not None and closed.sent.code == 1009
            raise SeatError(self.chair, "sent over 1 MiB" if too_long else "left the table") from None
        with contextlib.suppress(UserError):
            answer = read_json(frame if isinstance(frame, str) else decode(frame))
            index = answer.get("actIndex") if isinstance(answer, dict) else None
            if type(index) is int and 0 <= index <= message["indexRange"]:
                return index
        raise SeatError(self.chair, f"sent {quote(frame)}, not an actIndex from 0 to {message['indexRange']}")


class Lobby:
    """Listens on loopback, and hands out connections in the order in which they came."""

    def __init__(self, port: int, places: int) -> None:
        self._arrivals: queue.SimpleQueue[ServerConnection] = queue.SimpleQueue()
        self._places, self._closing = threading.Semaphore(places), threading.Event()
        try:
            self._server = serve(
                self._receive,
                "127.0.0.1",
                port,
                origins=_ORIGINS,
                compression=None,
                ping_interval=None,  # a bot that is thinking answers no ping
                close_timeout=1,
                max_size=SIZE_LIMIT,
                logger=_QUIET,
            )
        except (OSError, OverflowError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise UserError(f"Cannot listen on port {port}: {reason}. Choose another --port.") from None
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/game/NAME"

    @contextlib.contextmanager
    def open(self) -> Iterator["Lobby"]:
        thread = threading.Thread(target=self._server.serve_forever, daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self._closing.set()
            self._server.shutdown()
            thread.join(5)

    def admit(self, chair: int, timeout: float) -> Guest:
        """Wait for the next bot. Short waits let Ctrl-C through on Windows."""
        while True:
            with contextlib.suppress(queue.Empty):
                connection = self._arrivals.get(timeout=0.2)
                time.sleep(_GREETING_SECONDS)
                return Guest(chair, connection, timeout)

    def _receive(self, connection: ServerConnection) -> None:
        if self._places.acquire(blocking=False):
            self._arrivals.put(connection)
            self._closing.wait()
        else:
            connection.close(1013, "The table is full.")
