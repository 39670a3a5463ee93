"""PPO's parts, its books and its log."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import TINY, refusal, running_states, train_tiny

import movewise
from movewise.core.errors import TrainingError
from movewise.core.model import Model
from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.games.doudizhu.codes import PASS
from movewise.games.doudizhu.recipes import ppo_parts
from movewise.games.doudizhu.recipes.encoder import DouDizhuEncoder
from movewise.games.doudizhu.recipes.settings import DouDizhuSettings
from movewise.learn import imitation, workers
from movewise.learn.features import FeatureTable
from movewise.learn.observation import encoder_for
from movewise.learn.ppo import learner, ledger
from movewise.learn.ppo.engines import Autograd, Native
from movewise.learn.ppo.opponents import Opponent
from movewise.learn.ppo.parts import AuxLoss
from movewise.learn.run import Run

GAME = movewise.make_game("doudizhu", {"bidding": False})
STATES = running_states(GAME, games=8, plies=30)
TURN = GAME.turn(STATES)


def trained(batches, settings=None, **changes):
    """The worker, and the work of each slice, with some of DouDizhu's parts swapped."""
    chosen = DouDizhuSettings(**{**TINY, "width": 16, "games": 64, "learning_rate": 0.01, **(settings or {})})
    setup = Setup(GAME, chosen, 0, 1, 1, "cpu")
    worker = learner.ppo(setup, replace(ppo_parts(setup), **changes)).workers[0]
    return worker, [worker.iterate(0.0, 1 << 30) for _ in range(batches)]


def pay_for_passes(pay):
    def reward(step):
        rewards = np.zeros((len(step.moves), 2, 3))
        rewards[np.arange(len(rewards)), :, step.views["seat"]] = pay * (step.moves == PASS)[:, None]
        return rewards

    return reward


def test_another_reward_teaches_another_policy():
    free, passing = (
        TURN.select(np.flatnonzero((TURN.counts > 1) & (TURN.moves[TURN.offsets[:-1]] == PASS))),
        {},
    )
    for pay in (1, -1):
        worker, works = trained(15, {"discount": 0.1}, reward=pay_for_passes(pay))
        passing[pay] = (movewise.choose(worker.snapshot(), free) == PASS).mean()
        assert isinstance(worker.engine, Native) and np.sign(works[-1].metrics["mean_return"]) == pay
    assert passing[1] > 0.9 and passing[-1] < 0.1


def test_a_reward_of_the_wrong_shape_is_named():
    with pytest.raises(TrainingError, match="by move, goal and seat"):
        trained(1, reward=lambda step: step.gains)


def test_other_features_size_the_network():
    class More(DouDizhuEncoder):
        move = FeatureTable(*DouDizhuEncoder.tables.move.entries, ("code", 1, "The move's code, scaled"))
        tables = DouDizhuEncoder.tables._replace(move=move)

        def observe(self, turn):
            seen = super().observe(turn)
            return replace(seen, moves=np.column_stack([seen.moves, turn.moves / 30_000]))

    before, after = (trained(batches, features=More())[0].network.move.weight for batches in (0, 1))
    assert before.shape[1] == DouDizhuEncoder().sizes[1] + 1 and not torch.equal(before[:, -1], after[:, -1])


def test_an_auxiliary_loss_gets_each_decisions_own_target_and_is_learned():
    class Seat(AuxLoss):
        name, weight = "seat_loss", 5.0

        def targets(self, states, turn, moves):
            return turn.views["seat"]

        def loss(self, batch, prediction, objective):
            roles = batch.seen.decisions[:, DouDizhuEncoder.tables.decision.span("role")].argmax(axis=1)
            assert np.array_equal(batch.targets[self.name], roles)
            return torch.nn.functional.cross_entropy(
                prediction.heads["summary"].float(), torch.from_numpy(roles)
            )

    worker, works = trained(10, {"optimiser": "adam"}, aux_losses=lambda _: [Seat()])
    assert isinstance(worker.engine, Autograd)
    assert works[-1].metrics["seat_loss"] < works[0].metrics["seat_loss"] / 2


def test_any_agent_can_be_the_opponent():
    def against(name):
        opponents = [Opponent(movewise.load_agent(GAME, name), np.ones(64, np.bool_))]
        return np.mean(
            [work.metrics["mean_return"] for work in trained(8, opponents=lambda _: opponents)[1][2:]]
        )

    assert against("random") > 0 > against("net") + 0.5


def test_a_large_batch_comes_in_slices_and_every_decision_counts_once(monkeypatch):
    for module in (learner, imitation, workers):
        monkeypatch.setattr(module, "SLICE", 128)
    _, works = trained(11, {"epochs": 2})
    assert [work.steps for work in works] == [0, 0, 0, *[64] * 8]

    recipe = find_game("tetris").recipes["imitate"]
    settings = recipe.settings(games=64, horizon=4, minibatch=64, width=8)
    student = recipe.build(Setup(movewise.make_game("tetris"), settings, 0, 1, 1, "cpu")).workers[0]
    assert [student.iterate(0.0, 1 << 30).steps for _ in range(3)] == [0, 128, 128]


