"""Finding the transport and the protocol era that a server speaks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from skiff.base.errors import SkiffError
from skiff.sources.mcp.pending import Job

if TYPE_CHECKING:
    from collections.abc import Callable

    from skiff.base.context import Context
    from skiff.sources.mcp.sdk_client import Link
    from skiff.sources.source import Source

_PROBE_SECONDS = 1.5
_UNSUPPORTED_VERSION = -32022
_NO_STREAMABLE_HTTP = (400, 404, 405)
_NOT_THE_ERA = (401, 403, 429)


class _Attempt:
    def __init__(self, ctx: Context, source: Source, on_tools_changed: Callable[[], None]) -> None:
        self.ctx = ctx
        self.source = source
        self.on_tools_changed = on_tools_changed
        # Of the last failure:
        self.hung_up = False
        self.wants_modern = False
        self.was_answered = False
        self.status = 0

    def open(self, transport: str, mode: str) -> Link:
        child = None
        if transport == "stdio":
            from skiff.sources.mcp.child import Child

            child = Child(self.ctx, self.source)  # first, so that it starts while the SDK is imported
        try:
            from skiff.sources.mcp import failures
            from skiff.sources.mcp.sdk_client import Link
        except BaseException:
            if child:
                child.end()
            raise
        link = Link(child, self.on_tools_changed, lasting=self.ctx.session is not None)
        job = Job(self.ctx, "the handshake")
        try:
            if child:
                from skiff.sources.mcp.stdio import stdio_transport

                streams = stdio_transport(child, link.end)
            else:
                from skiff.sources.mcp.http import http_transport

                streams = http_transport(self.ctx, self.source, transport, link.end)
            link.open(job, self.source.label, streams, mode, _PROBE_SECONDS if transport != "streamable" else None)
        except Exception as error:
            self.hung_up = failures.is_hang_up(error)
            self.wants_modern = getattr(failures.innermost(error), "code", None) == _UNSUPPORTED_VERSION
            self.was_answered = hasattr(failures.innermost(error), "code") and not self.hung_up
            self.status = job.http_failure[0] if job.http_failure else 0
            explained = failures.explain(error, self.source, link, job)
            link.close()
            raise explained from None
        except BaseException:
            link.close()
            raise
        self.ctx.trace(f"connected over {transport}, {'stateless' if link.modern else 'with the handshake'}")
        return link

    def in_either_era(self, transport: str, era: str) -> Link:
        try:
            return self.open(transport, "legacy" if era == "legacy" or transport == "sse" else "auto")
        except SkiffError:
            if era == "legacy" and transport != "sse" and self.was_answered and self.status not in _NOT_THE_ERA:
                return self.open(transport, "auto")
            if era != "legacy" and transport == "stdio" and self.hung_up:  # some exit on an unknown first request
                return self.open(transport, "legacy")
            raise


def open_link(
    ctx: Context, source: Source, known: dict[str, Any], on_tools_changed: Callable[[], None]
) -> tuple[Link, dict[str, Any]]:
    """A live link, and what to remember so that the next one needs a single attempt."""
    attempt = _Attempt(ctx, source, on_tools_changed)
    transports = ["stdio" if source.kind == "mcp-stdio" else source.settings["transport"]]
    if transports == ["auto"]:
        transports = ["sse", "streamable"] if known.get("transport") == "sse" else ["streamable", "sse"]
    first_error = None
    for transport in transports:
        try:
            link = attempt.in_either_era(transport, known.get("era", "") if known.get("transport") == transport else "")
        except SkiffError as error:
            if first_error and error.kind not in ("auth", "interrupted"):
                raise first_error from None
            if transport == transports[-1] or attempt.status not in _NO_STREAMABLE_HTTP or attempt.wants_modern:
                raise
            first_error = error
        else:
            break
    return link, {"transport": transport, "era": "modern" if link.modern else "legacy"}
