"""What the app needs of a game. This default, of text and buttons, plays any game."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple

import numpy as np

from movewise.core.arrays import Array, States, Views
from movewise.core.notation import Notation, Position, SomeGame
from movewise.core.playthrough import Playthrough
from movewise.core.refusals import ILLEGAL, RefusedError, refuse_cards

Json = dict[str, Any]
_RECENT_MOVES = 8


class Past(NamedTuple):
    """A game up to some moment, or only its last part. `moves[-1]` led from `states[-2]` to `states[-1]`."""

    states: States
    moves: Sequence[int] = ()
    details: Sequence[str] = ()  # of the last moves; see `Playthrough`


class Outcome(NamedTuple):
    """How a game ended for one seat."""

    won: bool | None  # None in a game that has no winner
    score: float


class Scene(Generic[SomeGame]):
    """A game names its subclass as `GameSpec.scene`. docs/scenes.md describes both halves of a scene."""

    #: The folder with the browser's half: `scene.js` and `scene.css`. It draws what `show` returns.
    static: ClassVar[Path | None] = None
    playthrough: ClassVar[type[Playthrough]] = Playthrough

    def __init__(self, notation: Notation[SomeGame]) -> None:
        self.notation, self.game = notation, notation.game

    def show(self, past: Past, seat: int, revealed: bool) -> Json:
        """The last state as JSON values. Unless it is `revealed`, they hold only what `seat` may know.

        This default takes all moves to be public.
        """
        state, moves = past.states[-1], past.moves[-_RECENT_MOVES:]
        movers = past.states["seat"][-1 - len(moves) : -1].tolist()
        mover = None if state["status"] else int(state["seat"])
        legal = self.game.all_legal(self.view_of(past.states, seat))[0].tolist() if mover == seat else []
        seen = None if revealed else self.notation.write_position(self.view_of(past.states, seat)[0])
        return {
            "text": self.notation.draw(state) if revealed else None,
            "position": seen,
            "mover": mover,
            "recent": [[who, self.notation.write_move(m)] for who, m in zip(movers, moves, strict=True)],
            "legal": [self.notation.write_move(move) for move in legal],
            "result": self.outcome(past.states, seat)._asdict() if state["status"] else None,
        }

    def view_of(self, states: States, seat: int) -> Views:
        """What a seat knows of the last state, whether or not it is to move."""
        state = states[-1:].copy()
        state["seat"] = seat
        return self.game.views(state, np.zeros(1, np.int64))

    def outcome(self, states: States, seat: int) -> Outcome:
        """By default the game's measure `win`, and the first of its measures that is not a share."""
        measures = self.game.measure(states[-1:], np.arange(self.game.seats)[None] == seat)
        scores = [float(measure.values[0]) for measure in measures.values() if measure.kind != "share"]
        won = bool(measures["win"].values[0]) if "win" in measures else None
        return Outcome(won, scores[0] if scores else float(bool(won)))

    def settled(self, states: States) -> int:
        """How many of the first moves cannot be undone, because hidden things were shown after them."""
        return 0

    def outline(self, views: Views, move: Json) -> Json:
        """An advised move, with whatever the browser needs to draw it on the board."""
        return move

    def sketch(self, position: Position) -> Json | None:
        """A position that a user gave, in the form of `show` or of `card_sketch`. None lists its keys."""
        return None

    def readings(self, views: Views, cards: list[str]) -> list[int]:
        """In a card game, every move that the chosen cards could be, legal or not. No cards is a pass."""
        raise RefusedError(ILLEGAL())

    def read_cards(self, views: Views, cards: list[str]) -> int:
        """The one legal move that the chosen cards make."""
        readings, legal = self.readings(views, cards), self.game.all_legal(views)[0]
        fitting = [move for move in readings if move in legal]
        if len(fitting) != 1:
            raise refuse_cards(cards, readings, [self.notation.write_move(move) for move in fitting])
        return fitting[0]


def card_scene(seats: list[Json], states: States, seat: int, revealed: bool) -> Json:
    """The seats of a card game, each with its count of cards `left`. Hidden hands are left out."""
    return {
        "seats": [
            {**place, "left": len(place["hand"]), **({} if revealed or number == seat else {"hand": None})}
            for number, place in enumerate(seats)
        ],
        "mover": None if states["status"][-1] else int(states["seat"][-1]),
    }


def card_sketch(
    position: Position, cards_of: Callable[[Array], list[str]], ranks: Sequence[str], beat: str | None
) -> Json:
    """What a card player knows of the table. What the position leaves open is None, and never a guess."""
    view, known = position.views[0], position.knowledge
    public, own = view["public"], int(view["seat"])
    fewest, most = (known.fewest, known.most) if known else (public["left"],) * 2
    leaders = known.leaders if known else (int(public["top_seat"]),)
    seats = [
        {"left": low if low == high else None, "hand": None}
        for low, high in zip(fewest.tolist(), most.tolist(), strict=True)
    ]
    seats[own]["hand"] = cards_of(view["hand"])
    if known and "others" in position.understood:
        for seat in {*range(len(seats))} - {own}:
            seats[seat]["hand"] = cards_of(known.held[seat])
    return {
        "seats": seats,
        "seat": own,
        "mover": own if position.mover is None else position.mover,
        "beat": beat,
        "by": leaders[0] if beat and len(leaders) == 1 else None,
        "unseen": position.unseen and [[rank, position.unseen.get(rank, 0)] for rank in ranks[::-1]],
    }
