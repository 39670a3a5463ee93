"""A plugin for `long_runs.toml`: DouDizhu's network also reads a summary of every move so far."""

import numpy as np

from movewise import extend
from movewise.core.arrays import Array, Views
from movewise.core.kernel import kernel
from movewise.core.turn import Turn
from movewise.games.doudizhu.codes import CARDS, GROUP, KIND, MAIN, PAIR, PASS, RANK, SOLO, count_of

# For each player, a row of 15 numbers (by rank, or by kind of move) for each of these.
LED, FOLLOWED, CARRIED, PASSED_SOLO, PASSED_PAIR, PASSED_KIND, LAST_KIND, LAST_RANK, LEFT = range(9)


@kernel
def summaries(views: Views) -> Array:
    rows = np.zeros((len(views), 3, LEFT + 1, 15), np.uint8)
    for i in range(len(views)):
        public, top, top_seat = views[i].public, PASS, -1
        for turn in range(public.length):
            seat, move = (public.landlord + turn) % 3, public.history[turn]
            row, leads = rows[i, (seat - views[i].seat) % 3], top == PASS or top_seat == seat
            if move == PASS:
                if public.landlord in (seat, top_seat):  # a pass on a partner's play tells little
                    row[PASSED_KIND, KIND[top]] = 1
                    if KIND[top] == SOLO or KIND[top] == PAIR:
                        row[PASSED_SOLO if KIND[top] == SOLO else PASSED_PAIR, RANK[top]] = 1
                continue
            top, top_seat = GROUP[move], seat
            row[LAST_KIND], row[LAST_RANK] = 0, 0
            row[LAST_KIND, KIND[top]], row[LAST_RANK, : RANK[top]] = 1, 1
            for rank in range(15):
                row[LED if leads else FOLLOWED, rank] += count_of(MAIN[top], rank)
                row[CARRIED, rank] += count_of(CARDS[move] - MAIN[top], rank)
        for step in range(3):
            rows[i, step, LEFT, min(public.left[(views[i].seat + step) % 3], 14)] = 1
    return rows.reshape(len(views), -1)


class WholeHistory(extend.Idea):
    def features(self, turn: Turn, usual: object) -> dict[str, Array]:
        return {"whole_history": summaries(turn.views)}


extend.add_recipe("doudizhu", "whole-history", WholeHistory)
