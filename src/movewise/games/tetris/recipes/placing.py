"""What the players of all of Tetris's networks share. Nothing here imports PyTorch."""

from collections.abc import Mapping
from typing import Any

from movewise.core.errors import UserError
from movewise.core.messages import Phrase
from movewise.core.turn import Turn
from movewise.games.tetris.agents import explain_board
from movewise.games.tetris.recipes.encoders import AfterstateEncoder, CellEncoder
from movewise.games.tetris.rules import Tetris
from movewise.learn.agents import NetworkAgent

# The encoders of the placer and of the valuer, by `features_version`.
CELL_ENCODERS = {1: CellEncoder}
AFTERSTATE_ENCODERS = {1: AfterstateEncoder}

_OTHER_BOARD_SIZE = Phrase(
    "other_board_size",
    "This network was trained on another size of board. Use {cure}.",
    "这个网络是在另一种大小的棋盘上训练的。请改用 {cure}。",
)


class PlacingAgent(NetworkAgent):
    def explain(self, turn: Turn) -> list[dict[str, Any]]:
        return explain_board(turn)


def trained_board(game: Tetris, config: Mapping[str, Any], *rules: str) -> dict[str, int]:
    """The sizes of the board that a network depends on. A stored one plays no others."""
    sizes = {f"board_{rule}": getattr(game.rules, rule) for rule in rules}
    if any(config.get(name, size) != size for name, size in sizes.items()):
        cure = " ".join(f"--rule {rule}={config.get(f'board_{rule}')}" for rule in rules)
        raise UserError(_OTHER_BOARD_SIZE(cure=cure))
    return sizes
