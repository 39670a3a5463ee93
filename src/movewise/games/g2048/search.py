"""Expectimax: the player takes the best move, and chance the average over the new tiles.

The search goes a level at a time, so that a value function judges many boards in one call.
A `Tree` says what follows an afterstate and what one is worth. The search itself knows no board.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, Ints
from movewise.core.game import Game
from movewise.core.kernel import kernel
from movewise.core.randomness import draw
from movewise.core.settings import Settings
from movewise.core.turn import Turn, average_of_each, best_of_each

DEEPEST = 6


class SearchOptions(Settings):
    depth: int = Field(1, ge=1, le=DEEPEST, description="The player's moves to look ahead; 1: no search")
    cut: float = Field(1e-3, ge=0, le=1, description="Do not search on from a board less likely than this")


class Branches(NamedTuple):
    """What can follow some afterstates: the outcomes of chance, and each outcome's legal moves."""

    outcome_offsets: Ints  # by afterstate
    chances: Floats  # by outcome
    move_offsets: Ints  # by outcome; a lost position has no moves
    rewards: Floats  # by move
    afterstates: Array  # by move


class Tree(ABC):
    """A game and a value function, as the search sees them. An afterstate is any whole number of words."""

    lost = 0.0  # the value of a position with no legal move

    @abstractmethod
    def roots(self, turn: Turn) -> tuple[Array, Floats]:
        """The afterstate and the reward of each of the turn's moves."""

    @abstractmethod
    def branch(self, afterstates: Array) -> Branches:
        """What can follow each afterstate."""

    @abstractmethod
    def judge(self, afterstates: Array) -> Floats:
        """The value of each afterstate, in the same units as the rewards."""


class Search(Agent):
    """Scores each move with its reward plus the expected value of what follows."""

    def __init__(self, game: Game[Any], tree: Tree, options: SearchOptions) -> None:
        super().__init__(game)
        self.tree, self.depth, self.cut = tree, options.depth, options.cut
        self.batch = {1: 512, 2: 64, 3: 4}.get(self.depth, 1)  # so that a level fits the cache

    def score(self, turn: Turn) -> Floats:
        afterstates, scores = self.tree.roots(turn)
        for first in range(0, len(turn), self.batch):
            offsets = turn.offsets[first : first + self.batch + 1]
            moves = slice(offsets[0], offsets[-1])
            owners, reach = np.repeat(offsets[:-1], np.diff(offsets)), np.ones_like(scores[moves])
            scores[moves] += self._expect(afterstates[moves], owners, reach, self.depth - 1)
        return scores

    def value(self, turn: Turn) -> Floats:
        return best_of_each(self.score(turn), turn.offsets, self.tree.lost)

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        return [{} for _ in turn.views]  # the value is the first score, and is not worth a second search

    def _expect(self, afterstates: Array, owners: Ints, reach: Floats, depth: int) -> Floats:
        """The value of each afterstate, looking `depth` moves further.

        `owners` names the position of the turn that each comes from, and `reach` is the chance of its path.
        """
        if depth == 0 or len(afterstates) == 0:
            return self.tree.judge(afterstates)
        values, likely = np.empty_like(reach), reach >= self.cut
        if not likely.all():
            values[~likely] = self.tree.judge(afterstates[~likely])
            afterstates, owners, reach = afterstates[likely], owners[likely], reach[likely]
        outcome_offsets, chances, move_offsets, rewards, following = self.tree.branch(afterstates)
        words = following.view(np.uint64).reshape(len(following), following.itemsize // 8)
        links, firsts, owners, reach = _merge(words, outcome_offsets, chances, move_offsets, owners, reach)
        deeper = self._expect(following.take(firsts), owners, reach, depth - 1)
        values[likely] = _back_up(
            outcome_offsets, chances, move_offsets, rewards, links, deeper, self.tree.lost
        )
        return values


@kernel
def _merge(
    words: Array, outcome_offsets: Ints, chances: Floats, move_offsets: Ints, owners: Ints, reach: Floats
) -> tuple[Array, Ints, Ints, Floats]:
    """Most paths lead to a board that another has reached. Keep each once, by a hash table of those seen.

    Returns, for each move, the number of its afterstate among the distinct ones; and for each of those, the
    first move to reach it, its owner, and the chance of its likeliest path.
    Owners share nothing, so a position's scores do not depend on the rest of the batch.
    """
    links, firsts = np.empty(len(words), np.uint32), np.empty(len(words), np.int64)
    new_owners, new_reach = np.empty(len(words), np.int64), np.empty(len(words), np.float32)
    size = 1
    while size <= 1.25 * len(words):
        size *= 2
    seen = np.full(size, -1, np.int32)
    count, own_first = 0, 0
    for i in range(len(owners)):
        if i > 0 and owners[i] != owners[i - 1]:
            own_first = count  # *clearing by a watermark*: any lower number now marks a free slot
        for outcome in range(outcome_offsets[i], outcome_offsets[i + 1]):
            chance = reach[i] * chances[outcome]
            for move in range(move_offsets[outcome], move_offsets[outcome + 1]):
                slot = _hash(words, move) & (size - 1)
                while seen[slot] >= own_first and not _same(words, move, firsts[seen[slot]]):
                    slot = (slot + 1) & (size - 1)
                if seen[slot] < own_first:
                    seen[slot], firsts[count], new_owners[count], new_reach[count] = count, move, owners[i], 0
                    count += 1
                links[move] = seen[slot]
                new_reach[links[move]] = max(new_reach[links[move]], chance)
    return links, firsts[:count], new_owners[:count], new_reach[:count]


@kernel
def _hash(words: Array, row: int) -> int:
    mixed = np.uint64(0)
    for word in range(words.shape[1]):
        mixed = draw(mixed ^ words[row, word], 0)
    return int(np.int64(mixed))


@kernel
def _same(words: Array, row: int, other: int) -> bool:
    same = True
    for word in range(words.shape[1]):
        same &= words[row, word] == words[other, word]
    return same


@kernel
def _back_up(
    outcome_offsets: Ints,
    chances: Floats,
    move_offsets: Ints,
    rewards: Floats,
    links: Array,
    deeper: Floats,
    lost: float,
) -> Floats:
    """For each afterstate, the average over its outcomes of the best move's reward and value."""
    scores = np.empty_like(rewards)
    for move in range(len(rewards)):
        scores[move] = rewards[move] + deeper[links[move]]
    return average_of_each(best_of_each(scores, move_offsets, lost), chances, outcome_offsets)
