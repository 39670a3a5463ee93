"""Temporal-difference learning of an afterstate's *risk*: its discounted chance of losing the game.

The risk is the logistic function of the network's value. Games follow the real rules, but the network sees
each position downgraded, and so what it learns in one stage serves all stages with as many large tiles.

A game is played for one stage only. The board that it reaches is kept as a start for the next stage, and
the game goes on from a kept start of some other stage. So the crowded stages, which lose most games but
which few games reach, can be given most of the training. Jaśkowski (arXiv 1604.05085) calls such restarts
*carousel shaping*.
"""

from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints
from movewise.core.bits import as_int64, count_bits
from movewise.core.kernel import kernel
from movewise.core.randomness import draw, draw_below, draw_fraction
from movewise.games.g2048.downgrading import downgraded, stage_of
from movewise.games.g2048.networks import (
    BLOCK,
    SYMMETRIES,
    large_tables,
    locate,
    new_workspace,
    sum_block,
    weight_sum,
)
from movewise.games.g2048.packed import list_moves, with_new_tile
from movewise.games.g2048.recipes.td import GAMES, STRETCH, fetch_ahead, update

STAGES = 64  # those up to the first 32768. Downgrading makes the later ones look like these
KEPT_STARTS = 512  # for each stage
LEAST_SLOPE = np.float32(0.03)  # bounds the step at a risk near 0 or 1, where the logistic function is flat
BEGUN, LOST = 0, 1  # the columns of `Carousel.tallies`


class Carousel(NamedTuple):
    """What all threads share about the stages."""

    starts: Ints  # for each stage, the last afterstates that entered it
    entered: Ints  # for each stage, how many did so far
    shares: Floats  # for each stage, how often it is to be played
    tallies: Floats  # for each number of large tiles, the games begun and the games lost

    @classmethod
    def empty(cls, focus: float) -> "Carousel":
        """Each large tile after the second makes a stage `focus` times as frequent."""
        large_tiles = np.bitwise_count(np.arange(STAGES))
        starts, entered = np.zeros((STAGES, KEPT_STARTS), np.int64), np.zeros(STAGES, np.int64)
        tallies = np.zeros((large_tiles.max() + 1, 2), np.float32)
        return cls(starts, entered, (focus ** large_tiles.clip(min=2)).astype(np.float32), tallies)


class Games(NamedTuple):
    """One thread's games."""

    boards: Ints  # the real afterstates
    seen: Ints  # the same as the network saw them
    stages: Ints  # in which each began


@kernel
def risk_of(value: float) -> np.float32:
    """The logistic function."""
    return np.float32(np.float32(1) / (np.float32(1) + np.exp(np.float32(-value))))


@kernel
def play_and_learn(
    table: Ints,
    layout: Ints,
    weights: Floats,
    base: float,
    history: Floats,
    games: Games,
    carousel: Carousel,
    key: np.uint64,
    quota: int,
    rate: float,
    trace: float,
    discount: float,
) -> tuple[int, int, float]:
    """Play until `quota` real decisions are made. Returns those, the games lost and the mean error."""
    decisions, losses, stretches, moves, errors = 0, 0, 0, 0, 0.0
    while decisions < quota:
        playing, restarting = draw(key, 2 * stretches), draw(key, 2 * stretches + 1)
        trail, lost, made = _play(table, layout, weights, games, carousel, playing, quota - decisions)
        errors += _learn(layout, weights, base, history, trail, lost, games.seen, rate, trace, discount)
        for game in range(GAMES):
            stage = stage_of(games.boards[game])
            if stage > games.stages[game]:
                if stage < STAGES:
                    carousel.starts[stage, carousel.entered[stage] % KEPT_STARTS] = games.boards[game]
                    carousel.entered[stage] += 1
                restart(games, game, carousel, draw(restarting, game))
        decisions, stretches, moves = decisions + made, stretches + 1, moves + len(trail)
        for ended in lost:
            losses += ended
    return decisions, losses, errors / max(moves, 1)


