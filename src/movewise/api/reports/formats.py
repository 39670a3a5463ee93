"""A sheet as HTML, Markdown, CSV and LaTeX. In each, a user's text stays text."""

import csv
import html
import io
import re

from movewise.api.reports.sheets import Cell, Sheet
from movewise.arena.intervals import Estimate
from movewise.core.display import cell, estimate

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"} | {
    c: f"\\{c}" for c in "&%$#_{}"
}


def _texts(sheet: Sheet) -> list[list[str]]:
    def text(value: Cell) -> str:
        shown = (
            estimate(value.to_json())
            if isinstance(value, Estimate)
            else f"{value:,}"
            if type(value) is int
            else cell(value)
        )
        return " ".join(shown.split())

    return [[text(name) for name in sheet.headers], *([text(value) for value in row] for row in sheet.rows)]


def as_html(sheet: Sheet) -> str:
    head, *body = ([html.escape(text) for text in row] for row in _texts(sheet))
    rows = ["<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>" for row in body]
    return (
        "<table><tr>"
        + "".join(f"<th>{text}</th>" for text in head)
        + "</tr>\n"
        + "\n".join(rows)
        + "</table>"
    )


def as_markdown(sheet: Sheet) -> str:
    special = re.compile(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)")
    head, *body = ([special.sub(r"\\\g<0>", text) for text in row] for row in _texts(sheet))
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *body))


def as_latex(sheet: Sheet) -> str:
    head, *body = (
        " & ".join(text.translate(str.maketrans(_LATEX)) for text in row) + r" \\" for row in _texts(sheet)
    )
    lines = [
        f"\\begin{{tabular}}{{{'l' * len(sheet.headers)}}}",
        r"\toprule",
        head,
        r"\midrule",
        *body,
        r"\bottomrule",
    ]
    return "\n".join(
        [r"% Needs \usepackage{booktabs}, and for Chinese names ctex.", *lines, r"\end{tabular}", ""]
    )


def as_csv(sheet: Sheet) -> str:
    """With a byte order mark, for Excel. An estimate takes three columns."""

    def inert(value: Cell) -> Cell:
        formula = (
            isinstance(value, str)
            and re.match(r"\s*[=+\-@＝＋－＠]", value)
            and not re.fullmatch(r"-[\d.]+", value)
        )
        return f"'{value}" if formula else value

    wide = [any(isinstance(row[i], Estimate) for row in sheet.rows) for i in range(len(sheet.headers))]
    writer = csv.writer(text := io.StringIO())
    writer.writerow(
        inert(name + end)
        for name, three in zip(sheet.headers, wide, strict=True)
        for end in ("", " low", " high")[: 1 + 2 * three]
    )
    for row in sheet.rows:
        writer.writerow(
            part
            for v in row
            for part in ((v.mean, v.low, v.high) if isinstance(v, Estimate) else (inert(v),))
        )
    return "\ufeff" + text.getvalue()
