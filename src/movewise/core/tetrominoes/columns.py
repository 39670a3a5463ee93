"""A board that is kept by columns: bit y of a column is the cell y rows above the floor."""

from collections.abc import Sequence

from movewise.core.bits import highest_bit
from movewise.core.kernel import inline_kernel


@inline_kernel
def column_height(column: int) -> int:
    """One above a column's top cell."""
    return highest_bit(column) + 1


@inline_kernel
def holes_of(column: int) -> int:
    """A column's holes, a bit each: the empty cells under its top."""
    return ~column & ((1 << column_height(column)) - 1)


def write_rows(columns: Sequence[int], rows: int | None = None) -> list[str]:
    """The lowest rows, top to bottom. By default those up to the top of the stack, and at least one."""
    rows = max(1, max(columns).bit_length()) if rows is None else rows
    return ["".join(".#"[column >> y & 1] for column in columns) for y in reversed(range(rows))]


def framed(rows: Sequence[str], facts: Sequence[str]) -> str:
    """A board for a terminal, with walls and a floor, and a line of facts under it."""
    walled = [f"  |{' '.join(row)}|" for row in rows]
    return "\n".join([*walled, f"  +{'-' * (len(walled[0]) - 4)}+", "  " + "  ".join(facts).rstrip()])
