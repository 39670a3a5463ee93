"""One Botzone match as one seat sees it. Each game's module follows the requests and writes the answers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError

from movewise.core.agent import Agent, checked_scores
from movewise.core.arrays import Views
from movewise.core.errors import IllegalError, NotationError, quote
from movewise.core.randomness import stream_key
from movewise.core.turn import Turn

Form = TypeVar("Form")


class Match(ABC):
    """Call `hear` with each request, and then `note` with the answer that was given to it."""

    def __init__(self, agent: Agent, seed: int) -> None:
        self.agent, self.seed = agent, seed

    @abstractmethod
    def hear(self, request: object) -> None:
        """Take in the judge's newest request."""

    @abstractmethod
    def decide(self) -> Any:
        """The answer to the newest request, as a JSON value that the judge accepts."""

    @abstractmethod
    def note(self, response: object) -> None:
        """Take in our own answer."""

    @abstractmethod
    def warm_up(self) -> None:
        """Play an opening of our own making, so that nothing is compiled while the judge's clock runs."""

    def answer(self, request: object) -> Any:
        self.hear(request)
        response = self.decide()
        self.note(response)
        return response

    def ranked_moves(self, views: Views) -> list[int]:
        """Our legal moves, best first. The same position always gives the same order."""
        moves, offsets = self.agent.game.legal(views[:1])
        if len(moves) > 1:
            keys = np.array([stream_key(self.seed, "bot", views[:1].tobytes())])
            scores = checked_scores(self.agent, Turn(views[:1], moves, offsets, keys))
            moves = moves[np.argsort(-scores, kind="stable")]
        return list(moves.tolist())


def checked(form: TypeAdapter[Form], value: object, what: str) -> Form:
    """A JSON value as `form`, or one message about the first thing that is wrong with it."""
    try:
        return form.validate_python(value)
    except ValidationError as error:
        fault = error.errors()[0]
        place = f"`{'.'.join(map(str, fault['loc']))}`" if fault["loc"] else "its form"
        raise NotationError(f"{what}, {quote(value)}, is wrong in {place}: {fault['msg']}.") from None


def check_distinct(cards: Iterable[int]) -> None:
    """Botzone numbers each card of the pack, so a number cannot be in two places."""
    for card, count in Counter(cards).items():
        if count > 1:
            raise IllegalError(f"Card {card} is held or played twice.")
