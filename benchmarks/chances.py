"""Whether the chances that `advise` shows are true, and how far apart the levels of the card games are.

python benchmarks/chances.py [PART ...] [--game GAME] [--agent RUN_OR_MODEL] [--plot FILE.png]

`calibration` takes about 12 minutes of one core, `advised` 10, `search` 90, and the others a few.
"""

import functools
import itertools
from collections import defaultdict

import numpy as np
from harness import Report, figure, run_parts

import movewise
from movewise.core.chances import TOLD, forecaster_of, judge, judge_position, ranks, seat_views
from movewise.core.registry import find_game
from movewise.core.turn import best_places
from movewise.learn.chances.examples import SelfPlay
from movewise.learn.chances.samples import Sample, sample_plays, sample_turns

GAMES = {"doudizhu": "DouDizhu", "guandan": "Guandan"}
LEVELS = ("novice", "casual", "club", "net")
DEALS = 20_000  # of self-play
TURNS = 3  # kept of each
ADVISED = {"choice": 8000, "opening": 5000}  # turns in which `best` is asked
BANDS = 10  # of the shown chance
COSTS = (0, 0.02, 0.05, 0.1, 0.2, 1)  # the edges of the bands of a move's shown cost
KINDS = {
    "choice": "a choice",
    "forced": "a forced move",
    "opening": "a bid or a tribute",
    "waiting": "another player's turn",
    "other": "after a move that is not the first choice",
    "hand": "no history",
    "left": "no history, with left and by",
    "gone": "no history, with left, by and gone",
}


