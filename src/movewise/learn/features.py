"""A table of named features. It gives kernels their offsets, and people the sizes, names and meanings."""

import re
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias


class Field(NamedTuple):
    """The columns that one feature takes in a row."""

    start: int
    width: int


class Feature(NamedTuple):
    name: str
    width: int
    meaning: str


Entry: TypeAlias = "tuple[str, int | FeatureTable, str]"


class FeatureTable(ModuleType):
    """The layout of one row of a network's input, from `(name, width, meaning)` for each feature in order.

    `table.hand` is the `Field` of the feature `hand`. A table is a kind of module because Numba reads a
    module's attributes as constants, so kernels may use `table.hand` and `table.size` at no cost.

    Another table may stand in place of a width, for features that repeat for each seat. With the name `next`,
    its feature `bid` becomes `next_bid`, and `table.next` is the field of that whole block.
    """

    def __init__(self, *entries: Entry) -> None:
        super().__init__("features")
        self.entries, self.size = entries, 0
        self.features: tuple[Feature, ...] = ()
        for name, content, meaning in entries:
            if isinstance(content, FeatureTable):
                self._name_field(name, content.size)
                for inner in content.features:
                    self._add(Feature(f"{name}_{inner.name}", inner.width, f"{meaning}: {inner.meaning}"))
            else:
                self._add(Feature(name, content, meaning))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    def joined(self, *entries: Entry) -> "FeatureTable":
        """A table with these features after its own."""
        return FeatureTable(*self.entries, *entries)

    def span(self, name: str) -> slice:
        """The columns of a feature, as in `rows[:, table.span("hand")]`."""
        if name not in self.names:
            raise KeyError(f"There is no feature {name!r}. The features are: {', '.join(self.names)}.")
        start, width = getattr(self, name)
        return slice(start, start + width)

    def columns(self) -> list[str]:
        """A name for each column. A wide feature numbers its columns from 0, as in `hand[0]`."""
        return [
            name if width == 1 else f"{name}[{column}]"
            for name, width, _ in self.features
            for column in range(width)
        ]

    def _add(self, feature: Feature) -> None:
        self._name_field(feature.name, feature.width)
        self.features += (feature,)
        self.size += feature.width

    def _name_field(self, name: str, width: int) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise ValueError(f"Write the feature name {name!r} in lower case with underscores.")
        if hasattr(self, name):
            raise ValueError(f"The feature name {name!r} is already taken in this table.")
        if width < 1:
            raise ValueError(f"The feature {name!r} needs a width of 1 or more.")
        setattr(self, name, Field(self.size, int(width)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.entries

    def __repr__(self) -> str:
        return f"<FeatureTable of {self.size} columns: {', '.join(self.names)}>"
