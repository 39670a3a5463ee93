"""Who attends to whom within sets of tokens."""

import numpy as np

from movewise.core.arrays import Ints
from movewise.core.kernel import kernel

_TABLE = 128


@kernel
def link(members: Ints) -> tuple[Ints, Ints]:
    """From rows of (token, set), ordered by set, the pairs and the links.

    A pair is two members of one set, the asker and the one heard, and then their link. A link is two tokens.
    A small table finds most links that are listed already; to miss one only costs a little time.
    """
    total = first = 0
    for i in range(len(members)):
        first = first if members[i, 1] == members[first, 1] else i
        total += 2 * (i - first) + 1
    pairs, links = np.empty((total, 3), np.int64), np.empty((total, 2), np.int64)
    table, count, linked, first = np.full((_TABLE, _TABLE), -1), 0, 0, 0
    for i in range(len(members)):
        first = heard = first if members[i, 1] == members[first, 1] else i
        while heard < len(members) and members[heard, 1] == members[i, 1]:
            one, other = members[i, 0], members[heard, 0]
            known = table[one % _TABLE, other % _TABLE]
            if known < 0 or links[known, 0] != one or links[known, 1] != other:
                known = table[one % _TABLE, other % _TABLE] = linked
                links[known, 0], links[known, 1], linked = one, other, linked + 1
            pairs[count, 0], pairs[count, 1], pairs[count, 2] = i, heard, known
            count, heard = count + 1, heard + 1
    return pairs, links[:linked]
