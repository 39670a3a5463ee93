"""Writing small whole numbers into a network's row of zeros. Each writer returns the next free place."""

from movewise.core.arrays import Array
from movewise.core.kernel import kernel


@kernel
def put_steps(row: Array, at: int, value: int, steps: int) -> int:
    """Write `value` at `row[at:]` as "at least 1, at least 2, ...", which a linear layer reads easily."""
    for i in range(min(value, steps)):
        row[at + i] = 1
    return at + steps


@kernel
def put_choice(row: Array, at: int, choice: int, choices: int) -> int:
    """Mark one of some places, or none if `choice` is out of range."""
    if 0 <= choice < choices:
        row[at + choice] = 1
    return at + choices
