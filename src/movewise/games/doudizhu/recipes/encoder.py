"""What DouDizhu's standard network reads. `features` writes the rows."""

from movewise.core.arrays import Array, States
from movewise.core.turn import Turn
from movewise.games.doudizhu.recipes import features
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import PolicyEncoder, Tables

WINS, POINTS = 0, 1  # the critic's two goals


class DouDizhuEncoder(PolicyEncoder):
    version = features.VERSION
    tables = Tables(features.DECISION, features.MOVE, features.HIDDEN)
    goals, win_goal = 2, WINS

    def observe(self, turn: Turn) -> Observation:
        decisions, moves = features.encode_turn(turn.views, turn.moves, turn.offsets)
        return Observation(decisions, moves, turn.offsets)

    def hidden(self, states: States) -> Array:
        return features.encode_hidden(states)


ENCODERS = {DouDizhuEncoder.version: DouDizhuEncoder}  # every version that a model may have been trained on
