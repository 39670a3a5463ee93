"""The network of the recipe `two-stage`, which picks a type and then a move of it, and its auxiliary loss."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from movewise.core.arrays import Array, Ints, States
from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.turn import Turn
from movewise.games.guandan.recipes.encoders import TYPES, types_of
from movewise.games.guandan.recipes.settings import TwoStageShape
from movewise.games.guandan.rules import Guandan
from movewise.learn.blueprint import Blueprint
from movewise.learn.networks import Inputs, floats, stack
from movewise.learn.ppo.agent import PolicyAgent
from movewise.learn.ppo.batch import Batch
from movewise.learn.ppo.encoder import PolicyEncoder, feature_names
from movewise.learn.ppo.parts import AuxLoss
from movewise.learn.ppo.policy import Policy, Prediction
from movewise.learn.ppo.scorer import Scorer
from movewise.learn.ppo.task import Step
from movewise.learn.segments import segment_log_softmax, segment_max

NOT_YET = -1  # no opponent has moved since the decision
_PLAYS_A_STEP = 6
_PLAY_SIZE = 4 + 1 + 10 + 1  # who, whether it led, its kind, its height

_STAGE_ONE_NEEDS_TYPE = Phrase(
    "stage_one_needs_type",
    "Stage one needs the feature 'type'. To do without the types, use --set stages=1.",
    "第一阶段需要特征 'type'。若不用牌型，请设置 stages=1。",
)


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
    """Stage one picks a type, and stage two a move of that type. Both read one summary.

    The head gives each move a logit for each stage. A type's logit = linear(summary) + the maximum over that
    type's moves of their logits for stage one.
    """

    def __init__(self, encoder: PolicyEncoder, shape: TwoStageShape) -> None:
        super().__init__(encoder, Guandan.seats, shape)
        self.history = History(shape.lstm) if shape.lstm else None
        self.plays, self.move_type = (
            encoder.tables.decision.span("history"),
            encoder.tables.move.span("type").start,
        )
        self.move = nn.Linear(self.move_type, shape.head_width, bias=False)
        self.tower = stack(self.plays.start + shape.lstm, *[shape.width] * shape.layers)
        self.head[-1] = nn.Linear(shape.head_width // 2, shape.stages, bias=False)
        self.types = nn.Linear(shape.width, TYPES) if shape.stages == 2 else None
        self.guess = nn.Linear(shape.width, TYPES)

    def forward(self, inputs: Inputs, hidden: Tensor | None = None) -> Prediction:
        state, owners = floats(inputs.decisions[:, : self.plays.start]), inputs.owners
        if self.history:
            state = torch.cat([state, self.history(inputs.decisions[:, self.plays])], dim=1)
        summary = self.tower(state)
        outputs, count = (
            self.judge_moves(summary, inputs.moves[:, : self.move_type], owners),
            summary.shape[0],
        )
        if self.types:
            groups = TYPES * owners + inputs.moves[:, self.move_type]
            best = segment_max(outputs[:, 1], groups, TYPES * count)  # minus infinity for a type with no move
            first = (self.types(summary).float() + best.view(-1, TYPES)).log_softmax(dim=1)
            second = segment_log_softmax(outputs[:, 0], groups, TYPES * count)
            log_probs = first.flatten().index_select(0, groups) + second
        else:
            log_probs = segment_log_softmax(outputs[:, 0], owners, count)
        heads = {"summary": summary, "next_type": self.guess(summary).float()}
        return Prediction(
            log_probs, self.outlook(summary).float(), self.critic_values(summary, hidden), heads
        )


class NextTypeLoss(AuxLoss):
    """Guess the type of the next move by an opponent."""

    name = "guess_loss"

    def __init__(self, weight: float) -> None:
        self.weight = weight

    def targets(self, states: States, turn: Turn, moves: Ints) -> Array:
        return np.full(len(moves), NOT_YET)

    def revise(self, step: Step, latest: Ints, targets: Array) -> None:
        types = types_of(step.moves)
        for offset in (1, 3):  # the mover's two opponents
            slots = latest[step.rows, (step.views["seat"] + offset) % Guandan.seats]
            waiting = (slots >= 0) & (targets[slots] == NOT_YET)
            targets[slots[waiting]] = types[waiting]

    def loss(self, batch: Batch, prediction: Prediction, objective: Tensor) -> Tensor:
        types, guesses = batch.targets[self.name], prediction.heads["next_type"]
        wanted = torch.from_numpy(types).to(guesses.device)
        total = cross_entropy(guesses, wanted, ignore_index=NOT_YET, reduction="sum")
        return total / max(1, int((types != NOT_YET).sum()))


def two_stage(game: Guandan, config: Mapping[str, Any], features: PolicyEncoder) -> Blueprint[Policy]:
    """The network whose sizes a model's config, or the recipe's settings, give."""
    shape = TwoStageShape.stored(config)
    encoder = features.without(shape.drop_features)
    if "type" in feature_names(shape.drop_features):
        raise UserError(_STAGE_ONE_NEEDS_TYPE())
    return Blueprint(
        "two-stage",
        shape.model_dump(),
        encoder,
        lambda: TwoStage(encoder, shape),
        lambda policy: PolicyAgent(game, encoder, policy),
    )
