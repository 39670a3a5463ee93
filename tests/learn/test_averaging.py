import runpy
from pathlib import Path

import numpy as np
import pytest

import movewise
from movewise.api.agents import model_of

average = runpy.run_path(str(Path(__file__).parents[2] / "scripts/average.py"))["average"]


def test_the_average_of_two_models_lies_halfway_between_them():
    first, last = (model_of(name, "doudizhu") for name in ("net", "net-points"))
    mean = average([first, last])
    assert mean.card == last.card
    for name, tensor in mean.tensors.items():
        halfway = (first.tensors[name].astype(np.float32) + last.tensors[name]) / 2
        assert tensor == pytest.approx(halfway, rel=1e-3, abs=1e-6)


def test_models_of_different_shapes_are_not_averaged():
    with pytest.raises(movewise.UserError, match="different layers"):
        average([model_of("net", "doudizhu"), model_of("attention", "doudizhu")])
