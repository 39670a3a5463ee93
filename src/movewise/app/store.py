"""Things that the server holds in memory for browsers, and frees when nobody has used them for a while."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

IDLE_SECONDS = 2 * 3600
MOST = 500  # beyond this, the one that has been idle longest goes at once

Item = TypeVar("Item")


class Store(Generic[Item]):
    """`load` makes an item again from the database, or raises."""

    def __init__(self, load: Callable[[str], Item]) -> None:
        self._load, self._lock = load, threading.Lock()
        self._items: OrderedDict[str, tuple[float, Item]] = OrderedDict()

    def __setitem__(self, name: str, item: Item) -> None:
        with self._lock:
            self._items[name] = time.monotonic(), item
        self.sweep()

    def __getitem__(self, name: str) -> Item:
        held = self._items.get(name) or (0.0, self._load(name))
        with self._lock:
            item = self._items.pop(name, held)[1]  # another thread may have loaded it meanwhile
            self._items[name] = time.monotonic(), item
        self.sweep()
        return item

    def discard(self, name: str) -> None:
        with self._lock:
            self._items.pop(name, None)

    def listing(self) -> list[Item]:
        """Those in memory. The last used comes last."""
        with self._lock:
            return [item for _, item in self._items.values()]

    def sweep(self) -> None:
        with self._lock:
            for name, (used, _) in list(self._items.items()):
                if len(self._items) <= MOST and time.monotonic() - used <= IDLE_SECONDS:
                    break
                del self._items[name]
