"""From a user's `Idea` to a recipe with its own settings and its own kind of model."""

import copy
import difflib
import inspect
import logging
import typing
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field, create_model
from pydantic.fields import FieldInfo

from movewise.api import plans
from movewise.api.agents import load_agent, reaches_outside
from movewise.core.agent import Agent
from movewise.core.errors import UserError, quote
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.recipe import Recipe, RecipeSettings
from movewise.core.registry import GameSpec, ModelSpec, add_recipe, find_game
from movewise.learn.ideas.idea import METHODS, Idea, defined
from movewise.learn.ideas.parts import IdeaRecipe
from movewise.learn.ppo.settings import ScorerShape
from movewise.learn.recipes import recipe_of_parts

Fields = dict[str, Any]  # by name, a type and a default, as `create_model` takes them

_IN_PLAY = {"features", "move_features", "network"}  # the methods that a model needs in order to play
_AUX_WEIGHT = float, Field(1.0, ge=0, description="Weight of the plugin's auxiliary loss")

_NOT_AN_IDEA = Phrase(
    "not_an_idea",
    "Give add_recipe a subclass of extend.Idea itself, not an instance, with one or more of these methods: "
    "{methods}.",
    "add_recipe 需要 extend.Idea 的子类本身（不是实例），并且至少定义以下方法之一：{methods}。",
)
_BAD_DECLARATION = Phrase(
    "bad_setting_declaration",
    "Write the setting {name} in lower case, with a type and a default, as in `cost: float = 0.1`. The type "
    "is float, int, bool, str or a Literal.",
    "设置 {name} 要用小写，并写明类型和默认值，例如 `cost: float = 0.1`。类型可以是 float、int、bool、str "
    "或 Literal。",
)
_SETTING_TAKEN = Phrase(
    "setting_name_taken",
    "The recipe has a setting {name} already. Choose another name, or read that one as self.settings.{name}.",
    "训练方案里已经有设置 {name}。请换一个名称，或用 self.settings.{name} 读取它。",
)
_NO_PLACE = Phrase(
    "no_place_for_idea",
    "The {game} recipe {base} has no place for this idea. Choose `base` from: {able}.",
    "{game} 的训练方案 {base} 不支持这个想法。`base` 可选的有：{able}。",
)
_NO_OPPONENTS = Phrase(
    "no_opponents", "{game} has one player, so it has no opponents.", "{game} 是单人游戏，没有对手。"
)
_NO_OPTIONS = Phrase(
    "no_options_for_idea",
    "A model with a plugin's features or network plays without search. Leave its options out.",
    "使用插件的特征或网络的模型不支持搜索。请去掉它的选项。",
)
_OPPONENT_BY_TEXT = Phrase(
    "opponent_by_text",
    "{agent} would run a Python file or call a server. Give the agent itself, as in MyAgent(self.game).",
    "{agent} 会运行 Python 文件或访问服务器。请直接给出智能体，例如 MyAgent(self.game)。",
)


def declared_settings(idea: type[Idea]) -> Fields:
    """The attributes of an idea that have a type."""
    if not (inspect.isclass(idea) and issubclass(idea, Idea) and (idea is Idea or defined(idea))):
        raise UserError(_NOT_AN_IDEA(methods=", ".join(METHODS)))
    for name, _ in inspect.getmembers(idea, inspect.isfunction):
        near = difflib.get_close_matches(name, set(METHODS) - defined(idea), n=1, cutoff=0.85)
        if near and name not in METHODS and not name.startswith("_"):
            logging.getLogger("movewise").warning(
                f"Movewise never calls {idea.__name__}.{name}. Did you mean {near[0]}?"
            )
    fields = {}
    for name, kind in typing.get_type_hints(idea).items():
        if name in Idea.__annotations__ or name.startswith("_") or typing.get_origin(kind) is typing.ClassVar:
            continue
        is_simple = kind in (float, int, bool, str) or typing.get_origin(kind) is typing.Literal
        if not (is_simple and hasattr(idea, name) and name == name.lower()):
            raise UserError(_BAD_DECLARATION(name=quote(name)))
        default = getattr(idea, name)
        field = copy.copy(default) if isinstance(default, FieldInfo) else Field(default)
        fields[name] = kind, field
    return fields


