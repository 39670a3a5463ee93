"""Kicks, spins, scores and garbage, against known answers and against the referee."""

import itertools

import numpy as np
import pytest
from helpers import running_states
from hypothesis import given, settings
from hypothesis import strategies as st
from modern_positions import DOUBLE, GAME, NAME, NOTATION, TRIPLE, after, moves_of, views_of

import movewise
from movewise.core.tetrominoes.bag import PIECES
from movewise.games.modern_tetris import referee
from movewise.games.modern_tetris.board import spawned
from movewise.games.modern_tetris.keys import CCW, CW, DOWN, KEYS, LEFT, RIGHT, LockDelay, dropped, pressed
from movewise.games.modern_tetris.pieces import HOLD, cells_of, move_of, parts_of, pose_of
from movewise.games.modern_tetris.spelling import read_pose

WELL = {"board": ["#........."] + ["#########."] * 4, "piece": "I", "next": "OTSZJ"}
SINGLE = {"board": "#........./######....", "piece": "I", "next": "OTSZJ"}


@pytest.mark.parametrize("piece", "IJLSTZ")
def test_each_kick_of_each_turn(piece):
    """The board is full but for the piece and for the place where one kick leads."""
    table, taken = referee.I_KICKS if piece == "I" else referee.KICKS, set()
    for turns, key in itertools.product(range(4), (CW, CCW)):
        turned = (turns + (1 if key == CW else -1)) % 4
        shifts = table[turns] if key == CW else [(-x, -y) for x, y in table[turned]]
        targets = [referee.cells_at(piece, (3 + x, 8 + y, turned)) for x, y in shifts]
        right, up = referee.centre(piece, turns)
        start = pose_of(PIECES.index(piece), turns, 3 + right, 8 + up, 0)
        for target in [*targets, frozenset()]:
            empty = target | referee.cells_at(piece, (3, 8, turns))
            columns = np.array([sum(1 << y for y in range(20) if (x, y) not in empty) for x in range(10)])
            first = next((cells for cells in targets if cells <= empty), empty)
            assert set(map(tuple, cells_of(pressed(columns, start, key)))) == first
            taken |= {(turns, key, targets.index(first))} if first in targets else set()
    # Whenever a T could take one of these four kicks, an earlier one fits.
    never = {(0, CW, 3), (0, CCW, 3), (2, CW, 2), (2, CCW, 2)} if piece == "T" else set()
    assert set(itertools.product(range(4), (CW, CCW), range(5))) - taken == never


def test_a_t_that_turns_from_north_to_east_tries_the_published_shifts():
    assert referee.KICKS[0] == [(0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)]


@pytest.mark.parametrize(
    ("position", "move", "lines", "attack", "score"),
    [
        (DOUBLE, "T south x4 y1 spin", 2, 4, 1200),
        (DOUBLE | {"back_to_back": True}, "T south x4 y1 spin", 2, 5, 1800),
        (DOUBLE | {"board": "####....../###...###./####.#####"}, "T south x4 y1 spin", 1, 2, 800),
        (DOUBLE | {"board": "####....../###...###./####.####."}, "T south x4 y1 spin", 0, 0, 400),
        (TRIPLE, "T east x1 y1 spin", 3, 6, 1600),
        (DOUBLE | {"board": ".#########"}, "T east x0 y1 mini", 1, 0, 200),
        (DOUBLE | {"board": ".#########"}, "T east x0 y1", 1, 0, 100),
        (WELL, "I east x9 y2", 4, 4, 800),
        (WELL | {"back_to_back": True, "combo": 2}, "I east x9 y2", 4, 6, 1300),
        (WELL | {"board": ["#########."] * 4}, "I east x9 y2", 4, 10, 2000),
        (SINGLE | {"back_to_back": True}, "I north x7 y0", 1, 0, 100),
    ],
)
def test_a_known_clear(position, move, lines, attack, score):
    state = after(position, move)
    assert (state["lines"], state["attack"], state["score"]) == (lines, attack, score)


def test_the_fifth_kick_makes_a_full_spin_of_what_would_be_a_mini():
    board = "##......../#........./#.########/#..#######/#..#######"  # one corner in front is empty
    assert "T east x1 y1 spin" in moves_of(TRIPLE | {"board": board})


def test_a_combo_pays_more_and_more_and_only_a_plain_clear_ends_back_to_back():
    attacks = [after(SINGLE | {"combo": combo}, "I north x7 y0")["attack"] for combo in range(13)]
    assert attacks == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5]
    chained = SINGLE | {"combo": 3, "back_to_back": True}
    ends = [after(chained, move) for move in ("I north x7 y0", "I north x3 y1")]
    assert [(state["combo"], state["back_to_back"]) for state in ends] == [(4, False), (0, True)]


