"""How Guandan is played in training: which deals, and what a result and a move are worth."""

import numpy as np

from movewise.core.agent import Agent
from movewise.core.arrays import Array, Floats, Ints, Keys, States
from movewise.core.bits import as_int64
from movewise.core.game import RUNNING
from movewise.core.kernel import kernel
from movewise.games.guandan import splits
from movewise.games.guandan.agents import RuleAgent
from movewise.games.guandan.codes import PASS, WILD, is_bomb, size_of, squeeze
from movewise.games.guandan.recipes.encoders import REWARD, WINS, GuandanEncoder, TwoStageEncoder, types_of
from movewise.games.guandan.recipes.settings import GuandanSettings, TwoStageSettings
from movewise.games.guandan.rules import Guandan, GuandanRules, deal
from movewise.learn.ppo.task import Task

NEEDLESS_BOMB, PARTNERS_LEAD = -0.1, 0.05
CRITICAL_CARDS = 10  # a bomb is needless while the opponents, and its player after it, all hold more
_BURDEN_WEIGHT = 0.025  # in log-odds; fitted to games of `rule` against itself


class GuandanTask(Task):
    """Single deals, even for a match: some start with tribute, as a match's later deals do."""

    win_goal = WINS

    def __init__(self, game: Guandan, settings: GuandanSettings) -> None:
        super().__init__(Guandan(GuandanRules(level=game.rules.level)), GuandanEncoder())
        self.level, self.tribute_share = game.fixed_level, settings.tribute_share
        wins = (1 + settings.level_weight * np.arange(3)) / (1 + settings.level_weight)
        self.worth = np.array([0, *wins, *-wins[::-1]], np.float32)  # by levels; losses count from the end

    def deal(self, keys: Keys) -> States:
        return deal(keys, self.level, keys / 2.0**64 < self.tribute_share)  # keys are uniform

    def rule_chances(self, states: States) -> Floats:
        chances: Floats = 1 / (1 + np.exp(_BURDEN_WEIGHT * _burden_gaps(states, np.zeros(1, splits.PLANNER))))
        return chances

    def partners(self) -> list[Agent]:
        return [RuleAgent(self.game)]  # `smallest` loses nearly every deal, and so teaches nothing

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        levels = self.game.apply(states, rows, moves)
        return np.stack([self.worth[levels.astype(np.int64)], np.sign(levels)], axis=1)


class TwoStageTask(GuandanTask):
    def __init__(self, game: Guandan, settings: TwoStageSettings) -> None:
        super().__init__(game, settings)
        self.encoder, self.guess_weight, self.shaping = (
            TwoStageEncoder(),
            settings.auxiliary,
            settings.shaping,
        )

    def label(self, moves: Ints) -> Ints:
        return types_of(moves)

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        if not self.shaping:
            return super().play(states, rows, moves)
        charges, tops = _charge_bombs(states, rows, moves), states["public"]["top"][rows]
        rewards = super().play(states, rows, moves)
        rewards[:, REWARD] += charges + _pay_for_leads(states, rows, tops)
        return rewards


@kernel
def _burden_gaps(states: States, planners: Array) -> Floats:
    """How much harder the mover's side's hands are to play out than the other side's."""
    gaps, planner = np.zeros(len(states), np.float32), planners[0]
    for i in range(len(states)):
        for seat in range(4):
            splits.forget_rivals(planner, as_int64(states[i].public.level))
            for rival in (states[i].hands[(seat + 1) % 4], states[i].hands[(seat + 3) % 4]):
                splits.add_rival(planner, squeeze(rival)[0], as_int64(rival[WILD]), as_int64(27), 1.0)
            counts, suits = squeeze(states[i].hands[seat])
            burden = splits.plan(planner, counts, suits, as_int64(states[i].hands[seat, WILD])).burden
            gaps[i] += -burden if (seat - states[i].seat) % 2 else burden
    return gaps


@kernel
def _charge_bombs(states: States, rows: Ints, moves: Ints) -> Floats:
    """By move and seat, before the moves are played."""
    charges = np.zeros((len(rows), 4), np.float32)
    for i, row in enumerate(rows):
        left, seat = states[row].public.left, states[row].seat
        fewest = min(left[seat] - size_of(moves[i]), left[(seat + 1) % 4], left[(seat + 3) % 4])
        if is_bomb(moves[i]) and fewest > CRITICAL_CARDS:
            charges[i, seat] = NEEDLESS_BOMB
    return charges


@kernel
def _pay_for_leads(states: States, rows: Ints, tops: Ints) -> Floats:
    """As a trick closes, pay the new leader's partner for passing on that play, or for going out with it."""
    pay = np.zeros((len(rows), 4), np.float32)
    for i, row in enumerate(rows):
        state = states[row]
        partner = (state.seat + 2) % 4
        closed = tops[i] != PASS and state.public.top == PASS and state.status == RUNNING
        if closed and (state.public.left[partner] > 0 or state.public.top_seat == partner):
            pay[i, partner] = PARTNERS_LEAD
    return pay
