"""States and turns at a prompt."""

import pickle

import numpy as np
import pytest

import movewise

KEYS = movewise.game_keys(0, "train", 0, 5)


@pytest.mark.parametrize("name", ["tetris", "modern-tetris", "2048", "doudizhu", "guandan"])
def test_states_print_as_the_game_draws_them_and_still_play(name):
    game = pickle.loads(pickle.dumps(movewise.make_game(name)))
    states = game.reset(KEYS)
    before, turn = str(states[4]), game.turn(states)
    assert str(turn).startswith(f"A turn of {name}, 5 games") and "moves: " in str(turn)
    game.step(states, turn.moves[turn.offsets[1:] - 1])
    assert before != str(states[4]) and "to move\n" in before
    assert str(states[4]) in str(states.copy()[[4, 0]]) and repr(states).endswith("and 2 more")
    assert type(states["status"]) is np.ndarray and len(list(states)) == 5
    assert pickle.loads(pickle.dumps(states)).tobytes() == states.tobytes()
    assert (
        movewise.picture(name, states[4])
        == movewise.picture(game, states[4:])
        != movewise.picture(name, states[0])
    )


def test_a_picture_of_a_state_follows_its_rules_and_refuses_what_is_not_one():
    states = movewise.make_game("tetris", {"height": 30}).reset(KEYS)
    assert (
        movewise.picture("tetris", states[0]).height
        > movewise.picture("tetris", {"board": [], "piece": "T"}).height
    )
    for game, wrong in [("tetris", states), ("2048", states[0]), ("tetris", "T")]:
        with pytest.raises(movewise.UserError, match="not one state"):
            movewise.picture(game, wrong)
