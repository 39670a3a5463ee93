"""Turning the arguments of `train` into a checked plan, before anything is written."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from movewise.api.agents import find_model, named_agent, reaches_outside
from movewise.api.catalog import bundled
from movewise.core.display import cell
from movewise.core.errors import UserError, quote, unknown
from movewise.core.game import Game
from movewise.core.machine import free_memory, thread_count
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.recipe import NETWORK_DEVICES, Recipe, RecipeSettings
from movewise.core.registry import Alias, GameSpec, find_game, unknown_or_plugin
from movewise.core.text import plain, read_toml
from movewise.learn.run import Budget, RunInfo
from movewise.learn.settings import AnchoredSettings, ImitationSettings

USUAL_BUDGET = Budget(unit="seconds", amount=120)
MOST_COUNTED = 4  # workers, in choosing defaults. More make each update's batch larger, but add no updates

_NO_RECIPE = Phrase("no_recipe", "{game} has no recipe to train with.", "{game} 没有训练方案。")
_BAD_MINUTES = Phrase(
    "bad_minutes",
    "--minutes must be a number above 0, not {minutes}.",
    "`minutes` 必须是大于 0 的数，不能是 {minutes}。",
)
_NOBODY_TO_CHECK_AGAINST = Phrase(
    "nobody_to_check_against",
    "{game} has one player, so its checks have no opponent. Leave `check_against` out.",
    "{game} 是单人游戏，检验时没有对手。请不要设置 `check_against`。",
)
_UNTRUSTED_TEACHER = Phrase(
    "untrusted_teacher",
    "That run's {setting}, {teacher}, runs a Python file or calls a server. If you trust it, name it again "
    "with --set {setting}=AGENT.",
    "这次训练的 {setting}（{teacher}）会运行 Python 文件或访问服务器。若你信任它，请在终端里用 --set"
    " {setting}=AGENT 再指定一次。",
)
_TOO_LITTLE_MEMORY = Phrase(
    "too_little_memory", "{shortage} {cures}.", "{shortage}请关闭其他程序，或调小批量、回放等设置。"
)
_MEMORY_NEEDED = Phrase(
    "memory_needed",
    "These settings need about {needed} GB of memory, and {free} GB is free.",
    "这些设置大约需要 {needed} GB 内存，目前空闲 {free} GB。",
)


@dataclass(frozen=True)
class Choices:
    """The recipe, rules and settings that a user asked for, still unchecked."""

    recipe: str | None
    rules: Mapping[str, Any]
    settings: Mapping[str, Any]

    def over(self, base: "Choices") -> "Choices":
        """These choices, with `base` filling in what they leave open."""
        rules, settings = {**base.rules, **self.rules}, {**base.settings, **self.settings}
        return Choices(self.recipe or base.recipe, rules, settings)


def read_config(spec: GameSpec, config: str | Path) -> Choices:
    """A TOML file, or the bundled configuration of that name: `recipe`, `[rules]`, and settings."""
    known = bundled(spec.configs)
    path = known.get(str(config), Path(config))
    if not path.suffix and len(path.parts) == 1 and not path.exists():
        raise unknown("bundled configuration", str(config), known)
    return choices_in(read_toml(path), str(path))


def choices_in(section: dict[str, Any], where: str) -> Choices:
    """The choices of a section of a TOML file, which is used up."""
    recipe, rules, settings = (
        section.pop("recipe", None),
        section.pop("rules", {}),
        section.pop("settings", {}),
    )
    if not (isinstance(recipe, str | None) and isinstance(rules, dict) and isinstance(settings, dict)):
        raise UserError(f"In {where}, `recipe` must be a name, and [rules] and [settings] must be tables.")
    return Choices(recipe, rules, {**section, **settings})


def find_recipe(spec: GameSpec, name: str | None) -> tuple[str, Recipe]:
    """A recipe and its name; without a name, the game's default."""
    if not spec.recipes:
        raise UserError(_NO_RECIPE(game=spec.name))
    key = next(iter(spec.recipes)) if name is None else plain(name).lower()
    if key not in spec.recipes:
        raise unknown_or_plugin(f"{spec.name} recipe", key, spec.recipes)
    return key, spec.recipes[key]


