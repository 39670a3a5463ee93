"""Tile downgrading, and the learner of risks."""

import dataclasses

import numpy as np
import pytest
from helpers import metric, refusal

import movewise
from movewise.api.plans import starting_model
from movewise.core.model import save_model
from movewise.core.registry import find_game
from movewise.games.g2048 import downgrading, packed
from movewise.games.g2048.networks import TUPLE_SETS, Network, tiled
from movewise.games.g2048.recipes.survival import learner, selective, td
from movewise.games.g2048.rules import VIEW
from movewise.learn.run import Run

GAME = movewise.make_game("2048")
SMALL = {"recipe": "survival", "settings": {"tuples": "5x4"}, "threads": 1}


def random_views(top):
    views = np.zeros(500, VIEW)
    views["cells"] = np.random.default_rng(0).integers(top + 1, size=(500, 16))
    return views


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return movewise.train("2048", steps=6_000_000, out=tmp_path_factory.mktemp("risks") / "run", **SMALL).run


def test_downgrading_renumbers_the_large_tiles_in_order_and_leaves_the_same_moves():
    views = random_views(17)
    lowered = views.copy()
    stages = downgrading.downgrade_views(lowered)
    for before, after, stage in zip(views["cells"].tolist(), lowered["cells"].tolist(), stages, strict=True):
        large = sorted({rank for rank in before if rank >= 9})
        assert after == [9 + large.index(rank) if rank in large else rank for rank in before]
        assert stage == sum(2**rank for rank in large) // 512
    assert np.array_equal(GAME.legal(views)[0], GAME.legal(lowered)[0])


def test_packed_boards_are_downgraded_as_real_ones_are():
    boards = packed.pack(views := random_views(15))
    assert downgrading.downgrade_views(views).tolist() == [downgrading.stage_of(board) for board in boards]
    assert packed.pack(views).tolist() == [downgrading.downgraded(board) for board in boards]


def test_a_value_is_the_sum_of_each_tuples_weight_in_each_image():
    tuples = (TUPLE_SETS["8x6"][6], *TUPLE_SETS["5x4"])  # of four runs, two runs and one
    network, views = Network.blank(tuples, 0), random_views(15)[:20]
    network.weights[:] = np.random.default_rng(0).integers(100, size=len(network.weights))
    wanted, start = np.zeros(len(views)), 0
    for cells in tuples:
        for i, board in enumerate(views["cells"].reshape(-1, 4, 4)):
            for image in (np.rot90(side, turns).ravel() for side in (board, board.T) for turns in range(4)):
                index = sum(int(image[cell]) << 4 * place for place, cell in enumerate(cells))
                wanted[i] += network.weights[start + tiled(index, len(cells))]
        start += 16 ** len(cells)
    assert network.values(packed.pack(views)).tolist() == wanted.tolist()


def test_restarts_favour_crowded_stages_and_use_only_those_reached():
    carousel, games = td.Carousel.empty(focus=3), td.Games(*np.zeros((3, 1), np.int64))
    for stage, board in ((0b110, 0xBA1), (0b111, 0xBA91)):
        carousel.starts[stage, 0], carousel.entered[stage] = board, 1
    stages = []
    for key in range(5000):
        td.restart(games, 0, carousel, np.uint64(key))
        assert downgrading.stage_of(games.boards[0]) == games.stages[0]
        stages.append(games.stages[0])
    assert np.bincount(stages) / 5000 == pytest.approx([0.2, 0, 0, 0, 0, 0, 0.2, 0.6], abs=0.03)


def test_the_points_of_a_stage_are_those_that_real_games_have_there():
    states, agent = GAME.reset(movewise.game_keys(0, "train", 0, 16)), movewise.load_agent(GAME, "ntuple")
    while len(rows := np.flatnonzero((states["status"] == 0) & (states["cells"].max(axis=1) < 11))):
        GAME.apply(states, rows, movewise.choose(agent, GAME.turn(states, rows)))
    ranks = states["cells"].astype(int)
    for_the_others = np.where((ranks > 0) & (ranks < 11), (ranks - 1 - 2 / 11) * 2**ranks, 0).sum(axis=1)
    assert np.median(states["score"] - for_the_others) == pytest.approx(learner._points_at(4), rel=0.003)


