"""Playing a batch of seeded deals to the end."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from movewise.core.agent import Agent, choose
from movewise.core.arrays import Array, Bools, Ints, Keys, States
from movewise.core.game import RUNNING, Game
from movewise.core.kernel import kernel
from movewise.core.randomness import Purpose, draw, draw_many, game_keys, stream_key
from movewise.core.turn import Turn


@dataclass(frozen=True)
class Match:
    """Who plays what. Without an opponent, the agent takes every seat."""

    game: Game[Any]
    agent: Agent
    opponent: Agent | None
    seed: int
    purpose: Purpose = "report"
    starts: States | None = None  # given deals, in place of the seed's
    once: bool = False  # play each deal only in the first lineup


@dataclass(frozen=True)
class Played:
    """Finished games, ordered by deal and then by lineup."""

    deals: range
    states: States
    ours: Bools  # the agent's seats, games by seats
    decisions: int
    moves: list[list[int]]  # of each game, if they were kept


def play_deals(
    match: Match, deals: range, keep_moves: bool = False, abandon: threading.Event | None = None
) -> Played:
    """Play each deal once in every lineup. Setting `abandon` ends it early, with games unfinished."""
    game = match.game
    lineups = game.lineups()[:1] if match.once else game.lineups()
    keys = game_keys(match.seed, match.purpose, deals.start, len(deals))
    starts = game.reset(keys) if match.starts is None else match.starts[deals.start : deals.stop]
    states = starts.take(np.repeat(np.arange(len(deals)), len(lineups)))
    ours = np.tile(lineups, (len(deals), 1))
    if match.opponent is None:
        sides = [(match.agent, np.ones_like(ours))]
    else:
        sides = [(match.agent, ours), (match.opponent, ~ours)]
    agent_stream = stream_key(match.seed, match.purpose, "agents")
    agent_keys = draw_many(agent_stream, deals.start * len(lineups), len(states))
    plies = np.zeros(len(states), np.int64)
    kept: list[list[int]] = [[] for _ in range(len(states) if keep_moves else 0)]
    seats, statuses = states["seat"], states["status"]
    moved = True
    while moved and not (abandon and abandon.is_set()):
        moved = False
        for agent, held in sides:
            rows, turn_keys = _waiting(seats, statuses, held, agent_keys, plies)
            if len(rows):
                moved = True
                views = game.views(states, rows)
                moves = choose(agent, Turn(views, *game.legal(views), turn_keys, game))
                game.apply(states, rows, moves)
                if keep_moves:
                    for row, move in zip(rows.tolist(), moves.tolist(), strict=True):
                        kept[row].append(move)
    return Played(deals, states, ours, int(plies.sum()), kept)


@kernel
def _waiting(seats: Array, statuses: Array, held: Bools, agent_keys: Keys, plies: Ints) -> tuple[Ints, Keys]:
    """The running games whose mover is in `held`, and a key for each decision. Counts the decisions."""
    rows = np.empty(len(seats), np.int64)
    keys = np.empty(len(seats), np.uint64)
    count = 0
    for row in range(len(seats)):
        rows[count] = row  # and kept only if it counts: a branch here would be mispredicted half the time
        count += (statuses[row] == RUNNING) & held[row, seats[row]]
    for i in range(count):
        keys[i] = draw(agent_keys[rows[i]], plies[rows[i]])
        plies[rows[i]] += 1
    return rows[:count], keys[:count]
