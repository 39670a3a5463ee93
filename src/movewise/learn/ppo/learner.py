"""PPO on one machine: a team of workers behind the interface that the training loop drives."""

import copy
import math
from collections.abc import Mapping
from typing import Any

from movewise.core.agent import Agent
from movewise.core.arrays import Array
from movewise.core.model import Model
from movewise.core.randomness import stream_key
from movewise.core.recipe import Learner, Setup, Work
from movewise.learn.networks import single_threaded, weights_of
from movewise.learn.ppo.policy import Policy, PolicyAgent
from movewise.learn.ppo.task import Task
from movewise.learn.ppo.worker import Worker
from movewise.learn.team import ThreadTeam


class PPO(Learner):
    """Trains `policy` on `task`. `kind` and `config` tell a loader how to build the policy again."""

    def __init__(
        self, setup: Setup[Any], task: Task, policy: Policy, kind: str, config: Mapping[str, Any]
    ) -> None:
        single_threaded()
        self.task, self.kind, self.config = task, kind, config
        self.settings = setup.settings
        self.team = ThreadTeam(setup.workers)
        self.workers = [
            Worker(
                task,
                copy.deepcopy(policy),
                setup.settings,
                setup.state,
                stream_key(setup.seed, "train", setup.steps, rank),
                self.team,
                rank,
            )
            for rank in range(setup.workers)
        ]

    def warm_up(self) -> None:
        self.team.each(lambda rank: self.workers[rank].warm_up())

    def advance(self, progress: float, limit: int) -> Work:
        horizon = min(self.settings.horizon, math.ceil(limit / (self.settings.games * len(self.workers))))
        works = self.team.each(lambda rank: self.workers[rank].iterate(progress, horizon))
        metrics = {name: sum(work.metrics[name] for work in works) / len(works) for name in works[0].metrics}
        return Work(sum(work.steps for work in works), sum(work.games for work in works), metrics)

    def agent(self) -> Agent:
        return PolicyAgent(self.task.game, self.task.encoder, self.workers[0].policy)

    def model(self) -> Model:
        game, weights = self.task.game, weights_of(self.workers[0].policy)
        return Model(game.name, game.version, self.kind, self.task.encoder.version, self.config, weights)

    def state(self) -> Mapping[str, Array]:
        return self.workers[0].optimiser.state()

    def close(self) -> None:
        self.team.close()