class Trial:
    """Self-play of one agent on deals that nothing was fitted to. Each measure gives (shown, won) pairs."""

    def __init__(self, name: str, agent: str, deals: int, seed: int) -> None:
        self.game, self.deals, self.seed = movewise.make_game(name), deals, seed
        self.notation = find_game(name).notation(self.game)
        self.agent = movewise.load_agent(self.game, agent)
        self.forecaster = forecaster_of(self.agent)
        if not (self.forecaster and self.forecaster.own):
            raise SystemExit(f"{agent} has no chance network of its own. Run scripts/fit_chances.py on it.")
        self.play = SelfPlay(self.agent, self.forecaster.stakes, np.random.default_rng(seed))

    @functools.cached_property
    def samples(self) -> list[Sample]:
        deals = self.play.deals(self.seed, "report", self.deals)
        return [sample_turns(self.play, states, TURNS) for states in deals]

    def turns(self, states, wins) -> dict:
        rows = np.arange(len(states))
        turn = self.play.turn(states, rows)
        shown, won = judge(self.agent, turn).chances.position, wins[rows, states["seat"]]
        kinds = np.where(turn.counts > 1, "choice", "forced")
        kinds = np.where(self.play.stakes.opening(states), "opening", kinds)
        seats = (states["seat"] + self.play.rng.integers(1, self.game.seats, len(rows))) % self.game.seats
        waiting = self.forecaster.waiting(seat_views(self.game, states, rows, seats), states["seat"])
        pairs = {kind: (shown[kinds == kind], won[kinds == kind]) for kind in ("choice", "forced", "opening")}
        return pairs | {"waiting": (waiting, wins[rows, seats])}

    def other_moves(self, states, wins) -> tuple:
        """Another move in each choice: its chance and its result, then those of the agent's own move."""
        turn = self.play.turn(states, np.arange(len(states)))
        scores, _, chances = judge(self.agent, turn)
        places, rows = self.play.other_moves(scores, turn.offsets, 1)
        won = self.play.wins_after(states.take(rows), turn.moves[places])
        return chances.moves[places], won, chances.position[rows], wins[rows, states["seat"][rows]]

    def typed(self, told: str) -> tuple:
        """Positions are typed without their history. The advised move is then played in the real game."""
        states = sample_plays(self.play, self.samples, self.deals // 2).states
        shown, moves = [], []
        for view in self.game.views(states, np.arange(len(states))):
            position = self.notation.read_position(self.play.stakes.typed(view, told))
            scores, reasons, chances = judge_position(self.agent, position, np.uint64(self.seed))
            shown.append(chances.position[0])
            moves.append(self.game.legal(position.views[:1])[0][ranks(scores, reasons).argmax()])
        return np.array(shown), self.play.wins_after(states, np.array(moves))


def trials(report: Report, agent: str = "net", deals: int = DEALS):
    given = report.options
    for name in report.card_games():
        yield name, _trial(name, given.agent or agent, int(given.games or deals), int(given.seed or 0))


_trial = functools.cache(Trial)


def joined(parts) -> tuple:
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def bands(shown, won) -> tuple:
    """For each band of the shown chance that has turns: their number, their mean chance and their wins."""
    band = np.minimum((shown * BANDS).astype(int), BANDS - 1)
    counts = np.bincount(band)
    used = counts > 0
    return counts[used], *(np.bincount(band, column)[used] / counts[used] for column in (shown, won))


def calibration_error(shown, won) -> float:
    """The gap between the shown chance and the share of wins, averaged over the bands by their size."""
    counts, means, shares = bands(shown, won)
    return float(np.average(abs(means - shares), weights=counts))


def mean_of(values) -> dict:
    margin = 1.96 * values.std() / len(values) ** 0.5
    return {"mean": values.mean(), "low": values.mean() - margin, "high": values.mean() + margin}


def hold_to_target(report: Report, name: str, shown, won) -> None:
    """Luck alone gives a true forecast some error, so that is printed beside the one that was measured."""
    rng = np.random.default_rng(0)
    luck = np.mean([calibration_error(shown, rng.random(len(shown)) < shown) for _ in range(20)])
    about = f"{len(shown):,} turns, shown {shown.mean():.3f}, won {won.mean():.3f}, luck alone {luck:.3f}"
    report.at_most(f"{name} ({about}), calibration error", calibration_error(shown, won), 0.02)


def real_turns(trial: Trial) -> dict:
    parts = defaultdict(list)
    for sample in trial.samples:
        for kind, pair in trial.turns(*sample).items():
            parts[kind].append(pair)
    return {kind: joined(pairs) for kind, pairs in parts.items()}


@functools.cache
def other_moves(trial: Trial) -> tuple:
    return joined(trial.other_moves(*sample) for sample in trial.samples)


def calibration(report: Report) -> None:
    found = {}
    for name, trial in trials(report):
        found[name] = real_turns(trial) | {"other": other_moves(trial)[:2]}
        found[name] |= {told: trial.typed(told) for told in TOLD}
        for kind, pair in found[name].items():
            hold_to_target(report, f"{name}, {KINDS[kind]}", *pair)
    if report.options.plot:
        plot(found, report.options.plot)


def costs(report: Report) -> None:
    """A move's shown cost, against the wins that it loses when the same deal is played out after it."""
    for name, trial in trials(report):
        shown, won, first_shown, first_won = other_moves(trial)
        cost, lost = first_shown - shown, first_won - won
        for low, high in itertools.pairwise(COSTS):
            band = (cost >= low) & (cost < high)
            about = f"{band.sum():,} moves shown to cost {low} to {high}, on average {cost[band].mean():.3f}"
            report.note(f"{name}, {about}; they cost", mean_of(lost[band]))


def advised(report: Report) -> None:
    """`best` advises in turns of `net`'s games. Its move is played, and `net` plays on."""
    for name, trial in trials(report):
        best = movewise.load_agent(trial.game, "best")
        whole = np.concatenate([sample.states for sample in trial.samples])
        opening, free = trial.play.stakes.opening(whole), trial.game.turn(whole).counts > 1
        for kind, fitting in {"choice": free & ~opening, "opening": free & opening}.items():
            states = whole.take(trial.play.rng.permutation(np.flatnonzero(fitting))[: ADVISED[kind]])
            turn = trial.game.turn(states)
            scores, reasons, chances = judge(best, turn)
            won = trial.play.wins_after(states, turn.moves[best_places(ranks(scores, reasons), turn.offsets)])
            hold_to_target(report, f"{name}, best's advice in {KINDS[kind]}", chances.position, won)


def search(report: Report) -> None:
    """`best` in every seat."""
    for name, trial in trials(report, "best", 3000):
        for kind, pair in real_turns(trial).items():
            hold_to_target(report, f"{name} best, {KINDS[kind]}", *pair)


def levels(report: Report) -> None:
    given = report.options
    for name in report.card_games():
        for lower, higher in itertools.pairwise(LEVELS):
            played = report.evaluate(name, higher, "--vs", lower, "--games", 2000, "--seed", given.seed or 0)
            report.at_least(f"{name}, {higher} against {lower}", figure(played, "win"), 0.56)
            report.at_most(f"{name}, {higher} against {lower}", figure(played, "win"), 0.68)


def plot(found: dict, file: str) -> None:
    """The reliability plot: a true forecast lies on the diagonal."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    kinds = ("choice", "forced", "opening", "hand")
    picture = Figure((11, 2.9 * len(found)), layout="constrained")
    grid = picture.subplots(len(found), len(kinds), sharex=True, sharey=True, squeeze=False)
    for row, (name, pairs) in zip(grid, found.items(), strict=True):
        for axes, kind in zip(row, kinds, strict=True):
            counts, means, shares = bands(*pairs[kind])
            margins, many = 1.96 * np.sqrt(shares * (1 - shares) / counts), counts >= 30
            axes.plot([0, 1], [0, 1], color="#999999", linewidth=1)
            axes.errorbar(means[many], shares[many], margins[many], fmt="o", color="#0072b2", markersize=4)
            axes.set_title(f"{GAMES[name]}: {KINDS[kind]}", size=10.5, loc="left")
            axes.text(0.98, 0.03, f"error {calibration_error(*pairs[kind]):.3f}", ha="right")
            axes.spines[["top", "right"]].set_visible(False)
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter(PercentFormatter(1))
    picture.supxlabel("Chance shown", size=10.5)
    picture.supylabel("Games won", size=10.5)
    picture.savefig(file, dpi=120)


if __name__ == "__main__":
    OPTIONS = {
        "--game": "by default both card games",
        "--agent": "one with a chance network of its own; by default net, and best in `search`",
        "--games": f"deals of self-play; by default {DEALS}, and 3000 in `search`",
        "--seed": "by default 0",
        "--plot": "draw the reliability plot into this file",
    }
    run_parts(__doc__, calibration, costs, advised, levels, search, options=OPTIONS)
