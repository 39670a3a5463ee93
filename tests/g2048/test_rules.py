"""2048's rules against a plain reference, and boards as people type them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import movewise
from movewise.games.g2048 import packed, referee
from movewise.games.g2048.rules import VIEW
from movewise.games.g2048.situation import situational_parts
from movewise.games.g2048.spelling import read_board

GAME = movewise.make_game("2048")
BOARD = [[2, 2, 0, 0], [0, 4, 0, 0], [0, 0, 0, 0], [0, 0, 0, 128]]


def boards(*tiles):
    return st.lists(st.lists(st.sampled_from(tiles), min_size=4, max_size=4), min_size=4, max_size=4)


def views_of(board):
    views = np.zeros(1, VIEW)
    views["cells"] = read_board(board)
    return views


@settings(max_examples=500)
@given(boards(0, 0, 2, 2, 4, 8, 32768, 65536))
def test_moves_equal_the_plain_references(board):
    found = {m["move"]: (m["after"], m["gain"]) for m in movewise.moves("2048", {"board": board})["moves"]}
    assert found == {move: referee.play(board, move) for move in referee.legal_moves(board)}


@given(boards(0, 0, 2, 2, 4, 8, 16384))
def test_packed_boards_move_as_the_rules_do(board):
    views = views_of(board)
    wanted, gains = GAME.afterstates(movewise.Turn(views, *GAME.legal(views), np.zeros(1, np.uint64)))
    after, rewards = np.empty(4, np.int64), np.empty(4, np.float32)
    count = packed.list_moves(packed.row_table(), packed.pack(views)[0], after, rewards, 0)
    assert (after[:count].tolist(), rewards[:count].tolist()) == (
        packed.pack(wanted).tolist(),
        gains.tolist(),
    )


def test_a_new_tile_is_a_four_once_in_ten_and_falls_anywhere():
    cells = GAME.reset(movewise.game_keys(0, "train", 0, 40_000))["cells"]
    assert (cells == 2).sum() / (cells > 0).sum() == pytest.approx(0.1, abs=0.004)
    assert (cells > 0).mean(axis=0) == pytest.approx([2 / 16] * 16, abs=0.006)


def test_the_parts_of_the_situational_score():
    board = [[16, 8, 4, 0], [2, 0, 2, 0], [0, 0, 0, 0], [0, 0, 0, 0]]
    assert situational_parts(views_of(board)).tolist() == [[11, 4, 4, 1]]
    best = movewise.advise("2048", {"board": board}, agent="greedy")["moves"][0]
    parts = [best[name] for name in ("empty_cells", "longest_chain", "largest_log2", "monotonicity_penalty")]
    assert best["score"] == np.dot(parts, [10, 15, 5, -1])


@pytest.mark.parametrize(
    "typed",
    [
        "2 2 0 0/0 4 0 0/0 0 0 0/0 0 0 128",
        "2,2,0,0\r\n0,4,0,0\r\n\r\n0,0,0,0\r\n0,0,0,128\r\n",
        "2\t2\t\t\n\t4\t\t\n\t\t\t\n\t\t\t128",
        "２，２，０，０；０，４，０，０；０，０，０，０；０，０，０，１２８",
        "2 2 . . . 4 . . . . . . . . . 128",
        "[[2,2,0,0],[0,4,0,0],[0,0,0,0],[0,0,0,128]]",
        "| 2 | 2 |   |   |\n|   | 4 |   |   |\n|   |   |   |   |\n|   |   |   |128|",
        "|2|2|||/||4|||/|||||/||||128|",
        " 2 | 2 |  |  \n---+---+--+--\n   | 4 |  |  \n---+---+--+--\n | | | \n---+---+--+--\n | | | 128",
        "| A | B | C | D |\n|:--|--:|---|---|\n|2|2| | |\n| |4| | |\n| - | - | - | - |\n| | | |128|",
        "| 2 | 2 | | |\n|---|---|---|---|\n| | 4 | | |\n| | | | |\n| | | | 128 |",
        "Score: 20\n┌─┬─┬─┬─┐\n│2│2│ │ │\n├─┼─┼─┼─┤\n│ │4│ │ │\n├─┼─┼─┼─┤\n│ │ │ │ │\n├─┼─┼─┼─┤\n│ │ │ │128│",
        "+--+\n".join(f"| | | | |\n{row}\n| | | | |\n" for row in ("|2|2|||", "||4|||", "|||||", "||||128|")),
        "2,2,,\n,4,,\n,,,\n,,,128",
        "|2 2 0 0|0 4 0 0|0 0 0 0|0 0 0 128|",
        repr(np.array(BOARD, np.float32)),
        np.array(BOARD),
        [[tile or None for tile in row] for row in BOARD],
        ["| 2 | 2 | | |", "| | 4 | | |", "| | | | |", "| | | | 128 |"],
        ["2 2 0 0", "0 4 0 0", "0 0 0 0", [0, 0, 0, "128"]],
    ],
)
def test_every_way_of_typing_gives_the_same_board(typed):
    assert read_board(typed).tolist() == read_board(BOARD).tolist()


@pytest.mark.parametrize(
    ("board", "fault"),
    [
        ([[3, 0, 0, 0], *BOARD[1:]], "no tile 3"),
        ([[262144, 0, 0, 0], *BOARD[1:]], "no tile 262144"),
        ([[True, 0, 0, 0], *BOARD[1:]], "whole number"),
        ([[2, 0, 0], *BOARD[1:]], "Row 1 .* not 3"),
        (BOARD[1:], "16 cells, not 12"),
        (7, "cannot be 7"),
        ("| 2 | 2 |\n| | 4 | | |\n| | | | |\n| | | | 8 |", "Row 1 .* not 2"),
        ("2 2\n4\n\n      8", "16 cells, not 4"),
        ("1 1 0 0/0 2 0 0/0 0 0 0/0 0 0 7", "not their exponents"),
    ],
)
def test_an_impossible_board_names_its_fault(board, fault):
    with pytest.raises(movewise.UserError, match=fault) as refusal:
        movewise.moves("2048", {"board": board})
    assert refusal.value.message.text("zh")


def test_a_lost_board_has_no_moves():
    assert movewise.advise("2048", {"board": [[2, 4, 2, 4], [4, 2, 4, 2]] * 2}, agent="greedy")["moves"] == []
