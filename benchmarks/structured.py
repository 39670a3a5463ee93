"""The targets of DouDizhu's `attention`, and of 2048's `transformer` and `imitate`. 20 minutes each."""

from pathlib import Path

import numpy as np
import torch
from douzero_table import play_rlcard
from harness import Report, figure, run_parts, speed
from matplotlib.figure import Figure

import movewise
from movewise.games.doudizhu.recipes.task import rule_log_odds

DEALS = 10_000


def _train(report: Report, game: str, recipe: str) -> str:
    trained = report.train(recipe, game, "--recipe", recipe, "--minutes", report.options.minutes or 20)
    report.note(f"{recipe}, decisions/s", speed(trained))
    report.at_most(f"{recipe}, GB in training", trained["peak_bytes"] / 1e9, 4)
    return trained["run"]


def _mean(values: np.ndarray) -> dict:
    margin = 1.96 * values.std(ddof=1) / len(values) ** 0.5
    return {"mean": values.mean(), "low": values.mean() - margin, "high": values.mean() + margin}


def attention(report: Report) -> None:
    run = report.options.agent or _train(report, "doudizhu", "attention")
    report.at_least("against RLCard's rule agent", play_rlcard(run)["win"], 0.72)
    for result in report.evaluate("doudizhu", run)["results"]:
        for role in ("win_landlord", "win_peasants"):
            name, won = f"{role} against {result['opponent']}", result["metrics"][role]
            report.note(name, won)
            if result["opponent"] != "rule":
                report.at_least("the low end of that interval", won["low"], 0.5)


def evaluator(report: Report) -> None:
    """On fresh deals that the model plays against itself. Run it after `attention`."""
    game = movewise.make_game("doudizhu", {"bidding": False})
    agent = movewise.load_agent(game, report.options.agent or report.folder / "attention")
    odds, won = {"evaluator": [], "rule estimate": []}, []
    for first in range(0, DEALS, 500):
        states = game.reset(movewise.game_keys(0, "report", first, 500))
        with torch.inference_mode():
            odds["evaluator"] += agent.network.evaluate(states).tolist()
        odds["rule estimate"] += rule_log_odds(states).tolist()
        while len(rows := np.flatnonzero(states["status"] == 0)):
            game.apply(states, rows, movewise.choose(agent, game.turn(states, rows)))
        won += (states["hands"][:, 0] == 0).tolist()
    losses = {name: np.logaddexp(0, np.where(won, -1, 1) * each) for name, each in odds.items()}
    for name, each in losses.items():
        report.note(f"log loss of the {name}", _mean(each))
    gain = _mean(losses["rule estimate"] - losses["evaluator"])
    report.note("the evaluator's gain", gain)
    report.at_least("the low end of that interval", gain["low"], 0)
    _plot_calibration(odds, np.array(won), Path(report.options.plot or "calibration.png"))


def _plot_calibration(odds: dict[str, list[float]], won: np.ndarray, path: Path) -> None:
    plot = Figure((4.6, 4.2), layout="constrained")
    axes = plot.subplots()
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for (name, each), colour in zip(odds.items(), ("#0072b2", "#d55e00"), strict=True):
        chances = 1 / (1 + np.exp(-np.array(each)))
        tenths = np.array_split(np.argsort(chances), 10)
        shares = [_mean(won[rows]) for rows in tenths]
        means, margins = [s["mean"] for s in shares], [s["high"] - s["mean"] for s in shares]
        axes.errorbar(
            [chances[rows].mean() for rows in tenths], means, margins, marker=".", c=colour, label=name
        )
    axes.set(xlabel="the landlord's predicted chance, by tenths of the deals", ylabel="share won")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    plot.savefig(path, dpi=130)


def _score(report: Report, recipe: str, target: int) -> None:
    evaluation = report.evaluate("2048", _train(report, "2048", recipe), "--games", 1000)
    report.at_least(f"{recipe}, score", figure(evaluation, "score"), target)


def transformer(report: Report) -> None:
    _score(report, "transformer", 9_000)


def imitate(report: Report) -> None:
    _score(report, "imitate", 14_000)


if __name__ == "__main__":
    extra = {
        "--minutes": "train for this long instead",
        "--agent": "measure this model of `attention`, and train none",
        "--plot": "the file for the calibration plot",
    }
    run_parts(__doc__, attention, evaluator, transformer, imitate, options=extra)
