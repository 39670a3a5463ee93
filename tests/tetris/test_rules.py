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
        *("X_________/XXXX__XXXX", "x.........;xxxx..xxxx", "X000000000 XXXX00XXXX", "X---------/XXXX--XXXX"),
        *(
            "1000000000\n1111001111",
            "J........./JJJL..OOSZ",
            "j_________\\ngggg__oott",
            "3000000000/1234007788",
        ),
        *("■□□□□□□□□□\n■■■■□□■■■■", "🟦⬛⬛⬛⬛⬛⬛⬛⬛⬛\n🟦🟦🟦🟥⬛⬛🟨🟨🟩🟩"),
        "|X         |\n|XXXX  XXXX|\n+----------+",
        "  |# . . . . . . . . .|\n  |# # # # . . # # # #|\n  +-------------------+",
        "0123456789\n1000000000\n1111001111\n----------",
        "[] . . . . . . . . .\n[][][][] . .[][][][]",
        "[[1. 0. 0. 0. 0. 0. 0. 0. 0. 0.]\n [1. 1. 1. 1. 0. 0. 1. 1. 1. 1.]]",
        "." * 180 + "".join(BOARD),
        ["X         ", "XXXX  XXXX"],
        [[int(cell == "#") for cell in row] for row in BOARD],
        [["G" if cell == "#" else None for cell in row] for row in BOARD],
        [cell == "#" for row in BOARD for cell in row],
        np.array([[cell == "#" for cell in row] for row in BOARD], np.float32),
    ],
)
def test_every_way_of_typing_gives_the_same_board(typed):
    assert listed(board=typed, piece="ｔ") == listed(board=BOARD, piece="T")


@pytest.mark.parametrize(
    ("position", "fault"),
    [
        ({"board": ["###", "####..####"]}, "ragged: row 1 has 3"),
        ({"board": ["####x.####"]}, "Row 1 .* 'x'"),
        ({"board": "XXXXOOXXXX"}, "'O', which beside 'X'"),
        ({"board": "0000..0000"}, "'.', which beside '0'"),
        ({"board": "....@@..../####..####"}, "Row 2 .* '#', which beside '@'"),
        ({"board": "⬜⬜⬜⬜⬛⬛⬜⬜⬜⬜"}, "may be an empty cell"),
        ({"board": "1111001111/0000000000"}, "upside down"),
        ({"board": "[[0,0,0,0,1],[1,1,1,0,1]]"}, "--rule width=5"),
        ({"board": [1023, 511]}, "cannot have 1023"),
        ({"board": "v115@9gF8DeF8DeF8DeF8Ne"}, "cut short"),
        ({"board": "v105@7eEfA"}, "version 105"),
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
    with pytest.raises(movewise.UserError, match=fault) as refusal:
        listed(**{"board": BOARD, "piece": "T", **position})
    assert refusal.value.message.text("zh")


def read(**position):
    answer = movewise.advise("tetris", position, agent="random")
    return answer["understood"], [each["code"] for each in answer.get("assumptions", [])]


@pytest.mark.parametrize("piece", ["T块", "t-piece", "T字形", "T mino", ["T"]], ids=str)
def test_a_piece_by_its_name(piece):
    assert read(board=BOARD, piece=piece, next="长条")[0] == {"board": BOARD, "piece": "T", "next": "I"}


def test_cells_in_the_air_are_pointed_out():
    assert read(board=["...TTT....", "..........", *BOARD], piece="T")[1] == ["assumed_hanging_cells"]


@pytest.mark.parametrize(
    "board",
    [
        "v115@9gF8DeF8DeF8DeF8NeAgH",
        "https://example.org/?d115@9gF8DeF8De?F8DeF8NeAgH#english.js",
        "https://example.org/#?d=v115%409gF8DeF8DeF8DeF8NeAgH&lng=en",
    ],
)
def test_a_fumen_bare_or_in_a_link(board):
    assert read(board=board, piece="T") == ({"board": ["######...."] * 4, "piece": "T"}, [])


@pytest.mark.parametrize(("rule", "limit"), [("width", 16), ("height", 40), ("preview", 6)])
def test_a_size_past_the_limit_is_refused(rule, limit):
    with pytest.raises(movewise.UserError, match=f"{rule}.*{limit}"):
        SPEC.make({rule: limit + 1})


def test_a_fumen_of_several_pages_gives_the_first_with_its_quiz():
    understood, notes = read(board="v115@Rhg0Iei0glBeRpQ4AtJeVGYXAFLDmClcJSAVjrSAVG?88AYe88A5tqBAvhAAAA")
    assert understood == {"board": BOARD, "piece": "T", "next": "I"}
    assert notes == ["assumed_first_page", "assumed_piece_not_placed", "assumed_short_preview"]
