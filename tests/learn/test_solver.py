"""The exact solver and its proofs, against plain minimax over the real rules."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import movewise
from movewise.core.notation import Knowledge
from movewise.core.registry import find_game
from movewise.games.doudizhu.codes import PACK
from movewise.games.doudizhu.solver import SOLVER_RULES as DOUDIZHU
from movewise.games.doudizhu.spelling import read_cards
from movewise.games.guandan.codes import WILD
from movewise.games.guandan.solver import SOLVER_RULES as GUANDAN
from movewise.search.cards import ordering
from movewise.search.cards.encoding import holds
from movewise.search.cards.layout import open_layout
from movewise.search.cards.proofs import prove
from movewise.search.cards.solver import HOLDS, Workspace, undecided

RULES = {"doudizhu": DOUDIZHU, "guandan": GUANDAN}
GAMES = {name: movewise.make_game(name, {"bidding": False} if name == "doudizhu" else {}) for name in RULES}
NOTATION = find_game("doudizhu").notation(GAMES["doudizhu"])
ONE = np.arange(1)


def shuffled_pack(name, random):
    """Single cards from a narrow pack, so that small hands have sets, chains, bombs and wilds."""
    if name == "doudizhu":
        ranks = [*range(low := random.integers(8), low + random.choice([3, 5]))] * 4 + [13, 14]
        return random.permutation([1 << 4 * rank for rank in ranks])
    cards = [(rank, 1 << 2 * suit) for rank in range(1, random.choice([4, 6])) for suit in (0, 0, 2, 2)]
    cards += [(WILD, 1), (WILD, 1), (14, 4)]
    return random.permutation([np.eye(16, dtype=np.uint8)[rank] * byte for rank, byte in cards])


def holding(name, hands, seat):
    states = GAMES[name].reset(np.zeros(1, np.uint64))
    states["hands"], states["seat"], states["public"]["left"] = (
        hands,
        seat,
        RULES[name].sizes(np.array(hands)),
    )
    if name == "guandan":
        states["public"]["level"] = 2
    return states


def small_game(name, seed, sizes):
    """A running game of few cards, after up to three random moves."""
    game, random = GAMES[name], np.random.default_rng(seed)
    pack, ends = shuffled_pack(name, random), np.cumsum(random.permutation(sizes))
    hands = [hand.sum(axis=0, dtype=pack.dtype) for hand in np.split(pack, ends)[:-1]]
    states = holding(name, hands, random.integers(game.seats))
    for _ in range(random.integers(4)):
        later, _ = after(game, states, random.choice(game.turn(states).moves))
        states = states if later["status"][0] else later
    return states


def after(game, states, move):
    later = states.copy()
    return later, game.apply(later, ONE, np.array([move]))[0]


def all_moves(game, states):
    return game.all_legal(game.views(states, ONE))[0].tolist()


def minimax(game, states, move, seat, memory):
    """The levels that `seat` gains by the move, or in DouDizhu 1 for a win and -1 for a loss."""
    states, rewards = after(game, states, move)
    if states["status"][0]:
        return int(rewards[seat] if game.name == "guandan" else np.sign(rewards[seat]))
    public, teams = states["public"], game.teams(states)[0]
    order = public["order"].tobytes() if game.name == "guandan" else None
    key = (states["hands"].tobytes(), states["seat"][0], public["top"][0], public["top_seat"][0], order)
    if key not in memory:
        best = max if teams[states["seat"][0]] == teams[seat] else min
        memory[key] = best(minimax(game, states, move, seat, memory) for move in all_moves(game, states))
    return memory[key]


def opened(name, states):
    view = GAMES[name].views(states, ONE)[0]
    held = states["hands"][0].copy()
    held[view["seat"]] = 0
    return view, replace(RULES[name].knowledge(view), pool=held.sum(axis=0, dtype=held.dtype), held=held)


@pytest.mark.parametrize(
    ("name", "sizes", "count"),
    [("doudizhu", (3, 4, 6), 25), ("guandan", (2, 2, 2, 3), 8), ("guandan", (1, 1, 1, 6), 8)],
)
def test_open_proofs_agree_with_minimax_and_their_lines_are_real_games(name, sizes, count):
    game, results = GAMES[name], set()
    for seed in range(count):
        states, memory = small_game(name, seed, sizes), {}
        (view, knowledge), moves, seat = opened(name, states), all_moves(game, states), states["seat"][0]
        values = [minimax(game, states, move, seat, memory) for move in moves]
        proofs = prove(RULES[name], view, knowledge, np.array(moves), 100_000)
        for move, value, proof in zip(moves, values, proofs, strict=True):
            assert (proof.result, proof.line[0]) == ("win" if value > 0 else "loss", (seat, move))
            played = states.copy()
            for mover, step in proof.line:
                assert played["seat"][0] == mover
                rewards = game.step(played, [step])
            assert played["status"][0]
            assert (rewards[0, seat] > 0) == (value > 0)
            results.add(proof.result)
        layout = open_layout(RULES[name], view, states["hands"], [RULES[name].trick(view)])
        for layout.tables["goal"] in RULES[name].goals:
            Workspace(10**5).solve(
                layout, layout.rows(np.array(moves)), verdicts := undecided(1, len(moves)), 10**5
            )
            assert (verdicts[0] == HOLDS).tolist() == [value >= layout.tables["goal"][0] for value in values]
    assert results == {"win", "loss"}


@pytest.mark.parametrize(("name", "sizes"), [("doudizhu", (3, 4, 7)), ("guandan", (2, 2, 2, 6))])
def test_the_burden_of_a_hand_is_that_of_its_lightest_split(name, sizes):
    def lightest(hand, guards, plays):
        held = (play for play in plays if holds(hand, guards, play["cards"]))
        return (
            min(play["burden"] + lightest(hand - play["cards"], guards, plays) for play in held)
            if hand
            else 0
        )

    for seed in range(5):
        view, _ = opened(name, states := small_game(name, seed, sizes))
        layout = open_layout(RULES[name], view, states["hands"], [RULES[name].trick(view)])
        table, root, burdens = layout.tables[0], layout.roots[0], np.zeros(ordering.SLOTS, np.int16)
        ordering.weigh(table, root, layout.plays, burdens)
        for seat in range(len(sizes)):
            hand, plays = int(root["hands"][seat]), layout.plays[table["first"][seat] : table["end"][seat]]
            assert burdens[ordering._slot(hand, seat)] == lightest(hand, int(table["guards"][seat]), plays)


def possible_deals(name, states, pool, knowledge):
    """Every way to give the others cards of the pool, which is a list of single cards."""
    seat, deals = states["seat"][0], [([], tuple(range(len(pool))))]
    for other in range(GAMES[name].seats):
        sizes = [0] if other == seat else range(knowledge.fewest[other], knowledge.most[other] + 1)
        deals = [
            ([*hands, pool[list(some)].sum(axis=0, dtype=pool.dtype)], tuple(set(rest) - set(some)))
            for hands, rest in deals
            for size in sizes
            for some in itertools.combinations(rest, size)
        ]
    distinct = {}
    for hands, _ in deals:
        deal, hands[seat] = states.copy(), states["hands"][0, seat]
        deal["hands"], deal["public"]["left"] = hands, RULES[name].sizes(np.array(hands))
        distinct[deal["hands"].tobytes()] = deal
    return list(distinct.values())


def first_out(deal):
    """The seat that has gone out, or None."""
    return next(iter(np.flatnonzero(deal["public"]["left"][0] == 0)), None)


def wins_blind(game, deals, move, seat):
    """Whether one way to play on wins all these deals. A partner does not beat the player, but may go out."""
    teams, deals = game.teams(deals[0])[0], [after(game, deal, move)[0] for deal in deals]
    if any(first_out(deal) is not None and teams[first_out(deal)] != teams[seat] for deal in deals):
        return False
    if not (deals := [deal for deal in deals if first_out(deal) is None]):
        return True
    mover, public = deals[0]["seat"][0], deals[0]["public"][0]
    if mover == seat:
        return any(wins_blind(game, deals, move, seat) for move in all_moves(game, deals[0]))
    able = {}
    for deal in deals:
        moves = all_moves(game, deal)
        if teams[mover] == teams[seat]:
            if any(first_out(after(game, deal, move)[0]) is not None for move in moves):
                continue
            moves = [0] if public["top"] and public["top_seat"] == seat else moves
        for move in moves:
            able.setdefault(move, []).append(deal)
    return all(wins_blind(game, some, move, seat) for move, some in able.items())


@pytest.mark.parametrize(("name", "count"), [("doudizhu", 40), ("guandan", 12)])
def test_a_hidden_proof_needs_one_way_to_play_all_deals(name, count):
    """Some cards of the pool are gone, and a count may be unknown. A landlord's wins are all found."""
    game, results = GAMES[name], set()
    for seed in range(count):
        random, seat = np.random.default_rng(seed), seed % game.seats
        pack = shuffled_pack(name, random)
        hand, pool = pack[:4].sum(axis=0, dtype=pack.dtype), pack[4:9]
        most = np.array([2, 2, 2] if name == "doudizhu" else random.permutation([1, 1, 1, 2]))
        fewest, states = random.integers(1, most + 1), holding(name, [hand] * game.seats, seat)
        knowledge = Knowledge(pool.sum(axis=0, dtype=pool.dtype), 0 * states["hands"][0], fewest, most, ())
        deals, moves = possible_deals(name, states, pool, knowledge), all_moves(game, states)
        proofs = prove(RULES[name], game.views(states, ONE)[0], knowledge, np.array(moves))
        for move, proof in zip(moves, proofs, strict=True):
            results.add(result := proof and proof.result)
            if result == "loss":
                assert all(minimax(game, deal, move, seat, {}) < 0 for deal in deals[:: 1 + len(deals) // 6])
            elif result == "win" or (name, seat) == ("doudizhu", 0):
                assert wins_blind(game, deals, move, seat) == (result == "win")
    assert results >= {"win", None}


def proved(hand, pool, fewest, most, seat=0, beat="pass", leaders=(), held=("", "", ""), nodes=10**6):
    """The proofs of a DouDizhu position by move. Seat 0 is landlord, and no `pool` means all other cards."""
    hand = read_cards(hand, "hand")
    views = GAMES["doudizhu"].views(holding("doudizhu", [hand] * 3, seat), ONE)
    views["public"]["top"] = NOTATION.read_move(beat)
    pool, held = read_cards(pool, "pool") or PACK - hand, [read_cards(cards, "held") for cards in held]
    knowledge = Knowledge(np.array(pool), np.array(held), np.array(fewest), np.array(most), leaders)
    moves = GAMES["doudizhu"].legal(views)[0]
    proofs = prove(DOUDIZHU, views[0], knowledge, moves, nodes)
    return {
        NOTATION.write_move(move): proof for move, proof in zip(moves.tolist(), proofs, strict=True) if proof
    }


def results(*position, **more):
    return {move: proof.result for move, proof in proved(*position, **more).items()}


def test_a_run_of_unbeatable_plays_is_found_in_a_full_hand():
    found = results("3456789TJQKA222BR3", "", [1, 1, 1], [20, 17, 17])
    assert found["3456789TJQKA"] == "win"
    assert "3" not in found


def test_going_out_is_a_win_and_an_opponents_last_lead_is_a_loss():
    assert results("678888", "", [1, 1, 1], [20, 17, 17])["678888"] == "win"
    assert results("45", "", [1, 2, 9], [1, 2, 9], seat=2, beat="R", leaders=(0,)) == {"pass": "loss"}
    assert results("45", "", [1, 2, 9], [2, 2, 9], seat=2, beat="R", leaders=(0,)) == {}


def test_a_proof_holds_for_each_possible_maker_of_the_move_to_beat():
    position = ("45", "", [1, 2, 1], [1, 2, 1])
    assert results(*position, seat=1, beat="KK", leaders=(2,)) == {"pass": "win"}
    assert results(*position, seat=1, beat="KK", leaders=(0,)) == {"pass": "loss"}
    assert results(*position, seat=1, beat="KK", leaders=(0, 2)) == {}


def test_a_shown_bottom_card_counts():
    position = ("4K", "35A", [1, 2, 2], [1, 2, 2])
    assert results(*position, seat=2) == {}
    assert results(*position, seat=2, held=("5", "", "")) == {"K": "win", "4": "loss"}


def test_a_two_handed_puzzle_has_a_line_without_the_third_seat():
    found = proved("3344AA", "KK5", [6, 3, 0], [6, 3, 0], held=("", "KK5", ""))
    assert found["33"].result == "win"
    assert found["AA"].result == "loss"
    assert [seat for seat, _ in found["33"].line] == [0, 1] * (len(found["33"].line) // 2) + [0]


def test_past_its_budget_nothing_is_proved():
    position = ("34557799JQ", "34668TTQKA4688TJKA22", [10, 10, 10], [10, 10, 10])
    held = ("", "34668TTQKA", "4688TJKA22")
    assert proved(*position, held=held, nodes=20) == {}
    assert len(proved(*position, held=held)) == 10
