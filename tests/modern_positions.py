"""Positions of modern Tetris for tests."""

import movewise
from movewise.core.registry import find_game

NAME = "modern-tetris"
GAME = movewise.make_game(NAME)
NOTATION = find_game(NAME).notation(GAME)
DOUBLE = {"board": "####....../###...####/####.#####", "piece": "T", "next": "IOSZJ"}
TRIPLE = {"board": "##......../#........./#.########/#..#######/#.########", "piece": "T", "next": "IOSZJ"}


def views_of(position):
    return NOTATION.read_position(position).views


def moves_of(position):
    return {move["move"]: move for move in movewise.moves(NAME, position)["moves"]}


def after(position, move):
    """The snapshot of a game that goes on from a position by one move."""
    states = GAME.sample(views_of(position), movewise.game_keys(0, "train", 0, 1))
    GAME.step(states, [NOTATION.read_move(move)])
    return NOTATION.snapshot(states[0]) | {"over": bool(states["status"][0])}
