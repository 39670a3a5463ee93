"""A language model picks among another agent's best moves, over the OpenAI-compatible chat API."""

import base64
import io
import json
import logging
import os
import re
import threading
import time
from collections import Counter
from typing import Any

import numpy as np
from pydantic import Field

from movewise.core.addresses import is_loopback, split_http
from movewise.core.agent import Agent, checked_scores
from movewise.core.arrays import Floats, Ints
from movewise.core.errors import UserError
from movewise.core.extras import require
from movewise.core.randomness import shuffle
from movewise.core.registry import find_game
from movewise.core.settings import Settings
from movewise.core.turn import Turn

KEY_VARIABLE = "OPENAI_API_KEY"
_ANSWER = re.compile(r'\{\s*"choice"\s*:\s*"?([0-9]{1,4})"?\s*\}')
_ORDER_GIVING = ("probability", "lookahead", "wins_in_search")  # these would give the agent's ranking away


class ChooserOptions(Settings):
    url: str = Field("http://127.0.0.1:8080/v1", description="The server's address, up to /chat/completions")
    model: str | None = Field(None, description="By default, the first that the server lists")
    base: str | None = Field(None, description="The agent that proposes; by default the game's readable one")
    top: int = Field(6, ge=1, le=50, description="How many of its best moves the model sees")
    shuffle: bool = Field(False, description="Hide the agent's order and scores")
    image: bool = Field(False, description="Also send a picture, for a vision model")
    timeout: float = Field(30, gt=0, le=3600, description="Seconds to wait for each answer")


class Chooser(Agent):
    """The model answers only with a number, so it cannot invent a move. A failure plays the agent's best."""

    batch = 1

    def __init__(self, base: Agent, options: ChooserOptions) -> None:
        super().__init__(base.game)
        self.unaided, self.base, self.options = base, base, options
        self.spec = find_game(base.game.name)
        self.notation = self.spec.notation(base.game)
        self.client, self.model = _connect(options)
        self._lock, self._seconds = threading.Lock(), 0.0
        self._ranks, self._faults = Counter[int](), Counter[str]()

    def score(self, turn: Turn) -> Floats:
        scores = checked_scores(self.base, turn).copy()
        for i in np.flatnonzero(turn.counts > 1).tolist():
            own = scores[turn.offsets[i] : turn.offsets[i + 1]]
            best = np.argsort(-own, kind="stable")[: self.options.top]
            if len(best) > 1 and (rank := self._choose(turn.select(np.array([i])), own, best)):
                own[best[rank]] = own[best[0]] + max(1.0, abs(own[best[0]]) / 1000)
        return scores

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        """Each move's rank is the proposing agent's, so the first move's rank tells what the model chose."""
        order = np.lexsort((-checked_scores(self.base, turn), turn.owners))
        ranks = (np.argsort(order) - turn.offsets[turn.owners]).tolist()
        return [{"rank": rank, **why} for rank, why in zip(ranks, self.base.explain(turn), strict=True)]

    def warm_up(self, turn: Turn) -> None:
        self.base.warm_up(turn)
        self.base.explain(turn)

    def statistics(self) -> dict[str, Any]:
        with self._lock:
            asked = self._ranks.total() + self._faults.total()
            return {
                "model": self.model,
                "choices": asked,
                "chosen_by_rank": [self._ranks[rank] for rank in range(self.options.top)],
                "fallbacks": self._faults.total(),
                "fallback_causes": dict(self._faults),
                "seconds_per_choice": self._seconds / asked if asked else None,
            }

    def _choose(self, turn: Turn, scores: Floats, best: Ints) -> int:
        """The rank that the model picks in a turn of one game, or 0 if it fails."""
        ranks = np.arange(len(best))
        if self.options.shuffle:
            shuffle(ranks, turn.keys[0])
        messages, start = self._messages(turn, scores, best[ranks]), time.perf_counter()
        answer = self._ask(messages, len(best))
        with self._lock:
            self._seconds += time.perf_counter() - start
            if isinstance(answer, int):
                self._ranks[int(ranks[answer])] += 1
                return int(ranks[answer])
            if not self._faults[answer]:
                logging.getLogger("movewise").warning(
                    "The language model failed (%s). Its first candidate plays.", answer
                )
            self._faults[answer] += 1
        return 0

    def _messages(self, turn: Turn, scores: Floats, places: Ints) -> list[Any]:
        hidden, prompt = self.options.shuffle, self.spec.prompt
        position, reasons = self.notation.write_position(turn.views[0]), self.base.explain(turn)
        lines = [f"{key}:{_readable(key, value)}" for key, value in position.items()] + ["", "Candidates:"]
        for number, place in enumerate(places.tolist()):
            facts = {
                key: value for key, value in reasons[place].items() if not (hidden and key in _ORDER_GIVING)
            }
            facts |= {} if hidden else {"score": float(scores[place])}
            text = re.sub(r"(\.\d\d)\d+(?![\de])", r"\1", json.dumps(facts))
            lines.append(f"{number}. {self.notation.write_move(int(turn.moves[place]))} {text}")
        content: Any = "\n".join(lines)
        if self.options.image:
            if not self.spec.picture:
                raise UserError(f"{self.spec.name} has no picture to send. Leave image=true out.")
            self.spec.picture(self.game, position, {}).save(png := io.BytesIO(), "PNG")
            address = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
            content = [
                {"type": "text", "text": content},
                {"type": "image_url", "image_url": {"url": address}},
            ]
        instructions = [
            f"You play {self.spec.name}. Choose the best of the numbered candidate moves.",
            prompt.priorities,
            "They are in random order." if hidden else prompt.when_ordered,
            'Answer only with JSON: {"choice": n}',
        ]
        return [
            {"role": "system", "content": "\n".join(filter(None, instructions))},
            {"role": "user", "content": content},
        ]

    def _ask(self, messages: list[Any], count: int) -> int | str:
        """The choice, or what went wrong. A server's words are never kept: they may quote the key."""
        import openai

        schema = {
            "type": "object",
            "properties": {"choice": {"type": "integer", "enum": list(range(count))}},
            "required": ["choice"],
            "additionalProperties": False,
        }
        try:
            reply = self.client.chat.completions.create(
                model=self.model,
                messages=messages,
                temperature=0,
                max_tokens=64,
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "move", "strict": True, "schema": schema},
                },
            )
            found = _ANSWER.findall(reply.choices[0].message.content)
        except openai.APITimeoutError:
            return "timeout"
        except openai.APIStatusError as error:
            return f"HTTP {error.status_code}"
        except openai.APIConnectionError:
            return "no connection"
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            return "bad answer"
        return "bad answer" if not found else int(found[-1]) if int(found[-1]) < count else "out of range"


