"""A game with an array and with draws: movewise train examples/tic_tac_toe.py --minutes 1"""

from movewise import extend


class TicTacToe(extend.PlainGame):
    """Three in a row. A move is a cell, from 0 to 8 row by row."""

    name, seats = "tic-tac-toe", 2

    def start(self, chance):
        return {"board": [[0, 0, 0]] * 3}  # 0 is empty, 1 is seat 0's mark, and 2 is seat 1's

    def moves(self, view):
        return [cell for cell in range(9) if view["board"].flat[cell] == 0]

    def play(self, state, move, chance):
        board, seat = state["board"], state["seat"]
        board.flat[move], state["seat"] = seat + 1, 1 - seat
        own = board == seat + 1
        if 3 in (*own.sum(axis=0), *own.sum(axis=1), own.trace(), own[::-1].trace()):
            return [1, -1] if seat == 0 else [-1, 1]
        return [0, 0] if board.all() else None


extend.add_game(TicTacToe)
