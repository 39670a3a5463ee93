"""Answering Ctrl-C, and the other signals that ask a program to end."""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator

from movewise.core.files import remove_unfinished

_ECHO_SECONDS = 0.1  # a launcher may pass on a Ctrl-C that we also got; that is not a second one
_owns_process = False  # true under the command line, and false inside another program


@contextlib.contextmanager
def stop_on_signal() -> Iterator[threading.Event]:
    """Turn a signal into a request to stop, so that it cannot land in the middle of an update."""
    stop = threading.Event()
    with _answering(lambda _: stop.set()):
        yield stop


@contextlib.contextmanager
def exit_on_signal() -> Iterator[None]:
    """For the command line: every signal raises an exception, so that unfinished files are cleaned up."""
    global _owns_process

    def leave(number: int) -> None:
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    _owns_process = True
    try:
        with _answering(leave):
            yield
    finally:
        _owns_process = False


@contextlib.contextmanager
def _answering(answer: Callable[[int], None]) -> Iterator[None]:
    """Call `answer` for each signal, except that a second Ctrl-C does not wait for anything."""
    first: float | None = None

    def handle(number: int, _frame: object) -> None:
        nonlocal first
        if first is not None and time.monotonic() - first < _ECHO_SECONDS:
            return
        if first is None or number != signal.SIGINT:
            first = time.monotonic()
            answer(number)
        elif _owns_process:
            remove_unfinished()
            os._exit(128 + number)
        else:
            raise KeyboardInterrupt

    usual = {number: signal.signal(number, handle) for number in _stop_signals()}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


def _stop_signals() -> list[int]:
    """Ctrl-C, `kill`, Windows's Ctrl-Break, and the closing of the terminal unless `nohup` hides it."""
    if threading.current_thread() is not threading.main_thread():
        return []
    others = [getattr(signal, name) for name in ("SIGBREAK", "SIGHUP") if hasattr(signal, name)]
    return [signal.SIGINT, signal.SIGTERM, *(n for n in others if signal.getsignal(n) != signal.SIG_IGN)]
