"""The fast network: a tower that runs once a decision, and a small head that scores each move."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from movewise.core.agent import Agent
from movewise.core.arrays import Array
from movewise.core.game import Game
from movewise.core.model import Model
from movewise.core.recipe import Learner, Setup
from movewise.core.turn import owners_of
from movewise.learn.networks import new_network, stack, stored_network
from movewise.learn.ppo.learner import PPO
from movewise.learn.ppo.policy import Policy, PolicyAgent, Prediction, segment_log_softmax
from movewise.learn.ppo.settings import ScorerSettings
from movewise.learn.ppo.task import Encoder, Observation, Task

KIND = "scorer"
_SIZES = ("width", "layers", "head_width")
_ROW_STEP = 256


class Scorer(Policy):
    """The tower's summary of the decision is added to each move's first layer, and to the critic's."""

    def __init__(self, encoder: Encoder, seats: int, config: Mapping[str, Any]) -> None:
        super().__init__()
        sizes = ScorerSettings.read({name: config.get(name) for name in _SIZES}, "model size")
        width, head = sizes.width, sizes.head_width
        decision_size, move_size, hidden_size = encoder.sizes
        self.value_shape = (encoder.goals, seats)
        self.tower = stack(decision_size, *[width] * sizes.layers)
        self.context = nn.Linear(width, head)
        self.move = nn.Linear(move_size, head, bias=False)
        self.head = nn.Sequential(stack(head, head // 2), nn.Linear(head // 2, 1, bias=False))
        self.outlook = nn.Linear(width, encoder.goals)
        self.critic = nn.Sequential(
            stack(width + hidden_size, width, width // 2), nn.Linear(width // 2, encoder.goals * seats)
        )

    def forward(self, seen: Observation, hidden: Array | None = None) -> Prediction:
        count = len(seen.moves)
        owners = torch.from_numpy(owners_of(seen.offsets))
        summary = self.tower(_tensor(seen.decisions))
        moves, contexts = _tensor(seen.moves), owners
        if torch.is_autocast_enabled("cpu"):  # bfloat16 code is generated anew for each shape, so use few
            spare = -count % _ROW_STEP
            moves, contexts = (
                nn.functional.pad(moves, (0, 0, 0, spare)),
                nn.functional.pad(owners, (0, spare)),
            )
        joined = self.move(moves).add_(self.context(summary).index_select(0, contexts)).relu_()
        log_probs = segment_log_softmax(self.head(joined)[:count, 0].float(), owners, len(summary))
        values = None
        if hidden is not None:
            values = (
                self.critic(torch.cat([summary, _tensor(hidden)], dim=1)).float().view(-1, *self.value_shape)
            )
        return Prediction(log_probs, self.outlook(summary).float(), values)


def _tensor(rows: Array) -> Tensor:
    return torch.from_numpy(rows).to(torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32)


def _stored(game: Game[Any], encoder: Encoder, model: Model) -> Scorer:
    return stored_network(lambda: Scorer(encoder, game.seats, model.config), model)


def scorer_learner(setup: Setup[Any], task: Task) -> Learner:
    """PPO on a new scorer of the size that the settings give, or on the one that `setup` starts from."""
    if setup.model:
        return PPO(setup, task, _stored(task.game, task.encoder, setup.model), KIND, setup.model.config)
    config = setup.settings.model_dump(include=set(_SIZES))
    return PPO(
        setup,
        task,
        new_network(lambda: Scorer(task.encoder, task.game.seats, config), setup.seed),
        KIND,
        config,
    )


def scorer_agent(game: Game[Any], encoder: Encoder, model: Model) -> Agent:
    """The player of a stored scorer."""
    return PolicyAgent(game, encoder, _stored(game, encoder, model))
