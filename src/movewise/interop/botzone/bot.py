"""An agent as a Botzone bot."""

import io
import sys
from typing import Any, cast

from movewise.core.agent import Agent
from movewise.interop.botzone.gateway import Gateway, play_gateway
from movewise.interop.botzone.match import Match
from movewise.interop.botzone.stdio import play_stdio

STDIO = "stdio"


def play_botzone(agent: Agent, where: str, seed: int, games: int | None, once: bool) -> dict[str, Any]:
    """`where` is STDIO, or the address of the local-AI gateway."""
    kind = _match_of(agent.game.name)
    if where.strip().lower() == STDIO:
        return play_stdio(
            lambda: kind(agent, seed), cast(io.BufferedReader, sys.stdin.buffer), sys.stdout, once
        )
    gateway = Gateway(where)
    kind(agent, seed).warm_up()
    return play_gateway(gateway, lambda: kind(agent, seed), games)


def _match_of(game: str) -> type[Match]:
    """Only the game that is played is loaded, since a judge's clock may be running."""
    if game == "doudizhu":
        from movewise.interop.botzone.doudizhu import DouDizhuMatch

        return DouDizhuMatch
    from movewise.interop.botzone.guandan import GuandanMatch

    return GuandanMatch
