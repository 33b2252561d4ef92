"""Running a command line for an MCP caller, through the same dispatcher as the terminal's."""

from __future__ import annotations

import base64
import mimetypes
import os
from typing import Any

import anyio.to_thread
import mcp_types as types

from skiff.base import jsonio
from skiff.base.buffers import Buffers
from skiff.base.context import Context
from skiff.base.errors import SkiffError
from skiff.base.limits import MEGABYTE
from skiff.cli import dispatch
from skiff.output import spool

_LARGEST_IMAGE = 3 * MEGABYTE
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def failure(error: SkiffError) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=dispatch.error_text(error.message, error.hint))], is_error=True
    )


class Commands:
    def __init__(self, ctx: Context, *, read_only: bool) -> None:
        self._ctx = ctx
        self._env = {name: value for name, value in ctx.env.items() if name != "SKIFF_AGENT"}
        self._options = ["--read-only"] * read_only
        self._threads = anyio.CapacityLimiter(256)

    async def _run(self, argv: list[str]) -> tuple[int, Buffers]:
        buffers = Buffers()
        # Where there are no sessions, this process keeps the connections for as long as it serves.
        ctx = Context(self._ctx.cwd, self._env, buffers, connections=self._ctx.connections, remote=True)
        try:
            status = await anyio.to_thread.run_sync(
                dispatch.run, argv, ctx, abandon_on_cancel=True, limiter=self._threads
            )
        finally:
            buffers.cancelled = True
        return status, buffers

    async def data(self, *argv: str) -> Any:
        """A command's JSON value, or its error raised."""
        status, buffers = await self._run(["--json", *argv])
        if status:
            raise buffers.error(status)
        return jsonio.loads(bytes(buffers.out))

    async def operations(self, source: str) -> list[str]:
        names: list[str] = await self.data(f"@{source}", *self._options, "--list", "--compact")
        return names

    def _images(self, text: str) -> list[types.ImageContent]:
        """A host cannot open a path, so a saved image goes along with it."""
        images = []
        for path in filter(None, (spool.spooled_path(self._ctx, line) for line in text.splitlines())):
            kind = mimetypes.guess_type(path)[0]
            if kind in _IMAGE_TYPES and os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_IMAGE:
                with open(path, "rb") as file:
                    images.append(types.ImageContent(data=base64.b64encode(file.read()).decode(), mime_type=kind))
        return images

    async def result(self, argv: list[str]) -> types.CallToolResult:
        """What a terminal would show, as one text: stdout, then the notes or the error."""
        # Twice a part, so that a part with its note, or a long skill, is not itself spooled.
        limit = spool.PART_BYTES * (2 if argv[0] == "load" else 1)
        status, buffers = await self._run([*self._options, f"--max-bytes={limit}", *argv])
        out, err = (bytes(data).decode("utf-8", "replace") for data in (buffers.out, buffers.err))
        notes = [line for line in err.splitlines() if not line.startswith("skiff: progress ")]
        text = "\n".join(filter(None, [out.removesuffix("\n"), *notes]))
        return types.CallToolResult(content=[types.TextContent(text=text), *self._images(out)], is_error=status != 0)