def test_a_move_of_the_other_piece_holds():
    first = after(DOUBLE, "I north x7 y2")
    assert (first["hold"], first["piece"], first["next"][:3]) == ("T", "O", "SZJ")
    second = after(DOUBLE | {"hold": "L"}, "L north x7 y2")
    assert (second["hold"], second["piece"]) == ("T", "I")
    assert {move[0] for move in moves_of(DOUBLE | {"hold": "L", "hold_used": True})} == {"T"}


def test_attack_cancels_waiting_lines_and_the_rest_rise_after_a_piece_that_clears_none():
    cleared = after(WELL | {"incoming": 6}, "I east x9 y2")
    assert (cleared["incoming"], len(cleared["board"])) == (2, 1)
    risen = after(WELL | {"incoming": 2}, "I north x3 y4")
    assert (risen["incoming"], len(risen["board"])) == (0, 7)
    assert risen["board"][-1] == risen["board"][-2] and risen["board"][-1].count(".") == 1


def test_garbage_comes_at_its_rate():
    game = movewise.make_game(NAME, {"garbage": 0.3})
    states = game.reset(movewise.game_keys(0, "train", 0, 8000))
    turn = game.turn(states)
    game.apply(states, np.arange(len(states)), turn.moves[turn.offsets[:-1]])
    incoming = states["seen"]["incoming"]
    assert (set(incoming), incoming.mean()) == ({0, 1, 2, 3, 4}, pytest.approx(0.3, abs=0.03))


def test_the_game_is_lost_by_a_lock_above_the_field_or_by_a_blocked_piece():
    tower = {"board": ["######...."] * 20, "piece": "O", "next": "ITSZJ"}
    assert [after(tower, move)["over"] for move in ("O north x0 y20", "O north x7 y0")] == [True, False]
    assert after(tower | {"board": ["....##...."] * 19}, "O north x4 y19")["over"]


@pytest.mark.parametrize(("agent", "garbage"), [("net", 0.3), ("formula", 1.5)])
def test_the_referee_agrees_with_spins_and_garbage(agent, garbage):
    rules = {"garbage": garbage, "max_pieces": 60, "preview": 3}
    assert movewise.verify(NAME, agent=agent, games=2, rules=rules)["decisions"] > 20


ROWS = st.text("#..", min_size=10, max_size=10).filter(lambda row: "." in row)


@settings(max_examples=40)
@given(st.lists(ROWS, max_size=20), st.sampled_from("TTIOSZJL"))
def test_on_any_board_the_referee_finds_the_same_moves_and_each_has_its_keys(rows, piece):
    position = {"board": rows, "piece": piece, "hold": "I", "hold_used": True}
    judge = referee.ModernReferee(GAME.rules.model_dump(), NOTATION.snapshot(running_states(GAME, 1, 1)[0]))
    judge.board = {(x, y) for y, row in enumerate(rows[::-1]) for x in range(10) if row[x] == "#"}
    moves, columns = moves_of(position), views_of(position)["columns"][0]
    assert moves.keys() == {referee.name(piece, *place) for place in judge.places(piece)}
    for name, move in moves.items():
        pose = spawned(columns, PIECES.index(piece))
        for key in move["keys"][:-1]:
            pose = pressed(columns, pose, KEYS.index(key))
        assert (move_of(dropped(columns, pose)), move["keys"][-1]) == (NOTATION.read_move(name), "drop")


def test_a_hold_that_brings_the_same_kind_is_a_move_of_its_own():
    position = {"board": [], "piece": "O", "next": "OTSZJ"}
    assert moves_of(position)["O north x0 y0 hold"]["keys"][0] == "hold"
    assert not any(move & HOLD for move in GAME.legal(views_of(position))[0])
    assert after(position, "O north x0 y0 hold")["hold"] == "O"


def test_such_a_hold_is_offered_for_the_places_that_a_fallen_piece_has_passed():
    position = {"board": ["...#......"] * 10, "piece": "O", "hold": "O", "falling": "O north x0 y0"}
    moves = moves_of(position)
    assert ("O north x8 y0 hold" in moves, "O north x1 y0" in moves, len(moves)) == (True, True, 9)


def test_the_lock_delay_restarts_fifteen_times():
    columns, delay, pose, timers = np.zeros(10, np.int64), LockDelay(), read_pose("T north x4 y1"), []
    for key in [DOWN, DOWN, *[LEFT, RIGHT] * 9]:
        delay.follow(columns, pose, pose := pressed(columns, pose, key))
        timers.append(delay.timer)
    assert (timers, parts_of(pose)[3]) == ([1, 1, *range(2, 17), 16, 16, 16], 0)
