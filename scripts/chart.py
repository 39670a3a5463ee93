"""Draw the READMEs' chart of strength against minutes of training, from `benchmarks/curves.json`.

python scripts/chart.py
"""

import json
from pathlib import Path

import matplotlib
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from movewise.api.reports.fonts import fonts_for

ROOT = Path(__file__).parents[1]
STYLES = {
    "runs": {"color": "#0072b2", "marker": "o", "markersize": 4.5},
    "shipped": {"color": "#009e73", "marker": "D", "markersize": 5.5, "linestyle": "none"},
    "measured": {"color": "#555555", "linewidth": 1.1},
    "published": {"color": "#d55e00", "linewidth": 1.3, "linestyle": "--"},
}
WORDS = {  # in English, and in Chinese
    "doudizhu": ("DouDizhu\nwins against RLCard's rule agent", "斗地主\n对 RLCard 规则 AI 的胜率"),
    "guandan": ("Guandan\nwins against the contest's winner", "掼蛋\n对比赛冠军的胜率"),
    "tetris": ("Tetris\nlines on 10×10", "俄罗斯方块\n10×10 消行数"),
    "2048": ("2048\nscore", "2048\n得分"),
    "minutes": ("minutes of one core", "单核训练分钟数"),
    "runs": ("Trained from nothing, measured", "从零训练（实测）"),
    "shipped": ("Shipped, measured", "自带模型（实测）"),
    "measured": ("Other players, measured", "其他 AI（实测）"),
    "published": ("As published", "已发表的数据"),
    "DouZero": ("DouZero:\na month on 4 GPUs", "DouZero：\n4 块 GPU 一个月"),
    "TDL2048": ("TDL2048: 100 million games", "TDL2048：1 亿局"),
    "DT-10": ("DT-10", "DT-10"),
    "rule": ("rule", "rule"),
    "dellacherie": ("dellacherie", "dellacherie"),
}


def panel(axes: Axes, game: str, curve: dict, language: int) -> None:
    for kind in ("runs", "shipped"):
        minutes, mean, low, high = (
            [p[key] for p in curve[kind]] for key in ("minutes", "mean", "low", "high")
        )
        axes.plot(minutes, mean, **STYLES[kind])
        axes.vlines(minutes, low, high, color=STYLES[kind]["color"], linewidth=1)
    for kind, lift, side in (("measured", 3, "bottom"), ("published", -3, "top")):
        for name, level in curve[kind].items():
            axes.axhline(level, **STYLES[kind], zorder=1)
            place = {"xycoords": ("axes fraction", "data"), "xytext": (0, lift)}
            look = {"color": STYLES[kind]["color"], "size": 9, "ha": "right", "va": side}
            axes.annotate(WORDS[name][language], (0.98, level), textcoords="offset points", **look, **place)
    axes.set(xscale="log", xlim=(0.15, 600), xlabel=WORDS["minutes"][language])
    axes.set_title(WORDS[game][language], size=10.5, loc="left")
    axes.margins(y=0.13)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:.2f}" if mean[0] < 1 else ticker.EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    curves = json.loads((ROOT / "benchmarks" / "curves.json").read_text("utf-8"))
    for language, name in enumerate(("strength.png", "strength-zh.png")):
        fonts, _ = fonts_for("".join(words[language] for words in WORDS.values()))
        with matplotlib.rc_context({"font.family": fonts, "font.size": 10}):
            figure = Figure((11.4, 3.3), layout="constrained")
            for axes, (game, curve) in zip(figure.subplots(1, len(curves)), curves.items(), strict=True):
                panel(axes, game, curve, language)
            keys = [Line2D([], [], label=WORDS[kind][language], **style) for kind, style in STYLES.items()]
            figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
            figure.savefig(ROOT / "docs" / "images" / name, dpi=150)


if __name__ == "__main__":
    main()
