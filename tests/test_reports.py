"""What a report computes from logs and seeds, and how it writes it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from helpers import cli_here, refusal
from matplotlib import font_manager
from scipy import stats

from movewise.api.reports import curves, fonts, formats, seeds, sheets
from movewise.api.reports.groups import Group, Trial
from movewise.api.reports.plots import Painter, Plot, Point
from movewise.arena.intervals import Estimate

STUDY = Path(__file__).parent / "data" / "study-1"


def group(name, *runs, opponent="rule"):
    """Each run is its checks' strengths, which come every 100 steps, 10 games and 30 seconds."""
    trials = []
    for means in runs:
        rows = [
            {"steps": 100 * n, "games": 10 * n, "seconds": 30 * n, "strength": {"mean": mean}, "a/b": -mean}
            for n, mean in enumerate(means, 1)
        ]
        trials.append(Trial(Path(), None, rows, rows, opponent, {}, {}))
    return Group(name, trials)


def test_a_difference_has_welchs_interval():
    one, other = [1.0, 2.0, 3.0], [5.0, 6.0, 7.0]
    wanted = stats.ttest_ind(one, other, equal_var=False).confidence_interval()
    assert (seeds.welch(one, other).low, seeds.welch(one, other).high) == pytest.approx(wanted, abs=1e-3)
    assert seeds.welch(one, other[:1]).low is None


@pytest.mark.parametrize(("gap", "spread"), [(3, 1), (1, 1), (0.5, 1), (2, 3), (0.2, 0.1)])
def test_the_seeds_needed_tell_the_difference_four_times_in_five(gap, spread):
    needed, rng = seeds.seeds_needed([gap - 1, gap, gap + 1], [-spread, 0, spread]), np.random.default_rng(0)

    def power(count):
        sides = rng.normal(gap, 1, (4000, count)), rng.normal(0, spread, (4000, count))
        return (stats.ttest_ind(*sides, axis=1, equal_var=False).pvalue < 0.05).mean()

    assert power(needed) > 0.78
    assert power(needed - 2) < 0.82


def test_no_number_of_seeds_is_given_without_a_difference_or_a_spread():
    assert seeds.seeds_needed([1, 3], [0, 4]) is seeds.seeds_needed([1], [2, 3]) is None
    assert seeds.seeds_needed([1, 1], [2, 2]) == 2


def test_the_training_to_reach_a_strength_counts_only_if_every_seed_got_there():
    groups = [group("a", [0.2, 0.6, 0.4], [0.1, 0.3, 0.4, 0.5]), group("b", [0.7], [0.2, 0.476])]
    first, second = curves.reached(groups, [0.5])
    assert [first[along]["mean"] for along in ("steps", "games", "minutes")] == [300, 30, 1.5]
    assert (second["reached"], second["seeds"], second["games"]["mean"]) == (1, 2, None)
    assert [(row["strength"], row["reached"]) for row in curves.reached(groups, [])] == [(0.47, 2)] * 2


def test_a_curve_is_the_mean_of_the_seeds_and_names_its_opponent():
    groups = [group("a", [0.2, 0.6], [0.4, 0.8]), group("b", [0.1], opponent="net-1")]
    by_games = curves.strength_plots(groups, "win")[1]
    first, second = by_games.items
    np.testing.assert_allclose([first.x, first.mean, first.low], [[10, 20], [0.3, 0.7], [0.2, 0.6]])
    assert (str(by_games.measure), str(second.label)) == ("win", "b against net-1")
    assert str(curves.strength_plots(groups[1:], "win")[0].measure) == "win against net-1"
    logged = curves.logged_plots(groups, *curves.logged_figures(groups, ["all", "A/B"]))[0]
    assert (logged.name, logged.items[0].mean.tolist()) == ("a_b-steps", pytest.approx([-0.3, -0.7]))


