"""One self-contained page, with its plots and sheets beside it as files."""

import base64
import html
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from movewise.api.evaluation import evaluate
from movewise.api.reports import formats, plots, sheets
from movewise.api.reports.groups import Group, Trial, run_groups, study_groups
from movewise.api.studies.design import FILE, stored_study
from movewise.core.display import conditions
from movewise.core.errors import UserError
from movewise.core.files import replacing
from movewise.core.machine import thread_count
from movewise.core.registry import GameSpec, find_game

_MARK = '<meta name="generator" content="Movewise report">'
_FORMATS = {"md": formats.as_markdown, "csv": formats.as_csv, "tex": formats.as_latex}
_STYLE = """
body { max-width: 980px; margin: 32px auto; padding: 0 18px; font: 15px/1.5 system-ui, sans-serif; }
h1 { color: #17594a; overflow-wrap: anywhere; } h2 { margin-top: 36px; font-size: 1.15rem; }
p { color: #565f5c; } img { width: 100%; max-width: 780px; } div { overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.88rem; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 16px 4px 0; border-bottom: 1px solid #e2ddd0; text-align: left; white-space: nowrap; }
th { border-bottom: 2px solid #17594a; }
"""


def report(
    runs: str | Path | Sequence[str | Path],
    *,
    out: str | Path | None = None,
    games: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """Write the report on one study, or on runs of one game, into `out` or the first's `report`."""
    paths = [Path(run) for run in ([runs] if isinstance(runs, str | Path) else runs)]
    study = next((stored_study(path) for path in paths if (path / FILE).exists()), None)
    if not paths or (study and len(paths) > 1):
        raise UserError("Name one study, or one or more runs.")
    if study and (games not in (None, study.games) or seed != 0):
        logging.getLogger("movewise").warning(
            f"--games and --seed have no effect on a study, which was measured on {study.games:,} games "
            "with seed 0. To measure on other games, name its runs: STUDY/VARIANT/seed-N ..."
        )
    threads = thread_count(threads)
    folder = paths[0] / "report" if out is None else Path(out)
    _check_ours(folder)
    every = study_groups(paths[0]) if study else run_groups(paths, games, seed, threads, on_progress)
    if not (groups := [group for group in every if group.trials]):
        raise UserError(f"No run of {paths[0]} has finished. Go on with it by the same `ablate` command.")
    first = groups[0].trials[0]
    spec = find_game(first.info.game)
    metric = spec.headline + (f" against {spec.baselines[-1]}" if spec.game.seats > 1 else "")
    shown = [sheets.against_baselines([*groups, *_baselines(spec, first, threads)]), sheets.training(groups)]
    if len(every) > 1:
        shown.insert(0, sheets.comparison(every, metric))
    files = {
        f"{sheet.name}.{kind}": write(sheet).encode() for sheet in shown for kind, write in _FORMATS.items()
    }
    for along in ("minutes", "steps"):
        files |= {
            f"curves-{along}.{kind}": data for kind, data in plots.curves(groups, along, metric).items()
        }
    title = (
        f"{spec.name}: {f'the study {study.name}' if study else ', '.join(group.name for group in groups)}"
    )
    files["index.html"] = _page(title, study.summary if study else "", groups, shown, files).encode(
        errors="replace"
    )
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in reversed(files.items()):  # the page first, which marks the folder as a report's
        with replacing(folder / name) as file:
            file.write(data)
    return {
        "report": (folder / "index.html").as_posix(),
        "files": sorted(files),
        "variants": sheets.differences(every),
    }


def _check_ours(folder: Path) -> None:
    page = folder / "index.html"
    ours = page.is_file() and _MARK.encode() in page.read_bytes()[:300]
    if folder.exists() and not ours and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} holds files that are not a report. Give --out a new or empty folder.")


def _baselines(spec: GameSpec, like: Trial, threads: int | None) -> list[Group]:
    """In a one-player game there is no opponent, so each baseline plays the same games."""
    same = {key: like.evaluation[key] for key in ("games", "seed", "rules")}
    return [
        Group(
            f"{name} (baseline)",
            [Trial(like.info, [], 0, 0, evaluate(spec.name, name, threads=threads, **same).to_json())],
        )
        for name in (spec.baselines if spec.game.seats == 1 else ())
    ]


def _page(
    title: str, summary: str, groups: list[Group], shown: list[sheets.Sheet], files: dict[str, bytes]
) -> str:
    def paragraph(text: str) -> str:
        return f"<p>{html.escape(text)}</p>" if text else ""

    def section(sheet: sheets.Sheet) -> str:
        return f"<h2>{html.escape(sheet.title)}</h2>\n<div>{formats.as_html(sheet)}</div>"

    renamed = [
        f"{label} is {g.name}"
        for g, label in zip(groups, plots.labels(groups), strict=True)
        if label != g.name
    ]
    encoded = {
        along: base64.b64encode(files[f"curves-{along}.png"]).decode() for along in ("minutes", "steps")
    }
    images = [
        f'<img alt="Strength by {x}" src="data:image/png;base64,{data}">' for x, data in encoded.items()
    ]
    parts = [
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8">{_MARK}',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{html.escape(title)}</title><style>{_STYLE}</style>\n<h1>{html.escape(title)}</h1>",
        paragraph(summary),
        paragraph(
            f"Each run's latest checkpoint played the same {conditions(groups[0].trials[0].evaluation)} "
            "With several seeds an interval is over the seeds, and with one it is over the games. "
            "A difference needs two seeds on each side, and has Welch's interval."
        ),
        *map(section, shown[:-1]),
        "<h2>Strength during training</h2>",
        paragraph(
            "These checks use other games than the tables. A band spans the lowest to the highest seed; "
            "for a single seed it is the check's 95% interval."
        ),
        paragraph(
            f"No font on this machine draws some names. In the plots, {'; '.join(renamed)}."
            if renamed
            else ""
        ),
        *images,
        section(shown[-1]),
    ]
    return "\n".join(parts) + "\n</html>\n"
