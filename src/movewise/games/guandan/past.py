"""What Guandan offers the card search: its hands, and the decisions that led to a position."""

import numpy as np

from movewise.core.arrays import Array, Bools, Ints, States, Views
from movewise.core.bits import as_int64
from movewise.core.kernel import kernel
from movewise.games.guandan.codes import PASS, shape_number
from movewise.games.guandan.habits import adjust_deal
from movewise.games.guandan.rules import note_play
from movewise.games.guandan.state import HAND_SIZE, PASSED, PLAYING, VIEW, words_of
from movewise.search.cards.protocols import BeliefModel, Past


class GuandanBelief(BeliefModel):
    """A hand is a set of counts, so `+` joins two hands."""

    def cards_left(self, views: Views) -> Array:
        return views["public"]["left"]

    def recall(self, views: Views) -> Past:
        starts, offsets = (
            views.copy(),
            np.concatenate([[0], views["public"]["turn_count"].cumsum(dtype=np.int64)]),
        )
        for name in (
            "top",
            "top_seat",
            "order",
            "out",
            "play_count",
            "turn_count",
            "played",
            "turns",
            "plays",
        ):
            starts["public"][name] = 0
        starts["public"]["left"] = HAND_SIZE
        earlier, moves = np.zeros(offsets[-1], VIEW), np.empty(offsets[-1], np.int64)
        return Past(
            earlier,
            moves,
            offsets,
            _replay(views, starts, words_of(starts), earlier, words_of(earlier), moves),
        )

    def hands(self, states: States) -> Array:
        return states["hands"]

    def add_cards(self, views: Views, hands: Array) -> None:
        views["hand"] += hands

    def move_class(self, moves: Ints) -> Ints:
        return _classes(moves.ravel()).reshape(moves.shape)

    def adjust_deal(self, states: States) -> None:
        adjust_deal(states)


@kernel
def _classes(moves: Ints) -> Ints:
    classes = np.empty_like(moves)
    for i, move in enumerate(moves):
        classes[i] = shape_number(move)
    return classes


@kernel
def _replay(
    views: Views, starts: Views, start_words: Ints, earlier: Views, words: Ints, moves: Ints
) -> Bools:
    whole, count = np.empty(len(views), np.bool_), 0
    for i in range(len(views)):
        now, then = views[i].public, starts[i].public
        for place in range(now.turn_count):
            seat = as_int64(now.turns[place]) % 4
            moves[count] = PASS if now.turns[place] & PASSED else now.plays[then.play_count]
            for word in range(words.shape[1]):
                words[count, word] = start_words[i, word]
            earlier[count].seat = seat
            for rank in range(16):
                earlier[count].hand[rank] = now.played[seat, rank] - then.played[seat, rank]
            note_play(then, seat, moves[count])
            count += 1
        whole[i] = now.stage == PLAYING
        for seat in range(4):
            whole[i] &= then.left[seat] == now.left[seat]
    return whole


BELIEF_MODEL = GuandanBelief()
