"""What Guandan offers the solver.

A known hand has a field for each rank, and one for the wilds. Only a suit that could make a straight flush
in that hand keeps fields of its own, so moves that differ in suits which cannot matter become one play.
"""

import numpy as np

from movewise.core.arrays import Array, Ints, Record, Views
from movewise.core.bits import as_int64, highest_bit
from movewise.core.kernel import kernel
from movewise.core.notation import Knowledge
from movewise.games.guandan.codes import (
    COUNT,
    PASS,
    SMALL_JOKER,
    WILD,
    add_cards,
    copies_of,
    height,
    kind_of,
    part_count,
    part_of,
    ranks_in_suit,
    runs_with,
    size_of,
    squeeze,
    tier,
    wilds_of,
)
from movewise.games.guandan.legal import all_moves, reduced_moves
from movewise.games.guandan.long_codes import is_long
from movewise.games.guandan.sampling import known_card
from movewise.games.guandan.state import PLAYING, VIEW, fill_unseen
from movewise.search.cards.encoding import BOMBS, FAMILY, NOBODY, PLAY
from movewise.search.cards.layout import Hands, SolverRules, Trick

# The pool has four bits for each rank. The wilds come last, and their guard stays clear of the sign bit.
_POOL_GUARDS = 0x4888_8888_8888_8888
_SUIT_SHIFTS = 2 * np.arange(4)


class GuandanSolver(SolverRules):
    seats = 4
    goals = (-2, -1, 1, 2, 3)

    def knowledge(self, view: Record) -> Knowledge:
        public, pool, held = view["public"], np.empty(16, np.uint8), np.zeros((4, 16), np.uint8)
        fill_unseen(pool, view)
        left, leaders = public["left"].astype(np.int64), (int(public["top_seat"]),) if public["top"] else ()
        for seat in range(4 if public["payers"] else 0):
            if seat != view["seat"] and left[seat]:
                add_cards(held[seat], known_card(public, seat), 1)
        order = tuple(public["order"][: public["out"]].tolist())
        return Knowledge(pool, held, left, left, leaders, out_orders=(order,))

    def trick(self, view: Record) -> Trick | None:
        public = view["public"]
        if public["stage"] != PLAYING:
            return None
        first_out = int(public["order"][0]) if public["out"] else NOBODY
        return _trick(view, int(public["top_seat"]), first_out)

    def tricks(self, view: Record, knowledge: Knowledge) -> list[Trick]:
        firsts = sorted({order[0] if order else NOBODY for order in knowledge.out_orders})
        return [_trick(view, leader, first) for leader in knowledge.leaders or (0,) for first in firsts]

    def sizes(self, hands: Array) -> Ints:
        return np.asarray(COUNT[hands].sum(axis=-1))

    def without(self, hand: Array, move: int) -> Array | None:
        cards = np.zeros(16, np.uint8)
        add_cards(cards, move, 1)
        enough = (cards[:, None] >> _SUIT_SHIFTS & 3) <= (hand[:, None] >> _SUIT_SHIFTS & 3)
        return hand - cards if enough.all() else None

    def lay_out(self, view: Record, hands: Array) -> Hands:
        codes, offsets = all_moves(_leads(view, hands))
        words, guards, plays = (
            np.zeros_like(offsets[1:]),
            np.zeros_like(offsets[1:]),
            np.zeros(len(codes), PLAY),
        )
        _encode(hands, int(view["public"]["level"]), codes, offsets, words, guards, plays)
        return Hands(words, guards, plays, codes, offsets)

    def lay_out_pool(self, view: Record, pool: Array, held: Array) -> tuple[Hands, Ints, Ints]:
        codes, offsets = reduced_moves(_leads(view, pool[None]))
        counts, plays = COUNT[pool], np.zeros(len(codes), PLAY)
        _encode_pool(counts, int(view["public"]["level"]), codes, plays)
        word = np.array([(counts % 8 << 4 * np.arange(16)).sum()])
        forgotten = np.zeros(4, np.int64)
        return Hands(word, np.array([_POOL_GUARDS]), plays, codes, offsets), forgotten, forgotten


def _trick(view: Record, leader: int, first_out: int) -> Trick:
    top = _strength(int(view["public"]["top"]), int(view["public"]["level"]))
    return Trick(top, leader, 0b0101 << int(view["seat"]) % 2, first_out)


def _leads(view: Record, hands: Array) -> Views:
    leads = np.zeros(len(hands), VIEW)
    leads["hand"], leads["public"]["level"], leads["public"]["top"] = hands, view["public"]["level"], PASS
    leads["public"]["house"] = view["public"]["house"]
    return leads


@kernel
def _strength(move: int, level: int) -> int:
    if move == PASS:
        return 0
    family = kind_of(move) + (3 * part_count(move) if is_long(move) else 0)  # each length is a family
    return (BOMBS + 16 * tier(move) if tier(move) else FAMILY * family) + height(move, level)


@kernel
def _encode(
    hands: Array, level: int, codes: Ints, offsets: Ints, words: Ints, guards: Ints, plays: Array
) -> None:
    """A field of n cards takes at most 2n bits with its guard, so any hand fits in a word."""
    shifts, fields, counts = np.empty((16, 4), np.int64), np.empty(4, np.int64), np.empty(5, np.int64)
    for i in range(len(hands)):
        suits, shift = squeeze(hands[i])[1], 0
        for suit in range(4):  # the fifth field of a rank is for the suits that do not matter
            fields[suit] = suit if runs_with(ranks_in_suit(suits, suit), 5 - hands[i, WILD]) else 4
        for rank in range(16):
            for field in range(5):
                counts[field] = 0
                for suit in range(4):
                    if fields[suit] == field:
                        counts[field] += copies_of(as_int64(hands[i, rank]), suit)
                        shifts[rank, suit] = shift
                if counts[field]:
                    words[i] += counts[field] << shift
                    shift += highest_bit(counts[field]) + 2
                    guards[i] += 1 << shift - 1
        for j in range(offsets[i], offsets[i + 1]):
            move, play = codes[j], plays[j]
            play.cards, play.strength = wilds_of(move) << shifts[WILD, 0], _strength(move, level)
            play.size = size_of(move)
            for part in range(part_count(move)):
                rank, _, byte = part_of(move, part)
                for suit in range(4):
                    play.cards += copies_of(byte, suit) << shifts[rank, suit]


@kernel
def _encode_pool(counts: Ints, level: int, codes: Ints, plays: Array) -> None:
    """Each play is charged only the cards that every way to make it needs. A rank of eight never runs out."""
    for j in range(len(codes)):
        move, play = codes[j], plays[j]
        play.cards, play.strength, play.size = (
            wilds_of(move) << 4 * WILD,
            _strength(move, level),
            size_of(move),
        )
        for part in range(part_count(move)):
            rank, width, _ = part_of(move, part)
            if rank != WILD and counts[rank] < 8:
                play.cards += max(0, width - (counts[WILD] if rank < SMALL_JOKER else 0)) << 4 * rank


SOLVER_RULES = GuandanSolver()
