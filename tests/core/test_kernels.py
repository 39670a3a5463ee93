"""Random streams, and the cache of compiled kernels."""

import numpy as np

from movewise.core import kernel
from movewise.core.randomness import draw_many, game_keys, shuffle


def test_draws_are_splitmix64():
    # The reference sequence of SplitMix64 from the state 1234567.
    assert draw_many(np.uint64(1234567), 0, 2).tolist() == [6457827717110365317, 3203168211198807973]


def test_training_selection_and_reporting_share_no_game():
    keys = [game_keys(seed, purpose, 0, 5000) for seed in (0, 1) for purpose in ("train", "select", "report")]
    assert len(np.unique(keys)) == 6 * 5000


def test_every_order_is_as_likely():
    orders = np.tile(np.arange(3), (12_000, 1))
    for order, key in zip(orders, game_keys(0, "train", 0, len(orders)), strict=True):
        shuffle(order, key)
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 6
    assert np.abs(counts - 2000).max() < 150


def test_the_cache_follows_a_change_in_a_file_that_is_imported(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel, "_SOURCE_ROOT", tmp_path)
    (package := tmp_path / "movewise").mkdir()
    sources = {"a": "from movewise.b import X", "b": "from movewise import (\n    c,\n)", "c": "", "d": ""}
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source, "utf-8")
    folders = [kernel.cache_folder.__wrapped__(package / "a.py")]
    for name in "dc":
        (package / f"{name}.py").write_text("X = 2", "utf-8")
        folders.append(kernel.cache_folder.__wrapped__(package / "a.py"))
    assert folders[0] == folders[1] != folders[2]
