"""Which deals are played in training: any, or mostly those that give both sides a chance."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from movewise.core.arrays import Bools, Floats, Ints, States
from movewise.core.randomness import KeyStream
from movewise.learn.ppo.settings import SidesSettings
from movewise.learn.ppo.task import Task

THRESHOLDS = (0.25, 0.15, 0.10)  # of the gap between the sides' chances, in each third of the budget
UNFILTERED_SHARE, AUDIT_SHARE = 0.2, 0.08  # of the games played
PLAYOUTS = 16  # of each audited deal
FEWEST_VERDICTS, RECENT_VERDICTS = 10, 30
MOST_MISJUDGED = 0.2
_CANDIDATES, _FEWEST_KEPT = 128, 4  # judged at once; and kept of them, even if none is balanced


class Dealer:
    """Plays every deal as it comes. `rows` are places in the worker's batch of games."""

    def __init__(self, task: Task, keys: KeyStream, games: int) -> None:
        self.task, self.keys = task, keys
        self.unfiltered = np.ones(games, np.bool_)  # by row: whether its deal was taken as it came
        self.on_unfiltered: Callable[[States], None] | None = None  # hears of those games as they end
        self.progress = 0.0

    def deal(self, rows: Ints) -> States:
        return self.task.deal(self.keys.take(len(rows)))

    def finish(self, rows: Ints, states: States) -> None:
        """Take note that the games `rows` of the batch have ended."""
        if self.on_unfiltered:
            self.on_unfiltered(states.take(rows[self.unfiltered[rows]]))

    def metrics(self) -> dict[str, float]:
        return {}


@dataclass
class _Audit:
    """A skipped deal, which is played again and again to see whether it was balanced after all."""

    deal: States
    threshold: float
    started: int = 0
    wins: list[bool] = field(default_factory=list)


class BalancedDealer(Dealer):
    """Keeps a deal only if the sides' chances are close, since a lopsided one says little about the play.

    The batch's last rows play audits, and those before them unfiltered deals for the evaluator to learn from.
    """

    def __init__(
        self,
        task: Task,
        keys: KeyStream,
        settings: SidesSettings,
        evaluator: Callable[[States], Floats],
        games_done: int,
        workers: int,
    ) -> None:
        super().__init__(task, keys, settings.games)
        self.evaluator, self.warm_up = evaluator, settings.evaluator_warm_up
        self.games_done, self.workers = games_done, workers
        self.first_audit = settings.games - round(AUDIT_SHARE * settings.games)
        self.first_unfiltered = self.first_audit - round(UNFILTERED_SHARE * settings.games)
        self.verdicts: deque[bool] = deque(maxlen=RECENT_VERDICTS)  # whether a skipped deal was misjudged
        self._stock = self._skipped = task.deal(keys.take(0))
        self._audit: _Audit | None = None  # the one that is being handed out
        self._playing: dict[int, _Audit] = {}  # by row
        self._kept_share = 1.0

    @property
    def threshold(self) -> float:
        return THRESHOLDS[min(int(self.progress * len(THRESHOLDS)), len(THRESHOLDS) - 1)]

    @property
    def paused(self) -> bool:
        return len(self.verdicts) >= FEWEST_VERDICTS and fmean(self.verdicts) > MOST_MISJUDGED

    def deal(self, rows: Ints) -> States:
        states = super().deal(rows)
        filtered = (rows < self.first_unfiltered) & self._have_sides(states) & (not self.paused)
        self.unfiltered[rows] = ~filtered
        states.put(np.flatnonzero(filtered), self._balanced(int(filtered.sum())))
        for i in np.flatnonzero(rows >= self.first_audit).tolist():
            if audit := self._next_audit():
                states.put(i, audit.deal)
                self._playing[rows[i]], self.unfiltered[rows[i]] = audit, False
        return states

    def finish(self, rows: Ints, states: States) -> None:
        super().finish(rows, states)
        self.games_done += len(rows) * self.workers
        for row in rows[rows >= self.first_audit].tolist():
            if audit := self._playing.pop(row, None):
                end = states.take([row])
                teams = self.task.game.teams(end)
                first_side = teams == teams[0, audit.deal["seat"][0]]
                audit.wins.append(bool(self.task.game.measure(end, first_side)["win"].values[0]))
                if len(audit.wins) == PLAYOUTS:
                    self.verdicts.append(abs(2 * fmean(audit.wins) - 1) < audit.threshold)

    def metrics(self) -> dict[str, float]:
        misjudged = fmean(self.verdicts) if self.verdicts else 0.0
        return {"deals_kept": self._kept_share, "misjudged": misjudged, "filter_paused": float(self.paused)}

    def _have_sides(self, states: States) -> Bools:
        """Before an auction nobody knows the sides, so such a deal cannot be judged."""
        sided: Bools = self.task.game.teams(states).max(axis=1) == 1
        return sided

    def _balanced(self, count: int) -> States:
        while len(self._stock) < count:
            self._judge_more()
        taken, self._stock = self._stock[:count], self._stock[count:]
        return taken

    def _judge_more(self) -> None:
        deals = self.task.deal(self.keys.take(_CANDIDATES))
        if not len(deals := deals[self._have_sides(deals)]):
            return
        judge = self.evaluator if self.games_done >= self.warm_up else self.task.estimate_wins
        imbalances = np.abs(2 * judge(deals) - 1)
        kept = imbalances < self.threshold
        kept[np.argsort(imbalances)[:_FEWEST_KEPT]] = True
        self._skipped, self._kept_share = deals[~kept], float(kept.mean())
        if not self.paused or not len(self._stock):
            self._stock = np.concatenate([self._stock, deals[kept]], dtype=deals.dtype)

    def _next_audit(self) -> _Audit | None:
        """Audits go on while the filter is paused, of the deals that it would have skipped."""
        if not self._audit or self._audit.started == PLAYOUTS:
            if self.paused or not len(self._skipped):
                self._judge_more()
            if not len(self._skipped):
                return None
            self._audit, self._skipped = _Audit(self._skipped[:1], self.threshold), self._skipped[1:]
        self._audit.started += 1
        return self._audit
