"""The recipe `evolve`: how a linear player's weights are judged."""

import functools
import math

import numpy as np
from pydantic import Field

from movewise.core.arrays import Floats, Ints, States
from movewise.core.game import ENDED, RUNNING
from movewise.core.kernel import kernel
from movewise.core.model import Model
from movewise.core.randomness import KeyStream
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.turn import best_places
from movewise.games.tetris import features
from movewise.games.tetris.agents import LinearAgent
from movewise.games.tetris.board import stack_height
from movewise.games.tetris.rules import Tetris
from movewise.learn.settings import EvolutionSettings

KIND = "linear"
_GAMES = 64  # played side by side in a trial


class EvolveSettings(EvolutionSettings):
    close_calls: float = Field(
        0.3, ge=0, le=1, description="A stack n rows from the top counts as this to the power n + 1 of a loss"
    )


def build(setup: Setup[EvolveSettings]) -> Learner:
    from movewise.learn.evolution import Evolution, Species

    game = setup.game
    assert isinstance(game, Tetris)
    species = Species(
        len(features.FEATURES),
        functools.partial(trial, game, setup.settings.close_calls),
        lambda weights: LinearAgent(game, weights),
        lambda weights: Model(game.name, game.version, KIND, features.VERSION, {}, {"weights": weights}),
    )
    return Evolution(setup, species)


def trial(game: Tetris, close_calls: float, key: np.uint64, moves: int, weights: Floats) -> Work:
    """Play about so many pieces. The fitness is the logarithm of the pieces for each loss.

    A good player loses once in ten thousand pieces, which is too seldom to tell two of them apart. It comes
    near the top far more often, so such a close call counts as a part of a loss.
    """
    keys, rows = KeyStream(key), np.arange(_GAMES)
    states, rounds = game.reset(keys.take(_GAMES)), math.ceil(moves / _GAMES)
    gaps, steps, games, losses = np.zeros(game.rules.height + 1, np.int64), 0, 0, 0
    for _ in range(rounds):
        views = game.views(states, rows)
        legal, offsets = game.legal(views)
        scores = features.linear_scores(views, legal, offsets, weights, True)
        game.apply(states, rows, legal[best_places(scores, offsets)])
        choices, over, lost = _survey(states, offsets, gaps)
        steps += choices
        if over:
            games, losses = games + over, losses + lost
            states.put(np.flatnonzero(states["status"]), game.reset(keys.take(over)))
    danger = losses + float(gaps @ close_calls ** np.arange(1, len(gaps) + 1))
    return Work(steps, games, {"fitness": math.log(rounds * _GAMES / max(danger, 1e-30))})


@kernel
def _survey(states: States, offsets: Ints, gaps: Ints) -> tuple[int, int, int]:
    """Count each stack in `gaps` by its free rows. Returns the real choices, games over, and games lost."""
    choices = over = lost = 0
    for i in range(len(states)):
        gaps[states[i].seen.height - stack_height(states[i].seen)] += 1
        choices += offsets[i + 1] - offsets[i] > 1
        over += states[i].status != RUNNING
        lost += states[i].status == ENDED
    return choices, over, lost
