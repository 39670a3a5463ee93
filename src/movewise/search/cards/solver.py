"""An exact solver for games in which players beat the last play or pass, and race to go out.

It answers one question: can a *side* reach its *goal*? That is minimax with only two values, so a player
stops at the first move that suits them. A transposition table remembers each answer.
It knows no game: `encoding.py` says how it is given a position, and `ordering.py` which move it tries first.

A hand may also be hidden. Its player may then play any cards of the *pool* that their count allows, and so
picks the hand during play. What holds against that holds in every deal, with one way of playing for all.
"""

from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Ints, Record
from movewise.core.bits import as_int64, lowest_bit, only_lowest
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.randomness import draw
from movewise.search.cards import ordering
from movewise.search.cards.encoding import BOMBS, FAMILY, LEAD, NOBODY, NODE, PASS, SINGLES, has_seat, holds
from movewise.search.cards.ranks import relative_key

FAILS, HOLDS, UNDECIDED = 0, 1, -1
_DEEPEST = 4 * 108  # every card a single, and three passes after each
_FRAME = np.dtype([("key", "u8"), ("first", "i8"), ("next", "i8"), ("end", "i8"), ("row", "i8")], align=True)
_ROW_BITS = 24  # a waiting move is its promise, above its row
_ROW_MASK = (1 << _ROW_BITS) - 1
_KILLERS = 1 << 14
_FIRST_SHARE = 1024  # nodes for each try. A position that needs more is worth weighing
_PLAYS_A_NODE = 32  # looking through so many plays is charged as one more position


class Layout(NamedTuple):
    """Some positions of one player with one hand, ready for the solver."""

    tables: Array
    roots: Array
    plays: Array
    codes: Ints  # the moves of play `row` are `codes[spellings[row]:spellings[row + 1]]`
    spellings: Ints

    def rows(self, moves: Ints) -> Ints:
        """The row of each of the player's moves."""
        table, seat = self.tables[0], self.roots["seat"][0]
        first, end = self.spellings[table["first"][seat]], self.spellings[table["end"][seat]]
        order = first + np.argsort(self.codes[first:end])
        places = order[np.searchsorted(self.codes[order], moves)]
        return np.where(moves == 0, PASS, np.searchsorted(self.spellings, places, side="right") - 1)

    def some(self, first: int, end: int) -> "Layout":
        """Those positions alone."""
        return self._replace(tables=self.tables[first:end], roots=self.roots[first:end])


class Workspace:
    """The memory of the searches of one layout, sized for a budget of so many nodes."""

    def __init__(self, nodes: int) -> None:
        self.memory = np.zeros(1 << min(max(nodes.bit_length() - 2, 8), 21), np.uint64)
        self.path, self.frames = np.empty(_DEEPEST, NODE), np.empty(_DEEPEST, _FRAME)
        self.waiting = np.empty(1 << 17, np.int64)
        # By a hash of the mover's hand and the play to beat: the row that last succeeded there.
        self.killers = np.full(_KILLERS, -1, np.int32)
        self.burdens = np.zeros(ordering.SLOTS, np.int16)

    def solve(self, layout: Layout, tries: Ints, verdicts: Array, nodes: int, enough: int = UNDECIDED) -> int:
        """Fill in the UNDECIDED `verdicts`, by root and try (a row of the plays). Returns the nodes left.

        A root is left as soon as one of its tries gets the verdict `enough`.
        """
        space = self.path, self.frames, self.waiting, self.memory, self.killers, self.burdens
        return _solve(layout.tables, layout.roots, layout.plays, tries, verdicts, nodes, enough, *space)

    def moves(self, layout: Layout) -> Ints:
        """The rows that the player of the first root may play, the most promising first."""
        listed = _list_moves(layout.tables[0], layout.roots[0], layout.plays, self.burdens, self.waiting, 0)
        return np.sort(self.waiting[:listed])[::-1] & _ROW_MASK


def undecided(*shape: int) -> Array:
    """Verdicts for `solve` to fill in."""
    return np.full(shape, UNDECIDED, np.int8)


