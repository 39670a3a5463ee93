"""The opponents and the dealer that the settings of a two-sided game ask for."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Bools, Floats, States
from movewise.learn.ppo.deals import BalancedDealer, Dealer
from movewise.learn.ppo.opponents import Opponent, PastVersions
from movewise.learn.ppo.parts import any_deal
from movewise.learn.ppo.settings import ScorerSettings, SidesSettings

if TYPE_CHECKING:
    from movewise.learn.ppo.learner import PPOWorker


def past_versions(worker: "PPOWorker", settings: SidesSettings) -> list[Opponent]:
    """They play in the first rows of the batch."""
    rows = np.arange(settings.games) < round(settings.pool_share * settings.games)
    if not rows.any():
        return []
    return [PastVersions(worker.snapshot, rows, settings.pool_size, settings.pool_period, worker.rng)]


def sparring_partners(
    settings: ScorerSettings, baselines: Sequence[Agent], suits: Callable[[States], Bools] | None = None
) -> list[Opponent]:
    """They share the last rows of the batch, so that each meets the policy in every seat."""
    count, numbers = round(settings.sparring * settings.games), np.zeros(settings.games, np.int64)
    numbers[settings.games - count :] = 1 + np.arange(count) // baselines[0].game.seats % len(baselines)
    return [Opponent(agent, numbers == i, i, suits) for i, agent in enumerate(baselines, 1) if i in numbers]


def dealer(
    worker: "PPOWorker", settings: SidesSettings, evaluator: Callable[[States], Floats] | None = None
) -> Dealer:
    """The `evaluator` gives the mover's probability of winning. By default it is the critic."""
    if not settings.balanced_deals:
        return any_deal(worker)

    def by_critic(states: States) -> Floats:
        seen = worker.encoder.observe(worker.task.game.turn(states))
        values = worker.engine.predict(seen, worker.encoder.hidden(states))[1]
        wins: Floats = ((values[:, worker.task.win_goal, 0] + 1) / 2).clip(0, 1)
        return wins

    games_done, workers = worker.setup.games, worker.member.size
    return BalancedDealer(worker.task, worker.keys, settings, evaluator or by_critic, games_done, workers)
