"""A beam search over the preview and the hold, for any judge of positions."""

from abc import abstractmethod
from typing import Any

import numpy as np
from pydantic import Field

from movewise.core.agent import Agent
from movewise.core.arrays import Floats, Ints, Record, Views
from movewise.core.bits import as_int64
from movewise.core.grades import grading_of
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.settings import Settings
from movewise.core.tetrominoes.bag import UNKNOWN
from movewise.core.turn import Turn, owners_of
from movewise.games.modern_tetris.board import afterstates
from movewise.games.modern_tetris.measures import MEASURES, measures
from movewise.games.modern_tetris.pieces import WIDTH
from movewise.games.modern_tetris.placements import placements

MOST_NODES = 5_000_000  # a layer of that many takes about 200 MB
_USUAL_MOVES = 50  # of a position
_STIR = 0x2545F4914F6CDD1D  # a large odd number, which spreads the bits of whatever it multiplies
_NEAR_TIE = np.float32(1e-3)


class SearchOptions(Settings):
    nodes: int = Field(
        0, ge=0, le=MOST_NODES, description="Positions that the search may judge for a move; 0: no search"
    )


class Judge(Agent):
    """An agent that scores a move by its attack, and by the value of the position that it leaves."""

    discount = 1.0  # of the value, beside the attack

    @abstractmethod
    def values(self, after: Views) -> Floats:
        """The worth of each afterstate: a position just after a move, before any new piece is shown."""

    def score(self, turn: Turn) -> Floats:
        after, attack = afterstates(turn.views, turn.moves, turn.offsets)
        return attack + np.float32(self.discount) * self.values(after)

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        rows = measures(afterstates(turn.views, turn.moves, turn.offsets)[0]).tolist()
        return [{"features": dict(zip(MEASURES, row, strict=True))} for row in rows]


class Beam(Agent):
    """Plays out the pieces that are shown, one layer for each, and keeps the most promising lines of a layer.

    The best move's score is that of its best line. Another move scores as much less as its own best line was
    behind, in the last layer that it reached.
    """

    batch = 1

    def __init__(self, judge: Judge, nodes: int) -> None:
        super().__init__(judge.game)
        self.judge, self.unsearched, self.nodes = judge, judge, nodes
        self.grading = grading_of(judge)

    def score(self, turn: Turn) -> Floats:
        return np.concatenate([np.zeros(0, np.float32), *(scores for scores, _ in self._searches(turn))])

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return self.reasoned(turn)[1]

    def reasoned(self, turn: Turn) -> tuple[Floats, list[dict[str, Any]]]:
        scores, depths = (np.concatenate(parts) for parts in zip(*self._searches(turn), strict=True))
        reasons = zip(self.judge.explain(turn), depths.tolist(), strict=True)
        return scores, [reason | {"depth": depth} for reason, depth in reasons]

    def _searches(self, turn: Turn) -> list[tuple[Floats, Ints]]:
        return [
            self._search(turn.views[i : i + 1], turn.moves[turn.offsets[i] : turn.offsets[i + 1]])
            for i in range(len(turn))
        ]

    def _search(self, root: Views, moves: Ints) -> tuple[Floats, Ints]:
        """Each move's score, and how many pieces deep its lines were followed."""
        scores, depths = np.zeros(len(moves), np.float32), np.zeros(len(moves), np.int64)
        layers, left, weight = _layers(root[0]), self.nodes, np.float32(1)
        # For each line: where it has led, the attack on its way, and the move that it began with.
        lines, earned = afterstates(root, moves, np.array([0, len(moves)]))
        firsts = np.arange(len(moves))
        for depth in range(1, layers + 1):
            weight *= np.float32(self.judge.discount)
            originals, twins = _distinct(lines, earned)
            values = self.judge.values(lines.take(originals))
            totals, left = earned + weight * values[twins], left - len(originals)
            _note_layer(totals, firsts, depth, scores, depths)
            best = originals[totals[originals].argmax()]
            alive = originals[~lines["lost"][originals]]
            if depth == layers or not len(alive):
                break
            share = left // (layers - depth)
            kept = _highest(alive, totals[alive], max(1, share // (_USUAL_MOVES // 2)))
            parents = lines.take(kept)
            following, offsets = placements(parents, False)
            count = max(1, int(offsets.searchsorted(share, side="right")) - 1)
            if offsets[count] > left:
                break
            lines, attack = afterstates(parents[:count], following[: offsets[count]], offsets)
            owners = kept[owners_of(offsets[: count + 1])]
            earned, firsts = earned[owners] + weight * attack, firsts[owners]
        scores = np.minimum(scores, -_NEAR_TIE)
        scores[firsts[best]] = 0
        return scores + totals[best], depths


def searching(judge: Judge, options: SearchOptions) -> Agent:
    """The judge, under a search if the options ask for one."""
    return Beam(judge, options.nodes) if options.nodes else judge


def _layers(view: Record) -> int:
    """How many moves can be made with known pieces. A hold into an empty place uses up one more."""
    shown = int((view["queue"] != UNKNOWN).sum())
    return max(1, shown - int(view["hold"] == UNKNOWN))


def _highest(lines: Ints, totals: Floats, count: int) -> Ints:
    """Up to `count` of the lines, the best first."""
    some = np.argpartition(-totals, count)[:count] if count < len(lines) else np.arange(len(lines))
    return lines[some[np.argsort(-totals[some], kind="stable")]]


@inline_kernel
def _digest(view: Record) -> int:
    """64 bits that stand for all in which the positions of one layer can differ."""
    one, other = as_int64(view.hold), as_int64(view.queue[0])
    if one == UNKNOWN:  # then the next piece is the one that a hold brings
        one = as_int64(view.queue[1])
    digest = (min(one, other) + 1) << 3 | max(one, other) + 1  # either of the two can be played
    digest |= view.combo << 8 | view.incoming << 16 | view.back_to_back << 24 | view.lost << 25
    for x in range(WIDTH):
        digest = (digest ^ digest >> 29) * _STIR + view.columns[x]
    return as_int64((digest ^ digest >> 29) * _STIR)


@kernel
def _distinct(lines: Views, earned: Floats) -> tuple[Ints, Ints]:
    """Lines often meet. Gives the one that earned the most on its way to each position, and for every line
    the number of its position.
    """
    bits = 4
    while 1 << bits < 2 * len(lines):
        bits += 1
    table, mask = np.full(1 << bits, -1, np.int32), (1 << bits) - 1
    digests, originals = np.empty(len(lines), np.int64), np.empty(len(lines), np.int64)
    twins, count = np.empty(len(lines), np.int64), 0
    for i in range(len(lines)):
        digest = _digest(lines[i])
        slot = digest >> 64 - bits & mask
        while table[slot] >= 0 and digests[table[slot]] != digest:
            slot = slot + 1 & mask
        if table[slot] < 0:
            table[slot], digests[count], originals[count] = count, digest, i
            count += 1
        twins[i] = table[slot]
        if earned[i] > earned[originals[twins[i]]]:
            originals[twins[i]] = i
    return originals[:count], twins


@kernel
def _note_layer(totals: Floats, firsts: Ints, depth: int, scores: Floats, depths: Ints) -> None:
    """For each first move that has lines in this layer, note how far the best of them is behind."""
    best = totals[0]
    for total in totals:
        best = max(best, total)
    for i in range(len(totals)):
        first = firsts[i]
        if depths[first] < depth or totals[i] - best > scores[first]:
            scores[first], depths[first] = totals[i] - best, depth
