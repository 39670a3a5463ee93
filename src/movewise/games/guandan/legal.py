"""The legal moves. First come the shapes that a hand can fill; then each gets its cards.

The full list fills a shape in every way. The reduced list fills it in one: natural cards before wilds, and
of those the ones that straight flushes need least.
"""

import numpy as np

from movewise.core.arrays import Array, Ints, Record, Views
from movewise.core.bits import as_int64, count_bits, lowest_bit, without_lowest
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.turn import grown
from movewise.games.guandan.codes import (
    BACK,
    BIG_JOKER,
    BOMB,
    COUNT,
    FIRST_SHAPE,
    FLUSH,
    FULL_HOUSE,
    JOKERS,
    KINGS,
    LONG_NEEDS,
    LONG_SHAPES,
    NEEDS,
    PAIR,
    PASS,
    PLATE,
    ROCKET_SHAPE,
    SHAPE_HEIGHTS,
    SHAPES,
    SINGLE,
    SMALL_JOKER,
    STRAIGHT,
    SUITS_DOUBLED,
    SUITS_HELD,
    TEN,
    TRIBUTE,
    WILD,
    WINDOWS,
    beats,
    copies_of,
    count_of,
    flush_starts,
    has_both_jokers,
    has_four_jokers,
    height,
    in_suit,
    is_bomb,
    is_one_suit,
    key_of,
    kind_of,
    lowest_rank,
    one_card,
    part_count,
    part_of,
    rank_at,
    ranks_in_suit,
    ranks_with,
    runs_with,
    same_suit,
    shape_of,
    size_of,
    squeeze,
    stairs,
    wilds_of,
    with_part,
    with_wilds,
)
from movewise.games.guandan.long_codes import is_long
from movewise.games.guandan.state import LONG_SEQUENCES, PAYING, PLAYING, RETURN_ANY, RETURN_NINE, ROCKET

_USUAL_SHAPES = len(SHAPES) + 13 * 7 + len(WINDOWS) + 2  # with bombs, straight flushes, four jokers and pass
_MOST_SHAPES = _USUAL_SHAPES + len(LONG_SHAPES) + 1
_PAIR_CHOICES = 15  # for a full house's triple: any other rank, or two wilds
_MOST_PARTS = 13


def most_reduced(house: int) -> int:
    """No reduced list is longer than this. A straight flush may come in each suit."""
    added = len(LONG_SHAPES) * bool(house & LONG_SEQUENCES) + bool(house & ROCKET)
    return _USUAL_SHAPES + 3 * len(WINDOWS) + added


@kernel
def _is_declarable(move: int, level: int) -> bool:
    """Whether a shape that has all its cards may be declared as that shape."""
    kind = kind_of(move)
    if kind == FULL_HOUSE:  # two wilds alone are one pair, not a pair of each rank
        rank, _, suits = part_of(move, 1)
        return suits != 0 or rank == WILD
    if kind == STRAIGHT:
        return is_long(move) or wilds_of(move) > 0 or not is_one_suit(move)
    if kind == FLUSH:
        return is_one_suit(move)
    return wilds_of(move) < size_of(move) or ((kind <= PAIR or kind == BACK) and key_of(move) == level)


@kernel
def _flush_cards(suits: int, wilds: int) -> tuple[int, int, int]:
    """The cards in straight flushes that need no wild, one at most and two at most, if the hand has those."""
    none = one = two = 0
    for suit in range(4):
        held = ranks_in_suit(suits, suit)
        starts = runs_with(held, 5 - wilds)
        while starts:
            ranks, starts = held & WINDOWS[lowest_rank(starts)], without_lowest(starts)
            none |= in_suit(ranks, suit) if count_bits(ranks) == 5 else 0
            one |= in_suit(ranks, suit) if count_bits(ranks) >= 4 else 0
            two |= in_suit(ranks, suit)
    return none, one, two


@inline_kernel
def _list_ordinary(counts: int, wilds: int, level: int, top: int, shapes: Ints, count: int) -> int:
    """Append the ordinary shapes that beat `top` and that the hand can fill. Returns the new count."""
    held, lowest = stairs(counts), -1 if top == PASS else height(top, level)
    first, last = (SINGLE, PLATE) if top == PASS else (kind_of(top), min(kind_of(top), PLATE))
    for kind in range(first, last + 1):
        # The full houses of one triple stand together, and are skipped together if the hand lacks it.
        together = _PAIR_CHOICES if kind == FULL_HOUSE else FIRST_SHAPE[kind + 1] - FIRST_SHAPE[kind]
        for start in range(FIRST_SHAPE[kind], FIRST_SHAPE[kind + 1], together):
            if kind == FULL_HOUSE and count_of(counts, key_of(SHAPES[start])) + wilds < 3:
                continue
            for i in range(start, start + together):
                shapes[count], missing = SHAPES[i], NEEDS[i] & ~held
                fits = (count_bits(missing) <= wilds) & (missing & JOKERS == 0)
                count += fits & (SHAPE_HEIGHTS[level, i] > lowest)
    return count


