"""What is said before the first play: the auction of points or of calls, and the doubling.

Under `auction=rob`, `public.bids` keeps each seat's last claim as a number: DECLINED, CALLED, ROBBED or
ROBBED_BACK. So in both auctions the last seat with the highest number is the landlord.
"""

from movewise.core.arrays import Array, Bools, Ints, Record
from movewise.core.kernel import kernel
from movewise.games.doudizhu.codes import BID, CALL, DECLINE, DOUBLE, ROB, STAY

NOBODY = -1  # the landlord during the auction
NO_BID = -1
DECLINED, CALLED, ROBBED, ROBBED_BACK = range(4)
MOST_REDEALS = 3
# `public.doubling`: the rule is off; `down`, `up` or the landlord is asked next; or all have answered.
NO_DOUBLING, ASK_DOWN, ASK_UP, ASK_LANDLORD, ALL_ASKED = range(5)
REDEAL, SETTLED = -1, -2  # what `note_bid` returns in place of a seat


def before_play(records: Array) -> Bools:
    """Whether each state or view is in the auction or the doubling."""
    public = records["public"]
    opening: Bools = (public["landlord"] == NOBODY) | (public["doubling"] % ALL_ASKED != 0)
    return opening


@kernel
def is_doubling(public: Record) -> bool:
    """Whether the landlord is known, and a seat has yet to say `double` or `stay`."""
    return bool(public.landlord != NOBODY and NO_DOUBLING < public.doubling < ALL_ASKED)


@kernel
def highest_bid(public: Record) -> int:
    """NO_BID before the first, and in the research game."""
    return int(max(public.bids[0], public.bids[1], public.bids[2]))


@kernel
def highest_bidder(public: Record) -> int:
    """Who holds the landlord's role, once somebody has bid or called."""
    highest = highest_bid(public)
    return 2 if public.bids[2] == highest else 1 if public.bids[1] == highest else 0


@kernel
def count_robs(public: Record) -> int:
    """0 in an auction of points."""
    robs = 0
    for seat in range(3):
        robs += public.robbing and public.bids[seat] >= ROBBED
    return robs


@kernel
def auction_stake(public: Record) -> int:
    """The winning bid, or 1 doubled for each rob."""
    return 1 << count_robs(public) if public.robbing else max(1, highest_bid(public))


@kernel
def has_doubled(public: Record, seat: int) -> int:
    """1 if the seat said `double`, and otherwise 0."""
    return int(public.doubles >> seat & 1)


@kernel
def add_bids(public: Record, moves: Ints, count: int) -> int:
    """Append what the seat to speak may say, and return the new count."""
    highest = highest_bid(public)
    if is_doubling(public):
        moves[count], moves[count + 1] = STAY, DOUBLE
        return count + 2
    if public.redeals == MOST_REDEALS and highest == NO_BID:
        moves[count] = CALL if public.robbing else BID + 1
        return count + 1
    if public.robbing:
        moves[count], moves[count + 1] = DECLINE, ROB if highest >= CALLED else CALL
        return count + 2
    for bid in range(4):
        if bid == 0 or bid > highest:
            moves[count] = BID + bid
            count += 1
    return count


@kernel
def note_bid(public: Record, seat: int, move: int) -> int:
    """Add a move of the auction to what everyone knows. Returns who speaks next, REDEAL or SETTLED."""
    if public.bids[seat] == CALLED:  # only a caller is asked twice, and has the last word
        public.bids[seat] = ROBBED_BACK if move == ROB else CALLED
        return SETTLED
    public.bids[seat] = move - (DECLINE if public.robbing else BID)
    if move == BID + 3 or (move == CALL and public.redeals == MOST_REDEALS):
        return SETTLED
    if seat < 2:
        return seat + 1
    if count_robs(public):
        return 0 if public.bids[0] == CALLED else 1
    return SETTLED if highest_bid(public) else REDEAL


@kernel
def note_double(public: Record, seat: int, move: int) -> int:
    """Add a `double` or a `stay` to what everyone knows. Returns who moves next."""
    public.doubles |= (move == DOUBLE) << seat
    public.doubling += 1
    return seat if public.doubling == ALL_ASKED else (seat + 1) % 3