def test_advantages_follow_each_seat_and_stop_at_the_end_of_a_game():
    # Two seats, whose values count from the mover. In game 0, seat 0 moves, and then seat 1 moves and wins.
    # Game 1 is cut short. Game 2 has a forced move with a reward between two decisions, and goes on.
    books, states = ledger.new_ledger(5, 3, 1, 2), np.zeros(3, [("status", "i1")])

    def move(first, games, seats, values, rewards, statuses):
        views, games = np.array([(seat,) for seat in seats], [("seat", "i1")]), np.array(games)
        if len(seats):
            values = np.array(values, np.float32)[:, None]
            ledger.note_decisions(books, first, games, views, np.zeros_like(games), values)
        states["status"][games] = statuses
        return ledger.note_rewards(books, states, games, np.array(rewards, np.float32)[:, None]).tolist()

    assert move(
        0, [0, 1, 2], [0, 0, 0], [[0.2, -0.2], [3, 4], [1, 1]], [[0, 0], [1, 0], [1, 0]], [0, 2, 0]
    ) == [1]
    assert move(3, [2], [], [], [[0, 2]], [0]) == []
    assert move(3, [0, 2], [1, 1], [[0.5, -0.5], [7, 5]], [[-1, 1], [9, 9]], [1, 0]) == [0]
    wanted = [[-0.95, 0.95], [1, 0], [5, 8], [0.5, -0.5], [0, 0]]
    np.testing.assert_allclose(ledger.estimate_advantages(books, 5, 1.0, 0.5)[:, 0], wanted, rtol=1e-6)
    np.testing.assert_equal(books.returns[:2], [[-1, 1], [1, np.nan]])  # in game 1, seat 1 never decided
    ledger.keep_only(books, np.array([4]), 5)
    assert (books.open.tolist(), books.latest[2].tolist(), books.values[0, 0, 0]) == ([-1, -1, 0], [-1, 0], 7)


def test_moves_are_drawn_by_their_probability_and_unlikely_ones_left_out():
    probabilities, count = np.array([0.002, 0.6, 0.098, 0.3]), 20_000
    books, log_probs = (
        ledger.new_ledger(count, 1, 1, 1),
        np.tile(np.log(probabilities), count).astype(np.float32),
    )
    drawn, kept, offsets = ledger.draw_moves(
        books, 0, log_probs, 4 * np.arange(count + 1), np.uint64(1), 0.03
    )
    np.testing.assert_allclose(np.bincount(drawn % 4) / count, probabilities, atol=0.01)
    assert np.array_equal(kept[offsets[:-1] + books.picks], drawn)
    assert np.array_equal(np.diff(offsets), 3 + (drawn % 4 == 0))
    np.testing.assert_allclose(np.exp(books.log_probs[drawn % 4 == 1]), 0.6 / 0.998, rtol=1e-5)


@pytest.mark.parametrize(
    ("game", "sides"), [("doudizhu", ("landlord", "peasants")), ("guandan", ("leaders", "followers"))]
)
def test_the_log_tells_how_learning_and_the_games_go(tmp_path, game, sides):
    settings = {**TINY, "horizon": 128, "epochs": 2, "clip": 0.02, "learning_rate": 0.02}
    rules = {"bidding": False} if game == "doudizhu" else {}
    movewise.train(game, steps=4096, out=tmp_path, settings=settings, rules=rules, threads=1)
    row = Run(tmp_path).metrics()[-1]
    assert row["approx_kl"] > 0 and 0 < row["clip_fraction"] < 1 and row["explained_variance"] < 1
    assert sum(row[f"wins_{side}"] for side in sides) == pytest.approx(1)
    returns = [row[f"return_{side}"] for side in sides]
    assert min(returns) < row["mean_return"] < max(returns)
    if game == "doudizhu":  # a win is worth 1 and a loss -1
        assert returns == pytest.approx([2 * row[f"wins_{side}"] - 1 for side in sides], abs=0.05)


def test_dqn_logs_what_its_episodes_earn(tmp_path):
    costs = {"height_cost": 0, "hole_cost": 0, "bump_cost": 0, "loss_cost": 0, "move_cost": 1, "ceiling": 0}
    settings = {**costs, "games": 8, "width": 8}
    movewise.train(
        "tetris", recipe="dqn", steps=200, out=tmp_path, settings=settings, rules={"max_pieces": 2}, threads=1
    )
    assert Run(tmp_path).metrics()[-1]["episode_reward"] == -2


@pytest.mark.parametrize("names", ["hand,next_hand_cards, rest", "HAND，next_hand_cards　rest"])
def test_a_dropped_feature_is_zero_in_training_and_in_play(tmp_path, names):
    settings = {"drop_features": names, "weight_decay": 0}  # so only a gradient moves a weight
    agent = movewise.load_agent(GAME, train_tiny(out=tmp_path, settings=settings).run)
    rows = [
        (seen.decisions, seen.moves, encoder.hidden(STATES))
        for encoder in (agent.encoder, DouDizhuEncoder())
        for seen in [encoder.observe(TURN)]
    ]
    for table, name, less, whole in zip(
        agent.encoder.tables, ("hand", "rest", "next_hand_cards"), *rows, strict=True
    ):
        assert whole[:, table.span(name)].any()
        whole[:, table.span(name)] = 0
        assert np.array_equal(less, whole)
    first = trained(0, {"width": 8})[0].network.tower[0].weight
    moved = (agent.network.tower[0].weight != first).any(dim=0)
    assert not moved[agent.encoder.tables.decision.span("hand")].any() and moved.any()


def test_an_unknown_feature_is_refused_with_the_nearest():
    assert "Did you mean 'burden'" in refusal("train", "doudizhu", "--set", "drop_features=burdn")
    assert "stages=1" in refusal("train", "guandan", "--recipe", "two-stage", "--set", "drop_features=type")


def test_a_models_version_picks_its_encoder():
    def model(version):
        return Model("doudizhu", 1, "scorer", version, {}, {})

    assert [encoder_for({1: "old", 2: "new"}, each) for each in (model(1), model(2), None)] == [
        "old",
        "new",
        "new",
    ]
    with pytest.raises(movewise.UserError, match="version 0"):
        encoder_for({1: "old"}, model(0))