@inline_kernel
def _list_long(counts: int, wilds: int, level: int, top: int, shapes: Ints, count: int) -> int:
    """The same for the long sequences."""
    held = stairs(counts)
    for i in range(len(LONG_SHAPES)):
        if count_bits(LONG_NEEDS[i] & ~held) <= wilds and beats(LONG_SHAPES[i], top, level):
            shapes[count] = LONG_SHAPES[i]
            count += 1
    return count


@inline_kernel
def _list_plays(counts: int, suits: int, wilds: int, level: int, top: int, house: int, shapes: Ints) -> int:
    """Put the shapes that beat `top` and that the hand can fill in `shapes`, and return how many."""
    shapes[0] = PASS
    count = int(top != PASS)
    if not is_long(top):
        count = _list_ordinary(counts, wilds, level, top, shapes, count)
    if house & LONG_SEQUENCES and (top == PASS or is_long(top)):
        count = _list_long(counts, wilds, level, top, shapes, count)
    ranks, any_bomb_beats = ranks_with(counts & ~JOKERS, 4 - wilds), not is_bomb(top)
    while ranks:
        rank, ranks = lowest_rank(ranks), without_lowest(ranks)
        for size in range(4, count_of(counts, rank) + wilds + 1):
            shapes[count] = shape_of(BOMB, rank, size, 0)
            count += any_bomb_beats or beats(shapes[count], top, level)
    starts = flush_starts(suits, wilds)
    while starts:
        start, starts = lowest_rank(starts), without_lowest(starts)
        shapes[count] = shape_of(FLUSH, (start + 12) % 13, 5, 0)
        count += any_bomb_beats or beats(shapes[count], top, level)
    if house & ROCKET and has_both_jokers(counts):
        shapes[count] = ROCKET_SHAPE
        count += beats(ROCKET_SHAPE, top, level)
    shapes[count] = shape_of(KINGS, BIG_JOKER, 4, 0)
    return count + has_four_jokers(counts)


@kernel
def may_return(rank: int, level: int, house: int) -> bool:
    """Whether a card of this rank may be returned by one who has lower cards."""
    return bool(house & RETURN_ANY) or (rank != level and rank <= (TEN - 1 if house & RETURN_NINE else TEN))


@kernel
def list_gifts(hand: Array, level: int, stage: int, house: int, shapes: Ints) -> int:
    """Tribute is the highest card that is not wild. A return is one that the rules allow, or the lowest."""
    count = 0
    for place in range(15):
        rank = rank_at(14 - place if stage == PAYING else place, level)
        held = hand[rank] + (hand[WILD] if rank == level and stage != PAYING and house & RETURN_ANY else 0)
        if held and (count == 0 or (stage != PAYING and may_return(rank, level, house))):
            shapes[count] = shape_of(TRIBUTE if stage == PAYING else BACK, rank, 1, 0)
            count += 1
    return count


@inline_kernel
def _list_shapes(view: Record, shapes: Ints) -> tuple[int, int, int]:
    """Fills `shapes`. Returns their number, the wilds that may go into them, and the hand's suits."""
    public, wilds = view.public, as_int64(view.hand[WILD])
    level, house = as_int64(public.level), as_int64(public.house)
    counts, suits = squeeze(view.hand)
    if public.stage != PLAYING:
        given_wilds = wilds if public.stage != PAYING and house & RETURN_ANY else 0
        return list_gifts(view.hand, level, as_int64(public.stage), house, shapes), given_wilds, suits
    return _list_plays(counts, suits, wilds, level, public.top, house, shapes), wilds, suits


@kernel
def _cheapest(held: int, count: int, rank: int, flushes: tuple[int, int, int]) -> int:
    """Up to `count` cards of a rank's byte: second copies first, and those of a finished flush last."""
    if COUNT[held] <= count:
        return held
    none, one, two = count_of(flushes[0], rank), count_of(flushes[1], rank), count_of(flushes[2], rank)
    rest = held
    for _ in range(count):
        suits = SUITS_HELD[rest]  # each line keeps the cheaper of these suits, if there is one
        suits = suits & ~none or suits
        suits = suits & ~one or suits
        suits = suits & ~two or suits
        rest -= one_card(lowest_bit(SUITS_DOUBLED[rest] or suits))
    return held - rest


@kernel
def _best_fill(view: Record, shape: int, flushes: tuple[int, int, int]) -> int:
    move, wilds = shape, size_of(shape)
    for part in range(part_count(shape)):
        rank, width, _ = part_of(shape, part)
        if rank != WILD:
            suits = _cheapest(as_int64(view.hand[rank]), width, rank, flushes)
            move = with_part(move, part, suits)
            wilds -= COUNT[suits]
    return with_wilds(move, wilds, as_int64(view.public.level))


@kernel
def _break_flush(view: Record, move: int, flushes: tuple[int, int, int]) -> int:
    """Change one card of a straight that came out in one suit: for another suit, or else for a wild."""
    for part in range(5):
        rank, _, card = part_of(move, part)
        held = as_int64(view.hand[rank])
        others = held - same_suit(held, card)
        if others:
            return with_part(move, part, _cheapest(others, 1, rank, flushes))
    return with_wilds(with_part(move, 0, 0), 1, as_int64(view.public.level)) if view.hand[WILD] else move


