"""Seats one of our DouDizhu agents against RLCard's rule agent, in the engine of the `douzero` package.

python benchmarks/douzero_table.py AGENT [DEALS]
"""

import copy
import random
import sys

import numpy as np
from douzero.env.game import GameEnv
from douzero.evaluation.rlcard_agent import RLCardAgent

import movewise
from movewise.arena.intervals import Tally
from movewise.core.game import Measure
from movewise.interop.doudizhu.cards import NUMBERS, ROLES
from movewise.peers import DouZeroPlayer


def play_rlcard(agent: str, deals: int = 2000, seed: int = 0) -> dict[str, dict]:
    """Each deal is played from both sides. Gives `win` and `points`, each with its 95% interval."""
    player = movewise.load_agent(movewise.make_game("doudizhu", {"bidding": False}), agent)
    random.seed(seed)  # their agent draws on the global generator
    shuffler, points = random.Random(seed), []
    for _ in range(deals):
        pack = list(NUMBERS[:13] * 4 + NUMBERS[13:])
        shuffler.shuffle(pack)
        deal = dict(zip(ROLES, map(sorted, (pack[:20], pack[20:37], pack[37:])), strict=True))
        deal["three_landlord_cards"] = sorted(pack[:3])
        for ours in ({0}, {1, 2}):
            engine = GameEnv(
                {
                    role: DouZeroPlayer(player, seed) if seat in ours else RLCardAgent(role)
                    for seat, role in enumerate(ROLES)
                }
            )
            engine.card_play_init(copy.deepcopy(deal))
            while not engine.game_over:
                engine.step()
            won = (engine.get_winner() == "landlord") == (0 in ours)
            points.append((2 if won else -2) * 2 ** engine.get_bomb_num())
    figures = {}
    for name, measure in (
        ("win", Measure("share", np.array(points) > 0)),
        ("points", Measure("mean", np.array(points))),
    ):
        tally = Tally()
        tally.add(measure, lineups=2)
        figures[name] = tally.estimate().to_json()
    return figures


if __name__ == "__main__":
    print(play_rlcard(sys.argv[1], *map(int, sys.argv[2:])))
