"""SOAP, against Adam."""

import numpy as np
import pytest
import torch

from movewise.learn import soap
from movewise.learn.optimiser import FlatAdam

GENERATOR = torch.Generator().manual_seed(0)
STEPS = (torch.rand(512, 1, generator=GENERATOR) * 24 > torch.arange(24)).float()  # inputs that overlap
TARGETS = STEPS @ torch.randn(24, 8, generator=GENERATOR)


def fit(kind, steps, state=None):
    layer = torch.nn.Linear(24, 8)
    optimiser = soap.Soap(layer, state, lambda _: None) if kind == "soap" else FlatAdam(layer, state)
    optimiser.weights.zero_()
    for step in range(steps):
        rows = slice(step % 32 * 16, step % 32 * 16 + 16)
        (layer(STEPS[rows]) - TARGETS[rows]).square().mean().backward()
        optimiser.step(0.05 * (1 - step / max(steps, 200)), 1e9)
    return optimiser, (layer(STEPS) - TARGETS).square().mean().item()


def test_soap_fits_overlapping_inputs_sooner():
    assert fit("soap", 600)[1] < fit("adam", 600)[1] / 2


def test_soap_is_adam_until_it_first_turns_and_stores_the_same_means():
    plain, turned = (fit(kind, soap.TURN_PERIOD)[0] for kind in ("adam", "soap"))
    np.testing.assert_allclose(turned.weights, plain.weights, atol=1e-4)
    np.testing.assert_allclose(turned.state()["adam.exp_avg"], plain.state()["adam.exp_avg"], atol=1e-4)
    assert turned.state()["adam.exp_avg_sq"].sum() == pytest.approx(
        plain.state()["adam.exp_avg_sq"].sum(), 1e-3
    )


@pytest.mark.parametrize(("first", "second"), [("adam", "soap"), ("soap", "adam")])
def test_each_goes_on_from_the_others_state(first, second):
    assert fit(second, 5, fit(first, 50)[0].state())[0].state()["adam.step"] == 55


def test_a_gradient_of_zero_changes_nothing():
    optimiser = soap.Soap(torch.nn.Linear(24, 8), None, lambda _: None)
    before = optimiser.weights.clone()
    for _ in range(soap.TURN_PERIOD + 1):
        optimiser.step(0.1, 1.0)
    assert torch.equal(optimiser.weights, before)


def test_a_gradient_that_is_not_finite_is_left_for_the_training_loop_to_report():
    optimiser = soap.Soap(torch.nn.Linear(24, 8), None, lambda _: None)
    for _ in range(soap.TURN_PERIOD):
        optimiser.gradient.fill_(np.nan)
        optimiser.step(0.1, 1.0)
    assert optimiser.weights.isnan().all()
