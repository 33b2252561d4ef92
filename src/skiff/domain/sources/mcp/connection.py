"""An MCP server as a source."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

from skiff.base import jsonio, limits
from skiff.base.errors import ConnectError, LimitError, SkiffError
from skiff.domain.output.rendering import wants_data
from skiff.domain.output.reply import Reply
from skiff.domain.sources.connection import Connection
from skiff.domain.sources.mcp import content
from skiff.domain.tools.operation import Catalog, Operation

if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.domain.sources.connection import Call
    from skiff.domain.sources.mcp.job import Job
    from skiff.domain.sources.mcp.link import Link, Request
    from skiff.domain.sources.source import Source

_MOST_PAGES = 10_000
# The result's key and the client's method for each list.
_LISTS = {
    "tools/list": ("tools", "list_tools"),
    "resources/list": ("resources", "list_resources"),
    "resources/templates/list": ("resourceTemplates", "list_resource_templates"),
    "prompts/list": ("prompts", "list_prompts"),
}


def _operation(tool: dict[str, Any], *, headers_matter: bool) -> Operation:
    """Raises ValueError, with the reason, for a tool that cannot be used."""
    name, schema = tool.get("name"), tool.get("inputSchema") or {"type": "object"}
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise ValueError("it has no usable name")
    if not isinstance(schema, dict):
        raise ValueError("its inputSchema is not an object")
    try:
        limits.check_nesting(tool, "it")
    except LimitError as error:
        raise ValueError(error.message) from None
    has_headers = headers_matter and "x-mcp-header" in jsonio.dumps(schema)
    if has_headers:
        from mcp.shared.inbound import find_invalid_x_mcp_header

        if reason := find_invalid_x_mcp_header(schema):
            raise ValueError(reason)
    facts = {key: tool[key] for key in ("annotations", "outputSchema") if tool.get(key) and isinstance(tool[key], dict)}
    annotations = facts.get("annotations", {})
    title, description = tool.get("title") or annotations.get("title"), tool.get("description")
    return Operation(
        name,
        description if isinstance(description, str) else "",
        schema,
        read_only=annotations.get("readOnlyHint") is True,
        keywords=title if isinstance(title, str) else "",
        facts=facts,
        invoke={"headers": has_headers},
    )


class McpConnection(Connection):
    def __init__(self) -> None:
        self._link: Link | None = None
        self._opening = threading.Lock()
        self._closed = False
        self.known: dict[str, Any] = {}  # the transport and the era that last worked

    def _tools_changed(self) -> None:
        self.catalog_changed = True

    def _live_link(self, ctx: Context, source: Source) -> Link:
        while not self._opening.acquire(timeout=0.2):
            ctx.streams.check_present()
        try:
            if (link := self._link) and not (link.is_open and not (link.child and link.child.exited.is_set())):
                ending = link.child.ending() if link.child else "lost its connection"
                ctx.note(f"{source.label} {ending}, and its state is lost; connecting again")
                link.close()
                self._link = None
            if self._link is None and not self._closed:
                from skiff.domain.sources.mcp.opening import open_link

                self._link, self.known = open_link(ctx, source, self.known, self._tools_changed)
            if self._link is None or self._closed:
                self.close()
                raise ConnectError(f"the session of {source.label} is ending; nothing was sent", "try again")
            return self._link
        finally:
            self._opening.release()

    def request(
        self, ctx: Context, source: Source, method: str, send: Request, *, retry: bool = True
    ) -> dict[str, Any]:
        """The wire result of `method`, which `send` makes the SDK's client send."""
        was_open = self._link
        link = self._live_link(ctx, source)
        from skiff.domain.sources.mcp.failures import explain
        from skiff.domain.sources.mcp.job import Job

        job = Job(ctx, method, source.timeout or 120)
        try:
            result = link.request(job, source.label, send)
        except Exception as error:
            if job.found_session_gone():
                link.end()
                if retry and was_open is link:
                    return self.request(ctx, source, method, send, retry=False)
            raise explain(error, source, link, job) from None
        if job.unanswered and result.get("isError"):
            raise job.unanswered
        return result

    def pages(self, ctx: Context, source: Source, method: str, ask: Any = None) -> list[dict[str, Any]]:
        """Each page of a list, which `ask(client, cursor)` requests. A cursor that comes round again ends it."""
        ask = ask or (lambda client, at: getattr(client, _LISTS[method][1])(cursor=at))
        pages: list[dict[str, Any]] = []
        seen: set[str | None] = set()
        cursor = None
        while cursor not in seen:
            if len(seen) >= _MOST_PAGES:
                raise LimitError(f"{method} of {source.label} goes past the limit of {_MOST_PAGES:,} pages")
            seen.add(cursor)
            send = lambda client, _, at=cursor: ask(client, at)  # noqa: E731
            pages.append(self.request(ctx, source, method, send))
            cursor = pages[-1].get("nextCursor") if isinstance(pages[-1].get("nextCursor"), str) else None
            cursor = cursor or None
        return pages

    def capabilities(self, ctx: Context, source: Source) -> dict[str, Any]:
        return dict(self._live_link(ctx, source).about["capabilities"])

    def items(self, ctx: Context, source: Source, method: str) -> list[dict[str, Any]]:
        """A whole list of resources, templates or prompts; empty if the server offers none."""
        if method.partition("/")[0] not in self.capabilities(ctx, source):
            return []
        items = [
            item for page in self.pages(ctx, source, method) for item in content.objects(page.get(_LISTS[method][0]))
        ]
        return list({jsonio.dumps(item): item for item in items}.values())

    def fetch(self, ctx: Context, source: Source, state: dict[str, Any], *, held: bool) -> Catalog:
        self.known = self.known or state
        link = self._live_link(ctx, source)
        self.catalog_changed = False
        try:
            pages = self.pages(ctx, source, "tools/list")
            if self.catalog_changed:  # some servers add tools right after the handshake
                self.catalog_changed = False
                pages = self.pages(ctx, source, "tools/list")
        except SkiffError as error:
            if error.kind != "source" or "tools" in link.about["capabilities"]:
                raise
            pages = []
        operations: dict[str, Operation] = {}
        skipped = []
        for tool in (tool for page in pages for tool in content.objects(page.get("tools"))):
            try:
                operation = _operation(tool, headers_matter=link.modern and not link.child)
                operations.setdefault(operation.name, operation)
            except ValueError as reason:
                skipped.append(f"skipped the tool {str(tool.get('name'))[:80]}: {reason}")
        for line in skipped if ctx.verbose else skipped[:3]:
            ctx.note(line)
        limits_ms = [
            page["ttlMs"] for page in pages if isinstance(page.get("ttlMs"), int | float) and page["ttlMs"] > 0
        ]
        return Catalog(
            list(operations.values()),
            state=self.known,
            description=link.about["description"],
            ttl=min(limits_ms) / 1000 if limits_ms else None,
            private=link.child is None and any(page.get("cacheScope") == "private" for page in pages),
        )

    def preview(self, ctx: Context, source: Source, call: Call) -> Reply:
        return Reply({"method": "tools/call", "params": {"name": call.operation.name, "arguments": call.arguments}})

    def call(self, ctx: Context, source: Source, call: Call) -> Reply:
        operation = call.operation
        self.known = self.known or call.state

        async def send(client: Any, job: Job) -> None:
            if operation.invoke["headers"]:
                # The SDK learns which arguments also travel as headers from a listing; give it one from the index.
                tools = [{"name": operation.name, "inputSchema": operation.schema | {"type": "object"}}]
                job.listing = {
                    "tools": tools,
                    "nextCursor": "more",
                    "resultType": "complete",
                    "ttlMs": 0,
                    "cacheScope": "private",
                }
                await client.list_tools()
            await client.call_tool(operation.name, call.arguments, progress_callback=job.progress)

        return content.tool_reply(ctx, self.request(ctx, source, "tools/call", send), as_data=wants_data(call.options))

    def close(self) -> None:
        self._closed = True
        if link := self._link:
            link.end(ConnectError("the connection was closed during the command", "a call may or may not have run"))
            link.close()