@inline_kernel
def _known_part(table: Record, node: Record, cards: int) -> tuple[int, int]:
    """Those of the cards that the hidden mover is known to hold, and how many they are."""
    known, guards, field, part, size = node.hands[node.seat], table.guards[node.seat], 1, 0, 0
    while known >= field and guards:
        guard = only_lowest(guards)
        shared = min(known & (guard - field), cards & (guard - field))
        part, size = part + shared, size + (shared >> lowest_bit(field))
        guards, field = guards - guard, guard << 1 if guards != guard else guard
    return part, size


@inline_kernel
def _can_play(table: Record, node: Record, play: Record) -> bool:
    seat = node.seat
    guards, hand = table.guards[seat], node.hands[seat]
    if not table.hidden[seat]:
        return holds(hand, guards, play.cards)
    if play.size > node.most[seat] or not holds(hand + node.pool, guards, play.cards):
        return False
    return bool(play.size - _known_part(table, node, play.cards)[1] <= node.room[seat])


@inline_kernel
def make_move(table: Record, node: Record, play: Record) -> None:
    """Play or pass, in place."""
    seat = as_int64(node.seat)
    if play.size:
        known, known_size = play.cards, as_int64(play.size)
        if table.hidden[seat]:
            known, known_size = _known_part(table, node, play.cards)
        node.hands[seat] -= known
        node.pool -= play.cards - known
        node.room[seat] -= play.size - known_size
        node.most[seat] -= play.size
        node.top, node.top_seat = play.strength, seat
        if not has_seat(table.side, seat) and node.hands[seat] == 0 and node.most[seat] <= table.slack[seat]:
            node.most[seat] = 0  # these may have been an opponent's last cards
        if node.most[seat] == 0 and node.first_out == NOBODY:
            node.first_out = seat
        if node.patience > 0 and not has_seat(table.choosers, seat):
            node.patience -= 1
    while True:
        seat = 0 if seat + 1 == table.seats else seat + 1
        if node.most[seat] or seat == node.top_seat:
            break
    if seat == node.top_seat:  # all others have passed. If that player is out, the partner leads
        node.top = LEAD
        seat = seat if node.most[seat] else seat ^ 2
    node.seat = seat


@inline_kernel
def _outcome(table: Record, node: Record) -> int:
    """The verdict, if the order of going out has settled it."""
    first = as_int64(node.first_out)
    if first == NOBODY:
        return FAILS if node.patience == 0 else UNDECIDED
    most = 3 - (node.most[first ^ 1] == 0) - (node.most[first ^ 3] == 0)  # levels that the winners can gain
    least = most if node.most[first ^ 2] == 0 and table.seats == 4 else 1
    if not has_seat(table.side, first):
        least, most = -most, -least
    return HOLDS if least >= table.goal else FAILS if most < table.goal else UNDECIDED


@inline_kernel
def _list_moves(table: Record, node: Record, plays: Array, burdens: Array, waiting: Ints, first: int) -> int:
    """Put the moves that must be considered in `waiting`, from `first` on. Returns their end."""
    seat, top, end = node.seat, node.top, first
    row, last = table.first[seat], table.end[seat]
    if top != LEAD:
        above = last
        while row < above:  # find the first stronger play, by halving
            middle = (row + above) >> 1
            row, above = (row, middle) if plays[middle].strength > top else (middle + 1, above)
    stronger, goes_out = row, PASS
    while row < last:
        play = plays[row]
        if top != LEAD and top | (FAMILY - 1) < play.strength < BOMBS:  # skip the other families
            row = last
            while plays[row - 1].strength >= BOMBS:
                row -= 1
            continue
        if _can_play(table, node, play):
            waiting[end] = ordering.promise(table, node, play, burdens) << _ROW_BITS | row
            end += 1
            goes_out = row if play.size == node.most[seat] else goes_out
        row += 1
    if has_seat(table.side, seat) and not has_seat(table.choosers, seat):
        sure = goes_out != PASS and (node.room[seat] == 0 or (node.most[seat] == 1 and top < 2 * SINGLES))
        for row in range(table.first[seat], stronger if sure and node.room[seat] else 0):
            sure = sure and not _can_play(table, node, plays[row])  # the last card may be too low
        if sure or (top != LEAD and has_seat(table.choosers, node.top_seat)):
            waiting[first] = goes_out if sure else PASS
            return first + 1
    if top != LEAD:
        waiting[end] = ordering.promise_of_pass(table, node) << _ROW_BITS | PASS
        end += 1
    return end


