"""Tetris's networks: the placer, with an output for each placement, and the valuer of afterstates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from movewise.core.agent import Agent, choose
from movewise.core.arrays import Floats
from movewise.core.model import Model
from movewise.core.turn import Turn
from movewise.games.tetris.agents import explain_board
from movewise.games.tetris.pieces import MAX_WIDTH
from movewise.games.tetris.recipes.placing import (
    AFTERSTATE_ENCODERS,
    CELL_ENCODERS,
    PlacingAgent,
    trained_board,
)
from movewise.games.tetris.recipes.presses import PressTetris, press_each
from movewise.games.tetris.recipes.settings import DQNShape, LineRewards, ValuerShape
from movewise.games.tetris.rules import Tetris
from movewise.learn.agents import NetworkAgent
from movewise.learn.blueprint import Blueprint
from movewise.learn.networks import Inputs, Network, floats, stack
from movewise.learn.observation import encoder_for
from movewise.learn.ppo.encoder import PolicyEncoder

_EXPERTS, _CHANNELS = 4, 16
_STEEPEST = 4  # a higher step between two columns counts as this high


class Convolutions(nn.Module):
    """Two 3×3 convolutions over the board; the second halves its height. The rest joins after them."""

    def __init__(self, columns: int, rows: int, inputs: int, width: int) -> None:
        super().__init__()
        self.board, self.cells = (1, columns, rows), columns * rows
        self.layers = nn.Sequential(
            *(nn.Conv2d(1, _CHANNELS, 3, padding=1), nn.ReLU()),
            *(nn.Conv2d(_CHANNELS, _CHANNELS // 2, 3, stride=(1, 2), padding=1), nn.ReLU(), nn.Flatten()),
        )
        self.joined = stack(_CHANNELS // 2 * columns * ((rows + 1) // 2) + inputs - self.cells, width)

    def forward(self, cells: Tensor) -> Any:
        board, rest = cells[:, : self.cells].reshape(-1, *self.board), cells[:, self.cells :]
        return self.joined(torch.cat([self.layers(board), rest], dim=1))


class Skyline(nn.Module):
    """Measures the top of the stack from the cells, and gives that to two layers in place of the cells.

    A step between two columns looks the same at every height, so what is learned near the floor holds higher
    up too. From the cells themselves, a network must learn each row anew.
    """

    def __init__(self, columns: int, rows: int, inputs: int, width: int) -> None:
        super().__init__()
        self.board, self.cells = (columns, rows), columns * rows
        steps = 2 * _STEEPEST * (columns - 1)
        self.layers = stack(steps + 2 * columns + inputs - self.cells, width, width)

    def forward(self, cells: Tensor) -> Any:
        board, rest = cells[:, : self.cells].reshape(-1, *self.board), cells[:, self.cells :]
        sizes = torch.arange(1, 1 + max(self.board[1], _STEEPEST), dtype=cells.dtype, device=cells.device)
        heights = (board * sizes[: self.board[1]]).amax(dim=2)
        holes, steps = heights - board.sum(dim=2), (heights[:, 1:] - heights[:, :-1])[:, :, None]
        # Whether each step goes up by at least 1, 2, and so on. Then the same downwards.
        at_least = [(side + 1 - sizes[:_STEEPEST]).clamp(0, 1).flatten(1) for side in (steps, -steps)]
        return self.layers(torch.cat([*at_least, heights / 8, holes / 4, rest], dim=1))


class Experts(nn.Module):
    """A shared first layer, and then several second layers that a gate mixes."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.shared, self.gate = stack(inputs, width), nn.Linear(inputs, _EXPERTS)
        self.experts = stack(width, _EXPERTS * width)

    def forward(self, cells: Tensor) -> Any:
        opinions = self.experts(self.shared(cells)).unflatten(1, (_EXPERTS, -1))
        return (opinions * self.gate(cells).softmax(dim=1)[:, :, None]).sum(dim=1)


