"""What the chance network needs to know of Guandan. A win is that of the deal, even in a match."""

from typing import Any

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.chances import Told
from movewise.core.game import Game
from movewise.games.guandan.cards import write_cards
from movewise.games.guandan.codes import LEVELS, PASS, add_cards
from movewise.games.guandan.rules import RANDOM_LEVEL, deal
from movewise.games.guandan.spelling import write_action
from movewise.games.guandan.state import PAYING, PLAYING
from movewise.learn.chances.stakes import Stakes


class GuandanStakes(Stakes):
    openings = 4

    def opening_kinds(self, records: Array) -> Ints:
        """A tribute or a return, with one payer or two."""
        public = records["public"]
        return np.asarray(2 * (public["stage"] == PAYING) + (public["payers"] == 2), np.int64)

    def deal(self, game: Game[Any], keys: Keys) -> States:
        return deal(keys, RANDOM_LEVEL, keys < 2**63, game.rules.house)  # half with tribute

    def results(self, records: Array) -> Floats:
        """The team of the first player to go out wins."""
        public = records["public"]
        winning = (np.arange(4) - public["order"][:, :1]) % 2 == 0
        results: Floats = np.where(winning, np.float32(1), np.float32(-1)) * (public["out"][:, None] > 0)
        return results

    def opening(self, records: Array) -> Bools:
        giving: Bools = records["public"]["stage"] != PLAYING
        return giving

    def for_points(self, views: Views) -> Bools:
        return np.zeros(len(views), np.bool_)

    def typed(self, view: Record, told: Told) -> dict[str, Any]:
        public, seat = view["public"], int(view["seat"])
        top, level = int(public["top"]), int(public["level"])
        position: dict[str, Any] = {"hand": write_cards(view["hand"], level), "level": LEVELS[level]}
        if top != PASS:
            position["beat"] = write_action(top)
        if told != "hand":
            position["left"] = [int(public["left"][(seat + step) % 4]) for step in (1, 2, 3)]
            if top != PASS:
                position["by"] = ("next", "partner", "previous")[(public["top_seat"] - seat) % 4 - 1]
        if told == "gone":
            gone = public["played"].sum(axis=0, dtype=np.uint8)
            add_cards(gone, top, -1)
            position["gone"] = write_cards(gone, level)
        return position


STAKES = GuandanStakes()
