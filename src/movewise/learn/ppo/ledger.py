"""The books of a rollout: each decision's move, value and reward, and from those its advantage.

A decision is *open* until its game reaches the next decision or ends. Until then it collects the rewards of
the forced moves and of the opponents' moves. The critic values every seat at every decision, so a move is
judged by the very next decision, whoever makes it, and not only when its own player moves again.
"""

from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Floats, Ints, States, Views
from movewise.core.game import ENDED, RUNNING
from movewise.core.kernel import kernel
from movewise.core.randomness import draw_fraction

NONE = -1
OPEN, GAME_ENDED, GAME_CUT = -1, -2, -3  # what follows a decision, if not another one


class Ledger(NamedTuple):
    """Allocated once. Decisions fill the slots in the order in which they are made."""

    seats: Ints  # by slot
    goals: Ints
    picks: Ints
    log_probs: Floats
    following: Ints  # the slot of its game's next decision, or one of the three marks above
    values: Floats  # by slot, goal and seat counted from the mover
    rewards: Floats  # by slot, goal and seat
    open: Ints  # by game: the slot of its open decision
    latest: Ints  # by game and seat: the slot of its latest decision
    served: Ints  # by game and seat: the goal of that decision
    earned: Floats  # by game, goal and seat: the sum of the rewards so far
    returns: (
        Floats  # by game and seat: what its last finished game earned; NaN if the policy made no decision
    )


def new_ledger(slots: int, games: int, goals: int, seats: int) -> Ledger:
    def whole(*shape: int) -> Ints:
        return np.full(shape, NONE, np.int64)

    def real(*shape: int) -> Floats:
        return np.zeros(shape, np.float32)

    return Ledger(
        seats=whole(slots),
        goals=whole(slots),
        picks=whole(slots),
        log_probs=real(slots),
        following=whole(slots),
        values=real(slots, goals, seats),
        rewards=real(slots, goals, seats),
        open=whole(games),
        latest=whole(games, seats),
        served=whole(games, seats),
        earned=real(games, goals, seats),
        returns=real(games, seats),
    )


def keep_only(ledger: Ledger, slots: Ints, count: int) -> None:
    """Of the `count` decisions, move those of `slots` to the front and forget the rest."""
    renumbered = np.full(count + 1, NONE)  # the last place answers for NONE
    renumbered[slots] = np.arange(len(slots))
    by_slot = ledger.seats, ledger.goals, ledger.picks, ledger.log_probs, ledger.following
    for column in (*by_slot, ledger.values, ledger.rewards):
        column[: len(slots)] = column[slots]
    ledger.open[:], ledger.latest[:] = renumbered[ledger.open], renumbered[ledger.latest]


@kernel
def note_decisions(
    ledger: Ledger, first: int, games: Ints, views: Views, goals: Ints, values: Floats
) -> None:
    """Open a decision in each of the `games`, in the slots from `first` on."""
    for i, game in enumerate(games):
        slot, seat = first + i, views[i].seat
        if ledger.open[game] != NONE:
            ledger.following[ledger.open[game]] = slot
        ledger.open[game] = ledger.latest[game, seat] = slot
        ledger.goals[slot] = ledger.served[game, seat] = goals[i]
        ledger.seats[slot], ledger.following[slot] = seat, OPEN
        for goal in range(values.shape[1]):
            for place in range(values.shape[2]):
                ledger.values[slot, goal, place], ledger.rewards[slot, goal, place] = (
                    values[i, goal, place],
                    0,
                )


@kernel
def draw_moves(
    ledger: Ledger, first: int, log_probs: Floats, offsets: Ints, key: np.uint64, prune: float
) -> tuple[Ints, Ints, Ints]:
    """Draw a move for each of those decisions by its probability.

    Moves too unlikely to have a gradient are left out of learning: together they have a probability under
    `prune`. Gives the places of the moves drawn, the places of the moves kept, and the offsets of those.
    """
    drawn, kept = np.empty(len(offsets) - 1, np.int64), np.empty(len(log_probs), np.int64)
    kept_offsets, count = np.zeros(len(offsets), np.int64), 0
    for i in range(len(drawn)):
        least, last = prune / (offsets[i + 1] - offsets[i]), offsets[i + 1] - 1
        rest, total, drawn[i] = draw_fraction(key, i), 0.0, NONE
        for place in range(offsets[i], last + 1):
            probability = np.exp(log_probs[place])
            rest -= probability
            if drawn[i] == NONE and (rest < 0 or place == last):
                drawn[i], ledger.picks[first + i] = place, count - kept_offsets[i]
            if drawn[i] == place or probability >= least:
                kept[count], count, total = place, count + 1, total + probability
        kept_offsets[i + 1], ledger.log_probs[first + i] = count, log_probs[drawn[i]] - np.log(total)
    return drawn, kept[:count], kept_offsets


@kernel
def note_rewards(ledger: Ledger, states: States, games: Ints, rewards: Floats) -> Ints:
    """Give a step's rewards to the open decisions, and close those whose game is over. Gives those games."""
    over, count = np.empty(len(games), np.int64), 0
    for i, game in enumerate(games):
        slot = ledger.open[game]
        for goal in range(rewards.shape[1]):
            for seat in range(rewards.shape[2]):
                ledger.earned[game, goal, seat] += rewards[i, goal, seat]
                if slot != NONE:
                    ledger.rewards[slot, goal, seat] += rewards[i, goal, seat]
        if states[game].status != RUNNING:
            if slot != NONE:
                ledger.following[slot] = GAME_ENDED if states[game].status == ENDED else GAME_CUT
            _close_game(ledger, game)
            over[count], count = game, count + 1
    return over[:count]


@kernel
def _close_game(ledger: Ledger, game: int) -> None:
    """A seat's return is that of the goal that it last played for."""
    for seat in range(ledger.served.shape[1]):
        served = ledger.served[game, seat]
        ledger.returns[game, seat] = ledger.earned[game, served, seat] if served != NONE else np.nan
        ledger.served[game, seat] = ledger.latest[game, seat] = NONE
        for goal in range(ledger.earned.shape[1]):
            ledger.earned[game, goal, seat] = 0
    ledger.open[game] = NONE


@kernel
def estimate_advantages(ledger: Ledger, count: int, discount: float, gae_lambda: float) -> Floats:
    """Generalised advantage estimation (Schulman et al., 2016), in the shape of `values[:count]`.

    An open decision gets 0, so that it stands for the rest of its game by its value alone.
    """
    values, (_, goals, seats) = ledger.values, ledger.values.shape
    advantages = np.zeros((count, goals, seats), np.float32)
    for slot in range(count - 1, -1, -1):
        following = ledger.following[slot]
        for seat in range(seats if following != OPEN else 0):
            place = _from_mover(seat, ledger.seats[slot], seats)
            for goal in range(goals):
                if following >= 0:
                    there = _from_mover(seat, ledger.seats[following], seats)
                    later = values[following, goal, there] + gae_lambda * advantages[following, goal, there]
                else:  # a game that was only cut short would have gone on, about as it stood
                    later = values[slot, goal, place] if following == GAME_CUT else 0.0
                worth = ledger.rewards[slot, goal, seat] + discount * later
                advantages[slot, goal, place] = worth - values[slot, goal, place]
    return advantages


@kernel
def _from_mover(seat: int, mover: int, seats: int) -> int:
    return seat - mover if seat >= mover else seat - mover + seats
