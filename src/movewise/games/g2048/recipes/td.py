"""Temporal-difference learning of afterstate values: the kernels that one thread runs.

An *afterstate* is the board after a move and before the new tile. Its value is the points still to come.
A thread plays `GAMES` games side by side for a stretch of moves, then learns from that stretch backwards.
The tables are far larger than the cache, and with many games their misses are waited for together.

A lost game is usually *retried* from a little before its end. Learning then dwells on the crowded boards
that lose games, and gets to the large tiles long before play from the start would.
"""

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints
from movewise.core.bits import as_int64
from movewise.core.kernel import inline_kernel, kernel
from movewise.core.randomness import draw, draw_fraction
from movewise.games.g2048.networks import (
    BLOCK,
    SYMMETRIES,
    fetch,
    large_tables,
    locate,
    new_workspace,
    sum_block,
    weight_sum,
)
from movewise.games.g2048.packed import list_moves, with_new_tile

GAMES = BLOCK // 4  # so that all their moves fit in one block
STRETCH = 16  # moves: few enough that their weights are still in the cache when they are learned from
AHEAD = 2  # as in `networks`, but an update takes longer than a sum
TINY = np.float32(1e-6)  # keeps 0 / 0 away
MARK = 64  # a game's path keeps one board for each such rise in the sum of its tiles
MARKS = 16 * 32768 // MARK + 1
FURTHEST_BACK = 16  # marks; about 500 moves


@kernel
def new_games(key: np.uint64) -> Ints:
    """A board with one tile for each game. That is an afterstate too: the second tile comes next."""
    boards = np.zeros(GAMES, np.int64)
    for game in range(GAMES):
        boards[game] = with_new_tile(boards[game], key, game)
    return boards


def new_paths() -> Ints:
    """For each game and mark, the last afterstate seen there. 0 stands for none."""
    return np.zeros((GAMES, MARKS), np.int64)


@kernel
def _mark_of(board: int) -> int:
    total = 0
    for cell in range(16):
        total += (1 << ((board >> 4 * cell) & 15)) & ~1
    return total // MARK


@kernel
def _restart(path: Ints, lost: int, retry: float, key: np.uint64) -> int:
    """The afterstate from which to go on after a loss: an earlier one of the game, or a new game's."""
    mark = _mark_of(lost) - 2 - int(FURTHEST_BACK * draw_fraction(key, 1))
    if draw_fraction(key, 2) < retry and mark > 0 and path[mark]:
        return int(path[mark])
    return with_new_tile(as_int64(0), key, 0)


@kernel
def play_and_learn(
    table: Ints,
    layout: Ints,
    weights: Floats,
    base: float,
    history: Floats,
    boards: Ints,
    paths: Ints,
    key: np.uint64,
    quota: int,
    rate: float,
    trace: float,
    retry: float,
) -> tuple[int, int, float]:
    """Go on from the afterstates `boards` until `quota` real decisions are made.

    Returns the decisions made, the games finished, and the mean size of the errors.
    `history` has a row for each weight if the steps are to follow temporal coherence, and else none.
    """
    decisions, games, stretches, moves, errors = 0, 0, 0, 0, 0.0
    while decisions < quota:
        own_key = draw(key, stretches)
        left = quota - decisions
        trail, rewards, lost, made = _play(table, layout, weights, boards, paths, own_key, left, retry)
        for game in range(GAMES):
            paths[game, _mark_of(boards[game])] = boards[game]
        errors += _learn(layout, weights, base, history, trail, rewards, lost, boards, rate, trace)
        decisions, stretches, moves = decisions + made, stretches + 1, moves + len(trail)
        for ended in lost:
            games += ended
    return decisions, games, errors / max(moves, 1)


