"""Guandan (掼蛋): two teams of two climb from level 2 past A."""

import functools
from pathlib import Path

from movewise.core.registry import AgentSpec, Alias, GameSpec, Prompt
from movewise.games.guandan.agents import RuleAgent, SmallestAgent
from movewise.games.guandan.notation import GuandanNotation
from movewise.games.guandan.picture import picture
from movewise.games.guandan.referee import GuandanReferee
from movewise.games.guandan.rules import Guandan, GuandanRules
from movewise.games.guandan.scene import GuandanScene
from movewise.games.guandan.solver import SOLVER_RULES
from movewise.games.guandan.typed import read_game
from movewise.search.cards.proofs import prove

_MODELS = Path(__file__).parent / "models"
NET = _MODELS / "net.safetensors"

SPEC = GameSpec(
    summary="掼蛋: two teams of two, with wilds and tribute",
    titles=("Guandan", "掼蛋"),
    game=Guandan,
    rules=GuandanRules,
    notation=GuandanNotation,
    referee=GuandanReferee,
    agents={
        "smallest": AgentSpec("The smallest legal play", lambda game, _: SmallestAgent(game)),
        "rule": AgentSpec("Fewest plays, and rules of the table", lambda game, _: RuleAgent(game)),
        "net": Alias("The shipped network, without search", NET),
        "net-1": Alias("The first release's net, kept as a fixed yardstick", _MODELS / "net-1.safetensors"),
        "two-stage": Alias("A small model of the recipe two-stage", _MODELS / "two-stage.safetensors"),
        "best": Alias(
            "The strongest that ships: net with search", "net", {"nodes": 25_000, "endgame": 16, "solve": 18}
        ),
    },
    baselines=("random", "smallest", "rule"),
    headline="win",
    eval_games=1000,
    closing_games=1000,
    studies=Path(__file__).parent / "studies",
    prompt=Prompt(
        "rule", "The seat opposite is your partner. Keep plays_left low, and spare bombs and wilds."
    ),
    picture=picture,
    read_game=read_game,
    scene=GuandanScene,
    prove=functools.partial(prove, SOLVER_RULES),
)
