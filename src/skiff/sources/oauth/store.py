"""One login's entry in oauth.json, as the store that the SDK asks for."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import anyio.to_thread

from skiff.base import jsonio
from skiff.sources import logins
from skiff.sources.source import Source

if TYPE_CHECKING:
    from mcp.client.oauth import StoreKey

    from skiff.sources.logins import Entry


class LoginStore:
    """The SDK marks a record as locked during a token request, and others wait for over a minute if its maker is
    killed. So a process also holds a lock file while its mark stands, and a mark without a holder is ignored.
    """

    def __init__(self, source: Source, url: str) -> None:
        self._ctx = source.ctx  # only for its config folder
        self._key = logins.key_of(source, url)
        self._empty: Entry = {"source": source.name, "url": url}
        self._lock_path = f"{source.ctx.config_dir}/.oauth.lock"
        self._marks: dict[str, int] = {}

    def entry(self) -> Entry:
        return logins.read(self._ctx).get(self._key, {})

    def update(self, fields: Entry) -> None:
        self._edit(lambda _: fields)

    def _edit(self, changes: Callable[[Entry], Entry]) -> None:
        def edit(entries: dict[str, Entry]) -> dict[str, Entry]:
            entry = entries.get(self._key, self._empty)
            return entries | {self._key: entry | fields} if (fields := changes(entry)) else entries

        logins.change(self._ctx, edit)

    def _open_lock(self) -> int:
        return os.open(self._lock_path, os.O_RDWR | os.O_CREAT, 0o600)

    def _has_holder(self) -> bool:
        descriptor = self._open_lock()
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(descriptor)
        return False

    def _value(self, entry: Entry, key: str) -> str | None:
        record = logins.live_records(entry).get(key)
        value = record["value"] if record else None
        if value and (parsed := jsonio.loads(value)).get("lock") and not self._has_holder():
            return jsonio.dumps(parsed | {"lock": None})
        return value

    def _swap(self, key: str, expected: str | None, value: str | None, ttl: int | None) -> bool:
        is_marked = bool(value and jsonio.loads(value).get("lock"))
        swapped = False

        def changes(entry: Entry) -> Entry:
            nonlocal swapped
            if not (swapped := self._value(entry, key) == expected):
                return {}
            if is_marked and key not in self._marks:
                self._marks[key] = self._open_lock()
                fcntl.flock(self._marks[key], fcntl.LOCK_SH)
            records = logins.live_records(entry)
            records[key] = {"value": value, "expires": ttl and time.time() + ttl}
            return {"records": {name: record for name, record in records.items() if record["value"]}}

        self._edit(changes)
        if swapped and not is_marked and key in self._marks:
            os.close(self._marks.pop(key))
        return swapped

    async def get(self, key: StoreKey, /) -> str | None:
        return self._value(self.entry(), str(key))

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        return await anyio.to_thread.run_sync(self._swap, str(key), expected, value, ttl)
