"""Random streams, and the cache of compiled kernels."""

import importlib
import shutil
import sys

import numpy as np
import pytest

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


@pytest.fixture
def doubler(tmp_path, monkeypatch):
    """Loads a kernel anew, as another start of the program would. Its cache is the folder `cache`."""
    source = "from movewise.core.kernel import kernel\n@kernel\ndef double(x): return 2 * x"
    (tmp_path / "doubling.py").write_text(source, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    kernel._warn_not_kept.cache_clear()
    yield lambda: importlib.reload(importlib.import_module("doubling")).double
    sys.modules.pop("doubling", None)
    kernel._warn_not_kept.cache_clear()


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 40])
def test_a_damaged_cache_is_compiled_again_and_mended(doubler, tmp_path, suffix, kept):
    assert doubler()(2) == 4
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    for hits in (0, 1):
        double = doubler()
        assert (double(3), len(double.stats.cache_hits)) == (6, hits)


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_kernel_runs_where_no_cache_can_be_written(doubler, tmp_path, caplog, from_the_start):
    if not from_the_start:
        double = doubler()
        shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").write_text("in the way", "utf-8")
    assert (doubler() if from_the_start else double)(4) == 8
    assert caplog.text.count(f"Cannot write in {tmp_path / 'cache'}") == 1
    assert not list(tmp_path.rglob("*.nbi"))
