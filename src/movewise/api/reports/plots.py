"""Curves of strength, with a band over the seeds."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.figure import Figure

from movewise.api.reports.groups import Group
from movewise.core.arrays import Array

_CHINESE_FONTS = (
    *("Microsoft YaHei", "SimHei", "PingFang SC", "Heiti TC", "Arial Unicode MS"),
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Micro Hei"),
)
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c6d31")


def fonts() -> list[str]:
    """Matplotlib's own, and then those of this machine that have Chinese."""
    installed = font_manager.get_font_names()
    return ["DejaVu Sans", *[name for name in _CHINESE_FONTS if name in installed][:1]]


def labels(groups: Sequence[Group]) -> list[str]:
    """A name that no font here can draw gives way to its number, since it would show as empty boxes."""
    drawn = {
        code for name in fonts() for code in font_manager.get_font(font_manager.findfont(name)).get_charmap()
    }
    return [
        group.name if set(map(ord, group.name)) <= drawn else f"#{i}" for i, group in enumerate(groups, 1)
    ]


def curves(groups: Sequence[Group], along: str, metric: str) -> dict[str, bytes]:
    """The plot against "steps" or "minutes", by file type."""
    style: Any = {
        "font.family": fonts(),
        "text.parse_math": False,
        "svg.hashsalt": "movewise",
        "font.size": 10,
    }
    with matplotlib.rc_context(style):
        figure = Figure((7.2, 3.8), layout="constrained")
        axes, lines = figure.subplots(), []
        for i, group in enumerate(groups):
            x, mean, low, high = _band(group, along)
            colour, dashes = _COLOURS[i % len(_COLOURS)], "-" if i < len(_COLOURS) else "--"
            lines += axes.plot(x, mean, dashes, color=colour, marker="o" if len(x) < 3 else None)
            axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.set(
            xlabel="decisions played" if along == "steps" else "minutes of training",
            ylabel=metric,
            xlim=(0, None),
        )
        if along == "steps":
            axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        legend = figure.legend(lines, ["-"] * len(lines), loc="outside right upper", frameon=False)
        for text, label in zip(legend.get_texts(), labels(groups), strict=True):
            text.set_text(
                label if len(label) <= 28 else f"{label[:27]}…"
            )  # a legend drops labels that start with _
        files = {"png": io.BytesIO(), "svg": io.BytesIO()}
        for kind, file in files.items():
            figure.savefig(file, format=kind, dpi=160, metadata={"Date": None} if kind == "svg" else None)
    return {kind: file.getvalue() for kind, file in files.items()}


def _band(group: Group, along: str) -> tuple[Array, Array, Array, Array]:
    """The mean over seeds, and their lowest and highest. For one seed, the interval of each check."""
    rows = [
        np.array(
            [
                [
                    c["steps"] if along == "steps" else c["seconds"] / 60,
                    *(c["strength"][k] for k in ("mean", "low", "high")),
                ]
                for c in trial.checks
            ],
            float,
        ).T
        for trial in group.trials
        if trial.checks
    ]
    if len(rows) < 2:
        x, mean, low, high = rows[0] if rows else np.zeros((4, 0))
        return x, mean, low, high
    last = min(each[0, -1] for each in rows)
    x = np.unique(
        np.concatenate([each[0] for each in rows]).clip(min(last, max(each[0, 0] for each in rows)), last)
    )
    seeds = np.array([np.interp(x, each[0], each[1]) for each in rows])
    return x, seeds.mean(axis=0), seeds.min(axis=0), seeds.max(axis=0)
