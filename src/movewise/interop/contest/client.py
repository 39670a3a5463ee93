"""One of our agents in a seat at someone else's table."""

import json
import logging
from typing import Any

import numpy as np
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import connect

from movewise.core.agent import Agent, checked_scores, warm
from movewise.core.errors import IllegalError, MovewiseError, UserError, quote
from movewise.core.randomness import KeyStream, stream_key
from movewise.core.text import SIZE_LIMIT, decode, read_json
from movewise.core.threads import interruptibly
from movewise.core.turn import Turn
from movewise.games.guandan.positions import read_position
from movewise.games.guandan.state import HAND_SIZE, STAGES
from movewise.interop.contest.messages import Message, contest_action
from movewise.interop.contest.room import Room


class Seat:
    """Follows a table's messages, and answers each `act` with the agent's best among the offered actions."""

    def __init__(self, agent: Agent, seed: int) -> None:
        self.agent, self.keys = agent, KeyStream(stream_key(seed, "bot"))
        self.seat = 0
        self.history: list[list[Any]] = []
        self.takers: dict[int, int] = {}  # by giver: who got the tribute or the return
        self.last_order: list[int] = []
        self.owed = False  # whether this deal began with tribute, paid or resisted
        self.tally = dict.fromkeys(("deals", "deals_won", "decisions", "without_history"), 0)

    def hear(self, message: Message) -> int | None:
        """The index to send, if the message asks for one."""
        stage = message["stage"]
        if stage == "beginning":
            self.seat, self.history, self.takers, self.owed = message["myPos"], [], {}, False
        self.owed |= stage in ("tribute", "back", "anti-tribute")
        if message["type"] == "act":
            self.tally["decisions"] += 1
            return self._answer(message) if len(message["actionList"]) > 1 else 0
        if stage in ("tribute", "back"):
            self.history += [[giver, [stage, stage, [card]]] for giver, _, card in message["result"]]
            self.takers |= {giver: taker for giver, taker, _ in message["result"]}
        elif stage == "play" and self._holds_cards(
            message["curPos"]
        ):  # some hosts pass for those who are out
            self.history.append([message["curPos"], message["curAction"]])
        elif stage == "episodeOver":
            self.last_order = message["order"]
            self.tally["deals"] += 1
            self.tally["deals_won"] += (message["order"][0] - self.seat) % 2 == 0
        return None

    def _holds_cards(self, seat: int) -> bool:
        plays = [action for mover, action in self.history if mover == seat]
        return (
            sum(len(cards) for kind, _, cards in plays if kind not in ("PASS", "tribute", "back")) < HAND_SIZE
        )

    def _answer(self, act: Message) -> int:
        hand = act["handCards"]
        if "tribute" in act and len(hand) == HAND_SIZE:  # OpenGuanDan adds the tribute only after the return
            hand = [*hand, act["tribute"]]
        position = {"hand": hand, "level": act["curRank"], "seat": self.seat}
        past = {"history": self.history, **({"order": self.last_order} if self.owed else {})}
        try:
            read = read_position({**position, **past}, "random", self.takers)
            if read.mover is not None:
                raise IllegalError(
                    f"The host asks us to move, but by our rules it is seat {read.mover}'s turn."
                )
            views = read.views
            if (due := STAGES[views["public"]["stage"][0]]) != act["stage"]:
                raise IllegalError(
                    f"The host asks for {quote(act['stage'])}, but by our rules {due!r} is due."
                )
        except UserError as error:  # this table's rules differ from ours, or we joined late
            if not self.tally["without_history"]:
                logging.getLogger("movewise").warning("Playing from the hand alone, since: %s", error)
            self.tally["without_history"] += 1
            beat = act["greaterAction"] if act["actionList"][0][0] == "PASS" else ""
            try:
                views = read_position({**position, "beat": beat}, "random").views[:1]
            except UserError:
                return 0
        turn = Turn(views, *self.agent.game.legal(views), self.keys.take(1))
        ranked = turn.moves[np.argsort(-checked_scores(self.agent, turn), kind="stable")].tolist()
        offered = {_essence(action): index for index, action in reversed(list(enumerate(act["actionList"])))}
        found = (offered.get(_essence(contest_action(move))) for move in ranked)
        return next((index for index in found if index is not None), 0)


def _essence(action: list[Any]) -> tuple[str, ...]:
    """What tells two actions apart, whatever the order of their cards and the name of the four jokers."""
    kind, key, cards = action
    return ("FourKings",) if sorted(cards) == ["HR", "HR", "SB", "SB"] else (kind, key, *sorted(cards))


def join_table(agent: Agent, url: str, seed: int, room: Room | None = None) -> dict[str, Any]:
    """Play until the host gives the result or closes the table."""
    seat = Seat(warm(agent), seed)
    read_position({"hand": "S3", "beat": "S4"}, "2")  # compile before the host's clock runs
    try:
        table = interruptibly(
            lambda: connect(
                url, max_size=SIZE_LIMIT, compression=None, ping_interval=None, close_timeout=1, proxy=None
            )
        )
    except (OSError, ValueError, WebSocketException) as error:
        raise UserError(f"Cannot join the table at {quote(url)}: {error}. Start the host first.") from None
    finished = False
    with table:
        if room:
            table.send(json.dumps(room.request()))
        while not finished:
            try:
                frame = interruptibly(table.recv)
                message = read_json(frame if isinstance(frame, str) else decode(frame))
                if room and "stage" not in message:
                    room.hear(message)
                    continue
                finished = room.is_last(message) if room else message["stage"] == "gameResult"
                if (index := seat.hear(message)) is not None:
                    answer = room.answer(message, index, seat.seat) if room else {"actIndex": index}
                    table.send(json.dumps(answer))
            except ConnectionClosed:
                break
            except (LookupError, TypeError, ValueError, AttributeError):
                raise MovewiseError(
                    f"The host sent {quote(frame)}, which is not the contest's protocol."
                ) from None
    return {
        "seat": seat.seat,
        "finished": finished,
        **seat.tally,
        **({"room": room.number} if room else {}),
    }
