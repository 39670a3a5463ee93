"""Guandan positions that leave something out: what is read from them holds in the real game."""

import json
from collections import Counter

import numpy as np
import pytest
from helpers import running_states

import movewise
from movewise.games.guandan import SPEC
from movewise.games.guandan.cards import PACK, ranks_of, write_cards
from movewise.games.guandan.codes import LEVELS, TRIBUTE, kind_of
from movewise.games.guandan.rules import deal
from movewise.games.guandan.seats import PLAYERS
from movewise.games.guandan.spelling import move_cards, write_move, write_name

GAME = movewise.make_game("guandan")
NOTATION = SPEC.notation(GAME)
read = NOTATION.read_position
FULL = "S3 C3 D3 H3 S4 S5 C6 S7 S8 C8 S9 C9 D9 ST CT SJ CJ DJ SQ CQ SK CK DK SA CA S2 SB"


def codes_of(position):
    return [assumption.phrase.code for assumption in position.assumptions]


def without_suits(move, level):
    """As a player notes a move: by its ranks, but for the wilds."""
    if not move or kind_of(move) >= TRIBUTE:
        return write_move(move)
    cards = [card if card == f"H{LEVELS[level]}" else card[1] for card in move_cards(move)]
    return f"{write_name(move)}: {' '.join(cards)}"


def assert_allows_the_real_deal(position, state, seat, exact_suits=True):
    """The knowledge is true of the deal, and each view can be dealt within it."""
    known, level, views = position.knowledge, int(state["public"]["level"]), position.views
    hands = [Counter(write_cards(hand, level)) for hand in state["hands"]]
    hidden, pool = sum(hands, Counter()) - hands[seat], Counter(write_cards(known.pool, level))
    assert hidden <= pool if exact_suits else ranks_of(hidden.elements()) <= ranks_of(pool.elements())
    assert hidden[f"H{LEVELS[level]}"] <= pool[f"H{LEVELS[level]}"]
    assert ranks_of(hidden.elements()) <= Counter(position.unseen)
    for other in range(4):
        assert known.fewest[other] <= hands[other].total() <= known.most[other]
        assert Counter(write_cards(known.held[other], level)) <= hands[other]
    assert not state["public"]["top"] or state["public"]["top_seat"] in known.leaders
    assert tuple(state["public"]["order"][: state["public"]["out"]]) in known.out_orders
    for world in GAME.sample(views[:3], np.arange(len(views[:3]), dtype=np.uint64)):
        dealt = [write_cards(cards, level) for cards in (*world["hands"], *world["public"]["played"])]
        assert Counter(card for cards in dealt for card in cards) == PACK
        assert [*map(len, dealt[:4])] == world["public"]["left"].tolist()
        assert ranks_of(card for i in {0, 1, 2, 3} - {seat} for card in dealt[i]) <= Counter(position.unseen)


def some_facts(state, rng):
    """A real position without its history, with each other key given or not."""
    public, seat, level = state["public"], int(state["seat"]), int(state["public"]["level"])
    others, top = [(seat + step) % 4 for step in (1, 2, 3)], int(public["top"])
    gone = Counter(write_cards(public["played"].sum(axis=0, dtype=np.uint8), level))
    share, wild = rng.choice([0.5, 1]), f"H{LEVELS[level]}"
    named = [card for card in (gone - Counter(move_cards(top))).elements() if rng.random() < share]
    optional = {
        "left": [
            count if count <= 10 or rng.random() < 0.5 else None for count in public["left"][others].tolist()
        ],
        "gone": [card if card == wild or rng.random() < 0.5 else card[1] for card in named + move_cards(top)],
        "by": PLAYERS[(public["top_seat"] - seat) % 4] if top else "",
        "out": [PLAYERS[(other - seat) % 4] for other in public["order"][: public["out"]]],
        "others": [write_cards(state["hands"][other], level) for other in others],
    }
    facts = {
        key: value for key, value in optional.items() if rng.random() < (0.1 if key == "others" else 0.5)
    }
    if public["out"] and "out" not in facts:
        facts["left"] = optional["left"]
    beat = without_suits(top, level) if rng.random() < 0.5 else write_move(top)
    hand = write_cards(state["hands"][seat], level)
    return {"hand": hand, "level": LEVELS[level], "seat": seat, "beat": beat, **facts}


def test_partial_facts_allow_the_real_deal_and_give_only_possible_views():
    rng = np.random.default_rng(0)
    for state in running_states(GAME, games=2, plies=300, agent="rule")[::2]:
        position = read(some_facts(state, rng))
        if "assumed_gone_lacks_beat" not in codes_of(position):
            assert_allows_the_real_deal(
                position, state, state["seat"], "assumed_suits" not in codes_of(position)
            )
        again = read(json.loads(json.dumps(position.understood)))
        assert (again.understood, again.views.tobytes()) == (position.understood, position.views.tobytes())


