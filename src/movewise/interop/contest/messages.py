"""What the host tells the seats during one game."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from movewise.core.arrays import Ints, Record, States
from movewise.games.guandan.cards import write_cards
from movewise.games.guandan.codes import BIG_JOKER, KINGS, LEVELS, PASS, height, kind_of, tier
from movewise.games.guandan.rules import Guandan
from movewise.games.guandan.spelling import move_cards, write_action
from movewise.games.guandan.state import PAYING, PLAYING, STAGES
from movewise.games.guandan.tribute import giver

Message = dict[str, Any]
EVERYONE = -1


def contest_action(move: int) -> list[Any]:
    """The contest calls four jokers a bomb."""
    return ["Bomb", "JOKER", move_cards(move)] if kind_of(move) == KINGS else write_action(move)


class Narrator:
    """Plays one game and tells it. To swap sides, the hands move `shift` chairs on and the players stay."""

    def __init__(self, game: Guandan, states: States, shift: int) -> None:
        self.game, self.states, self.shift = game, states, shift
        self.state: Record = states[0]
        self.areas: list[Any] = [None] * 4  # each chair's last action
        self.last_chair = -1

    def chair(self, seat: int) -> int:
        return (int(seat) + self.shift) % 4

    def beginning(self) -> Iterator[tuple[int, Message]]:
        """The messages that open a deal, each with the chair that gets it."""
        public, self.areas = self.state["public"], [None] * 4
        for seat in range(4):
            yield self.chair(seat), _notify("beginning", myPos=self.chair(seat), **self._own(seat))
        if public["resisted"]:
            payers = [giver(public, PAYING, number) for number in range(public["payers"])]
            chairs = [self.chair(seat) for seat in payers if self.state["hands"][seat, BIG_JOKER]]
            yield EVERYONE, _notify("anti-tribute", antiNum=len(chairs), antiNums=len(chairs), antiPos=chairs)

    def question(self) -> tuple[Message, list[int]]:
        """The `act` for the player to move, and the move behind each of its actions, weakest first."""
        public, level = self.state["public"], int(self.state["public"]["level"])
        legal: Ints = self.game.all_legal(self.game.views(self.states, np.zeros(1, np.int64)))[0]
        moves = sorted(legal.tolist(), key=lambda move: (tier(move), kind_of(move), height(move, level)))
        left, following = np.roll(public["left"], self.shift).tolist(), public["top"] != PASS
        message = {
            "type": "act",
            "stage": STAGES[public["stage"]],
            **self._own(self.state["seat"]),
            "publicInfo": [
                {"rest": rest, "playArea": area} for rest, area in zip(left, self.areas, strict=True)
            ],
            "curPos": self.last_chair if following else -1,
            "curAction": self.areas[self.last_chair] if following else None,
            "greaterPos": self.chair(public["top_seat"]) if following else -1,
            "greaterAction": contest_action(int(public["top"])) if following else None,
            "actionList": [contest_action(move) for move in moves],
            "indexRange": len(moves) - 1,
        }
        return message, moves

    def play(self, move: int) -> Iterator[tuple[int, Message]]:
        """Play a legal move, and give the messages that follow from it."""
        before = self.states.copy()[0]
        self.game.apply(self.states, np.zeros(1, np.int64), np.array([move]))
        was, public = before["public"], self.state["public"]
        if (stage := int(was["stage"])) != PLAYING:
            if public["stage"] != stage:
                givers = [giver(public, stage, number) for number in range(public["payers"])]
                result = [
                    [
                        self.chair(seat),
                        self.chair(public["takers"][seat]),
                        move_cards(public["gifts"][seat])[0],
                    ]
                    for seat in givers
                ]
                yield EVERYONE, _notify(STAGES[stage], result=result)
            return
        chair = self.last_chair = self.chair(before["seat"])
        action = self.areas[chair] = contest_action(move)
        top = (
            (self.chair(was["top_seat"]), contest_action(int(was["top"])))
            if move == PASS
            else (chair, action)
        )
        yield (
            EVERYONE,
            _notify("play", curPos=chair, curAction=action, greaterPos=top[0], greaterAction=top[1]),
        )
        if self.state["score"]["deals"] > before["score"]["deals"]:
            order = public["order" if self.state["status"] else "last_order"].tolist()
            rest = [
                [self.chair(seat), write_cards(before["hands"][seat], was["level"])]
                for seat in order
                if was["left"][seat] and seat != before["seat"]
            ]
            chairs = [self.chair(seat) for seat in order]
            yield EVERYONE, _notify("episodeOver", order=chairs, curRank=LEVELS[was["level"]], restCards=rest)
            if not self.state["status"]:
                yield from self.beginning()

    def _own(self, seat: int) -> Message:
        level, levels = self.state["public"]["level"], self.state["score"]["levels"]
        return {
            "handCards": write_cards(self.state["hands"][seat], level),
            "curRank": LEVELS[level],
            "selfRank": LEVELS[levels[seat % 2]],
            "oppoRank": LEVELS[levels[1 - seat % 2]],
        }


def game_over(played: int, planned: int) -> Message:
    return _notify("gameOver", curTimes=played, settingTimes=planned)


def game_result(wins: list[int]) -> Message:
    return _notify("gameResult", victoryNum=wins, draws=[0] * 4)


def _notify(stage: str, **fields: Any) -> Message:
    return {"type": "notify", "stage": stage, **fields}
