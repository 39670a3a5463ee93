"""What a move is worth in a world: the policy plays on for every seat, and then the critic judges.

Each seat still sees only its own hand there. A search that let them see the world would count on moves
that no real player could find.
"""

import numpy as np

from movewise.core.arrays import Floats, Ints, States
from movewise.core.turn import best_places
from movewise.search.cards.protocols import Policy, Task


def roll_out(policy: Policy, task: Task, states: States, moves: Ints, horizon: int) -> Floats:
    """Play one move in each game, in place. Gives the return of its player, by game and goal.

    The network sees each game at most `horizon + 1` times.
    """
    game, movers, rows = task.game, states["seat"].copy(), np.arange(len(states))
    returns, decisions = np.zeros((len(states), policy.goals), np.float32), np.zeros_like(rows)
    waiting = np.zeros(len(states), np.bool_)  # for the critic, which has only ever judged real choices
    while len(rows):
        returns[rows] += task.play(states, rows, moves)[np.arange(len(rows)), :, movers[rows]]
        rows = rows[states["status"][rows] == 0]
        turn = task.turn(states, rows)
        decisions[rows] += turn.counts > 1
        if (far := decisions[rows] > horizon).any():
            waiting[rows[far]] = True
            rows, turn = rows[~far], turn.select(np.flatnonzero(~far))
        moves = turn.moves[best_places(policy.score(turn), turn.offsets)]
    if len(rows := np.flatnonzero(waiting)):
        values = policy.critic_values(task.turn(states, rows), states.take(rows))
        returns[rows] += values[np.arange(len(rows)), :, (movers - states["seat"])[rows] % game.seats]
    return returns