@kernel
def restart(games: Games, game: int, carousel: Carousel, key: np.uint64) -> None:
    """Give one game a kept start of a random stage, or in stage 0 a new board."""
    stage, total = 0, carousel.shares[0]
    for other in range(1, STAGES):  # each takes the place of the choice so far with its share of the total
        if carousel.entered[other]:
            total += carousel.shares[other]
            if draw_fraction(key, 1 + other) * total < carousel.shares[other]:
                stage = other
    board = with_new_tile(as_int64(0), key, 0)
    if stage:
        board = carousel.starts[stage, draw_below(key, 1, min(carousel.entered[stage], KEPT_STARTS))]
    games.boards[game], games.seen[game], games.stages[game] = board, downgraded(board), stage
    carousel.tallies[count_bits(stage), BEGUN] += 1


@kernel
def _play(
    table: Ints, layout: Ints, weights: Floats, games: Games, carousel: Carousel, key: np.uint64, quota: int
) -> tuple[Ints, Bools, int]:
    """Play the least risky moves, for `STRETCH` moves or until `quota` decisions.

    Returns, move after move and game by game: the afterstate as it was seen, and whether the next tile lost
    the game. Then the number of decisions.
    """
    trail, lost = np.empty(STRETCH * GAMES, np.int64), np.empty(STRETCH * GAMES, np.bool_)
    afterstates, offsets = np.empty(BLOCK, np.int64), np.zeros(GAMES + 1, np.int64)
    real, gains, sums = np.empty(4, np.int64), np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    images, places = new_workspace(layout)
    boards, seen = games.boards, games.seen
    length, decisions = 0, 0
    while length < len(trail) and decisions < quota:
        for game in range(GAMES):
            boards[game] = with_new_tile(boards[game], key, 2 * (length + game))
            offsets[game + 1] = list_moves(table, downgraded(boards[game]), afterstates, gains, offsets[game])
        sum_block(layout, weights, afterstates[: offsets[GAMES]], images, places, sums)
        for game in range(GAMES):
            first, end = offsets[game], offsets[game + 1]
            trail[length], lost[length] = seen[game], first == end
            if first == end:
                carousel.tallies[count_bits(games.stages[game]), LOST] += 1
                restart(games, game, carousel, draw(key, 2 * length + 1))
            else:
                best = first
                for move in range(first + 1, end):
                    if sums[move] < sums[best]:
                        best = move
                list_moves(table, boards[game], real, gains, 0)  # downgrading leaves the same moves legal
                boards[game], seen[game] = real[best - first], afterstates[best]
                decisions += end - first > 1
            length += 1
    return trail[:length], lost[:length], decisions


@kernel
def _learn(
    layout: Ints,
    weights: Floats,
    base: float,
    history: Array,
    trail: Ints,
    lost: Bools,
    reached: Ints,
    rate: float,
    trace: float,
    discount: float,
) -> float:
    """Move each afterstate's risk towards its λ-return, last move first. Returns the errors' total size."""
    images, places = new_workspace(layout)
    large, returns = large_tables(layout, places), np.empty(GAMES, np.float32)
    sum_block(layout, weights, reached, images, places, returns)
    for game in range(GAMES):
        returns[game] = risk_of(returns[game] + base)
    share, total = rate / (SYMMETRIES * len(layout)), 0.0
    for end in range(len(trail), 0, -BLOCK):
        first = max(0, end - BLOCK)
        locate(layout, trail[first:end], images, places)
        for i in range(end - first - 1, -1, -1):
            fetch_ahead(weights, history, large, i)
            move, game = first + i, (first + i) % GAMES
            target = 1.0 if lost[move] else discount * returns[game]
            risk = risk_of(weight_sum(weights, places, i) + base)
            error = (target - risk) / (risk * (1 - risk) + LEAST_SLOPE)  # in the units of the weights
            update(weights, history, places, i, np.float32(error), np.float32(share * error))
            returns[game] = risk + trace * (target - risk)
            total += float(abs(target - risk))
    return total
