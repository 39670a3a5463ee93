"""The recipe `evolve`: how a linear player's weights are judged."""

import functools
import math

import numpy as np
from pydantic import Field

from movewise.core.arrays import Array, Floats, Ints, States
from movewise.core.game import ENDED
from movewise.core.kernel import kernel
from movewise.core.model import Model
from movewise.core.randomness import KeyStream, draw_fraction
from movewise.core.recipe import Learner, Setup, Work
from movewise.core.turn import best_places
from movewise.games.tetris import features
from movewise.games.tetris.agents import LinearAgent
from movewise.games.tetris.board import stack_height
from movewise.games.tetris.rules import Tetris
from movewise.learn.settings import EvolutionSettings

KIND = "linear"
_GAMES = 128  # played side by side in a trial
_ROUNDS = 3  # between two resamplings


class EvolveSettings(EvolutionSettings):
    focus: float = Field(
        1.45, ge=1, le=4, description="Play a board this much more for each row, and each row with a hole"
    )


def build(setup: Setup[EvolveSettings]) -> Learner:
    from movewise.learn.evolution import Evolution, Species

    game = setup.game
    assert isinstance(game, Tetris)
    species = Species(
        len(features.FEATURES),
        functools.partial(trial, game, setup.settings.focus),
        lambda weights: LinearAgent(game, weights),
        lambda weights: Model(game.name, game.version, KIND, features.VERSION, {}, {"weights": weights}),
    )
    return Evolution(setup, species)


def trial(game: Tetris, focus: float, key: np.uint64, moves: int, weights: Floats) -> Work:
    """Play about so many pieces. The fitness is the logarithm of the pieces for each loss.

    A good player loses once in ten thousand pieces, which is too seldom to tell two apart. So games in
    danger are copied and safe ones dropped, and each keeps the `share` of ordinary play that it stands for.
    That is *splitting*: it sees many more losses, and their shares still add up to the true rate.
    """
    keys, rows, shares = KeyStream(key), np.arange(_GAMES), np.full(_GAMES, 1 / _GAMES)
    states, rounds = game.reset(keys.take(_GAMES)), math.ceil(moves / _GAMES)
    steps, games, losses = 0, 0, 0.0
    for played in range(1, rounds + 1):
        views = game.views(states, rows)
        legal, offsets = game.legal(views)
        scores = features.linear_scores(views, legal, offsets, weights, True)
        game.apply(states, rows, legal[best_places(scores, offsets)])
        steps += int(np.count_nonzero(offsets[1:] - offsets[:-1] > 1))
        if len(over := np.flatnonzero(states["status"])):
            games, losses = games + len(over), losses + shares[states["status"] == ENDED].sum()
            states.put(over, game.reset(keys.take(len(over))))
        if played % _ROUNDS == 0:
            kept, shares = _resample(states, shares, focus, keys.take(1)[0])
            states = states.take(kept)
            states["key"] = keys.take(_GAMES)  # copies get futures of their own
    return Work(steps, games, {"fitness": math.log(rounds / max(losses, 1e-30))})


@kernel
def _resample(states: States, shares: Array, focus: float, key: np.uint64) -> tuple[Ints, Array]:
    """Draw games at even steps along their shares times their importance. Gives them and their new shares."""
    importance, total = np.empty(len(states)), 0.0
    for i in range(len(states)):
        holed_rows = features.board_features(states[i].seen, False)[5]
        importance[i] = focus ** (stack_height(states[i].seen) + holed_rows)
        total += shares[i] * importance[i]
    kept, new_shares, step = np.empty(len(states), np.int64), np.empty(len(states)), total / len(states)
    game, ahead = 0, shares[0] * importance[0] - step * draw_fraction(key, 0)
    for i in range(len(states)):
        while ahead <= 0 and game < len(states) - 1:
            game += 1
            ahead += shares[game] * importance[game]
        kept[i], new_shares[i], ahead = game, step / importance[game], ahead - step
    return kept, new_shares
