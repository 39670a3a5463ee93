"""Recipes round a user's own network."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from movewise.api.agents import load_agent
from movewise.core.errors import UserError
from movewise.core.game import Game
from movewise.core.recipe import NETWORK_DEVICES, Recipe
from movewise.core.registry import ModelSpec, add_recipe, find_game
from movewise.learn.agents import NetworkAgent
from movewise.learn.blueprint import Blueprint
from movewise.learn.observation import Encoder
from movewise.learn.settings import ImitationSettings

if TYPE_CHECKING:
    from movewise.learn.networks import Network


def add_imitation(
    game: str, name: str, encoder: Encoder, network: Callable[[], "Network"], *, teacher: str, **defaults: Any
) -> None:
    """Offer, in this process, a recipe in which `teacher` teaches your network. Keywords are settings."""
    from movewise.learn.imitation import imitation

    kind, spec = f"user-{name}", find_game(game)
    if name in spec.recipes and kind not in spec.models:
        raise UserError(f"{spec.name} has a recipe {name!r} already. Choose another name.")
    chosen = ImitationSettings.read(defaults, "imitation setting").model_dump(include=set(defaults))
    fields: dict[str, Any] = {}
    for key, value in chosen.items():
        field = ImitationSettings.model_fields[key]
        fields[key] = field.rebuild_annotation(), value

    def blueprint(played: Game[Any]) -> Blueprint["Network"]:
        return Blueprint(kind, {}, encoder, network, lambda built: NetworkAgent(played, encoder, built))

    recipe = Recipe(
        f"Your network, taught by {teacher}",
        create_model("UserSettings", __base__=ImitationSettings, **fields),
        lambda setup: imitation(setup, load_agent(setup.game, teacher), blueprint(setup.game)),
        (kind,),
        check_games=100,
        devices=NETWORK_DEVICES,
        scales_by="gradients",
    )
    add_recipe(
        spec.name,
        name,
        recipe,
        {kind: ModelSpec(lambda played, model, _: blueprint(played).agent(model), encoder.version)},
    )
