"""The standard network: a tower that runs once a decision, and a small head that scores each move.

This is its readable form. On a CPU it is trained and played by its twin, `learn/native/scorer.py`.
"""

import torch
from torch import Tensor, nn

from movewise.learn.networks import Inputs, floats, stack
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.policy import Policy, Prediction
from movewise.learn.ppo.settings import ScorerShape
from movewise.learn.segments import segment_log_softmax

_ROW_STEP = 256


class Scorer(Policy):
    """The tower's summary of the decision joins each move's first layer, and the critic's."""

    def __init__(self, encoder: PolicyEncoder, seats: int, shape: ScorerShape) -> None:
        super().__init__()
        width, head = shape.width, shape.head_width
        decision_size, move_size, hidden_size = encoder.sizes
        self.value_shape = (encoder.goals, seats)
        self.tower = stack(decision_size, *[width] * shape.layers)
        self.context = nn.Linear(width, head)
        self.move = nn.Linear(move_size, head, bias=False)
        self.head = nn.Sequential(stack(head, head // 2), nn.Linear(head // 2, 1, bias=False))
        self.outlook = nn.Linear(width, encoder.goals)  # the public value, under the name that models store
        self.critic = nn.Sequential(
            stack(width + hidden_size, width, width // 2), nn.Linear(width // 2, encoder.goals * seats)
        )
        self.gate = nn.Linear(width, head) if shape.gate else None

    def forward(self, inputs: Inputs, hidden: Tensor | None = None) -> Prediction:
        summary = self.tower(floats(inputs.decisions))
        logits = self.judge_moves(summary, inputs.moves, inputs.owners)[:, 0]
        log_probs = segment_log_softmax(logits, inputs.owners, summary.shape[0])
        values = self.critic_values(summary, hidden)
        return Prediction(log_probs, self.outlook(summary).float(), values, {"summary": summary})

    def judge_moves(self, summary: Tensor, moves: Tensor, owners: Tensor) -> Tensor:
        """The head's outputs, a row for each move."""
        count, moves = moves.shape[0], floats(moves)
        if moves.dtype == torch.bfloat16:  # its code is generated anew for each shape, so use few
            spare = -count % _ROW_STEP
            moves, owners = nn.functional.pad(moves, (0, 0, 0, spare)), nn.functional.pad(owners, (0, spare))
        first = self.move(moves)
        if self.gate:
            first = first * (1 + self.gate(summary)).index_select(0, owners)
        outputs: Tensor = self.head(first.add_(self.context(summary).index_select(0, owners)).relu_())
        return outputs[:count].float()

    def critic_values(self, summary: Tensor, hidden: Tensor | None) -> Tensor | None:
        """The critic's values, if the hidden rows are given."""
        if hidden is None:
            return None
        values: Tensor = self.critic(torch.cat([summary, floats(hidden)], dim=1))
        return values.float().view(-1, *self.value_shape)


class QScorer(Scorer):
    """For DQN, which has no critic: the head's output is the return to come after each move."""

    def __init__(self, encoder: PolicyEncoder, shape: ScorerShape) -> None:
        super().__init__(encoder, 1, shape)
        del self.critic, self.outlook

    def scores(self, inputs: Inputs) -> Tensor:
        return self.judge_moves(self.decision_summary(inputs), inputs.moves, inputs.owners)[:, 0]

    def decision_summary(self, inputs: Inputs) -> Tensor:
        summary: Tensor = self.tower(floats(inputs.decisions))
        return summary
