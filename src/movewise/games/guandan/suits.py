"""At a real table nobody notes the suits of what is played. Views need suits, so here they are filled in."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from movewise.core.arrays import Array
from movewise.games.guandan.cards import (
    LADDER,
    PACK,
    Cards,
    pack_cards,
    ranks_by_power,
    ranks_of,
    suitless,
    wild_at,
)
from movewise.games.guandan.codes import FLUSH, RANKS, STRAIGHT, SUITS

Cost = Callable[[str], float]  # of giving a card to a play; the cheapest is taken
_MOST_TRIES = 4**5  # of the suits for a deal's straight flushes


def fill_suits(
    plays: Sequence[tuple[int, Cards]], stock: Counter[str], level: int, cost: Cost
) -> list[Cards] | None:
    """The cards of some plays, each given as its kind and cards, with the missing suits taken from `stock`.

    `stock` is the cards that no play names in full. None if it cannot supply them.
    """
    flushes = [i for i, (kind, cards) in enumerate(plays) if kind == FLUSH and suitless(cards)]
    choices = [
        sorted(_in_one_suit(plays[i][1], stock, level), key=lambda f: sum(map(cost, f))) for i in flushes
    ]
    for chosen in itertools.islice(itertools.product(*choices), _MOST_TRIES):
        filled, rest = dict(zip(flushes, chosen, strict=True)), stock.copy()
        for i, cards in filled.items():
            rest.subtract(card for card, typed in zip(cards, plays[i][1], strict=True) if card != typed)
        if min(rest.values(), default=0) >= 0:
            all_cards = [filled.get(i) or _fill(*play, rest, level, cost) for i, play in enumerate(plays)]
            return None if any(map(suitless, all_cards)) else all_cards
    return None


def _in_one_suit(cards: Cards, stock: Counter[str], level: int) -> Iterator[Cards]:
    named = natural_suits(cards, level)
    for suit in SUITS:
        if named <= {suit} and all(stock[suit + rank] > 0 for rank in suitless(cards)):
            yield tuple(card if len(card) == 2 else suit + card for card in cards)


def _fill(kind: int, cards: Cards, stock: Counter[str], level: int, cost: Cost) -> Cards:
    """A level card is wild only if no other is left, and a straight is kept from being a straight flush."""
    filled, wild = list(cards), wild_at(level)
    for i, rank in enumerate(cards):
        if options := [suit + rank for suit in SUITS if len(rank) == 1 and stock[suit + rank] > 0]:
            last = kind == STRAIGHT and len(suitless(filled)) == 1
            shared = natural_suits(filled, level) if last else set()
            filled[i] = min(options, key=lambda card: (card == wild, {card[0]} == shared, cost(card)))
            stock[filled[i]] -= 1
    return tuple(filled)


def natural_suits(cards: Iterable[str], level: int) -> set[str]:
    """The suits that are named, but for that of the wilds."""
    return {card[0] for card in cards if len(card) == 2 and card != wild_at(level)}


def flush_counts(cards: Counter[str], level: int) -> Counter[str]:
    """For each card: in how many straight flushes it can be, among these cards."""
    counts, wild = Counter[str](), wild_at(level)
    for suit, start in itertools.product(SUITS, range(len(LADDER) - 4)):
        held = [card for rank in LADDER[start : start + 5] if (card := suit + rank) != wild and cards[card]]
        if len(held) + cards[wild] >= 5:
            counts.update(held)
    return counts


def unseen_ranks(seen: Iterable[str], level: int) -> dict[str, int]:
    """How many cards of each rank have not been seen, from the lowest rank. Wilds count as level cards."""
    counts = ranks_of(PACK.elements()) - ranks_of(seen)
    return {rank: counts[rank] for rank in ranks_by_power(level) if counts[rank]}


def possible_cards(seen: list[str], held: list[str], level: int, most: int) -> Array:
    """The set of all cards that the others may hold. After a play without suits, it has more than they do.

    They are known to hold `held`, and none of them has more than `most` cards. Suits matter only in straight
    flushes, so where nobody can have one the set is exact but for its suits.
    """
    ranks, unnamed = unseen_ranks(seen + held, level), PACK - Counter(seen + held)
    cards = +Counter({card: min(count, ranks.get(card[1], 0)) for card, count in unnamed.items()})
    if suitless(seen) and (most < 5 or not flush_counts(cards + Counter(held), level)):
        if cards[wild_at(level)]:  # it stays open whether a level card is wild
            del ranks[RANKS[level]]
        for rank, count in ranks.items():
            cards -= Counter([card for card in cards.elements() if card[1] == rank][count:])
    return pack_cards([*cards.elements(), *held], level)
