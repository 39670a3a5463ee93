"""The codecs of the games that bring none of their own. `core/codec.py` says what one is."""

from typing import Any

import numpy as np

from movewise.core.arrays import Array, Ints, Views
from movewise.core.codec import Codec
from movewise.core.errors import UserError
from movewise.core.game import Game
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.core.plain import PlainGame
from movewise.core.registry import find_game
from movewise.core.tetrominoes.bag import PIECES
from movewise.core.turn import Turn, keyless
from movewise.games.doudizhu.codes import DECLINE, DOUBLE
from movewise.games.doudizhu.recipes.encoder import encoder_of
from movewise.games.g2048.rules import TOP_RANK
from movewise.games.guandan.legal import most_reduced
from movewise.games.guandan.recipes import features as guandan
from movewise.games.guandan.recipes.encoders import GuandanEncoder
from movewise.games.tetris.pieces import MAX_WIDTH, ROTATION
from movewise.learn.plain import PlainEncoder, survey

MOST_PLAIN_ACTIONS = 1 << 20

_TOO_MANY_ACTIONS = Phrase(
    "too_many_actions",
    "An environment needs the moves of {game} to be numbers below {most}. Number them from 0.",
    "环境要求 {game} 的走法编号小于 {most}。请从 0 开始编号。",
)
_MOVE_WITHOUT_ACTION = Phrase(
    "move_without_action",
    "{game} has the move {move}, which random play never showed. List all its moves in the class, as in "
    "`all_moves = range(100)`.",
    "{game} 有走法 {move}，但随机对局里从未出现过。请在类里列出所有走法，例如 `all_moves = range(100)`。",
)


class Codec2048(Codec):
    actions, shape, highest = 4, (4, 4), TOP_RANK

    def observe(self, views: Views) -> Array:
        return views["cells"].copy().reshape(-1, 4, 4)


class TetrisCodec(Codec):
    highest = 1

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(game)
        rules = game.rules
        self.actions, self.shape = (
            4 * rules.width,
            (rules.width * rules.height + len(PIECES) * (1 + rules.preview),),
        )
        self._slots = (ROTATION[:, None] * rules.width + np.arange(MAX_WIDTH)).ravel()

    def observe(self, views: Views) -> Array:
        return _tetris_rows(views, self.shape[0])

    def slots(self, turn: Turn) -> Ints:
        slots: Ints = self._slots[turn.moves]
        return slots


class DouDizhuCodec(Codec):
    """Under `auction=rob` or `doubling=true` the calls are further actions, and have further features."""

    highest = 4

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(game)
        self._encoder = encoder_of(game, None)
        self.actions = DOUBLE + 1 if game.rules.has_calls else DECLINE
        self.shape = (self._encoder.tables.decision.size,)

    def observe(self, views: Views) -> Array:
        turn = keyless(views, np.zeros(0, np.int64), np.zeros(len(views) + 1, np.int64))
        return self._encoder.observe(turn).decisions


class GuandanCodec(Codec):
    """There is no table of all moves, so action N is the Nth of the reduced list, and has features."""

    shape, highest = (guandan.DECISION_SIZE,), 8

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(game)
        self.actions = most_reduced(game.rules.house)

    def observe(self, views: Views) -> Array:
        turn = keyless(views, np.zeros(0, np.int64), np.zeros(len(views) + 1, np.int64))
        return GuandanEncoder().observe(turn).decisions

    def slots(self, turn: Turn) -> Ints:
        return np.arange(len(turn.moves)) - turn.offsets[turn.owners]

    def features(self, turn: Turn) -> Array:
        """By game and action, the move's features; zeros where there is no move."""
        rows = np.zeros((len(turn), self.actions, guandan.MOVE_SIZE), np.uint8)
        rows[turn.owners, self.slots(turn)] = GuandanEncoder().observe(turn).moves
        return rows


class PlainCodec(Codec):
    """A user's game has the features of its recipe `ppo`. An action is the move, if no move is below 0."""

    highest = 1

    def __init__(self, game: PlainGame) -> None:
        super().__init__(game)
        self._encoder = PlainEncoder(game, found := survey(type(game)))
        self._first = min(found.moves[0], 0)
        self.actions, self.shape = found.moves[1] - self._first + 1, (self._encoder.sizes[0],)
        if self.actions > MOST_PLAIN_ACTIONS:
            raise UserError(_TOO_MANY_ACTIONS(game=game.name, most=MOST_PLAIN_ACTIONS))

    def observe(self, views: Views) -> Array:
        turn = keyless(views, np.zeros(0, np.int64), np.zeros(len(views) + 1, np.int64))
        return self._encoder.observe(turn).decisions

    def slots(self, turn: Turn) -> Ints:
        slots = turn.moves - self._first
        if len(outside := turn.moves[(slots < 0) | (slots >= self.actions)]):
            raise UserError(_MOVE_WITHOUT_ACTION(game=self.game.name, move=int(outside[0])))
        return slots


def codec_of(game: Game[Any]) -> Codec:
    if isinstance(game, PlainGame):
        return PlainCodec(game)
    if own := find_game(game.name).codec:
        return own(game)
    codecs = {"2048": Codec2048, "tetris": TetrisCodec, "doudizhu": DouDizhuCodec, "guandan": GuandanCodec}
    codec: Codec = codecs[game.name](game)  # type: ignore[abstract]
    return codec


@kernel
def _tetris_rows(views: Views, size: int) -> Array:
    """The cells row by row from the top, and then seven places for the piece and for each of the preview."""
    rows = np.zeros((len(views), size), np.uint8)
    for i in range(len(views)):
        view = views[i]
        for x in range(view.width):
            bits, at = view.columns[x], (view.height - 1) * view.width + x
            while bits:
                rows[i, at] = bits & 1
                bits, at = bits >> 1, at - view.width
        for place in range(1 + view.preview):
            rows[i, view.width * view.height + 7 * place + view.queue[place]] = 1
    return rows
