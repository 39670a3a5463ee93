"""What is checked before a study trains, and after it."""

import contextlib
import logging
import tempfile
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import numpy as np

from movewise.api import plans
from movewise.api.studies.design import Stage, Study
from movewise.api.studies.results import stored_result
from movewise.api.training import train
from movewise.core.errors import MovewiseError, UserError, quote
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.registry import GameSpec
from movewise.core.usercode import cause_of
from movewise.learn.run import Run

# A network's trial plays few games for long enough that some end, since many a reward is paid only then.
_TRIAL_GAMES, _TRIAL_STEPS = 8, 1200

_BAD_VARIANT = Phrase(
    "bad_variant",
    "The variant {variant} fails, so nothing was trained. {cause}",
    "变体 {variant} 无法运行，所以没有开始任何训练。{cause}",
)


def try_variants(spec: GameSpec, study: Study, names: Iterable[str], here: bool) -> None:
    """Train each variant for a moment, and throw the runs away. Memory counts only if they run `here`."""
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            start = None
            try:
                for place, stage in enumerate(study.variants[name]):
                    start = _try_stage(spec, stage, start, Path(folder, str(place)), here)
            except MovewiseError as error:
                cause = error.__cause__ if isinstance(error.__cause__, MovewiseError) else error
                raise UserError(_BAD_VARIANT(variant=quote(name), cause=cause_of(cause))) from error


def _try_stage(spec: GameSpec, stage: Stage, start: Path | None, out: Path, here: bool) -> Path:
    if here:
        plans.fitted_to_memory(spec.recipes[stage.recipe].settings.read(stage.settings, "setting"), 1, True)
    plays_batches = "games" in stage.settings
    shorter = dict.fromkeys(("check_every", "check_games", "keep_every"), 0)
    if plays_batches:
        shorter["games"] = _TRIAL_GAMES
    if stage.settings.get("demonstrations"):
        shorter["demonstrations"] = _TRIAL_GAMES
    trained = train(
        spec.name,
        recipe=stage.recipe,
        rules=stage.rules,
        settings=stage.settings | shorter,
        steps=_TRIAL_STEPS if plays_batches else 1,
        init=start,
        out=out,
        threads=1,
    )
    if trained.stopped == "interrupted":
        raise KeyboardInterrupt
    return out


def identical_variants(study: Study, root: Path) -> list[list[str]]:
    """The pairs of variants that ended with the same weights from the same seed, with a warning for each."""
    pairs = []
    for pair in combinations(study.variants, 2):
        runs = ([root / study.folder(name, seed) for name in pair] for seed in study.seeds)
        finished = next((both for both in runs if all(map(stored_result, both))), None)
        with contextlib.suppress(UserError):  # a damaged run has its own warning
            if finished and _same_results(*finished) and _same_weights(*(Run(f).model() for f in finished)):
                pairs.append(list(pair))
                logging.getLogger("movewise").warning(
                    f"The variants {quote(pair[0])} and {quote(pair[1])} ended with identical weights, so "
                    "what differs between them had no effect on training."
                )
    return pairs


def _same_results(one: Path, other: Path) -> bool:
    """This is far quicker to tell than whether two large models are the same."""
    first, second = ((stored_result(run) or {}).get("results") for run in (one, other))
    return first == second


def _same_weights(one: Model, other: Model) -> bool:
    """A layer that only one of them has, such as that of an auxiliary loss, is left out."""
    shared = one.tensors.keys() & other.tensors.keys()
    return bool(shared) and all(np.array_equal(one.tensors[name], other.tensors[name]) for name in shared)
