"""What the chance network learns from: a policy's games against itself, with other moves tried on the side.

A game's result is a noisy label, so the critic helps. It sees all hands, and its values along a game are
mixed with the result as in TD(λ). That is only for fitting: the chance network reads one player's view.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from movewise.core.agent import Agent, choose
from movewise.core.arrays import Array, Floats, Ints, States
from movewise.core.chances import seat_views
from movewise.core.randomness import Purpose, game_keys
from movewise.core.turn import Turn, best_places, keyless
from movewise.learn.chances.network import decision_rows, idle_turn, preferences
from movewise.learn.chances.stakes import Stakes
from movewise.learn.ppo.agent import PolicyAgent

BATCH = 1000  # games at once
LAMBDA = 0.9
HORIZON = 2  # the decisions that follow a tried move before the critic judges it
OTHER_MOVES = 3  # tried beside the policy's choice
OPENING_TRIALS = 4  # bids and tributes are few, so they are tried this many times as often
STRAY_ROUNDS = 15  # the longest that a weak player plays before the policy takes over
STRAY_SLIPS = 0.05  # the share of that player's choices in which it plays another move than its own


class Positions(NamedTuple):
    decisions: Array
    wins: Floats  # the label: from 0 to 1


class Trials(NamedTuple):
    """Moves that the policy did not choose, each with the row of its decision."""

    decisions: Array
    moves: Array
    preferences: Floats
    gains: Floats  # the label: its wins less those of the policy's choice, in the same deal


class SelfPlay:
    """A policy in every seat, always playing its likeliest move."""

    def __init__(self, policy: PolicyAgent, stakes: Stakes, rng: np.random.Generator) -> None:
        self.policy, self.game, self.stakes, self.rng = policy, policy.game, stakes, rng

    def turn(self, states: States, rows: Ints) -> Turn:
        views = self.game.views(states, rows)
        return Turn(views, *self.game.legal(views), self.rng.integers(2**64, size=len(rows), dtype=np.uint64))

    def deals(self, seed: int, purpose: Purpose, count: int) -> Iterator[States]:
        """New games, a batch at a time."""
        for first in range(0, count, BATCH):
            yield self.stakes.deal(
                self.policy.game, game_keys(seed, purpose, first, min(BATCH, count - first))
            )

    def turns(self, states: States) -> Iterator[Ints]:
        """Play the games in place until their winners are known. Gives the open ones before each move."""
        while len(rows := self._open(states, np.arange(len(states)))):
            yield rows
            self.game.apply(states, rows, choose(self.policy, self.turn(states, rows)))

    def stray(self, states: States, weak: Agent, share: float) -> States:
        """The games, after a weak player has begun a share of them. Real games stray from self-play."""
        lengths = self.rng.integers(STRAY_ROUNDS * self.game.seats, size=len(states))
        lengths *= self.rng.random(len(states)) < share
        while len(rows := self._open(states, np.flatnonzero(lengths > 0))):
            turn = self.turn(states, rows)
            scores = weak.score(turn)
            chosen = best_places(scores, turn.offsets)
            others, owners = self.other_moves(scores, turn.offsets, 1)
            chosen[owners] = np.where(self.rng.random(len(owners)) < STRAY_SLIPS, others, chosen[owners])
            self.game.apply(states, rows, turn.moves[chosen])
            lengths -= 1
        return states

    def wins_after(self, states: States, moves: Ints) -> Floats:
        """Play a move in a copy of each game, and play on. Gives 1 where the mover's side wins."""
        played, rows = states.copy(), np.arange(len(states))
        self.game.step(played, moves, rows)
        for _ in self.turns(played):
            pass
        return _of_seats(self.wins(played), states["seat"])

    def wins(self, states: States) -> Floats:
        """By game and seat: 1 for a win and 0 for a loss."""
        return np.asarray((self.stakes.results(states) + 1) / 2, np.float32)

    def examples(self, states: States, kept: float, tried: float) -> tuple[Positions, Trials]:
        """Play games. A share of the turns is `kept`, and in a share of the choices others are `tried`."""
        seats, steps, branches = self.game.seats, [], []
        while len(rows := self._open(states, np.arange(len(states)))):
            turn = self.turn(states, rows)
            free = np.flatnonzero(turn.counts > 1)
            log_probs, values = self._ask(states.take(rows[free]), turn.select(free))
            moves = turn.moves[turn.offsets[:-1]]
            if len(free):
                choices = turn.select(free)
                moves[free] = choices.moves[best_places(log_probs, choices.offsets)]
            shares = np.where(self.stakes.opening(turn.views)[free], OPENING_TRIALS * tried, tried)
            branches.append(states.take(rows[free[self.rng.random(len(free)) < shares]]))
            moving, waiting = (
                np.flatnonzero(self.rng.random(len(rows)) < share) for share in (kept, kept / 2)
            )
            ahead = self.rng.integers(1, seats, len(waiting))
            idle = seat_views(self.game, states, rows[waiting], (turn.views["seat"][waiting] - ahead) % seats)
            decisions = np.concatenate(
                [self._rows(turn.select(moving), 0 * moving), self._rows(idle_turn(idle), ahead)]
            )
            whose = (
                np.concatenate([rows[moving], rows[waiting]]),
                np.concatenate([turn.views["seat"][moving], idle["seat"]]),
            )
            steps.append((rows[free], values, whose, decisions))
            self.game.apply(states, rows, moves)
        returns, labels = self.wins(states), []
        for judged, values, whose, _ in reversed(steps):
            returns[judged] = LAMBDA * returns[judged] + (1 - LAMBDA) * values
            labels.append(returns[whose])
        positions = Positions(np.concatenate([step[-1] for step in steps]), np.concatenate(labels[::-1]))
        return positions, self._trials(np.concatenate(branches))

    def other_moves(self, log_probs: Floats, offsets: Ints, most: int) -> tuple[Ints, Ints]:
        """The places and the owners of some moves that are not the first choice; the likelier more often."""
        owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
        ranks = np.empty(len(owners))
        ranks[np.lexsort((-log_probs, owners))] = numbers = np.arange(len(owners)) - offsets[owners]
        # A race of exponential times draws without replacement, here with the weight 1 / rank.
        order = np.lexsort((self.rng.exponential(size=len(owners)) * ranks, owners))
        places = order[(numbers > 0) & (numbers <= most)]
        return places, owners[places]

    def _trials(self, states: States) -> Trials:
        turn = self.turn(states, np.arange(len(states)))
        seen = self.policy.encoder.observe(turn)
        log_probs = self.policy.runner.score_observation(seen)
        places, owners = self.other_moves(log_probs, turn.offsets, OTHER_MOVES)
        chosen = self._after(states.copy(), turn.moves[best_places(log_probs, turn.offsets)])
        return Trials(
            decision_rows(seen, np.zeros(len(turn), np.int64), self.game.seats)[owners],
            seen.moves[places],
            preferences(log_probs, turn.offsets)[places],
            self._after(states.take(owners), turn.moves[places]) - chosen[owners],
        )

    def _after(self, states: States, moves: Ints) -> Floats:
        """Play a move in each game, and `HORIZON` decisions more. Gives the mover's wins, by the critic."""
        movers, rows = states["seat"].copy(), np.arange(len(states))
        decisions = np.zeros(len(states), np.int64)
        # The critic trusts a bid to tell of the hand, so it misjudges a strange one. That is played out.
        counted = ~self.stakes.for_points(self.game.views(states, rows))
        self.game.apply(states, rows, moves)
        while len(rows := self._open(states, rows)):
            turn = self.turn(states, rows)
            decisions[rows] += (turn.counts > 1) & counted[rows]
            going = np.flatnonzero(decisions[rows] <= HORIZON)
            if len(rows := rows[going]):
                self.game.apply(states, rows, choose(self.policy, turn.select(going)))
        wins, rows = self.wins(states), self._open(states, np.arange(len(states)))
        turn = self.turn(states, rows)
        one_each = keyless(turn.views, turn.moves[turn.offsets[:-1]], np.arange(len(rows) + 1))
        wins[rows] = self._ask(states.take(rows), one_each)[1]
        return _of_seats(wins, movers)

    def _ask(self, states: States, turn: Turn) -> tuple[Floats, Floats]:
        """The policy's log-probabilities, and the critic's wins by game and seat."""
        encoder, seats = self.policy.encoder, self.game.seats
        log_probs, _, values = self.policy.runner.predict(encoder.observe(turn), encoder.hidden(states))
        assert values is not None
        steps = (np.arange(seats) - states["seat"][:, None]) % seats
        return log_probs, (np.take_along_axis(values[:, encoder.win_goal], steps, axis=1).clip(-1, 1) + 1) / 2

    def _rows(self, turn: Turn, steps: Ints) -> Array:
        return decision_rows(self.policy.encoder.observe(turn), steps, self.game.seats)

    def _open(self, states: States, rows: Ints) -> Ints:
        """Those of the games whose winners are not known yet."""
        return rows.compress(self.stakes.results(states)[rows, 0] == 0)


def _of_seats(wins: Floats, seats: Ints) -> Floats:
    """From wins by game and seat, those of one seat in each game."""
    return wins[np.arange(len(wins)), seats]
