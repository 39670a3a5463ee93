"""DouZero and RLCard, both ways, held against their own engines."""

import copy
import os
import pickle
import random

import numpy as np
import pytest
import rlcard
import torch
from douzero.dmc.models import model_dict
from douzero.env.env import get_obs
from douzero.env.game import GameEnv
from douzero.evaluation.random_agent import RandomAgent
from helpers import metric, refusal
from rlcard.models.doudizhu_rule_models import DouDizhuRuleAgentV1

import movewise
from movewise.games.doudizhu.spelling import move_codes
from movewise.interop.doudizhu import cards, guests
from movewise.peers import DouZeroPlayer, FromRLCard, RLCardPlayer

GAME = movewise.make_game("doudizhu", {"bidding": False})


def their_deal(seed):
    pack = random.Random(seed).sample(cards.NUMBERS[:13] * 4 + cards.NUMBERS[13:], 54)
    return dict(
        zip(
            (*cards.ROLES, "three_landlord_cards"),
            map(sorted, (pack[:20], pack[20:37], pack[37:], pack[:3])),
            strict=True,
        )
    )


def infosets(deal, players):
    engine = GameEnv(dict(zip(cards.ROLES, players, strict=True)))
    engine.card_play_init(copy.deepcopy(deal))
    while not engine.game_over:
        yield copy.deepcopy(engine.game_infoset)
        engine.step()
    yield engine.get_winner()


def turn_at(infoset):
    history = [cards.from_numbers(play) for play in infoset.card_play_action_seq]
    hand, bottom = map(cards.from_numbers, (infoset.player_hand_cards, infoset.three_landlord_cards))
    views = cards.view_of(hand, history, bottom)
    return movewise.Turn(views, *GAME.legal(views), np.zeros(1, np.uint64))


def ours(name):
    return DouZeroPlayer(movewise.load_agent(GAME, name))


def test_our_agent_wins_in_douzeros_engine():
    random.seed(0)
    assert [
        [*infosets(their_deal(n), [ours("net"), RandomAgent(), RandomAgent()])][-1] for n in range(20)
    ].count("landlord") >= 17


def test_a_play_that_only_douzero_has_is_survived():
    jokers_carried = cards.from_numbers([3, 3, 3, 3, 20, 30])
    views = cards.view_of(cards.from_letters("4455667788999TTJJ"), [jokers_carried], 0)
    assert jokers_carried not in move_codes()
    assert (views["public"]["left"].tolist(), views["public"]["played"][0, 0]) == (
        [[14, 17, 17]],
        jokers_carried,
    )
    assert GAME.legal(views)[0].tolist() == [0]


def test_the_infoset_that_we_give_is_the_one_that_douzero_gives():
    for seed in range(10):
        for theirs in [*infosets(their_deal(seed), [ours("random")] * 3)][:-1]:
            made = vars(guests.infoset_of(turn_at(theirs).views[0], []))
            wanted = {**vars(theirs), "all_handcards": None, "legal_actions": []}
            wanted["other_hand_cards"].sort()
            wanted["played_cards"] = {role: sorted(played) for role, played in theirs.played_cards.items()}
            assert made == wanted


def test_our_agent_wins_in_rlcards_loop_and_the_state_that_we_give_is_rlcards():
    env, wins = rlcard.make("doudizhu", config={"seed": 0}), 0
    env.set_agents([RLCardPlayer(movewise.load_agent(GAME, name)) for name in ("net", "random", "random")])
    for _ in range(10):
        trajectories, payoffs = env.run()
        wins += payoffs[0]
        for theirs in (state for trajectory in trajectories for state in trajectory[:-1:2]):
            raw = theirs["raw_obs"]
            views = cards.view_of(
                cards.from_letters(raw["current_hand"]),
                [cards.from_letters(play) for _, play in raw["trace"]],
                0,
            )
            made = guests.rlcard_state(views[0], [cards.from_letters(play) for play in raw["actions"]])
            assert np.array_equal(made["obs"], theirs["obs"])
            assert made["legal_actions"].keys() == theirs["legal_actions"].keys()
    assert wins >= 8


def test_their_agents_play_at_our_table_and_repeat():
    for rival in ("rlcard", FromRLCard(GAME, [DouDizhuRuleAgentV1()] * 3)):
        one, two = (movewise.evaluate("doudizhu", rival, vs="random", games=30, threads=n) for n in (1, 2))
        assert one.results == two.results
        assert metric(one, "win").mean > 0.8
    assert movewise.verify("doudizhu", agent="rlcard", games=3)["ok"]  # with bidding


@pytest.fixture
def weights(tmp_path):
    torch.manual_seed(0)
    models = {role: model_dict[role]() for role in cards.ROLES}
    for role, model in models.items():
        for weight in model.parameters():
            weight.data *= 3  # or five layers would wash the inputs out
        torch.save(model.state_dict(), tmp_path / f"{role}.ckpt")
    return models


def test_a_folder_of_weights_gives_douzeros_own_outputs(tmp_path, weights):
    agent = movewise.load_agent(GAME, tmp_path)
    for infoset in [
        each for seed in range(3) for each in [*infosets(their_deal(seed), [ours("random")] * 3)][:-1]
    ]:
        turn = turn_at(infoset)
        infoset.legal_actions = [cards.to_numbers(guests.CARDS[move]) for move in turn.moves]
        seen = get_obs(infoset)
        wanted = weights[seen["position"]](
            torch.tensor(seen["z_batch"]), torch.tensor(seen["x_batch"]), return_value=True
        )
        np.testing.assert_allclose(agent.score(turn), wanted["values"].detach()[:, 0], atol=1e-4)


class Runs:
    def __init__(self, folder):
        self.folder = folder

    def __reduce__(self):
        return os.mkdir, (str(self.folder),)


def test_no_code_in_their_files_is_run(tmp_path, weights):
    torch.save(Runs(tmp_path / "ran"), tmp_path / "landlord_up.ckpt")
    (tmp_path / "a.pkl").write_bytes(pickle.dumps([Runs(tmp_path / "ran")]))
    assert "landlord_up.ckpt is damaged" in refusal("eval", "doudizhu", tmp_path)
    assert "mkdir" in refusal("eval", "doudizhu", "rule", "--deals", tmp_path / "a.pkl")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("number", [int, np.int64])
def test_their_deals_give_the_results_of_their_engine(tmp_path, number):
    deals = [their_deal(seed) for seed in range(30)]
    (file := tmp_path / "eval_data.pkl").write_bytes(
        pickle.dumps([{k: [*map(number, v)] for k, v in d.items()} for d in deals])
    )
    evaluation = movewise.evaluate("doudizhu", "smallest", vs="rule", deals=file)
    winners = [[*infosets(deal, [ours("smallest"), ours("rule"), ours("rule")])][-1] for deal in deals]
    assert (evaluation.games, metric(evaluation, "win_landlord").mean) == (30, winners.count("landlord") / 30)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"hello", "damaged"),
        (pickle.dumps([]), "no list of deals"),
        (pickle.dumps([their_deal(0), {"landlord": []}]), "Deal 2"),
        (pickle.dumps([{**their_deal(0), "landlord_up": their_deal(1)["landlord_up"]}]), "not one pack"),
    ],
    ids=range(4),
)
def test_a_wrong_file_of_deals_is_named(tmp_path, content, message):
    (tmp_path / "a.pkl").write_bytes(content)
    assert message in refusal("eval", "doudizhu", "rule", "--deals", tmp_path / "a.pkl")
