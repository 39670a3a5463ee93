"""States and turns as people read them, at a prompt or in a notebook."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from movewise.core.arrays import Keys, Record, States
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


class ReadableState(np.void):  # type: ignore[misc]  # as NumPy's own `record` does
    """One state that prints as `state_text`."""

    game: Game[Any]

    def __repr__(self) -> str:
        return state_text(self.game, self) if hasattr(self, "game") else super().__repr__()

    __str__ = __repr__


class ReadableStates(np.ndarray[Any, Any]):
    """A batch of states that prints readably, as do its copies and its rows. Its fields are plain arrays."""

    game: Game[Any] | None

    def __array_finalize__(self, source: object) -> None:
        self.game = getattr(source, "game", None) if self.dtype == getattr(source, "dtype", None) else None

    def __getitem__(self, index: Any) -> Any:
        if self.game and self.ndim == 1 and self.dtype.names and isinstance(index, int | np.integer):
            state: Any = np.asarray(self).view((ReadableState, self.dtype))[index]
            state.game = self.game
            return state
        found = super().__getitem__(index)
        return np.asarray(found) if isinstance(found, np.ndarray) and found.dtype != self.dtype else found

    def __repr__(self) -> str:
        if not (self.game and self.ndim == 1 and self.dtype.names):
            return repr(np.asarray(self))
        return _listed(f"States of {self.game.name}", len(self), lambda i: str(self[i]))

    __str__ = __repr__


def with_readable_states(game: Game[Any]) -> Game[Any]:
    """The game, changed to deal `ReadableStates`. Training keeps to plain arrays, which are quicker."""
    game.reset = functools.partial(_deal_readably, game)  # type: ignore[method-assign]
    return game


def _deal_readably(game: Game[Any], keys: Keys) -> States:
    states = type(game).reset(game, keys).view(ReadableStates)
    states.game = game
    return states


def _notation(game: Game[Any] | None) -> Notation[Any] | None:
    return find_game(game.name).notation(game) if game and game.name in game_names() else None


def _listed(title: str, count: int, one: Callable[[int], str]) -> str:
    lines = [f"{title}, {count:,} game{'s' * (count != 1)}"]
    lines += [f"[{i}] {one(i)}" for i in range(min(count, MOST_GAMES))]
    return "\n".join(lines + [f"… and {count - MOST_GAMES:,} more"] * (count > MOST_GAMES))
