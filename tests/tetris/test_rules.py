"""Tetris's rules, its keys, and positions as people and watching programs give them."""

import numpy as np
import pytest
from helpers import running_states

import movewise
from movewise.core.game import TRUNCATED
from movewise.games.tetris import SPEC
from movewise.games.tetris.keys import KeyGame

RULES = [
    {},
    {"height": 10, "topout": "overflow", "preview": 0},
    {"width": 5, "height": 6, "randomizer": "bag", "preview": 6},
    {"width": 16, "height": 40, "max_pieces": 30},
]
BOARD = ["#.........", "####..####"]


def listed(rules=None, **position):
    return movewise.moves("tetris", position, rules=rules)["moves"]


def test_an_empty_board_has_162_placements():
    assert [len(listed(board=[], piece=piece)) for piece in "TJLISZO"] == [34, 34, 34, 17, 17, 17, 9]


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("agent", ["random", "dt10"])
def test_the_referee_agrees(rules, agent):
    assert movewise.verify("tetris", agent=agent, games=8, rules={"max_pieces": 80, **rules})["decisions"] > 8


@pytest.mark.parametrize("rules", RULES)
def test_the_keys_of_each_placement_give_the_same_board(rules):
    game = SPEC.make(rules)
    notation, checked = SPEC.notation(game), 0
    for state in np.array_split(states := running_states(game, games=4), len(states)):
        turn = game.turn(state)
        for move in turn.moves.tolist():
            placed, keyed = state.copy(), KeyGame(game, 0)
            keyed.states[:] = state
            keyed.pose = type(keyed.pose).of(turn.views[0])
            game.step(placed, [move])
            *moving, last = [keyed.press(key) for key in notation.describe_move(turn.views[0], move)["keys"]]
            assert (set(moving) - {None}, last is None) == (set(), False)
            assert keyed.state == placed[0]
            checked += 1
    assert checked > 50


def test_a_watcher_sends_a_frame_with_the_falling_piece_and_presses_what_comes_back():
    game = SPEC.make()
    notation, keyed, adviser = SPEC.notation(game), KeyGame(game, 3), movewise.Adviser("tetris", "dt10")
    for _ in range(60):
        for key in ("gravity", "left", "gravity", "rotate"):
            keyed.press(key)
        frame = notation.write_position(keyed.view)
        rows = [list(row) for row in frame["board"]]
        for row, column in frame["falling"]:
            rows[row][column] = "#"
        best = adviser.advise({**frame, "board": ["".join(row) for row in rows]})["moves"][0]
        for key in best["keys"]:
            keyed.press(key)
        assert notation.snapshot(keyed.state)["board"] == best["after"]
    assert keyed.state["lines"] > 15


def test_a_view_holds_the_preview_and_no_later_piece():
    keys = movewise.game_keys(0, "train", 0, 500)
    far, near = (SPEC.make({"preview": n}).reset(keys) for n in (6, 1))
    views = SPEC.make().turn(near).views
    assert np.array_equal(views["queue"][:, :2], far["seen"]["queue"][:, :2])
    assert len({view.tobytes() for view in views}) == 7 * 7


def test_each_seven_of_a_bag_are_a_permutation():
    game = SPEC.make({"randomizer": "bag"})
    pieces = running_states(game, games=1, plies=70, agent="dt10")["seen"]["queue"][:, 0].reshape(10, 7)
    assert (np.sort(pieces) == np.arange(7)).all()
    assert len(np.unique(pieces, axis=0)) > 5


def test_the_cap_is_a_truncation_and_lines_score():
    game = SPEC.make({"max_pieces": 1})
    views = SPEC.notation(game).read_position({"board": ["#########."] * 4, "piece": "I"}).views
    states = game.sample(views, np.zeros(1, np.uint64))
    game.step(states, [SPEC.notation(game).read_move("I r1 c9")])
    assert (states["status"][0], states["lines"][0], states["score"][0]) == (TRUNCATED, 4, 800)


def test_a_wall_cuts_off_placements_under_spawn_but_not_under_overflow():
    board = ["..#......."] * 20
    assert min(move["column"] for move in listed(board=board, piece="O")) == 3
    assert min(move["column"] for move in listed({"topout": "overflow"}, board=board, piece="O")) == 0


@pytest.mark.parametrize(
    "typed",
    [
        "#........./####..####",
        "\ufeff#.........\r\n\r\n####..####\r\n",
        "#......... ####..####",
        "#........., ####..####",
        "# . . . . . . . . .\n#\t#\t#\t#\t.\t.\t#\t#\t#\t#",
        "＃。。。。。。。。。／＃＃＃＃．．＃＃＃＃",
        ["..........", *BOARD],
    ],
)
def test_every_way_of_typing_gives_the_same_board(typed):
    assert listed(board=typed, piece="ｔ") == listed(board=BOARD, piece="T")


@pytest.mark.parametrize(
    ("position", "fault"),
    [
        ({"board": ["###", "####..####"]}, "ragged: row 1 has 3"),
        ({"board": ["####x.####"]}, "Row 1 .* 'x'"),
        ({"board": ["####"]}, "--rule width=4"),
        ({"board": ["#" * 30]}, "4 to 16"),
        ({"board": BOARD * 11}, "--rule height=22"),
        ({"piece": "Q"}, "Unknown piece"),
        ({"piece": "TT"}, "one of"),
        ({"next": 5}, "Unknown piece in `next`"),
        ({"falling": [[9, 9]]}, "outside the board"),
        ({"falling": [1, 2]}, "four"),
    ],
)
def test_a_wrong_position_names_its_fault(position, fault):
    with pytest.raises(movewise.UserError, match=fault):
        listed(**{"board": BOARD, "piece": "T", **position})


@pytest.mark.parametrize(("rule", "limit"), [("width", 16), ("height", 40), ("preview", 6)])
def test_a_size_past_the_limit_is_refused(rule, limit):
    with pytest.raises(movewise.UserError, match=f"{rule}.*{limit}"):
        SPEC.make({rule: limit + 1})
