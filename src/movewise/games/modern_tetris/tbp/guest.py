"""Another program's bot, as a process that we write lines to and read lines from."""

import contextlib
import io
import json
import os
import queue
import re
import shlex
import subprocess
import tempfile
import threading
import time
import weakref
from pathlib import Path
from typing import IO, cast

import psutil

from movewise.core.children import last_line, utf8_environment
from movewise.core.errors import AgentError, UserError, quote
from movewise.core.text import read_json, read_lines
from movewise.games.modern_tetris.tbp.messages import Json

_QUIT_SECONDS = 1.0  # for a bot to leave by itself
_UNREAD = 1000  # messages; a bot that writes more than we ask for must wait


class Guest:
    """Threads do the reading and the writing, so that a bot that hangs can never make us hang."""

    def __init__(self, command: str) -> None:
        self.name, self._errors = quote(command), tempfile.TemporaryFile()  # noqa: SIM115 - `_end` closes it
        try:
            self._process = subprocess.Popen(
                _arguments(command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=utf8_environment(),
            )
        except (OSError, ValueError) as error:
            self._errors.close()
            reason = getattr(error, "strerror", None) or error
            raise UserError(f"Cannot start the bot {self.name}: {reason}. Check `command`.") from None
        self._heard: queue.Queue[Json | None] = queue.Queue(_UNREAD)
        self._unsent: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        threading.Thread(target=_read, args=(self._process.stdout, self._heard), daemon=True).start()
        threading.Thread(target=_write, args=(self._process.stdin, self._unsent), daemon=True).start()
        self.close = weakref.finalize(self, _end, self._process, self._unsent, self._errors)

    def send(self, message: Json) -> None:
        self._unsent.put(message)

    def receive(self, kind: str, seconds: float) -> Json:
        """The next message of this type. Others are ignored, as the protocol asks."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            with contextlib.suppress(queue.Empty):
                message = self._heard.get(timeout=min(left, 0.1))  # on Windows, Ctrl-C ends no wait
                if message is None:
                    raise self.failure(self._last_words())
                if message.get("type") == kind:
                    return message
                if message.get("type") == "error":
                    raise self.failure(f"refused to play, for the reason {quote(message.get('reason'))}")
        raise self.failure(f"sent no `{kind}` within {seconds:g} seconds")

    def failure(self, what: str) -> AgentError:
        """End the bot, and say what it did."""
        _kill(_family(self._process))
        self.close()
        return AgentError(f"The bot {self.name} {what}.")

    def _last_words(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_QUIT_SECONDS)
        code, said = self._process.returncode, last_line(self._errors)
        ending = "closed its output" if code is None else f"ended with the exit code {code}"
        return f"{ending}, after it wrote {said[-200:]!r}" if said else ending


def _arguments(command: str) -> str | list[str]:
    """No shell is involved. Windows splits a command itself, and a bare path may have spaces."""
    if whole := re.fullmatch(r'"([^"]*)"', command):
        command = whole[1]
    with contextlib.suppress(OSError, RuntimeError):  # too long for a path, or under an unknown user's home
        if (path := Path(command).expanduser()).is_file():
            return [str(path.absolute())]
    return command if os.name == "nt" else shlex.split(command)


def _read(stream: IO[bytes], heard: "queue.Queue[Json | None]") -> None:
    """Lines that are not JSON objects are skipped, since bots print logs too. None marks the end."""
    with stream:
        for _, line in read_lines(cast(io.BufferedReader, stream)):
            with contextlib.suppress(UserError):
                if isinstance(line, str) and isinstance(message := read_json(line), dict):
                    heard.put(message)
    heard.put(None)


def _write(stream: IO[bytes], unsent: "queue.SimpleQueue[Json | None]") -> None:
    with (
        contextlib.suppress(OSError),
        stream,
    ):  # if the bot is gone, its output ends too, and that is reported
        for message in iter(unsent.get, None):
            stream.write(json.dumps(message).encode() + b"\n")
            stream.flush()


def _family(process: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    """The command may be a script, whose child is the real bot."""
    with contextlib.suppress(psutil.Error):
        if process.poll() is None:
            first = psutil.Process(process.pid)
            return [first, *first.children(recursive=True)]
    return []


def _kill(family: list[psutil.Process]) -> None:
    for member in family:
        with contextlib.suppress(psutil.Error):
            member.kill()


def _end(
    process: "subprocess.Popen[bytes]", unsent: "queue.SimpleQueue[Json | None]", errors: IO[bytes]
) -> None:
    family = _family(process)
    unsent.put({"type": "quit"})
    unsent.put(None)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_QUIT_SECONDS)
    _kill(family)
    process.wait()
    errors.close()
