"""The three models, as heads on one reading of a hand."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.arrays import Array, States, Views
from movewise.games.doudizhu.recipes.attention.hands import HandEncoder, Reading
from movewise.games.doudizhu.recipes.attention.inputs import Hands, link_hands, observe_hands
from movewise.games.doudizhu.recipes.attention.openings import open_hands
from movewise.games.doudizhu.recipes.attention.settings import AttentionShape
from movewise.games.doudizhu.recipes.task import rule_log_odds
from movewise.learn.networks import stack
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.policy import Policy, Prediction
from movewise.learn.segments import segment_log_softmax

_STILL_SPLITS = 8  # for the bidder and the evaluator, which read dozens of hands for each game played
_ODDS_A_BID = 0.4  # the bidder bids 1 at even odds, and one more for each such step in log-odds


class AttentionPolicy(Policy):
    def __init__(self, shape: AttentionShape, encoder: PolicyEncoder) -> None:
        super().__init__()
        width, goals, self.most_splits = shape.width, encoder.goals, shape.splits
        self.hands = HandEncoder(shape, goals)
        self.bidder = nn.Linear(width, 1)
        self.evaluator = nn.Sequential(stack(3 * width, width // 2), last := nn.Linear(width // 2, 1))
        nn.init.zeros_(last.weight), nn.init.zeros_(last.bias)
        self.critic = nn.Sequential(
            stack(width + encoder.tables.hidden.size, width, width // 2), nn.Linear(width // 2, goals * 3)
        )
        self.guess = nn.Linear(width, 15) if shape.read_opponents else None

    def inputs(self, seen: Observation) -> Any:
        return Hands(*map(self.tensor, link_hands(seen)))

    def read(self, hands: Hands[Tensor]) -> Reading:
        reading: Reading = self.hands(hands, self.hands.styles(hands))
        return reading

    def forward(self, inputs: Any, hidden: Tensor | None = None) -> Prediction:
        hands: Hands[Tensor] = inputs
        styles = self.hands.styles(hands)
        reading: Reading = self.hands(hands, styles)
        plays = reading.probabilities.index_select(0, hands.plays)
        # PPO does not train the bidder, which learns from results alone.
        wanted = (self.bidder(reading.hands)[:, 0].float().detach() / _ODDS_A_BID + 0.5).clamp(0, 3)
        misses = wanted.index_select(0, hands.owners) - hands.bids
        bids = segment_log_softmax(-2 * misses * misses, hands.owners, wanted.shape[0])
        log_probs = torch.where(hands.bids >= 0, bids, (plays + 1e-30).log())
        public_value = self.hands.strength(reading.hands).float()
        if hidden is None:
            return Prediction(log_probs, public_value, None)
        values = self.critic(torch.cat([reading.hands, hidden.float()], dim=1)).float().unflatten(1, (-1, 3))
        heads = {"summary": reading.hands}
        if self.guess and styles is not None:  # for each rank: logits for which of the other two holds a card
            heads["holders"] = self.guess(styles).float()
        return Prediction(log_probs, public_value, values, heads)

    def evaluate(self, openings: States) -> Tensor:
        """The evaluator: the landlord's log-odds from all three hands, as a correction to the formula's."""
        hands = self._still(*open_hands(openings))
        correction: Tensor = self.evaluator(hands.reshape(len(openings), -1))[:, 0].float()
        return correction + self.tensor(rule_log_odds(openings))

    def appraise(self, views: Views) -> Tensor:
        """The bidder: from 17 cards and the bids so far, the log-odds of winning as the landlord."""
        odds: Tensor = self.bidder(self._still(views, None))[:, 0].float()
        return odds

    def _still(self, views: Views, rivals: Array | None) -> Tensor:
        """The vector of hands that have no move to make."""
        moves, offsets = np.zeros(0, np.int64), np.zeros(len(views) + 1, np.int64)
        seen = observe_hands(views, moves, offsets, min(self.most_splits, _STILL_SPLITS), rivals)
        return self.read(self.inputs(seen)).hands
