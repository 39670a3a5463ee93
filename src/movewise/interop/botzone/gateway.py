"""Botzone's "local AI": the bot stays on the user's machine, and asks the site for work.

Each GET waits until some match has news, and carries the answers to the requests before. The address holds
the user's secret, so no message repeats it.
"""

import contextlib
import json
import logging
import re
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException
from typing import Any

from movewise.core.addresses import opener_for, split_http
from movewise.core.errors import NotationError, UserError, quote
from movewise.core.text import SIZE_LIMIT, read_json
from movewise.core.threads import interruptibly
from movewise.interop.botzone.match import Match

POLL_SECONDS = 300.0  # a GET that has waited this long is made again
LONGEST_PAUSE = 5.0  # between tries, while the site does not answer
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)  # and the server's own faults
_MATCH_ID = re.compile(r"[\w-]{1,100}", re.ASCII)  # it becomes the name of a header
_log = logging.getLogger("movewise")


@dataclass(frozen=True)
class News:
    """The lines of one reply."""

    requests: list[tuple[str, str]]  # a match's id, and its request as JSON
    results: list[str]  # for each finished match: its id, our seat, the number of players and their scores


class Gateway:
    def __init__(self, url: str) -> None:
        if not (parts := split_http(url)) or "://" not in url or not url.isascii():
            raise UserError(
                "--botzone must be `stdio`, or the whole local-AI address that Botzone shows you."
            )
        self._url, self._opener = parts.geturl(), opener_for(parts.hostname)
        self._reached = False

    def poll(self, answers: dict[str, str]) -> News:
        """Send answers, and wait for news. After a failure they are sent again, as the site's clients do."""
        headers = {f"X-Match-{match}": answer for match, answer in answers.items()}
        pause = 0.0
        while True:
            try:
                return _read_news(interruptibly(lambda: self._get(headers)))
            except urllib.error.HTTPError as error:
                if error.code < HTTPStatus.INTERNAL_SERVER_ERROR and error.code not in _WORTH_RETRYING:
                    raise UserError(
                        f"Botzone refused the address with the status {error.code}. Copy it again from your "
                        "local-AI settings, and check that your account may use a local AI."
                    ) from None
                trouble = f"it answered {error.code}"
            except urllib.error.URLError as error:  # no connection was made
                if not self._reached:
                    raise UserError(f"Cannot reach Botzone: {error.reason}. Check the address.") from None
                trouble = str(error.reason)
            except TimeoutError:  # no match had news
                self._reached = True
                continue
            except (OSError, HTTPException):
                trouble = "the connection was dropped"
            except NotationError as error:
                if not self._reached:
                    raise UserError(f"The address is not Botzone's local-AI gateway: {error}.") from None
                trouble = str(error)
            finally:
                self._reached = True
            if not pause:
                _log.warning("Asking Botzone again, since %s.", trouble)
            pause = min(LONGEST_PAUSE, 2 * pause + 0.1)
            time.sleep(pause)

    def _get(self, headers: dict[str, str]) -> str:
        request = urllib.request.Request(self._url, headers=headers)
        with self._opener.open(request, timeout=POLL_SECONDS) as reply:
            body: bytes = reply.read(SIZE_LIMIT)
        return body.decode("utf-8-sig", "replace")


def _read_news(body: str) -> News:
    first, *lines = [line.strip() for line in body.split("\n")]
    if not first:  # the wait ended with nothing to tell
        return News([], [])
    if not (counts := re.fullmatch(r"([0-9]{1,6}) +([0-9]{1,6})", first)):
        raise NotationError("its reply does not start with two counts")
    asked, ended = 2 * int(counts[1]), int(counts[2])
    if len(lines) < asked + ended:
        raise NotationError("its reply was cut short")
    return News(list(zip(lines[:asked:2], lines[1:asked:2], strict=True)), lines[asked : asked + ended])


def play_gateway(gateway: Gateway, new_match: Callable[[], Match], games: int | None) -> dict[str, Any]:
    """Play every match that the site offers, until `games` of them have ended or the user presses Ctrl-C."""
    matches: dict[str, Match | None] = {}  # None for one that we can no longer follow
    scores: list[float] = []
    answers: dict[str, str] = {}
    aborted = faults = 0
    _log.info("Waiting for matches. Start one on Botzone, and press Ctrl-C here to stop.")
    with contextlib.suppress(KeyboardInterrupt):
        while games is None or len(scores) + aborted < games:
            news, answers = gateway.poll(answers), {}
            for name, request in news.requests:
                try:
                    if not _MATCH_ID.fullmatch(name):
                        raise NotationError("That is not a match's id.")
                    if name not in matches:
                        matches[name] = new_match()
                    if match := matches[name]:
                        answers[name] = json.dumps(match.answer(read_json(request)), separators=(",", ":"))
                except UserError as error:
                    matches[name], faults = None, faults + 1
                    _log.warning("Leaving match %s unanswered. %s", quote(name), error)
            for result in news.results:
                name, score = _read_result(result)
                matches.pop(name, None)
                answers.pop(name, None)
                _log.info(
                    "Match %s %s.", quote(name), "was aborted" if score is None else f"scored {score:g}"
                )
                aborted += score is None
                scores += [] if score is None else [score]
    return {"finished": len(scores), "aborted": aborted, "faults": faults, "scores": scores}


def _read_result(line: str) -> tuple[str, float | None]:
    """A match's id and our score. A match that was aborted has no players, and so no score."""
    name, _, rest = line.partition(" ")
    try:
        seat, _players, *scores = rest.split()
        return name, float(scores[int(seat)])
    except (ValueError, IndexError):
        return name, None
