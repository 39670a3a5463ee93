"""Tribute and return (进贡, 还贡). Of two givers, neither sees the other's card until both have chosen."""

from movewise.core.arrays import Record
from movewise.core.bits import as_int64
from movewise.core.kernel import kernel
from movewise.games.guandan.codes import BIG_JOKER, COUNT, PASS, add_cards, height
from movewise.games.guandan.state import PAY_BY_SEAT, PAYING, PLAYING, RETURNING


@kernel
def note_debt(public: Record) -> None:
    """By `last_order` the last player owes tribute, or both losers if the winners were first and second."""
    public.payers = 2 if (public.last_order[0] + 2) % 4 == public.last_order[1] else 1
    public.stage = PAYING


@kernel
def giver(public: Record, stage: int, number: int) -> int:
    """The first or second seat to choose a card. Of two payers, the one after the first player starts."""
    if stage == RETURNING:
        return as_int64(public.last_order[number])
    return as_int64(
        public.last_order[3] if public.payers == 1 else (public.last_order[0] + 1 + 2 * number) % 4
    )


@kernel
def is_payer(public: Record, seat: int) -> bool:
    return bool(
        public.payers and seat in (giver(public, PAYING, 0), giver(public, PAYING, public.payers - 1))
    )


@kernel
def open_tribute(state: Record) -> None:
    """Start a deal that follows another. Payers who hold both big jokers resist (抗贡)."""
    public = state.public
    note_debt(public)
    jokers = 0
    for number in range(public.payers):
        jokers += COUNT[state.hands[giver(public, PAYING, number), BIG_JOKER]]
    if jokers == 2:
        public.resisted, public.stage, state.seat = 1, PLAYING, public.last_order[0]
    else:
        state.seat = giver(public, PAYING, 0)


@kernel
def note_gifts(public: Record, first: int, second: int) -> int:
    """Show the cards of a stage's givers, with PASS for `second` if there is one. Returns who moves next."""
    stage, winner = as_int64(public.stage), public.last_order[0]
    level = as_int64(public.level)
    # The higher card goes to the first player. Uncrossed, each payer pays the seat before them.
    crossed = (
        second != PASS and not public.house & PAY_BY_SEAT and height(second, level) > height(first, level)
    )
    for number in range(public.payers):
        seat = giver(public, stage, number)
        public.gifts[seat] = second if number else first
        if stage == PAYING:  # the taker then owes that payer a card
            taker = public.last_order[number ^ crossed]
            public.takers[seat], public.takers[taker] = taker, seat
        public.left[seat] -= 1
        public.left[public.takers[seat]] += 1
    public.stage = RETURNING if stage == PAYING else PLAYING
    return as_int64(winner if stage == PAYING else public.takers[winner])


@kernel
def give(state: Record, move: int) -> None:
    """Play a tribute or a return."""
    public, stage = state.public, as_int64(state.public.stage)
    if public.payers == 2 and state.held_back == PASS:
        state.held_back, state.seat = move, giver(public, stage, 1)
        return
    first, second = (state.held_back, move) if public.payers == 2 else (move, PASS)
    state.held_back, state.seat = PASS, note_gifts(public, first, second)
    for number in range(public.payers):
        seat = giver(public, stage, number)
        add_cards(state.hands[seat], public.gifts[seat], -1)
        add_cards(state.hands[public.takers[seat]], public.gifts[seat], 1)
