"""What every game, and every agent that needs no outside server or program, must do."""

import contextlib
import json
import zlib

import numpy as np
import pytest
from helpers import running_states
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.recfunctions import repack_fields

import movewise
from movewise.api.agents import built_in_agents, is_outside
from movewise.core.game import BoardGame
from movewise.core.registry import find_game, game_names

GAMES = game_names()
AGENTS = [
    (game, name)
    for game in GAMES
    for name, agent in built_in_agents(find_game(game)).items()
    if not is_outside(agent)
]
every_game = pytest.mark.parametrize("name", GAMES)


def keys(seed, count):
    return movewise.game_keys(seed, "select", 0, count)


@every_game
def test_the_referee_agrees(name):
    assert movewise.verify(name, games=20, seed=5)["decisions"] > 20


@every_game
def test_a_deal_is_the_same_in_any_batch(name):
    game = movewise.make_game(name)
    together = game.reset(keys(1, 8))
    assert game.reset(movewise.game_keys(1, "select", 5, 1))[0] == together[5]
    assert (together != game.reset(keys(2, 8))).all()


def futures(game, states):
    """For each state, the views of its next turns when every player takes the first legal move.

    They show the other players' hands and the later draws. They do not show the key, which always differs.
    """
    states, seen = states.copy(), [[] for _ in states]
    for _ in range(10):
        rows = np.flatnonzero(states["status"] == 0)
        turn = game.turn(states, rows)
        for row, view in zip(rows, turn.views, strict=True):
            seen[row].append(repack_fields(view, recurse=True).tobytes())
        game.apply(states, rows, turn.moves[turn.offsets[:-1]])
    return seen


def check_that_the_hidden_parts_differ(game, states, others):
    if "hands" in states.dtype.names:
        same = [np.array_equal(*pair) for pair in zip(states["hands"], others["hands"], strict=True)]
        assert not any(same), "the same hidden hands"
    pairs = zip(futures(game, states), futures(game, others), strict=True)
    assert not any(one == other for one, other in pairs), "the same future"


def check_that_samples_differ(game):
    views = game.turn(running_states(game, plies=6)).views
    one, other = (game.sample(views, keys(seed, len(views))) for seed in (1, 2))
    check_that_the_hidden_parts_differ(game, one, other)


def check_that_a_redeal_changes_no_score(game, player):
    states = running_states(game, games=2, plies=12)
    redealt = game.sample(game.turn(states).views, keys(3, len(states)))
    check_that_the_hidden_parts_differ(game, states, redealt)
    scores = player.score(game.turn(states))
    assert np.isfinite(scores).any()
    np.testing.assert_array_equal(scores, player.score(game.turn(redealt)), "a score changed")


@every_game
def test_a_sampled_state_gives_the_same_view(name):
    game = movewise.make_game(name)
    turn = game.turn(running_states(game))
    sampled = game.sample(turn.views, keys(1, len(turn)))
    assert (game.turn(sampled).views == turn.views).all()
    game.step(sampled, turn.moves[turn.offsets[:-1]])


@every_game
def test_each_key_samples_a_new_future(name):
    check_that_samples_differ(movewise.make_game(name))


@pytest.mark.parametrize(("name", "agent"), AGENTS)
def test_what_is_hidden_changes_no_score(name, agent):
    game = movewise.make_game(name)
    check_that_a_redeal_changes_no_score(game, movewise.load_agent(game, agent))


@every_game
def test_the_check_of_samples_catches_a_key_that_is_stored_but_never_used(name):
    class Faulty(find_game(name).game):
        def sample(self, views, keys):
            states = super().sample(views, np.zeros_like(keys))
            states["key"] = keys
            return states

        def apply(self, states, rows, moves):
            kept, states["key"] = states["key"].copy(), 0
            rewards = super().apply(states, rows, moves)
            states["key"] = kept
            return rewards

    with pytest.raises(AssertionError, match=r"the same (hidden hands|future)"):
        check_that_samples_differ(Faulty(find_game(name).rules()))


class Leaky:
    """A planted fault: a game that remembers the true states behind the last turn that it gave."""

    def views(self, states, rows):
        self.leaked = states.take(rows)
        return super().views(states, rows)


def leaky_game(name):
    return type("LeakyGame", (Leaky, find_game(name).game), {})(find_game(name).rules())


@every_game
def test_the_check_of_scores_catches_an_agent_that_peeks(name):
    class Peeker(movewise.Agent):
        def score(self, turn):
            seen = [zlib.crc32(b"".join(future)) for future in futures(self.game, self.game.leaked)]
            return np.array(seen, np.float32)[turn.owners]

    game = leaky_game(name)
    with pytest.raises(AssertionError, match="a score changed"):
        check_that_a_redeal_changes_no_score(game, Peeker(game))


