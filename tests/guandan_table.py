"""A Guandan table with the hands that a test needs."""

import numpy as np

from movewise.games.guandan import SPEC, tribute
from movewise.games.guandan.cards import pack_cards, write_cards
from movewise.games.guandan.codes import LEVELS
from movewise.games.guandan.plays import read_action
from movewise.games.guandan.spelling import write_move


class Table:
    def __init__(self, *hands, level="2", seat=0, **rules):
        self.game, self.level = SPEC.make({"match": True, **rules}), LEVELS.index(level)
        self.states = self.game.reset(np.zeros(1, np.uint64))
        self.state = self.states[0]
        self.state["public"]["level"], self.state["seat"] = self.level, seat
        self.state["hands"] = [pack_cards(hand.split(), self.level) for hand in hands]
        self.state["public"]["left"] = [len(hand.split()) for hand in hands]

    def owe(self, *order):
        self.state["public"]["last_order"] = order
        tribute.open_tribute(self.state)
        return self

    def play(self, *moves):
        for move in moves:
            self.rewards = self.game.step(self.states, [read_action(move, self.level, "move")])[0].tolist()
        return self

    def offered(self):
        moves = self.game.all_legal(self.game.turn(self.states).views)[0]
        return self.state["seat"], [write_move(move) for move in moves.tolist()]

    def hand(self, seat):
        return " ".join(write_cards(self.state["hands"][seat], self.level))


def finish(place, levels=("2", "2"), level="2", owner=0, failures=0, **rules):
    """Seat 0 goes out first, and its partner in `place`."""
    hands, moves = {
        2: (("S3", "S4 C4", "S5", "S6"), ["S3", "pass", "S5"]),
        3: (("S3", "S4", "S5", "S6"), ["S3", "S4", "S5"]),
        4: (("S3", "S4", "S5", "S6"), ["S3", "S4", "pass", "S6"]),
    }[place]
    table = Table(*hands, level=level, **rules)
    score = table.state["score"]
    score["levels"], score["winner"] = [LEVELS.index(each) for each in levels], owner
    score["failures"][owner] = failures
    table.play(*moves)
    return table, "".join(LEVELS[each] for each in score["levels"]), bool(table.state["status"])
