"""DouDizhu (斗地主): a landlord against two peasants."""

import functools
from pathlib import Path

from movewise.core.registry import AgentSpec, Alias, GameSpec, Prompt
from movewise.games.doudizhu.agents import RuleAgent, SmallestAgent
from movewise.games.doudizhu.notation import DouDizhuNotation
from movewise.games.doudizhu.picture import picture
from movewise.games.doudizhu.referee import DouDizhuReferee
from movewise.games.doudizhu.rules import DouDizhu, DouDizhuRules
from movewise.games.doudizhu.scene import DouDizhuScene
from movewise.games.doudizhu.solver import SOLVER_RULES
from movewise.games.doudizhu.typed import read_game
from movewise.search.cards.proofs import prove

_MODELS = Path(__file__).parent / "models"
NET = _MODELS / "net.safetensors"
NET_CALLS = _MODELS / "net-calls.safetensors"


def _for_calls(rules: DouDizhuRules) -> str | None:
    return "net-calls" if rules.has_calls else None


SPEC = GameSpec(
    summary="斗地主: a landlord against two peasants, with bidding",
    titles=("DouDizhu", "斗地主"),
    game=DouDizhu,
    rules=DouDizhuRules,
    notation=DouDizhuNotation,
    referee=DouDizhuReferee,
    agents={
        "smallest": AgentSpec(
            "The smallest legal group; bids only when it must", lambda game, _: SmallestAgent(game)
        ),
        "rule": AgentSpec("Fewest plays, and rules of the table", lambda game, _: RuleAgent(game)),
        "net": Alias("The shipped network, without search", NET, instead=_for_calls),
        "net-calls": Alias("What net is under auction=rob or doubling=true", NET_CALLS),
        "net-1": Alias("The first release's net, kept as a fixed yardstick", _MODELS / "net-1.safetensors"),
        "net-points": Alias(
            "The same network after further training for points", _MODELS / "net-points.safetensors"
        ),
        "attention": Alias("A small model of the recipe attention", _MODELS / "attention.safetensors"),
        "best": Alias("The strongest that ships: net with search", "net", {"nodes": 25_000}),
    },
    baselines=("random", "smallest", "rule"),
    headline="win",
    eval_games=2000,
    closing_games=2000,
    eval_rules={"bidding": False},
    eval_rules_unless=("auction", "doubling"),
    configs=Path(__file__).parent / "configs",
    studies=Path(__file__).parent / "studies",
    prompt=Prompt(
        "rule", "Ranks rise 3456789TJQKA2BR. Go out first, or help a fellow peasant to. Keep plays_left low."
    ),
    picture=picture,
    read_game=read_game,
    scene=DouDizhuScene,
    prove=functools.partial(prove, SOLVER_RULES),
)
