"""States and turns as people read them, at a prompt or in a notebook."""

from collections.abc import Callable
from typing import Any

from movewise.core.arrays import Record
from movewise.core.display import cell
from movewise.core.game import RUNNING, TRUNCATED, Game
from movewise.core.notation import Notation
from movewise.core.registry import find_game, game_names
from movewise.core.turn import Turn

MOST_GAMES, MOST_MOVES = 3, 40  # that are printed; the others are counted


def turn_text(turn: Turn) -> str:
    """Each game's position as its player knows it, and the legal moves."""
    notation = _notation(turn.game)

    def one(i: int) -> str:
        moves, view = turn.moves[turn.offsets[i] : turn.offsets[i + 1]].tolist(), turn.views[i]
        known = notation.write_position(view) if notation else {}
        names = map(notation.write_move if notation else str, moves[:MOST_MOVES])
        more = f", and {len(moves) - MOST_MOVES:,} more" if len(moves) > MOST_MOVES else ""
        lines = [f"  {key}: {cell(value)}" for key, value in known.items() if cell(value)]
        return "\n".join([f"seat {view['seat']} to move", *lines, f"  moves: {', '.join(names)}{more}"])

    return _listed(f"A turn of {turn.game.name}" if turn.game else "A turn", len(turn), one)


def state_text(game: Game[Any], state: Record) -> str:
    """A whole state, hidden cards included."""
    notation, status = _notation(game), state["status"]
    drawn = notation.draw(state) if notation else f"  {state.item()}"
    stage = {RUNNING: f"seat {state['seat']} to move", TRUNCATED: "cut short"}.get(int(status), "ended")
    return f"{stage}\n{drawn}"


def _notation(game: Game[Any] | None) -> Notation[Any] | None:
    return find_game(game.name).notation(game) if game and game.name in game_names() else None


def _listed(title: str, count: int, one: Callable[[int], str]) -> str:
    lines = [f"{title}, {count:,} game{'s' * (count != 1)}"]
    lines += [f"[{i}] {one(i)}" for i in range(min(count, MOST_GAMES))]
    return "\n".join(lines + [f"… and {count - MOST_GAMES:,} more"] * (count > MOST_GAMES))
