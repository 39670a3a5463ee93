"""Version 2 of the features: those of `features`, and the robs and doubles after them."""

from dataclasses import replace

import numpy as np

from movewise.core.arrays import Array, Views
from movewise.core.kernel import kernel
from movewise.core.model import Model
from movewise.games.doudizhu.auction import NO_DOUBLING, count_robs, has_doubled, is_doubling
from movewise.games.doudizhu.recipes import features
from movewise.learn.features import FeatureTable
from movewise.learn.rows import put_number, put_steps

VERSION = 2
CALLS = FeatureTable(
    ("robbing", 1, "The auction is one of calls. Each `bid` is then 0 to 3: decline, call, rob, rob back"),
    ("robs", 3, "Robs so far, in steps"),
    ("doubling", 1, "The rules have doubling"),
    ("asked_to_double", 1, "The doubling is under way"),
    ("doubled", 3, "Whether the player, the next player and the previous player have doubled"),
)
DECISION = features.DECISION.joined(*CALLS.entries)


@kernel
def encode_calls(views: Views) -> Array:
    """A `CALLS` row for each view."""
    rows = np.zeros((len(views), CALLS.size), np.uint8)
    for i in range(len(views)):
        row, public = rows[i], views[i].public
        put_steps(row, CALLS.robbing, int(public.robbing))
        put_steps(row, CALLS.robs, count_robs(public))
        put_steps(row, CALLS.doubling, int(public.doubling != NO_DOUBLING))
        put_steps(row, CALLS.asked_to_double, int(is_doubling(public)))
        for step in range(3):
            put_number(row, CALLS.doubled, step, has_doubled(public, (views[i].seat + step) % 3))
    return rows


def widened(model: Model) -> Model:
    """A model of version 1 as one of version 2 that plays the same: its weights for `CALLS` are 0."""
    first = model.tensor("tower.0.weight", (None, None), np.floating)
    first = np.insert(first, [min(features.DECISION.size, first.shape[1])] * CALLS.size, 0, axis=1)
    return replace(model, features_version=VERSION, tensors={**model.tensors, "tower.0.weight": first})
