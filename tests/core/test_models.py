"""Model files: they come back as they were saved, and any other file gets one message."""

import dataclasses
import pickle

import numpy as np
import pytest
import safetensors.numpy
from helpers import refusal

from movewise import UserError
from movewise.api.agents import find_model
from movewise.core import model as models
from movewise.core.registry import find_game

SMALL = models.Model(
    "game", 1, "kind", 1, {"size": 2}, {"weights": np.arange(6.0).reshape(2, 3)}, {"名": "字"}
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "模型 1.safetensors"


def test_a_model_comes_back_as_it_was_saved(path):
    models.save_model(SMALL, path)
    loaded = models.load_model(path)
    np.testing.assert_array_equal(loaded.tensors["weights"], SMALL.tensors["weights"])
    assert dataclasses.replace(loaded, tensors={}) == dataclasses.replace(SMALL, tensors={})


def test_a_change_to_any_byte_or_a_cut_at_any_byte_is_noticed(path):
    models.save_model(SMALL, path)
    whole = path.read_bytes()
    for i in range(len(whole)):
        for damaged in (whole[:i], whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(UserError, match=r"damaged|not made by Movewise"):
                models.load_model(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"weights": [1.0]}), "not a Movewise model"),
        (safetensors.numpy.save({"weights": np.zeros(3)}), "not made by Movewise"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not a Movewise model"),
    ],
)
def test_a_foreign_file_is_refused(path, content, message):
    path.write_bytes(content)
    assert message in refusal("eval", "doudizhu", path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": "2048"}, "for 2048, not for doudizhu"),
        ({"kind": "oracle"}, "Upgrade"),
        ({"features_version": 999}, "Upgrade"),
        ({"rules_version": 999}, "Upgrade"),
        ({"tensors": {}}, "missing or has the wrong shape"),
        ({"config": {"width": 9, "layers": 1, "head_width": 8}}, "missing or has the wrong shape"),
        ({"config": {}}, "model size"),
        ({"tensors": {"weights": np.array([np.nan])}}, "not finite"),
    ],
)
def test_a_model_that_cannot_be_played_says_why(path, change, message):
    models.save_model(dataclasses.replace(find_model(find_game("doudizhu"), "net"), **change), path)
    assert message in refusal("eval", "doudizhu", path)


def test_a_newer_format_asks_for_an_upgrade(path):
    models.write_tensors(path, SMALL.tensors, {"format": models.FORMAT + 1})
    assert "newer Movewise" in refusal("eval", "doudizhu", path)
