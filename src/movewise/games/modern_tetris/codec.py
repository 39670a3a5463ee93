"""The actions and observations of the Gymnasium environment."""

import numpy as np

from movewise.core.arrays import Array, Ints, Views
from movewise.core.bits import as_int64
from movewise.core.codec import Codec
from movewise.core.kernel import kernel
from movewise.core.tetrominoes.bag import PIECES, UNKNOWN
from movewise.core.turn import Turn
from movewise.games.modern_tetris.board import holds
from movewise.games.modern_tetris.pieces import HEIGHT, MAX_PREVIEW, WIDTH, parts_of

ROWS = 24  # the observation shows so many from the floor
STEPS = 12  # the combo and the waiting lines are each written as "at least 1, at least 2, ..."
_KINDS = len(PIECES)
#: The parts of an observation, in order: each one's name, length and meaning.
PARTS = (
    ("cells", ROWS * WIDTH, f"The lowest {ROWS} rows, from the top and then from the left"),
    ("queue", (1 + MAX_PREVIEW) * _KINDS, "The piece, and each place of the preview: which of IOTSZJL"),
    ("hold", _KINDS, "The held piece"),
    ("bag", _KINDS, "The pieces that may come after the preview"),
    ("back_to_back", 1, "The last clear was four lines or a spin"),
    ("combo", STEPS, "Pieces in a row that have just cleared lines, in steps"),
    ("incoming", STEPS, "Lines of garbage that wait, in steps"),
)
_QUEUE, _HOLD, _BAG, _BACK_TO_BACK, _COMBO, _INCOMING, SIZE = np.cumsum([part[1] for part in PARTS]).tolist()


class ModernCodec(Codec):
    """An action is `(((hold * 3 + spin) * 4 + orientation) * 10 + x) * 40 + y`."""

    actions, shape, highest = 2 * 3 * 4 * WIDTH * HEIGHT, (SIZE,), 1

    def observe(self, views: Views) -> Array:
        return observations(views)

    def slots(self, turn: Turn) -> Ints:
        return _actions(turn.views, turn.moves, turn.offsets)


@kernel
def _actions(views: Views, moves: Ints, offsets: Ints) -> Ints:
    actions = np.empty(len(moves), np.int64)
    for i in range(len(views)):
        for j in range(offsets[i], offsets[i + 1]):
            _, orientation, x, y, spin = parts_of(moves[j])
            actions[j] = (((holds(views[i], moves[j]) * 3 + spin) * 4 + orientation) * WIDTH + x) * HEIGHT + y
    return actions


@kernel
def observations(views: Views) -> Array:
    rows = np.zeros((len(views), SIZE), np.uint8)
    for i in range(len(views)):
        view, row = views[i], rows[i]
        for y in range(ROWS):
            for x in range(WIDTH):
                row[(ROWS - 1 - y) * WIDTH + x] = view.columns[x] >> y & 1
        for place in range(1 + MAX_PREVIEW):
            if view.queue[place] != UNKNOWN:
                row[_QUEUE + _KINDS * place + view.queue[place]] = 1
        for piece in range(_KINDS):
            row[_HOLD + piece], row[_BAG + piece] = view.hold == piece, as_int64(view.bag) >> piece & 1
        row[_BACK_TO_BACK] = view.back_to_back
        for step in range(STEPS):
            row[_COMBO + step], row[_INCOMING + step] = view.combo > step, view.incoming > step
    return rows
