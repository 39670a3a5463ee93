"""Things that the server holds for browsers, and frees when nobody has used them for a while."""

import secrets
import threading
import time
from collections import OrderedDict
from typing import Generic, TypeVar

from starlette.exceptions import HTTPException

IDLE_SECONDS = 2 * 3600
MOST = 500  # beyond this, the one that has been idle longest goes at once

Item = TypeVar("Item")


class Store(Generic[Item]):
    def __init__(self, what: str) -> None:
        self.what, self._lock = what, threading.Lock()
        self._items: OrderedDict[str, tuple[float, Item]] = OrderedDict()

    def add(self, item: Item) -> str:
        name = secrets.token_hex(8)
        with self._lock:
            self._items[name] = time.monotonic(), item
        self.sweep()
        return name

    def __getitem__(self, name: str) -> Item:
        with self._lock:
            if name not in self._items:
                raise HTTPException(404, f"There is no such {self.what}, or it was idle for too long.")
            item = self._items.pop(name)[1]
            self._items[name] = time.monotonic(), item
        return item

    def discard(self, name: str) -> None:
        with self._lock:
            self._items.pop(name, None)

    def listing(self) -> list[tuple[str, Item]]:
        """The last used comes last."""
        with self._lock:
            return [(name, item) for name, (_, item) in self._items.items()]

    def sweep(self) -> None:
        with self._lock:
            for name, (used, _) in list(self._items.items()):
                if len(self._items) > MOST or time.monotonic() - used > IDLE_SECONDS:
                    del self._items[name]
