"""Proofs that a move wins or loses, whatever is hidden.

With every hand known, a proof is minimax: both sides play their best. With hidden cards it assumes less.
A *win* needs one way of playing that beats all hands and all play of the opponents. It asks of a partner only
not to beat the player's own play, and to go out with a last card that surely fits. A *loss* needs that the
player's side cannot go out first, even if the opponents do no more than that last thing.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from movewise.core.arrays import Array, Ints, Record
from movewise.core.notation import Knowledge
from movewise.search.cards.encoding import NOBODY, UNLIMITED
from movewise.search.cards.layout import SolverRules, hidden_layout, open_layout
from movewise.search.cards.solver import FAILS, HOLDS, UNDECIDED, Layout, Workspace, make_move, undecided

OPEN_NODES = 8_000_000  # for a position whose hands are all known
_NODES_FOR_ALL = 2_500_000  # of those, or half if that is less. The rest go only to find a winning move
HIDDEN_NODES = 100_000  # for each attempt at a position with hidden cards
# First come the wins in which nobody else plays again. Those are found at once in a hand of any size.
_PATIENCES = (1, UNLIMITED)

Line = tuple[tuple[int, int], ...]  # each seat and its move


RESULTS: dict[int, Literal["win", "loss"]] = {HOLDS: "win", FAILS: "loss"}  # by verdict


class Proof(NamedTuple):
    result: Literal["win", "loss"]
    line: Line = ()  # if every hand is known: a play of the game to its end, from this move on


def prove(
    rules: SolverRules, view: Record, knowledge: Knowledge | None, moves: Ints, nodes: int = OPEN_NODES
) -> list[Proof | None]:
    """For each move of the view's player, a proof or None. Without `knowledge`, the view must be true."""
    if not len(moves) or rules.trick(view) is None:
        return [None] * len(moves)
    knowledge = deduce(rules, view, knowledge or rules.knowledge(view))
    lines: list[Line] = [()] * len(moves)
    if is_open(rules, knowledge):
        layout, space = open_position(rules, view, knowledge), Workspace(nodes)
        tries = layout.rows(moves)
        verdicts = _open_verdicts(layout, space, tries, nodes)
        writer = _LineWriter(rules, layout.some(0, 1), space, knowledge.held, nodes)
        for i in np.flatnonzero(verdicts != UNDECIDED).tolist():
            lines[i] = writer.line(int(moves[i]), int(tries[i]), verdicts[i] == HOLDS)
    else:
        verdicts = _hidden_verdicts(rules, view, knowledge, moves, min(nodes, HIDDEN_NODES))
    return [
        None if verdict == UNDECIDED else Proof(RESULTS[verdict], line)
        for verdict, line in zip(verdicts.tolist(), lines, strict=True)
    ]


def sure_verdicts(rules: SolverRules, view: Record, knowledge: Knowledge, moves: Ints, nodes: int) -> Array:
    """`prove` without lines: HOLDS for a sure win, and FAILS for a sure loss. `knowledge` is `deduce`d."""
    if is_open(rules, knowledge):
        layout = open_position(rules, view, knowledge)
        return _open_verdicts(layout, Workspace(nodes), layout.rows(moves), nodes)
    return _hidden_verdicts(rules, view, knowledge, moves, min(nodes, HIDDEN_NODES))


def deduce(rules: SolverRules, view: Record, knowledge: Knowledge) -> Knowledge:
    """With the player's own hand filled in, and the last unknown one if it must be the rest of the pool."""
    held, fewest, most = knowledge.held.copy(), np.array(knowledge.fewest), np.array(knowledge.most)
    seat = view["seat"]
    held[seat] = 0
    free = knowledge.pool - held.sum(axis=0, dtype=held.dtype)
    held[seat] = view["hand"]
    sizes = rules.sizes(held)
    most[seat] = sizes[seat]
    fewest, unknown = np.where(sizes < most, fewest, sizes), np.flatnonzero(sizes < most)
    if len(unknown) == 1 and (fewest - sizes)[unknown] == rules.sizes(np.array([free])):
        held[unknown] += free
        most[unknown] = fewest[unknown]
    return replace(knowledge, held=held, fewest=fewest, most=most)


