"""A language model picks among another agent's best moves, over the OpenAI-compatible chat API."""

import base64
import contextlib
import io
import json
import logging
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints
from movewise.core.chances import Reasons, considered
from movewise.core.errors import MovewiseError, UserError
from movewise.core.messages import Phrase
from movewise.core.notation import Position
from movewise.core.randomness import shuffle
from movewise.core.registry import find_game
from movewise.core.settings import Settings
from movewise.core.turn import Turn, owners_of
from movewise.interop.chat import Chat, ChatError

_ANSWER_FORM = 'Answer only with JSON: {"choice": n}'
_ENOUGH_FALLBACKS = 20  # to stop a run before its end, if they are most of its choices
_ORDER_GIVING = ("probability", "lookahead", "wins_in_search")  # these would give the agent's ranking away

_LLM_KEEPS_FAILING = Phrase(
    "llm_keeps_failing",
    "The language model failed in {failed} of {choices} choices, so the figures would not be its own. See"
    " docs/llm.md. The last failure was {last}.",
    "语言模型在 {choices} 次选择中失败了 {failed} 次，结果不能算它的。请看 "
    "docs/llm.md。最后一次失败：{last}。",
)
_LLM_NO_PICTURE = Phrase(
    "llm_no_picture",
    "{game} has no picture to send. Leave image=true out.",
    "{game} 没有可发送的图片。请去掉 image=true。",
)


class ChooserOptions(Settings):
    url: str = Field("http://127.0.0.1:8080/v1", description="The server's address, up to /chat/completions")
    model: str | None = Field(None, description="By default, the first that the server lists")
    base: str | None = Field(None, description="The agent that proposes; by default the game's readable one")
    top: int = Field(6, ge=1, le=50, description="How many of its best moves the model sees")
    shuffle: bool = Field(False, description="Hide the agent's order and scores")
    image: bool = Field(False, description="Also send a picture, for a vision model")
    timeout: float = Field(30, gt=0, le=3600, description="Seconds to wait for each answer")


@dataclass
class _Run:
    """How often the model has failed in one measurement."""

    choices: int = 0
    fallbacks: int = 0
    last_failure: ChatError | None = None

    def add(self, failure: ChatError | None) -> None:
        self.choices += 1
        if failure:
            self.fallbacks, self.last_failure = self.fallbacks + 1, failure
        if self.fallbacks >= _ENOUGH_FALLBACKS:
            self.check()

    def check(self) -> None:
        if 2 * self.fallbacks > self.choices:
            raise MovewiseError(
                _LLM_KEEPS_FAILING(failed=self.fallbacks, choices=self.choices, last=str(self.last_failure))
            )


