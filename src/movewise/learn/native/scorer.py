"""The standard network in kernels. `learn/ppo/scorer.py` is the same network in PyTorch."""

from typing import NamedTuple

import numpy as np

from movewise.core.arrays import Array, Floats, Ints
from movewise.core.kernel import inline_kernel, kernel
from movewise.learn.native import layers
from movewise.learn.native.lanes import LANES, broadcast, load, store, sum_lanes, where_positive, zeros
from movewise.learn.native.layers import TILE_ROWS, Units, Weights
from movewise.learn.native.wiring import Shapes, Wiring, blank_rows, kernel_rows, scratch_rows
from movewise.learn.observation import Observation
from movewise.learn.ppo.encoder import Outputs, PolicyEncoder
from movewise.learn.ppo.settings import ScorerShape

_AT_ONCE = 192  # decisions, and moves


class _Plan(NamedTuple):
    """Where things are: the first panel of some layers, and the first tile of others."""

    hidden: int  # panels by decision
    context: int
    gate: int  # -1 without a gate
    public_value: int
    values: int
    move: int  # panels by move
    joined: int
    critic_tile: int  # tiles
    head_tile: int
    logit_tile: int
    goals: int  # sizes
    seats: int


class NativeScorer:
    """The tower and the critic run once a decision, and the head once a move, so each has its own tiles."""

    def __init__(
        self, encoder: PolicyEncoder, seats: int, shape: ScorerShape, order: Shapes | None = None
    ) -> None:
        """`order` is the layout of the flat parameters and of their gradient; by default, `shapes`."""
        self.sizes, width, head = encoder.sizes, shape.width, shape.head_width
        self._tower = tower = Wiring()
        decision, hidden = (
            tower.units(self.sizes[0], is_input=True),
            tower.units(self.sizes[2], is_input=True),
        )
        summary = tower.stack("tower", [decision], *[width] * shape.layers)
        context = tower.linear("context", [summary], head, relu=False)
        gate = tower.linear("gate", [summary], head, relu=False).panel if shape.gate else -1
        public_value = tower.linear("outlook", [summary], encoder.goals, relu=False)
        critic_tile = len(tower)
        critic = tower.stack("critic.0", [summary, hidden], width, width // 2)
        values = tower.linear("critic.1", [critic], encoder.goals * seats, relu=False)

        self._head = moves = Wiring()
        move = moves.linear("move", [moves.units(self.sizes[1], is_input=True)], head, relu=False, bias=False)
        joined, head_tile = moves.units(head), len(moves)
        last, logit_tile = moves.stack("head.0", [joined], head // 2), len(moves)
        moves.linear("head.1", [last], 1, relu=False, bias=False)

        panels = hidden.panel, context.panel, gate, public_value.panel, values.panel, move.panel, joined.panel
        self._plan = _Plan(*panels, critic_tile, head_tile, logit_tile, encoder.goals, seats)
        self.shapes = tower.shapes | moves.shapes
        self._weights = tower.weights(order or self.shapes), moves.weights(order or self.shapes)
        self._sums = blank_rows(len(self._weights[0].by_input)), blank_rows(len(self._weights[1].by_input))

    def read(self, parameters: Floats) -> None:
        """Take the weights of a flat vector."""
        for weights in self._weights:
            layers.read_parameters(weights, parameters)

    def predict(self, seen: Observation, hidden: Array | None) -> Outputs:
        """The outputs. It works on a few rows at a time, so that all their units stay in the cache."""
        return self._run(seen, hidden, self._tower.room("tower", _AT_ONCE), self._head.room("head", _AT_ONCE))

    def forward(self, seen: Observation, hidden: Array) -> tuple[Outputs, tuple[Units, Units]]:
        """The outputs, and the units that `backward` needs. Those last until this thread's next pass."""
        units = self._tower.room("tower", len(seen.decisions)), self._head.room("head", len(seen.moves))
        return self._run(seen, hidden, *units), units

    def _run(self, seen: Observation, hidden: Array | None, by_decision: Units, by_move: Units) -> Outputs:
        count, critic_rows = (
            len(seen.offsets) - 1,
            np.zeros((0, self.sizes[2]), np.uint8) if hidden is None else hidden,
        )
        if (len(seen.decisions), len(seen.moves)) != (count, seen.offsets[-1]) or len(critic_rows) not in (
            0,
            count,
        ):
            raise ValueError("An observation needs one row for each decision, and one for each move.")
        decisions, moves, critic_rows = map(
            kernel_rows, (seen.decisions, seen.moves, critic_rows), self.sizes
        )
        log_probs, public_value, values = _forward(
            self._plan, *self._weights, by_decision, by_move, decisions, moves, critic_rows, seen.offsets
        )
        return Outputs(log_probs, public_value, None if hidden is None else values)

    def backward(
        self,
        units: tuple[Units, Units],
        offsets: Ints,
        slopes: tuple[Floats, Floats, Floats],
        gradient: Floats,
    ) -> None:
        """Fill the flat `gradient`, from the loss's `slopes` by the logits, public values and values."""
        deltas = (
            scratch_rows("tower_deltas", len(units[0].values)),
            scratch_rows("head_deltas", len(units[1].values)),
        )
        _backward(self._plan, *self._weights, *units, *deltas, *self._sums, offsets, *slopes, gradient)


@kernel
def _forward(
    plan: _Plan,
    tower: Weights,
    head: Weights,
    tower_room: Units,
    head_room: Units,
    decisions: Array,
    moves: Array,
    hidden: Array,
    offsets: Ints,
) -> tuple[Floats, Floats, Floats]:
    """Each room is filled with as many rows as it has space for, as often as it takes."""
    logits, public_value = (
        np.zeros(len(moves), np.float32),
        np.empty((len(decisions), plan.goals), np.float32),
    )
    values = np.empty((len(hidden), plan.goals * plan.seats), np.float32)
    for first in range(0, len(decisions), tower_room.examples):
        end = min(first + tower_room.examples, len(decisions))
        by_decision = Units(tower_room.values, tower_room.masks, end - first)
        layers.put_inputs(by_decision, 0, decisions[first:end])
        layers.forward(tower, 0, plan.critic_tile, by_decision)
        layers.read_outputs(by_decision, plan.public_value, public_value[first:end])
        if len(hidden):
            layers.put_inputs(by_decision, plan.hidden, hidden[first:end])
            layers.forward(tower, plan.critic_tile, len(tower.tiles), by_decision)
            layers.read_outputs(by_decision, plan.values, values[first:end])

        for start in range(offsets[first], offsets[end], head_room.examples):
            stop = min(start + head_room.examples, offsets[end])
            by_move = Units(head_room.values, head_room.masks, stop - start)
            layers.put_inputs(by_move, 0, moves[start:stop])
            layers.forward(head, 0, plan.head_tile, by_move)
            _join(plan, by_decision, by_move, offsets[first : end + 1], start)
            layers.forward(head, plan.head_tile, plan.logit_tile, by_move)
            for number in range(plan.logit_tile, len(head.tiles)):  # a layer with one output is a dot product
                weights, last = (
                    load(head.by_output, number * LANES),
                    head.tiles[number].source * by_move.examples,
                )
                for j in range(by_move.examples):
                    logits[start + j] += sum_lanes(load(by_move.values, last + j) * weights)
    _log_softmax(logits, offsets)
    return logits, public_value, values.reshape(len(values), plan.goals, plan.seats)


@inline_kernel
def _join(plan: _Plan, by_decision: Units, by_move: Units, offsets: Ints, start: int) -> None:
    """joined = relu(move * (1 + gate) + context), for the moves from number `start` on."""
    count = by_decision.examples
    for panel in range(plan.joined - plan.move):
        own, joined = (plan.move + panel) * by_move.examples, (plan.joined + panel) * by_move.examples
        for i in range(count):
            for j in range(max(offsets[i] - start, 0), min(offsets[i + 1] - start, by_move.examples)):
                move = load(by_move.values, own + j)
                total = move + load(by_decision.values, (plan.context + panel) * count + i)
                if plan.gate >= 0:
                    total = total + move * load(by_decision.values, (plan.gate + panel) * count + i)
                layers.put(by_move, joined + j, where_positive(total, total))


@kernel
def _log_softmax(logits: Floats, offsets: Ints) -> None:
    """In place, over each decision's own moves."""
    for i in range(len(offsets) - 1):
        highest, total = np.float32(-np.inf), np.float32(0)
        for j in range(offsets[i], offsets[i + 1]):
            highest = max(highest, logits[j])
        for j in range(offsets[i], offsets[i + 1]):
            logits[j] -= highest
            total += np.exp(logits[j])
        shift = np.log(total)
        for j in range(offsets[i], offsets[i + 1]):
            logits[j] -= shift


@kernel
def _backward(
    plan: _Plan,
    tower: Weights,
    head: Weights,
    by_decision: Units,
    by_move: Units,
    tower_deltas: Floats,
    head_deltas: Floats,
    tower_sums: Floats,
    head_sums: Floats,
    offsets: Ints,
    by_logit: Floats,
    by_public_value: Floats,
    by_value: Floats,
    gradient: Floats,
) -> None:
    """The steps of `_forward`, from the last to the first."""
    count = by_decision.examples
    for number in range(plan.logit_tile, len(head.tiles)):
        weights, last = load(head.by_output, number * LANES), head.tiles[number].source * by_move.examples
        total, top = zeros(), number * TILE_ROWS
        for j in range(by_move.examples):
            store(head_deltas, last + j, broadcast(by_logit, j) * weights)
            total = total + broadcast(by_logit, j) * load(by_move.values, last + j)
        store(head_sums, top + LANES, total)  # this layer has no biases, so their row is free to pass through
        for lane in range(LANES):
            head_sums[top + lane, 0] = head_sums[top + LANES, lane]
    layers.backward(head, plan.head_tile, plan.logit_tile, by_move, head_deltas, head_sums)

    for panel in range(plan.joined - plan.move):
        own, joined = (plan.move + panel) * by_move.examples, (plan.joined + panel) * by_move.examples
        for i in range(count):
            gate = load(by_decision.values, (plan.gate + panel) * count + i) if plan.gate >= 0 else zeros()
            by_context = by_gate = zeros()
            for j in range(offsets[i], offsets[i + 1]):
                delta = where_positive(load(by_move.values, joined + j), load(head_deltas, joined + j))
                store(head_deltas, own + j, delta * gate + delta)
                by_context, by_gate = by_context + delta, by_gate + delta * load(by_move.values, own + j)
            store(tower_deltas, (plan.context + panel) * count + i, by_context)
            if plan.gate >= 0:
                store(tower_deltas, (plan.gate + panel) * count + i, by_gate)
    layers.backward(head, 0, plan.head_tile, by_move, head_deltas, head_sums)

    layers.put_deltas(tower_deltas, plan.public_value, by_public_value)
    layers.put_deltas(tower_deltas, plan.values, by_value.reshape(count, plan.goals * plan.seats))
    layers.backward(tower, 0, len(tower.tiles), by_decision, tower_deltas, tower_sums)
    layers.write_gradient(tower, tower_sums, gradient)
    layers.write_gradient(head, head_sums, gradient)
