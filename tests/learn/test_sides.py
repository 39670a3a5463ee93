"""What PPO offers a game of two sides: other opponents, balanced deals, and even sampling."""

import numpy as np
import pytest
from helpers import TINY, running_states

import movewise
from movewise.core.randomness import KeyStream
from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.games.doudizhu.recipes.settings import DouDizhuSettings
from movewise.games.doudizhu.recipes.task import DouDizhuTask, RuleBidder, without_bidding
from movewise.games.doudizhu.rules import NOBODY
from movewise.learn.ppo import deals
from movewise.learn.ppo.opponents import PastVersions
from movewise.learn.run import Run
from movewise.learn.sampler import StratifiedSampler

GAME = movewise.make_game("doudizhu", {"bidding": False})
ROWS = np.arange(100)


def learner(name, **settings):
    spec = find_game(name)
    recipe = spec.recipes["ppo"]
    return recipe.build(Setup(spec.make(), recipe.settings(**{**TINY, **settings}), 0, 1, 1, "cpu"))


def decisions(worker, rounds):
    """Of each decision that the policy makes: its row, whether its side is the row's own, its state, and
    what the critic is told of the opponent."""
    rollout, game, rows, states, told = worker.rollout, worker.task.game, [], [], []
    decide = rollout._decide

    def spy(predict, turn, games):
        rows.append(games), states.append(rollout.states.take(games))
        return decide(predict, turn, games)

    def predict(seen, hidden):
        told.append(hidden[:, worker.encoder.tables.hidden.span("opponent")][:, 0])
        return worker.engine.predict(seen, hidden)

    rollout._decide = spy
    for _ in range(rounds):
        rollout.play(predict, len(rollout.states))
        rollout.take_batch(worker.rng)
    rows, states = np.concatenate(rows), np.concatenate(states, dtype=states[0].dtype)
    teams, each = game.teams(states), np.arange(len(rows))
    return rows, teams[each, states["seat"]] == teams[each, rows % game.seats], states, np.concatenate(told)


def dealer(evaluator, warm_up=0):
    settings = DouDizhuSettings(games=len(ROWS), evaluator_warm_up=warm_up)
    return deals.BalancedDealer(
        DouDizhuTask(GAME, settings), KeyStream(np.uint64(0)), settings, evaluator, 0, 1
    )


def by_key(states):
    """A stand-in evaluator, whose chances are uniform."""
    return states["key"] / 2.0**64


def finish(dealt, states, wins):
    """End every game, with the landlord out or with a peasant out."""
    states["public"]["left"][ROWS, np.where(wins, 0, 1)] = 0
    dealt.finish(ROWS, states)


@pytest.mark.parametrize(("progress", "threshold"), [(0, 0.25), (0.5, 0.15), (1, 0.10)])
def test_kept_deals_are_within_a_falling_threshold_and_some_go_unfiltered(progress, threshold):
    dealt = dealer(by_key)
    dealt.progress, heard = progress, []
    dealt.on_unfiltered, states = heard.append, dealt.deal(ROWS)
    imbalances = np.abs(2 * by_key(states) - 1)
    assert 0.8 * threshold < imbalances[:72].max() < threshold < imbalances[92:].min()  # the last are audits
    finish(dealt, states, True)
    assert heard[0]["key"].tolist() == states["key"][72:92].tolist()
    assert imbalances[72:92].max() > 0.5


def test_a_formula_stands_in_until_the_evaluator_is_warm():
    asked = []
    dealt = dealer(lambda states: asked.append(1) or by_key(states), warm_up=100)
    states = dealt.deal(ROWS)
    assert not asked and np.abs(2 * dealt.task.estimate_wins(states[:72]) - 1).max() < 0.25
    finish(dealt, states, True)
    dealt.deal(ROWS)
    assert asked


def test_the_filter_pauses_while_skipped_deals_prove_balanced():
    dealt = dealer(by_key)
    for balanced in (True, False):
        for _ in range(3 * deals.RECENT_VERDICTS):
            finish(dealt, dealt.deal(ROWS), ROWS % 2 == 0 if balanced else True)
        assert (dealt.paused, dealt.metrics()["misjudged"]) == (balanced, balanced)
        assert (np.abs(2 * by_key(dealt.deal(ROWS)[:72]) - 1).max() > 0.25) == balanced


def test_an_evaluator_that_finds_no_deal_balanced_does_not_stall_training():
    assert len(dealer(lambda states: np.ones(len(states))).deal(ROWS)) == len(ROWS)


@pytest.mark.parametrize("name", ["doudizhu", "guandan"])
def test_the_formula_knows_who_is_ahead(name):
    task = learner(name, **({"no_bidding_share": 1} if name == "doudizhu" else {})).workers[0].task
    states, rule = task.deal(movewise.game_keys(0, "train", 0, 1000)), movewise.load_agent(task.game, "rule")
    chances, teams = task.estimate_wins(states), task.game.teams(states)
    first_side = teams == teams[np.arange(len(states)), states["seat"]][:, None]
    while len(rows := np.flatnonzero(states["status"] == 0)):
        task.game.apply(states, rows, movewise.choose(rule, task.game.turn(states, rows)))
    won = task.game.measure(states, first_side)["win"].values
    assert np.mean((chances - won) ** 2) < 0.9 * won.var()


