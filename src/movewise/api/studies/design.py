"""What a study's TOML file says, checked before anything is trained."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from movewise.api import plans, plugin_copies
from movewise.api.catalog import bundled
from movewise.api.plugins import load_plugin
from movewise.core.errors import UserError, quote, unknown
from movewise.core.files import check_folder_name
from movewise.core.messages import Phrase
from movewise.core.registry import GameSpec
from movewise.core.settings import Settings
from movewise.core.text import read_toml
from movewise.learn.run import Budget, StoredPlugin, read_stored

FORMAT = 1
FILE = "study.json"

_BAD_PLUGINS = Phrase(
    "bad_plugins_key",
    'In {path}, `plugins` must be a list of files, as in plugins = ["my_reward.py"].',
    '{path} 里的 `plugins` 必须是文件列表，例如 plugins = ["my_reward.py"]。',
)


class Stage(BaseModel):
    """One call of `train`."""

    recipe: str
    rules: dict[str, Any]
    settings: dict[str, Any]
    share: float = 1.0  # of the variant's budget


class Study(BaseModel):
    """As it is stored in the study's directory. The others are held against the first variant."""

    format: int = FORMAT
    game: str
    name: str
    summary: str
    budget: Budget  # of each run
    seeds: list[int]
    games: int  # that measure each run
    rules: dict[str, Any]  # of those games
    variants: dict[str, list[Stage]]  # each stage starts from the one before
    plugins: list[StoredPlugin] = []

    @property
    def recipes(self) -> set[str]:
        return {stage.recipe for stages in self.variants.values() for stage in stages}

    def folder(self, variant: str, seed: int) -> Path:
        """Where a run lies within the study's directory."""
        return Path(variant, f"seed-{seed}")

    def folders(self, variant: str, seed: int) -> list[Path]:
        """The run of each stage."""
        last = self.folder(variant, seed)
        return [*(last.with_name(f"{last.name}-pretrain") for _ in self.variants[variant][:-1]), last]


class _File(Settings):
    """The keys of the TOML file."""

    game: str | None = None
    summary: str = ""
    plugins: str | list[str] = Field([])
    recipe: str | None = None
    minutes: float | None = None
    steps: int | None = None
    seeds: int = Field(3, ge=1, le=100)
    games: int | None = Field(None, ge=1)
    rules: dict[str, Any] = Field({})
    settings: dict[str, Any] = Field({})
    variants: dict[str, dict[str, Any]] = Field({})


def stored_study(folder: Path) -> Study:
    return read_stored(folder / FILE, Study, FORMAT)


def load_plugins_of(study: str | Path | None) -> None:
    """Load the plugins that a user's study names. Each is looked for beside the study, and then from here."""
    if study is None or not (path := Path(study)).is_file():
        return
    named = read_toml(path).get("plugins", [])
    files = [named] if isinstance(named, str) else named
    if not (isinstance(files, list) and all(isinstance(file, str) for file in files)):
        raise UserError(_BAD_PLUGINS(path=str(path)))
    for file in files:
        load_plugin(path.parent / file if (path.parent / file).is_file() else file)


def read_study(spec: GameSpec, study: str | Path | None, changes: dict[str, Any], first_seed: int) -> Study:
    """A bundled study or a user's file, with the `changes` that flags ask for."""
    known = bundled(spec.studies)
    path = known.get(str(study), Path(study or ""))
    if study is None and len(known) == 1:
        (path,) = known.values()
    elif not path.suffix and not path.is_file():
        raise unknown(f"{spec.name} study", str(study or ""), known)
    section = read_toml(path)
    if changes.keys() & {"minutes", "steps"}:
        section |= {"minutes": None, "steps": None}
    file = _File.read({**section, **changes, "rules": section.get("rules", {})}, "study key")
    file = file.model_copy(update={"rules": {**file.rules, **changes.get("rules", {})}})
    if file.game not in (None, spec.name):
        raise UserError(f"{path} is a study of {file.game}, not of {spec.name}.")
    if len(file.variants) < 2 or len({name.casefold() for name in file.variants}) < len(file.variants):
        raise UserError(
            f"{path} needs two or more tables [variants.NAME], whose names differ by more than case."
        )
    name, recipe = plans.find_recipe(spec, file.recipe)
    rules = {**recipe.rules, **file.rules}
    spec.make_for_eval(rules)
    variants = {}
    for variant, given in file.variants.items():
        check_folder_name(variant)
        try:
            variants[variant] = _stages(spec, plans.Choices(name, file.rules, file.settings), dict(given))
        except UserError as error:
            raise UserError(f"In the variant {quote(variant)} of {path}: {error}") from None
    design = Study(
        game=spec.name,
        name=path.stem,
        summary=file.summary,
        budget=plans.read_budget(file.minutes, file.steps) or plans.USUAL_BUDGET,
        seeds=list(range(first_seed, first_seed + file.seeds)),
        games=file.games or spec.closing_games,
        rules=rules,
        variants=variants,
    )
    design.plugins = list(plugin_copies.in_use(spec.name, sorted(design.recipes)).values())
    return design


def as_begun(design: Study, root: Path, changes: dict[str, Any]) -> Study:
    """A bundled study as `root` holds it, if an upgrade has changed its variants. The flags still count."""
    old = stored_study(root) if (root / FILE).exists() else design
    if (old.game, old.name) != (design.game, design.name) or old.variants == design.variants:
        return design
    first = design.seeds[0]
    asked = {
        "budget": design.budget if changes.keys() & {"minutes", "steps"} else old.budget,
        "seeds": list(range(first, first + changes.get("seeds", len(old.seeds)))),
        "games": changes.get("games", old.games),
        "rules": {**old.rules, **changes.get("rules", {})},
    }
    return old.model_copy(update=asked)


def wanted_variants(design: Study, names: str | Sequence[str]) -> list[str]:
    """The reference and the named variants, or all of them if none is named."""
    names = [names] if isinstance(names, str) else names or list(design.variants)
    for name in names:
        if name not in design.variants:
            raise unknown("variant", name, design.variants)
    reference, *others = design.variants
    return [reference, *(name for name in others if name in names)]


def _stages(spec: GameSpec, shared: plans.Choices, section: dict[str, Any]) -> list[Stage]:
    before = section.pop("pretrain", None)
    last = _stage(spec, shared, section)
    if before is None:
        return [last]
    share = before.pop("share", 0.5) if isinstance(before, dict) else None
    if not isinstance(share, float) or not 0 < share < 1:
        raise UserError("`pretrain` must be a table, whose `share` of the budget is between 0 and 1.")
    first = _stage(spec, shared, before)
    if not set(spec.recipes[first.recipe].starts_from) & set(spec.recipes[last.recipe].starts_from):
        raise UserError(f"{last.recipe} cannot start from what {first.recipe} trains.")
    return [first.model_copy(update={"share": share}), last.model_copy(update={"share": 1 - share})]


def _stage(spec: GameSpec, shared: plans.Choices, section: dict[str, Any]) -> Stage:
    """The study's settings hold only for its own recipe."""
    config = section.pop("config", None)
    own = plans.choices_in(section, "it")
    own = own if config is None else own.over(plans.read_config(spec, str(config)))
    name, recipe = plans.find_recipe(spec, own.recipe or shared.recipe)
    own = own.over(shared if name == shared.recipe else plans.Choices(name, shared.rules, {}))
    spec.make({**recipe.rules, **own.rules})
    settings = recipe.settings.read(own.settings, f"{name} setting").model_dump(include=set(own.settings))
    return Stage(recipe=name, rules=dict(own.rules), settings=settings)
