"""What DouDizhu's standard network reads. `features` writes the rows."""

import numpy as np

from movewise.core.arrays import Array, States
from movewise.core.game import Game
from movewise.core.model import Model
from movewise.core.turn import Turn
from movewise.games.doudizhu.recipes import call_features, features
from movewise.games.doudizhu.rules import DouDizhuRules
from movewise.learn.observation import Observation, encoder_for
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


class CallsEncoder(DouDizhuEncoder):
    """It also reads the robs and the doubles."""

    version = call_features.VERSION
    tables = DouDizhuEncoder.tables._replace(decision=call_features.DECISION)

    def observe(self, turn: Turn) -> Observation:
        seen = super().observe(turn)
        decisions = np.concatenate([seen.decisions, call_features.encode_calls(turn.views)], axis=1)
        return Observation(decisions, seen.moves, seen.offsets)


#: Every version that a model may have been trained on.
ENCODERS = {encoder.version: encoder for encoder in (DouDizhuEncoder, CallsEncoder)}


def encoder_of(game: Game[DouDizhuRules], model: Model | None) -> DouDizhuEncoder:
    """The features that a model was trained on. A new network gets those that its rules need."""
    if model:
        return encoder_for(ENCODERS, model)()
    return CallsEncoder() if game.rules.has_calls else DouDizhuEncoder()


def fitted_to_rules(game: Game[DouDizhuRules], model: Model) -> Model:
    """A model to start training from, with inputs for the calls if the rules have any."""
    lacks_calls = game.rules.has_calls and model.features_version == features.VERSION
    return call_features.widened(model) if lacks_calls else model
