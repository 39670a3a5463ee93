"""An exact solver for games in which players beat the last play or pass, and race to go out.

It answers one question: can a *side* reach its *goal*? That is minimax with only two values, so a player
stops at the first move that suits them. A transposition table remembers each answer.

It knows no game. A set of cards is one word, with a bit field for each kind of card and a *guard* bit above
each field. A game lists beforehand every play that each hand holds.

A hand may also be hidden. Its player may then play any cards of the *pool* that their count allows, and so
picks the hand during play. What holds against that holds in every deal, with one way of playing for all.
"""

import numpy as np

from movewise.core.arrays import Array, Ints, Record
from movewise.core.bits import as_int64, count_bits, lowest_bit, only_lowest
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.randomness import draw

FAILS, HOLDS, UNDECIDED = 0, 1, -1
NOBODY = UNLIMITED = -1

# A play's *strength* is FAMILY times its family, plus its height there. A play beats the weaker ones of its
# own family, and a bomb beats all that are weaker. The first family is the single cards.
FAMILY = 256
LEAD, SINGLES, BOMBS = 0, FAMILY, 100 * FAMILY
PLAY = np.dtype([("cards", "i8"), ("strength", "i4"), ("size", "i4")], align=True)
PASS = 0  # the first row of the plays, which is all zeros

# What changes in play.
NODE = np.dtype(
    [
        ("hands", "i8", (4,)),  # of a hidden hand, the part that is known
        ("pool", "i8"),
        ("most", "i1", (4,)),  # cards in each hand, at most
        ("room", "i1", (4,)),  # how many of those may come from the pool
        ("top", "i2"),  # the strength to beat, or LEAD
        ("top_seat", "i1"),
        ("seat", "i1"),
        ("first_out", "i1"),  # a seat, or NOBODY
        ("patience", "i1"),  # the search gives up after so many more plays by those who are not choosers
    ],
    align=True,
)
# What does not change, and the question. A set of seats has a bit for each.
TABLE = np.dtype(
    [
        ("guards", "i8", (4,)),
        ("first", "i8", (4,)),  # each seat's rows of the plays, weakest first
        ("end", "i8", (4,)),
        ("hidden", "i1", (4,)),
        ("slack", "i1", (4,)),  # a hand may have so many cards fewer than its `most`
        ("seats", "i1"),
        ("side", "i1"),
        # The seats of the side that pick their best move. The rest of the side may play anything, except
        # that they go out when they are sure to be able to, and do not beat a chooser.
        ("choosers", "i1"),
        ("goal", "i1"),  # 1: to go out first. With four seats also the levels to gain, from -2 to 3
    ],
    align=True,
)
_DEEPEST = 4 * 108  # every card a single, and three passes after each
_FRAME = np.dtype([("key", "u8"), ("first", "i8"), ("next", "i8"), ("end", "i8")], align=True)
_ROW_BITS = 24  # a waiting move is its promise, above its row
_PLAYS_A_NODE = 32  # looking through so many plays is charged as one more position


class Workspace:
    """The memory of one search, for a budget of so many nodes."""

    def __init__(self, nodes: int) -> None:
        self.memory = np.zeros(1 << min(max(nodes.bit_length() - 1, 8), 21), np.uint64)
        self.path, self.frames = np.empty(_DEEPEST, NODE), np.empty(_DEEPEST, _FRAME)
        self.waiting = np.empty(1 << 17, np.int64)
        self.questions = 0  # so far. Each has its own entries in the memory, which is never cleared

    def solve(self, tables: Array, roots: Array, plays: Array, tries: Ints, nodes: int) -> tuple[Array, int]:
        """The verdict by root and try (a row of the plays), and how many of the `nodes` were left."""
        self.questions += len(roots)
        verdicts = np.full((len(roots), len(tries)), UNDECIDED, np.int8)
        space = self.path, self.frames, self.waiting, self.memory
        return verdicts, _solve(tables, roots, plays, tries, verdicts, nodes, self.questions, *space)

    def solve_again(
        self, table: Array, root: Array, plays: Array, tries: Ints, nodes: int
    ) -> tuple[Array, int]:
        """`solve` for one root of the last question's table, with all that was learned of it."""
        self.questions -= 1
        return self.solve(table, root, plays, tries, nodes)

    def moves(self, table: Array, root: Array, plays: Array) -> Ints:
        """The rows that the player of one root may play, the most promising first."""
        listed = self.waiting[: _list_moves(table[0], root[0], plays, self.waiting, 0)]
        return np.sort(listed)[::-1] & ((1 << _ROW_BITS) - 1)


@inline_kernel
def _has(seats: int, seat: int) -> bool:
    return bool(seats >> seat & 1)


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
    """Each field is lent its guard bit, and only one that runs short spends it."""
    seat = node.seat
    guards, hand = table.guards[seat], node.hands[seat]
    if not table.hidden[seat]:
        return bool(((hand | guards) - play.cards) & guards == guards)
    if play.size > node.most[seat] or ((hand + node.pool | guards) - play.cards) & guards != guards:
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
        if not _has(table.side, seat) and node.hands[seat] == 0 and node.most[seat] <= table.slack[seat]:
            node.most[seat] = 0  # these may have been an opponent's last cards
        if node.most[seat] == 0 and node.first_out == NOBODY:
            node.first_out = seat
        if node.patience > 0 and not _has(table.choosers, seat):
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
    if not _has(table.side, first):
        least, most = -most, -least
    return HOLDS if least >= table.goal else FAILS if most < table.goal else UNDECIDED


