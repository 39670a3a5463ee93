"""Figures as PNG, SVG and PDF: curves with bands, and results with intervals."""

import io
import logging
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from movewise.api.reports.fonts import fonts_for
from movewise.api.reports.words import Text, say, spoken
from movewise.arena.intervals import Estimate
from movewise.core.arrays import Array
from movewise.core.messages import Language

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333", "#8c6d31")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))  # so that a figure can be printed in grey
_UNDATED = {"png": None, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_LONGEST_LABEL = 36


@dataclass(frozen=True)
class Curve:
    label: Text
    x: Array
    mean: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Point:
    label: Text
    estimate: Estimate
    seeds: Sequence[float] = ()


@dataclass(frozen=True)
class Plot:
    name: str  # of its files
    measure: Text
    items: Sequence[Curve | Point]
    along: str = ""  # for curves: "steps", "games" or "minutes"


class Painter:
    """Draws a report's plots alike. What no font here can draw would show as boxes, so it is replaced."""

    def __init__(self, plots: Sequence[Plot], language: Language, title: str | None) -> None:
        if language == "zh" and fonts_for(say("along_minutes").text("zh"))[1]:
            logging.getLogger("movewise").warning(
                "No font on this machine has Chinese, so the figures are in English. "
                "Install one, such as Noto Sans CJK, and run the command again."
            )
            language = "en"
        self.language = language
        names = [spoken(item.label, language) for plot in plots for item in plot.items]
        words = [spoken(plot.measure, language) for plot in plots]
        words += [say(f"along_{plot.along}").text(language) for plot in plots if plot.along]
        title = " ".join((title or "").split())
        self.fonts, missing = fonts_for("".join([*names, *words, title]))
        self.title = "" if missing & set(title) else title
        self._unknown = dict.fromkeys(map(ord, missing), "?")
        #: The numbers that stand for the names that cannot be drawn.
        self.renamed = {
            name: f"#{i}" for i, name in enumerate(dict.fromkeys(names), 1) if missing & set(name)
        }

    def files(self, plot: Plot) -> dict[str, bytes]:
        style: Any = {
            "font.family": self.fonts,
            "font.size": 10,
            "text.parse_math": False,
            "svg.hashsalt": "movewise",
            # Publishers ask for TrueType, but Matplotlib cannot embed every Chinese font in that form.
            "pdf.fonttype": 42 if len(self.fonts) == 1 else 3,
        }
        with matplotlib.rc_context(style):
            height = 3.8 if plot.along else 0.9 + 0.3 * bool(self.title) + 0.38 * len(plot.items)
            figure = Figure((7.2, height), layout="constrained")
            axes = figure.subplots()
            axes.spines[["top", "right"]].set_visible(False)
            (self._curves if plot.along else self._points)(axes, plot)
            if self.title:
                figure.suptitle(textwrap.fill(self.title, 76 if self.title.isascii() else 40))
            files = {}
            for kind, metadata in _UNDATED.items():
                figure.savefig(file := io.BytesIO(), format=kind, dpi=160, metadata=metadata)
                figure.set_layout_engine("none")  # one layout serves all three
                files[f"{plot.name}.{kind}"] = file.getvalue()
        return files

    def _curves(self, axes: Axes, plot: Plot) -> None:
        lines: list[Artist] = []
        for i, curve in enumerate(plot.items):
            assert isinstance(curve, Curve)
            colour, marker = _COLOURS[i % len(_COLOURS)], "o" if len(curve.x) < 3 else None
            lines += axes.plot(
                curve.x, curve.mean, linestyle=_DASHES[i % len(_DASHES)], color=colour, marker=marker
            )
            axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.15, linewidth=0)
        axes.set(
            xlabel=self._text(say(f"along_{plot.along}")), ylabel=self._text(plot.measure), xlim=(0, None)
        )
        if plot.along != "minutes":
            axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
        axes.grid(axis="y", alpha=0.25)
        legend = axes.legend(
            lines, ["-"] * len(lines), loc="upper left", bbox_to_anchor=(1, 1), frameon=False
        )
        for text, curve in zip(legend.get_texts(), plot.items, strict=True):
            text.set_text(self._label(curve.label))  # afterwards: a legend drops labels that start with _

    def _points(self, axes: Axes, plot: Plot) -> None:
        for i, point in enumerate(plot.items):
            assert isinstance(point, Point)
            colour, estimate = _COLOURS[i % len(_COLOURS)], point.estimate
            if estimate.low is not None and estimate.high is not None:
                axes.plot([estimate.low, estimate.high], [i, i], "|-", color=colour)
            if estimate.mean is not None:
                axes.plot(estimate.mean, i, "o", color=colour)
            axes.plot(point.seeds, [i + 0.25] * len(point.seeds), ".", color=colour, alpha=0.5)
        axes.set_yticks(range(len(plot.items)), [self._label(point.label) for point in plot.items])
        axes.set(xlabel=self._text(plot.measure), ylim=(len(plot.items) - 0.4, -0.6))
        axes.grid(axis="x", alpha=0.25)

    def _text(self, text: Text) -> str:
        return spoken(text, self.language).translate(self._unknown)

    def _label(self, text: Text) -> str:
        """A long name loses its middle, since paths differ at their ends."""
        name, half = spoken(text, self.language), _LONGEST_LABEL // 2
        name = self.renamed.get(name, name)
        return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"