class Chooser(Agent):
    """The model answers only with a number, so it cannot invent a move. A failure plays the agent's best."""

    batch = 1

    def __init__(self, base: Agent, options: ChooserOptions) -> None:
        super().__init__(base.game)
        self.unaided, self.base, self.options = base, base, options
        self.spec = find_game(base.game.name)
        self.notation = self.spec.notation(base.game)
        if options.image and not self.spec.picture:
            raise UserError(_LLM_NO_PICTURE(game=self.spec.name))
        blank = Image.new("RGB", (64, 64)) if options.image else None
        trial = _conversation(_ANSWER_FORM, "Choose 0 or 1.", blank)
        self.chat = Chat(options.url, options.model, options.timeout, trial)
        self.run: _Run | None = None  # set by `measuring`
        self._lock, self._seconds = threading.Lock(), 0.0
        self._ranks, self._faults = Counter[int](), Counter[str]()

    def score(self, turn: Turn) -> Floats:
        proposed, reasons = self.base.reasoned(turn)
        scores = proposed.copy()
        for i in np.flatnonzero(turn.counts > 1).tolist():
            one, own = turn.select(np.array([i])), slice(turn.offsets[i], turn.offsets[i + 1])
            scores[own] = self._with_choice_first(Position(one.views), one, proposed[own], reasons[own])
        return scores

    def explain(self, turn: Turn) -> Reasons:
        return _with_ranks(*self.base.reasoned(turn), turn.offsets)

    def consider(self, turn: Turn, position: Position) -> tuple[Floats, Reasons]:
        """One position gets one question, however many guessed views of it the turn has."""
        scores, reasons = considered(self.base, turn, position)
        chosen_first = self._with_choice_first(position, turn, scores, reasons)
        return chosen_first, _with_ranks(scores, reasons, turn.offsets[:2])

    def warm_up(self, turn: Turn) -> None:
        self.base.warm_up(turn)
        self.base.explain(turn)

    def statistics(self) -> dict[str, Any]:
        with self._lock:
            asked = self._ranks.total() + self._faults.total()
            return {
                "model": self.chat.model,
                "choices": asked,
                "chosen_by_rank": [self._ranks[rank] for rank in range(self.options.top)],
                "fallbacks": self._faults.total(),
                "fallback_causes": dict(self._faults),
                "seconds_per_choice": self._seconds / asked if asked else None,
            }

    def _with_choice_first(self, position: Position, turn: Turn, scores: Floats, reasons: Reasons) -> Floats:
        """The scores of one position's moves, with the model's choice raised above the others."""
        best, scores = np.argsort(-scores, kind="stable")[: self.options.top], scores.copy()
        if len(best) > 1 and (rank := self._choose(position, turn, scores, reasons, best)):
            scores[best[rank]] = scores[best[0]] + max(1.0, abs(scores[best[0]]) / 1000)
        return scores

    def _choose(self, position: Position, turn: Turn, scores: Floats, reasons: Reasons, best: Ints) -> int:
        """The rank that the model picks among the `best` moves, or 0 if it fails."""
        ranks = np.arange(len(best))
        if self.options.shuffle:
            shuffle(ranks, turn.keys[0])
        messages, start = self._messages(position, turn, scores, reasons, best[ranks]), time.perf_counter()
        try:
            rank, failure = int(ranks[self.chat.choose(messages, len(best))]), None
        except ChatError as error:
            rank, failure = 0, error
        with self._lock:
            self._seconds += time.perf_counter() - start
            if failure:
                if not self._faults[failure.cause]:
                    logging.getLogger("movewise").warning(
                        "The language model failed (%s). Its first candidate plays.", failure
                    )
                self._faults[failure.cause] += 1
            else:
                self._ranks[rank] += 1
            if self.run:
                self.run.add(failure)
        return rank

    def _messages(
        self, position: Position, turn: Turn, scores: Floats, reasons: Reasons, places: Ints
    ) -> list[Any]:
        hidden, prompt = self.options.shuffle, self.spec.prompt
        written = self.notation.write_position(turn.views[0])
        known = written if len(turn) == 1 else position.understood  # a guess must not pass for a fact
        lines = [f"{key}:{_readable(key, value)}" for key, value in known.items()] + ["", "Candidates:"]
        for number, place in enumerate(places.tolist()):
            facts = {
                key: value for key, value in reasons[place].items() if not (hidden and key in _ORDER_GIVING)
            }
            facts |= {} if hidden else {"score": float(scores[place])}
            text = re.sub(r"(\.\d\d)\d+(?![\de])", r"\1", json.dumps(facts))
            lines.append(f"{number}. {self.notation.write_move(int(turn.moves[place]))} {text}")
        picture = None
        if self.options.image and self.spec.picture:
            picture = self.spec.picture(self.game, written, {})
        instructions = [
            f"You play {self.spec.name}. Choose the best of the numbered candidate moves.",
            prompt.priorities,
            "They are in random order." if hidden else prompt.when_ordered,
            _ANSWER_FORM,
        ]
        return _conversation("\n".join(filter(None, instructions)), "\n".join(lines), picture)


@contextlib.contextmanager
def measuring(*agents: Agent | None) -> Iterator[None]:
    """Fail if a language model among `agents` gives fewer than half of its choices in this block.

    The figures of such a run would be those of the proposing agent, under the model's name.
    """
    runs = {agent: _Run() for agent in agents if isinstance(agent, Chooser)}
    for chooser, run in runs.items():
        chooser.run = run
    try:
        yield
    finally:
        for chooser in runs:
            chooser.run = None
    for run in runs.values():
        run.check()


def _with_ranks(scores: Floats, reasons: Reasons, offsets: Ints) -> Reasons:
    """Add the proposing agent's rank of each move. The top move's rank then tells what the model chose."""
    owners = owners_of(offsets)
    ranks = np.argsort(np.lexsort((-scores, owners))) - offsets[owners]
    return [{"rank": rank, **why} for rank, why in zip(ranks.tolist(), reasons, strict=True)]


def _conversation(instructions: str, question: str, picture: Image.Image | None) -> list[Any]:
    content: Any = question
    if picture:
        picture.save(png := io.BytesIO(), "PNG")
        address = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        content = [{"type": "text", "text": question}, {"type": "image_url", "image_url": {"url": address}}]
    return [{"role": "system", "content": instructions}, {"role": "user", "content": content}]


def _readable(key: str, value: Any) -> str:
    """A board gets a line for each row."""
    return "".join(f"\n{row}" for row in value) if key == "board" else f" {json.dumps(value)}"