class Placer(Network):
    """Runs once a decision. Only the outputs of the legal moves are read."""

    def __init__(self, inputs: int, outputs: int, board: tuple[int, int], shape: DQNShape) -> None:
        super().__init__()
        self.body: nn.Module
        if shape.network == "conv":
            self.body = Convolutions(*board, inputs, shape.width)
        elif shape.network == "skyline":
            self.body = Skyline(*board, inputs, shape.width)
        elif shape.network == "moe":
            self.body = Experts(inputs, shape.width)
        else:
            self.body = stack(inputs, shape.width, shape.width)
        self.head, self.dueling = nn.Linear(shape.width, outputs + shape.dueling), shape.dueling

    def decision_summary(self, inputs: Inputs) -> Tensor:
        summary: Tensor = self.body(floats(inputs.decisions))
        return summary

    def scores(self, inputs: Inputs) -> Tensor:
        outputs: Tensor = self.head(self.decision_summary(inputs))
        own = outputs.flatten().gather(0, inputs.owners * outputs.shape[1] + inputs.moves[:, 0]).float()
        return own + outputs[:, -1].float().index_select(0, inputs.owners) if self.dueling else own


class Valuer(Network):
    """Runs once a move: the reward for its lines, plus the value of the board that it leaves."""

    def __init__(self, inputs: int, shape: ValuerShape) -> None:
        super().__init__()
        self.value = nn.Sequential(stack(inputs, shape.width, shape.width), nn.Linear(shape.width, 1))

    def decision_summary(self, inputs: Inputs) -> Tensor:
        """Of the board that the move leaves: DQN asks with one move for each decision."""
        summary: Tensor = self.value[0](inputs.moves[:, 1:])
        return summary

    def scores(self, inputs: Inputs) -> Tensor:
        value: Tensor = self.value(inputs.moves[:, 1:])
        return inputs.moves[:, 0] + value[:, 0].float()


class PressingAgent(Agent):
    """Presses keys in its head until the piece locks. The nearer a placement is to there, the better."""

    def __init__(self, game: Tetris, presser: Agent) -> None:
        super().__init__(game)
        self.presser = presser

    def score(self, turn: Turn) -> Floats:
        views, rows, reached = turn.views.copy(), np.arange(len(turn)), np.empty(len(turn), np.int64)
        while len(rows):
            keys = choose(self.presser, Turn(views, *self.presser.game.legal(views), turn.keys[rows]))
            locks, reached[rows] = press_each(views, keys)
            views, rows = views[~locks], rows[~locks]
        (shapes, columns), (shape, column) = (
            divmod(turn.moves, MAX_WIDTH),
            divmod(reached[turn.owners], MAX_WIDTH),
        )
        scores: Floats = -(np.abs(columns - column) + MAX_WIDTH * (shapes != shape)).astype(np.float32)
        return scores

    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return explain_board(turn)


def placer(
    game: Tetris, config: Mapping[str, Any], stored: Model | None, features: PolicyEncoder | None = None
) -> Blueprint[Network]:
    """The placer that a model's config, or a recipe's settings, describe. `features` replace its own."""
    shape, board = (
        DQNShape.among({"actions": "placements", **config}),
        trained_board(game, config, "width", "height"),
    )
    cells = encoder_for(CELL_ENCODERS, stored)(game.rules.width, game.rules.height, shape.actions == "keys")
    encoder = features or cells

    def play(network: Network) -> Agent:
        if cells.presses:
            return PressingAgent(game, NetworkAgent(PressTetris(game.rules), encoder, network))
        return PlacingAgent(game, encoder, network)

    size = game.rules.width, game.rules.height
    return Blueprint(
        "placer",
        {**shape.model_dump(), **board},
        encoder,
        lambda: Placer(encoder.sizes[0], cells.outputs, size, shape),
        play,
    )


def valuer(
    game: Tetris, config: Mapping[str, Any], stored: Model | None, features: PolicyEncoder | None = None
) -> Blueprint[Network]:
    """The valuer that a model's config, or a recipe's settings, describe. It plays at any height."""
    shape = ValuerShape.among({**LineRewards().model_dump(), **config})
    encoder = features or encoder_for(AFTERSTATE_ENCODERS, stored)(game.rules.width, shape)
    return Blueprint(
        "valuer",
        {**shape.model_dump(), **trained_board(game, config, "width")},
        encoder,
        lambda: Valuer(encoder.sizes[1] - 1, shape),
        lambda network: PlacingAgent(game, encoder, network),
    )
