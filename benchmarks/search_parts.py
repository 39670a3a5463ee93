"""What each part of the card search is worth. It takes about an hour and a half on one core.

Each variant changes one thing in a search of one round. All play the same deals against the plain `net`.
"""

import contextlib
import time
from unittest import mock

from harness import Report, figure, run_parts, with_options

import movewise
from movewise.core.game import Game
from movewise.core.registry import find_game
from movewise.games.guandan import past
from movewise.search.cards import evidence, trials
from movewise.search.cards.belief import Worlds
from movewise.search.cards.protocols import BeliefModel, Past, Policy

DEALS = {"doudizhu": 3000, "guandan": 1500}
AS_IT_IS = contextlib.nullcontext()


def unweighed(
    _game: Game, _policy: Policy, _belief: BeliefModel, _past: Past, worlds: Worlds, *_limits: float
) -> tuple[Worlds, int]:
    """Stands in for `weigh_worlds`: all worlds stay equally likely, and no nodes are spent."""
    return worlds, 0


# By name: the options that differ, and the change to the code.
VARIANTS = {
    "whole": ({}, AS_IT_IS),
    "no-belief": ({}, mock.patch.object(trials, "weigh_worlds", unweighed)),
    "no-prior": ({}, mock.patch.multiple(evidence, DOUBT=10.0, _TIES=1e-3)),
    "no-rollouts": ({"horizon": 0}, AS_IT_IS),
    "no-solved-worlds": ({"solve": 0}, AS_IT_IS),
}


def measure(report: Report, game: str, variants: dict) -> None:
    deals, seed = int(report.options.deals or DEALS[game]), int(report.options.seed or 0)
    usual = {**find_game(game).agents["best"].options, "nodes": trials.ROUND_NODES}
    for name, (options, change) in variants.items():
        agent = with_options("net", usual | options)
        start = time.process_time()
        with change:
            played = movewise.evaluate(game, agent, vs="net", games=deals, seed=seed, threads=1).to_json()
        report.note(f"{game}, {name}, wins in {deals:,} deals", figure(played, "win"))
        report.note("seconds a deal", (time.process_time() - start) / deals)


def doudizhu(report: Report) -> None:
    measure(report, "doudizhu", VARIANTS)


def guandan(report: Report) -> None:
    plain_deals = mock.patch.object(past, "adjust_deal", lambda _states: None)
    measure(report, "guandan", {**VARIANTS, "no-habits": ({}, plain_deals)})


if __name__ == "__main__":
    run_parts(__doc__, doudizhu, guandan, options={"--seed": "of the deals", "--deals": "for each variant"})
