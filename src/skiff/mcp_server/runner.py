"""Invoking a command for an MCP caller, and turning its reply into a tool's result."""

from __future__ import annotations

import asyncio
import base64
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import anyio.to_thread
import mcp_types as types

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.errors import SkiffError
from skiff.base.json_types import Json, JsonObject
from skiff.base.limits import MEGABYTE
from skiff.commands import failures
from skiff.commands.capability import Capability
from skiff.commands.input import Input
from skiff.commands.invoke import invoke
from skiff.mcp_server.caller import HostCaller
from skiff.output.options import PART_BYTES
from skiff.output.rendering import render
from skiff.output.reply import Reply

T = TypeVar("T")
ReportProgress = Callable[[float, float | None, str | None], Awaitable[None]]

_LARGEST_ATTACHMENT = 3 * MEGABYTE
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def failure(error: SkiffError) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=failures.as_text(error))], is_error=True)


def _attachments(caller: HostCaller) -> list[types.ContentBlock]:
    """A host cannot open a path, so a saved picture or sound goes along with it."""
    blocks: list[types.ContentBlock] = []
    for path, kind in caller.attached.items():
        is_media = kind in _IMAGE_TYPES or kind.startswith("audio/")
        if is_media and os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_ATTACHMENT:
            block = types.ImageContent if kind in _IMAGE_TYPES else types.AudioContent
            blocks.append(block(data=base64.b64encode(Path(path).read_bytes()).decode(), mime_type=kind))
    return blocks


def _structured(reply: Reply) -> JsonObject | None:
    """An MCP tool's own structured content, if it is small and the SDK would write it as it came."""
    structured = (reply.envelope or {}).get("structuredContent")
    if not isinstance(structured, dict) or jsonio.marked(structured) != structured:
        return None
    return structured if len(jsonio.dumps(structured)) <= PART_BYTES else None


class Runner:
    def __init__(self, serving: Context, *, read_only: bool) -> None:
        self._serving = serving
        self._read_only = read_only
        self._threads = anyio.CapacityLimiter(256)

    async def in_thread(self, work: Callable[[Context], T], caller: HostCaller | None = None) -> T:
        """Any command may wait, for a source or for the index. Raises only errors that are fit to show."""
        serving, caller = self._serving, caller or HostCaller()
        # Where there are no sessions, this process keeps the connections for as long as it serves.
        ctx = Context(serving.cwd, serving.env, caller, connections=serving.connections, remote=True)

        def run() -> T:
            try:
                return work(ctx)
            except Exception as raised:
                raise failures.shortened(ctx, raised) from None
            finally:
                ctx.resources.close()

        try:
            return await anyio.to_thread.run_sync(run, abandon_on_cancel=True, limiter=self._threads)
        finally:
            caller.has_left = True

    def _restricted(self, command: Capability, given: Input) -> Input:
        is_restricted = self._read_only and any(parameter.name == "read-only" for parameter in command.parameters)
        return given | {"read-only": True} if is_restricted else given

    async def data(self, command: Capability, given: Input) -> Json:
        """A command's JSON value, or its error raised."""
        given = self._restricted(command, given) | {"json": True}
        return await self.in_thread(lambda ctx: invoke(command, given, ctx).content)

    async def result(
        self, command: Capability, given: Input, report: ReportProgress, *, with_structured: bool = False
    ) -> types.CallToolResult:
        """What a terminal would show, as one text: the result, then the notes, then the error."""
        loop = asyncio.get_running_loop()
        limit = PART_BYTES * (command.mcp.parts if command.mcp else 1)
        given = self._restricted(command, given) | {"max-bytes": limit}
        printed, structured, errors = bytearray(), None, []

        async def send_progress(done: float, total: float | None, message: str) -> None:
            await report(done, total, message or None)

        def pass_on(done: float, total: float | None, message: str) -> None:
            asyncio.run_coroutine_threadsafe(send_progress(done, total, message), loop)

        def work(ctx: Context) -> None:
            nonlocal structured
            reply = invoke(command, given, ctx)
            for chunk in render(ctx, reply, given.output):
                printed.extend(chunk)
            if reply.error:
                raise reply.error
            structured = _structured(reply) if with_structured else None

        caller = HostCaller(pass_on)
        try:
            await self.in_thread(work, caller)
        except SkiffError as error:
            errors.append(failures.as_text(error))
        parts = [printed.decode("utf-8", "replace").removesuffix("\n"), *caller.notes, caller.unfinished, *errors]
        content = [types.TextContent(text="\n".join(filter(None, parts))), *_attachments(caller)]
        if structured is None:
            return types.CallToolResult(content=content, is_error=bool(errors))
        return types.CallToolResult(content=content, structured_content=structured, is_error=False)