@inline_kernel
def _mark_beatable(table: Record, node: Record, plays: Array, waiting: Ints, first: int, end: int) -> None:
    """For the leads `waiting[first:end]`, note after them whether an opponent can beat each."""
    for place in range(first, end):
        waiting[place + end - first] = 0
    for seat in range(table.seats):
        if has_seat(table.side, seat) == has_seat(table.side, node.seat):
            continue
        row, reply = table.end[seat], LEAD  # both lists are read from the strongest down
        for place in range(end - 1, first - 1, -1):
            strength = plays[waiting[place] & _ROW_MASK].strength
            while reply < BOMBS and row > table.first[seat] and plays[row - 1].strength > strength:
                row -= 1
                if holds(node.hands[seat], table.guards[seat], plays[row].cards):
                    reply = plays[row].strength
            if reply > strength and (reply >= BOMBS or reply // FAMILY == strength // FAMILY):
                waiting[place + end - first] = 1


@inline_kernel
def _runs_out(table: Record, node: Record, plays: Array, waiting: Ints, first: int, end: int) -> bool:
    """Whether the leader's hand splits into plays of which one at most can be beaten. That one goes last."""
    _mark_beatable(table, node, plays, waiting, first, end)
    hand, guards, count = node.hands[node.seat], table.guards[node.seat], end - first
    chosen, place, beatable = end + count, end, 0  # the places of the split so far are kept after the marks
    while hand:
        place -= 1
        if place < first:  # take the last play back
            if chosen == end + count:
                return False
            chosen -= 1
            place = waiting[chosen]
            hand, beatable = hand + plays[waiting[place] & _ROW_MASK].cards, beatable - waiting[place + count]
            continue
        cards = plays[waiting[place] & _ROW_MASK].cards
        has_lowest = cards & only_lowest(guards & -only_lowest(hand)) - 1
        if has_lowest and beatable + waiting[place + count] <= 1 and holds(hand, guards, cards):
            hand, beatable, waiting[chosen] = hand - cards, beatable + waiting[place + count], place
            chosen, place = chosen + 1, end
    return True


@inline_kernel
def _may_run(table: Record, node: Record) -> bool:
    """Whether the mover leads among known hands, and would settle the verdict by going out."""
    hidden = table.hidden[0] | table.hidden[1] | table.hidden[2] | table.hidden[3]
    settles = table.goal <= 1 if has_seat(table.side, node.seat) else table.goal >= 1
    return bool(node.top == LEAD and node.first_out == NOBODY and settles and not hidden)


@inline_kernel
def _key(table: Record, node: Record) -> np.uint64:
    """A 64-bit hash of all that the verdict depends on."""
    top = as_int64(node.top)
    if table.relative:
        key, height = relative_key(node.hands, top % FAMILY)
        top += height - top % FAMILY
    else:
        key = draw(node.pool, 4)
        for seat in range(4):
            key ^= draw(node.hands[seat], seat) ^ draw(node.most[seat], 7 + seat)
    rest = (top << 2 | node.top_seat if node.top != LEAD else 0) << 2 | node.seat
    rest = ((rest << 3 | node.first_out + 1) << 4 | node.patience + 1) << 3 | table.goal + 3
    return key ^ draw(((table.name << 30 | rest) << 4 | table.side) << 4 | table.choosers, 5)


@inline_kernel
def _killer_slot(node: Record) -> int:
    top = node.top << 2 | node.top_seat if node.top != LEAD else 0
    return as_int64(draw(node.hands[node.seat], top << 2 | node.seat) % np.uint64(_KILLERS))


@inline_kernel
def _take_best(frame: Record, waiting: Ints) -> int:
    """The row of the most promising move that still waits."""
    best = frame.next
    for place in range(frame.next + 1, frame.end):
        best = place if waiting[place] > waiting[best] else best
    move, waiting[best] = waiting[best], waiting[frame.next]
    frame.next += 1
    return int(move & _ROW_MASK)


@inline_kernel
def _search(
    table: Record,
    plays: Array,
    nodes: int,
    path: Array,
    frames: Array,
    waiting: Ints,
    memory: Array,
    killers: Array,
    burdens: Array,
) -> tuple[int, int]:
    """The verdict on `path[0]`, and the nodes that are left. An entry of `memory` is a key and a verdict."""
    depth, verdict, slots = 0, UNDECIDED, np.uint64(len(memory) - 1)
    while depth >= 0:
        node, frame = path[depth], frames[depth]
        wanted = HOLDS if has_seat(table.choosers, node.seat) else FAILS
        if verdict == UNDECIDED:  # a new position
            verdict = _outcome(table, node)
            if verdict != UNDECIDED:
                depth -= 1
                continue
            first = frames[depth - 1].end if depth else 0
            rows = table.end[node.seat] - table.first[node.seat]
            if nodes <= 0 or first + 3 * rows >= len(waiting):
                return UNDECIDED, nodes - 1
            end = _list_moves(table, node, plays, burdens, waiting, first)
            frame.first, frame.next, frame.end, verdict = first, first, end, 1 - wanted
            nodes -= 1 + (rows if node.top == LEAD else end - first) // _PLAYS_A_NODE
            if end - first > 1:
                frame.key = _key(table, node)
                entry = memory[frame.key & slots] ^ frame.key
                if entry <= np.uint64(HOLDS):
                    verdict, depth = as_int64(entry), depth - 1
                    continue
                if _may_run(table, node) and _runs_out(table, node, plays, waiting, first, end):
                    memory[frame.key & slots] = frame.key ^ np.uint64(wanted)
                    verdict, depth = wanted, depth - 1
                    continue
                killer, bonus = killers[_killer_slot(node)], ordering.killer_bonus(table)
                for place in range(first, end):
                    waiting[place] += (waiting[place] & _ROW_MASK == killer) * (bonus << _ROW_BITS)
        if verdict != wanted and frame.next < frame.end:
            nodes -= (frame.end - frame.next) // _PLAYS_A_NODE
            path[depth + 1], frame.row = node, _take_best(frame, waiting)
            make_move(table, path[depth + 1], plays[frame.row])
            verdict, depth = UNDECIDED, depth + 1
            continue
        if frame.end - frame.first > 1:
            memory[frame.key & slots] = frame.key ^ np.uint64(verdict)
            if verdict == wanted:
                killers[_killer_slot(node)] = frame.row
        depth -= 1
    return verdict, nodes


@kernel
def _solve(
    tables: Array,
    roots: Array,
    plays: Array,
    tries: Ints,
    verdicts: Array,
    nodes: int,
    enough: int,
    path: Array,
    frames: Array,
    waiting: Ints,
    memory: Array,
    killers: Array,
    burdens: Array,
) -> int:
    """Tries take turns with a growing share of the nodes, so that a hard one cannot starve the easy ones."""
    for i in range(len(roots)):
        share, going, tables[i].weighed = _FIRST_SHARE, True, False
        while going and nodes > 0:
            going = False
            if share == 2 * _FIRST_SHARE:
                ordering.weigh(tables[i], roots[i], plays, burdens)
            for j in range(len(tries)):
                if verdicts[i, j] != UNDECIDED or nodes <= 0:
                    continue
                path[0], given = roots[i], min(share, nodes)
                make_move(tables[i], path[0], plays[tries[j]])
                verdict, left = _search(
                    tables[i], plays, given, path, frames, waiting, memory, killers, burdens
                )
                verdicts[i, j], nodes = verdict, nodes - max(1, given - left)
                going |= verdict == UNDECIDED
                if verdict == enough != UNDECIDED:
                    going = False
                    break
            share = min(2 * share, nodes)
    return nodes
