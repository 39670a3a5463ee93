"""DouDizhu's recipe `dqn`: the features of `ppo`, with deep Q-learning in self-play."""

import functools

from movewise.core.agent import Agent
from movewise.core.model import Model
from movewise.core.recipe import Setup
from movewise.core.registry import ModelSpec
from movewise.games.doudizhu.agents import RuleAgent
from movewise.games.doudizhu.recipes.encoder import ENCODERS, encoder_of, fitted_to_rules
from movewise.games.doudizhu.recipes.settings import DouDizhuSettings, NoBiddingShare
from movewise.games.doudizhu.recipes.task import DouDizhuTask
from movewise.games.doudizhu.rules import DouDizhu
from movewise.learn.qscorer import KIND, QScorerSettings, q_scorer
from movewise.learn.recipes import QParts, recipe_of_parts


class DouDizhuDQNSettings(QScorerSettings):
    kept_bytes = 850

    no_bidding_share: NoBiddingShare = 0.5


def _parts(setup: Setup[DouDizhuDQNSettings]) -> QParts:
    game = setup.game
    assert isinstance(game, DouDizhu)
    task = DouDizhuTask(game, DouDizhuSettings(no_bidding_share=setup.settings.no_bidding_share))
    network = functools.partial(q_scorer, game, setup.config)
    return QParts(task, task.reward, encoder_of(game, setup.model), network, teacher=RuleAgent(game))


def _load(game: DouDizhu, model: Model, _options: object) -> Agent:
    return q_scorer(game, model.config, encoder_of(game, model)).agent(model)


RECIPES = {
    "dqn": recipe_of_parts(
        "Deep Q-learning in self-play", DouDizhuDQNSettings, _parts, (KIND,), 600, adapt=fitted_to_rules
    )
}
MODELS = {KIND: ModelSpec(_load, max(ENCODERS))}
