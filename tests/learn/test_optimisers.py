"""SOAP, against Adam."""

import functools

import numpy as np
import pytest
import torch

import movewise
from movewise.learn import soap
from movewise.learn.optimiser import Block, Optimiser

GENERATOR = torch.Generator().manual_seed(0)
STEPS = (torch.rand(512, 1, generator=GENERATOR) * 24 > torch.arange(24)).float()  # inputs that overlap
TARGETS = STEPS @ torch.randn(24, 8, generator=GENERATOR)


def fit(kind, steps, state=None, shares=1, bfloat16=False, decay=0.0):
    layer = torch.nn.Linear(24, 8)
    make_block = functools.partial(soap.soap_block, bfloat16=bfloat16) if kind == "soap" else Block
    optimiser = Optimiser(layer, state, shares, make_block, decay)
    optimiser.weights.zero_()
    for step in range(steps):
        gradient = torch.cat(
            [part.flatten() for part in torch.autograd.grad(loss(layer, step), layer.parameters())]
        )
        for share in range(shares):
            optimiser.gradient(share).copy_(gradient)
            optimiser.step(0.05 * (1 - step / max(steps, 200)), share)
    return optimiser, (layer(STEPS) - TARGETS).square().mean().item()


def loss(layer, step):
    rows = slice(step % 32 * 16, step % 32 * 16 + 16)
    return (layer(STEPS[rows]) - TARGETS[rows]).square().mean()


@pytest.mark.parametrize("decay", [0, 0.5])
def test_adam_is_pytorchs(decay):
    layer = torch.nn.Linear(24, 8)
    layer.weight.data.zero_(), layer.bias.data.zero_()
    adam = torch.optim.AdamW(layer.parameters(), betas=(0.9, 0.99), eps=1e-6, weight_decay=decay)
    for step in range(30):
        adam.zero_grad()
        loss(layer, step).backward()
        adam.param_groups[0]["lr"] = 0.05 * (1 - step / 200)
        adam.step()
    theirs = torch.nn.utils.parameters_to_vector(layer.parameters())
    torch.testing.assert_close(fit("adam", 30, decay=decay)[0].weights, theirs, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["adam", "soap"])
def test_shares_change_no_step(kind):
    torch.testing.assert_close(
        fit(kind, 50, shares=3, decay=0.1)[0].weights, fit(kind, 50, decay=0.1)[0].weights
    )


def test_soap_fits_overlapping_inputs_sooner():
    assert fit("soap", 600)[1] < fit("adam", 600)[1] / 2


def test_soap_keeps_its_lead_when_it_turns_in_bfloat16(monkeypatch):
    monkeypatch.setattr(soap, "LEAST_FOR_BFLOAT16", 0)
    rounded = fit("soap", 600, bfloat16=True)[1]
    assert rounded != fit("soap", 600)[1]
    assert rounded < fit("adam", 600)[1] / 2


def test_soap_is_adam_until_it_first_turns_and_stores_the_same_means():
    np.testing.assert_allclose(
        *(fit(kind, soap.FIRST_TURN - 1)[0].weights for kind in ("adam", "soap")), atol=1e-4
    )
    plain, turned = (fit(kind, soap.FIRST_TURN)[0].state() for kind in ("adam", "soap"))
    np.testing.assert_allclose(turned["adam.exp_avg"], plain["adam.exp_avg"], atol=1e-4)
    assert turned["adam.exp_avg_sq"].sum() == pytest.approx(plain["adam.exp_avg_sq"].sum(), 1e-3)


@pytest.mark.parametrize(("first", "second"), [("adam", "soap"), ("soap", "adam")])
def test_each_goes_on_from_the_others_state(first, second):
    assert fit(second, 5, fit(first, 50)[0].state())[0].state()["adam.step"] == 55


def test_a_gradient_of_zero_changes_nothing():
    optimiser = Optimiser(torch.nn.Linear(24, 8), make_block=soap.soap_block)
    before = optimiser.weights.clone()
    for _ in range(soap.FIRST_TURN + 1):
        optimiser.step(0.1)
    assert torch.equal(optimiser.weights, before)


def test_a_gradient_that_is_not_finite_is_left_for_the_training_loop_to_report():
    optimiser = Optimiser(torch.nn.Linear(24, 8), make_block=soap.soap_block)
    for _ in range(soap.FIRST_TURN):
        optimiser.gradient().fill_(np.nan)
        optimiser.step(0.1)
    assert optimiser.weights.isnan().all()


def test_soap_does_not_wreck_a_trained_network_when_its_axes_first_turn(tmp_path):
    steady = {"games": 256, "minibatch": 512, "learning_rate": 2e-3, "final_learning_rate": 2e-3}
    for start in ({"init": "net-1", "out": tmp_path, "settings": steady}, {"resume": tmp_path}):
        movewise.train("doudizhu", steps=512 * 40, threads=1, **start)
        result = movewise.evaluate("doudizhu", tmp_path, vs="rule", games=200, threads=1).results[0]
        assert result.metrics["win"].mean > 0.55
