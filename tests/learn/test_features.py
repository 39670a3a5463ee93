"""Feature tables, and that kernels keep to their fields.

The kernels' source is compiled again on tables with gaps between the features. A write outside a field
then lands in a gap, and a hand-typed offset misses its feature.
"""

import inspect
import pickle
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import running_states

import movewise
from movewise.games.doudizhu.recipes import features as doudizhu
from movewise.games.guandan import rules as guandan_rules
from movewise.games.guandan.recipes import features as guandan
from movewise.games.guandan.splits import PLANNER
from movewise.games.tetris.recipes import encoders as tetris
from movewise.games.tetris.recipes import usual
from movewise.games.tetris.recipes.survival import inputs as survival
from movewise.learn.features import FeatureTable, Field
from movewise.learn.rows import put_choice, put_steps

ROOT = Path(__file__).parents[2]
SEAT = FeatureTable(("bid", 2, "their bid"), ("out", 1, "they are out"))
SMALL = FeatureTable(("hand", 3, "The hand"), ("next", SEAT, "The next player"))


def test_a_table_gives_offsets_names_and_columns():
    assert (SMALL.size, SMALL.names) == (6, ("hand", "next_bid", "next_out"))
    assert (SMALL.next, SMALL.next_out, SMALL.span("next_bid")) == (Field(3, 3), Field(5, 1), slice(3, 5))
    assert SMALL.columns() == ["hand[0]", "hand[1]", "hand[2]", "next_bid[0]", "next_bid[1]", "next_out"]
    assert pickle.loads(pickle.dumps(SMALL)).features == SMALL.features
    with pytest.raises(KeyError, match="hand, next_bid, next_out"):
        SMALL.span("foot")


@pytest.mark.parametrize(("name", "width"), [("hand", 1), ("next_bid", 1), ("size", 1), ("A b", 1), ("a", 0)])
def test_a_table_refuses_a_bad_feature(name, width):
    with pytest.raises(ValueError, match=name):
        FeatureTable(*SMALL.entries, (name, width, ""))


@pytest.mark.parametrize(("module", "sizes"), [(doudizhu, [288, 96, 176]), (guandan, [352, 112, 256])])
def test_the_card_games_keep_the_sizes_of_stored_models(module, sizes):
    tables = module.DECISION, module.MOVE, module.HIDDEN
    names = [name for table in tables for name in table.names]
    assert [table.size for table in tables] == sizes
    assert len(set(names)) == len(names)
    assert module.HIDDEN.span("opponent") == slice(sizes[2] - 1, sizes[2])


@pytest.mark.parametrize("width", [1, 3, 16])
def test_steps_and_choices_stay_in_their_field_for_any_value(width):
    for value in (-1000, *range(-1, width + 2), 1000):
        steps, choice = np.full((2, width + 4), 9, np.uint8)
        choice[2:-2] = 0
        put_steps(steps, Field(2, width), value)
        put_choice(choice, Field(2, width), value)
        assert steps.tolist() == [9, 9, *(value > np.arange(width)), 9, 9]
        assert choice.tolist() == [9, 9, *(value == np.arange(width)), 9, 9]


def with_gaps(*entries):
    gaps = [(f"gap{i}", 8, "") for i in range(len(entries))]
    return FeatureTable(*(entry for pair in zip(entries, gaps, strict=True) for entry in pair))


def spread(*modules, change=("", "")):
    """The modules as one, with gaps in their tables. `change` replaces a piece of their source."""
    source = "".join(map(inspect.getsource, modules))
    assert change[0] in source
    for module in modules:
        source = source.replace(f"from {module.__name__} import", "#")
    names = {"__name__": "spread", "with_gaps": with_gaps}
    exec(source.replace(*change).replace("FeatureTable(", "with_gaps("), names)
    return SimpleNamespace(**names)


