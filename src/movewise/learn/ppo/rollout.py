"""Self-play for PPO: one policy takes every seat of many games, and each decision gets its advantage.

The critic gives every seat's value at every decision. So a move is judged by the very next decision,
whoever makes it, and not only when its own player moves again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, States
from movewise.core.game import ENDED, RUNNING
from movewise.core.kernel import kernel
from movewise.core.randomness import KeyStream, draw_fraction
from movewise.core.turn import Turn
from movewise.learn.observation import Observation
from movewise.learn.ppo.deals import Dealer
from movewise.learn.ppo.settings import PPOSettings, ScorerSettings
from movewise.learn.ppo.sparring import Sparring
from movewise.learn.ppo.task import NO_LABEL

Predict = Callable[[Observation, Array], tuple[Floats, Floats]]  # gives log-probabilities and values
Rival = Callable[
    [States, Observation], tuple[Bools, Floats]
]  # the games it moves in, and its log-probabilities


@dataclass(frozen=True)
class Batch:
    """Decisions to learn from, ordered by step and then by game."""

    seen: Observation
    hidden: Array
    picks: Ints  # the place of the move played, among its decision's own
    log_probs: Floats  # of that move, when it was played
    advantages: Floats
    weights: Floats  # 0 for a decision that is not to be learned from
    returns: Floats  # by decision, goal and seat counted from the mover
    labels: Ints  # of the next move by an opponent, if that came within the batch
    games: int  # that finished


class _Step(NamedTuple):
    """One decision in each game, and what came of it up to the next."""

    seen: Observation
    hidden: Array
    picks: Ints
    log_probs: Floats
    weights: Floats
    values: Floats
    movers: Array
    goals: Ints
    rewards: Floats
    endings: Array


class SelfPlay:
    """A worker's games. They go on from one batch to the next, and each always stands at a real choice."""

    def __init__(self, dealer: Dealer, settings: PPOSettings, keys: KeyStream, rival: Rival | None) -> None:
        self.dealer, self.task, self.settings = dealer, dealer.task, settings
        self._keys, self._rival = keys, rival
        share = settings.sparring if isinstance(settings, ScorerSettings) else 0
        self._sparring = Sparring(self.task, settings.games, share) if share else None
        self._labels: list[Ints] = []  # by step and game
        self._waiting = np.full((settings.games, self.task.game.seats), -1)  # the step to label, by seat
        self._rows = np.arange(settings.games)
        self.states = dealer.deal(self._rows)
        self._play(self._rows[:0], self._rows[:0])

    def collect(self, predict: Predict, horizon: int) -> Batch:
        """Make `horizon` decisions in each game."""
        self._labels, self._waiting[:] = [], -1
        steps = [self._step(predict) for _ in range(horizon)]
        turn, _, _, _, last_values = self._look(predict)  # how the unfinished games stand
        values = np.stack([*(step.values for step in steps), last_values])
        movers = np.stack([*(step.movers for step in steps), turn.views["seat"]])
        rewards = np.stack([step.rewards for step in steps])
        endings = np.stack([step.endings for step in steps])
        gaps = _estimate_advantages(
            values, movers, rewards, endings, self.settings.discount, self.settings.gae_lambda
        )
        shape = (-1, *values.shape[2:])  # a row a decision
        goals = np.concatenate([step.goals for step in steps])
        return Batch(
            seen=Observation.join([step.seen for step in steps]),
            hidden=np.concatenate([step.hidden for step in steps]),
            picks=np.concatenate([step.picks for step in steps]),
            log_probs=np.concatenate([step.log_probs for step in steps]),
            advantages=gaps.reshape(shape)[np.arange(len(goals)), goals, 0],
            weights=np.concatenate([step.weights for step in steps]),
            returns=(values[:-1] + gaps).reshape(shape),
            labels=np.concatenate(self._labels),
            games=int(np.count_nonzero(endings)),
        )

    def _look(self, predict: Predict) -> tuple[Turn, Observation, Array, Floats, Floats]:
        turn = self.task.turn(self.states, self._rows)
        seen, hidden = self.task.encoder.observe(turn), self.task.encoder.hidden(self.states)
        if self._sparring:
            hidden[:, -1] = self._sparring.numbers(self.states)
        return turn, seen, hidden, *predict(seen, hidden)

    def _step(self, predict: Predict) -> _Step:
        turn, seen, hidden, log_probs, values = self._look(predict)
        theirs = np.zeros(len(turn), np.bool_)
        if self._rival:
            theirs, their_log_probs = self._rival(self.states, seen)
            log_probs[theirs[turn.owners]] = their_log_probs
        places = _sample(log_probs, turn.offsets, self._keys.take(len(turn)))
        weights = self.task.weigh(turn.views, turn.moves[places]) * ~theirs
        kept, offsets, picks, played = _keep_likely(log_probs, turn.offsets, places, self.settings.prune)
        seen = Observation(seen.decisions, seen.moves.take(kept, axis=0), offsets)
        movers, goals = turn.views["seat"], self.task.goal(turn)
        self._waiting[self._rows, movers] = len(self._labels)
        self._labels.append(np.full(len(turn), NO_LABEL))
        rewards, endings = self._play(self._rows, turn.moves[places])
        return _Step(seen, hidden, picks, played, weights, values, movers, goals, rewards, endings)

    def _play(self, rows: Ints, moves: Ints) -> tuple[Floats, Array]:
        """Play the moves, then all forced ones, dealing anew where a game ends. Gives rewards and endings."""
        states, moved = self.states, self._rows
        rewards = np.zeros((len(states), self.task.encoder.goals, self.task.game.seats), np.float32)
        endings = np.full(len(states), RUNNING, np.int8)
        while len(moved):
            if self.task.guess_weight and len(rows):
                self._label(rows, moves)
            rewards[rows] += self.task.play(states, rows, moves) * (endings[rows] == RUNNING)[:, None, None]
            if len(over := np.flatnonzero(states["status"])):
                endings[over] = np.where(endings[over] == RUNNING, states["status"][over], endings[over])
                self._waiting[over] = -1
                self.dealer.finish(over, states)
                states.put(over, self.dealer.deal(over))
            turn = self.task.turn(self.states, moved)
            forced, moves = turn.counts == 1, turn.moves[turn.offsets[:-1]]
            if self._sparring:
                forced |= self._sparring.answer(states, moved, turn, moves)
            moved = rows = moved[forced]
            moves = moves[forced]
        return rewards, endings

    def _label(self, rows: Ints, moves: Ints) -> None:
        """Give the labels of moves about to be played to the opponents' decisions that wait for one."""
        teams = self.task.game.teams(self.states)[rows]
        opposing = teams != teams[np.arange(len(rows)), self.states["seat"][rows]][:, None]
        games, seats = np.nonzero(opposing & (self._waiting[rows] >= 0))
        steps, labels = self._waiting[rows[games], seats], self.task.label(moves)[games]
        for step in np.unique(steps):
            self._labels[step][rows[games[steps == step]]] = labels[steps == step]
        self._waiting[rows[games], seats] = -1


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
def _keep_likely(
    log_probs: Floats, offsets: Ints, places: Ints, prune: float
) -> tuple[Ints, Ints, Ints, Floats]:
    """Leave out moves too unlikely to have a gradient. Together they had a probability under `prune`.

    Gives the places kept, their offsets, and the played move's place and log-probability among those.
    """
    kept, kept_offsets = np.empty(len(log_probs), np.int64), np.zeros_like(offsets)
    picks, played = np.empty_like(places), np.empty(len(places), np.float32)
    count = 0
    for i in range(len(places)):
        least, total = np.log(prune / (offsets[i + 1] - offsets[i])), 0.0
        for place in range(offsets[i], offsets[i + 1]):
            if place == places[i]:
                picks[i] = count - kept_offsets[i]
            if place == places[i] or log_probs[place] >= least:
                kept[count] = place
                count += 1
                total += np.exp(log_probs[place])
        kept_offsets[i + 1], played[i] = count, log_probs[places[i]] - np.log(total)
    return kept[:count], kept_offsets, picks, played


@kernel
def _estimate_advantages(
    values: Floats, movers: Array, rewards: Floats, endings: Array, discount: float, gae_lambda: float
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
