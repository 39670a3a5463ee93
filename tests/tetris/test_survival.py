"""The recipe `survival`: its inputs, its targets, and its network under search and on other boards."""

import contextlib
import itertools

import numpy as np
import pytest
from helpers import metric, refusal, running_states

import movewise
from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.core.tetrominoes.bag import UNKNOWN
from movewise.games.tetris import SPEC
from movewise.games.tetris.recipes.survival import player
from movewise.games.tetris.recipes.survival.inputs import BoardEncoder
from movewise.games.tetris.recipes.survival.native import NativeSafety
from movewise.games.tetris.search import SearchOptions

RESEARCH = {"height": 10, "topout": "overflow", "preview": 0}
# By piece, IOTSZJL: the steps between neighbouring columns on which it lies flush.
FEET = ([[]], [[0]], [[0, 0], [1], [-1], [-1, 1]], [[0, 1], [-1]], [[-1, 0], [1]])
FEET += ([[0, 0], [0], [2], [0, -1]], [[0, 0], [0], [-2], [1, 0]])


def scores(agent, rules, **position):
    moves = movewise.advise("tetris", position, agent=agent, rules=rules)["moves"]
    return {move["move"]: move["score"] for move in moves}


def test_the_inputs_follow_their_definitions():
    game = SPEC.make(RESEARCH)
    turn, notation = game.turn(running_states(game, games=4, plies=14)), SPEC.notation(game)
    rows = BoardEncoder(10, 10).observe(turn).moves
    for place in range(0, len(rows), 7):
        board = notation.describe_move(turn.views[turn.owners[place]], int(turn.moves[place]))["after"]
        stacks = ["".join(column).lstrip(".") for column in zip(*board, strict=True)]
        steps = [len(b) - len(a) for a, b in itertools.pairwise(stacks)]
        flush = [any(steps[x : x + len(foot)] == foot for foot in feet for x in range(9)) for feet in FEET]
        assert rows[place, 9:16].tolist() == flush
        assert (4 * rows[place, 16::4] + 4).tolist() == [len(stack) for stack in stacks]
        assert (2 * rows[place, 17::4]).tolist() == [max(stack.find("."), 0) for stack in stacks]
    assert not rows[:, [10, 12, 13, 14, 15]].all(axis=0).any()  # O, S, Z, J and L sometimes have no place


def test_a_target_is_the_discounted_mean_risk_over_the_seven_pieces():
    game, recipe = SPEC.make({**RESEARCH, "height": 5}), find_game("tetris").recipes["survival"]
    learner = recipe.build(Setup(game, recipe.settings(games=32, discount=0.5, replay=32), 0, 1, 1, "cpu"))
    with contextlib.closing(learner):
        learner.advance(0.0, 32 * 40)
        worker, agent = learner.workers[0], learner.agent()
        views = game.outcomes(worker.boards)[0]
        turn = movewise.Turn(views, *game.legal(views), np.zeros(len(views), np.uint64))
        best = [own.max(initial=0) for own in np.split(agent.score(turn), turn.offsets[1:-1])]
        learner.advance(1.0, 1)
    assert (turn.counts == 0).any()
    risks = 0.5 * np.exp(-np.array(best)).reshape(32, 7).mean(axis=1)
    np.testing.assert_allclose(np.exp(-worker.replay.records["target"]), risks, rtol=1e-4)


def test_on_a_higher_board_the_network_sees_the_top_of_the_stack():
    top, under = ["##..#.....", "###.##.###"] + ["#.########"] * 4, ["#####.####"] * 7
    for agent in ("net", "net:depth=1"):
        low = scores(agent, RESEARCH, board=top, piece="T")
        assert scores(agent, {**RESEARCH, "height": 20}, board=top + under, piece="T") == pytest.approx(low)


def test_the_search_averages_risks():
    position = {"board": ["##..#.....", "###.##.###"], "piece": "T"}
    first = movewise.advise("tetris", position, agent="net:depth=1", rules=RESEARCH)["moves"][0]
    best = [max(scores("net", RESEARCH, board=first["after"], piece=piece).values()) for piece in "IOTSZJL"]
    assert np.exp(-first["score"]) == pytest.approx(np.exp(-np.array(best)).mean(), rel=1e-3)


def test_a_clear_choice_is_not_searched():
    position = {"board": ["#########."] * 4, "piece": "I"}
    plain = scores("net", RESEARCH, **position)
    second, first = sorted(plain.values())[-2:]
    assert first - second > 0.5
    assert scores("net:depth=2", RESEARCH, **position) == plain


