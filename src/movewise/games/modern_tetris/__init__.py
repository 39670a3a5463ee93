"""Modern Tetris (现代俄罗斯方块): hold, wall kicks, T-spins and garbage, with one placement a move."""

from movewise.core.registry import AgentSpec, GameSpec, Prompt
from movewise.games.modern_tetris.codec import ModernCodec
from movewise.games.modern_tetris.formula import Formula
from movewise.games.modern_tetris.notation import ModernNotation
from movewise.games.modern_tetris.picture import picture
from movewise.games.modern_tetris.referee import ModernReferee
from movewise.games.modern_tetris.rules import ModernRules, ModernTetris
from movewise.games.modern_tetris.scene import ModernScene
from movewise.games.modern_tetris.search import SearchOptions, searching
from movewise.games.modern_tetris.tbp.bot import play_on_stdio
from movewise.games.modern_tetris.tbp.host import Host, HostOptions

SPEC = GameSpec(
    summary="现代俄罗斯方块: Tetris with hold, kicks and T-spins; send the most attack",
    titles=("Modern Tetris", "现代俄罗斯方块"),
    game=ModernTetris,
    rules=ModernRules,
    notation=ModernNotation,
    referee=ModernReferee,
    agents={
        "formula": AgentSpec(
            "Six measures of the board, weighted by hand",
            lambda game, options: searching(Formula(game), options),
            SearchOptions,
        ),
        "tbp": AgentSpec(
            "Another program's bot, by the Tetris Bot Protocol", Host, HostOptions, outside=True
        ),
    },
    baselines=("random", "formula"),
    headline="attack_per_piece",
    eval_games=20,
    closing_games=50,
    prompt=Prompt(
        "net",
        "In the board # is full and . is empty; the last row is the floor. Send the most attack without "
        "losing. T-spins and clears of four lines attack the most, and more so back-to-back.",
    ),
    picture=picture,
    scene=ModernScene,
    codec=ModernCodec,
    bots={"tbp": play_on_stdio},
)
