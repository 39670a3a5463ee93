"""Expectimax: the player takes the best move, and chance takes the average over its outcomes.

An *afterstate* is the position that a move leaves, before chance acts. A `Tree` says what can follow an
afterstate and what one is worth, so the search itself knows no game. It goes a level at a time, so that a
value function judges many boards in one call.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, Ints
from movewise.core.game import Game
from movewise.core.kernel import kernel
from movewise.core.randomness import draw
from movewise.core.turn import Turn, average_of_each, best_of_each


class Branches(NamedTuple):
    """What can follow some afterstates: the outcomes of chance, and the moves to search in each outcome."""

    outcome_offsets: Ints  # by afterstate
    probabilities: Floats  # by outcome
    move_offsets: Ints  # by outcome; a lost position has no moves
    rewards: Floats  # by move
    afterstates: Array  # by move


class Tree(ABC):
    """A game and a value function, as the search sees them. An afterstate's size is a multiple of 8 bytes."""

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

    def average(self, values: Floats, probabilities: Floats, offsets: Ints) -> Floats:
        """The value of each afterstate, from the values of its outcomes."""
        return average_of_each(values, probabilities, offsets)

    def at_once(self, afterstates: Array) -> int:
        """How many of these afterstates to branch or judge in one call. A limit bounds the memory."""
        return len(afterstates)


def move_values(tree: Tree, turn: Turn, depth: int, cut: float = 0.0) -> Floats:
    """For each move, its reward plus the expected value of its afterstate, `depth` moves further on.

    An afterstate that is less likely than `cut` is judged where it stands.
    """
    afterstates, rewards = tree.roots(turn)
    return rewards + _expect(tree, afterstates, turn.owners, np.ones_like(rewards), depth, cut)


class Expectimax(Agent):
    """Searches every legal move to the same depth. At depth 1 it only judges the afterstates."""

    def __init__(self, game: Game[Any], tree: Tree, depth: int, cut: float, batch: int) -> None:
        super().__init__(game)
        self.tree, self.depth, self.cut, self.batch = tree, depth, cut, batch

    def score(self, turn: Turn) -> Floats:
        if len(turn) <= self.batch:
            return self.search(turn)
        parts = np.split(np.arange(len(turn)), range(self.batch, len(turn), self.batch))
        return np.concatenate([self.search(turn.select(rows)) for rows in parts])

    def search(self, turn: Turn) -> Floats:
        """The scores of one batch."""
        return move_values(self.tree, turn, self.depth - 1, self.cut)

    def value(self, turn: Turn) -> Floats:
        return best_of_each(self.score(turn), turn.offsets, self.tree.lost)

    def assess(self, turn: Turn) -> list[dict[str, Any]]:
        return [{} for _ in turn.views]  # the value is the first score, and is not worth a second search


def _expect(tree: Tree, afterstates: Array, owners: Ints, reach: Floats, depth: int, cut: float) -> Floats:
    """The value of each afterstate, looking `depth` moves further.

    `owners` names the position of the turn that each comes from, and `reach` is the probability of its path.
    """
    if len(afterstates) == 0:
        return np.empty(0, np.float32)
    if (size := tree.at_once(afterstates)) < len(afterstates):
        parts = [slice(first, first + size) for first in range(0, len(afterstates), size)]
        return np.concatenate([_expect(tree, afterstates[p], owners[p], reach[p], depth, cut) for p in parts])
    if depth == 0:
        return tree.judge(afterstates)
    values, likely = np.empty_like(reach), reach >= cut
    if not likely.all():
        values[~likely] = tree.judge(afterstates[~likely])
        afterstates, owners, reach = afterstates[likely], owners[likely], reach[likely]
    outcome_offsets, probabilities, move_offsets, rewards, following = tree.branch(afterstates)
    words = following.view(np.uint64).reshape(len(following), following.itemsize // 8)
    links, firsts, owners, reach = merge(words, outcome_offsets, probabilities, move_offsets, owners, reach)
    deeper = _expect(tree, following.take(firsts), owners, reach, depth - 1, cut)
    best = best_moves(move_offsets, rewards, links, deeper, tree.lost)
    values[likely] = tree.average(best, probabilities, outcome_offsets)
    return values


@kernel
def merge(
    words: Array,
    outcome_offsets: Ints,
    probabilities: Floats,
    move_offsets: Ints,
    owners: Ints,
    reach: Floats,
) -> tuple[Array, Ints, Ints, Floats]:
    """Most paths lead to a board that another has reached. Keep each once, by a hash table of those seen.

    Returns, for each move, the number of its afterstate among the distinct ones; and for each of those, the
    first move to reach it, its owner, and the probability of its likeliest path.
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
            own_first = count  # a lower number now marks a free slot, so the slots need no clearing
        for outcome in range(outcome_offsets[i], outcome_offsets[i + 1]):
            probability = reach[i] * probabilities[outcome]
            for move in range(move_offsets[outcome], move_offsets[outcome + 1]):
                slot = _hash(words, move) & (size - 1)
                while seen[slot] >= own_first and not _same(words, move, firsts[seen[slot]]):
                    slot = (slot + 1) & (size - 1)
                if seen[slot] < own_first:
                    seen[slot], firsts[count], new_owners[count], new_reach[count] = count, move, owners[i], 0
                    count += 1
                links[move] = seen[slot]
                new_reach[links[move]] = max(new_reach[links[move]], probability)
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
def best_moves(move_offsets: Ints, rewards: Floats, links: Array, deeper: Floats, lost: float) -> Floats:
    """For each outcome, the reward of its best move plus the value of that move's afterstate."""
    scores = np.empty_like(rewards)
    for move in range(len(rewards)):
        scores[move] = rewards[move] + deeper[links[move]]
    return best_of_each(scores, move_offsets, lost)
