"""A sheet of figures, as HTML, Markdown, CSV and LaTeX. In each, a user's text stays text."""

import csv
import html
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

from movewise.api.reports.words import Text, say, spoken
from movewise.arena.intervals import Estimate
from movewise.core.display import cell, estimate
from movewise.core.messages import Language, Message

Cell = Text | int | float | Estimate | None

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"} | {
    c: f"\\{c}" for c in "&%$#_{}"
}


@dataclass(frozen=True)
class Sheet:
    name: str  # of its files
    headers: Sequence[Text]
    rows: Sequence[Sequence[Cell]]


def _texts(sheet: Sheet, language: Language) -> list[list[str]]:
    def text(value: Cell) -> str:
        if isinstance(value, Estimate):
            return estimate(value.to_json()).replace("to", "至" if language == "zh" else "to")
        if isinstance(value, Text):
            return " ".join(spoken(value, language).split())
        return f"{value:,}" if type(value) is int else cell(value)

    return [[text(value) for value in row] for row in (sheet.headers, *sheet.rows)]


def as_html(sheet: Sheet, language: Language = "en") -> str:
    head, *body = ([html.escape(text) for text in row] for row in _texts(sheet, language))
    rows = ["<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>" for row in body]
    return (
        "<table><tr>"
        + "".join(f"<th>{text}</th>" for text in head)
        + "</tr>\n"
        + "\n".join(rows)
        + "</table>"
    )


def as_markdown(sheet: Sheet, language: Language = "en") -> str:
    special = re.compile(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)")
    head, *body = ([special.sub(r"\\\g<0>", text) for text in row] for row in _texts(sheet, language))
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *body))


def as_latex(sheet: Sheet, language: Language = "en") -> str:
    head, *body = (
        " & ".join(text.translate(str.maketrans(_LATEX)) for text in row) + r" \\"
        for row in _texts(sheet, language)
    )
    lines = [
        f"\\begin{{tabular}}{{{'l' * len(sheet.headers)}}}",
        r"\toprule",
        head,
        r"\midrule",
        *body,
        r"\bottomrule",
    ]
    return "\n".join([r"% Needs \usepackage{booktabs}, and for Chinese ctex.", *lines, r"\end{tabular}", ""])


def as_csv(sheet: Sheet, language: Language = "en") -> str:
    """With a byte order mark, for Excel. An estimate takes three columns."""

    def inert(value: Cell) -> Cell:
        value = value.text(language) if isinstance(value, Message) else value
        formula = (
            isinstance(value, str)
            and re.match(r"\s*[=+\-@＝＋－＠]", value)
            and not re.fullmatch(r"-[\d.]+", value)
        )
        return f"'{value}" if formula else value

    wide = [any(isinstance(row[i], Estimate) for row in sheet.rows) for i in range(len(sheet.headers))]
    writer = csv.writer(text := io.StringIO())
    writer.writerow(
        inert(header)
        for name, three in zip(sheet.headers, wide, strict=True)
        for header in (name, say("low", what=name), say("high", what=name))[: 1 + 2 * three]
    )
    for row in sheet.rows:
        writer.writerow(
            part
            for v, three in zip(row, wide, strict=True)
            for part in (
                (v.mean, v.low, v.high) if isinstance(v, Estimate) else (inert(v), *[None] * 2 * three)
            )
        )
    return "\ufeff" + text.getvalue()
