"""Temporal-difference learning of afterstate values: the kernels that one thread runs.

An *afterstate* is the board after a move and before the new tile. Its value is the points still to come.
A thread plays `GAMES` games side by side for a stretch of moves, then learns from that stretch backwards.
The tables are far larger than the cache, and with many games their misses are waited for together.
"""

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints
from movewise.core.kernel import kernel
from movewise.games.g2048.networks import BLOCK, SYMMETRIES, locate, new_workspace, weight_sum
from movewise.games.g2048.packed import list_moves, with_new_tile
from movewise.games.g2048.prefetch import prefetch

GAMES = BLOCK // 4  # so that all their moves fit in one block
STRETCH = 256
TINY = np.float32(1e-6)  # keeps 0 / 0 away


@kernel
def new_games(key: np.uint64) -> Ints:
    """A board with one tile for each game. That is an afterstate too: the second tile comes next."""
    boards = np.zeros(GAMES, np.int64)
    for game in range(GAMES):
        boards[game] = with_new_tile(boards[game], key, game)
    return boards


@kernel
def play_stretch(
    table: Ints, layout: Ints, weights: Floats, boards: Ints, key: np.uint64, limit: int
) -> tuple[Ints, Floats, Bools, int]:
    """Play greedily from the afterstates `boards`, for `STRETCH` moves or until `limit` real decisions.

    Returns, by move and game: the afterstates, with one more row for those reached last; the points that the
    next move gained; whether the game was lost instead. Then the number of decisions.
    """
    trail = np.empty((STRETCH + 1, GAMES), np.int64)
    rewards, lost = np.zeros((STRETCH, GAMES), np.float32), np.zeros((STRETCH, GAMES), np.bool_)
    afterstates, gains = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.float32)
    offsets = np.zeros(GAMES + 1, np.int64)
    images, places = new_workspace(layout)
    length, decisions = 0, 0
    while length < STRETCH and decisions < limit:
        for game in range(GAMES):
            trail[length, game] = boards[game]
            position = with_new_tile(boards[game], key, 2 * (length * GAMES + game))
            offsets[game + 1] = list_moves(table, position, afterstates, gains, offsets[game])
        locate(layout, afterstates[: offsets[GAMES]], images, places)
        for game in range(GAMES):
            first, end = offsets[game], offsets[game + 1]
            if first == end:
                lost[length, game] = True
                boards[game] = with_new_tile(np.int64(0), key, 2 * (length * GAMES + game) + 1)
                continue
            best, best_score = first, -np.inf
            for move in range(first, end):
                score = gains[move] + weight_sum(weights, places, move)
                if score > best_score:
                    best, best_score = move, score
            boards[game], rewards[length, game] = afterstates[best], gains[best]
            decisions += end - first > 1
        length += 1
    for game in range(GAMES):
        trail[length, game] = boards[game]
    return trail[: length + 1], rewards[:length], lost[:length], decisions


@kernel
def learn_stretch(
    layout: Ints,
    weights: Floats,
    base: float,
    history: Floats,
    trail: Ints,
    rewards: Floats,
    lost: Bools,
    rate: float,
    trace: float,
) -> float:
    """Move each afterstate's value towards its λ-return, last move first. Returns the mean size of the errors.

    `history` has a row for each weight if the steps are to follow temporal coherence, and else none.
    """
    images, places = new_workspace(layout)
    returns, total = np.empty(GAMES), 0.0
    locate(layout, trail[-1], images, places)
    for game in range(GAMES):
        returns[game] = base + weight_sum(weights, places, game)
    share = rate / (SYMMETRIES * len(places))
    for move in range(len(rewards) - 1, -1, -1):
        locate(layout, trail[move], images, places)
        for game in range(GAMES):
            if game + 1 < GAMES:
                _fetch(weights, history, places, game + 1)
            target = 0.0 if lost[move, game] else rewards[move, game] + returns[game]
            error = target - (base + weight_sum(weights, places, game))
            _update(weights, history, places, game, np.float32(error), np.float32(share * error))
            returns[game] = target - (1 - trace) * error
            total += abs(error)
    return total / max(rewards.size, 1)


@kernel
def _fetch(weights: Floats, history: Floats, places: Array, board: int) -> None:
    for number in range(len(places)):
        for symmetry in range(SYMMETRIES):
            place = places[number, np.uint64(SYMMETRIES * board + symmetry)]
            prefetch(weights, place)
            if len(history):
                prefetch(history, 2 * place)


@kernel
def _update(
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
