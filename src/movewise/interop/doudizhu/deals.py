"""DouZero's `eval_data.pkl` as the deals of an evaluation. It is read without running any code in it."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from movewise.core.arrays import States
from movewise.core.errors import UserError, quote
from movewise.core.text import unreadable
from movewise.games.doudizhu.codes import PACK
from movewise.games.doudizhu.rules import deal
from movewise.games.doudizhu.spelling import counts_of
from movewise.interop.doudizhu.cards import ROLES, from_numbers

_KEYS = (*ROLES, "three_landlord_cards")


class _Ignored:
    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


class _PlainReader(pickle.Unpickler):
    """Looks up nothing that a file names. NumPy's integers, which some files hold, are decoded here."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("numpy") and name in ("dtype", "scalar"):
            return _Ignored if name == "dtype" else lambda _, data: int.from_bytes(data, "little")
        raise UserError(
            f"it holds the object {quote(f'{module}.{name}')}, and only lists and numbers are read"
        )


def read_deals(path: Path) -> States:
    """The start of each deal, in the game without bidding."""
    try:
        with path.open("rb") as file:
            deals = _PlainReader(file).load()
    except OSError as error:
        raise unreadable(path, error) from None
    except Exception as error:  # a damaged pickle can raise nearly anything
        cause = error if isinstance(error, UserError) else "it is damaged, or is no pickle"
        raise UserError(f"{path} is not DouZero's eval_data.pkl: {cause}.") from None
    if not isinstance(deals, list | tuple) or not deals:
        raise UserError(f"{path} is not DouZero's eval_data.pkl: it holds no list of deals.")
    cards = np.array([_cards_of(each, f"Deal {number} of {path}") for number, each in enumerate(deals, 1)])
    states = deal(np.zeros(len(cards), np.uint64), np.zeros(len(cards), np.bool_))
    states["hands"], states["bottom"], states["public"]["bottom"] = cards[:, :3], cards[:, 3], cards[:, 3]
    return states


def _cards_of(given: Any, what: str) -> list[int]:
    try:
        sizes = [len(given[key]) for key in _KEYS]
        sets = [from_numbers(given[key]) for key in _KEYS] if sizes == [20, 17, 17, 3] else []
    except (LookupError, TypeError, ValueError):
        raise UserError(f"{what} needs lists of DouZero's card numbers under {', '.join(_KEYS)}.") from None
    if not sets or sum(sets[:3]) != PACK or np.less(counts_of(sets[0]), counts_of(sets[3])).any():
        raise UserError(f"{what} is not one pack in hands of 20, 17 and 17, with 3 of the landlord's shown.")
    return sets
