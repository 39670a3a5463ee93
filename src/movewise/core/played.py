"""A game that has been played, held whole in memory so that it can be looked at move by move."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from movewise.core.arrays import Floats, Ints, States, Views
from movewise.core.chances import seat_views
from movewise.core.game import Game
from movewise.core.messages import Message
from movewise.core.registry import find_game
from movewise.core.turn import Turn, keyless, owners_of


@dataclass(frozen=True)
class PlayedGame:
    """Only a game that a person typed in needs the fields after `players`."""

    game: Game[Any]
    states: States  # before each move, and after the last; a hand that was never seen is empty
    moves: Sequence[int]
    players: Sequence[str]
    known_views: Mapping[int, Views] = field(default_factory=dict)  # by seat: its view of each state
    written: Sequence[str] = ()  # each move as it was read
    odd: frozenset[int] = frozenset()  # the places in `moves` of stand-ins for plays that our rules lack
    assumptions: Sequence[Message] = ()
    payoffs: Sequence[float] | None = None  # each seat's reward, if the game was typed to its end

    @property
    def seen(self) -> list[int]:
        """The seats whose hands are known."""
        return sorted(self.known_views) or list(range(self.game.seats))

    @functools.cached_property
    def texts(self) -> Sequence[str]:
        notation = find_game(self.game.name).notation(self.game)
        return self.written or [notation.write_move(move) for move in self.moves]

    def views(self, rows: Ints, seats: Ints) -> Views:
        """What each of these seats knew of the state in its row, whether or not it was its turn."""
        if not self.known_views:
            return seat_views(self.game, self.states, rows, seats)
        views = np.zeros(len(rows), self.known_views[self.seen[0]].dtype)
        for seat, own in self.known_views.items():
            views[seats == seat] = own[rows[seats == seat]]
        return views

    def turn(self, plies: Ints) -> Turn:
        """The turns in which these moves were made."""
        played = np.array([self.moves[ply] for ply in plies.tolist()], np.int64)
        return turn_including(self.game, self.views(plies, self.states["seat"][plies]), played)

    def returns(self) -> Floats:
        """By move and seat, the sum of the rewards from that move on. NaN if the end is not known."""
        count = len(self.moves)
        if self.known_views:
            return np.full((count, self.game.seats), self.payoffs or np.nan, np.float32)
        rewards = self.game.apply(self.states[:-1].copy(), np.arange(count), np.array(self.moves, np.int64))
        return rewards[::-1].cumsum(axis=0, dtype=np.float64)[::-1].astype(np.float32)

    def winners(self) -> list[int] | None:
        """The seats that won. `None` if the game has one player, or stops before its end."""
        end = self.states[-1:]
        if self.game.seats == 1 or not end["status"][0]:
            return None
        teams = self.game.teams(end)
        wins = (self.game.measure(end, teams == team)["win"].values[0] for team in teams[0])
        return [seat for seat, won in enumerate(wins) if won]


def turn_including(game: Game[Any], views: Views, played: Ints) -> Turn:
    """The turn of these views, with keys of 0, and with each legal move that was played among its moves.

    Agents are not offered near-duplicates, such as a play in other suits, but a person may choose one.
    """
    moves, offsets = game.legal(views)
    owners = owners_of(offsets)
    unlisted = np.flatnonzero(np.bincount(owners, moves == played[owners], len(views)) == 0)
    rows = [row for row in unlisted if played[row] in game.all_legal(views[row : row + 1])[0]]
    added = np.searchsorted(rows, np.arange(len(offsets)))  # before each turn
    return keyless(views, np.insert(moves, offsets[1:][rows], played[rows]), offsets + added)
