"""The recipe `attention`, as parts for PPO."""

import functools

import torch

from movewise.core.arrays import Floats, States
from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.recipe import Setup
from movewise.games.doudizhu.recipes.attention.agent import blueprint
from movewise.games.doudizhu.recipes.attention.encoder import split_encoder
from movewise.games.doudizhu.recipes.attention.losses import ReadingLoss, ResultsLoss
from movewise.games.doudizhu.recipes.attention.network import AttentionPolicy
from movewise.games.doudizhu.recipes.attention.settings import AttentionSettings
from movewise.games.doudizhu.recipes.cooperation import YieldLoss, cooperative_reward
from movewise.games.doudizhu.recipes.task import DouDizhuTask
from movewise.games.doudizhu.rules import DouDizhu
from movewise.learn.ppo import sides
from movewise.learn.ppo.learner import PPOWorker
from movewise.learn.ppo.parts import AuxLoss, Parts

_BIDS_POINTS_ONLY = Phrase(
    "bids_points_only",
    "The recipe attention learns to bid 1, 2 or 3 only. For auction=rob or doubling=true, use ppo or dqn.",
    "attention 方案只学叫 1、2、3 分。要用 auction=rob 或 doubling=true，请改用 ppo 或 dqn。",
)


def attention_parts(setup: Setup[AttentionSettings]) -> Parts:
    game, settings = setup.game, setup.settings
    assert isinstance(game, DouDizhu)
    if game.rules.has_calls:
        raise UserError(_BIDS_POINTS_ONLY())
    task = DouDizhuTask(game, settings)

    def aux_losses(worker: PPOWorker) -> list[AuxLoss]:
        reading = [ReadingLoss()] if setup.config["read_opponents"] else []
        yielding = [YieldLoss(settings.cooperation_weight - 1)] if settings.cooperation else []
        return [*reading, *yielding, ResultsLoss(worker)]

    return Parts(
        task,
        reward=functools.partial(cooperative_reward, task, settings.cooperation),
        features=split_encoder(setup.config, setup.model),
        network=functools.partial(blueprint, game, setup.config),
        opponents=lambda worker: sides.past_versions(worker, settings),
        aux_losses=aux_losses,
        dealer=lambda worker: sides.dealer(worker, settings, functools.partial(_evaluate, worker)),
    )


def _evaluate(worker: PPOWorker, openings: States) -> Floats:
    """The landlord's probability of winning each deal, by the network's evaluator."""
    assert isinstance(worker.network, AttentionPolicy)
    with torch.no_grad(), worker.computing():
        return worker.network.evaluate(openings).sigmoid().numpy(force=True)
