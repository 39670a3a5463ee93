"""Which games exist and what each offers. A game's code is imported only when it is asked for."""

import functools
import importlib
import importlib.util
import pkgutil
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from movewise.core.agent import Agent
from movewise.core.codec import Codec
from movewise.core.errors import UserError, unknown
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.model import Model
from movewise.core.notation import Notation
from movewise.core.recipe import Recipe
from movewise.core.referee import Referee
from movewise.core.scene import Scene
from movewise.core.settings import Settings
from movewise.core.text import plain

_MODEL_OF_OTHER_GAME = Phrase(
    "model_of_other_game",
    "{source} is a model for {own}, not for {game}.",
    "{source} 是 {own} 的模型，不能用于 {game}。",
)
_USERS_NETWORK = Phrase(
    "users_network",
    "{source} comes from a user's own recipe. Import the file that defines it, or add --plugin FILE.py.",
    "{source} 来自用户自定义的训练方案。请先导入定义它的文件，或加上 --plugin FILE.py。",
)
_OR_PLUGIN = Phrase(
    "unknown_or_plugin",
    "{unknown} For one of your own, add --plugin FILE.py.",
    "{unknown}若是你自己写的，请加上 --plugin FILE.py。",
)
_NEWER_MODEL = Phrase(
    "newer_model",
    "{source} is a kind of model that this Movewise does not know. Upgrade it.",
    "当前的 Movewise 不认识 {source} 这种模型。请升级。",
)
_MODEL_OF_NEWER_RULES = Phrase(
    "model_of_newer_rules",
    "{source} was trained on the rules of a newer Movewise. Upgrade it.",
    "{source} 是按更新版 Movewise 的规则训练的。请升级。",
)


@dataclass(frozen=True)
class AgentSpec:
    """An agent that needs no model."""

    summary: str
    make: Callable[[Any, Any], Agent]  # from the game and the options
    options: type[Settings] = Settings
    # It runs a program or calls a server. So only the user may name it, and never a request or a stored run.
    outside: bool = False


@dataclass(frozen=True)
class Alias:
    """A name for another agent or for a shipped model, with options that the user's own override."""

    summary: str
    target: str | Path
    options: Mapping[str, Any] = field(default_factory=dict)
    instead: Callable[[Any], str | None] | None = None  # from the rules: a target that suits them better
    second_start: str | None = None  # what `--init` takes in a recipe that cannot start from the target

    def target_under(self, rules: Settings | None) -> str | Path:
        return (self.instead and rules and self.instead(rules)) or self.target


@dataclass(frozen=True)
class ModelSpec:
    """How one kind of model becomes an agent."""

    load: Callable[[Any, Model, Any], Agent]  # from the game, the model and the options
    features_version: int  # the newest that `load` understands
    options: type[Settings] = Settings


@dataclass(frozen=True)
class Prompt:
    """What the agent `llm` tells a language model of a game."""

    base: str = "best"  # the agent that proposes moves; its `explain` gives their features
    priorities: str = ""
    when_ordered: str = "They are ordered best first by another player's score."  # left out under `shuffle`