def test_a_search_of_many_games_at_once_agrees_with_each_alone():
    game = SPEC.make(RESEARCH)
    agent, turn = movewise.load_agent(game, "best"), game.turn(running_states(game, 20, 10, "dt10"))
    alone = np.concatenate([agent.score(turn.select(np.array([row]))) for row in range(len(turn))])
    np.testing.assert_allclose(agent.score(turn), alone, atol=1e-3)


def test_the_network_lasts_on_the_usual_board():
    assert (
        metric(movewise.evaluate("tetris", "net", games=20, rules={"max_pieces": 500}), "survived").mean == 1
    )


def test_best_plays_any_width_and_net_says_which_it_needs():
    assert movewise.verify("tetris", agent="best", games=1, rules={"width": 7, "max_pieces": 30})["ok"]
    assert "--rule width=10" in refusal("eval", "tetris", "net", "--rule", "width=7")


def test_danger_counts_the_free_rows_of_the_real_board():
    position = {"board": ["##..#....."] + ["#.########"] * 7, "piece": "T"}
    plain, searched = (scores(agent, {"preview": 0}, **position) for agent in ("net", "net:depth=1"))
    assert plain != searched
    assert scores("net:danger=12", {"preview": 0}, **position) == plain
    assert scores("net:danger=13", {"preview": 0}, **position) == searched


def test_best_does_not_use_the_network_beside_a_tower_that_hides_the_surface():
    position = {"board": ["#........."] * 14 + ["######..##"], "piece": "O", "next": "I"}
    first = [next(iter(scores(agent, {}, **position))) for agent in ("best", "dt10:depth=1", "net")]
    assert first == ["O r0 c6", "O r0 c6", "O r0 c8"]


@pytest.mark.parametrize(("board", "piece"), [("###...####/####.#####", "T"), ("...#######/##.#######", "J")])
@pytest.mark.parametrize("following", ["", "I", "O"])
def test_among_safe_moves_best_takes_the_one_that_empties_the_board(board, piece, following):
    first = movewise.advise("tetris", {"board": board, "piece": piece, "next": following})["moves"][0]
    assert first["lines"] == 2


def test_the_scores_of_best_mean_the_same_whichever_evaluator_gives_them():
    """The first board is the network's. The formula judges the second, and the third, which is narrower."""
    holes = []
    for tower, floor in ((5, "######..##"), (14, "######..##"), (5, "######..#")):
        board = ["#".ljust(len(floor), ".")] * tower + [floor]
        scored = scores("best", {"width": len(floor), "height": tower + 5}, board=board, piece="O", next="I")
        assert scored["O r0 c6"] == max(scored.values()) == 0
        holes.append(scored["O r0 c5"])
    assert -3 < min(holes) <= max(holes) < -0.5


@pytest.mark.parametrize(("columns", "width"), [(4, 9), (10, 64), (14, 150)])
def test_the_network_in_kernels_gives_the_scores_of_pytorch(columns, width):
    game = SPEC.make({**RESEARCH, "width": columns})
    plan = player.blueprint(game, {"width": width}, None)
    network, turn = plan.network(None), game.turn(running_states(game, games=8, plies=8))
    native = plan.agent(plan.model(game, network))
    assert isinstance(native.runner, NativeSafety)
    np.testing.assert_allclose(native.score(turn), plan.play(network).score(turn), atol=1e-5)


def test_a_model_keeps_its_encoder_when_a_newer_one_exists(monkeypatch):
    class Newer(BoardEncoder):
        version = 2

    monkeypatch.setitem(player.ENCODERS, 2, Newer)
    game = SPEC.make(RESEARCH)
    plan = player.blueprint(game, {"width": 8}, None)
    newer = player.load(game, plan.model(game, plan.network(None)), SearchOptions())
    assert (type(newer.encoder), type(movewise.load_agent(game, "net").encoder)) == (Newer, BoardEncoder)


def test_positions_with_and_without_a_shown_piece_are_searched_together():
    game = SPEC.make()
    agent, turn = movewise.load_agent(game, "dt10:depth=2"), game.turn(running_states(game, 3, 4, "dt10"))
    turn.views["queue"][::2, 1] = UNKNOWN
    alone = np.concatenate([agent.score(turn.select(np.array([row]))) for row in range(len(turn))])
    np.testing.assert_allclose(agent.score(turn), alone, atol=1e-3)
