"""What the Transformer reads, what its moves earn in training, and search on those terms."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, Ints, States, Views
from movewise.core.errors import UserError
from movewise.core.game import ENDED, BoardGame, Game
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.turn import Turn, keyless
from movewise.games.g2048.recipes.transformer.settings import Rewards
from movewise.games.g2048.rules import LINES
from movewise.games.g2048.search import Search, SearchOptions
from movewise.games.g2048.situation import gauges, situational_scores
from movewise.learn.features import FeatureTable
from movewise.learn.observation import Observation, encoder_for
from movewise.learn.ppo.encoder import PolicyEncoder, Tables
from movewise.learn.ppo.task import Step, Task
from movewise.search.trees import AgentTree

# Under symmetry s, cell c shows the board's cell _TURNED[s, c], and the board's move m becomes _MOVES[s, m].
_GRID = np.arange(16).reshape(4, 4)
_TURNED = np.array([np.rot90(grid, turns).ravel() for grid in (_GRID, _GRID.T) for turns in range(4)])
_WALLS = [set(lines[:, 0].tolist()) for lines in LINES]  # the cells that each move slides towards
_MOVES = np.array(
    [
        [[set(turned[list(wall)].tolist()) for wall in _WALLS].index(own) for own in _WALLS]
        for turned in _TURNED
    ]
)
_PULL = 0.5 ** (2 * (_GRID // 4) + _GRID % 4).ravel()  # towards the top row, and its left end

_IMITATION_CANNOT_SEARCH = Phrase(
    "imitation_cannot_search",
    "Imitation learns no value to search with. Go on with --recipe transformer --init RUN.",
    "模仿学习没有学到可用于搜索的价值。请用 --recipe transformer --init RUN 继续训练。",
)


class BoardEncoder(PolicyEncoder):
    """A decision's row is 16 ranks and the two scores; a move's is its direction.

    Each board is first turned so that its large tiles lie top left. So eight positions are learned as one.
    """

    tables = Tables(
        FeatureTable(
            ("ranks", 16, "Each cell's tile as a power of two, row by row"),
            ("scores", 2, "The logarithm of the score, and the situational score, both scaled"),
        ),
        FeatureTable(("direction", 1, "The move, turned with the board")),
        FeatureTable(),
    )

    def observe(self, turn: Turn) -> Observation:
        cells = turn.views["cells"]
        turns = _best_turns(turn.views)
        scores = [np.log2(1 + turn.views["score"]) / 8 - 1, situational_scores(turn.views) / 100 - 1]
        rows = np.column_stack([np.take_along_axis(cells, _TURNED[turns], axis=1), *scores])
        return Observation(
            rows.astype(np.float32), _MOVES[turns[turn.owners], turn.moves, None], turn.offsets
        )


def turned_cells(views: Views) -> Array:
    """Each board's ranks, turned so that its large tiles lie top left."""
    return np.take_along_axis(views["cells"], _TURNED[_best_turns(views)], axis=1)


def board_encoder(model: Model | None) -> BoardEncoder:
    """The encoder of a stored model, or of a new network."""
    return encoder_for({BoardEncoder.version: BoardEncoder}, model)()


class Task2048(Task):
    def __init__(self, game: Game[Any], rewards: Rewards) -> None:
        super().__init__(game)
        self.rewards = rewards

    def reward(self, step: Step) -> Floats:
        assert isinstance(self.game, BoardGame)
        turn = keyless(step.views, step.moves, np.arange(len(step.moves) + 1))
        earned = _earnings(self.rewards, *self.game.afterstates(turn))
        earned -= (
            self.rewards.reward_scale * self.rewards.loss_cost * (step.states["status"][step.rows] == ENDED)
        )
        return earned[:, None, None]

    def gauges(self, states: States) -> dict[str, float]:
        return gauges(states)


class _RewardTree(AgentTree):
    """The critic counts rewards and not points, so the search must too."""

    def __init__(self, agent: Agent, rewards: Rewards) -> None:
        super().__init__(agent)
        self.rewards, self.lost = rewards, -rewards.reward_scale * rewards.loss_cost

    def roots(self, turn: Turn) -> tuple[Views, Floats]:
        afterstates, gains = super().roots(turn)
        return afterstates, _earnings(self.rewards, afterstates, gains)


def searching(agent: Agent, rewards: Rewards | None, options: SearchOptions) -> Agent:
    """The policy alone at depth 1. Deeper, the critic's value stands for the last move."""
    if options.depth == 1:
        return agent
    if not rewards:
        raise UserError(_IMITATION_CANNOT_SEARCH())
    shallower = options.model_copy(update={"depth": options.depth - 1})
    return Search(agent.game, _RewardTree(agent, rewards), shallower)


def _earnings(rewards: Rewards, afterstates: Views, gains: Floats) -> Floats:
    earned = rewards.score_weight * gains + rewards.situation_weight * situational_scores(
        afterstates, rewards
    )
    return np.asarray(rewards.reward_scale * earned, np.float32)


@kernel
def _best_turns(views: Views) -> Ints:
    turns = np.zeros(len(views), np.int64)
    for i in range(len(views)):
        most = 0.0
        for turn in range(8):
            pull = 0.0
            for cell in range(16):
                pull += _PULL[cell] * (1 << int(views[i].cells[_TURNED[turn, cell]]))
            if pull > most:
                turns[i], most = turn, pull
    return turns
