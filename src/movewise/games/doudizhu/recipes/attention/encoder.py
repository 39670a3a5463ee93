"""What `attention` reads. `inputs` writes the rows."""

from collections.abc import Mapping
from typing import Any

from movewise.core.model import Model
from movewise.core.turn import Turn
from movewise.games.doudizhu.recipes import features
from movewise.games.doudizhu.recipes.attention import inputs
from movewise.games.doudizhu.recipes.attention.settings import VERSION, AttentionShape
from movewise.games.doudizhu.recipes.encoder import DouDizhuEncoder
from movewise.learn.observation import Observation, encoder_for
from movewise.learn.ppo.encoder import Tables


class SplitEncoder(DouDizhuEncoder):
    """A hand as its groups and its splits. The critic reads the same as the standard network's."""

    version = VERSION
    tables = Tables(inputs.STATE, inputs.MOVE, features.HIDDEN)

    def __init__(self, most_splits: int) -> None:
        self.most_splits = most_splits

    def observe(self, turn: Turn) -> Observation:
        return inputs.observe_hands(turn.views, turn.moves, turn.offsets, self.most_splits)


def split_encoder(config: Mapping[str, Any], model: Model | None) -> SplitEncoder:
    """The encoder of a stored model, or of a new network."""
    return encoder_for({VERSION: SplitEncoder}, model)(AttentionShape.among(config).splits)