@kernel
def _play(
    table: Ints,
    layout: Ints,
    weights: Floats,
    boards: Ints,
    paths: Ints,
    key: np.uint64,
    quota: int,
    retry: float,
) -> tuple[Ints, Floats, Bools, int]:
    """Play greedily for `STRETCH` moves, or until `quota` decisions. A lost game starts again at once.

    Returns, move after move and game by game: the afterstate, the points that the next move gained, and
    whether the game was lost instead. Then the number of decisions.
    """
    trail = np.empty(STRETCH * GAMES, np.int64)
    rewards, lost = np.empty(STRETCH * GAMES, np.float32), np.empty(STRETCH * GAMES, np.bool_)
    afterstates, offsets = np.empty(BLOCK, np.int64), np.zeros(GAMES + 1, np.int64)
    gains, sums = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    images, places = new_workspace(layout)
    length, decisions = 0, 0
    while length < len(trail) and decisions < quota:
        for game in range(GAMES):
            position = with_new_tile(boards[game], key, 2 * (length + game))
            offsets[game + 1] = list_moves(table, position, afterstates, gains, offsets[game])
        sum_block(layout, weights, afterstates[: offsets[GAMES]], images, places, sums)
        for game in range(GAMES):
            first, end = offsets[game], offsets[game + 1]
            trail[length], lost[length] = boards[game], first == end
            if first == end:
                boards[game] = _restart(paths[game], boards[game], retry, draw(key, 2 * length + 1))
            else:
                best = first
                for move in range(first + 1, end):
                    if gains[move] + sums[move] > gains[best] + sums[best]:
                        best = move
                boards[game], rewards[length] = afterstates[best], gains[best]
                decisions += end - first > 1
            length += 1
    return trail[:length], rewards[:length], lost[:length], decisions


@kernel
def _learn(
    layout: Ints,
    weights: Floats,
    base: float,
    history: Floats,
    trail: Ints,
    rewards: Floats,
    lost: Bools,
    reached: Ints,
    rate: float,
    trace: float,
) -> float:
    """Move each afterstate's value towards its λ-return, last move first. Returns the errors' total size."""
    images, places = new_workspace(layout)
    large = large_tables(layout, places)
    returns = np.empty(GAMES, np.float32)  # less `base`, like the sums of weights
    sum_block(layout, weights, reached, images, places, returns)
    share, total = rate / (SYMMETRIES * len(layout)), 0.0
    for end in range(len(trail), 0, -BLOCK):
        first = max(0, end - BLOCK)
        locate(layout, trail[first:end], images, places)
        for i in range(end - first - 1, -1, -1):
            fetch_ahead(weights, history, large, i)
            move, game = first + i, (first + i) % GAMES
            target = -base if lost[move] else rewards[move] + returns[game]
            error = target - weight_sum(weights, places, i)
            update(weights, history, places, i, np.float32(error), np.float32(share * error))
            returns[game] = target - (1 - trace) * error
            total += abs(error)
    return total


@inline_kernel
def fetch_ahead(weights: Floats, history: Floats, places: Array, board: int) -> None:
    """Start loading what `update` will need a few boards later. Learning goes through them backwards."""
    if board >= AHEAD:
        fetch(weights, 1, places, board - AHEAD)
        if len(history):
            fetch(history, 2, places, board - AHEAD)


@inline_kernel
def update(
    weights: Floats, history: Floats, places: Array, board: int, error: np.float32, step: np.float32
) -> None:
    """Add `step` to each of a board's weights, scaled by that weight's *coherence*.

    That is |sum of its errors| / sum of |its errors|: 1 while they all point one way, and near 0 once they
    are only noise. So a rare weight still learns quickly when a common one has settled.
    """
    for number in range(len(places)):
        for symmetry in range(SYMMETRIES):
            place = places[number, np.uint64(SYMMETRIES * board + symmetry)]
            if len(history):
                signed, unsigned = history[place, 0] + error, history[place, 1] + abs(error)
                history[place, 0], history[place, 1] = signed, unsigned
                weights[place] += step * (abs(signed) / (unsigned + TINY))
            else:
                weights[place] += step
