"""This process's stdin and stdout for the SDK, whose own streams cost three changes of thread for each request."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator
from contextlib import suppress

import anyio

from skiff.base.lines import lines_of
from skiff.base.streams import write_all


async def _chunks() -> AsyncIterator[bytes]:
    while True:
        with suppress(PermissionError):  # a file cannot be waited for, and need not be
            await anyio.wait_readable(0)
        if not (chunk := os.read(0, 1 << 16)):
            return
        yield chunk


def input_lines() -> AsyncIterator[str]:
    return lines_of(_chunks(), "a message from the host")


class Output:
    async def write(self, text: str) -> None:
        write_all(1, text.encode())

    async def flush(self) -> None:
        """Nothing is buffered."""
