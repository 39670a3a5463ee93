"""How each of a deal's four hands stands against its true rivals. Only the critic may know that.

Planning four hands is most of the work of a training step. But a pass changes no hand, and a play leaves the
standing of its player's partner as it was. So each thread remembers the last standing of each deal. A
remembered plan is used only for the very same cards, so that it never changes a result.
"""

import threading

import numpy as np

from movewise.core.arrays import Array, Record
from movewise.core.bits import as_int64
from movewise.core.kernel import kernel
from movewise.games.guandan import splits
from movewise.games.guandan.codes import WILD, is_ordinary, squeeze

_REMEMBERED = 8192  # deals, at places that their keys choose; two that share a place only lose time
# Arrays of four are by seat. All zeros is the true standing of four empty hands.
_STANDING = np.dtype(
    [
        *((name, "i8", (4,)) for name in ("counts", "suits")),
        ("burden", "f8", (4,)),
        ("top", "i8"),
        ("threat", "f4", (2,)),  # by team: the answers to `top` that the other team holds
        *((name, "i1", (4,)) for name in ("wilds", "left", "plays", "losers", "bombs")),
        ("level", "i1"),
        ("house", "u1"),
    ],
    align=True,
)


class _Remembered(threading.local):
    def __init__(self) -> None:
        self.standings = np.zeros(_REMEMBERED, _STANDING)


_remembered = _Remembered()


def thread_standings() -> Array:
    """The standings that this thread remembers."""
    return _remembered.standings


@kernel
def update_standing(standing: Record, state: Record, planner: Record) -> None:
    """Make any earlier standing that of `state`. `threat` is kept true only while `top` is ordinary."""
    level, top, changed = as_int64(state.public.level), state.public.top, 0  # a bit for each seat
    for seat in range(4):
        counts, suits = squeeze(state.hands[seat])
        wilds, left = as_int64(state.hands[seat, WILD]), as_int64(state.public.left[seat])
        same = (counts == standing.counts[seat]) & (suits == standing.suits[seat]) & (level == standing.level)
        same &= (wilds == standing.wilds[seat]) & (left == standing.left[seat])
        same &= state.public.house == standing.house
        changed |= int(not same) << seat
        standing.counts[seat], standing.suits[seat] = counts, suits
        standing.wilds[seat], standing.left[seat] = wilds, left
    if not changed and (top == standing.top or not is_ordinary(top)):
        return
    standing.level, standing.top = level, top
    planner.house = standing.house = state.public.house
    for team in range(2):  # partners have the same rivals
        splits.forget_rivals(planner, level)
        for rival in range(1 - team, 4, 2):
            wilds, left = as_int64(standing.wilds[rival]), as_int64(standing.left[rival])
            splits.add_rival(planner, standing.counts[rival], wilds, left, 1.0)
        standing.threat[team] = splits.threat_to(planner, top) if is_ordinary(top) else 0.0
        for seat in range(team, 4, 2):
            if changed & ~(1 << (seat + 2) % 4):  # any hand but the partner's
                wilds = as_int64(standing.wilds[seat])
                split = splits.plan(planner, standing.counts[seat], standing.suits[seat], wilds)
                standing.burden[seat], standing.plays[seat] = split.burden, split.plays
                standing.losers[seat], standing.bombs[seat] = split.losers, split.bombs


@kernel
def split_of(standing: Record, seat: int) -> splits.Split:
    """A seat's best split, without its singles and pairs."""
    plays, losers = as_int64(standing.plays[seat]), as_int64(standing.losers[seat])
    return splits.Split(standing.burden[seat], plays, losers, as_int64(standing.bombs[seat]), 0, 0)
