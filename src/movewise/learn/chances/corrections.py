"""The last corrections of a chance network. They are fitted to the true results of games that it never saw.

The critic that helped to teach it has faults of its own, and these few numbers take them out.
A proof is shown in place of an estimate, so the turns that have one are left out. The rest are a little
worse than they look, since most proofs are of wins.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from movewise.core.arrays import Array, Ints, Record, States
from movewise.core.chances import Told, chance_of, log_odds, seat_views
from movewise.core.notation import Knowledge, Notation
from movewise.core.registry import find_game
from movewise.core.turn import keyless
from movewise.learn.chances.examples import SelfPlay
from movewise.learn.chances.network import KINDS, OPENING, WAITING, ChanceNetwork, idle_turn
from movewise.learn.chances.samples import Sample

_SUMMARY_RIDGE = 30.0  # holds back the summary's many weights; it is measured in the summary's variance
_PROOF_NODES = 3000  # far fewer than advice has, but nearly all proofs are short


def _is_proved(play: SelfPlay, view: Record, knowledge: Knowledge | None, moves: Ints) -> bool:
    prove = find_game(play.game.name).prove
    assert prove
    results = {proof and proof.result for proof in prove(view, knowledge, moves, _PROOF_NODES)}
    return "win" in results or results == {"loss"}


def logistic_fit(rows: Array, wins: Array, ridge: Array) -> Array:
    """Logistic regression by Newton's method. `ridge` pulls the first weight to 1, and the others to 0."""
    prior: Array = np.eye(rows.shape[1])[0]
    weights = prior
    for _ in range(8):
        chances = chance_of(rows @ weights)
        curvature = (rows.T * (chances * (1 - chances))) @ rows + np.diag(ridge)
        weights = weights + np.linalg.solve(curvature, rows.T @ (wins - chances) - ridge * (weights - prior))
    return weights


def fit_kinds(network: ChanceNetwork, play: SelfPlay, samples: Iterable[Sample]) -> Array:
    """For each kind of turn, the scale and the shift that make the log-odds true."""
    parts, seats = [], play.game.seats
    for states, wins in samples:
        rows, steps = np.arange(len(states)), play.rng.integers(1, seats, len(states))
        turn, waiters = play.turn(states, rows), (states["seat"] - steps) % seats
        moves = np.split(turn.moves, turn.offsets[1:-1])
        shown = [not _is_proved(play, view, None, own) for view, own in zip(turn.views, moves, strict=True)]
        columns = network.kinds(turn), network.forecast(turn).odds, wins[rows, states["seat"]]
        parts.append(tuple(column[shown] for column in columns))
        idle = idle_turn(seat_views(play.game, states, rows, waiters))
        parts.append((np.full(len(rows), WAITING), network.forecast(idle, steps).odds, wins[rows, waiters]))
    kinds, odds, won = map(np.concatenate, zip(*parts, strict=True))
    rows = np.column_stack([odds, np.ones(len(odds))])
    return np.array(
        [logistic_fit(rows[kinds == kind], won[kinds == kind], np.full(2, 10.0)) for kind in KINDS]
    )


def fit_openings(network: ChanceNetwork, play: SelfPlay, samples: Iterable[Sample]) -> Array:
    """For each kind of opening turn, the shift that is still needed after `fit_kinds`."""
    states, wins = map(np.concatenate, zip(*samples, strict=True))
    rows = np.flatnonzero(play.stakes.opening(states))
    scale, shift = network.weights["kinds"][OPENING]
    odds = scale * network.forecast(play.turn(states, rows)).odds + shift
    kinds = play.stakes.opening_kinds(states)[rows, None] == np.arange(play.stakes.openings)
    ridge = np.array([1e9, *[10] * play.stakes.openings])  # the scale stays 1
    return logistic_fit(np.column_stack([odds, kinds]), wins[rows, states["seat"][rows]], ridge)[1:]


def fit_gain_scale(network: ChanceNetwork, play: SelfPlay, samples: Iterable[Sample]) -> Array:
    """The scale at which other moves cost, on average, what they cost when their games are played out."""
    parts = []
    for states, wins in samples:
        turn = play.turn(states, np.arange(len(states)))
        forecast = network.forecast(turn)
        places, rows = play.other_moves(play.policy.score(turn), turn.offsets, 1)
        gained = play.wins_after(states.take(rows), turn.moves[places]) - wins[rows, states["seat"][rows]]
        parts.append((forecast.odds[rows], forecast.gains[places], gained))
    odds, gains, gained = map(np.concatenate, zip(*parts, strict=True))
    scales = np.arange(0.5, 2, 0.01)
    misses = [abs(np.mean(chance_of(odds + scale * gains) - chance_of(odds) - gained)) for scale in scales]
    return scales[[np.argmin(misses)]]


def fit_told(
    network: ChanceNetwork, play: SelfPlay, notation: Notation[Any], told: Told, states: States
) -> Array:
    """The correction for positions that are typed without their history, and read as a user's would be."""
    game, rows, moves, kept = notation.game, [], [], []
    for number, view in enumerate(game.views(states, np.arange(len(states)))):
        position = notation.read_position(network.stakes.typed(view, told))
        views = position.views
        turn = keyless(views, *game.legal(views))
        if _is_proved(play, views[0], position.knowledge, turn.moves[: turn.offsets[1]]):
            continue
        chances, summary = network.average(turn)
        choice = np.exp(network.policy.score(turn)).reshape(len(views), -1).sum(axis=0).argmax()
        rows.append([log_odds(chances[choice]), 1, *summary])
        moves.append(turn.moves[choice])
        kept.append(number)
    table = np.array(rows)
    ridge = np.array([10, 10, *np.full(table.shape[1] - 2, _SUMMARY_RIDGE * table[:, 2:].var(axis=0).sum())])
    return logistic_fit(table, play.wins_after(states.take(kept), np.array(moves)), ridge)
