"""Names for the kinds of array that pass between games, agents and learners."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]
Keys: TypeAlias = NDArray[np.uint64]  # each names one random stream

# States and views are structured arrays with one record a game; each game defines the fields.
States: TypeAlias = NDArray[Any]
Views: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one state or view: `record["seat"]`, or `record.seat` inside a kernel
