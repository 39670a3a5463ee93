"""What a move is worth in a world if all could see the cards, and played their best."""

import numpy as np

from movewise.core.arrays import Array, Ints, Record
from movewise.search.cards.layout import SolverRules, Trick, open_layout
from movewise.search.cards.solver import FAILS, HOLDS, UNDECIDED, Workspace, undecided

_WORLDS_AT_ONCE = 128  # so that little is laid out in vain when the nodes run out


def solve_worlds(
    rules: SolverRules,
    view: Record,
    hands: Array,
    tricks: list[Trick],
    moves: Ints,
    goals: tuple[int, ...],
    nodes: int,
) -> Ints | None:
    """By world and move, how many of the `goals` the player's side reaches. None if the nodes run out."""
    reached, space = np.zeros((len(hands), len(moves)), np.int64), Workspace(nodes)
    for first in range(0, len(hands), _WORLDS_AT_ONCE):
        some = slice(first, first + _WORLDS_AT_ONCE)
        layout = open_layout(rules, view, hands[some], tricks[some])
        layout.tables["name"] += 0 if rules.relative else first
        tries, verdicts = layout.rows(moves), undecided(*reached[some].shape)
        for layout.tables["goal"] in goals:
            verdicts[verdicts != FAILS] = UNDECIDED  # a move that misses a goal misses the higher ones too
            nodes = space.solve(layout, tries, verdicts, nodes)
            if UNDECIDED in verdicts:
                return None
            reached[some] += verdicts == HOLDS
    return reached
