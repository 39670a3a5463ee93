"""Your own game, in plain Python: movewise train examples/my_game.py --minutes 1"""

from movewise import extend


class Nim(extend.PlainGame):
    """Two players take one to three stones in turn. Whoever takes the last wins."""

    name, seats = "nim", 2

    def start(self, chance):
        return {"stones": chance.randint(10, 30)}  # the fields of a state; one more, `seat`, says who moves

    def moves(self, view):
        return range(1, min(view["stones"], 3) + 1)

    def play(self, state, move, chance):
        state["stones"] -= move
        if state["stones"] == 0:
            return [1, -1] if state["seat"] == 0 else [-1, 1]  # each seat's reward ends the game
        state["seat"] = 1 - state["seat"]
        return None


class Perfect(extend.Agent):
    """Leaves a multiple of four whenever it can."""

    def score(self, turn):
        return (turn.views["stones"][turn.owners] - turn.moves) % 4 == 0


extend.add_game(Nim, agents={"perfect": Perfect})
