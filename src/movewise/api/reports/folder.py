"""A report's folder: one page that needs no other file, with its plots and sheets beside it as files."""

import base64
import html
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from movewise.api.reports import formats
from movewise.api.reports.plots import Painter, Plot
from movewise.api.reports.words import Text, say, spoken
from movewise.core.errors import UserError
from movewise.core.files import replacing
from movewise.core.messages import Language, Phrase

_MARK = '<meta name="generator" content="Movewise report">'
_FORMATS = {"md": formats.as_markdown, "csv": formats.as_csv, "tex": formats.as_latex}
_STYLE = """
body { max-width: 980px; margin: 32px auto; padding: 0 18px; font: 15px/1.5 system-ui, sans-serif; }
h1 { color: #17594a; overflow-wrap: anywhere; } h2 { margin-top: 36px; font-size: 1.15rem; }
p { color: #565f5c; } img { width: 100%; max-width: 780px; margin-top: 16px; } div { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.88rem; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 16px 4px 0; border-bottom: 1px solid #e2ddd0; text-align: left; white-space: nowrap; }
th { border-bottom: 2px solid #17594a; }
"""
_NOT_A_REPORT = Phrase(
    "not_a_report",
    "{folder} holds files that are not a report. Give --out a new or empty folder.",
    "{folder} 里有不属于报告的文件。请给 --out 指定一个新的或空的文件夹。",
)


@dataclass(frozen=True)
class Section:
    heading: Text
    note: Text = ""
    sheet: formats.Sheet | None = None
    plots: Sequence[Plot] = ()
    only_files: Sequence[Plot] = ()  # plots that are left off the page


@dataclass(frozen=True)
class Folder:
    """Where a report goes. It is checked as it is made, so before any game is played."""

    path: Path
    language: Language
    title: str | None  # the user's own, for the page and the plots

    def __post_init__(self) -> None:
        page = self.path / "index.html"
        ours = page.is_file() and _MARK.encode() in page.read_bytes()[:300]
        if self.path.exists() and not ours and (not self.path.is_dir() or any(self.path.iterdir())):
            raise UserError(_NOT_A_REPORT(folder=str(self.path)))

    def write(self, usual_title: Text, notes: Sequence[Text], sections: Sequence[Section]) -> dict[str, Any]:
        """Gives the page's path as `report`, and the names of all `files`."""
        plots = [plot for section in sections for plot in (*section.plots, *section.only_files)]
        painter = Painter(plots, self.language, self.title)
        files = {name: data for plot in plots for name, data in painter.files(plot).items()}
        for sheet in filter(None, (section.sheet for section in sections)):
            for kind, write in _FORMATS.items():
                files[f"{sheet.name}.{kind}"] = write(sheet, self.language).encode(errors="replace")
        if key := "; ".join(f"{number} = {name}" for name, number in painter.renamed.items()):
            notes = [*notes, say("renamed", names=key)]
        page = self._page(self.title or usual_title, notes, sections, files)
        files["index.html"] = page.encode(errors="replace")
        self.path.mkdir(parents=True, exist_ok=True)
        for name, data in reversed(files.items()):  # the page first, which marks the folder as a report's
            with replacing(self.path / name) as file:
                file.write(data)
        return {"report": (self.path / "index.html").as_posix(), "files": sorted(files)}

    def _page(
        self, title: Text, notes: Sequence[Text], sections: Sequence[Section], files: dict[str, bytes]
    ) -> str:
        def tag(name: str, text: Text) -> str:
            return f"<{name}>{html.escape(spoken(text, self.language))}</{name}>" if text else ""

        def image(plot: Plot) -> str:
            data, about = base64.b64encode(files[f"{plot.name}.png"]), spoken(plot.measure, self.language)
            return f'<img alt="{html.escape(about)}" src="data:image/png;base64,{data.decode()}">'

        parts = [
            f'<!doctype html>\n<html lang="{"zh-CN" if self.language == "zh" else "en"}">',
            f'<meta charset="utf-8">{_MARK}',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"{tag('title', title)}<style>{_STYLE}</style>",
            tag("h1", title),
            *(tag("p", note) for note in notes),
        ]
        for section in sections:
            table = f"<div>{formats.as_html(section.sheet, self.language)}</div>" if section.sheet else ""
            parts += [tag("h2", section.heading), tag("p", section.note), table, *map(image, section.plots)]
        return "\n".join(filter(None, parts)) + "\n</html>\n"
