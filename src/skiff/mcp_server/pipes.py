"""This process's stdin and stdout for the SDK, whose own streams cost three changes of thread for each request."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator
from contextlib import suppress

import anyio

from skiff.base.streams import write_all


async def input_lines() -> AsyncIterator[str]:
    line = bytearray()
    while True:
        with suppress(PermissionError):  # a file cannot be waited for, and need not be
            await anyio.wait_readable(0)
        if not (chunk := os.read(0, 1 << 16)):
            break
        *endings, rest = chunk.split(b"\n")
        for ending in endings:
            yield (line + ending).decode("utf-8", "replace")
            line.clear()
        line += rest
    if line:
        yield line.decode("utf-8", "replace")


class Output:
    async def write(self, text: str) -> None:
        write_all(1, text.encode())

    async def flush(self) -> None:
        """Nothing is buffered."""