@pytest.mark.parametrize("name", [name for name in GAMES if find_game(name).game.seats > 1])
def test_the_check_of_scores_catches_a_redeal_that_changes_only_the_key(name):
    game = leaky_game(name)

    def sample(_views, keys):
        game.leaked["key"] = keys
        return game.leaked

    game.sample = sample
    with pytest.raises(AssertionError, match="the same hidden hands"):
        check_that_a_redeal_changes_no_score(game, movewise.load_agent(game, "random"))


@every_game
def test_step_refuses_an_illegal_move_and_changes_nothing(name):
    game = movewise.make_game(name)
    states = game.reset(keys(0, 2))
    before, turn = states.copy(), game.turn(states)
    for moves, rows in (([turn.moves[0], -77], None), ([turn.moves[0]], None), ([turn.moves[0]], [2])):
        with pytest.raises(movewise.IllegalError):
            game.step(states, moves, rows)
    assert (states == before).all()


@every_game
def test_positions_and_moves_survive_being_written(name):
    game = movewise.make_game(name)
    notation = find_game(name).notation(game)
    for view in np.array_split(views := game.turn(running_states(game, games=3)).views, len(views)):
        written = json.loads(json.dumps(notation.write_position(view[0])))
        read = notation.read_position(written).views
        moves = game.all_legal(view)[0].tolist()
        assert notation.write_position(read[0]) == written
        assert game.all_legal(read)[0].tolist() == moves
        assert [notation.read_move(notation.write_move(move)) for move in moves[:50]] == moves[:50]


@every_game
def test_an_evaluation_is_the_same_at_any_thread_count(name):
    figures = [
        movewise.evaluate(name, "random", games=30, seed=seed, threads=n)
        for seed, n in ((7, 1), (7, 3), (8, 1))
    ]
    assert (figures[0].results, figures[0].decisions) == (figures[1].results, figures[1].decisions)
    assert figures[0].decisions != figures[2].decisions


@every_game
def test_a_recorded_game_replays(name, tmp_path):
    vs = ["random"] if find_game(name).game.seats > 1 else []
    evaluation = movewise.evaluate(name, "random", vs=vs, games=2, record=tmp_path / "games.jsonl")
    count = 2 * len(movewise.make_game(name, evaluation.rules).lineups())
    games = [movewise.replay(tmp_path / "games.jsonl", number + 1) for number in range(count)]
    assert sum(len(game["frames"]) - 1 for game in games) == evaluation.decisions


@pytest.mark.parametrize("name", [name for name in GAMES if issubclass(find_game(name).game, BoardGame)])
def test_the_real_next_position_is_among_the_chance_outcomes(name):
    game = movewise.make_game(name)
    states = running_states(game, plies=8)
    turn = game.turn(states)
    after, rewards = game.afterstates(turn)
    firsts = turn.offsets[:-1]
    outcomes, probabilities, offsets = game.outcomes(after.take(firsts))
    np.testing.assert_array_equal(game.step(states, turn.moves[firsts])[:, 0], rewards[firsts])
    for row in np.flatnonzero(states["status"] == 0):
        own = slice(offsets[row], offsets[row + 1])
        assert probabilities[own].sum() == pytest.approx(1)
        assert (outcomes[own] == game.turn(states, [row]).views[0]).any()


TYPED = st.text('0123456789TJQKAXDBRSHC#./, ，；\n\t♠♦小大王过pasIOZL-[]"', max_size=40) | st.text(max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 20) | st.integers() | st.floats() | TYPED,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(TYPED, inner, max_size=1),
    max_leaves=12,
)


@every_game
def test_a_spoiled_position_is_answered_or_refused_and_never_crashes(name):
    game, adviser = movewise.make_game(name), movewise.Adviser(name, find_game(name).baselines[-1])
    notation = find_game(name).notation(game)
    real = [notation.write_position(view) for view in game.turn(running_states(game, games=2)).views]
    changes = st.dictionaries(st.sampled_from(list(notation.keys)), VALUES, min_size=1, max_size=2)

    @settings(max_examples=400)
    @given(st.sampled_from([dict(notation.example), *real]), changes)
    def check(position, change):
        with contextlib.suppress(movewise.UserError):
            json.dumps(adviser.advise({**position, **change}), allow_nan=False)

    assert adviser.advise(notation.example)["moves"]
    check()
