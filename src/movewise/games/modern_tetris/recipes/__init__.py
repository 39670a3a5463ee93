"""Modern Tetris's recipes, and how their models are played."""

from collections.abc import Mapping
from pathlib import Path

from movewise.core.recipe import Learner, Recipe, Setup
from movewise.core.registry import Alias, ModelSpec
from movewise.games.modern_tetris.recipes import player, standard
from movewise.games.modern_tetris.recipes.settings import KIND, ValueSettings
from movewise.games.modern_tetris.search import SearchOptions

NET = Path(__file__).parents[1] / "models" / "net.safetensors"


def _build(setup: Setup[ValueSettings]) -> Learner:
    from movewise.games.modern_tetris.recipes.learner import learner

    return learner(setup)


RECIPES: Mapping[str, Recipe] = {
    "value": Recipe(
        "A network that learns how much attack each position will bring",
        ValueSettings,
        _build,
        (KIND,),
        check_games=16,
        scales_by="gradients",
    ),
    **standard.RECIPES,
}
MODELS: Mapping[str, ModelSpec] = {
    KIND: ModelSpec(player.load, max(player.ENCODERS), SearchOptions),
    **standard.MODELS,
}
AGENTS: Mapping[str, Alias] = {
    "net": Alias("The shipped network, without search", NET),
    "best": Alias("The strongest that ships: net with a beam search", "net", {"nodes": 30_000}),
}
