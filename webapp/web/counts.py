"""Where the rate limits keep their counts."""

import threading

from limits.storage import MemoryStorage

_SCHEME = "memory+locked"
STORAGE_URI = f"{_SCHEME}://"


class LockedMemory(MemoryStorage):
    """Unlocked, two requests can both start the library's one timer, and the second then fails."""

    STORAGE_SCHEME = [_SCHEME]  # noqa: RUF012
    _turn = threading.Lock()

    def incr(self, key: str, expiry: float, amount: int = 1) -> int:
        with self._turn:
            return super().incr(key, expiry, amount)
