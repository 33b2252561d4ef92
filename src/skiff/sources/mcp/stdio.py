"""The SDK's message streams over a child's pipes."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import anyio
import mcp_types as types
from mcp.shared.message import SessionMessage

from skiff.base import jsonio, limits
from skiff.base.errors import SkiffError
from skiff.base.lines import lines_of
from skiff.base.text import shorten
from skiff.sources.mcp import messages
from skiff.sources.mcp.child import Child

if TYPE_CHECKING:
    from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
    from mcp.client._transport import TransportStreams

_READ_BYTES = 1 << 16
_EXIT_POLL_SECONDS = 0.25  # a grandchild may keep the pipe open after the server itself has gone


def _stand_in(data: object) -> types.JSONRPCError | None:
    """An error for the request that a malformed reply was meant for, which would otherwise wait out its timeout."""
    if not (isinstance(data, dict) and type(data.get("id")) is int and "jsonrpc" in data and "method" not in data):
        return None
    error = types.ErrorData(
        code=types.PARSE_ERROR, message=f"the reply is not valid JSON-RPC: {shorten(jsonio.dumps(data), 300)}"
    )
    return types.JSONRPCError(jsonrpc="2.0", id=data["id"], error=error)


def _messages(child: Child, text: str) -> list[SessionMessage]:
    found = []
    try:
        for data in messages.objects_in(text):
            try:
                found.append(SessionMessage(messages.validated(data)))
            except ValueError:
                found += [SessionMessage(error)] if (error := _stand_in(data)) else []
    except RecursionError:
        raise limits.too_deep("a message from the server") from None
    if not found and text.strip():
        child.log(f"skipped on stdout: {shorten(text, 1000)}")
    return found


async def _chunks(child: Child) -> AsyncIterator[bytes]:
    while True:
        had_exited = child.exited.is_set()
        try:
            chunk = os.read(child.stdout.fileno(), _READ_BYTES)
        except BlockingIOError:
            if had_exited:
                return
            with anyio.move_on_after(_EXIT_POLL_SECONDS):
                await anyio.wait_readable(child.stdout)
            continue
        if not chunk:
            return
        yield chunk
        await anyio.lowlevel.checkpoint()


async def _read(
    child: Child,
    incoming: MemoryObjectSendStream[SessionMessage | Exception],
    on_end: Callable[[SkiffError | None], None],
) -> None:
    failure = None
    with incoming, suppress(anyio.BrokenResourceError):
        try:
            async for line in lines_of(_chunks(child), "a message from the server"):
                found = _messages(child, line)
                del line  # it may be hundreds of megabytes, and the next may be long in coming
                while found:
                    await incoming.send(found.pop(0))
        except SkiffError as error:
            failure = error
        on_end(failure)


async def _write(child: Child, outgoing: MemoryObjectReceiveStream[SessionMessage]) -> None:
    with outgoing, suppress(BrokenPipeError):
        async for sent in outgoing:
            data = jsonio.dumps(sent.message.model_dump(by_alias=True, exclude_unset=True))
            rest = memoryview(data.encode("utf-8", "backslashreplace") + b"\n")
            while rest:
                try:
                    rest = rest[os.write(child.stdin.fileno(), rest) :]
                except BlockingIOError:
                    await anyio.wait_writable(child.stdin)


@asynccontextmanager
async def stdio_transport(child: Child, on_end: Callable[[SkiffError | None], None]) -> AsyncIterator[TransportStreams]:
    """`on_end` is told when the server's output ends, or has to be given up."""
    for pipe in (child.stdin, child.stdout):
        os.set_blocking(pipe.fileno(), False)
    incoming, read_stream = anyio.create_memory_object_stream[SessionMessage | Exception](0)
    write_stream, outgoing = anyio.create_memory_object_stream[SessionMessage](0)
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(_read, child, incoming, on_end)
        tasks.start_soon(_write, child, outgoing)
        try:
            yield read_stream, write_stream
        finally:
            tasks.cancel_scope.cancel()
