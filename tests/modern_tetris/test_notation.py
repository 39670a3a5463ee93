"""Positions and moves as people type them."""

import pytest
from helpers import cli_here
from modern_positions import DOUBLE, NAME, NOTATION, moves_of, views_of

import movewise


@pytest.mark.parametrize(
    "typed",
    ["t s 4 1 spin", "T south x=4, y=1 T-spin", "Ｔ　ｒ２　ｘ４　ｙ１　ｆｕｌｌ", " T South (4,1) tspin "],
)
def test_a_move_may_be_typed_in_many_ways(typed):
    assert NOTATION.write_move(NOTATION.read_move(typed)) == "T south x4 y1 spin"


def test_poses_that_fill_the_same_cells_are_one_move():
    assert NOTATION.read_move("S south x4 y1") == NOTATION.read_move("S north x4 y0")
    assert NOTATION.read_move("I west x9 y1") == NOTATION.read_move("I east x9 y2")


@pytest.mark.parametrize(
    ("typed", "words"),
    [("T r1 c4", "not a move"), ("T north x0 y0", "outside"), ("S north x4 y0 spin", "only a T")],
)
def test_a_bad_move_is_refused(typed, words):
    with pytest.raises(movewise.NotationError, match=words):
        NOTATION.read_move(typed)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"board": "####.####"}, "9"),
        ({"board": ["#........."] * 41}, "40"),
        ({"hold": "TI"}, "hold"),
        ({"bag": "TT"}, "only once"),
        ({"combo": -1}, "from 0 to 99"),
        ({"back_to_back": "maybe"}, "yes or no"),
        ({"hold_used": "yes"}, "needs a piece"),
        ({"falling": "T north x4 y0"}, "leaves empty"),
    ],
)
def test_a_bad_position_is_refused(change, words):
    with pytest.raises(movewise.UserError, match=words):
        views_of(DOUBLE | change)


def test_a_fumen_gives_the_board():
    typed = {"board": ["######...."] * 4, "piece": "I", "next": "OTSZJ"}
    assert views_of(typed | {"board": "v115@9gF8DeF8DeF8DeF8NeAgH"}) == views_of(typed)


def test_a_quiz_gives_its_pieces_unless_another_is_typed():
    quiz = {"board": "v115@9gF8DeF8DeF8DeF8NeAgWYAFLDmClcJSAVjrSAVG88AYe88A5taPC"}
    alone, same, other = (movewise.moves(NAME, quiz | more) for more in ({}, {"piece": "t"}, {"piece": "I"}))
    assert alone["understood"] == same["understood"]
    assert [same["understood"][key] for key in ("piece", "next", "hold")] == ["T", "IOJ", "S"]
    assert "hold" not in other["understood"]
    assert "You gave another" in str(NOTATION.read_position(quiz | {"piece": "I"}).assumptions[0])


def test_pieces_beyond_the_preview_stay_in_the_bag():
    assert views_of(DOUBLE | {"next": "IOSZJL", "bag": "none"}) == views_of(DOUBLE | {"bag": "L"})


def test_keys_start_from_the_falling_piece():
    moves = moves_of(DOUBLE | {"falling": "T east x4 y1"})
    assert moves["T south x4 y1 spin"]["keys"] == ["cw", "drop"]


def test_advice_at_the_command_line_names_the_clear():
    flags = [word for key, value in DOUBLE.items() for word in (f"--{key}", value)]
    done = cli_here("advise", NAME, *flags, "--back-to-back", "yes", "--agent", "net")
    assert "back-to-back T-spin double" in done.stdout and "cw down*18 cw drop" in done.stdout
