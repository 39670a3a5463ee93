"""What each move of a game cost, beside the move that an agent finds best."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from movewise.api.agents import AgentLike, agent_name, load_agent
from movewise.arena.moments import played_game
from movewise.arena.records import read_record, record_of
from movewise.core.agent import Agent, checked_scores
from movewise.core.arrays import Ints
from movewise.core.chances import forecaster_of, judge
from movewise.core.errors import UserError
from movewise.core.grades import BY_CHANCE, grading_of
from movewise.core.messages import Phrase
from movewise.core.played import PlayedGame
from movewise.core.randomness import draw_many, stream_key
from movewise.core.registry import find_game

Row = dict[str, Any]

_MOVES_AT_ONCE = 16  # few, so that a progress bar moves under a slow search
_LARGEST = 1e30  # of a score, since JSON has no infinity
_NO_SUCH_SEAT = Phrase(
    "seat_not_reviewable",
    "Seat {seat} cannot be reviewed. The seats whose play is known are: {seats}.",
    "无法复盘座位 {seat}。可以复盘的座位有：{seats}。",
)
_NEGATIVE_WORST = Phrase(
    "negative_worst", "`worst` must be 0 or more, not {count}.", "`worst` 应为 0 或更大的数，而不是 {count}。"
)


def review(
    file: str | Path | Mapping[str, Any],
    number: int = 1,
    *,
    agent: AgentLike = "best",
    seat: int | None = None,
    worst: int = 5,
    seed: int = 0,
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Each move of a game with its `loss`, each seat's total, and the `worst` moves.

    The game is number `number` of a file, counted from 1. A mapping is itself a record or a typed game.
    """
    if worst < 0:
        raise UserError(_NEGATIVE_WORST(count=worst))
    played = played_game(record_of(file) if isinstance(file, Mapping) else read_record(Path(file), number))
    reviewer, rows = Reviewer(played, load_agent(played.game, agent), seat, seed), list[Row]()
    while len(rows) < len(played.moves):
        rows += reviewer.rows(len(rows), _MOVES_AT_ONCE)
        if on_progress:
            on_progress(len(rows), len(played.moves))
    return {
        "game": played.game.name,
        "rules": played.game.rules.model_dump(),
        "players": list(played.players),
        "agent": agent_name(agent),
        "unit": reviewer.unit,
        "moves": rows,
        **reviewer.summary(rows, worst),
        "winners": played.winners(),
        "assumptions": [assumption.to_json() for assumption in played.assumptions],
    }


def check_seat(played: PlayedGame, seat: int | None) -> None:
    if seat not in (None, *played.seen):
        raise UserError(_NO_SUCH_SEAT(seat=seat, seats=", ".join(map(str, played.seen))))


class Reviewer:
    """Judges each move from what its player could see, and never from the hidden cards or the result."""

    def __init__(self, played: PlayedGame, agent: Agent, seat: int | None = None, seed: int = 0) -> None:
        check_seat(played, seat)
        self.played, self.agent = played, agent
        self.keys = draw_many(stream_key(seed, "review"), 0, len(played.moves))
        self.seats = played.seen if seat is None else [seat]
        self.notation = find_game(played.game.name).notation(played.game)
        self.forecaster = forecaster_of(agent)
        self.grading = BY_CHANCE if self.forecaster else grading_of(agent)
        self.unit = self.grading.unit
        self._measure = "win_chance" if self.forecaster else "score"

    def rows(self, first: int, count: int) -> list[Row]:
        """A row for each of `count` moves, from the place `first` on. A move that is not judged has nulls."""
        plies = np.arange(first, min(first + count, len(self.played.moves)))
        movers = self.played.states["seat"][plies].astype(np.int64)
        unjudged = dict.fromkeys(("best", "loss", "grade", self._measure, f"best_{self._measure}"))
        judged = np.isin(movers, self.seats) & ~np.isin(plies, list(self.played.odd))
        verdicts = self._verdicts(plies[judged]) if judged.any() else {}
        rows = [
            {"number": ply + 1, "seat": seat, "move": self.played.texts[ply], **verdicts.get(ply, unjudged)}
            for ply, seat in zip(plies.tolist(), movers.tolist(), strict=True)
        ]
        if self.forecaster:
            self._add_chances(rows, plies, movers)
        return rows

    def summary(self, rows: Sequence[Row], worst: int = 5) -> dict[str, Any]:
        """Each reviewed seat's totals, and the moves that lost the most."""
        totals = []
        for seat in self.seats:
            own = [row for row in rows if row["seat"] == seat and row["grade"] not in (None, "forced")]
            loss = sum(row["loss"] for row in own)
            totals.append(
                {
                    "seat": seat,
                    "player": self.played.players[seat],
                    "decisions": len(own),
                    "loss": round(float(loss), 4),
                    "mean_loss": round(loss / len(own), 4) if own else None,
                    "grades": dict(Counter(row["grade"] for row in own)),
                }
            )
        costly = sorted((row for row in rows if row["loss"]), key=lambda row: -row["loss"])
        return {"seats": totals, "worst": costly[:worst]}

    def _verdicts(self, plies: Ints) -> dict[int, Row]:
        turn = self.played.turn(plies)
        turn.keys = self.keys[plies]
        if self.forecaster:
            scores, _, chances = judge(self.agent, turn)
            assert chances
            worth, ceilings = chances.moves, chances.position
        else:
            scores = worth = checked_scores(self.agent, turn).clip(-_LARGEST, _LARGEST)
            ceilings = np.maximum.reduceat(worth, turn.offsets[:-1])
        verdicts = {}
        for row, ply in enumerate(plies.tolist()):
            places = np.arange(turn.offsets[row], turn.offsets[row + 1])
            for own in places[turn.moves[places] == self.played.moves[ply]]:
                good = places[worth[places] >= ceilings[row]]
                best = good[scores[good].argmax()]
                got = round(float(worth[own]), 4)
                # A bid is chosen for its points, so another may win more often. That one loses nothing.
                most = max(got, round(float(worth[best]), 4))
                loss = round(most - got, 4)
                verdicts[ply] = {
                    "best": self.notation.write_move(int(turn.moves[best]))
                    if loss
                    else self.played.texts[ply],
                    "loss": loss,
                    "grade": self.grading.grade(loss, most) if len(places) > 1 else "forced",
                    self._measure: got,
                    f"best_{self._measure}": most,
                }
        return verdicts

    def _add_chances(self, rows: list[Row], plies: Ints, movers: Ints) -> None:
        """For a graph: each reviewed seat's chance just before each move, from its own view."""
        assert self.forecaster
        for row in rows:
            row["chances"] = [None] * self.played.game.seats
            row["chances"][row["seat"]] = row["best_win_chance"]
        for seat in self.seats:
            if len(waits := np.flatnonzero(movers != seat)):
                views = self.played.views(plies[waits], np.full(len(waits), seat))
                for place, chance in zip(waits, self.forecaster.waiting(views, movers[waits]), strict=True):
                    rows[place]["chances"][seat] = round(float(chance), 4)
