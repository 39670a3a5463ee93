"""Guessing the hidden hands. A *world* is one way to deal them.

Worlds are dealt at random, and then weighed by Bayes's rule: by how likely the policy, holding those hands,
would have been to make the moves that were really made. The latest moves are asked about first.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Ints, Keys, States, Views
from movewise.core.game import Game
from movewise.core.kernel import kernel
from movewise.core.randomness import draw
from movewise.core.turn import keyless, take_records
from movewise.search.cards.protocols import BeliefModel, Past, Policy

SLIP = 0.03  # added to each move's probability: the others are not this policy, so no move rules a world out
FAINT = 0.5  # a world under this share of the typical weight is dropped, or by luck raised to it


@dataclass
class Worlds:
    """The distinct worlds of one position."""

    states: States
    keys: Keys  # the key that dealt each
    owners: Ints  # the view that each was dealt from. A position has several if its user left something out
    draws: Array  # how many of the random deals came out so
    weights: Array  # of those deals together

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Ints) -> "Worlds":
        return Worlds(*(column.take(rows) for column in vars(self).values()))

    def effective(self) -> float:
        """How many deals of equal weight would tell as much (Kish's sample size)."""
        return float(self.weights.sum() ** 2 / (self.weights**2 / self.draws).sum())

    def luck(self, counter: int) -> Array:
        """A random fraction for each world."""
        return _draw_each(~self.keys, counter) / 2.0**64  # the key itself dealt the cards


def deal_worlds(game: Game[Any], belief: BeliefModel, views: Views, keys: Keys) -> Worlds:
    """Deal the unseen cards once for each key, from the views in turn. Near the end most come out alike."""
    owners = np.arange(len(keys)) % len(views)
    states = game.sample(take_records(views, owners), keys)
    belief.adjust_deal(states)
    words = np.ascontiguousarray(belief.hands(states)).reshape(len(states), -1).view(np.uint64)
    _, firsts, counts = np.unique(_hashes(words, owners), return_index=True, return_counts=True)
    order = np.argsort(firsts)
    firsts, counts = firsts[order], counts[order].astype(np.float64)
    return Worlds(take_records(states, firsts), keys[firsts], owners[firsts], counts, counts.copy())


def weigh_worlds(
    game: Game[Any],
    policy: Policy,
    belief: BeliefModel,
    past: Past,
    worlds: Worlds,
    fewest: float,
    nodes: int,
) -> tuple[Worlds, int]:
    """Go back through the past until only `fewest` worlds count, or the `nodes` are used.

    Gives the worlds that are left, and the nodes that it used.
    """
    spent = 0
    for age in range(1, int(np.diff(past.offsets).min()) + 1):
        if spent + len(worlds) > nodes or worlds.effective() <= fewest or len(worlds) == 1:
            break
        moments = past.offsets[worlds.owners + 1] - age
        seat = past.views["seat"][moments[0]]
        hands = belief.hands(worlds.states)[:, seat]
        if seat == worlds.states["seat"][0] or (hands == hands[0]).all():
            continue
        views = take_records(past.views, moments)
        belief.add_cards(views, hands)
        then = keyless(views, *game.legal(views))
        made = belief.move_class(then.moves) == belief.move_class(past.moves[moments])[then.owners]
        likelihoods = SLIP + np.bincount(then.owners, np.exp(policy.score(then)) * made)
        worlds = _drop_faint(replace(worlds, weights=worlds.weights * likelihoods), age)
        spent += int((then.counts > 1).sum())
    return worlds, spent


def thin_worlds(worlds: Worlds, most: int) -> Worlds:
    """At most so many worlds, drawn at even steps along their weights. The weights then add up to 1."""
    shares = worlds.weights / worlds.weights.sum()
    if len(worlds) <= most:
        return replace(worlds, weights=shares)
    shares = np.diff(np.floor(most * shares.cumsum() + 0.5), prepend=0) / most
    draws = shares * min(most, worlds.effective())  # a world that is picked twice tells no more for that
    return replace(worlds, weights=shares, draws=draws).take(np.flatnonzero(shares))


def _drop_faint(worlds: Worlds, age: int) -> Worlds:
    """*Russian roulette*: fewer worlds, and on average no weight changes."""
    least = FAINT * worlds.weights.sum() / worlds.effective()
    kept = np.flatnonzero(worlds.weights > least * worlds.luck(age))
    return replace(worlds, weights=np.maximum(worlds.weights, least)).take(kept)


@kernel
def _draw_each(keys: Keys, counter: int) -> Keys:
    drawn = np.empty_like(keys)
    for i in range(len(keys)):
        drawn[i] = draw(keys[i], counter)
    return drawn


@kernel
def _hashes(words: Array, owners: Ints) -> Keys:
    hashes = np.empty(len(words), np.uint64)
    for i in range(len(words)):
        hashes[i] = draw(np.uint64(0), owners[i])
        for word in words[i]:
            hashes[i] = draw(hashes[i] ^ word, 0)
    return hashes
