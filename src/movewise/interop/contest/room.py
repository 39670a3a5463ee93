"""A room on OpenGuanDan, the contest organisers' newer server.

It tells a deal as the older hosts do. But the guest speaks first, and answers with an action, not its index.
"""

import logging
import secrets
from typing import Any

from movewise.core.errors import MovewiseError, UserError, quote
from movewise.interop.contest.messages import Message

NEW = "new"
_REPLY_TYPES = {"play": "PLAY", "tribute": "TRIBUTE", "back": "PAYTRIBUTE"}
_ACCEPTED = 200


class Room:
    """A room to create, for `matches` whole matches, or one to join by its number."""

    def __init__(self, room: int | str, seat: int | None, matches: int) -> None:
        name = str(room).strip().lower()
        if name != NEW and not (name.isascii() and name.isdigit() and len(name) < 10):
            raise UserError(f"--room must be `{NEW}` or a room's number, not {quote(room)}.")
        if seat not in (None, 0, 1, 2, 3):
            raise UserError(f"--seat must be 0, 1, 2 or 3, not {quote(seat)}.")
        self.number = None if name == NEW else int(name)
        self.seat, self.matches = seat, matches

    def request(self) -> Message:
        """What asks for a seat. The server wants each guest's name to be unique."""
        data: dict[str, Any] = {"userId": f"movewise-{secrets.token_hex(4)}"}
        if self.seat is not None:
            data["seatNum"] = self.seat
        if self.number is None:
            return {"type": "CREATE_ROOM", "data": {**data, "round": self.matches}}
        return {"type": "JOIN_ROOM", "data": {**data, "roomId": self.number}}

    def hear(self, reply: Message) -> None:
        """Take in a message that is no part of a deal: the server's yes or no to something that we sent."""
        if reply["code"] != _ACCEPTED:
            raise MovewiseError(f"The server refused: {quote(reply.get('data', {}).get('msg', reply))}.")
        if self.number is None:
            self.number = int(reply["data"]["roomId"])
            logging.getLogger("movewise").info(
                "Created room %d. Play starts when three more have joined it.", self.number
            )

    @staticmethod
    def is_last(message: Message) -> bool:
        """This server sends `gameResult` between matches too, and keeps the connection open at the end."""
        return bool(message["stage"] == "gameOver" and message["curTimes"] >= message["settingTimes"])

    def answer(self, act: Message, index: int, seat: int) -> Message:
        data = {"roomId": self.number, "player": seat, "act": act["actionList"][index]}
        if act["stage"] == "back":
            data |= {"tributePos": act["tributePos"], "tribute": act["tribute"]}
        return {"type": _REPLY_TYPES[act["stage"]], "data": data}
