"""Laying out a card position for the solver, and what a game must supply for that."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from movewise.core.arrays import Array, Ints, Record
from movewise.core.notation import Knowledge
from movewise.search.cards.encoding import NODE, PLAY, TABLE, UNLIMITED
from movewise.search.cards.solver import Layout


class Hands(NamedTuple):
    """Some hands in the solver's encoding, with every play that each holds."""

    words: Ints
    guards: Ints
    plays: Array  # those of hand `i` are `offsets[i]:offsets[i + 1]`, in any order
    codes: Ints  # by play: the game's move. Moves that the solver need not tell apart have equal plays
    offsets: Ints


class Trick(NamedTuple):
    """How a position in play stands, apart from its hands."""

    top: int  # the strength to beat, or LEAD
    top_seat: int
    side: int  # a bit for each seat of the mover's side
    first_out: int  # a seat, or NOBODY


class SolverRules(ABC):
    """What a card game offers the solver. Cards are in the encoding of a state's `hands`, and add with `+`.

    The game's code for a pass is 0, and its views have a `hand`.
    """

    seats: ClassVar[int]
    goals: ClassVar[tuple[int, ...]] = (1,)  # what a side can ask for, lowest first
    relative: ClassVar[bool] = False  # whether its words and chains are those of `ranks.py`

    @abstractmethod
    def knowledge(self, view: Record) -> Knowledge:
        """What the player of a true view is sure of."""

    @abstractmethod
    def trick(self, view: Record) -> Trick | None:
        """That of a view. None before play has begun."""

    @abstractmethod
    def tricks(self, view: Record, knowledge: Knowledge) -> list[Trick]:
        """All that the knowledge allows, in a position in play."""

    @abstractmethod
    def sizes(self, hands: Array) -> Ints:
        """How many cards each hand has."""

    @abstractmethod
    def without(self, hand: Array, move: int) -> Array | None:
        """The hand after a move, or None if it lacks the cards."""

    @abstractmethod
    def lay_out(self, view: Record, hands: Array) -> Hands:
        """Hands that are known."""

    @abstractmethod
    def lay_out_pool(self, view: Record, pool: Array, held: Array) -> tuple[Hands, Ints, Ints]:
        """The pool as one hand, and for each seat the word and the size of what it is known to hold of that.

        It may allow too much, but never too little: it may forget what is `held`, or charge a play less.
        """


def open_layout(rules: SolverRules, view: Record, hands: Array, tricks: list[Trick]) -> Layout:
    """A position for each deal and its trick (`hands` by deal and seat), in which all see all the cards."""
    seat, others = int(view["seat"]), np.arange(rules.seats) != view["seat"]
    numbers = np.zeros((len(hands), rules.seats), np.int64)  # the player's own hand is laid out once
    numbers[:, others] = 1 + np.arange(len(hands) * (rules.seats - 1)).reshape(len(hands), -1)
    distinct = np.concatenate([hands[:1, seat], hands[:, others].reshape(-1, *hands.shape[2:])])
    layout = _seat_hands(rules, view, rules.lay_out(view, distinct), numbers, tricks)
    layout.roots["most"][:, : rules.seats] = rules.sizes(distinct)[numbers]
    layout.tables["choosers"], layout.tables["relative"] = layout.tables["side"], rules.relative
    layout.tables["name"] = 0 if rules.relative else np.arange(len(hands))
    return layout


def hidden_layout(rules: SolverRules, view: Record, knowledge: Knowledge, tricks: list[Trick]) -> Layout:
    """A position for each trick, in which only the player chooses. `held` has their hand too."""
    held, seats = knowledge.held.copy(), slice(rules.seats)
    hidden = rules.sizes(held) < knowledge.most
    known = rules.lay_out(view, held[~hidden])
    shown = held[~hidden].sum(axis=0, dtype=held.dtype) - view["hand"]
    held[~hidden] = 0
    pool, words, sizes = rules.lay_out_pool(view, knowledge.pool - shown, held)
    columns = (np.concatenate(pair) for pair in zip(known[:-1], pool[:-1], strict=True))
    both = Hands(*columns, np.append(known.offsets, known.offsets[-1] + pool.offsets[-1]))  # type: ignore[call-arg]
    numbers = np.where(hidden, len(known.words), np.cumsum(~hidden) - 1)
    layout = _seat_hands(rules, view, both, np.tile(numbers, (len(tricks), 1)), tricks)
    tables, roots = layout.tables, layout.roots
    roots["hands"][:, seats] = np.where(hidden, words, both.words[numbers])
    roots["pool"], roots["most"][:, seats] = pool.words[0] - words.sum(), knowledge.most
    roots["room"][:, seats] = hidden * (knowledge.most - sizes)
    tables["hidden"][:, seats], tables["slack"][:, seats] = hidden, knowledge.most - knowledge.fewest
    tables["choosers"] = 1 << int(view["seat"])
    return layout


def _seat_hands(rules: SolverRules, view: Record, hands: Hands, numbers: Ints, tricks: list[Trick]) -> Layout:
    """Give each seat of each position the hand of its number. Equal plays of a hand become one row."""
    owners = np.repeat(np.arange(len(hands.words)), np.diff(hands.offsets))
    kinds = owners << 16 | hands.plays["strength"]
    order = np.lexsort((hands.plays["cards"], kinds))
    kinds, cards = kinds[order], hands.plays["cards"][order]
    fresh = np.flatnonzero(np.diff(kinds, prepend=-1) | np.diff(cards, prepend=0))
    plays = np.zeros(1 + len(fresh), PLAY)
    plays[1:] = hands.plays.take(order[fresh])
    bounds = 1 + np.searchsorted(fresh, hands.offsets)

    seats = slice(rules.seats)
    tables, roots = np.zeros(len(numbers), TABLE), np.zeros(len(numbers), NODE)
    tables["first"][:, seats], tables["end"][:, seats] = bounds[numbers], bounds[numbers + 1]
    tables["guards"][:, seats], roots["hands"][:, seats] = hands.guards[numbers], hands.words[numbers]
    roots["top"], roots["top_seat"], tables["side"], roots["first_out"] = np.array(tricks).T
    tables["seats"], tables["goal"], roots["seat"], roots["patience"] = (
        rules.seats,
        1,
        view["seat"],
        UNLIMITED,
    )
    codes = np.concatenate([[0], hands.codes[order]])
    return Layout(tables, roots, plays, codes, np.concatenate([[0], 1 + fresh, [len(codes)]]))
