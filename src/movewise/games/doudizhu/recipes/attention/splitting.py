"""The splits of a hand into the fewest groups, by breadth-first search. A group is any legal play.

A step takes a group that holds the lowest card left. Every split can be played in that order, and in no
other, so none is found twice. The search meets what is left of the hand level by level, from the most cards
to none. It then goes back over the levels to count the fewest groups that empty each remainder.
"""

from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Ints
from movewise.core.bits import lowest_bit
from movewise.core.kernel import kernel
from movewise.games.doudizhu.codes import BID, CARDS, PASS, count_of, holds, size_of
from movewise.games.doudizhu.rules import add_leads

MOST_GROUPS = 16  # one for each rank, and a move that breaks one of them up
_MOST_REMAINDERS = 2**10 * 3**5  # that 20 cards can leave: ten single cards and five pairs
_UNSEEN, _MET = 255, 254


class Search(NamedTuple):
    """Room for the search of one hand. A remainder's *place* is its counts read as digits of mixed bases."""

    groups: Ints  # all that the hand holds, by lowest rank
    firsts: Ints  # by rank: where its groups start
    steps: Ints  # by move code: how far a group lowers the place
    fewest: Array  # by place
    rests: Ints  # the remainders met: cards, place, and the next one of as many cards
    levels: Ints  # by number of cards: the last remainder met, or -1; and then how many were met in all


def find_splits(hands: Ints, moves: Ints, offsets: Ints, most: int) -> tuple[Array, Ints]:
    """Splits as rows of move codes, filled up with `PASS`; and the offsets of each hand's.

    A hand gets its splits with the fewest groups, at most `most` for 10 cards. Then each of its `moves`
    that is in none of those adds one: the split with the fewest groups among those that hold the move.
    """
    search = Search(
        np.empty(BID, np.int64),
        np.empty(17, np.int64),
        np.empty(BID, np.int64),
        np.full(_MOST_REMAINDERS, _UNSEEN, np.uint8),
        np.empty((_MOST_REMAINDERS, 3), np.int64),
        np.empty(22, np.int64),
    )
    splits = np.empty((2 * most * len(hands) + len(moves), MOST_GROUPS), np.int16)
    ends = _find(search, np.ascontiguousarray(hands), moves, offsets, most, splits)
    return splits[: ends[-1]], ends


@kernel
def _find(search: Search, hands: Ints, moves: Ints, offsets: Ints, most: int, splits: Array) -> Ints:
    ends, leads = np.zeros(len(hands) + 1, np.int64), np.empty(BID, np.int64)
    covered = np.full(BID, -1)  # by move: the last hand in whose splits it was
    for i, hand in enumerate(hands):
        own = moves[offsets[i] : offsets[i + 1]]
        place = _list_groups(search, hand, leads)
        _count_fewest(search, hand, place, own)
        end = _walk(search, hand, place, splits, ends[i], most * (10 + size_of(hand)) // 20)
        noted = ends[i]
        for move in own:
            for row in range(noted, end):
                for group in splits[row]:
                    covered[group] = i
            noted = end
            if PASS < move < BID and covered[move] != i:
                end = _walk(search, hand - CARDS[move], place - search.steps[move], splits, end, 1)
                splits[end - 1, MOST_GROUPS - 1] = move
        for node in range(search.levels[21]):
            search.fewest[search.rests[node, 1]] = _UNSEEN
        ends[i + 1] = end
    return ends


@kernel
def _place_of(cards: int, hand: int) -> int:
    place = 0
    for rank in range(15):
        place = place * (count_of(hand, rank) + 1) + count_of(cards, rank)
    return place


@kernel
def _list_groups(search: Search, hand: int, leads: Ints) -> int:
    """Fill in `groups`, `firsts` and `steps`, and return the whole hand's place."""
    count, listed = add_leads(hand, leads, 0), 0
    for rank in range(17):  # an empty remainder's lowest rank counts as 16
        search.firsts[rank] = listed
        for move in leads[:count]:
            if lowest_bit(CARDS[move]) // 4 == rank:
                search.groups[listed], search.steps[move] = move, _place_of(CARDS[move], hand)
                listed += 1
    return _place_of(hand, hand)


@kernel
def _meet(search: Search, rest: int, place: int) -> None:
    if search.fewest[place] == _UNSEEN:
        node, level = search.levels[21], size_of(rest)
        search.rests[node, 0], search.rests[node, 1], search.rests[node, 2] = (
            rest,
            place,
            search.levels[level],
        )
        search.fewest[place], search.levels[level], search.levels[21] = _MET if rest else 0, node, node + 1


@kernel
def _count_fewest(search: Search, hand: int, place: int, moves: Ints) -> None:
    """Fill in `fewest` for the hand, for what each move leaves, and for all that those lead to."""
    for level in range(22):
        search.levels[level] = -1 if level <= 20 else 0
    _meet(search, hand, place)
    for move in moves:
        if PASS < move < BID:
            _meet(search, hand - CARDS[move], place - search.steps[move])
    for turn in range(40):  # down the levels to meet every remainder, and up again to count
        node = search.levels[20 - turn if turn < 20 else turn - 19]
        while node >= 0:
            rest, here, node = search.rests[node, 0], search.rests[node, 1], search.rests[node, 2]
            lowest = lowest_bit(rest) // 4
            for group in search.groups[search.firsts[lowest] : search.firsts[lowest + 1]]:
                if holds(rest, CARDS[group]):
                    after = here - search.steps[group]
                    if turn < 20:
                        _meet(search, rest - CARDS[group], after)
                    else:
                        search.fewest[here] = min(search.fewest[here], search.fewest[after] + 1)


@kernel
def _walk(search: Search, rest: int, place: int, splits: Array, row: int, most: int) -> int:
    """Write up to `most` splits from `row` on, by steps that each lower `fewest`. Gives the next row."""
    path = np.empty(MOST_GROUPS, np.int64)  # where in `groups` each step's group is
    last, depth, tried = row + most, 0, 0
    while row < last:
        if rest:
            lowest = lowest_bit(rest) // 4
            tried = max(tried, search.firsts[lowest])  # groups of one lowest rank come in their listed order
            if tried < search.firsts[lowest + 1]:
                group = search.groups[tried]
                after = place - search.steps[group]
                if holds(rest, CARDS[group]) and search.fewest[after] + 1 == search.fewest[place]:
                    path[depth], rest, place, depth = tried, rest - CARDS[group], after, depth + 1
                else:
                    tried += 1
                continue
        else:
            for step in range(MOST_GROUPS):
                splits[row, step] = search.groups[path[step]] if step < depth else PASS
            row += 1
        if depth == 0:
            break
        depth -= 1
        group = search.groups[path[depth]]
        tried, rest, place = path[depth] + 1, rest + CARDS[group], place + search.steps[group]
    return row
