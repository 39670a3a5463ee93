"""The features of Tetris's players, against their definitions in plain Python."""

import itertools

import numpy as np
import pytest
from helpers import metric, running_states

import movewise
from movewise.games.tetris import SPEC
from movewise.games.tetris.agents import LinearAgent
from movewise.games.tetris.surface import SURFACE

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


def plain_surface(board):
    rows = ["." * 10] * (20 - len(board)) + board
    columns = ["".join(column) for column in zip(*rows, strict=True)]
    heights = [len(column.lstrip(".")) for column in columns]
    steps = [b - a for a, b in itertools.pairwise(heights)]

    def unfit(*feet):
        return not any(steps[x : x + len(foot)] == foot for foot in feet for x in range(9))

    holes = [(y, column) for column in columns for y in range(20) if column[y] == "." and "#" in column[:y]]
    return {
        "unfit_o": unfit([0]),
        "unfit_sz": unfit([0, 1], [-1]) + unfit([-1, 0], [1]),
        "unfit_tjl": unfit([0, 0], [1], [-1], [-1, 1])
        + unfit([0, 0], [0], [2], [0, -1])
        + unfit([0, 0], [0], [-2], [1, 0]),
        "bumpiness": sum(map(abs, steps)),
        "cliffs": sum(abs(step) >= 3 for step in steps),
        "edge_rise": steps[-1] - steps[0],
        "max_height": max(heights),
        "crowding": sum(max(height - 15, 0) ** 2 for height in heights) / 4,
        "top_hole_cover": sum(column[:y].count("#") for y, column in holes if y == min(holes)[0]),
    }


def test_surface_features_follow_their_definitions():
    agent, seen = LinearAgent(GAME, np.ones(18)), set()
    for position in [*POSITIONS, {"board": ["#.#.#.#.#."] * 3, "piece": "I"}]:
        for move in advice(agent, **position)[::4]:
            assert plain_surface(move["after"]).items() <= move["features"].items()
            assert move["score"] == pytest.approx(sum(move["features"].values()))
            seen |= {name for name, value in move["features"].items() if value}
    assert seen >= set(SURFACE)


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
