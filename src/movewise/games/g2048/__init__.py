"""2048: slide and merge tiles on a 4×4 board."""

from pathlib import Path

from movewise.core.registry import AgentSpec, Alias, GameSpec, Prompt
from movewise.core.settings import Settings
from movewise.games.g2048.agents import ExpectimaxOptions, GreedyAgent, GreedyOptions, expectimax
from movewise.games.g2048.notation import Notation2048
from movewise.games.g2048.picture import picture
from movewise.games.g2048.referee import Referee2048
from movewise.games.g2048.rules import Game2048
from movewise.games.g2048.scene import Scene2048
from movewise.games.g2048.search import SearchOptions as SearchOptions

_MODELS = Path(__file__).parent / "models"

SPEC = GameSpec(
    summary="Slide and merge tiles on a 4×4 board",
    titles=("2048", "2048"),
    game=Game2048,
    rules=Settings,
    notation=Notation2048,
    referee=Referee2048,
    agents={
        "greedy": AgentSpec("The move with the best situational score", GreedyAgent, GreedyOptions),
        "expectimax": AgentSpec("Search over a formula; needs no training", expectimax, ExpectimaxOptions),
        "ntuple": Alias("An n-tuple network of points, without search", _MODELS / "ntuple.safetensors"),
        "survival": Alias("A stronger one, of risks, without search", _MODELS / "survival.safetensors"),
        "transformer": Alias("A small model of the recipe transformer", _MODELS / "transformer.safetensors"),
        "best": Alias(
            "The strongest that ships: survival with search",
            "survival",
            {"depth": 20, "effort": 10_000},
            second_start="ntuple",
        ),
    },
    baselines=("random", "greedy", "expectimax"),
    headline="score",
    eval_games=100,
    closing_games=100,
    configs=Path(__file__).parent / "configs",
    studies=Path(__file__).parent / "studies",
    prompt=Prompt("greedy", "Keep cells empty, and keep the large tiles in order along one edge."),
    picture=picture,
    scene=Scene2048,
)
