"""Judges that speak Botzone's protocol, and share no code with Movewise.

Each is a generator. It yields a seat and a request, is sent the response, and fails an assertion on a foul.
"""

import random
from collections import Counter


def in_a_row(ranks):
    return max(ranks) - min(ranks) == len(ranks) - 1


def landlord_shape(cards):
    """A play's family and its lowest main rank, or None where Botzone refuses it."""
    counts = Counter(card // 4 + (card == 53) for card in cards)
    if sorted(cards) == [52, 53]:
        return "bomb", 99
    width = max(counts.values())
    main = [rank for rank, count in counts.items() if count == width]
    wings = [count for count in counts.values() if count < width]
    if len(cards) == width == 4:
        return "bomb", main[0]
    chained = len(main) >= {1: 5, 2: 3, 3: 2, 4: 2}[width] and in_a_row(main) and max(main) < 12
    carried = width > 2 and len(wings) == len(main) * (width - 2) and set(wings) in ({1}, {2})
    if (len(main) == 1 or chained) and (carried or not wings):
        return (width, len(main), len(cards)), min(main)
    return None


def landlord_judge(seed, auction, pack=None):
    pack = pack or random.Random(seed).sample(range(54), 54)
    hands, bottom, bids = [pack[:17], pack[17:34], pack[34:51]], pack[51:], []
    while auction and len(bids) < 3 and 3 not in bids:
        bid = yield len(bids), {"own": hands[len(bids)], "bid": bids}
        assert bid == 0 or max([0, *bids]) < bid <= 3
        bids = [*bids, bid]
    seat = landlord = bids.index(max(bids)) if auction else 0
    dealt, plays, top = list(hands), [[], []], None
    hands[landlord] = hands[landlord] + bottom
    while all(hands):
        request = {"history": plays[-2:]}
        if len(plays) < 5:
            request |= {"own": dealt[seat] if auction else hands[seat], "publiccard": bottom}
            request |= {"landlord": landlord, "pos": seat, "finalbid": max(1, *bids)} if auction else {}
        top = top if any(plays[-2:]) else None
        play = yield seat, request
        assert play or top
        if play:
            shape = landlord_shape(play)
            assert shape and not Counter(play) - Counter(hands[seat])
            assert not top or (shape[1] > top[1] if shape[0] == top[0] else shape[0] == "bomb")
            top, hands[seat] = shape, [card for card in hands[seat] if card not in play]
        plays.append(play)
        seat = (seat + 1) % 3


RANKS = "A234567890JQK"


def rank_of(card):
    return "br"[card % 54 - 52] if card % 54 > 51 else RANKS[card % 54 // 4]


def guandan_shape(claim, order):
    """The strength of a bomb or 0, a play's family, and its height; or None where Botzone refuses it."""
    ranks, counts = zip(*Counter(map(rank_of, claim)).most_common(), strict=True)
    if sorted(map(rank_of, claim)) == list("bbrr"):
        return 99, None, 0
    if len(counts) == 1 or counts == (3, 2):
        return (
            (len(claim), None, order.index(ranks[0])) if counts[0] > 3 else (0, counts, order.index(ranks[0]))
        )
    if counts in ((1,) * 5, (2,) * 3, (3,) * 2):
        for start in range(15 - len(ranks)):
            if set(ranks) == set((RANKS + "A")[start : start + len(ranks)]):
                flush = len(claim) == 5 and len({card % 54 % 4 for card in claim}) == 1
                return (5.5, None, start) if flush else (0, counts, start)
    return None


def guandan_judge(seed, slots, hands=None, **changed):
    """`slots` chooses the history by seats. Each request also has `truth`, for tests alone to read."""
    rng = random.Random(seed)
    pack, first = rng.sample(range(108), 108), rng.randrange(4)
    hands = hands or [pack[seat::4] for seat in range(4)]
    tribute = rng.randrange(3)
    last = (first + rng.choice([1, 3] if tribute == 2 else [1, 2, 3])) % 4
    deal = {"level": rng.choice(RANKS), "tribute": tribute, "first": first, "last": last, **changed}
    order = "234567890JQKA".replace(deal["level"], "") + deal["level"] + "br"
    wild = 4 * RANKS.index(deal["level"])
    for seat in range(4):
        assert (yield seat, {"stage": "deal", "deliver": hands[seat], "your_id": seat, "global": deal}) == []
    seat = yield from _tribute(deal, hands, order, wild)
    entries, latest, done, top, top_seat = [{}, [], {}, []], [[]] * 4, [], None, None
    while len(done) < 3 and not (len(done) == 2 and sum(done) % 2 == 0):
        history = [latest[(seat + step) % 4] for step in range(4)] if slots else entries[-4:]
        truth = {"left": [len(hand) for hand in hands], "hand": hands[seat], "top_seat": top and top_seat}
        request = {"stage": "play", "history": history, "done": done, "global": deal, "truth": truth}
        action, claim = latest[seat] = yield seat, request
        entries.append({"player": seat, "response": [action, claim]})
        assert len(action) == len(claim) and (action or top)
        if action:
            natural = Counter(card % 54 for card in action if card % 54 != wild)
            claimed = Counter(card % 54 for card in claim)
            assert not natural - claimed and all(card < 52 for card in claimed - natural)
            shape = guandan_shape(claim, order)
            assert shape and not Counter(action) - Counter(hands[seat])
            assert not top or shape[0] > top[0] or (shape[:2] == top[:2] and shape[2] > top[2])
            top, top_seat, hands[seat] = shape, seat, [card for card in hands[seat] if card not in action]
            done = done if hands[seat] else [*done, seat]
        seat = next(s % 4 for s in range(seat + 1, seat + 5) if hands[s % 4] or s % 4 == top_seat)
        if seat == top_seat:
            top, seat = None, seat if hands[seat] else (seat + 2) % 4


def _tribute(deal, hands, order, wild):
    """Returns who leads."""
    first, last, count = deal["first"], deal["last"], deal["tribute"]
    payers, takers = [last, (last + 2) % 4][:count], [first, (first + 2) % 4][:count]
    resist = sum(card % 54 == 53 for seat in payers for card in hands[seat]) == 2
    deal |= {"resist": resist, "tribute_cards": {}, "return_cards": {}}
    for stage, givers in (("tribute", payers), ("return", takers)):
        for seat in givers:
            given = yield seat, {"stage": stage, "global": deal}
            assert len(given) == (not resist) and set(given) <= set(hands[seat])
            deal[f"{stage}_cards"][str(seat)] = -1 if resist else given[0]
            highest = max(order.index(rank_of(card)) for card in hands[seat] if card % 54 != wild)
            for rank in map(rank_of, given):
                low = rank in "23456789" and rank != deal["level"]
                assert order.index(rank) == highest if stage == "tribute" else low
    if resist or not count:
        return first if count else 0
    paid, returned = deal["tribute_cards"], deal["return_cards"]
    payers.sort(key=lambda seat: (-order.index(rank_of(paid[str(seat)])), (seat - first) % 4))
    for payer, taker in zip(payers, takers, strict=True):
        up, down = paid[str(payer)], returned[str(taker)]
        hands[payer] = [down if card == up else card for card in hands[payer]]
        hands[taker] = [up if card == down else card for card in hands[taker]]
    return payers[0] if count == 2 or first % 2 else (last + 2) % 4  # judges differ on who leads
