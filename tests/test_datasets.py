"""`dataset`: games as arrays."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from helpers import cli_here, refusal

import movewise
from movewise.arena.records import read_records
from movewise.core.registry import find_game

DOUDIZHU = Path(__file__).parent / "doudizhu" / "data" / "games-1.jsonl"
TYPED = Path(__file__).parent / "data" / "typed-doudizhu-2.toml"


def written(path, *arguments, **options):
    movewise.dataset(*arguments, out=path, **options)
    with np.load(path) as file:
        return dict(file)


def played_codes(data):
    return data["move_codes"][data["offsets"][:-1] + data["choices"]]


@pytest.mark.parametrize(
    ("name", "agent", "rules"),
    [
        ("doudizhu", "net", {}),
        ("guandan", "net", {}),
        ("2048", "greedy", {}),
        ("tetris", "planner", {"max_pieces": 30}),
        ("modern-tetris", "formula", {"max_pieces": 30}),
    ],
)
def test_the_rows_are_the_agents_own_game(name, agent, rules, tmp_path):
    data = written(tmp_path / "a.npz", name, agent, games=2, rules=rules, seed=5, threads=1)
    game = movewise.make_game(name, rules)
    states, rows, rewards = game.reset(movewise.game_keys(5, "train", 1, 1)), [], []
    moves, row = played_codes(data), np.flatnonzero(data["games"] == 1)[0]
    while not states["status"][0]:
        turn = game.turn(states)
        if free := len(turn.moves) > 1:
            assert (data["move_codes"][slice(*data["offsets"][row : row + 2])] == turn.moves).all()
            assert data["seats"][row] == states["seat"][0]
            rows.append((row, len(rewards)))
        rewards.append(game.step(states, moves[row : row + 1] if free else turn.moves)[0])
        row += free
    assert row == len(moves)
    for row, ply in rows:
        assert data["results"][row] == np.sum(rewards[ply:], axis=0)[data["seats"][row]]
    assert data["observations"].shape == (len(moves), len(data["observation_columns"]))
    assert data["moves"].shape == (data["offsets"][-1], len(data["move_columns"]))
    assert json.loads(data["about"][0])["decisions"] == len(moves)


def test_records_give_their_moves_and_one_player_can_be_picked(tmp_path):
    data, records = written(tmp_path / "a.npz", "doudizhu", records=DOUDIZHU), list(read_records(DOUDIZHU))
    notation = find_game("doudizhu").notation(movewise.make_game("doudizhu"))
    for number, record in enumerate(records):
        moves = iter(record.moves)
        assert all(notation.write_move(code) in moves for code in played_codes(data)[data["games"] == number])
    name = records[0].players[0]
    own = [
        records[game].players[seat] == name for game, seat in zip(data["games"], data["seats"], strict=True)
    ]
    picked = written(tmp_path / "b.npz", "doudizhu", records=DOUDIZHU, player=name)
    assert 0 < sum(own) < len(own)
    assert (picked["observations"] == data["observations"][own]).all()


def test_a_typed_game_gives_only_the_seat_that_was_seen(tmp_path):
    data = written(tmp_path / "a.npz", "doudizhu", records=TYPED)
    assert data["seats"].tolist() == [0] * 8
    assert (data["results"] == 2).all()


def test_threads_change_nothing_and_memory_does_not_grow(tmp_path, monkeypatch):
    monkeypatch.setattr("movewise.arena.choices._DEALS_AT_ONCE", 8)
    one, two = (written(tmp_path / f"{n}.npz", "doudizhu", "random", games=20, threads=n) for n in (1, 2))
    assert all(np.array_equal(one[name], two[name]) for name in one)
    peaks = []
    for games in (20, 200):
        tracemalloc.start()
        about = movewise.dataset("doudizhu", "random", games=games, out=tmp_path / f"{games}.npz", threads=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < np.prod(about["arrays"]["moves"]) / 5


def test_the_command_and_its_refusals(tmp_path):
    out = ["--out", tmp_path / "a.npz"]
    assert "either an agent" in refusal("dataset", "doudizhu", *out)
    assert "game 1: It is a game of doudizhu" in refusal("dataset", "guandan", "--records", DOUDIZHU, *out)
    assert "no player called" in refusal("dataset", "doudizhu", "--records", DOUDIZHU, "--player", "x", *out)
    assert list(tmp_path.iterdir()) == []
    assert "of 3 games" in cli_here("dataset", "doudizhu", "rule", "--games", 3, *out).stdout
    assert "exists" in refusal("dataset", "doudizhu", "rule", *out)