def trained_rules(spec: GameSpec, info: RunInfo) -> dict[str, Any]:
    """The rules that a run trained under, where they are not the game's own."""
    return {**find_recipe(spec, info.recipe)[1].rules, **info.rules}


def check_opponent(spec: GameSpec, settings: Mapping[str, Any]) -> str | None:
    """Whom a run with these settings plays in its checks. In a one-player game, nobody."""
    named: str = settings.get("check_against", "")
    if spec.game.seats > 1:
        return named or spec.baselines[-1]
    if named:
        raise UserError(_NOBODY_TO_CHECK_AGAINST(game=spec.name))
    return None


def final_opponents(spec: GameSpec, deciding: str | None) -> list[str]:
    """Whom trained runs play. They are compared against the last. No names stand for the baselines."""
    return [*(name for name in spec.baselines if name != deciding), deciding] if deciding else []


def read_budget(minutes: float | None, steps: int | None) -> Budget | None:
    """The budget that was asked for, if one was."""
    if minutes is not None and steps is not None:
        raise UserError("Give --minutes or --steps, not both.")
    if minutes is not None and not (minutes > 0 and math.isfinite(minutes * 60)):
        raise UserError(_BAD_MINUTES(minutes=str(minutes)))
    if steps is not None and not 1 <= steps <= 10**15:
        raise UserError(f"--steps must be from 1 to 10^15, not {steps}.")
    if minutes is not None:
        return Budget(unit="seconds", amount=minutes * 60)
    return None if steps is None else Budget(unit="steps", amount=steps)


def resumed_choices(spec: GameSpec, info: RunInfo, asked: Choices) -> Choices:
    """A stored run's choices under new settings. Its game, recipe and rules cannot change."""
    if info.game != spec.name:
        raise UserError(f"That run trains {info.game}, not {spec.name}.")
    name, recipe = find_recipe(spec, asked.recipe or info.recipe)
    stored = trained_rules(spec, info)
    if name != info.recipe or spec.make(stored).rules != spec.make({**stored, **asked.rules}).rules:
        raise UserError("A run keeps its recipe and rules. To change them, start a new run with --init RUN.")
    for setting in ("teacher", "check_against"):
        agent = str(info.settings.get(setting, ""))
        if setting not in asked.settings and reaches_outside(spec, agent):  # the run may be someone else's
            raise UserError(_UNTRUSTED_TEACHER(setting=setting, teacher=quote(agent)))
    return Choices(name, info.rules, {**recipe.settings.unstored, **info.settings, **asked.settings})


def starting_model(game: Game[Any], recipe: Recipe, init: str | Path) -> Model:
    """The model that a new run starts from."""
    spec = find_game(game.name)
    model = find_model(spec, init, game.rules)
    alias = named_agent(spec, init) if isinstance(init, str) else None
    if model.kind not in recipe.starts_from and isinstance(alias, Alias) and alias.second_start:
        second = find_model(spec, alias.second_start, game.rules)
        model = second if second.kind in recipe.starts_from else model
    if model.kind not in recipe.starts_from:
        able = [name for name, other in spec.recipes.items() if model.kind in other.starts_from]
        cure = f" Use --recipe {' or '.join(able)}." if able else ""
        raise UserError(
            f"This recipe cannot start from {quote(str(init))}, a model of kind {model.kind}.{cure}"
        )
    return recipe.adapt(game, model) if recipe.adapt else model


def fitted_to_imitation(spec: GameSpec, settings: RecipeSettings, before: str) -> RecipeSettings:
    """The settings of a run after the recipe `before`. If that imitates, the defaults preserve it."""
    made_by = spec.recipes.get(before)
    if made_by and issubclass(made_by.settings, ImitationSettings) and isinstance(settings, AnchoredSettings):
        return settings.read(
            {**settings.after_imitation, **settings.model_dump(exclude_unset=True)}, "setting"
        )
    return settings


