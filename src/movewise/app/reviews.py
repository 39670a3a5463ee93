"""A finished game, move by move, beside what an agent would have played."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from movewise.api.positions import advice
from movewise.app.scenes import outlined, scene
from movewise.arena.moments import played_game
from movewise.arena.records import AnyRecord
from movewise.core.agent import Agent, checked_scores
from movewise.core.arrays import States
from movewise.core.game import Game
from movewise.core.registry import find_game
from movewise.core.turn import best_places


@dataclass(frozen=True)
class Review:
    game: Game[Any]
    states: States  # before each move, and at the end
    moves: list[int]
    players: list[str]
    seat: int

    @classmethod
    def of_record(cls, record: AnyRecord) -> "Review":
        played = played_game(record)
        return cls(played.game, played.states, list(played.moves), list(played.players), played.seen[0])

    def describe(self) -> dict[str, Any]:
        notation = find_game(self.game.name).notation(self.game)
        return {
            "game": self.game.name,
            "rules": self.game.rules.model_dump(),
            "players": self.players,
            "seat": self.seat,
            "moves": [notation.write_move(move) for move in self.moves],
            "movers": self.states["seat"][:-1].tolist(),
        }

    def marks(self, agent: Agent, first: int, count: int) -> list[str | None]:
        """For some moves: the agent's own, where the one played differs by more than suits or a tie."""
        notation, rows = (
            find_game(self.game.name).notation(self.game),
            np.arange(len(self.moves))[first : first + count],
        )
        turn = self.game.turn(self.states, rows, rows.astype(np.uint64))
        scores, marks = checked_scores(agent, turn) if len(rows) else np.zeros(0, np.float32), []
        for i, best in enumerate(best_places(scores, turn.offsets)):
            own = slice(turn.offsets[i], turn.offsets[i + 1])
            equals = {
                _move_class(notation.write_move(move))
                for move in turn.moves[own][scores[own] == scores[best]].tolist()
            }
            agrees = _move_class(notation.write_move(self.moves[rows[i]])) in equals
            marks.append(None if agrees else notation.write_move(int(turn.moves[best])))
        return marks

    def moment(self, agent: Agent, ply: int) -> dict[str, Any]:
        """The scene before move `ply`, with the agent's best moves there."""
        ply, notation = min(ply, len(self.moves)), find_game(self.game.name).notation(self.game)
        shown = scene(
            self.game,
            self.states[max(ply - 1, 0) : ply + 1],
            self.moves[ply - 1] if ply else None,
            self.seat,
            True,
        )
        if ply == len(self.moves):
            return {"ply": ply, "scene": shown, "advice": None}
        views = self.game.turn(self.states, np.array([ply])).views
        answer = advice(notation, agent, views, np.array([ply], np.uint64))
        return {
            "ply": ply,
            "scene": shown,
            "advice": {**answer, "moves": outlined(self.game, views, answer["moves"][:5])},
        }


def _move_class(move: str) -> tuple[str, ...]:
    """A move without its Guandan suits."""
    declared, _, cards = move.partition(": ")
    return declared, *(card[1:] for card in cards.split())
