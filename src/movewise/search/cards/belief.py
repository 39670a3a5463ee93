"""Guessing the hidden hands. A *world* is one way to deal them.

Worlds are dealt at random, and then weighed by Bayes's rule: by how likely the policy, holding those hands,
would have been to make the moves that were really made. The latest moves are asked about first.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Bools, Ints, Keys, States
from movewise.core.game import Game
from movewise.core.kernel import kernel
from movewise.core.randomness import draw
from movewise.core.turn import Turn, keyless
from movewise.search.cards.protocols import BeliefModel, Past, Policy

SLIP = 0.03  # added to each move's probability: the others are not this policy, so no move rules a world out
FAINT = 0.5  # a world under this share of the typical weight is dropped, or by luck raised to it


@dataclass
class Worlds:
    """The distinct worlds of some positions, in the order of those."""

    states: States
    keys: Keys  # the key that dealt each
    owners: Ints  # the position of each
    draws: Array  # how many of the random deals came out so
    weights: Array  # of those deals together

    def take(self, rows: Ints) -> "Worlds":
        return Worlds(*(column.take(rows) for column in vars(self).values()))

    def total(self, values: Array) -> Array:
        """For each position, the sum over its worlds."""
        return np.bincount(self.owners, values)

    def effective(self) -> Array:
        """For each position, how many deals of equal weight would tell as much (Kish's sample size)."""
        size: Array = self.total(self.weights) ** 2 / self.total(self.weights**2 / self.draws)
        return size

    def luck(self, counter: int) -> Array:
        """A random fraction for each world."""
        return _keys(~self.keys + np.uint64(counter), 1) / 2.0**64  # the key itself dealt the cards


def deal_worlds(game: Game[Any], belief: BeliefModel, turn: Turn, draws: int) -> Worlds:
    """Deal the unseen cards of each position so many times. Near the end most come out the same."""
    owners, keys = np.repeat(np.arange(len(turn)), draws), _keys(turn.keys, draws)
    states = game.sample(turn.views.take(owners), keys)
    belief.adjust_deal(states)
    words = np.ascontiguousarray(belief.hands(states)).reshape(len(states), -1).view(np.uint64)
    _, firsts, counts = np.unique(_hashes(words, owners), return_index=True, return_counts=True)
    order = np.argsort(firsts)
    firsts, counts = firsts[order], counts[order].astype(np.float64)
    return Worlds(states.take(firsts), keys[firsts], owners[firsts], counts, counts.copy())


def weigh_worlds(
    game: Game[Any],
    policy: Policy,
    belief: BeliefModel,
    past: Past,
    worlds: Worlds,
    fewest: float,
    nodes: int,
) -> tuple[Worlds, Array]:
    """Go back through the past until only `fewest` worlds count, or a position has used its `nodes`.

    Gives the worlds that are left, and the nodes that each position used.
    """
    spent, lengths = np.zeros(len(past.whole)), np.diff(past.offsets)
    for age in range(1, int(lengths.max(initial=0)) + 1):
        affordable = spent + np.bincount(worlds.owners) <= nodes
        going = (age <= lengths) & affordable & (worlds.effective() > fewest)
        if not going.any():
            break
        rows = np.flatnonzero(going[worlds.owners])
        moments = past.offsets[worlds.owners[rows] + 1] - age
        seats = past.views["seat"][moments]
        hands = belief.hands(worlds.states)[rows, seats]
        hidden = (seats != worlds.states["seat"][rows]) & hands.reshape(len(rows), -1).any(axis=1)
        if not hidden.any():
            continue
        rows, moments = rows[hidden], moments[hidden]
        views = past.views.take(moments)
        belief.add_cards(views, hands[hidden])
        then = keyless(views, *game.legal(views))
        made = belief.move_class(then.moves) == belief.move_class(past.moves[moments])[then.owners]
        worlds.weights[rows] *= SLIP + np.bincount(then.owners, np.exp(policy.score(then)) * made)
        spent += np.bincount(worlds.owners[rows], then.counts > 1, len(spent))
        worlds = _drop_faint(worlds, np.bincount(worlds.owners[rows], minlength=len(spent)) > 0, age)
    return worlds, spent


def thin_worlds(worlds: Worlds, most: Ints) -> Worlds:
    """At most so many worlds of each position, drawn at even steps along their weights."""
    sizes = np.bincount(worlds.owners)
    shares = worlds.weights / worlds.total(worlds.weights)[worlds.owners]
    picks = _pick(shares, np.concatenate([[0], sizes.cumsum()]), most)
    weights = np.where((sizes <= most)[worlds.owners], shares, picks / most[worlds.owners])
    return replace(worlds, weights=weights).take(np.flatnonzero(weights))


def _drop_faint(worlds: Worlds, weighed: Bools, age: int) -> Worlds:
    """*Russian roulette*: fewer worlds of the positions just `weighed`, and on average no weight changes."""
    least = FAINT * (weighed * worlds.total(worlds.weights) / worlds.effective())[worlds.owners]
    kept = np.flatnonzero(worlds.weights > least * worlds.luck(age))
    worlds.weights = np.maximum(worlds.weights, least)
    return worlds.take(kept)


@kernel
def _keys(keys: Keys, draws: int) -> Keys:
    drawn = np.empty(len(keys) * draws, np.uint64)
    for i in range(len(drawn)):
        drawn[i] = draw(keys[i // draws], i % draws)
    return drawn


@kernel
def _hashes(words: Array, owners: Ints) -> Keys:
    hashes = np.empty(len(words), np.uint64)
    for i in range(len(words)):
        hashes[i] = draw(np.uint64(0), owners[i])
        for word in words[i]:
            hashes[i] = draw(hashes[i] ^ word, 0)
    return hashes


@kernel
def _pick(shares: Array, offsets: Ints, counts: Ints) -> Array:
    """How often each world is hit by its position's `count` evenly spaced marks."""
    picks = np.zeros(len(shares))
    for i in range(len(counts)):
        reached, hit = 0.0, 0
        for world in range(offsets[i], offsets[i + 1]):
            reached += shares[world] * counts[i]
            picks[world] = int(reached + 0.5) - hit
            hit = int(reached + 0.5)
    return picks
