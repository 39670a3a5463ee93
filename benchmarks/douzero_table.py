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
from movewise.games.doudizhu import rules
from movewise.games.doudizhu.spelling import move_codes
from movewise.games.doudizhu.table import BID, CARDS, PASS

THEIR_CARDS = [*range(3, 15), 17, 20, 30]
THEIR_ROLES = ["landlord", "landlord_down", "landlord_up"]


def packed(cards: list[int]) -> int:
    return sum(1 << (4 * THEIR_CARDS.index(card)) for card in cards)


class Seat:
    """Gives our agent only what their engine shows this player of its own hand and of the table."""

    def __init__(self, agent: movewise.Agent, seat: int, bottom: list[int]) -> None:
        self.agent, self.seat, self.bottom = agent, seat, packed(bottom)

    def act(self, infoset) -> list[int]:
        views = np.zeros(1, rules.VIEW)
        views["hand"], views["seat"] = packed(infoset.player_hand_cards), self.seat
        public = views[0]["public"]
        public["bids"], public["left"], public["bottom"] = rules.NO_BID, (20, 17, 17), self.bottom
        for i, play in enumerate(infoset.card_play_action_seq):
            rules.note_play(public, i % 3, nearest_move(packed(play)))
        public["played"] = [packed(infoset.played_cards[role]) for role in THEIR_ROLES]
        public["left"] = [infoset.num_cards_left_dict[role] for role in THEIR_ROLES]
        # Their rules decide what is legal. We choose among those of their moves that our table has too.
        offered = {move_codes().get(packed(action)): action for action in infoset.legal_actions}
        moves = np.array(sorted(code for code in offered if code is not None))
        turn = movewise.Turn(
            views, moves, np.array([0, len(moves)]), np.array([random.getrandbits(64)], np.uint64)
        )
        return offered[movewise.choose(self.agent, turn)[0]]


def nearest_move(cards: int) -> int:
    """Their engine has a few plays that we lack, such as carrying both jokers. Take our most alike."""
    if cards in move_codes():
        return move_codes()[cards]
    shifts = 4 * np.arange(15)
    distances = np.abs((CARDS[PASS + 1 : BID, None] >> shifts & 15) - (cards >> shifts & 15)).sum(axis=1)
    return PASS + 1 + int(distances.argmin())


def play_rlcard(agent: str, deals: int = 2000, seed: int = 0) -> dict[str, dict]:
    """Each deal is played from both sides. Gives `win` and `points`, each with its 95% interval."""
    player = movewise.load_agent(movewise.make_game("doudizhu", {"bidding": False}), agent)
    random.seed(seed)  # their agent draws on the global generator
    shuffler, points = random.Random(seed), []
    for _ in range(deals):
        pack = THEIR_CARDS[:13] * 4 + THEIR_CARDS[13:]
        shuffler.shuffle(pack)
        deal = dict(zip(THEIR_ROLES, map(sorted, (pack[:20], pack[20:37], pack[37:])), strict=True))
        deal["three_landlord_cards"] = sorted(pack[:3])
        for ours in ({0}, {1, 2}):
            engine = GameEnv(
                {
                    role: Seat(player, seat, pack[:3]) if seat in ours else RLCardAgent(role)
                    for seat, role in enumerate(THEIR_ROLES)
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
