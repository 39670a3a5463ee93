"""Draw 2048's score against the time for a move, from `benchmarks/g2048.json` and the published figures.

python scripts/chart_2048.py
"""

import json
from pathlib import Path

from matplotlib import ticker
from matplotlib.figure import Figure

ROOT = Path(__file__).parents[1]
OURS = {  # by the start of the agents' names
    ("ntuple",): {"label": "ntuple, at depths 1 to 3", "color": "#0072b2", "marker": "o"},
    ("survival", "best"): {"label": "survival, and best at three efforts", "color": "#009e73", "marker": "D"},
}
# From the README of github.com/macroxue/2048-ai: 1,000 games at each depth from 3 to 8, on a 2.3 GHz Xeon.
PUBLISHED_SPEEDS = (5000, 1500, 500, 150, 50, 15)
PUBLISHED = {
    "macroxue/2048-ai in 27 GB, as published": ("--", (493058, 625897, 660650, 690620, 693519, 711769)),
    "macroxue/2048-ai in 5 GB, as published": (":", (417381, 527424, 589718, 617404, 635361, 647347)),
}


def main() -> None:
    measured = json.loads((ROOT / "benchmarks" / "g2048.json").read_text("utf-8"))
    figure = Figure((7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    for names, style in OURS.items():
        rows = [row for agent, row in measured.items() if agent.startswith(names)]
        rows.sort(key=lambda row: -row["moves_per_second"])
        times = [1000 / row["moves_per_second"] for row in rows]
        mean, low, high = ([row["score"][key] for row in rows] for key in ("mean", "low", "high"))
        axes.plot(times, mean, markersize=5, **style)
        axes.vlines(times, low, high, color=style["color"], linewidth=1)
    for label, (line, scores) in PUBLISHED.items():
        times = [1000 / speed for speed in PUBLISHED_SPEEDS]
        axes.plot(times, scores, color="#d55e00", linestyle=line, marker=".", label=label)
    axes.set(xscale="log", ylim=(0, None), xlabel="milliseconds of one core for a move", ylabel="mean score")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(ROOT / "docs" / "images" / "2048-search.png", dpi=150)


if __name__ == "__main__":
    main()