@dataclass(frozen=True)
class GameSpec:
    """Everything that one game offers."""

    summary: str
    game: type[Game[Any]]
    rules: type[Settings]
    notation: type[Notation[Any]]
    referee: type[Referee] | None
    agents: Mapping[str, AgentSpec | Alias]
    baselines: tuple[str, ...]  # weakest first; in a game with opponents, training is checked on the last
    headline: str  # the metric that says which of two agents is stronger
    eval_games: int  # the default of `eval`
    closing_games: int  # for the table that ends training
    eval_rules: Mapping[str, Any] = field(default_factory=dict)  # defaults in `eval`, under the user's
    models: Mapping[str, ModelSpec] = field(default_factory=dict)
    recipes: Mapping[str, Recipe] = field(default_factory=dict)  # the first is the default
    configs: Path | None = None  # a folder of bundled configurations
    studies: Path | None = None  # and one of studies
    prompt: Prompt = Prompt()
    # A Pillow image, from the game, a snapshot or a position, and each seat's last move.
    picture: Callable[[Any, Mapping[str, Any], Mapping[int, str]], Any] | None = None
    scene: type[Scene[Any]] = Scene  # what the app draws; by default text and buttons
    # In a card game, from a view, its `Knowledge`, some moves and perhaps a budget: each move's proof.
    prove: Callable[..., list[Any]] | None = None
    # In a card game, a `PlayedGame` from the game and the keys of one that a person typed in.
    read_game: Callable[[Any, Mapping[str, Any]], Any] | None = None
    eval_rules_unless: tuple[str, ...] = ()  # a user who names one of these rules gets none of `eval_rules`
    titles: tuple[str, str] | None = None  # its name in English, which names its environment, and in Chinese
    codec: Callable[[Any], Codec] | None = None  # from the game: an environment's actions and observations
    # By a protocol's name: plays an agent as a bot on stdin and stdout, with a seed, and gives its figures.
    bots: Mapping[str, Callable[[Agent, int], dict[str, Any]]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.game.name

    def make(self, rules: Mapping[str, Any] | None = None) -> Game[Any]:
        """The game under the given rule options."""
        return self.game(self.rules.read(rules or {}, f"{self.name} rule"))

    def make_for_eval(self, rules: Mapping[str, Any] | None = None) -> Game[Any]:
        """The game as `eval` plays it: under the given rules, and `eval_rules` for those left open."""
        rules = rules or {}
        return self.make(rules if rules.keys() & self.eval_rules_unless else {**self.eval_rules, **rules})

    def check_model(self, model: Model, source: object) -> ModelSpec:
        """The loader of a model, or one message on why this game cannot play it."""
        if model.game != self.name:
            raise UserError(_MODEL_OF_OTHER_GAME(source=str(source), own=model.game, game=self.name))
        loader = self.models.get(model.kind)
        if not loader and model.kind.startswith("user-"):
            raise UserError(_USERS_NETWORK(source=str(source)))
        if not loader or model.features_version > loader.features_version:
            raise UserError(_NEWER_MODEL(source=str(source)))
        if model.rules_version > self.game.version:
            raise UserError(_MODEL_OF_NEWER_RULES(source=str(source)))
        return loader


_GAMES_PACKAGE = "movewise.games"
_registered: dict[str, GameSpec] = {}


def register_game(spec: GameSpec) -> None:
    """Offer a game that lives outside the package."""
    if spec.name in _folders():
        raise UserError(f"The name {spec.name!r} belongs to a built-in game. Choose another.")
    _registered[spec.name] = spec


def add_recipe(game: str, name: str, recipe: Recipe, models: Mapping[str, ModelSpec]) -> None:
    """Offer one more recipe for a game, with the loaders of its models."""
    spec = find_game(game)
    _registered[game] = replace(
        spec, recipes={**spec.recipes, name: recipe}, models={**spec.models, **models}
    )


def add_agent(game: str, name: str, agent: AgentSpec) -> None:
    """Offer one more agent for a game."""
    spec = find_game(game)
    _registered[game] = replace(spec, agents={**spec.agents, name: agent})


def unknown_or_plugin(kind: str, name: str, known: Iterable[str]) -> UserError:
    """Like `unknown`, for a kind of name that a plugin may add."""
    return UserError(_OR_PLUGIN(unknown=unknown(kind, name, known).message))


def built_in_games() -> list[GameSpec]:
    """The games that ship in the package."""
    return [find_game(name) for name in _folders()]


def game_names() -> list[str]:
    """The names of all games."""
    return sorted({*_folders(), *_registered})


def find_game(name: str) -> GameSpec:
    """The game of this name."""
    if found := _registered.get(name) or _registered.get(plain(name).lower()):
        return found
    folder = _folders().get(plain(name).lower())
    if folder is None:
        raise unknown_or_plugin("game", name, game_names())
    return _built_in(f"{_GAMES_PACKAGE}.{folder}")


@functools.cache
def _built_in(package: str) -> GameSpec:
    """A game's own `SPEC`, joined to the `RECIPES` and `MODELS` of its folder `recipes` if it has one.

    They are joined here so that importing a game's rules imports no learner. That folder may also have
    `AGENTS`, for named agents that need its code.
    """
    spec: GameSpec = importlib.import_module(package).SPEC
    if not importlib.util.find_spec(f"{package}.recipes"):
        return spec
    learning = importlib.import_module(f"{package}.recipes")
    agents = {**spec.agents, **getattr(learning, "AGENTS", {})}
    return replace(spec, agents=agents, recipes=learning.RECIPES, models=learning.MODELS)


def _folders() -> dict[str, str]:
    """Folders by game name. A module's name cannot start with a digit or hold a hyphen.

    So 2048 lives in `g2048`, and modern-tetris in `modern_tetris`.
    """
    modules = pkgutil.iter_modules(importlib.import_module(_GAMES_PACKAGE).__path__)
    folders = [module.name for module in modules if module.ispkg]
    return {re.sub(r"^g(?=\d)", "", folder).replace("_", "-"): folder for folder in folders}
