"""Making imagined hands look like those that players really keep.

Players shed their loose cards and save their bombs, so late in a deal a hand is unlike a random one:
of hands with 4 to 6 cards, a third hold a bomb, against one in a hundred. Weighing random deals could never
find enough of those. So each deal is changed by swaps that favour such traits (the Metropolis method).
"""

import numpy as np

from movewise.core.arrays import Array, Ints, Record, States
from movewise.core.bits import as_int64
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.randomness import draw, draw_fraction
from movewise.games.guandan.codes import (
    COUNT,
    SMALL_JOKER,
    WILD,
    copies_of,
    flush_starts,
    one_card,
    power,
    ranks_in_any_suit,
    runs_with,
    squeeze,
)
from movewise.games.guandan.sampling import card_of, known_card, may_hold

SWAPS = 400  # tried in each deal
_DRAW_LIMIT = 2**16
TRAITS = ("pairs", "triples", "bombs", "bombs' extra cards", "power", "jokers", "wilds", "straight", "flush")
SIZE_CLASS = np.searchsorted([2, 4, 6, 10, 16], np.arange(29))  # by the cards in a hand
#: By size class: the log-odds that each trait adds. `scripts/fit_habits.py` fits them to games of `net`.
HABITS = np.array(
    [
        [2.9, 0.0, 0.0, 0.0, 0.6, 2.7, -0.7, 0.0, 0.0],
        [2.2, 5.0, 9.9, 0.0, 0.2, 2.5, 1.2, 0.0, 0.0],
        [2.5, 5.7, 9.0, 3.1, -0.1, 1.8, 1.2, 6.0, 20.2],
        [1.6, 3.9, 6.6, 2.3, -0.1, 1.6, 0.4, 2.3, 5.3],
        [1.2, 3.0, 4.8, 1.7, -0.4, 1.0, 0.0, 1.4, 2.5],
        [0.6, 1.4, 1.9, 0.7, -0.7, 0.0, -0.8, 0.4, 0.9],
    ]
)


def _traits() -> Array:
    """By a rank's power (15 for the wilds) and its count: what they add to each trait but the last two."""
    place, count = np.meshgrid(np.arange(16), np.arange(10), indexing="ij")
    sets = [count == 2, count == 3, count >= 4, (count - 4).clip(min=0), count * place / 12]
    natural = [trait * (place < SMALL_JOKER) for trait in sets]
    return np.stack(
        [*natural, count * (place >= SMALL_JOKER) * (place < WILD), count * (place == WILD)], axis=2
    )


TRAITS_OF = _traits()


def adjust_deal(states: States, habits: Array = HABITS) -> None:
    """Swap cards among the hands that the mover cannot see. What tribute has shown stays true."""
    _swap_cards(states, np.einsum("st,pct->spc", habits[:, :-2], TRAITS_OF), habits[:, -2:].copy())


@kernel
def runs_of(suits: int, wilds: int) -> tuple[int, int]:
    """The last two traits, from the suits held of each rank: is there a straight, and a straight flush?"""
    return int(runs_with(ranks_in_any_suit(suits), 5) != 0), int(flush_starts(suits, wilds) != 0)


@kernel
def _card(rank: int, byte: int) -> int:
    """A single card as one number, from its rank and its rank's byte."""
    return rank << 8 | byte


@kernel
def _rank_of(card: int) -> int:
    """The rank of a `_card`."""
    return card >> 8


@kernel
def _byte_of(card: int) -> int:
    """What a `_card` adds to its rank's byte."""
    return card & 255


@kernel
def _three_draws(key: np.uint64, counter: int) -> tuple[int, int, int]:
    """One random draw, cut into three numbers below `_DRAW_LIMIT`."""
    bits = as_int64(draw(key, counter) >> np.uint64(16))
    return bits & 0xFFFF, bits >> 16 & 0xFFFF, bits >> 32


@kernel
def _swap_cards(states: States, of_sets: Array, of_runs: Array) -> None:
    cards, sizes, places = np.empty((4, 28), np.int64), np.empty(4, np.int64), np.empty(16, np.int64)
    for state in states:
        for rank in range(16):
            places[rank] = WILD if rank == WILD else power(rank, as_int64(state.public.level))
        for seat in range(4):
            sizes[seat] = _lay_out(state, seat, cards[seat])
        key = draw(state.key, -300)  # `sample` uses the draws down to -200
        for swap in range(SWAPS):
            seats_draw, given_draw, taken_draw = _three_draws(key, 2 * swap)
            left_out = seats_draw % 3
            one, other = (state.seat + 1 + (left_out + 1) % 3) % 4, (state.seat + 1 + (left_out + 2) % 3) % 4
            if sizes[one] == 0 or sizes[other] == 0:
                continue
            i, j = given_draw * sizes[one] // _DRAW_LIMIT, taken_draw * sizes[other] // _DRAW_LIMIT
            given, taken = cards[one, i], cards[other, j]
            gain = _exchange(state, one, given, taken, places, of_sets, of_runs)
            gain += _exchange(state, other, taken, given, places, of_sets, of_runs)
            wanted = gain >= 0 or draw_fraction(key, 2 * swap + 1) < np.exp(gain)
            if wanted and may_hold(state, one, _rank_of(taken)) and may_hold(state, other, _rank_of(given)):
                cards[one, i], cards[other, j] = taken, given
            else:
                _trade(state, one, taken, given)
                _trade(state, other, given, taken)


@kernel
def _trade(state: Record, seat: int, given: int, taken: int) -> None:
    state.hands[seat, _rank_of(given)] -= _byte_of(given)
    state.hands[seat, _rank_of(taken)] += _byte_of(taken)


@inline_kernel
def _exchange(
    state: Record, seat: int, given: int, taken: int, places: Ints, of_sets: Array, of_runs: Array
) -> float:
    """Trade one card of a hand for another. Returns the change in the hand's log-odds."""
    size, gain = SIZE_CLASS[state.public.left[seat]], 0.0
    for sign in (-1, 1):
        for rank in (_rank_of(given), _rank_of(taken)):
            gain += sign * of_sets[size, places[rank], COUNT[state.hands[seat, rank]]]
        if state.public.left[seat] >= 5:
            suits = squeeze(state.hands[seat])[1]
            straight, flush = runs_of(suits, as_int64(state.hands[seat, WILD]))
            gain += sign * (straight * of_runs[size, 0] + flush * of_runs[size, 1])
        if sign < 0:
            _trade(state, seat, given, taken)
    return gain


@kernel
def _lay_out(state: Record, seat: int, cards: Ints) -> int:
    """List a hand's cards, each as a `_card`. A known gift is not listed."""
    known, size = _card(*card_of(known_card(state.public, seat))), 0
    for rank in range(16):
        for suit in range(4):
            for _ in range(copies_of(as_int64(state.hands[seat, rank]), suit)):
                cards[size] = _card(rank, one_card(suit))
                if cards[size] == known:
                    known = 0
                else:
                    size += 1
    return size
