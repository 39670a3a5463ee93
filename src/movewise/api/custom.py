"""What a plugin calls to offer its games, recipes and agents."""

import functools
import inspect
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from movewise.api import userfiles
from movewise.api.agents import built_in_agents, load_agent
from movewise.api.ideas import add_idea, declared_settings, with_defaults
from movewise.api.userfiles import Addition, Name, UserFile
from movewise.core import registry
from movewise.core.agent import Agent
from movewise.core.errors import UserError, kind_of_name, quote
from movewise.core.game import Game
from movewise.core.messages import Phrase
from movewise.core.plain import PlainGame, agent_spec
from movewise.core.recipe import NETWORK_DEVICES, Recipe
from movewise.core.registry import GameSpec, ModelSpec, find_game
from movewise.learn import plain
from movewise.learn.agents import NetworkAgent
from movewise.learn.blueprint import Blueprint
from movewise.learn.ideas.idea import Idea
from movewise.learn.observation import Encoder
from movewise.learn.settings import ImitationSettings

if TYPE_CHECKING:
    from movewise.learn.networks import Network

MakeAgent = Callable[[Any], Agent]  # from the game; usually a subclass of `Agent`
MAX_MOVES = 1000  # in a maze, say, an agent that has learned little walks in a circle for ever

_BAD_NAME = Phrase(
    "bad_plugin_name",
    "Write the {kind}'s name {name} in lower case, with only letters, digits, - and _.",
    "{kind}的名称 {name} 只能用小写字母、汉字、数字、- 和 _。",
)
_NAME_TAKEN = Phrase(
    "plugin_name_taken",
    "{game} has the {kind} {name} already. Choose another name.",
    "{game} 已经有名为 {name} 的{kind}。请换一个名称。",
)


def add_recipe(game: str, name: str, idea: type[Idea] = Idea, *, base: str = "ppo", **defaults: Any) -> None:
    """Offer the recipe `base` under a new name, changed by an idea. Keywords are defaults of its settings."""
    key = _free(game, "recipe", _typeable("recipe", name))
    _add(key, functools.partial(add_idea, key.game, name, idea, declared_settings(idea), base, defaults))


def add_agent(game: str, name: str, agent: MakeAgent) -> None:
    """Offer a subclass of `Agent` by name, to every command and to the app."""
    key = _free(game, "agent", _typeable("agent", name))
    _add(key, functools.partial(registry.add_agent, key.game, name, agent_spec(name, agent)))


def add_game(game: type[PlainGame], agents: Mapping[str, MakeAgent] | None = None) -> None:
    """Offer a game, with the recipes `ppo` and `dqn`. Its `agents` are the baselines, weakest first."""
    for name in agents or {}:
        _typeable("agent", name)
    _typeable("game", game.name)
    game.max_moves = game.max_moves or MAX_MOVES
    add_spec(game.spec(agents or {}))


def add_spec(spec: GameSpec) -> None:
    """Offer the game that a file describes as its `SPEC`."""
    if issubclass(spec.game, PlainGame) and not spec.recipes:
        spec = replace(spec, recipes=plain.RECIPES, models={**plain.MODELS, **spec.models})
    _add(Name(spec.name, "game", spec.name), functools.partial(registry.register_game, spec))


def add_imitation(
    game: str, name: str, encoder: Encoder, network: Callable[[], "Network"], *, teacher: str, **defaults: Any
) -> None:
    """Offer a recipe in which `teacher` teaches your network. Keywords are settings."""
    key = _free(game, "recipe", name)
    _add(key, functools.partial(_add_imitation, key.game, name, encoder, network, teacher, defaults))


def _add_imitation(
    game: str,
    name: str,
    encoder: Encoder,
    network: Callable[[], "Network"],
    teacher: str,
    defaults: Mapping[str, Any],
) -> None:
    from movewise.learn.imitation import imitation

    kind = f"user-{name}"

    def blueprint(played: Game[Any]) -> Blueprint["Network"]:
        return Blueprint(kind, {}, encoder, network, lambda built: NetworkAgent(played, encoder, built))

    recipe = Recipe(
        f"Your network, taught by {teacher}",
        with_defaults(ImitationSettings, defaults, "imitation setting"),
        lambda setup: imitation(setup, load_agent(setup.game, teacher), blueprint(setup.game)),
        (kind,),
        check_games=100,
        devices=NETWORK_DEVICES,
        scales_by="gradients",
    )
    loader = ModelSpec(lambda played, model, _: blueprint(played).agent(model), encoder.version)
    registry.add_recipe(game, name, recipe, {kind: loader})


def offer(name: Name, addition: Addition) -> None:
    """Put an addition in the registry, and remember it for other processes and for runs."""
    addition.add()
    if name.kind == "game":  # what was added to an earlier game of this name went with it
        for old in [key for key in userfiles.history if isinstance(key, Name) and key.game == name.game]:
            del userfiles.history[old]
    userfiles.remember(name, addition)


def _add(name: Name, add: Callable[[], None]) -> None:
    file = userfiles.loading[-1] if userfiles.loading else _calling_file()
    for earlier in userfiles.defining(name):
        if file and earlier.path != file.path:
            logging.getLogger("movewise").warning(
                f"{file.path} replaces the {name.kind} {name.name} of {earlier.path}."
            )
    offer(name, Addition(add, file, bool(userfiles.loading)))


def _calling_file() -> UserFile | None:
    """The script or module that called us. A notebook's cell has no `__file__`."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") == __name__:
        frame = frame.f_back
    path = Path(frame.f_globals.get("__file__") or "") if frame else Path()
    return UserFile.read(path) if path.suffix == ".py" and path.is_file() else None


def _typeable(kind: str, name: str) -> str:
    """Commands read names in lower case, and the app puts them in addresses and folders' names."""
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w-]{0,59}", name) and name == name.lower()):
        raise UserError(_BAD_NAME(kind=kind_of_name(kind), name=quote(name)))
    return name


def _free(game: str, kind: str, name: str) -> Name:
    """A user may replace their own additions, as when a notebook's cell runs again, but none of ours."""
    spec = find_game(game)
    key = Name(spec.name, kind, name)
    if name in (spec.recipes if kind == "recipe" else built_in_agents(spec)) and key not in userfiles.history:
        raise UserError(_NAME_TAKEN(game=spec.name, kind=kind_of_name(kind), name=quote(name)))
    return key
