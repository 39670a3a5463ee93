"""What `attention` adds to training: its rows, the reward for cooperation, and games wound back."""

import numpy as np

from movewise.core.arrays import Array, Floats, Ints, States, Views
from movewise.core.kernel import kernel
from movewise.core.turn import Turn
from movewise.games.doudizhu.codes import CARDS, GROUP, PASS, rank_counts
from movewise.games.doudizhu.recipes import features
from movewise.games.doudizhu.recipes.attention.settings import VERSION, AttentionSettings
from movewise.games.doudizhu.recipes.task import DouDizhuEncoder, DouDizhuTask
from movewise.games.doudizhu.rules import NO_BID, NOBODY, STATE, VIEW, DouDizhu
from movewise.games.doudizhu.splits import count_replies
from movewise.learn.observation import Observation


class SplitEncoder(DouDizhuEncoder):
    """A decision's row is the bytes of its view. Splits are bulky, so the network finds them itself."""

    version = VERSION

    def observe(self, turn: Turn) -> Observation:
        rows = np.ascontiguousarray(turn.views).view(np.uint8).reshape(len(turn), VIEW.itemsize)
        return Observation(rows, turn.moves, turn.offsets)

    def hidden(self, states: States) -> Array:
        """The critic's row, and then the other two players' counts of each rank."""
        others = np.take_along_axis(states["hands"], (states["seat"][:, None] + np.array([1, 2])) % 3, axis=1)
        return np.hstack([super().hidden(states), rank_counts(others).reshape(-1, 30).astype(np.uint8)])


class AttentionTask(DouDizhuTask):
    def __init__(self, game: DouDizhu, settings: AttentionSettings) -> None:
        super().__init__(game, settings)
        self.encoder, self.cooperation = SplitEncoder(), settings.cooperation
        self.pass_weight = settings.cooperation_weight if settings.cooperation else 1.0

    def weigh(self, views: Views, moves: Ints) -> Floats:
        """Bids weigh nothing, since the bidder learns from results alone."""
        landlord = views["public"]["landlord"]
        yielding = (moves == PASS) & (landlord != views["seat"]) & (landlord != views["public"]["top_seat"])
        return np.where(landlord == NOBODY, 0, np.where(yielding, self.pass_weight, 1)).astype(np.float32)

    def play(self, states: States, rows: Ints, moves: Ints) -> Floats:
        rewards = super().play(states, rows, moves)
        if self.cooperation:
            rewards[:, self.play_goal] += self.cooperation * _count_yields(states, rows)
        return rewards


@kernel
def _count_yields(states: States, rows: Ints) -> Floats:
    """Where the peasants have won: how often each passed on a partner's play that they could follow."""
    counts, hands = np.zeros((len(rows), 3), np.float32), np.empty(3, np.int64)
    for i, row in enumerate(rows):
        state, public = states[row], states[row].public
        if not state.status or public.left[public.landlord] == 0:
            continue
        for seat in range(3):
            hands[seat] = state.hands[seat] + public.played[seat]
        top, top_role = 0, 0
        for turn in range(public.length):
            seat, move = (public.landlord + turn) % 3, public.history[turn]
            hands[seat] -= CARDS[move]
            if move != PASS:
                top, top_role = GROUP[move], turn % 3
            elif turn % 3 and top_role:
                counts[i, seat] += count_replies(hands[seat], top) > 0
    return counts


def openings_of(games: States) -> States:
    """Games as they stood at the landlord's first lead."""
    openings = np.zeros(len(games), STATE)
    public, landlords = openings["public"], games["public"]["landlord"]
    openings["hands"] = games["hands"] + games["public"]["played"]
    openings["seat"] = public["landlord"] = landlords
    openings["bottom"] = public["bottom"] = games["bottom"]
    public["bids"], public["left"] = games["public"]["bids"], 17 + 3 * (np.arange(3) == landlords[:, None])
    return openings


def open_hands(openings: States) -> tuple[Views, Ints]:
    """For the evaluator: the view of each role in turn, and the cards that its true rivals can play."""
    seats = (openings["seat"][:, None] + np.arange(3)) % 3
    hands, views = np.take_along_axis(openings["hands"], seats, axis=1), np.zeros(seats.shape, VIEW)
    views["public"], views["hand"], views["seat"] = openings["public"][:, None], hands, seats
    peasants = [features.either(down, up) for down, up in hands[:, 1:].tolist()]
    return views.ravel(), np.column_stack([peasants, hands[:, 0], hands[:, 0]]).ravel()


def bidders_of(openings: States) -> Views:
    """What each landlord saw when it was their turn to bid."""
    views, seats = np.zeros(len(openings), VIEW), openings["seat"][:, None]
    views["seat"], views["public"]["landlord"], views["public"]["left"] = seats[:, 0], NOBODY, 17
    views["hand"] = np.take_along_axis(openings["hands"], seats, axis=1)[:, 0] - openings["bottom"]
    views["public"]["bids"] = np.where(np.arange(3) < seats, openings["public"]["bids"], NO_BID)
    return views
