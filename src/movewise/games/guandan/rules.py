"""The rules of Guandan: dealing, tricks, levels and matches."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from movewise.core.arrays import Bools, Floats, Ints, Keys, Record, States, Views
from movewise.core.bits import as_int64
from movewise.core.errors import UserError
from movewise.core.game import ENDED, Game, Measure
from movewise.core.kernel import kernel
from movewise.core.messages import Phrase
from movewise.core.randomness import draw, draw_below, shuffle
from movewise.core.settings import Settings
from movewise.core.text import plain
from movewise.games.guandan.codes import ACE, HEARTS, LEVELS, PASS, WILD, add_cards, one_card, size_of
from movewise.games.guandan.legal import all_moves, reduced_moves
from movewise.games.guandan.sampling import sample
from movewise.games.guandan.state import (
    HAND_SIZE,
    LED,
    LONG_SEQUENCES,
    PASSED,
    PAY_BY_SEAT,
    PLAYING,
    PUBLIC,
    RETURN_ANY,
    RETURN_NINE,
    ROCKET,
    SHOWN_WORDS,
    STATE,
    VIEW,
    words_of,
)
from movewise.games.guandan.tribute import give, open_tribute

RANDOM_LEVEL = -1
_LEVEL_DRAW, _LEADER_DRAW, _ORDER_DRAW, _FIRST_DEAL_DRAW = range(4)  # the uses of a game's random stream
_PUBLIC_WORDS = PUBLIC.itemsize // 8
_PACK = np.array([4 * rank + suit for rank in range(13) for suit in range(4)] * 2 + [52, 52, 57, 57])

_BAD_LEVEL_RULE = Phrase(
    "bad_level_rule", "it should be 2 to 10, J, Q, K, A or random", "应为 2 到 10、J、Q、K、A 或 random"
)
_MATCH_WITH_LEVEL = Phrase(
    "match_with_level",
    "a match starts at level 2, so leave `level` out",
    "整场比赛从 2 打起，所以不要填 `level`",
)
_DEMOTION_WITHOUT_MATCH = Phrase(
    "demotion_without_match",
    "demotion happens only in a match, so add match=true",
    "只有整场比赛才会降级，请加上 match=true",
)
_PASS_ACE_WITHOUT_MATCH = Phrase(
    "pass_ace_without_match",
    "only a match passes A, so add match=true, or leave pass_ace at partner-not-last",
    "只有整场比赛才有过 A，请加上 match=true，或让 pass_ace 保持 partner-not-last",
)
_LEAST_GAIN_AT_ACE = {"any-first": 1, "partner-not-last": 2, "first-and-second": 3}


class GuandanRules(Settings):
    level: str = Field("random", description="The level of a single deal: 2 to A, or random")
    match: bool = Field(False, description="true: whole matches from level 2 past A, with tribute")
    demotion: int = Field(
        0, ge=0, le=1000, description="In a match, this many failures at A send a team back to 2; 0: never"
    )
    pass_ace: Literal["partner-not-last", "first-and-second", "any-first"] = Field(
        "partner-not-last", description="How to win at A: partner-not-last, first-and-second or any-first"
    )
    return_card: Literal["ten", "nine", "any"] = Field(
        "ten", description="What may be returned: up to a ten or a nine, but not of the level; or any"
    )
    double_tribute: Literal["by-rank", "by-seat"] = Field(
        "by-rank",
        description="by-rank: the higher goes to the first player; by-seat: each to the seat before",
    )
    long_sequences: bool = Field(
        False, description="true: straights, pairs and triples in a row of any length"
    )
    rocket: bool = Field(
        False, description="true: a small and a big joker are a bomb, below only four jokers"
    )

    @property
    def house(self) -> int:
        """The rules that change a deal, as the bits that its states and views carry."""
        return (
            LONG_SEQUENCES * self.long_sequences
            | ROCKET * self.rocket
            | {"ten": 0, "nine": RETURN_NINE, "any": RETURN_ANY}[self.return_card]
            | PAY_BY_SEAT * (self.double_tribute == "by-seat")
        )

    def of_a_deal(self) -> dict[str, object]:
        """The same rules by name."""
        return self.model_dump(include={"return_card", "double_tribute", "long_sequences", "rocket"})

    def for_one_deal(self) -> Self:
        """These rules without those of a match."""
        return type(self)(**self.model_dump(exclude={"match", "demotion", "pass_ace"}))

    @field_validator("level", mode="before")
    @classmethod
    def _one_spelling(cls, level: object) -> str:
        name = plain(str(level)).upper().replace("10", "T")
        if name not in (*LEVELS, "RANDOM"):
            raise UserError(_BAD_LEVEL_RULE())
        return name.replace("RANDOM", "random")

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.match and self.level not in ("random", "2"):
            raise UserError(_MATCH_WITH_LEVEL())
        if self.demotion and not self.match:
            raise UserError(_DEMOTION_WITHOUT_MATCH())
        if self.pass_ace != "partner-not-last" and not self.match:
            raise UserError(_PASS_ACE_WITHOUT_MATCH())
        return self


class Guandan(Game[GuandanRules]):
    """Two teams of two. A deal's reward is the levels gained: plus for the winners, minus for the losers."""

    name = "guandan"
    version = 1
    seats = 4

    @property
    def fixed_level(self) -> int:
        """The level that the rules ask for, or RANDOM_LEVEL."""
        return RANDOM_LEVEL if self.rules.level == "random" else LEVELS.index(self.rules.level)

    def reset(self, keys: Keys) -> States:
        level = 0 if self.rules.match else self.fixed_level
        return deal(keys, level, np.zeros(len(keys), np.bool_), self.rules.house)

    def views(self, states: States, rows: Ints) -> Views:
        views = np.empty(len(rows), VIEW)
        _fill_views(states, words_of(states), rows, views, words_of(views))
        return views

    def legal(self, views: Views) -> tuple[Ints, Ints]:
        return reduced_moves(views)

    def all_legal(self, views: Views) -> tuple[Ints, Ints]:
        return all_moves(views)

    def apply(self, states: States, rows: Ints, moves: Ints) -> Floats:
        rules, least_gain = self.rules, _LEAST_GAIN_AT_ACE[self.rules.pass_ace]
        return _apply(states, words_of(states), rows, moves, rules.match, rules.demotion, least_gain)

    def sample(self, views: Views, keys: Keys) -> States:
        states = np.zeros(len(views), STATE)
        states["key"] = keys
        for name in ("public", "score", "seat"):
            states[name] = views[name]
        sample(views, states)
        return states

    def teams(self, states: States) -> Ints:
        return np.tile(np.arange(4) % 2, (len(states), 1))

    def lineups(self) -> Bools:
        return np.array([[1, 0, 1, 0], [0, 1, 0, 1]], np.bool_)

    def measure(self, states: States, ours: Bools) -> dict[str, Measure]:
        score, team = states["score"], ours[:, 1]
        return {
            "win": Measure("share", score["winner"] == team),
            "levels": Measure("mean", np.where(team, -1, 1) * score["lead"] / score["deals"]),
        }


