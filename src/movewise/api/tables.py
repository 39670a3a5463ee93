"""Hosting other programs' bots at a table."""

import contextlib
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

from movewise.api.agents import AgentLike, agent_name, load_agent
from movewise.api.evaluation import Evaluation, OnProgress, Result, checked_count
from movewise.arena.match import Scoreboard
from movewise.core.agent import Agent, warm
from movewise.core.errors import UserError
from movewise.core.registry import find_game
from movewise.interop.llm import measuring
from movewise.interop.protocols import CONTEST, speakers, speaks

OUTSIDE = "outside"


@dataclass(frozen=True)
class Hosted(Evaluation):
    """What `serve` measured, for seats 0 and 2. Only deals that were played from both sides count."""

    error: str | None  # why it stopped early, if it did
    faulty_seat: int | None


def serve(
    game: str,
    seats: Sequence[AgentLike] = ("best", OUTSIDE),
    *,
    games: int = 100,
    seed: int = 0,
    rules: Mapping[str, Any] | None = None,
    port: int = 23456,
    timeout: float = 30.0,
    on_listening: Callable[[str], None] | None = None,
    on_progress: OnProgress | None = None,
) -> Hosted:
    """Host a table on loopback. `seats` names four players, or two teams; "outside" waits for a bot."""
    from movewise.interop.contest.host import Table, check_rules
    from movewise.interop.contest.lobby import Guest, Lobby, SeatError

    played, deals = find_game(game).make(rules), checked_count(games)
    if not speaks(played.name, CONTEST):
        hosted = " and ".join(speakers(CONTEST))
        raise UserError(f"Only {hosted} has a protocol for hosting bots. To play {played.name}, use `ui`.")
    check_rules(cast(Any, played))
    if len(seats) not in (2, 4):
        raise UserError(f"Name two teams or four seats, each an agent or `{OUTSIDE}`, not {len(seats)}.")
    if not 0 < timeout <= 86400:
        raise UserError(f"--timeout must be above 0 and at most 86400 seconds, not {timeout}.")
    names = [*seats, *seats][:4]
    ours = [
        None if str(name).strip().lower() == OUTSIDE else warm(load_agent(played, name)) for name in names
    ]
    board, error, faulty = Scoreboard(played), None, None
    start, log = time.perf_counter(), logging.getLogger("movewise").info
    with measuring(*ours), contextlib.ExitStack() as stack:
        chairs: list[Agent | Guest] = []
        if None in ours:
            lobby = stack.enter_context(Lobby(port, ours.count(None)).open())
            log("Waiting for %d bots at %s", ours.count(None), lobby.url)
            if on_listening:
                on_listening(lobby.url)
        try:
            for chair, player in enumerate(ours):
                chairs.append(player or lobby.admit(chair, timeout))
                log("Seat %d: %s", chair, agent_name(names[chair]))
            start = time.perf_counter()
            for batch in Table(cast(Any, played), chairs, seed).play(deals):
                board.add(batch)
                if on_progress:
                    on_progress(board.deals, deals)
        except SeatError as fault:
            error, faulty = str(fault), fault.seat
        except KeyboardInterrupt:
            error = "Interrupted."
        seconds = time.perf_counter() - start
    side, other = (" + ".join(dict.fromkeys(map(agent_name, names[team::2]))) for team in range(2))
    results = [Result(other, board.estimates())]
    return Hosted(
        played.name,
        side,
        seed,
        board.deals,
        board.decisions,
        seconds,
        played.rules.model_dump(),
        results,
        {},
        error,
        faulty,
    )