def with_defaults(
    settings: type[RecipeSettings], defaults: Mapping[str, Any], kind: str
) -> type[RecipeSettings]:
    """These settings with other defaults, which then hold whatever the budget is."""
    checked, fields = settings.read(defaults, kind), Fields()
    for name in defaults:
        old = settings.model_fields[name]
        fields[name] = old.rebuild_annotation(), Field(getattr(checked, name), description=old.description)
    changed: type[RecipeSettings] = create_model("UserSettings", __base__=settings, **fields)
    changed.by_budget = {
        steps: {name: value for name, value in values.items() if name not in defaults}
        for steps, values in settings.by_budget.items()
    }
    return changed


def add_idea(
    game: str, name: str, idea: type[Idea], own: Fields, base: str, defaults: Mapping[str, Any]
) -> None:
    """Put the recipe in the registry. `own` are the settings that the idea declares."""
    spec, methods, kind = find_game(game), defined(idea), f"user-{name}"
    base, usual = plans.find_recipe(spec, base)
    if "opponents" in methods and spec.game.seats == 1:
        raise UserError(_NO_OPPONENTS(game=game))
    if not (usual.parts and _takes(usual, methods)):
        able = ", ".join(key for key, recipe in spec.recipes.items() if _takes(recipe, methods))
        raise UserError(_NO_PLACE(game=game, base=base, able=able))
    settings = _settings(usual.settings, own, methods, defaults, f"{name} setting")
    joined = IdeaRecipe(idea, tuple(own), settings, usual.parts, kind, _load_opponent)
    # With the usual features and network, its models are the usual ones in all but name.
    is_usual = not methods & _IN_PLAY
    told = idea.__doc__ if methods and idea.__doc__ else f"{base}, changed by a plugin"
    recipe = recipe_of_parts(
        told.strip().partition("\n")[0].rstrip("."),
        settings,
        joined.parts,
        (kind, *usual.starts_from) if is_usual else (kind,),
        usual.check_games,
        rules=usual.rules,
        adapt=usual.adapt if is_usual else None,
    )
    recipe = replace(recipe, parts=None)  # one idea builds on another by subclassing it, not as its `base`
    add_recipe(game, name, recipe, {kind: _loader(spec, usual, joined, is_usual)})


def _takes(recipe: Recipe, methods: set[str]) -> bool:
    """A network of the user's own reads any features."""
    asked = methods - {"features", "move_features"} if "network" in methods else methods
    return recipe.parts is not None and not asked & set(recipe.refuses)


def _settings(
    usual: type[RecipeSettings], own: Fields, methods: set[str], defaults: Mapping[str, Any], kind: str
) -> type[RecipeSettings]:
    added: Fields = {"aux_weight": _AUX_WEIGHT} if methods & {"targets", "loss"} else {}
    if "drop_features" not in usual.model_fields:
        added["drop_features"] = str, copy.copy(ScorerShape.model_fields["drop_features"])
    for name in own:
        if name in usual.model_fields or name in added or hasattr(usual, name):
            raise UserError(_SETTING_TAKEN(name=name))
    settings: type[RecipeSettings] = create_model("IdeaSettings", __base__=usual, **added, **own)
    own_defaults = {name: settings.model_fields[name].default for name in own}
    return with_defaults(settings, {**own_defaults, **defaults}, kind)


def _loader(spec: GameSpec, usual: Recipe, joined: IdeaRecipe, is_usual: bool) -> ModelSpec:
    """The usual loader brings its options, such as a search. Not all of them can drop features."""
    usual_kind = usual.starts_from[0]
    loader = spec.models[usual_kind]

    def load(game: Game[Any], model: Model, options: Any) -> Agent:
        if is_usual and ("drop_features" in usual.settings.model_fields or not model.config["drop_features"]):
            return loader.load(game, replace(model, kind=usual_kind), options)
        if options.model_fields_set:
            raise UserError(_NO_OPTIONS())
        return joined.agent(game, model)

    return replace(loader, load=load)


def _load_opponent(game: Game[Any], agent: str | Agent) -> Agent:
    """A name may come from a setting, and so from a stored run, which must never make us run a file."""
    if isinstance(agent, str) and reaches_outside(find_game(game.name), agent):
        raise UserError(_OPPONENT_BY_TEXT(agent=quote(agent)))
    return load_agent(game, agent)
