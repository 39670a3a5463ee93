"""Runs, models and records as the first release stored them. Never write the files in data/ again."""

import dataclasses
import json
import re
import shutil

import pytest
import released
from released import DATA, RELEASE, stored

import movewise
from movewise.api.agents import model_of
from movewise.core.model import save_model
from movewise.core.registry import find_game

ADVICE = json.loads((DATA / "advice.json").read_text("utf-8"))
POSITIONS, SCORES, INPUTS = stored("positions.json"), stored("scores.json"), stored("inputs.json")
RUNS = [DATA / "study-1/plain/seed-0", DATA / "evolve-1", *sorted((RELEASE / "runs").iterdir())]
# Today's name for an agent of the release whose own name has gone to a newer one.
RENAMED = {"doudizhu net": "net-1", "guandan net": "net-1", "2048 best": "ntuple:depth=3"}
# Tetris's `best` was one of these two on each board. Its own scores now have one scale.
TETRIS_BEST = ("net:depth=1,beam=3,danger=4", "dt10:depth=1,beam=3,danger=4")


def with_net_1(game):
    """Today's `best`, searching with the release's network."""
    options = find_game(game).agents["best"].options
    return "net-1:" + ",".join(f"{key}={value}" for key, value in options.items())


# The card searches have since gained a solver and a larger budget, and `net-points` has newer weights.
CHANGED = {
    "doudizhu best": with_net_1("doudizhu"),
    "guandan best": with_net_1("guandan"),
    "doudizhu net-points": "net-points",
}


def agent_and_turn(case):
    """A case is the name of some positions, and then an agent: a path in data/ or a built-in name."""
    positions, name = case.split()
    game, turn = released.turn_of(POSITIONS[positions])
    agent = DATA / name if (DATA / name).exists() else (RENAMED | CHANGED).get(case, name)
    return movewise.load_agent(game, agent), turn


def plays_alike(ranking, before):
    """Whether the scores are equal within rounding, and the best move is the same or was as good."""
    scores, best = {move: ranking.get(move) for move in before}, next(iter(before.values()))
    return scores == pytest.approx(before, rel=1e-4, abs=1e-3) and before.get(
        next(iter(ranking))
    ) == pytest.approx(best, rel=1e-6, abs=1e-5)


@pytest.mark.parametrize("case", [case for case in SCORES if re.fullmatch("tetris.* best", case)])
def test_the_two_searches_of_tetris_best_give_the_scores_that_it_gave(case):
    searches = TETRIS_BEST[1:] if "small" in case else TETRIS_BEST
    ranked = [released.rankings(*agent_and_turn(case.replace("best", search))) for search in searches]
    for before, *rankings in zip(SCORES[case], *ranked, strict=True):
        assert any(plays_alike(ranking, before) for ranking in rankings)


@pytest.mark.parametrize("case", CHANGED)
def test_a_changed_card_agent_ranks_the_same_moves_and_mostly_chooses_as_it_did(case):
    pairs = list(zip(released.rankings(*agent_and_turn(case)), SCORES[case], strict=True))
    assert all(before.keys() <= now.keys() for now, before in pairs)
    assert sum(next(iter(now)) == next(iter(before)) for now, before in pairs) >= 0.8 * len(pairs)


@pytest.mark.parametrize(
    "case", [case for case in SCORES if case not in CHANGED and not re.fullmatch("tetris.* best", case)]
)
def test_an_agent_plays_the_moves_that_it_played_in_the_release(case):
    pairs = zip(released.rankings(*agent_and_turn(case)), SCORES[case], strict=True)
    assert [pair for pair in pairs if not plays_alike(*pair)] == []


@pytest.mark.parametrize("case", INPUTS)
def test_a_network_that_the_release_exported_gets_the_same_inputs(case):
    inputs = released.inputs(*agent_and_turn(case))
    assert list(inputs) == list(INPUTS[case])
    for name, before in INPUTS[case].items():
        assert inputs[name] == {**before, "sum": pytest.approx(before["sum"])}


@pytest.mark.parametrize("name", ADVICE)
def test_a_stored_model_gives_the_scores_that_it_gave(name):
    before = ADVICE[name]
    advice = movewise.advise(before["game"], before["position"], agent=DATA / name, rules=before["rules"])
    assert {move["move"]: move["score"] for move in advice["moves"]} == pytest.approx(
        before["scores"], rel=1e-4, abs=1e-5
    )


@pytest.mark.parametrize("name", ADVICE)
@pytest.mark.parametrize(("version", "message"), [(0, "version 0"), (99, "Upgrade")])
def test_a_model_whose_features_have_no_encoder_is_refused(tmp_path, name, version, message):
    model = dataclasses.replace(model_of(DATA / name, None), features_version=version)
    save_model(model, path := tmp_path / "model.safetensors")
    with pytest.raises(movewise.UserError, match=message):
        movewise.load_agent(movewise.make_game(model.game, ADVICE[name]["rules"]), path)


@pytest.mark.parametrize("game", ["2048", "tetris", "guandan"])
def test_a_stored_record_replays(game):
    replayed = movewise.replay(DATA / f"{game}-1.jsonl")
    assert replayed["frames"][-1]["state"] == replayed["end"]


@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: folder.name)
def test_a_stored_run_resumes_with_its_own_settings(tmp_path, folder):
    info = json.loads((folder / "run.json").read_text("utf-8"))
    steps = json.loads((folder / "checkpoint.json").read_text("utf-8"))["latest"]["steps"]
    trained = movewise.train(
        info["game"], resume=shutil.copytree(folder, tmp_path / "run"), steps=1, threads=1
    )
    assert trained.steps > steps
    settings = json.loads((trained.run / "run.json").read_text("utf-8"))["settings"]
    assert {name: settings[name] for name in info["settings"]} == info["settings"]


@pytest.mark.parametrize(
    ("game", "folder", "setting", "value"),
    [
        ("2048", DATA / "study-1/plain/seed-0", "retry", 0),
        ("doudizhu", DATA / "../doudizhu/data/run-1", "optimiser", "adam"),
        ("doudizhu", DATA / "../doudizhu/data/run-1", "rule_bids", 0),
    ],
)
def test_a_run_that_predates_a_setting_goes_on_as_it_began(tmp_path, game, folder, setting, value):
    assert setting not in json.loads((folder / "run.json").read_text("utf-8"))["settings"]
    run = movewise.train(game, resume=shutil.copytree(folder, tmp_path / "run"), steps=1).run
    assert json.loads((run / "run.json").read_text("utf-8"))["settings"][setting] == value


@pytest.mark.parametrize(("name", "means_the_run"), [("dqn", True), ("net", False)])
def test_a_run_keeps_its_name_unless_the_release_had_an_agent_of_it(
    tmp_path, monkeypatch, caplog, name, means_the_run
):
    monkeypatch.chdir(tmp_path)
    game, turn = released.turn_of(POSITIONS["tetris"])

    def scores(agent):
        return movewise.load_agent(game, agent).score(turn).tolist()

    (tmp_path / name).mkdir()  # a folder that is no run hides nothing
    built_in = scores(name)
    run = shutil.copytree(DATA / "evolve-1", tmp_path / name, dirs_exist_ok=True)
    assert scores(run) != built_in
    assert scores(name) == (scores(run) if means_the_run else built_in)
    assert (model_of(name, "tetris").kind == model_of(run, None).kind) == means_the_run
    assert ("means your run" in caplog.text) == means_the_run
