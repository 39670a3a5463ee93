"""What DouDizhu offers the solver. Its sets of cards are already words with a field for each rank."""

import numpy as np

from movewise.core.arrays import Array, Ints, Record
from movewise.core.notation import Knowledge
from movewise.games.doudizhu import rules
from movewise.games.doudizhu.auction import before_play
from movewise.games.doudizhu.codes import (
    CARDS,
    FAMILY_END,
    FIRST_BOMB,
    GROUP,
    GROUPS,
    ONES,
    PASS,
    RANK,
    holds,
    rank_counts,
)
from movewise.search.cards.encoding import BOMBS, FAMILY, NOBODY, PLAY
from movewise.search.cards.layout import Hands, SolverRules, Trick

_FAMILIES = np.unique(FAMILY_END, return_inverse=True)[1]  # by group: 0 for the pass, 1 for the solos
_STRENGTH = np.where(np.arange(GROUPS) < FIRST_BOMB, FAMILY * _FAMILIES, BOMBS) + RANK  # by group
_LEADER = rules.DouDizhu(rules.DouDizhuRules())  # it lists the plays of a hand


class DouDizhuSolver(SolverRules):
    seats = 3
    relative = True

    def knowledge(self, view: Record) -> Knowledge:
        public, held = view["public"], np.zeros(3, np.int64)
        if view["seat"] != public["landlord"]:
            held[public["landlord"]] = rules.known_bottom(public)
        left, leaders = public["left"].astype(np.int64), (int(public["top_seat"]),) if public["top"] else ()
        return Knowledge(
            np.array(rules.unseen_cards(view)), held, left, left, leaders, (int(public["landlord"]),)
        )

    def trick(self, view: Record) -> Trick | None:
        landlord = int(view["public"]["landlord"])
        return None if before_play(view) else _trick(view, int(view["public"]["top_seat"]), landlord)

    def tricks(self, view: Record, knowledge: Knowledge) -> list[Trick]:
        landlords = knowledge.landlords or (int(view["public"]["landlord"]),)
        return [
            _trick(view, leader, landlord) for leader in knowledge.leaders or (0,) for landlord in landlords
        ]

    def sizes(self, hands: Array) -> Ints:
        return np.asarray(rank_counts(hands).sum(axis=-1))

    def without(self, hand: Array, move: int) -> Array | None:
        return hand - CARDS[move] if holds(int(hand), CARDS[move]) else None

    def lay_out(self, view: Record, hands: Array) -> Hands:
        leads = np.zeros(len(hands), rules.VIEW)
        leads["hand"], leads["public"]["top"] = hands, PASS
        codes, offsets = _LEADER.legal(leads)
        plays = np.empty(len(codes), PLAY)
        plays["cards"], plays["strength"] = CARDS[codes], _STRENGTH[GROUP[codes]]
        plays["size"] = self.sizes(CARDS[codes])
        return Hands(hands, np.full(len(hands), 8 * ONES), plays, codes, offsets)

    def lay_out_pool(self, view: Record, pool: Array, held: Array) -> tuple[Hands, Ints, Ints]:
        return self.lay_out(view, np.array([pool])), held, self.sizes(held)


def _trick(view: Record, leader: int, landlord: int) -> Trick:
    side = 1 << landlord if view["seat"] == landlord else 0b111 - (1 << landlord)
    return Trick(int(_STRENGTH[GROUP[view["public"]["top"]]]), leader, side, NOBODY)


SOLVER_RULES = DouDizhuSolver()