@pytest.mark.parametrize("name", ["doudizhu", "guandan"])
def test_past_versions_stay_as_they_were_and_their_moves_are_not_learned(name):
    training = learner(name, pool_share=0.5, pool_period=1, pool_size=3, horizon=64)
    worker = training.workers[0]
    pool, turn = worker.opponents.all[-1], worker.task.game.turn(worker.rollout.states)
    first, scores = pool.agent, worker.snapshot().score(turn)
    for _ in range(4):
        training.advance(0.0, 1 << 30)
    assert len(pool.versions) == 3 and first not in pool.versions
    assert np.array_equal(first.policy.score(turn), scores)
    assert not np.array_equal(worker.snapshot().score(turn), scores)

    rows, own_side, _, _ = decisions(worker, 64)
    assert own_side[rows < 8].all() and 0.2 < own_side[rows >= 8].mean() < 0.8
    assert not any(isinstance(each, PastVersions) for each in learner(name).workers[0].opponents.all)


@pytest.mark.parametrize("name", ["doudizhu", "guandan"])
def test_ppo_can_switch_both_on(tmp_path, name):
    settings = {**TINY, "pool_share": 0.3, "balanced_deals": True, "evaluator_warm_up": 10}
    movewise.train(name, steps=6000, out=tmp_path, settings=settings, threads=2)
    assert 0 < Run(tmp_path).metrics()[0]["deals_kept"] < 0.8


def test_rare_classes_are_drawn_as_often_and_the_weights_undo_it():
    sampler, classes = StratifiedSampler(np.dtype([("x", "i8")]), 1000), (np.arange(1500) % 10 == 0) * 3
    examples = np.arange(1500).view([("x", "i8")])
    for part in np.split(np.arange(1500), 3):
        sampler.add(examples[part], classes[part])
    drawn, weights = sampler.draw(400, np.random.default_rng(0))
    rare = drawn["x"] % 10 == 0
    assert (drawn["x"].min() >= 500, rare.mean()) == (True, 0.5)
    assert (weights.mean(), (weights * rare).mean()) == pytest.approx((1, 0.1))


def test_the_rate_can_rise_hold_and_then_fall():
    schedule = {"learning_rate": 1, "final_learning_rate": 0.1, "steady_share": 0.5, "rising_updates": 4}
    worker, rates = learner("doudizhu", **schedule).workers[0], []
    for _ in range(5):
        rates.append(worker.learning_rate(0))
        worker.descend({}, 0)
    assert rates == [0.25, 0.5, 0.75, 1, 1]
    assert [worker.learning_rate(p) for p in (0, 0.5, 0.75, 1)] == pytest.approx([1, 1, 0.55, 0.1])


@pytest.mark.parametrize("name", ["doudizhu", "guandan"])
def test_a_sparring_partner_plays_its_side_unseen_by_the_learner_and_the_critic_is_told(name):
    worker = learner(name, games=24, sparring=0.5).workers[0]
    rows, own_side, states, told = decisions(worker, 40)
    suited = without_bidding(states) if name == "doudizhu" else True
    assert ((told > 0) == (rows >= 12) & suited).all()
    assert own_side[told > 0].all() and np.count_nonzero(told) > 100
    assert set(told.tolist()) == ({0, 1, 2} if name == "doudizhu" else {0, 1})
    assert not worker.encoder.hidden(running_states(worker.task.game, plies=60))[:, -1].any()


def test_the_critic_is_not_told_of_the_partner_if_that_feature_is_dropped():
    assert not decisions(learner("guandan", sparring=1, drop_features="opponent").workers[0], 3)[3].any()


def test_sparring_is_refused_beside_too_large_a_pool():
    with pytest.raises(movewise.UserError, match="add up to 1"):
        movewise.train("doudizhu", settings={"sparring": 0.6, "pool_share": 0.6})


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_rule_bids_for_two_seats_in_its_share_of_the_auctions(share):
    game, rows = movewise.make_game("doudizhu"), np.arange(2000)
    task = DouDizhuTask(game, DouDizhuSettings(no_bidding_share=0))
    bidder = RuleBidder(task, len(rows), share)
    states, asked = task.deal(KeyStream(np.uint64(0)).take(len(rows))), np.zeros((len(rows), 3), bool)
    while len(rows := rows[states["public"]["landlord"][rows] == NOBODY]):
        asked[rows, states["seat"][rows]] |= ~bidder.its_turn(states)[rows]
        turn = game.turn(states, rows)
        task.play(states, rows, turn.moves[turn.offsets[:-1]])  # a pass, where one is allowed
    assert set(asked.sum(axis=1).tolist()) <= {1, 3} and not bidder.its_turn(states).any()
    assert (asked.sum(axis=1) < 3).mean() == pytest.approx(share, abs=0.04)
