"""The chance of winning a card game: for a position, and after each of its moves.

A `Forecaster` knows those chances among players of one strength. `judge` joins them to an agent's own
ranking of the moves, and to what its search found.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from statistics import fmean
from typing import Any, Literal, NamedTuple, Protocol, get_args, runtime_checkable

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Bools, Floats, Ints, States, Views
from movewise.core.cards.facts import ASSUMED_GONE
from movewise.core.game import Game
from movewise.core.notation import Knowledge, Position
from movewise.core.randomness import draw_many
from movewise.core.registry import find_game
from movewise.core.turn import Turn, best_places

LEAST_CHANCE = 0.001  # only a proof may come nearer to 0 or 1 than this
SEARCH_WEIGHT = 0.6  # of a search's share of wins, beside the forecaster's chance
_PROVED: Mapping[str | None, float] = {"win": 1, "loss": 0}

#: What a position without a history tells of the others: nothing, their counts, or also the cards gone.
Told = Literal["hand", "left", "gone"]
TOLD: tuple[Told, ...] = get_args(Told)
Reasons = list[dict[str, Any]]


class Forecaster(ABC):
    """Gives the chance that a player's side wins, from that player's view alone."""

    #: Whether it was fitted to the games of the agent that has it. If not, it is the shipped `net`'s.
    own = True

    def lent(self) -> "Forecaster":
        """The same for another agent, which has none of its own."""
        other = copy.copy(self)
        other.own = False
        return other

    @abstractmethod
    def moves(self, turn: Turn) -> Floats:
        """The chance after each move."""

    @abstractmethod
    def guessed(self, turn: Turn, told: Told) -> Floats:
        """The chance after each move of one position without a history. The turn has its guessed views."""

    @abstractmethod
    def waiting(self, views: Views, movers: Ints) -> Floats:
        """The chance of each view's player, while it is the turn of another seat."""

    @abstractmethod
    def plays_to_win(self, views: Views) -> Bools:
        """Whether the agent ranks the moves of each view by the win, and not by points."""


@runtime_checkable
class PositionSearch(Protocol):
    """An agent that judges all the views of one position together."""

    def consider(self, turn: Turn, position: Position) -> tuple[Floats, Reasons]:
        """Like `Agent.reasoned`, for the moves of one view. The turn has the position's views."""


class Chances(NamedTuple):
    position: Floats  # by view
    moves: Floats  # by move


class Judgement(NamedTuple):
    """What an agent makes of some positions."""

    scores: Floats
    reasons: Reasons
    chances: Chances | None  # if the agent has a forecaster


def forecaster_of(agent: Agent) -> Forecaster | None:
    """The networks of the card games have one. A formula, such as `rule`, has none."""
    return getattr(agent.unsearched or agent, "forecaster", None)


def seat_views(game: Game[Any], states: States, rows: Ints, seats: Ints) -> Views:
    """What these seats of these games may know, whether or not it is their turn."""
    turned = states.take(rows)
    turned["seat"] = seats
    return game.views(turned, np.arange(len(rows)))


def judge(agent: Agent, turn: Turn, proofs: bool = True) -> Judgement:
    """The scores, reasons and chances of a turn of real games. `proofs` take about a millisecond a view."""
    scores, reasons = agent.reasoned(turn)
    if not (forecaster := forecaster_of(agent)):
        return Judgement(scores, reasons, None)
    if proofs:
        _add_proofs(agent.game, turn, None, reasons)
    return Judgement(scores, reasons, _joined(forecaster, turn, forecaster.moves(turn), scores, reasons))


def judge_position(agent: Agent, position: Position, key: np.uint64) -> Judgement:
    """Like `judge`, for one position that a user gave: the average over its views."""
    views, forecaster, none = position.views, forecaster_of(agent), np.zeros(0, np.float32)
    if position.mover is not None:
        if not forecaster:
            return Judgement(none, [], None)
        chance = forecaster.waiting(views, np.full(len(views), position.mover)).mean(keepdims=True)
        return Judgement(none, [], Chances(chance, none))
    keys = np.array([key]) if len(views) == 1 else draw_many(key, 0, len(views))
    turn = Turn(views, *agent.game.legal(views), keys, agent.game)
    if not len(turn.moves):
        return Judgement(none, [], None)
    scores, reasons = considered(agent, turn, position)
    if not forecaster:
        return Judgement(scores, reasons, None)
    told, first = told_by(position), turn.select(np.arange(1))
    chances = (
        forecaster.guessed(turn, told) if told else forecaster.moves(turn).reshape(len(views), -1).mean(0)
    )
    _add_proofs(agent.game, first, position.knowledge, reasons)
    return Judgement(scores, reasons, _joined(forecaster, first, chances, scores, reasons))


def considered(agent: Agent, turn: Turn, position: Position) -> tuple[Floats, Reasons]:
    """The scores and reasons of one position's moves, from all of its views."""
    if isinstance(agent, PositionSearch):
        return agent.consider(turn, position)
    return _averaged(*agent.reasoned(turn), len(turn))


