"""*Selective* expectimax: deep along the lines that are likely to be played, and only where it may matter.

Each afterstate has a *mass*, which is about the chance that play passes through it. Chance splits a mass
among the new tiles, and the player gives most of each part to the moves that the network likes. The search
goes on from an afterstate only if its mass times its squared risk is large enough. So a safe board costs
little, and a crowded one is searched many moves deep.

A value here is 1 minus the risk.
"""

import numpy as np

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.kernel import kernel
from movewise.search.expectimax import Tree, best_moves, merge

# A move's weight is (the least risk / its own risk) to this power. At the root, more moves get a hearing.
SHARPNESS, ROOT_SHARPNESS = 16, 4
_TINY = np.float32(1e-6)  # keeps 0 / 0 away


def move_values(tree: Tree, roots: Ints, offsets: Ints, depth: int, cut: float, effort: float) -> Floats:
    """The value of each move's afterstate, looking at most `depth` moves further.

    An afterstate is judged where it stands if its mass is below `cut`, or is too little for the `effort`.
    """

    def deepen(afterstates: Ints, owners: Ints, values: Floats, masses: Floats, left: int) -> Floats:
        if not left or not len(chosen := _worth_searching(values, masses, cut, effort)):
            return values
        outcome_offsets, probabilities, move_offsets, rewards, following = tree.branch(afterstates[chosen])
        paths = outcome_offsets, probabilities, move_offsets
        words, masses = following.view(np.uint64)[:, None], masses[chosen]
        links, firsts, owners, _ = merge(words, *paths, owners[chosen], masses)
        distinct = following.take(firsts)
        judged = tree.judge(distinct)
        deeper = deepen(distinct, owners, judged, _spread(*paths, masses, links, judged), left - 1)
        best = best_moves(move_offsets, rewards, links, deeper, tree.lost)
        values[chosen] = tree.average(best, probabilities, outcome_offsets)
        return values

    values, owners = tree.judge(roots), np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return deepen(roots, owners, values, _root_masses(values, offsets), depth)


@kernel
def _worth_searching(values: Floats, masses: Floats, cut: float, effort: float) -> Ints:
    chosen, count = np.empty(len(values), np.int64), 0
    for i in range(len(values)):
        chosen[count] = i
        count += masses[i] >= cut and masses[i] * (1 - values[i]) ** 2 * effort >= 1
    return chosen[:count]


@kernel
def _root_masses(values: Floats, offsets: Ints) -> Floats:
    """The best move gets only as much as its closest rival, since a clear choice needs no search."""
    masses = np.empty_like(values)
    for i in range(len(offsets) - 1):
        best, second = np.float32(0), np.float32(0)
        for move in range(offsets[i], offsets[i + 1]):
            best, second = max(best, values[move]), max(second, min(best, values[move]))
        for move in range(offsets[i], offsets[i + 1]):
            ratio = (1 - best + _TINY) / (1 - min(values[move], second) + _TINY)
            masses[move] = ratio**ROOT_SHARPNESS
    return masses


@kernel
def _spread(
    outcome_offsets: Ints,
    probabilities: Floats,
    move_offsets: Ints,
    masses: Floats,
    links: Array,
    values: Floats,
) -> Floats:
    """The mass of each distinct afterstate of the next level, summed over the paths that reach it."""
    reached, weights = np.zeros_like(values), np.empty(4, np.float32)
    for i in range(len(masses)):
        for outcome in range(outcome_offsets[i], outcome_offsets[i + 1]):
            first, count = move_offsets[outcome], move_offsets[outcome + 1] - move_offsets[outcome]
            best, total = np.float32(0), np.float32(0)
            for move in range(count):
                best = max(best, values[links[first + move]])
            for move in range(count):
                weights[move] = ((1 - best + _TINY) / (1 - values[links[first + move]] + _TINY)) ** SHARPNESS
                total += weights[move]
            for move in range(count):
                reached[links[first + move]] += masses[i] * probabilities[outcome] * weights[move] / total
    return reached
