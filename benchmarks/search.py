"""The card games' solver and search. All parts take about an hour on one core.

Times are seconds of the CPU, so other work on the machine changes them little.
"""

import json
import subprocess
import time

import numpy as np
from harness import COMMAND, Report, figure, run_parts, with_options
from release import environment
from scipy import stats

import movewise
from movewise.core.notation import Knowledge
from movewise.core.registry import find_game
from movewise.games.doudizhu.recipes.stand_in import WithCaller

PUZZLE_CARDS = 30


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


class Released(movewise.Agent):
    """The first release's `best`, which is asked through its own `advise --stdin`."""

    def __init__(self, game, process: subprocess.Popen) -> None:
        super().__init__(game)
        self.process, self.notation = process, find_game(game.name).notation(game)

    def score(self, turn):
        scores = np.zeros(len(turn.moves), np.float32)
        for row in np.flatnonzero(turn.counts > 1):
            print(
                json.dumps(self.notation.write_position(turn.views[row])), file=self.process.stdin, flush=True
            )
            move = self.notation.read_move(json.loads(self.process.stdout.readline())["moves"][0]["move"])
            (place,) = np.flatnonzero((turn.owners == row) & (turn.moves == move))
            scores[place] = 1
        return scores


class Timed(movewise.Agent):
    """An agent that notes the seconds of each of its decisions."""

    def __init__(self, agent: movewise.Agent) -> None:
        super().__init__(agent.game)
        self.agent, self.seconds = agent, []

    def warm_up(self, turn) -> None:
        """A few whole games compile the solver too."""
        movewise.evaluate(self.game.name, self.agent, vs="rule", games=3, rules=self.game.rules.model_dump())

    def score(self, turn):
        scores = np.zeros(len(turn.moves), np.float32)
        for row in np.flatnonzero(turn.counts > 1):
            start = time.thread_time()
            scores[turn.owners == row] = self.agent.score(turn.select(np.array([row])))
            self.seconds.append(time.thread_time() - start)
        return scores

    def report_times(self, report: Report) -> None:
        report.note(f"seconds for one of {len(self.seconds):,} decisions, on average", np.mean(self.seconds))
        report.at_most("and at most", max(self.seconds), 1)


def release(report: Report) -> None:
    """Today's `best` against the first release's, both with `net-1`. Run it in a git clone."""
    given = report.options
    for name in report.card_games():
        spec = find_game(name)
        game, options = spec.make_for_eval({}), spec.agents["best"].options
        today = Timed(movewise.load_agent(game, with_options("net-1", options)))
        rules = ["--rule", "bidding=false"] * (name == "doudizhu")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        command = [*COMMAND, "advise", name, "--stdin", *rules]
        with subprocess.Popen(command, env=environment(report, "release"), **pipes) as process:
            deals, seed = int(given.deals or 1000), int(given.seed or 0)
            played = movewise.evaluate(
                name, today, vs=Released(game, process), games=deals, seed=seed, threads=1
            )
        for metric, value in played.to_json()["results"][0]["metrics"].items():
            report.note(f"{name}, {deals} deals against the release's best, {metric}", value)
        report.at_least("the low end of that interval of wins", figure(played.to_json(), "win")["low"], 0.5)
        today.report_times(report)


def bids(report: Report) -> None:
    """`net` plays the cards on both sides, so that only the search of the bids differs."""
    deals, seed = int(report.options.deals or 1000), int(report.options.seed or 0)
    for rules in ({"bidding": True}, {"auction": "rob", "doubling": True}):
        game = movewise.make_game("doudizhu", rules)
        searched = WithCaller(*(movewise.load_agent(game, name) for name in ("best", "net")))
        played = movewise.evaluate(
            "doudizhu",
            searched,
            vs="net",
            games=deals,
            seed=seed,
            rules=rules,
            threads=report.options.threads,
        )
        report.note(
            f"points a game under {rules}, searched bids against net's", figure(played.to_json(), "points")
        )


def share(flags: np.ndarray) -> dict:
    low, high = stats.binomtest(int(flags.sum()), len(flags)).proportion_ci(method="wilson")
    return {"mean": flags.mean(), "low": low, "high": high}


if __name__ == "__main__":
    OPTIONS = {
        "--seed": "of the deals",
        "--deals": "how many, in each measurement",
        "--game": "for `release`",
    }
    run_parts(__doc__, puzzles, release, bids, options=OPTIONS)
