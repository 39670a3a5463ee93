"""Who else plays in training. The policy makes every move that no `Opponent` claims.

An opponent's moves count as part of the game, like forced ones: they are not learned from.
"""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from movewise.core.agent import Agent, checked_scores, choose
from movewise.core.arrays import Array, Bools, Floats, Ints, States
from movewise.core.randomness import KeyStream
from movewise.core.turn import Turn
from movewise.learn.ppo.encoder import PolicyEncoder


class Opponent:
    """An agent that plays the other side in some of a worker's games, such as one of the game's baselines.

    Against itself a policy loses a bad deal whatever it does, so it never learns to make the most of one.
    A weaker opponent lets some of those deals be won.
    """

    def __init__(
        self, agent: Agent, rows: Bools, number: int = 0, suits: Callable[[States], Bools] | None = None
    ) -> None:
        """It plays in the `rows` of the batch, if the deal `suits` it. The critic is told its `number`."""
        self.agent, self.rows, self.number, self.suits = agent, rows, number, suits

    def games(self, states: States) -> Bools:
        """The games that it takes part in."""
        return self.rows & self.suits(states) if self.suits else self.rows

    def its_turn(self, states: States) -> Bools:
        """The games in which it is to move. The policy keeps one side, which differs from row to row."""
        teams, rows = self.agent.game.teams(states), np.arange(len(states))
        opposing: Bools = teams[rows, states["seat"]] != teams[rows, rows % self.agent.game.seats]
        return opposing & self.games(states)

    def renew(self, finished: int) -> None:
        """Called after each batch, in which so many games ended."""


class _Sampling(Agent):
    """Draws each move by a policy's probabilities, as in training."""

    def __init__(self, policy: Agent, rng: np.random.Generator) -> None:
        super().__init__(policy.game)
        self.policy, self.rng = policy, rng

    def score(self, turn: Turn) -> Floats:
        # The highest of log-probabilities with Gumbel noise is a draw from their distribution.
        return checked_scores(self.policy, turn) + self.rng.gumbel(size=len(turn.moves)).astype(np.float32)


class PastVersions(Opponent):
    """Earlier copies of the policy, so that it cannot forget how to beat them. Each batch draws one."""

    def __init__(
        self, snapshot: Callable[[], Agent], rows: Bools, kept: int, period: int, rng: np.random.Generator
    ) -> None:
        """`snapshot` copies the policy. It is called every `period` games, and the last `kept` are kept."""
        self.snapshot, self.period, self.rng = snapshot, period, rng
        self.versions = deque([_Sampling(snapshot(), rng)], kept)
        self._finished = 0  # games since the last copy
        super().__init__(self.versions[0], rows)

    def renew(self, finished: int) -> None:
        self._finished += finished
        if self._finished >= self.period:
            self.versions.append(_Sampling(self.snapshot(), self.rng))
            self._finished = 0
        self.agent = self.versions[self.rng.integers(len(self.versions))]


class Opponents:
    """All of one worker's opponents. Where two claim a move, the first makes it."""

    def __init__(self, opponents: Sequence[Opponent], encoder: PolicyEncoder, keys: KeyStream) -> None:
        self.all, self._keys = opponents, keys
        hidden = encoder.tables.hidden
        self._told = (
            hidden.span("opponent") if "opponent" in {*hidden.names} - {*encoder.dropped} else slice(0)
        )

    def answer(self, states: States, turn: Turn, moves: Ints, undecided: Bools) -> None:
        """Write the opponents' moves into `moves`, and take those games out of `undecided`."""
        for opponent in self.all:
            if len(rows := (opponent.its_turn(states) & undecided).nonzero()[0]):
                asked = turn.select(rows)
                asked.keys = self._keys.take(len(rows))
                moves[rows], undecided[rows] = choose(opponent.agent, asked), False

    def tell_critic(self, hidden: Array, states: States, rows: Ints) -> None:
        """Write who the opponent is into the hidden rows of the games `rows`. The policy is never told."""
        for opponent in self.all:
            if opponent.number:
                hidden[opponent.games(states)[rows], self._told] = opponent.number

    def renew(self, finished: int) -> None:
        for opponent in self.all:
            opponent.renew(finished)