def told_by(position: Position) -> Told | None:
    """How much a position tells in place of a history. `None` if it needs none, or has one."""
    given, assumed = position.understood.keys(), {each.phrase for each in position.assumptions}
    if "history" in given or not (assumed or given & {"left", "gone", "others"}):
        return None
    return "gone" if ASSUMED_GONE not in assumed else "left" if "left" in given else "hand"


def ranks(scores: Floats, reasons: Reasons) -> Floats:
    """Numbers that order the moves as the scores do, but with proved wins first and proved losses last."""
    rising = np.lexsort((-np.arange(len(scores)), scores, np.nan_to_num(_proved(reasons), nan=0.5)))
    return rising.argsort().astype(np.float32)


def log_odds(chances: Array) -> Array:
    """The logarithm of a chance over its complement. Chances are moved and corrected on this scale."""
    inside = np.clip(chances, LEAST_CHANCE, 1 - LEAST_CHANCE)
    odds: Array = np.log(inside / (1 - inside))
    return odds


def chance_of(odds: Array) -> Floats:
    """The inverse of `log_odds`."""
    return np.asarray(np.clip((1 + np.tanh(odds / 2)) / 2, LEAST_CHANCE, 1 - LEAST_CHANCE), np.float32)


def _add_proofs(game: Game[Any], turn: Turn, knowledge: Knowledge | None, reasons: Reasons) -> None:
    """Give the reasons the keys `proved` and, with open hands, `line`: each move with its seat."""
    if prove := find_game(game.name).prove:
        for view, first, end in zip(turn.views, turn.offsets, turn.offsets[1:], strict=False):
            for reason, proof in zip(
                reasons[first:end], prove(view, knowledge, turn.moves[first:end]), strict=True
            ):
                if proof:
                    reason.update({"proved": proof.result}, **({"line": proof.line} if proof.line else {}))


def _proved(reasons: Reasons) -> Floats:
    """1 for a proved win, 0 for a proved loss, and NaN for any other move."""
    return np.array([_PROVED.get(reason.get("proved"), np.nan) for reason in reasons], np.float32)


def _joined(forecaster: Forecaster, turn: Turn, chances: Floats, scores: Floats, reasons: Reasons) -> Chances:
    """The forecaster's chances, in agreement with the proofs, and with the agent's search and its ranking."""
    proved = _proved(reasons)
    unproved = np.isnan(proved)
    if not forecaster.own:  # among other players, who would choose the move with the best chance
        chances = np.where(unproved, chances, proved)
        return Chances(chances[best_places(chances, turn.offsets)], chances)
    chances = _searched(turn, chances, reasons)
    chosen = best_places(ranks(scores, reasons), turn.offsets)
    # No estimate is shown above that of the move that the agent chose over it.
    ceilings = np.where(forecaster.plays_to_win(turn.views) & unproved[chosen], chances[chosen], 1)
    chances = np.where(unproved, np.minimum(chances, ceilings[turn.owners]), proved)
    return Chances(chances[chosen], chances)


def _searched(turn: Turn, chances: Floats, reasons: Reasons) -> Floats:
    """The chances, moved towards the share of wins that a search found.

    Early in a game the imagined deals are too kind, since they agree with only the latest moves. The search
    still tells the moves apart, so there its shares are first brought to the level of the chances.
    """
    found = np.array([reason.get("wins_in_search", np.nan) for reason in reasons], np.float32)
    if not (tried := ~np.isnan(found)).any():
        return chances
    owners, before = turn.owners, log_odds(chances)
    gaps, counts = np.where(tried, found - chances, 0), np.bincount(owners, tried).clip(1)
    is_early = np.bincount(owners, ["solved" in reason for reason in reasons]) == 0
    gaps -= tried * (is_early * np.bincount(owners, gaps) / counts)[owners]
    after = log_odds(chances + SEARCH_WEIGHT * gaps)
    # A move that was not tried moves as the tried ones do on average.
    shifts = np.bincount(owners, after - before) / counts
    return chance_of(np.where(tried, after, before + shifts[owners]))


def _averaged(scores: Floats, reasons: Reasons, views: int) -> tuple[Floats, Reasons]:
    """One view's worth of scores and reasons, from several views that have the same moves."""
    if views == 1:
        return scores, reasons
    by_view = scores.reshape(views, -1).astype(np.float64)
    if "probability" in reasons[0]:  # then the scores are log-probabilities, and so is their average
        means = np.logaddexp.reduce(by_view) - np.log(views)
    else:
        means = by_view.mean(axis=0)
    count = len(means)
    return means.astype(np.float32), [_mean_reason(reasons[move::count]) for move in range(count)]


def _mean_reason(alike: list[dict[str, Any]]) -> dict[str, Any]:
    """Fractions are averaged. Any other value is the first view's."""
    first: Mapping[str, Any] = alike[0]
    return {
        name: fmean(each[name] for each in alike if name in each) if isinstance(value, float) else value
        for name, value in first.items()
    }
