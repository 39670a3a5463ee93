"""Tally how positions look in self-play, so that what a typed position leaves out is filled in alike.

python scripts/count_typical.py GAME [DEALS]

This writes the game's `models/typical.npz`, which core/cards/typical.py describes.
"""

import importlib
import sys

import numpy as np

import movewise
from movewise.core.cards.typical import STEPS

BATCH = 500
BLUR, FLOOR = 0.03, 0.02  # the share of a cell that its neighbours get, and the tally of a cell never seen


def blurred(tally: np.ndarray, axes: range) -> np.ndarray:
    """A rare situation is not an impossible one: each cell lends a little to those with nearly its counts."""
    for axis in axes:
        size = tally.shape[axis]
        lending = BLUR ** np.abs(np.arange(size)[:, None] - np.arange(size))
        tally = np.moveaxis(np.tensordot(tally, lending / lending.sum(axis=1)[:, None], (axis, 0)), -1, axis)
    return tally


def main() -> None:
    game = movewise.make_game(sys.argv[1])
    guesses = importlib.import_module(f"movewise.games.{game.name}.guesses")
    agent, deals = movewise.load_agent(game, "net"), int(sys.argv[2]) if sys.argv[2:] else 4000
    situations, kept = np.zeros(guesses.SITUATIONS), np.zeros(guesses.KEPT)
    for first in range(0, deals, BATCH):
        states = game.reset(movewise.game_keys(1, "train", first, BATCH))
        while len(rows := np.flatnonzero(states["status"] == 0)):
            turn = game.turn(states, rows)
            for tally, cells in zip((situations, kept), guesses.cells_of(turn.views), strict=True):
                np.add.at(tally, cells, 1)
            game.apply(states, rows, movewise.choose(agent, turn))
    tallies = {"situations": blurred(situations, range(situations.ndim - game.seats, situations.ndim))}
    tallies["kept"] = kept + 1
    stored = {
        name: (STEPS * np.log2(1 + tally / FLOOR)).round().astype(np.uint8) for name, tally in tallies.items()
    }
    np.savez_compressed(guesses.TALLIES, **stored)


if __name__ == "__main__":
    main()