def test_survival_learns_and_knows_roughly_what_it_will_score(run):
    score = metric(movewise.evaluate("2048", run, games=200), "score")
    assert score.low > 15_000
    first = GAME.turn(GAME.reset(movewise.game_keys(0, "train", 0, 20)))
    assert movewise.load_agent(GAME, run).value(first).mean() == pytest.approx(score.mean, rel=0.35)


def test_boards_that_differ_only_in_the_gaps_between_large_tiles_rank_their_moves_alike(run):
    def shares(top):
        position = {"board": f"{top} 8 / 4 16 2 0 / 2 0 0 0 / 0 0 2 0"}
        moves = movewise.advise("2048", position, agent=f"{run}:depth=2")["moves"]
        return {move["move"]: move["score"] / moves[0]["score"] for move in moves}

    assert shares("131072 65536 4096") == pytest.approx(shares("2048 1024 512"))


def positions(agent, moves, games=12):
    states = GAME.reset(movewise.game_keys(0, "train", 0, games))
    for _ in range(moves):
        rows = np.flatnonzero(states["status"] == 0)
        GAME.apply(states, rows, movewise.choose(agent, GAME.turn(states, rows)))
    return GAME.turn(states, np.flatnonzero(states["status"] == 0))


def test_a_selective_search_with_no_limit_on_effort_is_plain_expectimax(run):
    plain = movewise.load_agent(GAME, f"{run}:depth=3,cut=0")
    turn = positions(movewise.load_agent(GAME, run), 200)
    turn = turn.select(np.flatnonzero(turn.counts > 1))
    found = selective.move_values(plain.tree, plain.tree.roots(turn)[0], turn.offsets, 2, 0.0, 1e30)
    assert found == pytest.approx(plain.search(turn), abs=1e-4)


def test_a_selective_search_of_a_position_does_not_depend_on_the_others(run):
    agent = movewise.load_agent(GAME, f"{run}:depth=12,cut=0,effort=2000")
    turn = positions(movewise.load_agent(GAME, run), 200)
    alone = np.concatenate([agent.score(turn.select(np.array([row]))) for row in range(len(turn))])
    assert agent.score(turn).tolist() == alone.tolist() != movewise.load_agent(GAME, run).score(turn).tolist()


def test_a_selective_search_plays_better_than_none(run):
    plain, searched = (
        metric(movewise.evaluate("2048", agent, games=40), "score")
        for agent in (run, f"{run}:depth=12,cut=0,effort=300")
    )
    assert searched.low > plain.high


def test_best_can_start_a_run_of_either_table_recipe():
    recipes = find_game("2048").recipes
    kinds = [starting_model(GAME, recipes[name], "best:depth=2").kind for name in ("ntuple", "survival")]
    assert kinds == ["ntuple", "ntuple-risk"]


def test_the_usual_cut_holds_only_in_a_search_of_all_lines(run):
    asked = "depth=3", "depth=3,effort=9", "depth=3,effort=9,cut=0.5"
    assert [movewise.load_agent(GAME, f"{run}:{options}").cut for options in asked] == [0.001, 0, 0.5]


def test_best_counts_the_points_of_a_chain_that_makes_65536():
    board = "32768 16384 8192 4096 / 512 512 1024 2048 / 4 2 0 0 / 0 0 0 0"
    assert movewise.advise("2048", {"board": board})["moves"][0]["score"] > 130_000


def test_a_deep_search_of_all_lines_is_refused(run):
    assert "`effort`" in refusal("eval", "2048", f"{run}:depth=7")


def test_a_resumed_run_keeps_its_starts(tmp_path):
    def entered():
        return Run(tmp_path).state(Run(tmp_path).pointer().latest)["entered"]

    movewise.train("2048", steps=200_000, out=tmp_path, **SMALL)
    before = entered()
    movewise.train("2048", steps=1, resume=tmp_path, threads=1)
    assert before.sum() > 0 and (entered() >= before).all()


@pytest.mark.parametrize("stakes", [np.full(9, 1e4), np.zeros(512), np.full(512, -1e4), np.full(512, 1e300)])
def test_a_model_with_damaged_stakes_is_refused(run, tmp_path, stakes):
    model = Run(run).model()
    assert model.tensors["stakes"].shape == (512,)
    tensors = {**model.tensors, "stakes": stakes}
    save_model(dataclasses.replace(model, tensors=tensors), tmp_path / "a.safetensors")
    assert "stakes" in refusal("eval", "2048", tmp_path / "a.safetensors")
