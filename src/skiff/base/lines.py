"""Cutting what comes down a pipe into lines."""

from collections.abc import AsyncIterator

from skiff.base import limits


async def lines_of(chunks: AsyncIterator[bytes], what: str) -> AsyncIterator[str]:
    """`what` names a line in the error for one that is too long."""
    line = bytearray()

    def taken() -> str:
        text = line.decode("utf-8", "replace")
        line.clear()  # it may be hundreds of megabytes
        return text

    async for chunk in chunks:
        *endings, rest = chunk.split(b"\n")
        for ending in endings:
            line += ending
            yield taken()
        line += rest
        if len(line) > limits.MESSAGE_BYTES:
            raise limits.too_large(what, limits.MESSAGE_BYTES)
    if line:
        yield taken()