def fitted_to_budget(settings: RecipeSettings, budget: Budget, workers: int) -> RecipeSettings:
    """The settings of a new run. What neither the user nor a starting model has set follows the budget."""
    steps = budget.amount * (
        1 if budget.unit == "steps" else min(workers, MOST_COUNTED) * settings.usual_speed
    )
    chosen = settings.model_dump(exclude_unset=True)
    return settings.read({**settings.for_budget(steps), **chosen}, "setting")


def fitted_to_model(settings: RecipeSettings, model: Model, asked: Choices) -> RecipeSettings:
    """The settings that really hold when training starts from a model, whose sizes cannot change.

    A default gives way in silence. A value that the user asked for gives way with a warning.
    """
    fixed = settings.fixed_by(model.config)
    for key, value in fixed.items():
        if key in asked.settings and getattr(settings, key) != value:
            logging.getLogger("movewise").warning(
                f"The setting {key}={cell(getattr(settings, key))} has no effect: the model keeps its "
                f"{key}={cell(value)}. To change it, train a new run without --resume or --init."
            )
    return settings.read({**settings.model_dump(exclude_unset=True), **fixed}, "model size")


def threads_and_workers(recipe: Recipe, threads: int | None, workers: int | None) -> tuple[int, int]:
    """How many of each will really run. In a recipe that cannot scale, the threads are the workers."""
    if recipe.scales_by or workers is None:
        threads = thread_count(threads)
        return threads, threads if workers is None else workers
    if threads is not None and thread_count(threads) != workers:
        logging.getLogger("movewise").warning(
            "--workers has no effect beside --threads: in this recipe each thread is one worker."
        )
        return threads, threads
    return workers, workers


def workers_on(device: str, workers: int | None) -> int | None:
    """The workers that a device can take. Each is a thread, and PyTorch cannot share `mps` among threads."""
    if device != "mps":
        return workers
    if workers != 1:
        logging.getLogger("movewise").warning("Using one worker, because only one thread may drive mps.")
    return 1


def fitted_to_memory(settings: RecipeSettings, workers: int, asked: bool) -> int:
    """The number of workers that the free memory holds. A number that the user `asked` for is never lowered.

    Settings that do not fit are refused here, before they make the whole machine crawl.
    """
    free = free_memory()
    fitting = next((count for count in range(workers, 0, -1) if settings.memory(count) <= free), 0)
    if fitting == workers:
        return workers
    shortage = _MEMORY_NEEDED(needed=f"{settings.memory(workers) / 1e9:,.1f}", free=f"{free / 1e9:,.1f}")
    if fitting and not asked:
        logging.getLogger("movewise").warning(f"{shortage} Using {fitting} of {workers} workers.")
        return fitting
    cures = [f"use --workers {fitting}"] if fitting else []
    if settings.memory_settings:
        cures.append(f"lower one of these: {', '.join(settings.memory_settings)}")
    raise UserError(
        _TOO_LITTLE_MEMORY(shortage=shortage, cures=", or ".join(["Close other programs", *cures]))
    )


def choose_device(recipe: Recipe, device: str, on_cluster: bool) -> str:
    """The device to train on. `auto` is the CPU: these networks are made for it."""
    if on_cluster and not recipe.scales_by:
        raise UserError(
            "This recipe's threads share one memory, so it cannot use a cluster. Leave --ray out."
        )
    if on_cluster and device not in ("auto", "cpu"):
        raise UserError("On a cluster the workers use CPUs. Leave --device out.")
    if device not in (known := ("auto", *NETWORK_DEVICES)):
        raise unknown("device", device, known)
    if device != "auto" and device not in recipe.devices:
        raise UserError(f"This recipe does not run on {device}. Use --device {recipe.devices[0]}.")
    if device in ("cuda", "mps"):
        import torch

        if not (torch.cuda if device == "cuda" else torch.backends.mps).is_available():
            raise UserError(
                f"This PyTorch finds no {device} device. Use --device cpu, or install a build for it."
            )
    return recipe.devices[0] if device == "auto" else device
