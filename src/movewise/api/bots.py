"""Joining other programs' games."""

from typing import Any

from movewise.api.agents import AgentLike, agent_name, load_agent
from movewise.api.evaluation import checked_count
from movewise.api.positions import Adviser
from movewise.core.errors import UserError
from movewise.core.playthrough import KeyedPlaythrough
from movewise.core.registry import find_game
from movewise.interop.protocols import BOTZONE, CONTEST, speaks


def bot(
    game: str,
    url: str | None = None,
    *,
    agent: AgentLike = "best",
    seed: int = 0,
    delay: float = 0.1,
    botzone: str | None = None,
    once: bool = False,
    room: int | str | None = None,
    seat: int | None = None,
    games: int | None = None,
    tbp: bool = False,
) -> dict[str, Any]:
    """Play in another program's game until it ends.

    `url` is a Guandan table, or a live Tetris game of the app, with `delay` seconds after each piece.
    On an OpenGuanDan server, `room` is "new" or a number, and `seat` asks for a place in it.
    `botzone` is "stdio", where `once` stops after one answer, or the address of the local-AI gateway.
    `games` is the number of matches in a new room, or to play through the gateway.
    `tbp` speaks the Tetris Bot Protocol on stdin and stdout.
    """
    spec = find_game(game)
    if tbp and botzone is not None:
        raise UserError("Give either --tbp or --botzone, not both.")
    if (url is not None) + (botzone is not None) + tbp != 1:
        raise UserError(
            f"Say where to play, with either --url or {'--tbp' if tbp or spec.bots else '--botzone'}."
        )
    if not 0 <= delay <= 3600:
        raise UserError(f"--delay must be from 0 to 3600 seconds, not {delay}.")
    if games is not None:
        checked_count(games)
    if tbp:
        if "tbp" not in spec.bots:
            raise UserError(f"The Tetris Bot Protocol is for modern-tetris, not {spec.name}.")
        report = spec.bots["tbp"](load_agent(spec.make(), agent), seed)
    elif botzone is not None:
        from movewise.interop.botzone.bot import play_botzone

        if not speaks(spec.name, BOTZONE):
            raise UserError(f"Movewise plays only its card games on Botzone, not {spec.name}.")
        report = play_botzone(load_agent(spec.make(), agent), botzone, seed, games, once)
    elif speaks(spec.name, CONTEST):
        from movewise.interop.contest.client import join_table
        from movewise.interop.contest.room import Room

        wanted = None if room is None else Room(room, seat, games or 1)
        report = join_table(load_agent(spec.make(), agent), str(url), seed, wanted)
    elif issubclass(spec.scene.playthrough, KeyedPlaythrough):
        from movewise.interop.attach import LiveGame, play_live

        live = LiveGame(str(url), spec.name)
        adviser = Adviser(spec.name, agent, rules=live.rules, seed=seed)
        report = play_live(live, adviser.advise, adviser.moves, delay)
    else:
        other = "Use --botzone, or let a program" if speaks(spec.name, BOTZONE) else "Programs can"
        raise UserError(f"{spec.name} has no table to join. {other} ask `advise {spec.name} --stdin`.")
    return {"game": spec.name, "agent": agent_name(agent), **report}
