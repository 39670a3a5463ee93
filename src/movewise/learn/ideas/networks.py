"""A user's network, fitted to DQN or to PPO."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from movewise.core.messages import Phrase
from movewise.core.usercode import call, fault
from movewise.learn.ideas.idea import NOT_FINITE, WRONG_SHAPE, Idea
from movewise.learn.networks import Inputs, Network, floats, stack
from movewise.learn.ppo.encoder import PolicyEncoder
from movewise.learn.ppo.policy import Policy, Prediction
from movewise.learn.segments import segment_log_softmax

CRITIC_WIDTH = 128

_NOT_A_NETWORK = Phrase(
    "plugin_not_a_network",
    "It must return an instance of a subclass of extend.Network, with weights to learn.",
    "它必须返回 extend.Network 子类的实例，而且其中要有可学习的权重。",
)
_NOT_A_TENSOR = Phrase(
    "plugin_not_a_tensor",
    "It must return a PyTorch tensor, not {given}.",
    "它必须返回 PyTorch 张量，不能是 {given}。",
)


def checked_tensor(method: Callable[..., Any], answer: object, shape: tuple[int, ...]) -> Tensor:
    """What a user's method returned, as finite float32 of this shape."""
    if not isinstance(answer, Tensor):
        raise fault(method, _NOT_A_TENSOR(given=type(answer).__name__))
    if not torch.compiler.is_compiling():  # an exported graph cannot branch on its numbers
        if answer.shape != shape:
            raise fault(method, WRONG_SHAPE(wanted=str(shape), given=str(tuple(answer.shape))))
        if not answer.isfinite().all():
            raise fault(method, NOT_FINITE())
    return answer.float()


class OwnNetwork(Network):
    """Gives a user's network float32 rows, and checks its answers."""

    def __init__(self, idea: Idea, encoder: PolicyEncoder) -> None:
        super().__init__()
        self.own = call(idea.network, *encoder.sizes[:2])
        if not isinstance(self.own, Network) or not list(self.own.parameters()):
            raise fault(idea.network, _NOT_A_NETWORK())

    def scores(self, inputs: Inputs) -> Tensor:
        return checked_tensor(self.own.scores, self._ask(self.own.scores, inputs), (inputs.moves.shape[0],))

    def decision_summary(self, inputs: Inputs) -> Tensor | None:
        method = self.own.decision_summary
        if (summary := self._ask(method, inputs)) is None:
            return None
        return checked_tensor(method, summary, (len(inputs.decisions), *getattr(summary, "shape", ())[-1:]))

    def _ask(self, method: Callable[[Inputs], Any], inputs: Inputs) -> Any:
        self.own.chance = self.chance
        return call(method, Inputs(inputs.decisions.float(), inputs.moves.float(), inputs.owners))


class OwnPolicy(Policy):
    """The user's scores are the logits. The critic, which reads the hidden rows, has its own layers."""

    def __init__(self, idea: Idea, encoder: PolicyEncoder, with_summary: bool) -> None:
        super().__init__()
        self.actor, self.with_summary = OwnNetwork(idea, encoder), with_summary
        decision_size, _, hidden_size = encoder.sizes
        self.value_shape = encoder.goals, idea.game.seats
        self.tower = stack(decision_size, CRITIC_WIDTH, CRITIC_WIDTH)
        self.public_value = nn.Linear(CRITIC_WIDTH, encoder.goals)
        self.critic = nn.Sequential(
            stack(CRITIC_WIDTH + hidden_size, CRITIC_WIDTH),
            nn.Linear(CRITIC_WIDTH, encoder.goals * idea.game.seats),
        )

    def scores(self, inputs: Inputs) -> Tensor:
        self.actor.chance = self.chance
        return segment_log_softmax(self.actor.scores(inputs), inputs.owners, inputs.decisions.shape[0])

    def forward(self, inputs: Inputs, hidden: Tensor | None = None) -> Prediction:
        log_probs, units, values = self.scores(inputs), self.tower(floats(inputs.decisions)), None
        if hidden is not None:
            values = (
                self.critic(torch.cat([units, floats(hidden)], dim=1)).float().view(-1, *self.value_shape)
            )
        summary = self.actor.decision_summary(inputs) if self.with_summary else None
        heads = {} if summary is None else {"summary": summary}
        return Prediction(log_probs, self.public_value(units).float(), values, heads)
