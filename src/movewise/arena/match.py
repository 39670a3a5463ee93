"""A match: many deals over several threads, summed up as metrics with intervals."""

import functools
import itertools
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from movewise.arena.intervals import Estimate, Tally
from movewise.arena.play import Match, Played, play_deals
from movewise.core.agent import RandomAgent, choose
from movewise.core.errors import AgentError
from movewise.core.game import Game
from movewise.core.threads import Farm, map_in_order


@dataclass(frozen=True)
class Outcome:
    """The figures of a match."""

    metrics: dict[str, Estimate]
    decisions: int
    seconds: float
    deals: int
    failure: AgentError | None = None  # what ended it early


class Scoreboard:
    """The figures of the deals played so far."""

    def __init__(self, game: Game[Any]) -> None:
        self.game, self.deals, self.decisions = game, 0, 0
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)

    def add(self, played: Played) -> None:
        for name, measure in self.game.measure(played.states, played.ours).items():
            self._tallies[name].add(measure, len(played.states) // len(played.deals))
        self.deals += len(played.deals)
        self.decisions += played.decisions

    def estimates(self) -> dict[str, Estimate]:
        return {name: tally.estimate() for name, tally in self._tallies.items()}


def run_match(
    match: Match,
    deals: int,
    threads: int,
    on_played: Callable[[Played], None] | None = None,
    keep_moves: bool = False,
    farm: Farm | None = None,
    keep_finished: bool = False,
) -> Outcome:
    """Play deals 0 to `deals - 1`. `on_played` sees each batch, in order. A `farm` replaces the threads.

    With `keep_finished`, an `AgentError` is not raised: it comes back with the figures of the finished deals.
    """
    size = _batch_size(match, deals)
    board, abandon, start = Scoreboard(match.game), threading.Event(), time.perf_counter()
    firsts = itertools.takewhile(lambda _: not abandon.is_set(), range(0, deals, size))
    batches, failure = (range(first, min(first + size, deals)) for first in firsts), None
    try:
        play = functools.partial(_play_or_fail, match, keep_moves, None if farm else abandon)
        for played in farm(play, batches) if farm else map_in_order(play, batches, threads):
            if isinstance(played, AgentError):
                if not keep_finished:
                    raise played
                failure = failure or played
                abandon.set()
            elif played.states["status"].all():
                board.add(played)
                if on_played:
                    on_played(played)
    finally:
        abandon.set()  # after an error or Ctrl-C, the other threads must not play on
    return Outcome(board.estimates(), board.decisions, time.perf_counter() - start, board.deals, failure)


def _play_or_fail(
    match: Match, keep_moves: bool, abandon: threading.Event | None, deals: range
) -> Played | AgentError:
    try:
        return play_deals(match, deals, keep_moves, abandon)
    except AgentError as failure:
        return failure


def warm_up(match: Match) -> None:
    """Compile and load what a match needs, so that none of it counts as playing time."""
    game = match.game
    play_deals(match, range(0))
    states = game.reset(np.zeros(1, np.uint64))
    turn = game.turn(states)
    for agent in filter(None, (match.agent, match.opponent)):
        agent.warm_up(turn)
    game.step(states, choose(RandomAgent(game), turn))


def _batch_size(match: Match, deals: int) -> int:
    """Deals to a batch. It ignores the thread count: a network's rounding can depend on its batch."""
    most = min(agent.batch for agent in (match.agent, match.opponent) if agent)
    parts = 2 if deals <= 1000 else 4
    return max(1, min(most // len(match.game.lineups()), math.ceil(deals / parts)))
