"""What a clear is worth. *Attack* is the lines of garbage that it would send to an opponent."""

from typing import NamedTuple

import numpy as np

from movewise.core.kernel import inline_kernel

# By spin (none, mini, full) and then by lines. A T that clears three lines always has a full spin.
_POINTS = np.array([[0, 100, 300, 500, 800], [100, 200, 400, 0, 0], [400, 800, 1200, 1600, 0]])
_ATTACK = np.array([[0, 0, 1, 2, 4], [0, 0, 1, 0, 0], [0, 2, 4, 6, 0]])
_PERFECT_POINTS, _PERFECT_ATTACK = np.array([0, 800, 1200, 1800, 2000]), 10
_COMBO_ATTACK = np.array([0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5])  # by `Clear.combo`
LINES_A_LEVEL = 10


class Clear(NamedTuple):
    """What one piece did when it locked."""

    lines: int
    spin: int
    combo: int  # the pieces in a row that have cleared lines, with this one; 0 if it cleared none
    back_to_back: bool  # it is a hard clear, and so was the clear before it
    perfect: bool  # it emptied the board


@inline_kernel
def is_hard(lines: int, spin: int) -> bool:
    """Four lines, or a spin that clears any."""
    return lines == 4 or (lines > 0 and spin > 0)


@inline_kernel
def attack_of(clear: Clear) -> int:
    if clear.perfect:
        return _PERFECT_ATTACK
    combo = _COMBO_ATTACK[min(clear.combo, len(_COMBO_ATTACK) - 1)]
    return int(_ATTACK[clear.spin, clear.lines] + clear.back_to_back + combo)


@inline_kernel
def points_of(clear: Clear) -> int:
    points = _PERFECT_POINTS[clear.lines] if clear.perfect else _POINTS[clear.spin, clear.lines]
    return int((points * 3 // 2 if clear.back_to_back else points) + 50 * max(clear.combo - 1, 0))