@inline_kernel
def _promise(table: Record, node: Record, play: Record) -> int:
    """A guess at how good a play is. Good moves are tried first, since one good move ends a node."""
    seat, height = node.seat, play.strength % FAMILY
    if play.size == node.most[seat]:
        return 1 << 20
    if table.hidden[seat]:
        return int(4096 + FAMILY * play.size + height)
    guards = table.guards[seat]
    lowest = (guards << 1 | 1) & ((1 << 63) - 1)  # the lowest bit of each field
    kinds = count_bits(((node.hands[seat] | guards) - lowest) & guards)
    left = count_bits(((node.hands[seat] - play.cards | guards) - lowest) & guards)
    return int(4096 + 64 * (kinds - left) + 4 * play.size - height)


@inline_kernel
def _list_moves(table: Record, node: Record, plays: Array, waiting: Ints, first: int) -> int:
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
            waiting[end] = _promise(table, node, play) << _ROW_BITS | row
            end += 1
            goes_out = row if play.size == node.most[seat] else goes_out
        row += 1
    ours = _has(table.side, seat)
    if ours and not _has(table.choosers, seat):
        sure = goes_out != PASS and (node.room[seat] == 0 or (node.most[seat] == 1 and top < 2 * SINGLES))
        for row in range(table.first[seat], stronger if sure and node.room[seat] else 0):
            sure = sure and not _can_play(table, node, plays[row])  # the last card may be too low
        if sure or (top != LEAD and _has(table.choosers, node.top_seat)):
            waiting[first] = goes_out if sure else PASS
            return first + 1
    if top != LEAD:
        waiting[end] = (8192 if ours == _has(table.side, node.top_seat) else 4096) << _ROW_BITS | PASS
        end += 1
    return end


@inline_kernel
def _key(table: Record, node: Record) -> np.uint64:
    """A 64-bit hash of all that the verdict depends on."""
    rest = (node.top << 2 | node.top_seat if node.top != LEAD else 0) << 2 | node.seat
    rest = ((rest << 3 | node.first_out + 1) << 4 | node.patience + 1) << 3 | table.goal + 3
    key = draw(node.pool, 4)
    for seat in range(4):
        rest = rest << 5 | node.most[seat]
        key ^= draw(node.hands[seat], seat)
    return key ^ draw(rest, 5)


@inline_kernel
def _take_best(frame: Record, waiting: Ints) -> int:
    """The row of the most promising move that still waits."""
    best = frame.next
    for place in range(frame.next + 1, frame.end):
        best = place if waiting[place] > waiting[best] else best
    move, waiting[best] = waiting[best], waiting[frame.next]
    frame.next += 1
    return int(move & ((1 << _ROW_BITS) - 1))


@inline_kernel
def _search(
    table: Record,
    plays: Array,
    nodes: int,
    salt: np.uint64,
    path: Array,
    frames: Array,
    waiting: Ints,
    memory: Array,
) -> tuple[int, int]:
    """The verdict on `path[0]`, and the nodes that are left. An entry of `memory` is a key and a verdict."""
    depth, verdict, slots, one = 0, UNDECIDED, np.uint64(len(memory) - 1), np.uint64(1)
    while depth >= 0:
        node, frame = path[depth], frames[depth]
        wanted = HOLDS if _has(table.choosers, node.seat) else FAILS
        if verdict == UNDECIDED:  # a new position
            verdict = _outcome(table, node)
            if verdict != UNDECIDED:
                depth -= 1
                continue
            frame.first = frame.next = frames[depth - 1].end if depth else 0
            rows = table.end[node.seat] - table.first[node.seat]
            if nodes <= 0 or frame.first + rows >= len(waiting):
                return UNDECIDED, nodes - 1
            frame.end = _list_moves(table, node, plays, waiting, frame.first)
            nodes -= 1 + (rows if node.top == LEAD else frame.end - frame.first) // _PLAYS_A_NODE
            if frame.end - frame.first > 1:
                frame.key = _key(table, node)
                entry = memory[frame.key & slots] ^ frame.key ^ salt
                if entry <= one:
                    verdict, depth = as_int64(entry), depth - 1
                    continue
            verdict = 1 - wanted
        if verdict != wanted and frame.next < frame.end:
            nodes -= (frame.end - frame.next) // _PLAYS_A_NODE
            path[depth + 1] = node
            make_move(table, path[depth + 1], plays[_take_best(frame, waiting)])
            verdict, depth = UNDECIDED, depth + 1
            continue
        if frame.end - frame.first > 1:
            memory[frame.key & slots] = frame.key ^ salt ^ np.uint64(verdict)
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
    questions: int,
    path: Array,
    frames: Array,
    waiting: Ints,
    memory: Array,
) -> int:
    """Tries take turns with a growing share of the nodes, so that a hard one cannot starve the easy ones."""
    for i in range(len(roots)):
        share, undecided, salt = 1024, len(tries), draw(np.uint64(0), questions - len(roots) + i)
        while undecided and nodes > 0:
            for j in range(len(tries)):
                if verdicts[i, j] == UNDECIDED and nodes > 0:
                    path[0], given = roots[i], min(share, nodes)
                    make_move(tables[i], path[0], plays[tries[j]])
                    verdicts[i, j], left = _search(
                        tables[i], plays, given, salt, path, frames, waiting, memory
                    )
                    nodes -= max(1, given - left)
                    undecided -= verdicts[i, j] != UNDECIDED
            share = min(4 * share, nodes)
    return nodes
