"""The standard network in kernels, held to its twin in PyTorch."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import TINY, running_states

import movewise
from movewise.core.recipe import Setup
from movewise.core.registry import find_game
from movewise.learn.native.layers import _transpose_bits
from movewise.learn.observation import Observation
from movewise.learn.ppo.engines import Autograd, Native

# Sizes of one panel, of whole panels, and of panels that are only partly filled.
SHAPES = [
    ("doudizhu", {}),
    ("doudizhu", {"width": 128, "head_width": 64, "gate": False}),
    ("doudizhu", {"width": 150, "layers": 3, "head_width": 135, "gate": True}),
    ("guandan", {"width": 65, "layers": 1, "head_width": 9, "gate": True}),
]


def worker_of(name, **settings):
    spec = find_game(name)
    recipe = spec.recipes["ppo"]
    learner = recipe.build(Setup(spec.make(), recipe.settings(**{**TINY, **settings}), 0, 1, 1, "cpu"))
    return learner.workers[0]


@pytest.mark.parametrize(("name", "shape"), SHAPES)
@pytest.mark.parametrize("rows", [1, 64, 150])
def test_the_kernels_give_the_loss_and_the_gradient_that_autograd_gives(name, shape, rows):
    worker = worker_of(name, games=32, clip=0.05, value_weight=0.7, precision="float32", **shape)
    worker.rollout.play(worker.engine.predict, 256)
    batch = worker.rollout.take_batch(worker.rng)[0].select(slice(0, rows))
    # Move the weights, so that the ratios leave 1 and the clip holds for some decisions.
    worker.member.weights.add_(torch.from_numpy(worker.rng.normal(0, 0.06, len(worker.member.weights))))
    worker.engine.refresh()
    assert isinstance(worker.engine, Native)

    wanted = Autograd(worker).backward(batch, 0.3)
    gradients = {name: weights.grad.clone() for name, weights in worker.network.named_parameters()}
    worker.member.gradient.fill_(np.nan)  # so that a weight that the kernels forget would show
    assert worker.engine.backward(batch, 0.3) == pytest.approx(wanted, rel=1e-3, abs=1e-5)
    for part, weights in worker.network.named_parameters():
        largest = gradients[part].abs().max().item()
        torch.testing.assert_close(weights.grad, gradients[part], rtol=0, atol=1e-3 * largest + 1e-7)
        assert largest > 0 or rows == 1
    assert rows == 1 or name == "doudizhu" or 0 < wanted["clip_fraction"] < 1


@pytest.mark.parametrize(("name", "shape"), SHAPES)
def test_a_model_plays_in_kernels_as_in_pytorch(name, shape):
    agent = worker_of(name, **shape).snapshot()
    states = running_states(agent.game, games=8, plies=30)
    seen, hidden = agent.encoder.observe(agent.game.turn(states)), agent.encoder.hidden(states)
    scaled = replace(
        seen, decisions=seen.decisions * -0.5, moves=seen.moves.astype(np.int32)
    )  # any numbers do
    for given in (seen, scaled):
        ours, theirs = (runner.predict(given, hidden) for runner in (agent.runner, agent.network))
        for one, other in zip(ours, theirs, strict=True):
            np.testing.assert_allclose(one, other, atol=1e-5)
    alone = agent.runner.predict(seen.select(slice(7, 8)))
    assert np.array_equal(
        alone.log_probs, agent.runner.predict(seen).log_probs[seen.offsets[7] : seen.offsets[8]]
    )
    assert alone.values is None


def test_rows_of_the_wrong_shape_never_reach_a_kernel():
    agent = worker_of("doudizhu").snapshot()
    seen = agent.encoder.observe(agent.game.turn(running_states(agent.game, games=2, plies=2)))
    for decisions, moves in ((seen.decisions[:, 1:], seen.moves), (seen.decisions, seen.moves[1:])):
        with pytest.raises(ValueError, match="row"):
            agent.runner.predict(Observation(decisions, moves, seen.offsets))


@pytest.mark.parametrize(("name", "agent"), [("doudizhu", "best"), ("guandan", "net"), ("tetris", "net")])
def test_an_agent_in_kernels_can_travel_to_another_process(name, agent):
    game = movewise.make_game(name)
    here, turn = movewise.load_agent(game, agent), game.turn(running_states(game, games=2, plies=2))
    there = pickle.loads(pickle.dumps(here))
    assert np.array_equal(there.score(turn), here.score(turn))
    np.testing.assert_equal(movewise.network_inputs(there, turn), movewise.network_inputs(here, turn))


def test_bfloat16_goes_through_autograd():
    assert isinstance(worker_of("doudizhu", precision="bfloat16").engine, Autograd)


def test_bits_are_transposed():
    bits = np.random.default_rng(0).integers(2, size=(64, 64), dtype=np.uint8)
    words, wanted = (
        np.packbits(each, axis=1, bitorder="little").copy().view("<u8")[:, 0].copy()
        for each in (bits, bits.T)
    )
    _transpose_bits(words)
    assert np.array_equal(words, wanted)
