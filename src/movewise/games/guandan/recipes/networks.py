"""The network of the recipe `two-stage`: a type first, and then a move of that type."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from movewise.games.guandan.recipes.encoders import TYPES, TwoStageEncoder
from movewise.games.guandan.recipes.features import DECISION_SIZE
from movewise.games.guandan.recipes.settings import TwoStageShape
from movewise.games.guandan.rules import Guandan
from movewise.learn.networks import Blueprint, Inputs, floats, stack
from movewise.learn.ppo.policy import Policy, PolicyAgent, Prediction
from movewise.learn.ppo.scorer import Scorer
from movewise.learn.segments import segment_log_softmax, segment_max

_PLAYS_A_STEP = 6
_PLAY_SIZE = 4 + 1 + 10 + 1  # who, whether it led, its kind, its height


class History(nn.Module):
    """An LSTM over all the plays so far. It reads several at a step, since steps cannot run side by side."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_PLAYS_A_STEP * _PLAY_SIZE, units, batch_first=True)
        who, what = torch.arange(9)[:, None, None], torch.arange(256)[None, :, None]
        parts = [(who - 1) % 4 == torch.arange(4), who > 4, what // 16 == torch.arange(1, 11), what % 16 / 7]
        table = torch.cat([part.float().expand(9, 256, -1) for part in parts], dim=2) * (who > 0)
        self.table: Tensor
        self.register_buffer("table", table.flatten(0, 1), persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        codes = rows[:, 0::2].long() * 256 + rows[:, 1::2]
        last = ((codes > 0).sum(dim=1) - 1).clamp(min=0) // _PLAYS_A_STEP
        if rows.is_cpu and not torch.compiler.is_exporting():  # steps beyond the longest change nothing
            codes = codes[:, : _PLAYS_A_STEP * (int(last.max()) + 1)]
        steps = nn.functional.embedding(codes, floats(self.table)).reshape(
            rows.shape[0], -1, self.lstm.input_size
        )
        outputs: Tensor = self.lstm(steps)[0]
        return outputs.gather(1, last[:, None, None].expand(-1, 1, self.lstm.hidden_size))[:, 0]


class TwoStage(Scorer):
    """Both stages read one summary. Each move also speaks for its type, and stage one hears the loudest."""

    def __init__(self, encoder: TwoStageEncoder, shape: TwoStageShape) -> None:
        super().__init__(encoder, Guandan.seats, shape)
        self.history = History(shape.lstm) if shape.lstm else None
        self.tower = stack(DECISION_SIZE + shape.lstm, *[shape.width] * shape.layers)
        self.head[-1] = nn.Linear(shape.head_width // 2, shape.stages, bias=False)
        self.types = nn.Linear(shape.width, TYPES) if shape.stages == 2 else None
        self.guess = nn.Linear(shape.width, TYPES)

    def forward(self, inputs: Inputs, hidden: Tensor | None = None) -> Prediction:
        state, owners = floats(inputs.decisions[:, :DECISION_SIZE]), inputs.owners
        if self.history:
            state = torch.cat([state, self.history(inputs.decisions[:, DECISION_SIZE:])], dim=1)
        summary = self.tower(state)
        outputs, count = self.judge_moves(summary, inputs.moves[:, :-1], owners), summary.shape[0]
        if self.types:
            groups = TYPES * owners + inputs.moves[:, -1]
            heard = segment_max(
                outputs[:, 1], groups, TYPES * count
            )  # minus infinity for a type with no move
            first = (self.types(summary).float() + heard.view(-1, TYPES)).log_softmax(dim=1)
            second = segment_log_softmax(outputs[:, 0], groups, TYPES * count)
            log_probs = first.flatten().index_select(0, groups) + second
        else:
            log_probs = segment_log_softmax(outputs[:, 0], owners, count)
        outlook, guesses = self.outlook(summary).float(), self.guess(summary).float()
        return Prediction(log_probs, outlook, self.critic_values(summary, hidden), guesses)


def two_stage(game: Guandan, config: Mapping[str, Any]) -> Blueprint[Policy]:
    """The network whose sizes a model's config, or the recipe's settings, give."""
    shape, encoder = TwoStageShape.among(config), TwoStageEncoder()
    return Blueprint(
        "two-stage",
        shape.model_dump(),
        encoder,
        lambda: TwoStage(encoder, shape),
        lambda policy: PolicyAgent(game, encoder, policy),
    )
