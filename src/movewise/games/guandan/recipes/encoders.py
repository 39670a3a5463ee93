"""What Guandan's two networks read. `features` writes the rows that they share."""

from collections.abc import Mapping

import numpy as np

from movewise.core.arrays import Array, Ints, States, Views
from movewise.core.bits import as_int64
from movewise.core.kernel import kernel
from movewise.core.turn import Turn
from movewise.games.guandan.codes import BOMB, KINGS, SINGLE, height, kind_of, size_of
from movewise.games.guandan.recipes import features
from movewise.games.guandan.splits import PLANNER
from movewise.games.guandan.state import LED, MOST_PLAYS, PASSED
from movewise.learn.features import FeatureTable
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import PolicyEncoder, Tables

REWARD, WINS = 0, 1  # the critic's two goals: what play is for, and the plain result that `advise` shows
TYPES = 12  # of stage one: the kinds from pass to four jokers, and then bombs of more than four cards
LARGER_BOMB = KINGS + 1


class GuandanEncoder(PolicyEncoder):
    version = features.VERSION
    tables = Tables(features.DECISION, features.MOVE, features.HIDDEN)
    goals, win_goal = 2, WINS

    def observe(self, turn: Turn) -> Observation:
        decisions, moves = features.encode_turn(turn.views, turn.moves, turn.offsets, np.zeros(1, PLANNER))
        return Observation(decisions, moves, turn.offsets)

    def hidden(self, states: States) -> Array:
        return features.encode_hidden(states, np.zeros(1, PLANNER))


class TwoStageEncoder(GuandanEncoder):
    """Adds the plays so far to each decision's row, two numbers for each, and its type to each move's."""

    tables = Tables(
        FeatureTable(
            *features.DECISION.entries, ("history", 2 * MOST_PLAYS, "Two numbers for each play so far")
        ),
        FeatureTable(*features.MOVE.entries, ("type", 1, "The move's type in stage one")),
        features.HIDDEN,
    )

    def observe(self, turn: Turn) -> Observation:
        seen = super().observe(turn)
        decisions = np.concatenate([seen.decisions, _histories(turn.views)], axis=1)
        types = types_of(turn.moves).astype(np.uint8)
        return Observation(decisions, np.concatenate([seen.moves, types[:, None]], axis=1), seen.offsets)


#: For each kind of model, every version of the features that it may have been trained on.
ENCODERS: Mapping[str, Mapping[int, type[GuandanEncoder]]] = {
    "scorer": {features.VERSION: GuandanEncoder},
    "two-stage": {features.VERSION: TwoStageEncoder},
}


@kernel
def types_of(moves: Ints) -> Ints:
    """Each move's type in stage one. A tribute or a return is a single."""
    types = np.empty_like(moves)
    for i, move in enumerate(moves):
        kind = kind_of(move)
        types[i] = SINGLE if kind > KINGS else LARGER_BOMB if kind == BOMB and size_of(move) > 4 else kind
    return types


@kernel
def _histories(views: Views) -> Array:
    """Who played (the mover is 1), plus 4 for a lead; then 16 times the kind, plus the height.

    Passes need no place: whoever sat between two plays passed. Zeros fill the rest of the row.
    """
    rows = np.zeros((len(views), 2 * MOST_PLAYS), np.uint8)
    for i in range(len(views)):
        public, count = views[i].public, 0
        for turn in public.turns[: public.turn_count]:
            if not turn & PASSED:
                play = public.plays[count]
                rows[i, 2 * count] = 1 + (turn - views[i].seat) % 4 + (4 if turn & LED else 0)
                rows[i, 2 * count + 1] = 16 * kind_of(play) + height(play, as_int64(public.level))
                count += 1
    return rows
