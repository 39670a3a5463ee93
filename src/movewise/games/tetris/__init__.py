"""Tetris (俄罗斯方块), with one placement a move. `keys.KeyGame` is the same game key by key."""

from pathlib import Path

from movewise.core.registry import AgentSpec, GameSpec, Prompt
from movewise.games.tetris.agents import PUBLISHED, LinearAgent
from movewise.games.tetris.notation import TetrisNotation
from movewise.games.tetris.picture import picture
from movewise.games.tetris.planner import Planner, PlannerOptions
from movewise.games.tetris.referee import TetrisReferee
from movewise.games.tetris.rules import Tetris, TetrisRules
from movewise.games.tetris.scene import TetrisScene
from movewise.games.tetris.search import SearchOptions, searching


def _published(name: str, summary: str) -> AgentSpec:
    return AgentSpec(
        summary, lambda game, options: searching(LinearAgent(game, *PUBLISHED[name]), options), SearchOptions
    )


SPEC = GameSpec(
    summary="俄罗斯方块: place falling pieces and clear lines",
    titles=("Tetris", "俄罗斯方块"),
    game=Tetris,
    rules=TetrisRules,
    notation=TetrisNotation,
    referee=TetrisReferee,
    agents={
        "planner": AgentSpec("A fixed formula, with a look at the next piece", Planner, PlannerOptions),
        "dellacherie": _published("dellacherie", "Dellacherie's six features, weighted by hand"),
        "bcts": _published("bcts", "Eight features, weighted by the cross-entropy method"),
        "dt10": _published("dt10", "Nine features, weighted by policy iteration on 10 by 10"),
        "dt20": _published("dt20", "The same features, with the weights that do best on 10 by 20"),
    },
    baselines=("random", "planner", "dt10"),
    headline="lines",
    eval_games=200,
    closing_games=100,
    prompt=Prompt(
        "planner",
        "In the board # is full and . is empty; the last row is the floor. In order of importance:\n"
        "1. Do not cover existing holes (cells_above_holes is 0).\n"
        "2. Make no new hole (new_holes is 0 or less).\n"
        "3. Clear lines.\n"
        "4. Prefer a higher lookahead score, if one is given.\n"
        "5. Then prefer lower max_height, bumpiness and landing_height.",
        "They are ordered best first by a planner. If candidate 0 meets rules 1 and 2, take it.",
    ),
    picture=picture,
    scene=TetrisScene,
    configs=Path(__file__).parent / "configs",
    studies=Path(__file__).parent / "studies",
)
