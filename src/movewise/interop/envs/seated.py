"""A batch of games in which the user takes one seat, and agents play the others."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from movewise.core.agent import Agent, choose
from movewise.core.arrays import Bools, Floats, Ints, Keys
from movewise.core.errors import UserError, quote
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.core.randomness import draw
from movewise.interop.envs.batch import ILLEGAL_REWARD, Batch

# Draws of a game's key, far from those that deal.
_SEAT_DRAW, _AGENTS_DRAW, _REDEAL_DRAW = range(1 << 60, (1 << 60) + 3)
_MOST_REDEALS = 100

_NO_SUCH_SEAT = Phrase(
    "env_no_such_seat",
    "seat must be from 0 to {last}, or None for a new one in each game, not {seat}.",
    "seat 应为 0 到 {last}，或者用 None 表示每局随机，不能是 {seat}。",
)
_SEAT_NEVER_MOVES = Phrase(
    "env_seat_never_moves",
    "The game keeps ending before that seat has a move. Take another seat.",
    "对局总是在轮到这个座位之前就结束了。请换一个座位。",
)


class SeatedBatch(Batch):
    """After a restart or a step, each game is over or waits for the user. Set the agents first."""

    opponent: Agent
    partner: Agent

    def __init__(
        self,
        game: str,
        size: int,
        render_mode: str | None,
        illegal: str,
        rules: Mapping[str, Any],
        seat: object,
    ) -> None:
        super().__init__(game, size, render_mode, illegal, rules)
        if seat is not None and not (isinstance(seat, int | np.integer) and 0 <= seat < self.game.seats):
            raise UserError(_NO_SUCH_SEAT(last=self.game.seats - 1, seat=quote(seat)))
        self.fixed_seat = seat
        self._keys = np.zeros(size, np.uint64)  # for the agents' own random choices

    def restart(self, rows: Ints, keys: Keys) -> None:
        """A game that ends before the user's first move is dealt again."""
        for _ in range(_MOST_REDEALS):
            super().restart(rows, keys)
            drawn = _draws(keys, _SEAT_DRAW) % np.uint64(self.game.seats)
            self.seats[rows] = drawn if self.fixed_seat is None else self.fixed_seat
            self._keys[rows] = _draws(keys, _AGENTS_DRAW)
            self._play_others(rows)
            over = self.states["status"][rows] != 0
            if not over.any():
                return
            rows, keys = rows[over], _draws(keys[over], _REDEAL_DRAW)
        raise UserError(_SEAT_NEVER_MOVES())

    def step(self, actions: object) -> tuple[Floats, Bools]:
        """The rewards have one column: all that the user's seat gained up to its next move."""
        rewards, illegal = super().step(actions)
        own = (rewards + self._play_others(self.rows))[self.rows, self.seats]
        if self.illegal == "end":
            own[illegal] = ILLEGAL_REWARD
        return own[:, None], illegal

    def _play_others(self, rows: Ints) -> Floats:
        states, rewards = self.states, np.zeros((len(self.rows), self.game.seats), np.float32)
        while len(rows := rows[(states["status"][rows] == 0) & (states["seat"][rows] != self.seats[rows])]):
            teams, places = self.game.teams(states.take(rows)), np.arange(len(rows))
            allied = teams[places, states["seat"][rows]] == teams[places, self.seats[rows]]
            self._keys[rows] = _draws(self._keys[rows], _AGENTS_DRAW)
            for agent, own in ((self.partner, rows[allied]), (self.opponent, rows[~allied])):
                for first in range(0, len(own), agent.batch):
                    some = own[first : first + agent.batch]
                    moves = choose(agent, self.game.turn(states, some, self._keys[some]))
                    rewards[some] += self.game.apply(states, some, moves)
        over = states["status"] != 0
        states["seat"][over] = self.seats[over]  # so that the last observation is the user's own
        self._turn = None
        return rewards


@kernel
def _draws(keys: Keys, counter: int) -> Keys:
    drawn = np.empty(len(keys), np.uint64)
    for i in range(len(keys)):
        drawn[i] = draw(keys[i], counter)
    return drawn