def check_fields(rows, spread_rows, *tables):
    """The gaps are empty, the rest is what the real kernel wrote, and the sizes agree."""
    in_gap = np.array(["gap" in column for table in tables for column in table.columns()])
    assert not spread_rows[:, in_gap].any(), "a write outside a field"
    assert np.array_equal(spread_rows[:, ~in_gap], rows), "a write outside a field"


def unused(rows, table):
    return {name for name in table.names if not rows[:, table.span(name)].any()}


def guandan_states():
    """Whole deals that start with tribute, each position after the one before it."""
    game, keys = movewise.make_game("guandan"), movewise.game_keys(0, "train", 0, 24)
    states, seen = guandan_rules.deal(keys, -1, np.ones(24, np.bool_)), []
    player = movewise.load_agent(game, "rule")
    while len(rows := np.flatnonzero(states["status"] == 0)):
        seen.append(states.take(rows))
        game.apply(states, rows, movewise.choose(player, game.turn(states, rows)))
    return np.concatenate(seen, dtype=states.dtype)


@pytest.mark.parametrize("name", ["doudizhu", "guandan"])
def test_card_kernels_write_every_field_and_nothing_else(name):
    game = movewise.make_game(name)
    if name == "doudizhu":
        module, states, planners = doudizhu, running_states(game, games=200, plies=70, agent="rule"), ()
    else:
        module, states, planners = guandan, guandan_states(), (np.zeros(1, PLANNER),)
    turn, gapped = game.turn(states), spread(module)
    real, wide = (
        (*m.encode_turn(turn.views, turn.moves, turn.offsets, *planners), m.encode_hidden(states, *planners))
        for m in (module, gapped)
    )
    for rows, spread_rows, table in zip(real, wide, ("DECISION", "MOVE", "HIDDEN"), strict=True):
        check_fields(rows, spread_rows, getattr(gapped, table))
        assert unused(rows, getattr(module, table)) <= {"hidden_spare", "opponent"}
    assert real[0][:, -1].any()
    assert real[1][:, -1].any()
    assert not real[2][:, -1].any()


def test_tetris_kernels_write_only_their_fields():
    game = movewise.make_game("tetris")
    turn = game.turn(running_states(game))
    gapped = spread(usual, tetris)
    real, wide = (m.AfterstateEncoder(10).observe(turn).moves for m in (tetris, gapped))
    check_fields(real, wide, gapped.AFTERSTATE, *[gapped.AFTERSTATE_COLUMN] * 10)
    real, wide = (m.CellEncoder(10, 20, False).observe(turn).decisions for m in (tetris, gapped))
    check_fields(real, wide, gapped.cell_features(10, 20))


def test_the_survival_kernel_writes_only_its_fields():
    game = movewise.make_game("tetris")
    turn = game.turn(running_states(game))
    gapped = spread(usual, survival, change=("np.empty((len(turn.moves)", "np.zeros((len(turn.moves)"))
    real, wide = (m.BoardEncoder(10, 20).observe(turn).moves for m in (survival, gapped))
    check_fields(real, wide, gapped.BOARD, *[gapped.COLUMN] * 10)


def test_a_write_past_a_field_is_caught():
    states = running_states(movewise.make_game("doudizhu"))
    gapped = spread(doudizhu, change=("HIDDEN.true_losers,", "subfield(HIDDEN.true_losers, 0, 7),"))
    with pytest.raises(AssertionError, match="outside a field"):
        check_fields(doudizhu.encode_hidden(states), gapped.encode_hidden(states), gapped.HIDDEN)


def test_remembered_standings_change_no_hidden_row():
    states, planners = guandan_states(), np.zeros(1, PLANNER)
    remembered = guandan.encode_hidden(states, planners)
    states["key"] = np.arange(len(states))  # each position gets a place of its own, in a new thread's memory
    with ThreadPoolExecutor(1) as pool:
        assert np.array_equal(pool.submit(guandan.encode_hidden, states, planners).result(), remembered)


def test_the_page_of_features_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "list_features.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "Run scripts/list_features.py."
