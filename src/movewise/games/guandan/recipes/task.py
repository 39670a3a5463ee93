"""How Guandan is played in training: which deals, and what a result and a move are worth."""

import numpy as np

from movewise.core.arrays import Array, Bools, Floats, Ints, Keys, States, Views
from movewise.core.bits import as_int64
from movewise.core.game import RUNNING
from movewise.core.kernel import kernel
from movewise.games.guandan import splits
from movewise.games.guandan.codes import PASS, WILD, is_bomb, size_of, squeeze
from movewise.games.guandan.recipes.encoders import REWARD, WINS
from movewise.games.guandan.recipes.settings import GuandanSettings, TwoStageSettings
from movewise.games.guandan.rules import Guandan, deal
from movewise.learn.ppo.task import Step, Task

_BURDEN_WEIGHT = 0.025  # in log-odds; fitted to games of `rule` against itself


class GuandanTask(Task):
    """Single deals, even for a match: some start with tribute, as a match's later deals do."""

    win_goal = WINS

    def __init__(self, game: Guandan, settings: GuandanSettings) -> None:
        super().__init__(Guandan(game.rules.for_one_deal()))
        self.level, self.tribute_share = game.fixed_level, settings.tribute_share
        wins = (1 + settings.level_weight * np.arange(3)) / (1 + settings.level_weight)
        self.worth = np.array([0, *wins, *-wins[::-1]], np.float32)  # by levels; losses count from the end
        levels = np.array([-3, -2, -1, 1, 2, 3])
        self.solved_rewards = np.column_stack([self.worth[levels], np.sign(levels)]).astype(np.float32)

    def deal(self, keys: Keys) -> States:
        with_tribute = keys / 2.0**64 < self.tribute_share  # keys are uniform
        return deal(keys, self.level, with_tribute, self.game.rules.house)

    def estimate_wins(self, states: States) -> Floats:
        wins: Floats = 1 / (
            1 + np.exp(_BURDEN_WEIGHT * _burden_differences(states, np.zeros(1, splits.PLANNER)))
        )
        return wins

    def reward(self, step: Step) -> Floats:
        return _by_goal(step.gains, self.worth)

    def sides(self, finished: States) -> dict[str, Bools]:
        """The sides are the team that made the deal's first play, and the other."""
        leaders = self.game.teams(finished) == finished["public"]["turns"][:, :1] % 2
        return {"leaders": leaders, "followers": ~leaders}


@kernel
def _by_goal(levels: Floats, worth: Floats) -> Floats:
    rewards = np.empty((len(levels), 2, 4), np.float32)
    for i in range(len(levels)):
        for seat in range(4):
            rewards[i, REWARD, seat], rewards[i, WINS, seat] = (
                worth[int(levels[i, seat])],
                np.sign(levels[i, seat]),
            )
    return rewards


def shaped_reward(task: GuandanTask, settings: TwoStageSettings, step: Step) -> Floats:
    """The usual reward, less a charge for a needless bomb, plus pay for giving the partner the lead."""
    rewards, tops = task.reward(step), step.views["public"]["top"].copy()
    rewards[:, REWARD] -= settings.bomb_cost * _needless_bombs(
        step.views, step.moves, settings.critical_cards
    )
    rewards[:, REWARD] += settings.lead_reward * _leads_given(step.states, step.rows, tops)
    return rewards


@kernel
def _burden_differences(states: States, planners: Array) -> Floats:
    """How much harder the mover's side's hands are to play out than the other side's."""
    differences, planner = np.zeros(len(states), np.float32), planners[0]
    for i in range(len(states)):
        planner.house = states[i].public.house
        for seat in range(4):
            splits.forget_rivals(planner, as_int64(states[i].public.level))
            for rival in (states[i].hands[(seat + 1) % 4], states[i].hands[(seat + 3) % 4]):
                splits.add_rival(planner, squeeze(rival)[0], as_int64(rival[WILD]), as_int64(27), 1.0)
            counts, suits = squeeze(states[i].hands[seat])
            burden = splits.plan(planner, counts, suits, as_int64(states[i].hands[seat, WILD])).burden
            differences[i] += -burden if (seat - states[i].seat) % 2 else burden
    return differences


@kernel
def _needless_bombs(views: Views, moves: Ints, critical_cards: int) -> Floats:
    """By move and seat, 1 for a bomb while the opponents, and its player after it, all hold more cards."""
    bombs = np.zeros((len(moves), 4), np.float32)
    for i, view in enumerate(views):
        left, seat = view.public.left, view.seat
        fewest = min(left[seat] - size_of(moves[i]), left[(seat + 1) % 4], left[(seat + 3) % 4])
        if is_bomb(moves[i]) and fewest > critical_cards:
            bombs[i, seat] = 1
    return bombs


@kernel
def _leads_given(states: States, rows: Ints, tops: Ints) -> Floats:
    """As a trick closes, 1 for the new leader's partner who passed on that play or went out with it."""
    given = np.zeros((len(rows), 4), np.float32)
    for i, row in enumerate(rows):
        state = states[row]
        partner = (state.seat + 2) % 4
        closed = tops[i] != PASS and state.public.top == PASS and state.status == RUNNING
        if closed and (state.public.left[partner] > 0 or state.public.top_seat == partner):
            given[i, partner] = 1
    return given
