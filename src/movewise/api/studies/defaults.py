"""The defaults of a study's runs. They must be the same for all of them, even across an upgrade."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from movewise.api import plans
from movewise.api.studies.design import Stage, Study
from movewise.core.errors import UserError
from movewise.core.registry import GameSpec
from movewise.learn.run import Run

_Kind = tuple[tuple[str, ...], float]  # of a stage: the recipes up to it, and its share of the budget


def with_all_settings(spec: GameSpec, study: Study, root: Path) -> Study:
    """The study with every setting spelled out. The runs that `root` already holds decide the defaults."""
    earlier, variants = _earlier_defaults(spec, study, root), {}
    for name, stages in study.variants.items():
        variants[name] = stages = [stage.model_copy() for stage in stages]
        for place, stage in enumerate(stages):
            values = earlier[_kind(stages, place)] | _chosen(spec, stage)
            budget = study.budget.model_copy(update={"amount": study.budget.amount * stage.share})
            settings = spec.recipes[stage.recipe].settings.read(values, f"{stage.recipe} setting")
            if place:
                settings = plans.fitted_to_imitation(spec, settings, stages[place - 1].recipe)
            stage.settings = plans.fitted_to_budget(settings, budget, workers=1).model_dump()
    return study.model_copy(update={"variants": variants})


def _chosen(spec: GameSpec, stage: Stage) -> dict[str, Any]:
    """A stage's own settings, and those that follow from them, as Tetris's network does from its actions."""
    settings = spec.recipes[stage.recipe].settings.read(stage.settings, f"{stage.recipe} setting")
    return settings.model_dump(exclude_unset=True)


def _kind(stages: Sequence[Stage], place: int) -> _Kind:
    return tuple(stage.recipe for stage in stages[: place + 1]), stages[place].share


def _earlier_defaults(spec: GameSpec, study: Study, root: Path) -> dict[_Kind, dict[str, Any]]:
    """What the stored runs used where their stage set nothing."""
    found: dict[_Kind, dict[str, Any]] = defaultdict(dict)
    for name, stages in study.variants.items():
        for seed in study.seeds:
            for place, (stage, folder) in enumerate(zip(stages, study.folders(name, seed), strict=True)):
                kind = spec.recipes[stage.recipe].settings
                # Free text is left out, since it could name a program and the folder may be someone else's.
                unset = kind.model_fields.keys() - _chosen(spec, stage).keys() - kind.free_text()
                with contextlib.suppress(UserError):  # a run that has not started, or that is damaged
                    used = {**kind.unstored, **Run(root / folder).info().settings}
                    found[_kind(stages, place)] |= {key: used[key] for key in unset & used.keys()}
    return found
