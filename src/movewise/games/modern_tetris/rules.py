"""Modern Tetris with one placement a move: the deal of pieces, the garbage and the figures of a game."""

import numpy as np
from pydantic import Field

from movewise.core.arrays import Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.bits import as_int64, count_bits
from movewise.core.game import ENDED, TRUNCATED, Game, Measure
from movewise.core.kernel import kernel
from movewise.core.randomness import draw, draw_below, draw_fraction
from movewise.core.settings import Settings
from movewise.core.tetrominoes.bag import ALL_PIECES, UNKNOWN, bag_after, piece_in
from movewise.games.modern_tetris.board import VIEW, hold_piece, is_blocked, play
from movewise.games.modern_tetris.pieces import HEIGHT, MAX_PREVIEW, NO_POSE, WIDTH
from movewise.games.modern_tetris.placements import placements
from movewise.games.modern_tetris.scoring import LINES_A_LEVEL, attack_of, points_of

MOST_INCOMING = HEIGHT  # more waiting lines than would fill the board are dropped
LARGEST_BURST = 4
MEAN_BURST = (1 + LARGEST_BURST) / 2
STATE = np.dtype(
    [
        ("seen", VIEW),
        ("key", np.uint64),
        ("pieces", np.int64),
        ("dealt", np.int64),
        ("lines", np.int64),
        ("attack", np.int64),
        ("score", np.int64),
        ("level_score", np.int64),  # the score that people are shown: each piece's points times the level
        ("holes", np.int8, MOST_INCOMING),  # the empty column of each waiting line, the oldest first
        ("seat", np.int32),
        ("status", np.int32),
    ],
    align=True,
)
# Piece N comes from draw N of the game's key. These draws of it are the keys of the other streams.
_BURSTS, _SAMPLED_HOLES = 1 << 60, (1 << 60) + 1


class ModernRules(Settings):
    preview: int = Field(5, ge=1, le=MAX_PREVIEW, description=f"Pieces shown ahead, 1 to {MAX_PREVIEW}")
    garbage: float = Field(
        0.0, ge=0, le=MEAN_BURST, description=f"Lines of garbage for each piece on average, 0 to {MEAN_BURST}"
    )
    max_pieces: int = Field(1000, ge=0, le=10**15, description="Cut a game short after this many; 0: never")


class ModernTetris(Game[ModernRules]):
    """A move's reward is its attack."""

    name = "modern-tetris"
    version = 1
    seats = 1

    def empty_views(self, count: int) -> Views:
        """Empty boards under these rules, with no piece shown yet."""
        views = np.zeros(count, VIEW)
        views["queue"], views["hold"], views["bag"] = UNKNOWN, UNKNOWN, ALL_PIECES
        views["garbage"], views["falling"] = self.rules.garbage, NO_POSE
        return views

    def reset(self, keys: Keys) -> States:
        return self.sample(self.empty_views(len(keys)), keys)

    def views(self, states: States, rows: Ints) -> Views:
        return _views(states, rows, np.empty(len(rows), VIEW))

    def legal(self, views: Views) -> tuple[Ints, Ints]:
        return placements(views, False)

    def all_legal(self, views: Views) -> tuple[Ints, Ints]:
        return placements(views, True)

    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        return _apply(states, rows, moves, self.rules.preview, self.rules.max_pieces)

    def hold(self, states: States) -> None:
        """Hold in the first game, ahead of its move. With an empty hold, that shows one more piece."""
        _hold(states, self.rules.preview)

    def sample(self, views: Views, keys: Keys) -> States:
        states = np.zeros(len(views), STATE)
        states["seen"], states["key"] = views, keys
        _fill_in(states, self.rules.preview)
        return states

    def measure(self, states: States, ours: Bools) -> dict[str, Measure]:
        return {
            "attack_per_piece": Measure("mean", states["attack"] / np.maximum(states["pieces"], 1)),
            "lines": Measure("count", states["lines"]),
            "score": Measure("count", states["score"]),
            "pieces": Measure("count", states["pieces"]),
            "survived": Measure("share", states["status"] == TRUNCATED),
        }


@kernel
def _deal(state: Record, preview: int) -> None:
    """Fill the unknown places of the queue."""
    view = state.seen
    for place in range(preview + 1):
        if view.queue[place] == UNKNOWN:
            bag = as_int64(view.bag)
            piece = piece_in(bag, draw_below(state.key, state.dealt, count_bits(bag)))
            view.queue[place], view.bag = piece, bag_after(bag, piece)
            state.dealt += 1


@kernel
def _spend_garbage(state: Record, waited: int, rose: bool) -> None:
    """Of the lines that `waited`, drop those that are gone. If they rose, open their holes."""
    view = state.seen
    for line in range(waited if rose else 0):
        view.columns[state.holes[line]] &= ~(1 << waited - 1 - line)
    gone = waited - view.incoming
    for line in range(waited):
        state.holes[line] = state.holes[line + gone] if line + gone < waited else 0


@kernel
def _send_garbage(state: Record) -> None:
    """The burst after piece N depends only on the key and on N, so all players of a deal face the same."""
    view, key = state.seen, draw(draw(state.key, _BURSTS), state.pieces)
    if draw_fraction(key, 0) * MEAN_BURST < view.garbage:
        for _ in range(min(1 + draw_below(key, 1, LARGEST_BURST), MOST_INCOMING - view.incoming)):
            state.holes[view.incoming] = draw_below(key, 2, WIDTH)
            view.incoming += 1


@kernel
def _apply(states: States, rows: Ints, moves: Ints, preview: int, cap: int) -> Floats:
    rewards = np.empty((len(rows), 1), np.float32)
    for i in range(len(rows)):
        state = states[rows[i]]
        view, waited = state.seen, as_int64(state.seen.incoming)
        clear = play(view, moves[i])
        rewards[i, 0] = attack_of(clear)
        state.attack += attack_of(clear)
        state.score += points_of(clear)
        state.level_score += points_of(clear) * (1 + state.lines // LINES_A_LEVEL)
        state.lines += clear.lines
        state.pieces += 1
        _spend_garbage(state, waited, clear.lines == 0)
        _send_garbage(state)
        _deal(state, preview)
        view.lost = view.lost or is_blocked(view)
        if view.lost:
            state.status = ENDED
        elif 0 < cap <= state.pieces:
            state.status = TRUNCATED
    return rewards


@kernel
def _hold(states: States, preview: int) -> None:
    hold_piece(states[0].seen)
    _deal(states[0], preview)


@kernel
def _views(states: States, rows: Ints, views: Views) -> Views:
    for i in range(len(rows)):
        views[i] = states[rows[i]].seen
    return views


@kernel
def _fill_in(states: States, preview: int) -> None:
    """Draw what the views hide: the rest of the queue, and the holes of the waiting lines."""
    for state in states:
        _deal(state, preview)
        for line in range(state.seen.incoming):
            state.holes[line] = draw_below(state.key, _SAMPLED_HOLES, WIDTH)