def is_open(rules: SolverRules, knowledge: Knowledge) -> bool:
    """Whether every hand is known, by `deduce`d knowledge."""
    return bool((rules.sizes(knowledge.held) == knowledge.most).all())


def open_position(rules: SolverRules, view: Record, knowledge: Knowledge) -> Layout:
    """The known hands, under each trick that the knowledge allows."""
    tricks = rules.tricks(view, knowledge)
    return open_layout(rules, view, np.repeat(knowledge.held[None], len(tricks), axis=0), tricks)


def _open_verdicts(layout: Layout, space: Workspace, tries: Ints, nodes: int) -> Array:
    """The verdicts on which all the tricks agree."""
    verdicts, share = undecided(len(layout.roots), len(tries)), min(_NODES_FOR_ALL, nodes // 2)
    space.solve(layout, tries, verdicts, share)
    if not (verdicts == HOLDS).any(axis=1).all():
        space.solve(layout, tries, verdicts, nodes - share, enough=HOLDS)
    return np.where((verdicts == verdicts[0]).all(axis=0), verdicts[0], UNDECIDED)


def _hidden_verdicts(
    rules: SolverRules, view: Record, knowledge: Knowledge, moves: Ints, nodes: int
) -> Array:
    layout, space = hidden_layout(rules, view, knowledge, rules.tricks(view, knowledge)), Workspace(nodes)
    tries, verdicts = layout.rows(moves), undecided(len(moves))

    def attempt(verdict: int) -> None:
        places = np.flatnonzero(verdicts == UNDECIDED)
        for i in range(len(layout.roots)):
            space.solve(layout.some(i, i + 1), tries[places], found := undecided(1, len(places)), nodes)
            places = places[found[0] == HOLDS]
        verdicts[places] = verdict

    for layout.roots["patience"] in _PATIENCES:
        attempt(HOLDS)
    layout.tables["side"] ^= (1 << rules.seats) - 1  # a loss is a win for opponents who make no choice
    layout.tables["choosers"] = 0
    attempt(FAILS)
    return verdicts


class _LineWriter:
    """Plays a solved position to its end. The winners keep their win, and the losers play on."""

    def __init__(
        self, rules: SolverRules, layout: Layout, space: Workspace, hands: Array, nodes: int
    ) -> None:
        self.rules, self.layout, self.space, self.hands, self.nodes = rules, layout, space, hands, nodes
        self.spare = nodes // 8  # for the levels, in all the lines together

    def line(self, move: int, row: int, wins: bool) -> Line:
        table, node, hands = self.layout.tables.copy(), self.layout.roots.copy(), self.hands.copy()
        line, spellings = [], [move]
        while True:
            seat = int(node["seat"][0])
            after = ((code, self.rules.without(hands[seat], code)) for code in spellings)
            move, hands[seat] = next((code, hand) for code, hand in after if hand is not None)
            line.append((seat, move))
            make_move(table[0], node[0], self.layout.plays[row])
            if self._over(node[0]):
                return tuple(line)
            if (chosen := self._choose(table, node, wins)) is None:
                return ()
            row = chosen
            spellings = self.layout.codes[
                self.layout.spellings[row] : self.layout.spellings[row + 1]
            ].tolist()

    def _over(self, node: Record) -> bool:
        if node["first_out"] == NOBODY or len(self.rules.goals) == 1:
            return bool(node["first_out"] != NOBODY)
        return not (node["most"][::2].any() and node["most"][1::2].any())

    def _choose(self, table: Array, node: Array, wins: bool) -> int | None:
        """The mover's row. None if the win is too far out of memory to be found again."""
        position = self.layout._replace(tables=table, roots=node)
        rows, ours = self.space.moves(position), table["side"][0] >> node["seat"][0] & 1
        wanted, decided = HOLDS if ours else FAILS, node["first_out"][0] != NOBODY
        if len(rows) == 1 or (ours != wins and not decided):
            return int(rows[0])
        goals = (self.rules.goals[::-1] if ours else self.rules.goals) if decided else (1,)
        for table["goal"] in goals:
            found = undecided(1, len(rows))
            left = self.space.solve(position, rows, found, self.spare if decided else self.nodes, wanted)
            self.spare = left if decided else self.spare
            if wanted in found:
                return int(rows[found[0] == wanted][0])
        return int(rows[0]) if decided else None
