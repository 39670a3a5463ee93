"""The features of Tetris's players, against their definitions in plain Python."""

import itertools

import pytest
from helpers import metric, running_states

import movewise
from movewise.games.tetris import SPEC

GAME = SPEC.make()
NOTATION = SPEC.notation(GAME)
POSITIONS = [NOTATION.write_position(view) for view in GAME.turn(running_states(GAME, games=2)).views]


def advice(agent, **position):
    return movewise.advise("tetris", position, agent=agent)["moves"]


def plain_features(board, whole_runs):
    rows = ["." * 10] * (20 - len(board)) + board
    walled, columns = [f"#{row}#" for row in rows], ["".join(column) for column in zip(*rows, strict=True)]
    holes = [
        (y, x)
        for x, column in enumerate(columns)
        for y in range(20)
        if column[y] == "." and "#" in column[:y]
    ]
    heights, wells = [len(column.lstrip(".")) for column in columns], 0
    for x, column in enumerate(columns):
        inside = False
        for y in range(20):
            inside = walled[y][x : x + 3] == "#.#" or (whole_runs and inside and column[y] == ".")
            wells += inside * (20 - y - len(column[y:].lstrip(".")))
    return {
        "row_transitions": sum(a != b for row in walled for a, b in itertools.pairwise(row)),
        "column_transitions": sum(a != b for column in columns for a, b in itertools.pairwise(f".{column}#")),
        "holes": len(holes),
        "wells": wells,
        "hole_depth": sum(column.rstrip("#").count("#") for column in columns),
        "rows_with_holes": len({y for y, _ in holes}),
        "diversity": len({b - a for a, b in itertools.pairwise(heights) if abs(b - a) <= 2}),
    }


@pytest.mark.parametrize(("agent", "whole_runs"), [("bcts", False), ("dt10", True)])
def test_board_features_follow_their_definitions(agent, whole_runs):
    for position in POSITIONS:
        for move in advice(agent, **position)[::4]:
            assert plain_features(move["after"], whole_runs).items() <= move["features"].items()


def test_landing_height_and_eroded_cells():
    best = advice("dellacherie", board=["#########."] * 2, piece="I")[0]
    assert (best["move"], best["features"]["landing_height"], best["features"]["eroded_cells"]) == (
        "I r1 c9",
        1.5,
        4,
    )


def test_the_planner_scores_by_its_formula_and_adds_the_next_piece():
    for position in POSITIONS[:16]:
        before = len([row for row in position["board"] if "#" in row])
        weights = [1, -4, -3 * max(0.2, 1 - before / 16), -0.36, -1, -0.3, -0.7, -0.4, 0.3]
        for move in advice("planner", **position)[:3]:
            own = sum(w * term for w, term in zip(weights, move["features"].values(), strict=True))
            reply = advice("planner:lookahead=0", board=move["after"], piece=position["next"])[0]["score"]
            assert move["score"] == pytest.approx(own + 0.7 * reply, abs=1e-3)


def test_lookahead_needs_a_preview():
    with pytest.raises(movewise.UserError, match="preview=1"):
        movewise.evaluate("tetris", "planner:lookahead=1", rules={"preview": 0})


def test_search_over_the_unseen_piece_beats_none():
    rules = {"height": 7, "topout": "overflow", "preview": 0}
    plain, searching = (
        movewise.evaluate("tetris", a, games=150, rules=rules) for a in ("dt10", "dt10:depth=1")
    )
    assert metric(plain, "lines").high < metric(searching, "lines").low
