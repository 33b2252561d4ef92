"""An MCP server as a source."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

from skiff.base import jsonio, limits
from skiff.base.deadline import PULSE_SECONDS
from skiff.base.errors import ConnectError, LimitError, SkiffError, SourceError, TimedOutError, ToolError
from skiff.base.text import digest
from skiff.operations.operation import Catalog, Operation
from skiff.output.rendering import wants_data
from skiff.output.reply import Reply
from skiff.sources.connection import Connection
from skiff.sources.mcp import content

if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.sources.connection import Call
    from skiff.sources.mcp.pending import Job
    from skiff.sources.mcp.sdk_client import Link, Request
    from skiff.sources.source import Source

_MOST_PAGES = 10_000
_STUCK_SECONDS = 10
# The result's key and the client's method for each list.
_LISTS = {
    "tools/list": ("tools", "list_tools"),
    "resources/list": ("resources", "list_resources"),
    "resources/templates/list": ("resourceTemplates", "list_resource_templates"),
    "prompts/list": ("prompts", "list_prompts"),
}


def _operation(tool: dict[str, Any], *, headers_matter: bool) -> Operation:
    """Raises ValueError, with the reason, for a tool that cannot be used."""
    if jsonio.Exact.in_use:  # the index holds plain numbers
        tool = jsonio.loads(jsonio.dumps(tool))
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
        facts=facts,  # type: ignore[arg-type]
        invoke={"headers": has_headers},
    )


def _restart_hint(ctx: Context) -> str:
    return f"restart it with: skiff --session-stop {ctx.session['name']}" if ctx.session else "restart skiff mcp"


class McpConnection(Connection):
    def __init__(self) -> None:
        self._link: Link | None = None
        self._opening = threading.Lock()
        self._closed = False
        self.known: dict[str, Any] = {}  # the transport and the era that last worked

    @property
    def runs_server(self) -> bool:
        return bool(self._link and self._link.child and self._link.is_open)

    def _tools_changed(self) -> None:
        self.catalog_changed = True

    def _live_link(self, ctx: Context, source: Source) -> Link:
        while not self._opening.acquire(timeout=min(PULSE_SECONDS, ctx.deadline.left)):
            ctx.caller.check_present()
            if not ctx.deadline.left:
                raise ctx.deadline.missed(f"{source.label} did not answer the handshake")
        try:
            if (link := self._link) and not (link.is_open and not (link.child and link.child.exited.is_set())):
                ending = link.child.ending() if link.child else "lost its connection"
                ctx.note(f"{source.label} {ending}, and its state is lost; connecting again")
                link.close()
                self._link = None
            if self._link is None and not self._closed:
                from skiff.sources.mcp.negotiation import open_link

                self._link, self.known = open_link(ctx, source, self.known, self._tools_changed)
            if self._link is None or self._closed:
                self.close()
                raise ConnectError(f"the session of {source.label} is ending; nothing was sent", "try again")
            return self._link
        finally:
            self._opening.release()

    def _answers(self, ctx: Context, source: Source, link: Link, patience: float = float("inf")) -> bool:
        """Try a request that changes nothing. False if it is turned away too; raises TimedOutError."""
        from skiff.sources.mcp.failures import suggests_stale_link
        from skiff.sources.mcp.pending import Job

        job = Job(ctx, "tools/list")
        try:
            link.request(job, source.label, lambda client, _: client.list_tools(), patience)
        except SkiffError:
            raise
        except Exception as error:
            return not suggests_stale_link(error, job)
        return True

    def _is_stale(self, ctx: Context, source: Source, link: Link, job: Job, error: Exception) -> bool:
        """Whether the request was refused unread. A tool's own failure can look the same, so another is tried."""
        from skiff.sources.mcp.failures import suggests_stale_link

        if not suggests_stale_link(error, job):
            return False
        if job.method != "tools/call" and "tools" not in link.about["capabilities"]:
            return job.lost_its_session()
        return job.method == "tools/list" or not self._answers(ctx, source, link)

    def _ready_link(self, ctx: Context, source: Source) -> Link:
        link = self._live_link(ctx, source)
        if link.owes_answer and link.child:  # a request that queues behind a stuck one would run at an unknown time
            try:
                self._answers(ctx, source, link, _STUCK_SECONDS)
            except TimedOutError:
                message = f"{source.label} is still busy with a call that was given up; nothing was sent"
                raise TimedOutError(message, f"wait for it, or {_restart_hint(ctx)}") from None
        if not ctx.deadline.left:
            raise ctx.deadline.missed(f"nothing was sent, as {source.label} was not ready")
        return link

    def request(
        self, ctx: Context, source: Source, method: str, send: Request, *, writes: bool = False, retry: bool = True
    ) -> dict[str, Any]:
        """The wire result of `method`, which `send` makes the SDK's client send."""
        link = self._ready_link(ctx, source)
        from skiff.sources.mcp import failures
        from skiff.sources.mcp.pending import Job

        job = Job(ctx, method)
        ctx.has_sent = writes
        try:
            result = link.request(job, source.label, send)
        except Exception as raised:
            if retry and self._is_stale(ctx, source, link, job, raised):
                link.end()
                self.known, ctx.has_sent = self.known | {"era": ""}, False
                return self.request(ctx, source, method, send, writes=writes, retry=False)
            error = failures.explain(raised, source, link, job)
            ctx.has_sent = writes and failures.may_have_run(error, raised, job)
            if isinstance(error, TimedOutError) and link.child and ctx.session:
                error.hint += f"; if the server stays stuck, {_restart_hint(ctx)}"
            raise error from None
        if job.unanswered and result.get("isError"):
            raise job.unanswered
        if (kind := result.get("resultType") or "complete") != "complete":
            raise SourceError(f"{source.label} gave a result of the type {jsonio.dumps(kind)[:60]}, which is unknown")
        return result

    def pages(self, ctx: Context, source: Source, method: str, ask: Any = None) -> list[dict[str, Any]]:
        """Each page of a list, which `ask(client, cursor)` requests. A page that comes round again ends it."""
        ask = ask or (lambda client, at: getattr(client, _LISTS[method][1])(cursor=at))
        pages: dict[str, dict[str, Any]] = {}
        cursor = None
        while len(pages) < _MOST_PAGES:
            send = lambda client, _, at=cursor: ask(client, at)  # noqa: E731
            try:
                page = self.request(ctx, source, method, send)
            except ToolError:
                if cursor != "":
                    raise
                return list(pages.values())  # an empty cursor is a cursor, but some servers mean the end by it
            cursor = page.get("nextCursor")
            if cursor is not None and not isinstance(cursor, str):
                raise SourceError(f"{source.label} broke the protocol: the cursor of {method} is not a string")
            is_last = cursor is None
            if pages.setdefault("" if is_last else digest(page), page) is not page or is_last:
                return list(pages.values())
            ctx.deadline.renew()
        raise LimitError(f"{method} of {source.label} goes past the limit of {_MOST_PAGES:,} pages")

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
            if "does not offer" not in error.message or "tools" in link.about["capabilities"]:
                raise
            pages = []
        if not all(isinstance(page.get("tools") or [], list) for page in pages):
            raise SourceError(f"{source.label} broke the protocol: its tools are not a list")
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
            description=ctx.redact(link.about["description"], urls=False),
            ttl=min(limits_ms) / 1000 if limits_ms else None,
            private=link.child is not None or any(page.get("cacheScope") != "public" for page in pages),
        )

    def preview(self, ctx: Context, source: Source, call: Call) -> Reply:
        return Reply({"method": "tools/call", "params": {"name": call.operation.name, "arguments": call.arguments}})

    def call(self, ctx: Context, source: Source, call: Call) -> Reply:
        operation = call.operation
        self.known = self.known or call.state

        async def send(client: Any, job: Job) -> None:
            if operation.invoke == {"headers": True}:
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
            await client.call_tool(operation.name, jsonio.marked(call.arguments), progress_callback=job.progress)

        result = self.request(ctx, source, "tools/call", send, writes=not operation.read_only)
        return content.tool_reply(ctx, result, as_data=wants_data(call.options))

    def close(self) -> None:
        self._closed = True
        if link := self._link:
            link.end(ConnectError("the connection was closed during the command"))
            link.close()
