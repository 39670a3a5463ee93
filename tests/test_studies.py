"""Studies and reports."""

import csv
import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, TINY, cli_here, refusal, train_tiny

import movewise
from movewise.api.reports.groups import study_groups
from movewise.api.reports.sheets import differences
from movewise.api.studies import job, runner
from movewise.api.studies.checks import try_variants
from movewise.api.studies.defaults import with_all_settings
from movewise.api.studies.design import as_begun, load_plugins_of, read_study
from movewise.core.registry import find_game
from movewise.learn.run import Run, write_stored

TINY_LINES = "\n".join(f"{key} = {value}" for key, value in TINY.items())
STUDY = """# 消融
steps = 60000
seeds = 2
games = 20
[settings]
tuples = "5x4"
[variants."基线"]
[variants.frozen]
learning_rate = 1e-9
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Its first try has a variant that cannot write its run."""
    folder = tmp_path_factory.mktemp("study")
    (folder / "mine.toml").write_bytes(STUDY.replace("\n", "\r\n").encode("gbk"))
    command = ["ablate", "2048", "--study", folder / "mine.toml", "--out", folder / "out", "--json"]
    cli_here(*command, "--seeds", 1)
    (folder / "out" / "frozen" / "seed-1").write_text("in the way", "utf-8")
    return folder / "out", command, cli_here(*command)


def test_a_run_that_fails_loses_no_other_and_the_study_goes_on_from_there(study):
    root, command, first = study
    answer = json.loads(first.stdout)
    assert (first.returncode, [variant["seeds"] for variant in answer["variants"]]) == (1, [2, 1])
    assert [(failure["variant"], failure["seed"]) for failure in answer["failures"]] == [("frozen", 1)]
    assert re.search(r"2 runs to do .*: about [\d.]+ minutes", first.stderr)
    kept = (root / "基线" / "seed-0" / "checkpoint.json").read_bytes()
    (root / "frozen" / "seed-1").unlink()
    again = cli_here(*command)
    assert (again.returncode, "1 runs to do" in again.stderr) == (0, True)
    assert json.loads(again.stdout)["variants"][1]["difference"]["mean"] < 0
    assert (root / "基线" / "seed-0" / "checkpoint.json").read_bytes() == kept
    assert "other settings" in refusal(*command, "--steps", 5)


def test_a_studys_report_is_one_page_with_its_files_beside_it(study, tmp_path, caplog):
    written = movewise.report(study[0], out=tmp_path, games=7)
    assert "no effect on a study, which was measured on 20 games" in caplog.text
    page = Path(written["report"]).read_text("utf-8")
    names = {
        f"{sheet}.{kind}"
        for sheet in ("differences", "baselines", "reach", "settings")
        for kind in ("md", "csv", "tex")
    }
    plots = "curves-steps", "curves-games", "curves-minutes", "results"
    names |= {f"{plot}.{kind}" for plot in plots for kind in ("png", "svg", "pdf")}
    assert {file.name for file in tmp_path.iterdir()} == {*names, "index.html"}
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}
    assert all(words in page for words in ("基线", "expectimax (baseline)", "set learning_rate", "numba"))
    with (tmp_path / "differences.csv").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    results = [json.loads(file.read_text("utf-8")) for file in study[0].glob("基线/*/result.json")]
    assert float(first["score"]) == pytest.approx(
        np.mean([r["results"][0]["metrics"]["score"]["mean"] for r in results])
    )


@pytest.mark.parametrize("content", ["", "{}", '{"results": []}'])
def test_a_report_leaves_out_a_damaged_result_and_names_it(study, tmp_path, caplog, content):
    root = shutil.copytree(study[0], tmp_path / "copy")
    (file := root / "基线" / "seed-0" / "result.json").write_text(content, "utf-8")
    assert [trial.info.seed for trial in study_groups(root)[0].trials] == [1]
    assert f"{file} is damaged" in caplog.text


