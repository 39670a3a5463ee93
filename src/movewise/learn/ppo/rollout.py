"""Self-play for PPO: one policy takes every seat of many games, and each decision gets its advantage.

The critic gives every seat's value at every decision. So a move is judged by the very next decision,
whoever makes it, and not only when its own player moves again.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, Keys
from movewise.core.game import ENDED, RUNNING
from movewise.core.kernel import kernel
from movewise.core.randomness import draw_fraction, draw_many
from movewise.core.turn import Turn
from movewise.learn.ppo.settings import PPOSettings
from movewise.learn.ppo.task import Observation, Task

Predict = Callable[[Observation, Array], tuple[Floats, Floats]]  # gives log-probabilities and values


@dataclass(frozen=True)
class Batch:
    """Decisions to learn from, ordered by step and then by game."""

    seen: Observation
    hidden: Array
    picks: Ints  # the place of the move played, among its decision's own
    log_probs: Floats  # of that move, when it was played
    advantages: Floats
    returns: Floats  # by decision, goal and seat counted from the mover
    games: int  # that finished


class SelfPlay:
    """A worker's games. They go on from one batch to the next, and each always stands at a real choice."""

    def __init__(self, task: Task, settings: PPOSettings, key: np.uint64) -> None:
        self.task, self.settings = task, settings
        self._key, self._drawn = key, 0
        self._rows = np.arange(settings.games)
        self.states = task.deal(self._new_keys(settings.games))
        self._play(self._rows[:0], self._rows[:0])

    def collect(self, predict: Predict, horizon: int) -> Batch:
        """Make `horizon` decisions in each game."""
        seen, hidden, seats, goals, picks, log_probs, values, rewards, endings = ([] for _ in range(9))
        for step in range(horizon + 1):
            turn = self._turn(self._rows)
            seen.append(self.task.encoder.observe(turn))
            hidden.append(self.task.encoder.hidden(self.states))
            move_log_probs, value = predict(seen[-1], hidden[-1])
            seats.append(turn.views["seat"].astype(np.int64))
            values.append(value)
            if step == horizon:  # this last look only tells how the unfinished games stand
                break
            places = _sample(move_log_probs, turn.offsets, self._new_keys(len(turn)))
            reward, ending = self._play(self._rows, turn.moves[places])
            goals.append(self.task.goal(turn))
            picks.append(places - turn.offsets[:-1])
            log_probs.append(move_log_probs[places])
            rewards.append(reward)
            endings.append(ending)
        gaps = _estimate_advantages(
            *map(np.stack, (values, seats, rewards, endings)),
            self.settings.discount,
            self.settings.gae_lambda,
        ).reshape(-1, *values[0].shape[1:])
        return Batch(
            seen=Observation.join(seen[:-1]),
            hidden=np.concatenate(hidden[:-1]),
            picks=np.concatenate(picks),
            log_probs=np.concatenate(log_probs),
            advantages=gaps[np.arange(len(gaps)), np.concatenate(goals), 0],
            returns=np.concatenate(values[:-1]) + gaps,
            games=int(np.count_nonzero(endings)),
        )

    def _new_keys(self, count: int) -> Keys:
        self._drawn += count
        return draw_many(self._key, self._drawn - count, count)

    def _turn(self, rows: Ints) -> Turn:
        views = self.task.game.views(self.states, rows)
        return Turn(views, *self.task.game.legal(views), np.zeros(len(rows), np.uint64))

    def _play(self, rows: Ints, moves: Ints) -> tuple[Floats, Array]:
        """Play the moves, then all forced ones, dealing anew where a game ends. Gives rewards and endings."""
        states, moved = self.states, self._rows
        rewards = np.zeros((len(states), self.task.encoder.goals, self.task.game.seats), np.float32)
        endings = np.full(len(states), RUNNING, np.int8)
        while len(moved):
            rewards[rows] += self.task.play(states, rows, moves) * (endings[rows] == RUNNING)[:, None, None]
            if len(over := np.flatnonzero(states["status"])):
                endings[over] = np.where(endings[over] == RUNNING, states["status"][over], endings[over])
                states.put(over, self.task.deal(self._new_keys(len(over))))
            turn = self._turn(moved)
            forced = turn.counts == 1
            moved = rows = moved[forced]
            moves = turn.moves[turn.offsets[:-1][forced]]
        return rewards, endings


@kernel
def _sample(log_probs: Floats, offsets: Ints, keys: Keys) -> Ints:
    """The place of one move for each decision, drawn by its probability."""
    places = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        place, rest = offsets[i], draw_fraction(keys[i], 0) - np.exp(log_probs[offsets[i]])
        while rest >= 0 and place < offsets[i + 1] - 1:
            place += 1
            rest -= np.exp(log_probs[place])
        places[i] = place
    return places


@kernel
def _estimate_advantages(
    values: Floats, movers: Ints, rewards: Floats, endings: Array, discount: float, gae_lambda: float
) -> Floats:
    """Generalised advantage estimation (Schulman et al., 2016) by step, game, goal and seat.

    Values and the result count seats from each step's mover; rewards count them from seat 0.
    """
    steps, games, goals, seats = rewards.shape
    gaps = np.empty_like(rewards)
    for game in range(games):
        for goal in range(goals):
            for seat in range(seats):
                gap = 0.0
                for step in range(steps - 1, -1, -1):
                    place = (seat - movers[step, game]) % seats
                    value = values[step, game, goal, place]
                    if endings[step, game] == RUNNING:
                        later = values[step + 1, game, goal, (seat - movers[step + 1, game]) % seats]
                    else:  # a game that was only cut short would have gone on, about as it stood
                        later, gap = 0.0 if endings[step, game] == ENDED else value, 0.0
                    gap = rewards[step, game, goal, seat] + discount * (later + gae_lambda * gap) - value
                    gaps[step, game, goal, place] = gap
    return gaps