@inline_kernel
def _add_flushes(view: Record, shape: int, suits: int, moves: Ints, count: int) -> int:
    """A straight flush for each set of ranks that some suit holds."""
    window = WINDOWS[(key_of(shape) + 1) % 13]
    for suit in range(4):
        held = ranks_in_suit(suits, suit) & window
        wanted = count_bits(held) + view.hand[WILD] >= 5
        for earlier in range(suit):
            wanted &= ranks_in_suit(suits, earlier) & window != held
        if wanted:
            move = with_wilds(shape, 5 - count_bits(held), as_int64(view.public.level))
            for part in range(5):
                move = with_part(move, part, count_of(held, part_of(shape, part)[0]) * one_card(suit))
            moves[count] = move
            count += 1
    return count


@kernel
def reduced_moves(views: Views) -> tuple[Ints, Ints]:
    """One move for each set of ranks, with wilds only where natural cards are missing."""
    offsets, shapes = np.zeros(len(views) + 1, np.int64), np.empty(_MOST_SHAPES, np.int64)
    moves, count = np.empty(12 * len(views), np.int64), 0
    for i in range(len(views)):
        view, level = views[i], as_int64(views[i].public.level)
        listed, wilds, suits = _list_shapes(view, shapes)
        if count + 4 * listed > len(moves):
            moves = grown(moves, count, 4 * listed)
        may_pass = int(view.public.top != PASS)  # then that is the first shape
        if may_pass:
            moves[count], count = PASS, count + 1
        flushes = _flush_cards(suits, as_int64(view.hand[WILD])) if listed > may_pass else (0, 0, 0)
        for j in range(may_pass, listed):
            shape, kind = shapes[j], kind_of(shapes[j])
            if kind == FLUSH:
                count = _add_flushes(view, shape, suits, moves, count)
                continue
            move = _best_fill(view, shape, flushes)
            if kind == STRAIGHT and not _is_declarable(move, level):
                move = _break_flush(view, move, flushes)
            moves[count] = move
            count += wilds_of(move) <= wilds and _is_declarable(move, level)
        offsets[i + 1] = count
    return moves[:count], offsets


@kernel
def _list_parts(view: Record, shape: int, wilds: int, choices: Ints) -> int:
    """For each part, a row of `choices`: how many bytes can fill it, then those. Returns their product."""
    product = 1
    for part in range(part_count(shape)):
        rank, width, _ = part_of(shape, part)
        held = 0 if rank == WILD else as_int64(view.hand[rank])
        fewest = width if SMALL_JOKER <= rank <= BIG_JOKER else width - wilds
        count = 0
        for suits in range(held + 1):
            within = fewest <= COUNT[suits] <= width
            for suit in range(4):
                within &= copies_of(suits, suit) <= copies_of(held, suit)
            if within:
                count += 1
                choices[part, count] = suits
        choices[part, 0] = count
        product *= count
    return product


@inline_kernel
def _add_fillings(
    shape: int, wilds: int, level: int, choices: Ints, path: Ints, moves: Ints, count: int
) -> int:
    """Append each way to fill a shape with just so many wilds. Returns the new count.

    It is a depth-first search from the last part. A row of `path` has the choice that a part has reached,
    and the wilds that the later parts have left for it.
    """
    move, last = shape, part_count(shape) - 1
    part, path[last, 0], path[last, 1] = last, 0, wilds
    while part <= last:
        path[part, 0] += 1
        if path[part, 0] > choices[part, 0]:
            part += 1
            continue
        suits = choices[part, path[part, 0]]
        move, left = with_part(move, part, suits), path[part, 1] - part_of(shape, part)[1] + COUNT[suits]
        if part and left >= 0:
            part -= 1
            path[part, 0], path[part, 1] = 0, left
        elif left == 0:
            moves[count] = with_wilds(move, wilds, level)
            count += _is_declarable(moves[count], level)
    return count


@kernel
def all_moves(views: Views) -> tuple[Ints, Ints]:
    """Every distinct set of cards, for every reading."""
    offsets, shapes = np.zeros(len(views) + 1, np.int64), np.empty(_MOST_SHAPES, np.int64)
    moves, count = np.empty(len(views), np.int64), 0
    choices, path = np.empty((_MOST_PARTS, 1 + 3**4), np.int64), np.empty((_MOST_PARTS, 2), np.int64)
    for i in range(len(views)):
        view, level = views[i], as_int64(views[i].public.level)
        listed, wilds, _ = _list_shapes(view, shapes)
        for shape in shapes[:listed]:
            ways = _list_parts(view, shape, wilds, choices)
            if count + ways > len(moves):
                moves = grown(moves, count, ways)
            if shape == PASS:
                moves[count] = PASS
                count += 1
                continue
            for used in range(wilds + 1):  # moves with fewer wilds come first
                count = _add_fillings(shape, used, level, choices, path, moves, count)
        offsets[i + 1] = count
    return moves[:count], offsets