def test_a_damaged_result_is_measured_again_and_a_childs_error_is_whole(study, tmp_path, monkeypatch):
    root = shutil.copytree(study[0], tmp_path / "副本")
    file = root / "基线" / "seed-0" / "result.json"
    results = json.loads(file.read_text("utf-8"))["results"]
    file.write_bytes(b"")
    shutil.rmtree(root / "基线" / "seed-1")
    (root / "基线" / "seed-1").write_text("in the way", "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "gbk")
    monkeypatch.setattr(runner, "free_memory", lambda: 10**9)
    monkeypatch.setattr(runner, "training_speed", lambda *_, **__: 1e6)
    done = cli_here(*study[1], "--out", root, "--workers", 2)
    assert f"{file} is damaged" in done.stderr
    assert json.loads(file.read_text("utf-8"))["results"] == results
    assert re.search(r"0.6 GB of memory, and 1.0 GB is free.*, 1 at a time", done.stderr, re.DOTALL)
    assert str(root / "基线" / "seed-1") in json.loads(done.stdout)["failures"][0]["error"]


def test_a_killed_study_leaves_no_worker_behind(tmp_path):
    (tmp_path / "s.toml").write_text(
        "minutes = 9\n[settings]\ntuples = '5x4'\n[variants.a]\n[variants.b]", "utf-8"
    )
    command = [*COMMAND, "ablate", "2048", "--study", "s.toml", "--out", "out", "--threads", "1"]
    with subprocess.Popen(command, cwd=tmp_path) as study:
        run = Run(tmp_path / "out" / "a" / "seed-0")
        while not run.metrics():
            assert study.poll() is None
            time.sleep(0.05)
        study.kill()
    for _ in range(600):
        time.sleep(0.1 * run.is_live())
    assert not run.is_live()


def test_new_runs_of_a_study_take_the_defaults_of_its_earlier_runs(tmp_path):
    (file := tmp_path / "a.toml").write_text(
        "steps = 1000\n[variants.a]\nclip = 0.3\n[variants.b]\n", "utf-8"
    )
    spec = find_game("doudizhu")
    design = read_study(spec, file, {}, 0)

    def settings():
        stages = with_all_settings(spec, design, tmp_path).variants
        return [[stages[name][0].settings[key] for key in ("gate", "entropy", "clip")] for name in "ab"]

    assert settings() == [[True, 0.06, 0.3], [True, 0.06, 0.2]]
    shutil.copytree(Path(__file__).parent / "doudizhu" / "data" / "run-1", tmp_path / "a" / "seed-1")
    entropy = Run(tmp_path / "a" / "seed-1").info().settings["entropy"]
    assert entropy != 0.06 and settings() == [[False, entropy, 0.3], [False, entropy, 0.2]]


def test_a_default_that_follows_from_one_variants_setting_reaches_no_other(tmp_path):
    spec = find_game("tetris")
    design = read_study(spec, "dqn", {}, 0)

    def networks():
        stages = with_all_settings(spec, design, tmp_path).variants
        return [stages[name][0].settings["network"] for name in ("default", "keys")]

    for name in ("keys", "default"):
        settings = {**design.variants[name][0].settings, "games": 4, "width": 8, "check_games": 2}
        out = tmp_path / design.folder(name, 0)
        movewise.train("tetris", recipe="dqn", settings=settings, steps=8, out=out, threads=1)
        assert networks() == ["skyline", "mlp"]


def test_a_bundled_study_goes_on_as_it_began_after_an_upgrade(tmp_path):
    spec = find_game("guandan")
    (tmp_path / "two-stage.toml").write_text(
        "recipe = 'two-stage'\nsteps = 99\n[variants.flat]\nstages = 1\n[variants.whole]", "utf-8"
    )
    old, new = (read_study(spec, study, {}, 0) for study in (tmp_path / "two-stage.toml", "two-stage"))
    write_stored(tmp_path / "study.json", old)
    assert as_begun(new, tmp_path, {}) == old != new
    assert as_begun(new, tmp_path, {"seeds": 4}).seeds == [0, 1, 2, 3]
    assert "other settings" in refusal("ablate", "guandan", "--out", tmp_path, "--minutes", 1)


def test_a_study_is_decided_against_the_opponent_of_its_checks(tmp_path):
    text = f"steps = 128\nseeds = 1\ngames = 4\n[settings]\ncheck_against = 'net-1'\n{TINY_LINES}"
    (tmp_path / "s.toml").write_text(f"{text}\n[variants.a]\n[variants.b]", "utf-8")
    design = read_study(find_game("doudizhu"), tmp_path / "s.toml", {}, 0)
    write_stored(tmp_path / "study.json", design)
    job._work(job.Job(study=design, variant="a", seed=0), tmp_path)
    assert differences(study_groups(tmp_path))[0]["opponent"] == "net-1"


def test_a_study_of_format_1_still_reports(tmp_path):
    written = movewise.report(Path(__file__).parent / "data" / "study-1", out=tmp_path)
    assert [variant["name"] for variant in written["variants"]] == ["plain", "no-trace"]


def test_runs_that_differ_only_by_seed_are_one_curve_and_roles_are_shown(tmp_path):
    runs = [
        train_tiny(out=tmp_path / f"<b>{seed}" if tmp_path.anchor == "/" else None, seed=seed).run
        for seed in (1, 2)
    ]
    runs.append(train_tiny(out=tmp_path / "_wide $x$", settings={"width": 16}).run)
    written = movewise.report(runs, games=10, vs="smallest")
    page = Path(written["report"]).read_text("utf-8")
    assert [variant["seeds"] for variant in written["variants"]] == [2, 1]
    alone = movewise.evaluate("doudizhu", runs[2], vs="smallest", games=10).results[0].metrics["win"]
    assert written["variants"][1]["result"] == alone.to_json()
    assert ("win_landlord" in page, "<b>" in page) == (True, False)
    assert "not a report" in refusal("report", runs[0], "--out", runs[1])


def test_a_variant_can_start_from_another_recipe_within_its_budget(tmp_path):
    text = 'recipe = "dqn"\nsteps = 4096\nseeds = 1\ngames = 2\n[variants.a]\n'
    text += '[variants.b]\npretrain = {recipe = "imitate", share = 0.75}'
    (tmp_path / "s.toml").write_text(text, "utf-8")
    root = Path(movewise.ablate("tetris", tmp_path / "s.toml", out=tmp_path / "out")["study"])
    first, second = (Run(root / "b" / name) for name in ("seed-0-pretrain", "seed-0"))
    assert Path(second.info().init) == first.path
    assert [run.info().budget.amount for run in (first, second)] == [3072, 1024]
    anchors = [run.info().settings["anchor"] for run in (Run(root / "a" / "seed-0"), second)]
    assert anchors == [0, 10]  # only the run after an imitation is held near its start


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[variants.a]", "two or more"),
        ("minuts = 1\n[variants.a]\n[variants.b]", "Did you mean 'minutes'"),
        ("[variants.a]\n[variants.b]\ntupels = 1", "variant 'b' .*Did you mean 'tuples'"),
        ('[variants.a]\n[variants."../b"]', "cannot name a folder"),
        ('game = "tetris"', "study of tetris"),
        ("[variants", "not valid TOML"),
    ],
)
def test_a_wrong_study_is_refused_before_anything_is_made(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text, "utf-8")
    assert re.search(
        message, refusal("ablate", "2048", "--study", tmp_path / "s.toml", "--out", tmp_path / "out")
    )
    assert not (tmp_path / "out").exists()


