"""Checking every move of seeded games against a referee that shares no code with the kernels."""

from typing import Any

import numpy as np

from movewise.core.agent import Agent, choose
from movewise.core.errors import RuleViolationError, UserError
from movewise.core.game import ENDED, RUNNING, TRUNCATED, Game
from movewise.core.randomness import draw_many, game_keys, stream_key
from movewise.core.referee import Status
from movewise.core.registry import GameSpec

_STATUS: dict[int, Status] = {RUNNING: "running", ENDED: "ended", TRUNCATED: "truncated"}


def verify_game(spec: GameSpec, game: Game[Any], agent: Agent, seed: int, number: int) -> int:
    """Play game `number` under the referee's eye, and return how many moves it had."""
    if not spec.referee:
        raise UserError(f"{spec.name} has no referee to be checked against.")
    notation = spec.notation(game)
    states, rows = game.reset(game_keys(seed, "report", number, 1)), np.zeros(1, np.int64)
    agent_key, ply = stream_key(seed, "verify", number), 0
    try:
        referee = spec.referee(game.rules.model_dump(), notation.snapshot(states[0]))
        while states["status"][0] == RUNNING:
            turn = game.turn(states, rows, draw_many(agent_key, ply, 1))
            legal, _ = game.all_legal(turn.views)
            referee.check_turn(int(states["seat"][0]), [notation.write_move(move) for move in legal.tolist()])
            moves = choose(agent, turn)
            if moves[0] not in legal:
                raise RuleViolationError(f"{notation.write_move(moves[0])} was offered, but is not legal")
            rewards = game.apply(states, rows, moves)
            status = _STATUS[int(states["status"][0])]
            referee.check_move(
                notation.write_move(int(moves[0])), notation.snapshot(states[0]), rewards[0].tolist(), status
            )
            ply += 1
    except RuleViolationError as error:
        raise RuleViolationError(f"Seed {seed}, game {number}, move {ply + 1}: {error}.") from None
    return ply
