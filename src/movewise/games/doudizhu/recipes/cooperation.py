"""The reward for cooperation: a winning peasant is paid for each play of the partner's that it left alone."""

from typing import TYPE_CHECKING

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, States, Views
from movewise.core.kernel import kernel
from movewise.core.turn import Turn
from movewise.games.doudizhu.codes import CARDS, GROUP, PASS
from movewise.games.doudizhu.recipes.task import DouDizhuTask
from movewise.games.doudizhu.splits import count_replies
from movewise.learn.ppo.parts import AuxLoss
from movewise.learn.ppo.task import Step

if TYPE_CHECKING:
    from torch import Tensor

    from movewise.learn.ppo.batch import Batch
    from movewise.learn.ppo.policy import Prediction


def cooperative_reward(task: DouDizhuTask, pay: float, step: Step) -> Floats:
    """The usual reward, and `pay` for each such pass."""
    rewards = task.reward(step)
    rewards[:, task.play_goal] += pay * _count_yields(step.states, step.rows)
    return rewards


class YieldLoss(AuxLoss):
    """A pass on the partner's play counts once more in PPO's objective, at this loss's weight."""

    name = "yield_loss"

    def __init__(self, weight: float) -> None:
        self.weight = weight

    def targets(self, states: States, turn: Turn, moves: Ints) -> Array:
        return is_yield(turn.views, moves)

    def loss(self, batch: "Batch", prediction: "Prediction", objective: "Tensor") -> "Tensor":
        return -(objective * objective.new_tensor(batch.targets[self.name])).mean()


def yield_losses(weight: float) -> list[AuxLoss]:
    """What makes a pass on the partner's play count `weight` times in learning."""
    return [YieldLoss(weight - 1)] if weight > 1 else []


def is_yield(views: Views, moves: Ints) -> Bools:
    """Whether each move is a peasant's pass on the partner's play."""
    landlord = views["public"]["landlord"]
    yields: Bools = (moves == PASS) & (landlord != views["seat"]) & (landlord != views["public"]["top_seat"])
    return yields


@kernel
def _count_yields(states: States, rows: Ints) -> Floats:
    """Where the peasants have won: how often each passed on a partner's play that they could follow."""
    counts, hands = np.zeros((len(rows), 3), np.float32), np.empty(3, np.int64)
    for i, row in enumerate(rows):
        state, public = states[row], states[row].public
        if not state.status or public.left[public.landlord] == 0:
            continue
        for seat in range(3):
            hands[seat] = state.hands[seat] + public.played[seat]
        top, top_role = 0, 0
        for turn in range(public.length):
            seat, move = (public.landlord + turn) % 3, public.history[turn]
            hands[seat] -= CARDS[move]
            if move != PASS:
                top, top_role = GROUP[move], turn % 3
            elif turn % 3 and top_role:
                counts[i, seat] += count_replies(hands[seat], top) > 0
    return counts