def test_a_study_trains_only_the_variants_asked_for_and_takes_more_later(tmp_path):
    (tmp_path / "s.toml").write_text(STUDY + "[variants.plain]\ntrace = 0\n", "utf-8")
    command = ["ablate", "2048", "--study", tmp_path / "s.toml", "--out", tmp_path / "out", "--seeds", 1]

    def trained(variant):
        answer = json.loads(cli_here(*command, "--variant", variant, "--json").stdout)
        return [each["name"] for each in answer["variants"]]

    assert "frozen" in refusal(*command, "--variant", "frozn")
    assert trained("plain") == ["基线", "plain"]
    assert trained("frozen") == ["基线", "frozen", "plain"]


def test_the_bundled_studies_are_sound():
    found = [
        (game["name"], study["name"]) for game in movewise.catalog()["games"] for study in game["studies"]
    ]
    assert {("tetris", "dqn"), ("guandan", "two-stage")} <= set(found)
    assert all(len(read_study(find_game(game), name, {}, 0).seeds) == 5 for game, name in found)


@pytest.mark.parametrize("name", ["learner", "long_runs"])
def test_every_variant_of_the_methods_studies_trains(name):
    file = Path(__file__).parents[1] / "benchmarks" / f"{name}.toml"
    load_plugins_of(file)
    spec = find_game("doudizhu")  # with the plugins' recipes
    study = read_study(spec, file, {}, 0)
    assert len(study.variants) == file.read_text("utf-8").count("[variants.")
    try_variants(spec, study, study.variants, here=False)
