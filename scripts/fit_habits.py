"""Fit `HABITS` in games/guandan/habits.py, so that imagined hands have the traits of the real ones.

python scripts/fit_habits.py [AGENT]
"""

import sys

import numpy as np

import movewise
from movewise.games.guandan import habits
from movewise.games.guandan.codes import COUNT, WILD, power, squeeze

DEALS, SHARE, DRAWS, ROUNDS = 2000, 0.1, 2, 24
GAME = movewise.make_game("guandan")
PLACES = np.array([[power(rank, level) for rank in range(WILD)] + [WILD] for level in range(13)])


def endgames(agent: movewise.Agent) -> np.ndarray:
    """A sample of the choices at which somebody holds 12 cards or fewer, and nobody is out."""
    states, kept = GAME.reset(movewise.game_keys(1, "train", 0, DEALS)), []
    rng = np.random.default_rng(0)
    while len(rows := np.flatnonzero(states["public"]["out"] == 0)):
        turn = GAME.turn(states, rows)
        late = (turn.counts > 1) & (turn.views["public"]["left"].min(axis=1) <= 12)
        kept.append(states.take(rows[late & (rng.random(len(rows)) < SHARE)]))
        GAME.apply(states, rows, movewise.choose(agent, turn))
    return np.concatenate(kept, dtype=states.dtype)


def traits(states: np.ndarray) -> list[np.ndarray]:
    """By size class: a row for each hidden hand."""
    rows = habits.TRAITS_OF[PLACES[states["public"]["level"]][:, None], COUNT[states["hands"]]].sum(axis=2)
    hands = states["hands"].reshape(-1, 16)
    runs = [habits.runs_of(squeeze(hand)[1], int(hand[WILD])) for hand in hands]
    rows = np.concatenate([rows, np.reshape(runs, (-1, 4, 2))], axis=2)
    hidden, sizes = np.arange(4) != states["seat"][:, None], habits.SIZE_CLASS[states["public"]["left"]]
    return [rows[hidden & (sizes == size)] for size in range(len(habits.HABITS))]


def main() -> None:
    real = endgames(movewise.load_agent(GAME, sys.argv[1] if sys.argv[1:] else "net"))
    wanted, views, fitted = traits(real), GAME.turn(real).views, np.zeros_like(habits.HABITS)
    for step in range(ROUNDS):
        draws = np.repeat(views, DRAWS if step >= ROUNDS - 6 else 1)
        worlds = GAME.sample(draws, movewise.game_keys(2 + step, "train", 0, len(draws)))
        habits.adjust_deal(worlds, fitted)
        for size, (true, imagined) in enumerate(zip(wanted, traits(worlds), strict=True)):
            spread = (np.cov(true.T) + np.cov(imagined.T)) / 2 + 0.02 * np.eye(len(habits.TRAITS))
            fitted[size] += 0.6 * np.linalg.solve(spread, true.mean(axis=0) - imagined.mean(axis=0))  # Newton
    print(fitted.round(1).tolist())


if __name__ == "__main__":
    main()
