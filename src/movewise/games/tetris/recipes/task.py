"""How Tetris is played when PPO or DQN learns it."""

from movewise.core.arrays import Floats
from movewise.core.game import ENDED
from movewise.games.tetris.recipes.encoders import shaped_reward
from movewise.games.tetris.recipes.settings import RewardSettings
from movewise.games.tetris.rules import Tetris
from movewise.learn.ppo.task import Step, Task


class TetrisTask(Task):
    def __init__(self, game: Tetris, settings: RewardSettings) -> None:
        super().__init__(game)
        self.settings = settings

    def reward(self, step: Step) -> Floats:
        after, lost = self.game.views(step.states, step.rows), step.states["status"][step.rows] == ENDED
        return shaped_reward(self.settings, step.views, after, step.gains[:, 0], lost)[:, None, None]
