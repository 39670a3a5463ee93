"""The card games' solver and search. All parts take about an hour on one core.

Times are seconds of the CPU, so other work on the machine changes them little.
"""

import time

import numpy as np
from harness import Report, run_parts
from scipy import stats

import movewise
from movewise.core.notation import Knowledge
from movewise.core.registry import find_game

PUZZLE_CARDS = 30
ONE = np.arange(1)


def late_deals(game, seed: int, count: int, is_late) -> np.ndarray:
    """Games of `net`, each stopped as soon as it `is_late`. Those that end before are left out."""
    net, states = movewise.load_agent(game, "net"), game.reset(movewise.game_keys(seed, "report", 0, count))
    while len(rows := np.flatnonzero((states["status"] == 0) & ~is_late(states["public"]["left"]))):
        game.apply(states, rows, movewise.choose(net, game.turn(states, rows)))
    return states[states["status"] == 0]


def dealt_puzzles(game, rng, count: int, hands: int) -> np.ndarray:
    """So many hands of a shuffled pack, of 5 cards or more and 30 in all."""
    pack = np.array([1 << 4 * rank for rank in [*range(13)] * 4 + [13, 14]])
    states = game.reset(np.zeros(count, np.uint64))
    for state in states:
        while (
            sizes := rng.multinomial(PUZZLE_CARDS, [1 / hands] * hands + [0] * (3 - hands))
        ).max() > 17 or sizes[:hands].min() < 5:
            pass
        state["hands"] = [hand.sum() for hand in np.split(rng.permutation(pack), sizes.cumsum())[:3]]
        state["public"]["left"], state["seat"] = sizes, rng.integers(hands)
    return states


def puzzles(report: Report) -> None:
    """Open DouDizhu positions. One is solved when a winning move is proved, or that every move loses."""
    spec, seed, count = find_game("doudizhu"), int(report.options.seed or 0), int(report.options.deals or 300)
    game, rng = spec.make({"bidding": False}), np.random.default_rng(seed)
    kinds = {
        "from games": late_deals(game, seed, count, lambda left: left.sum(axis=1) <= PUZZLE_CARDS),
        "three random hands": dealt_puzzles(game, rng, count, 3),
        "two random hands": dealt_puzzles(game, rng, count, 2),
    }
    prove_open(spec, game, kinds["from games"][:1])  # compiles
    for kind, states in kinds.items():
        seconds, solved, whole = np.array([prove_open(spec, game, state[None]) for state in states]).T
        name = f"{len(states)} puzzles, {kind}"
        report.at_least(f"{name}, solved in under a second", share(solved * (seconds < 1)), 0.99)
        report.note("with every move proved", share(whole))
        for quantile in (0.5, 0.99):
            report.note(f"seconds, quantile {quantile}", np.quantile(seconds, quantile))


def prove_open(spec, game, states) -> tuple[float, bool, bool]:
    """The seconds for all proofs and lines, whether the position was solved, and whether every move was."""
    turn, held, left = game.turn(states), states["hands"][0].copy(), states["public"]["left"][0].astype(int)
    held[states["seat"][0]] = 0
    leaders = (int(states["public"]["top_seat"][0]),) if states["public"]["top"][0] else ()
    start = time.process_time()
    proofs = spec.prove(turn.views[0], Knowledge(np.array(held.sum()), held, left, left, leaders), turn.moves)
    seconds, results = (
        time.process_time() - start,
        {proof.result if proof and proof.line else None for proof in proofs},
    )
    return seconds, "win" in results or None not in results, None not in results


def share(flags: np.ndarray) -> dict:
    low, high = stats.binomtest(int(flags.sum()), len(flags)).proportion_ci(method="wilson")
    return {"mean": flags.mean(), "low": low, "high": high}


if __name__ == "__main__":
    run_parts(
        __doc__, puzzles, options={"--seed": "of the deals", "--deals": "how many, in each measurement"}
    )
