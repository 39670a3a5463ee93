"""The recipe `attention`: its two assumptions, its three models, and each of its switches."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import cli_here, metric, refusal, running_states

import movewise
from movewise.core.recipe import Setup
from movewise.games.doudizhu.codes import BID, PASS
from movewise.games.doudizhu.recipes.attention import layers, sparse
from movewise.games.doudizhu.recipes.attention.inputs import link_hands
from movewise.games.doudizhu.recipes.attention.openings import bidders_of, openings_of
from movewise.games.doudizhu.recipes.attention.parts import attention_parts
from movewise.games.doudizhu.recipes.attention.sets import link
from movewise.games.doudizhu.recipes.attention.settings import AttentionSettings
from movewise.games.doudizhu.rules import NOBODY, deal
from movewise.games.doudizhu.spelling import read_cards, read_play
from movewise.learn.observation import Observation
from movewise.learn.run import Run

GAME = movewise.make_game("doudizhu")
STATES = running_states(GAME, games=8, plies=40, agent="rule")
TURN = GAME.turn(STATES)
PLAYING = TURN.views["public"]["landlord"] != NOBODY
SMALL = {"width": 16, "games": 64, "minibatch": 64, "horizon": 8}


def parts(**settings):
    return attention_parts(Setup(GAME, AttentionSettings(**{"width": 16} | settings), 0, 1, 1, "cpu"))


def untrained(**settings):
    plan = (own := parts(**settings)).network(own.features)
    return plan.play(plan.network(None))


def inputs(agent, turn=TURN):
    return agent.network.inputs(agent.encoder.observe(turn))


@pytest.mark.parametrize("settings", [{}, {"levels": 1}, {"splits": 2}, {"read_opponents": False}])
def test_the_legal_moves_probabilities_sum_to_one(settings):
    agent = untrained(**settings)
    chances = agent.network.scores(inputs(agent)).exp().detach().numpy()
    assert chances.min() > 0
    np.testing.assert_allclose(np.add.reduceat(chances, TURN.offsets[:-1]), 1, rtol=1e-4)


def test_padding_and_the_other_hands_of_a_batch_change_no_output():
    """Splits are found as padded rows, and the network reads flat lists."""
    agent = untrained()
    together, values = agent.score(TURN), agent.value(TURN)
    for i in range(0, len(TURN), 7):
        alone = TURN.select(np.array([i]))
        np.testing.assert_allclose(agent.score(alone), together[TURN.owners == i], atol=1e-4)
        np.testing.assert_allclose(agent.value(alone), values[i], atol=1e-4)


def test_a_hands_strength_is_its_splits_weighted_strength():
    agent = untrained()
    for workings, value in zip(agent.workings(TURN), agent.value(TURN), strict=True):
        assert sum(split["weight"] for split in workings["splits"]) == pytest.approx(1, abs=1e-4)
        assert sum(s["weight"] * s["strength"] for s in workings["splits"]) == pytest.approx(value, abs=1e-4)


def test_a_move_is_no_likelier_than_the_splits_that_hold_it():
    position = {"hand": "3345677799KK", "beat": "5"}
    advice = movewise.advise("doudizhu", position, agent=untrained(), explain=True)
    for move in advice["moves"]:
        held = sum(s["weight"] for s in advice["splits"] if move["move"] in [*s["groups"], "pass"])
        assert 0 < move["probability"] <= held + 1e-5


def plain_attention(query, key, value):
    heads = (part.unflatten(1, (4, -1)).transpose(0, 1) for part in (query, key, value))
    return torch.nn.functional.scaled_dot_product_attention(*heads).transpose(0, 1).flatten(1)


@pytest.fixture(params=[True, False], ids=["kernels", "pytorch"])
def _each_form(request, monkeypatch):
    monkeypatch.setattr(sparse, "_in_kernels", lambda _: request.param)


@pytest.mark.usefixtures("_each_form")
def test_attention_within_sets_equals_pytorchs_in_each_set():
    tokens, probes = torch.randn(300, 64, generator=torch.Generator().manual_seed(0)).split([48, 16], dim=1)
    probes = probes[:1].expand(300, -1)
    sets = [[0, 2, 3], [1, 1, 4], [0, 3], [128, 130, 259], [7]]
    members = np.array([(token, i) for i, own in enumerate(sets) for token in own])
    lists, by_head = (
        map(torch.from_numpy, (members, *link(members))),
        (tokens[:, 32:] * probes).view(300, 4, 4).sum(dim=2),
    )
    totals, probed = layers.within_sets(tokens.chunk(3, dim=1), *lists, len(sets), by_head)
    for i, own in enumerate(sets):
        plain = plain_attention(*tokens[own].chunk(3, dim=1))
        torch.testing.assert_close(totals[i], plain.sum(dim=0))
        torch.testing.assert_close(probed[members[:, 1] == i], (plain * probes[own]).sum(dim=1))


@pytest.mark.usefixtures("_each_form")
def test_the_cross_channels_equal_pytorchs_attention_both_ways():
    chance, owners = torch.Generator().manual_seed(0), torch.tensor([0, 0, 0, 1, 1])
    few, many = torch.randn(2, 3, 48, generator=chance), torch.randn(5, 16, generator=chance)
    by_few, by_many = layers.cross(few.chunk(3, dim=2), many, owners)
    for i in range(2):
        (query, key, value), own = few[i].chunk(3, dim=1), many[owners == i]
        torch.testing.assert_close(by_few[i], plain_attention(query, own, own))
        torch.testing.assert_close(by_many[owners == i], plain_attention(own, key, value))


@pytest.mark.parametrize("width", [16, 20])
def test_the_kernels_give_the_gradient_that_pytorch_does(width, monkeypatch):
    agent, gradients = untrained(width=width), []
    weights = list(agent.network.hands.parameters())
    for in_kernels in (True, False):
        monkeypatch.setattr(sparse, "_in_kernels", lambda _, answer=in_kernels: answer)
        seen = agent.network(inputs(agent))
        loss = seen.log_probs.cos().mean() + seen.public_value.square().mean()
        gradients.append(torch.autograd.grad(loss, weights))
    torch.testing.assert_close(*gradients, atol=1e-6, rtol=1e-3)
    assert all(gradient.abs().max() > 1e-5 for gradient in gradients[0])


def test_hidden_cards_change_the_evaluator_and_the_critic_but_no_score():
    agent, redealt = untrained(), GAME.sample(TURN.views, movewise.game_keys(1, "train", 0, len(TURN)))
    np.testing.assert_array_equal(agent.score(TURN), agent.score(GAME.turn(redealt)))
    one, other = (
        agent.network(inputs(agent), torch.from_numpy(agent.encoder.hidden(s))) for s in (STATES, redealt)
    )
    assert torch.equal(one.log_probs, other.log_probs) and not torch.equal(one.values, other.values)
    odds = [agent.network.evaluate(openings_of(states[PLAYING])) for states in (STATES, redealt)]
    assert not torch.equal(*odds)


@pytest.mark.parametrize("separate", [True, False])
def test_separate_heads_lead_and_follow_apart(separate):
    agent = untrained(separate_heads=separate)
    before = agent.score(TURN)
    agent.network.hands.pointers.bias.data[:16] += torch.arange(16)  # the head that leads
    changed = np.add.reduceat(np.abs(agent.score(TURN) - before), TURN.offsets[:-1]) > 1e-5
    leading = TURN.views["public"]["top"] == PASS
    assert changed[PLAYING & leading].any()
    assert changed[~leading].any() != separate


@pytest.mark.parametrize("reading", [True, False])
def test_only_reading_opponents_hears_how_they_played(reading):
    """Both histories leave the same cards unseen, and the same play to beat."""
    agent, position = untrained(read_opponents=reading), {"hand": "3456789TJQKAA22BR", "role": "up"}
    one, other = (
        movewise.advise("doudizhu", {**position, "history": history}, agent=agent)["moves"]
        for history in ("3 4 pass 5 pass pass 7 8", "3 5 pass 7 pass pass 4 8")
    )
    assert (one == other) != reading


@pytest.mark.parametrize("levels", [1, 2])
def test_the_second_level_is_there_only_when_asked_for(levels):
    network = untrained(levels=levels).network
    network.scores(inputs(untrained())).sum().backward()
    learning = [name for name, weights in network.named_parameters() if weights.grad is not None]
    assert ("hands.among.weight" in learning) == (levels == 2)


@pytest.mark.parametrize(
    ("cooperation", "hands", "moves", "paid"),
    [
        (0.1, "34 58 9K", "3 5 pass pass 8", [0, 0, 0.1]),
        (0.0, "34 58 9K", "3 5 pass pass 8", [0, 0, 0]),
        (0.1, "34 58 44", "3 5 pass pass 8", [0, 0, 0]),  # it could not have followed
        (0.1, "3A 58 9K", "3 5 pass A", [0, 0, 0]),  # they lost
        (0.1, "34 58 9K", "3 pass 9 pass pass K", [0, 0, 0]),  # a pass on the landlord
    ],
)
def test_a_winning_peasant_is_paid_for_leaving_the_partners_play_alone(cooperation, hands, moves, paid):
    own = parts(cooperation=cooperation)
    states, rows = deal(np.zeros(1, np.uint64), np.zeros(1, np.bool_)), np.zeros(1, np.int64)
    states["hands"], states["public"]["left"] = [read_cards(hand, "hand") for hand in hands.split()], 2
    worker = SimpleNamespace(dealer=SimpleNamespace())
    extras, weights = [aux for aux in own.aux_losses(worker) if aux.name == "yield_loss"], []
    for move in (np.array([read_play(word, "move")]) for word in moves.split()):
        turn = GAME.turn(states)
        weights.append(1 + sum(aux.weight * aux.targets(states, turn, move).item() for aux in extras))
        rewards = own.reward(own.task.step(states, rows, turn.views, move))[0, 0]
    np.testing.assert_allclose(rewards - np.sign(rewards), paid, atol=1e-6)
    if moves.startswith("3 5"):
        assert weights[:4] == [1, 1, 1.5 if cooperation else 1, 1]


def test_a_game_winds_back_to_its_opening_and_to_its_landlords_bid():
    games = STATES[PLAYING]
    for game, opening, bidder in zip(games, openings_of(games), bidders_of(openings_of(games)), strict=True):
        same = STATES["key"] == game["key"]
        assert (TURN.views[same] == bidder).any() or game["public"]["redeals"]
        assert (opening["hands"] == STATES[same & PLAYING][0]["hands"]).all()


def test_all_three_models_learn(tmp_path):
    settings = {**SMALL, "learning_rate": 4e-3, "evaluator_warm_up": 500, "no_bidding_share": 0.5}
    movewise.train("doudizhu", recipe="attention", steps=40_000, out=tmp_path, settings=settings, threads=2)
    agent, last = movewise.load_agent(GAME, tmp_path), Run(tmp_path).metrics()[-1]
    played, chance = (
        movewise.evaluate("doudizhu", a, vs="smallest", games=300) for a in (agent, untrained())
    )
    assert metric(played, "win").low > metric(chance, "win").high
    assert last["reading_loss"] < Run(tmp_path).metrics()[0]["reading_loss"]
    assert max(last["evaluator_loss"], last["bidder_loss"]) < np.log(2)
    assert agent.network.evaluator[-1].weight.abs().sum() > 0
    strong, weak = (
        movewise.advise("doudizhu", {"hand": hand, "bids": []}, agent=agent)
        for hand in ("BR2222AAAKKKQQQJJ", "334455778899JJQK3")
    )
    assert strong["bidder_estimate"] > weak["bidder_estimate"]
    assert strong["moves"][0]["move"] > weak["moves"][0]["move"]

    shown = cli_here("advise", "doudizhu", "--agent", tmp_path, "--hand", "33445566", "--explain").stdout
    assert "Splits." in shown and "weight" in shown
    assert "Splits" not in cli_here("advise", "doudizhu", "--agent", tmp_path, "--hand", "33445566").stdout


def test_bids_are_not_learned_from_by_ppo():
    agent, bids = untrained(), torch.from_numpy(TURN.moves >= BID)
    for moves, learned in ((bids, False), (~bids, True)):
        gradients = torch.autograd.grad(
            agent.network.scores(inputs(agent))[moves].sum(), agent.network.parameters(), allow_unused=True
        )
        assert moves.any() and any(part is not None and part.any() for part in gradients) == learned


def test_some_decisions_of_an_observation_read_as_they_do_alone():
    agent, rows = untrained(), np.array([40, 3, 3, 17])
    seen = agent.encoder.observe(TURN)
    picked = Observation.join([seen.select(rows[:2]), seen.select(slice(3, 4)), seen.select(rows[3:])])
    np.testing.assert_equal(link_hands(picked), link_hands(agent.encoder.observe(TURN.select(rows))))


def test_a_width_that_the_heads_cannot_share_is_refused():
    assert "multiple of 4" in refusal("train", "doudizhu", "--recipe", "attention", "--set", "width=18")
