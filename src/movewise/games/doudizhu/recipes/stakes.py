"""What the chance network needs to know of DouDizhu."""

from typing import Any

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Keys, Record, States, Views
from movewise.core.chances import Told
from movewise.core.game import Game
from movewise.games.doudizhu.auction import before_play
from movewise.games.doudizhu.codes import CARDS, PASS
from movewise.games.doudizhu.recipes.settings import TaskSettings
from movewise.games.doudizhu.recipes.task import DouDizhuTask
from movewise.games.doudizhu.roles import ROLES
from movewise.games.doudizhu.rules import DouDizhu, DouDizhuRules
from movewise.games.doudizhu.spelling import write_cards, write_move
from movewise.learn.chances.stakes import Stakes


class DouDizhuStakes(Stakes):
    def deal(self, game: Game[DouDizhuRules], keys: Keys) -> States:
        """Half have bidding. Under calls more do, and a model of both rules also meets each alone."""
        rules = game.rules
        settings = TaskSettings(no_bidding_share=0.25 if rules.has_calls else 0.5, mix_calls=True)
        return DouDizhuTask(DouDizhu(rules), settings).deal(keys)

    def results(self, records: Array) -> Floats:
        """The side wins whose last play has emptied a hand."""
        public = records["public"]
        last, landlord = public["top_seat"][:, None], public["landlord"][:, None]
        ended = (np.take_along_axis(public["left"], last, axis=1) == 0) & (public["top"][:, None] != PASS)
        winning = (np.arange(3) == landlord) == (last == landlord)
        results: Floats = np.where(winning, np.float32(1), np.float32(-1)) * ended
        return results

    def opening(self, records: Array) -> Bools:
        return before_play(records)

    def for_points(self, views: Views) -> Bools:
        return self.opening(views)

    def typed(self, view: Record, told: Told) -> dict[str, Any]:
        public, seat = view["public"], int(view["seat"])
        top, landlord = int(public["top"]), int(public["landlord"])
        position: dict[str, Any] = {"hand": write_cards(view["hand"]), "role": ROLES[(seat - landlord) % 3]}
        if top != PASS:
            position["beat"] = write_move(top)
        if told != "hand":
            position["left"] = [int(public["left"][(seat + step) % 3]) for step in (1, 2)]
            if top != PASS:
                position["by"] = ROLES[(public["top_seat"] - landlord) % 3]
        if told == "gone":
            position["gone"] = write_cards(public["played"].sum() - CARDS[top])
        return position


STAKES = DouDizhuStakes()