def _readable(key: str, value: Any) -> str:
    """A board gets a line for each row."""
    return "".join(f"\n{row}" for row in value) if key == "board" else f" {json.dumps(value)}"


def _connect(options: ChooserOptions) -> tuple[Any, str]:
    """A client of a server that answers, and the name of the model to ask for."""
    require("llm", "openai")
    import openai

    url, local = _address(options.url)
    key = os.environ.get(KEY_VARIABLE, "").strip() or "none"
    if not (key.isascii() and key.isprintable()):
        raise UserError(f"{KEY_VARIABLE} holds a character that no key has. Copy the key again.")
    http = openai.DefaultHttpxClient(trust_env=not local)  # a system proxy cannot reach this machine's server
    client = openai.OpenAI(
        base_url=url, api_key=key, timeout=options.timeout, max_retries=0, http_client=http
    )
    try:
        listed = [str(model.id) for model in client.models.list().data]
    except (openai.AuthenticationError, openai.PermissionDeniedError):
        raise UserError(f"The server at {url} refused the key. Put a valid one in {KEY_VARIABLE}.") from None
    except openai.APIConnectionError:
        raise UserError(
            f"No language model answers at {url}. Start a server, or give llm:url=ADDRESS. See docs/llm.md."
        ) from None
    except (openai.OpenAIError, AttributeError, TypeError, ValueError):  # it is there, but lists nothing
        listed = []
    if not (options.model or listed):
        raise UserError(
            f"The server at {url} lists no model. Check the address, or name one with model=NAME."
        )
    return client, options.model or listed[0]


def _address(text: str) -> tuple[str, bool]:
    """The API's base address, from any of the forms that servers print; and whether it is on this machine."""
    if not (parts := split_http(text)) or parts.query:
        raise UserError(
            f"Give url as http://HOST:PORT/v1, and any key in {KEY_VARIABLE}, not in the address."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}", is_loopback(parts.hostname)