def deal(keys: Keys, level: int, tribute: Bools, house: int = 0) -> States:
    """New games. Those with `tribute` start as if a deal had just ended in a random order."""
    states = np.zeros(len(keys), STATE)
    states["key"], states["public"]["house"] = keys, house
    _start(states, level, tribute)
    return states


@kernel
def _start(states: States, level: int, tribute: Bools) -> None:
    for i in range(len(states)):
        state = states[i]
        state.public.level = draw_below(state.key, _LEVEL_DRAW, 13) if level == RANDOM_LEVEL else level
        state.score.levels[0] = state.score.levels[1] = state.public.level
        state.seat = draw_below(state.key, _LEADER_DRAW, 4)
        _deal(state)
        if tribute[i]:
            for seat in range(4):
                state.public.last_order[seat] = seat
            shuffle(state.public.last_order, draw(state.key, _ORDER_DRAW))
            open_tribute(state)


@kernel
def _deal(state: Record) -> None:
    pile = _PACK.copy()
    shuffle(pile, draw(state.key, _FIRST_DEAL_DRAW + state.score.deals))
    for seat in range(4):
        state.public.left[seat] = HAND_SIZE
        for rank in range(16):
            state.hands[seat, rank] = 0
    for i, card in enumerate(pile):
        if card == 4 * state.public.level + HEARTS:
            state.hands[i % 4, WILD] += 1
        else:
            state.hands[i % 4, card // 4] += one_card(card % 4)


@kernel
def _fill_views(states: States, state_words: Ints, rows: Ints, views: Views, view_words: Ints) -> None:
    for i, row in enumerate(rows):
        state, view = states[row], views[i]
        view_words[i, -1] = 0  # its padding too, since a view's bytes seed advice
        for word in range(SHOWN_WORDS):
            view_words[i, word] = state_words[row, word]
        for rank in range(16):
            view.hand[rank] = state.hands[state.seat, rank]


@kernel
def _apply(
    states: States, words: Ints, rows: Ints, moves: Ints, match: bool, demotion: int, least_gain: int
) -> Floats:
    rewards = np.zeros((len(rows), 4), np.float32)
    for i, row in enumerate(rows):
        state, move = states[row], moves[i]
        if state.public.stage != PLAYING:
            give(state, move)
            continue
        seat = as_int64(state.seat)
        add_cards(state.hands[seat], move, -1)
        state.seat = note_play(state.public, seat, move)
        if state.public.left[seat] == 0 and state.public.left[(seat + 2) % 4] == 0:
            gain = end_deal(state, match, demotion, least_gain)
            for other in range(4):
                rewards[i, other] = gain if other % 2 == state.score.winner else -gain
            if state.status != ENDED:
                _next_deal(state, words[row])
    return rewards


@kernel
def note_play(public: Record, seat: int, move: int) -> int:
    """Add a play or a pass to what everyone knows. Returns who moves next, unless the deal is over."""
    public.turns[public.turn_count] = seat + (PASSED if move == PASS else LED if public.top == PASS else 0)
    public.turn_count += 1
    if move != PASS:
        public.plays[public.play_count] = move
        public.play_count += 1
        public.top, public.top_seat = move, seat
        add_cards(public.played[seat], move, 1)
        public.left[seat] -= size_of(move)
        if public.left[seat] == 0:
            public.order[public.out] = seat
            public.out += 1
    following = (seat + 1) % 4
    while public.left[following] == 0 and following != public.top_seat:
        following = (following + 1) % 4
    if following == public.top_seat:  # all others have passed
        public.top = PASS
        if public.left[following] == 0:  # the partner takes over the lead (接风)
            following = (following + 2) % 4
    return following


@kernel
def end_deal(state: Record, match: bool, demotion: int, least_gain: int) -> int:
    """Score a finished deal. Returns the levels gained. `least_gain` at a team's own A wins the match."""
    public, score = state.public, state.score
    last_out, place = public.order[public.out - 1], public.out
    for step in range(1, 4):  # those who still hold cards are ranked in the order of play
        if public.left[(last_out + step) % 4]:
            public.order[place] = (last_out + step) % 4
            place += 1
    team, partner = public.order[0] % 2, (public.order[0] + 2) % 4
    gain = 3 if public.order[1] == partner else 2 if public.order[2] == partner else 1
    owner, score.winner = score.winner, team
    score.deals += 1
    score.lead += -gain if team else gain
    score.levels[team] = min(score.levels[team] + gain, ACE)
    if not match or (public.level == ACE and team == owner and gain >= least_gain):
        state.status = ENDED
    elif public.level == ACE:
        score.failures[owner] += 1
        if score.failures[owner] == demotion:
            score.failures[owner] = score.levels[owner] = 0
    return gain


@kernel
def _next_deal(state: Record, words: Ints) -> None:
    """Clear all that was public but the rules and the order of going out, deal again and open the tribute."""
    public, house = state.public, state.public.house
    order = public.order[0], public.order[1], public.order[2], public.order[3]
    for word in range(_PUBLIC_WORDS):
        words[word] = 0
    for place in range(4):
        public.last_order[place] = order[place]
    public.level, public.house = state.score.levels[state.score.winner], house
    _deal(state)
    open_tribute(state)
