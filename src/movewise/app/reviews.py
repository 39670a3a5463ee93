"""A finished game as the Review page shows it: its positions, and what each move cost."""

import threading
import time
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from movewise.api.advice import advice
from movewise.api.reviews import Reviewer, Row, check_seat
from movewise.app.scenes import scene_of
from movewise.app.table import HUMAN
from movewise.core.agent import Agent, checked_scores
from movewise.core.arrays import Views
from movewise.core.grades import grading_of
from movewise.core.notation import Position
from movewise.core.played import PlayedGame
from movewise.core.scene import Json, Past
from movewise.core.turn import Turn, best_places

_JUDGING_SECONDS = 0.4  # of one request, so that the page can draw the graph as it grows
_MOST_ROWS = 2000  # of one answer


class Review:
    """`seat` is the one shown first. `details` are those of the moves, if they were played at a table."""

    def __init__(self, played: PlayedGame, seat: int | None = None, details: Sequence[str] = ()) -> None:
        self.played, self.game, self.details = played, played.game, details
        humans = [own for own in played.seen if HUMAN in played.players[own]]
        self.seat = [*humans, *played.seen][0] if seat is None else seat
        self.scene, self._lock = scene_of(played.game), threading.Lock()
        self._judged = WeakKeyDictionary[Agent, dict[int, list[Row]]]()  # the rows so far, by seat

    def describe(self) -> Json:
        played = self.played
        return {
            "game": self.game.name,
            "rules": self.game.rules.model_dump(),
            "players": played.players,
            "seat": self.seat,
            "seen": played.seen,
            "moves": played.texts,
            "movers": played.states["seat"][:-1].tolist(),
            "winners": played.winners(),
            "retryable": not played.known_views,
            "assumptions": [assumption.to_json() for assumption in played.assumptions],
        }

    def seat_or_own(self, seat: int | None) -> int:
        check_seat(self.played, seat)
        return self.seat if seat is None else seat

    def costs(self, agent: Agent, seat: int, first: int) -> Json:
        """Some rows of `movewise review` from `first` on, and the summary of all rows up to their end."""
        reviewer, wanted = Reviewer(self.played, agent, seat), min(first + _MOST_ROWS, len(self.played.moves))
        with self._lock:
            rows = self._judged.setdefault(agent, {}).setdefault(seat, [])
            deadline, count = time.perf_counter() + _JUDGING_SECONDS, 2
            while len(rows) < wanted and (len(rows) <= first or time.perf_counter() < deadline):
                rows += reviewer.rows(len(rows), count)
                count = min(2 * count, _MOST_ROWS)
            rows = rows[:wanted]
        return {"unit": reviewer.unit, "rows": rows[first:], **reviewer.summary(rows)}

    def position(self, ply: int, seat: int, better: str | None = None) -> Json:
        """The game before move `ply`. Its `moves` are a `better` one, if any, and the one played."""
        played = self.played
        ply = min(ply, len(played.moves))
        mover, ended = int(played.states["seat"][ply]), ply == len(played.moves)
        if played.known_views:  # a typed game, whose states lack the hands that were never seen
            sketch = self.scene.sketch(Position(self._view(ply, seat), mover=mover))
            return {"ply": ply, "sketch": sketch and sketch | ({"mover": None} if ended else {})}
        past = Past(played.states[: ply + 1], played.moves[:ply], self.details[:ply])
        shown: Json = {"ply": ply, "scene": self.scene.show(past, seat, True), "moves": []}
        if not ended:
            views, notation = self._view(ply, mover), self.scene.notation
            legal, asked = self.game.all_legal(views)[0], dict.fromkeys([better, played.texts[ply]])
            texts = [text for text in asked if text and notation.read_move(text) in legal]
            shown["moves"] = [self.scene.outline(views, {"move": text}) for text in texts]
        return shown

    def moment(self, agent: Agent, ply: int, seat: int) -> Json:
        """The position before move `ply`, with the agent's best moves there."""
        shown = self.position(ply, seat)
        ply, mover = shown["ply"], int(self.played.states["seat"][shown["ply"]])
        if ply == len(self.played.moves) or mover not in self.played.seen:
            return {**shown, "advice": None}
        views, keys = self._view(ply, mover), Reviewer(self.played, agent).keys[ply : ply + 1]
        answer = advice(self.scene.notation, agent, views, keys)
        moves = [self.scene.outline(views, move) for move in answer["moves"][:5]]
        return {**shown, "advice": {**answer, "moves": moves, "unit": grading_of(agent).unit}}

    def marks(self, agent: Agent, first: int, count: int) -> list[str | None]:
        """For some moves: the agent's own, where the one played differs by more than suits or a tie."""
        played, write = self.played, self.scene.notation.write_move
        plies = np.arange(len(played.moves))[first : first + count]
        marks: dict[int, str | None] = dict.fromkeys(plies.tolist())
        if len(plies := plies[np.isin(played.states["seat"][plies], played.seen)]):
            views = played.views(plies, played.states["seat"][plies].astype(np.int64))
            turn = Turn(views, *self.game.legal(views), plies.astype(np.uint64), self.game)
            scores = checked_scores(agent, turn)
            for i, best in enumerate(best_places(scores, turn.offsets)):
                own = slice(turn.offsets[i], turn.offsets[i + 1])
                equals = {
                    _move_class(write(m)) for m in turn.moves[own][scores[own] == scores[best]].tolist()
                }
                if _move_class(write(played.moves[plies[i]])) not in equals:
                    marks[int(plies[i])] = write(int(turn.moves[best]))
        return list(marks.values())

    def _view(self, ply: int, seat: int) -> Views:
        return self.played.views(np.array([ply]), np.array([seat]))


def _move_class(move: str) -> tuple[str, ...]:
    """A move without the suits of its cards, where it has any."""
    declared, _, cards = move.partition(": ")
    return declared, *(card[1:] for card in cards.split())