def test_what_is_left_out_is_averaged_over_and_said():
    position = read({"hand": "S3 S9 H9 DA", "level": "2", "beat": "S8 C8"})
    assert codes_of(position) == ["assumed_by", "assumed_nobody_out", "assumed_left", "assumed_gone"]
    assert all(len(np.unique(position.views["public"][name], axis=0)) > 1 for name in ("top_seat", "left"))
    told = read({"hand": "S3 S9 H9 DA", "level": "2", "beat": "22", "by": "next", "left": [3, None, 0]})
    assert codes_of(told) == ["assumed_over_ten", "assumed_gone", "assumed_suits", "assumed_not_wild"]
    assert told.views["public"]["left"][:, 2].min() > 10
    assert (told.unseen["2"], told.unseen["9"], told.unseen["R"]) == (6, 6, 2)
    assert write_cards(told.knowledge.pool, 0).count("H2") == 2  # no proof rests on the guess about wilds
    both = read({"hand": "S3", "level": "2", "left": [0, 0, 4]})
    assert {*both.views["public"]["order"][:, 0].tolist()} == {1, 2}


def test_the_last_cards_are_known_by_their_ranks_alone():
    gone = [card[1] for card in (PACK - Counter(["S3", "SA", "CK", "DK"])).elements()]
    position = {"hand": "S3 SA", "level": "2", "left": [2, 0, 0], "out": "partner previous", "gone": gone}
    assert [card[1] for card in write_cards(read(position).knowledge.pool, 0)] == ["K", "K"]


@pytest.mark.parametrize("key", range(4))
def test_a_deal_is_followed_from_the_hand_as_dealt_through_its_tribute(key):
    states, passed, moves = deal(np.array([key], np.uint64), -1, np.array([key > 0])), [], []
    agent, level = movewise.load_agent(GAME, "rule"), int(states["public"]["level"][0])
    while not states["status"][0]:
        passed.append(states[0].copy())
        moves.append((int(states["seat"][0]), int(movewise.choose(agent, GAME.turn(states))[0])))
        GAME.step(states, np.array([moves[-1][1]]))
    seat, first = key, passed[0]
    order = {"order": first["public"]["last_order"].tolist()} if key else {}
    start = {"hand": write_cards(first["hands"][seat], level), "level": LEVELS[level], "seat": seat, **order}
    steps = NOTATION.follow({**start, "history": [[mover, write_move(move)] for mover, move in moves]})
    noted = [
        [mover, write_move(move) if mover == seat else without_suits(move, level)] for mover, move in moves
    ]
    assert [(step.seat, step.move) for step in steps] == moves
    assert steps[-1].after.mover == moves[-1][0]
    by_ranks = NOTATION.follow({**start, "history": noted})
    for i, (step, state) in enumerate(zip(steps, passed, strict=True)):
        view = step.before.views[0]
        assert (view["public"], view["hand"].tolist()) == (state["public"], state["hands"][seat].tolist())
        assert step.before.mover == (None if state["seat"] == seat else state["seat"])
        if i < 5 or i % 16 == 0:
            assert_allows_the_real_deal(step.before, state, seat)
            assert_allows_the_real_deal(by_ranks[i].before, state, seat, exact_suits=False)
            now = by_ranks[i].before.understood
            assert read(now).understood == now or not i


def test_own_plays_without_suits_spare_a_straight_flush():
    hand = FULL.replace("C6", "S6").replace("C8", "H8")
    position = read({"hand": hand, "level": "2", "history": "我 333；下家 过；对家 过；上家 过；我 8"})
    assert (position.mover, position.turn) == (1, "next")
    assert {"S3", "S8"} <= {*position.understood["hand"].split()}
    assert "assumed_own_suits" in codes_of(position)
    now = {**position.understood, "history": "0 333; 1 pass; 2 pass; 3 pass; 0 8"}
    assert read(now).understood == position.understood


def test_a_resisted_tribute_is_said_in_the_history():
    position = read({"hand": FULL, "level": "2", "seat": 3, "order": "0 1 2 3", "history": "抗贡"})
    assert (position.mover, position.understood["history"]) == (0, ["resisted"])


@pytest.mark.parametrize(
    ("plays", "bombs"),
    [
        (["456789"], 1),
        (["445566 77"], 1),
        (["444555666"], 1),
        (["45678配", "56789T"], 1),
        (["44", "小王大王"], 0),
    ],
)
def test_advice_goes_on_after_a_play_that_our_rules_lack(plays, bombs):
    position = {"hand": FULL, "level": "2", "history": list(enumerate(plays))}
    answer = movewise.advise("guandan", position, agent="net")
    assert {row["action"][0] for row in answer["moves"]} == {"PASS", *["Bomb", "StraightFlush"] * bombs}
    assert "assumed_only_bombs" in [each["code"] for each in answer["assumptions"]]
    views = read(answer["understood"]).views
    hands = GAME.sample(views[:1], np.ones(1, np.uint64))["hands"][0]
    assert [len(write_cards(hand, 0)) for hand in hands] == views[0]["public"]["left"].tolist()
    assert sum(answer["unseen"].values()) == views[0]["public"]["left"].sum() - 27 < 81
