"""The search for splits, against brute force over the table of moves."""

import functools
from collections import Counter

import numpy as np
import pytest
from helpers import running_states

import movewise
from movewise.games.doudizhu.codes import BID, CARDS, PASS
from movewise.games.doudizhu.recipes.attention.splitting import find_splits
from movewise.games.doudizhu.spelling import counts_of, read_cards

GAME = movewise.make_game("doudizhu")
COUNTS = (CARDS[:, None] >> 4 * np.arange(15)) & 15
NO_MOVES = np.zeros(0, np.int64), np.zeros(2, np.int64)


def brute_force(hand):
    """Every fewest split of the hand or of a part of it, by trying each group in each order."""
    groups = [(move, COUNTS[move]) for move in np.flatnonzero((counts_of(hand) >= COUNTS).all(axis=1))[1:]]

    @functools.cache
    def fewest(counts):
        if not any(counts):
            return {()}
        fitting = [(int(move), tuple(counts - own)) for move, own in groups if (own <= counts).all()]
        found = {tuple(sorted([move, *rest])) for move, left in fitting for rest in fewest(left)}
        least = min(map(len, found))
        return {split for split in found if len(split) == least}

    return lambda cards: fewest(tuple(counts_of(int(cards))))


def as_tuples(splits):
    return [tuple(sorted(move for move in row if move != PASS)) for row in splits.tolist()]


def test_the_splits_are_all_the_fewest_and_each_move_has_its_fewest():
    turn = GAME.turn(running_states(GAME, games=30, plies=45))
    small = [i for i, view in enumerate(turn.views) if sum(counts_of(int(view["hand"]))) <= 13]
    turn = turn.select(np.array(small[:: len(small) // 60]))
    splits, ends = find_splits(turn.views["hand"], turn.moves, turn.offsets, 400)
    extras = 0
    for i, hand in enumerate(turn.views["hand"].tolist()):
        found, fewest = as_tuples(splits[ends[i] : ends[i + 1]]), brute_force(hand)
        assert len(set(found)) == len(found)
        assert set(found[: len(fewest(hand))]) == fewest(hand)
        assert all(CARDS[list(split)].sum() == hand for split in found)
        extras += len(found) - len(fewest(hand))
        for row in splits[ends[i] + len(fewest(hand)) : ends[i + 1]]:
            assert as_tuples(row[None, :-1])[0] in fewest(hand - CARDS[row[-1]])
        playable = {move for move in turn.moves[turn.owners == i].tolist() if PASS < move < BID}
        assert playable <= {move for split in found for move in split}
    assert extras > 50


@pytest.mark.parametrize("cards", ["33344455566677789TJQ", "33445566778999TJJJJR", "3456789TJQKA2BR3579J"])
def test_hard_hands(cards):
    hand = read_cards(cards, "hand")
    found = as_tuples(find_splits(np.array([hand]), *NO_MOVES, 400)[0])
    assert all(CARDS[list(split)].sum() == hand for split in found)
    assert Counter(map(len, found)) == {{"Q": 1, "R": 3, "J": 8}[cards[-1]]: len(set(found))}


def test_a_large_hand_keeps_more_splits_than_a_small_one():
    for cards, most, kept in (
        ("33355577799946JKA2B8", 100, 150),
        ("333555777J", 2, 2),
        ("3335557779JK", 4, 4),
    ):
        assert len(find_splits(np.array([read_cards(cards, "hand")]), *NO_MOVES, most)[0]) == kept
