"""A bot that a judge runs as a program: requests come as lines on stdin, and answers go to stdout."""

import contextlib
import io
import json
import sys
from collections.abc import Callable
from typing import Any, TextIO

from pydantic import BaseModel, TypeAdapter

from movewise.core.errors import NotationError, UserError
from movewise.core.text import read_json, read_lines
from movewise.interop.botzone.match import Match, checked

KEEP_RUNNING = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<"


class Envelope(BaseModel):
    """A match so far: each request, and the response to each but the last."""

    requests: list[Any]
    responses: list[Any] = []


_ENVELOPE = TypeAdapter(Envelope)


def play_stdio(
    new_match: Callable[[], Match], source: io.BufferedReader, sink: TextIO, once: bool
) -> dict[str, Any]:
    """Answer each line until the input ends. After an envelope, a line may be just the newest request."""
    match, answers = new_match(), 0
    for number, line in read_lines(source):
        try:
            if isinstance(line, UserError):
                raise line
            request = read_json(line)
            if isinstance(request, dict) and "requests" in request:
                match = new_match()
                request = _catch_up(match, checked(_ENVELOPE, request, "The envelope"))
            with contextlib.redirect_stdout(sys.stderr):  # a user's agent may print
                response = match.answer(request)
        except UserError as error:
            raise UserError(f"Line {number}: {error}") from None
        answers += 1
        lines = [json.dumps({"response": response}), *([] if once else [KEEP_RUNNING])]
        print(*lines, sep="\n", file=sink, flush=True)
        if once:
            break
    return {"answers": answers}


def _catch_up(match: Match, envelope: Envelope) -> Any:
    """Follow what has been asked and answered. Returns the request that is still open."""
    requests, responses = envelope.requests, envelope.responses
    if len(requests) != len(responses) + 1:
        raise NotationError(
            f"The envelope needs one response fewer than requests, not {len(responses)} and {len(requests)}."
        )
    for request, response in zip(requests, responses, strict=False):
        match.hear(request)
        match.note(response)
    return requests[-1]