def test_seeds_that_an_older_release_measured_may_lack_a_metric():
    figure = {"mean": 1.0, "low": 0.0, "high": 2.0}
    old, new = ({"results": [{"opponent": None, "metrics": dict.fromkeys(x, figure)}]} for x in ("a", "ab"))
    sheet = sheets.every_metric([("x", [old, new]), ("y", [old])], [None])
    assert [row[2] for row in sheet.rows] == [Estimate(**figure), Estimate(None, None, None)]


def test_a_report_in_chinese_has_its_title_and_the_figures_asked_for(tmp_path):
    study = shutil.copytree(STUDY, tmp_path / "study")
    assert "Did you mean 'situation'" in refusal("report", study, "--metric", "situaton")
    assert "Choose from: en, zh" in refusal("report", study, "--lang", "fr")
    assert "cannot be nan" in refusal("report", study, "--reach", "nan")
    assert not (study / "report").exists()
    flags = "--lang", "zh-CN", "--title", "<迹> $x$", "--metric", "situation", "--reach", 1, "--json"
    written = json.loads(cli_here("report", study, *flags).stdout)
    page = Path(written["report"]).read_text("utf-8")
    assert all(
        words in page for words in ('lang="zh-CN"', "<h1>&lt;迹&gt; $x$</h1>", "所需种子数", "无法区分")
    )
    assert "得分" in (study / "report" / "differences.tex").read_text("utf-8")
    assert (study / "report" / "situation-games.pdf").read_bytes().startswith(b"%PDF")
    assert [row["reached"] for row in written["reach"]] == [1, 1]


def test_a_name_stays_text_in_every_format():
    sheet = formats.Sheet("t", ["name", "n"], [["=1+1 | <b> & 100%_\\x", -2]])
    assert formats.as_csv(sheet).splitlines()[1] == "'=1+1 | <b> & 100%_\\x,-2"
    assert r"=1+1 \| \<b\> \& 100%\_\\x" in formats.as_markdown(sheet)
    assert r"\textbar{} \textless{}b\textgreater{} \& 100\%\_\textbackslash{}x & -2" in formats.as_latex(
        sheet
    )
    assert "&lt;b&gt; &amp;" in formats.as_html(sheet)


@pytest.fixture
def only_fonts(tmp_path, monkeypatch):
    """A machine with Matplotlib's own fonts, and perhaps one of an unknown name that it has not listed."""
    own = [entry for entry in font_manager.fontManager.ttflist if "mpl-data" in entry.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: list(map(str, tmp_path.glob("*.ttf"))))

    def install(characters):
        names, builder = [".notdef", *(f"g{ord(each)}" for each in characters)], FontBuilder(1000)
        builder.setupGlyphOrder(names)
        builder.setupCharacterMap(dict(zip(map(ord, characters), names[1:], strict=True)))
        builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
        builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
        builder.setupHorizontalHeader()
        builder.setupNameTable({"familyName": "Unheard Of", "styleName": "Regular"})
        builder.setupOS2(usWeightClass=400)
        builder.setupPost()
        builder.save(tmp_path / "font.ttf")

    def forget():
        fonts.fonts_for.cache_clear()
        fonts._installed.cache_clear()

    forget()
    yield install
    forget()


PLOT = Plot("p", "win", [Point(name, Estimate(1, 0, 2)) for name in ("plain", "基线")])


def test_a_font_is_found_by_its_characters(only_fonts):
    only_fonts("基线")
    painter = Painter([PLOT], "en", None)
    assert (painter.fonts, painter.renamed) == (["DejaVu Sans", "Unheard Of"], {})


@pytest.mark.filterwarnings("error:Glyph")
def test_without_a_chinese_font_a_plot_numbers_the_name_and_speaks_english(only_fonts, caplog):
    painter = Painter([PLOT], "zh", "标题")
    assert (painter.renamed, painter.language) == ({"基线": "#2"}, "en")
    assert "No font on this machine has Chinese" in caplog.text
    assert b"#2" in painter.files(PLOT)["p.svg"]
