"""A GraphQL endpoint."""

from __future__ import annotations

import re

from skiff.base import files, jsonio, limits
from skiff.base.errors import AuthError, LimitError, SourceError, ToolError
from skiff.base.http.request import Request
from skiff.base.text import encode, one_line
from skiff.output import wholeness
from skiff.output.reply import Reply, Text
from skiff.output.spans import whole
from skiff.sources.api import media, pages, replies
from skiff.sources.api.api_connection import ApiConnection
from skiff.sources.api.receiving import check_whole
from skiff.sources.graphql.planning import plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.base.http.wire import Response
    from skiff.base.json_types import Json, JsonObject
    from skiff.operations.operation import Catalog
    from skiff.output.spans import Span
    from skiff.sources.connection import Call
    from skiff.sources.graphql.query_text import Plan
    from skiff.sources.graphql.records import Invocation
    from skiff.sources.source import Source

_HEADERS = {"Content-Type": "application/json", "Accept": "application/graphql-response+json, application/json"}
_USE_A_FILE = "if introspection is switched off, give the schema with --schema FILE"
_MOST_ERRORS = 100


def _request(source: Source, document: str, variables: JsonObject, *, resendable: bool) -> Request:
    body = encode(jsonio.dumps({"query": document, "variables": variables}))
    return Request("POST", source.target, _HEADERS, body, resendable=resendable)


def _error_text(error: Json) -> str:
    if not isinstance(error, dict) or not isinstance(error.get("message"), str):
        return jsonio.dumps(error)
    path = ".".join(map(str, error["path"])) if isinstance(error.get("path"), list) else ""
    extensions = error["extensions"] if isinstance(error.get("extensions"), dict) else {}
    details = [str(detail) for detail in (extensions.get("code") or error.get("type"), path and f"at {path}") if detail]
    return str(error["message"]) + (f" ({' '.join(details)})" if details else "")


def _errors_text(errors: Json) -> str:
    errors = errors if isinstance(errors, list) else [errors]
    more = [f"and {len(errors) - _MOST_ERRORS} more"] if len(errors) > _MOST_ERRORS else []
    return "; ".join([*map(_error_text, errors[:_MOST_ERRORS]), *more])


def _not_graphql(response: Response) -> SourceError:
    kind = media.media_type(response) or "no content type"
    message = f"{response.request.url} gave HTTP {response.status} and {one_line(kind, 60)}, but no GraphQL result"
    return SourceError(message, "check the endpoint's address")


def _read_result(response: Response) -> None:
    check_whole(response, response.read())


def _result(source: Source, response: Response, call: Call) -> tuple[Reply, Span | None]:
    """The field's value, beside any errors; and that value as a span."""
    failed = replies.failure(source, response).error if response.status >= 300 else None
    body = media.as_utf8(response, response.body or b"")
    top = whole(body)
    members = top.members() if top else {}
    if not failed and members.keys().isdisjoint(("data", "errors")):
        if not top and wholeness.judge(body) == wholeness.DEEP:
            raise LimitError("the result is nested too deeply to read")
        raise _not_graphql(response)
    # The body is kept only if it will be printed: a large result is not worth holding twice.
    envelope = replies.envelope(response, Text(body) if call.output.wants_envelope else None)
    response.body = body = b""
    invocation: Invocation = call.operation.invoke
    value = members["data"].members().get(invocation["field"]) if "data" in members else None
    if not failed and "errors" in members and (errors := members["errors"].value()):
        failed = ToolError(_errors_text(errors))
    if value is None or (failed and value.opening == "n"):
        return Reply(None, envelope=envelope, error=failed or _not_graphql(response)), None
    text = value.value() if value.opening == '"' else None
    return Reply(Text(value.data(), declared_json=True), envelope=envelope, text=text, error=failed), value


def _next_cursor(value: Span | None, path: list[str]) -> str | None:
    """As JSON, since a cursor may be of any scalar type; empty on the last page, and None if the page does not say."""
    for key in (*path, "pageInfo"):
        value = value and value.members().get(key)
    page = value.members() if value else {}
    if "hasNextPage" not in page or page["hasNextPage"].opening not in "tf":
        return None
    if page["hasNextPage"].opening == "f":
        return ""
    return page["endCursor"].data().decode("utf-8", "replace") if "endCursor" in page else "null"


def _more(call: Call, value: bytes, *, is_followed: bool, by_size: bool = True) -> str:
    """Why the value seems to hold only a part of some list."""
    if re.search(rb'"hasNextPage"\s*:\s*true', value):  # within a string, its quotes would be escaped
        return "a connection in it has a next page"
    if is_followed:
        return ""
    from skiff.sources.api.more import suggests_more

    asked = {name: str(given) for name, given in call.arguments.items() if isinstance(given, str | int)}
    return suggests_more(value, {}, asked, by_size=by_size)


def _plan(ctx: Context, call: Call) -> Plan:
    asked = call.paging is not None
    found = plan(call.operation, call.arguments, call.fields, asked and call.operation.read_only)
    if asked and not found.cursor:
        ctx.note("--paginate has nothing to follow: it needs a query that is a connection, or one with it in --fields")
    return found


class GraphQlConnection(ApiConnection):
    def fetch(self, ctx: Context, source: Source, state: JsonObject, *, held: bool) -> Catalog:
        from skiff.sources.graphql.catalog import compile_catalog, read_schema

        if "schema" not in source.settings:
            return self._introspect(ctx, source)
        path = source.ctx.path(source.expand(source.settings.text("schema")))
        stamp = files.stamp(path)
        catalog = compile_catalog(read_schema(path))
        catalog.files = {path: stamp}
        return catalog

    def _introspect(self, ctx: Context, source: Source) -> Catalog:
        from skiff.sources.graphql.catalog import compile_catalog
        from skiff.sources.graphql.introspection import QUERY, from_introspection

        request = _request(source, QUERY, {}, resendable=True)
        granted = self.authorise(ctx, source, request, source.target)
        response = self.exchange(ctx, source, request, granted, lambda got: got.read(limits.SPEC_BYTES, "the schema"))
        if response.status >= 300 and (error := replies.failure(source, response).error):
            kind = AuthError if response.status in (401, 403) else SourceError
            raise kind(f"introspection failed: {one_line(ctx.redact(error.message), 400)}", error.hint or _USE_A_FILE)
        try:
            result = jsonio.loads(media.as_utf8(response, response.read()))
        except RecursionError:
            raise limits.too_deep("the schema") from None
        except ValueError:
            raise _not_graphql(response) from None
        data = result.get("data") if isinstance(result, dict) else None
        if not (isinstance(data, dict) and data.get("__schema")):
            if not isinstance(result, dict) or not result.get("errors"):
                raise _not_graphql(response)
            cause = one_line(ctx.redact(_errors_text(result["errors"])), 400)
            raise SourceError(f"introspection failed: {cause}", _USE_A_FILE)
        catalog = compile_catalog(from_introspection(result, "the answer"))
        catalog.private = bool(granted.credentials)  # a schema may differ by role
        return catalog

    def preview(self, ctx: Context, source: Source, call: Call) -> Reply:
        request = _request(source, _plan(ctx, call).document, call.arguments, resendable=call.operation.read_only)
        return self.show(ctx, source, request, source.target)

    def call(self, ctx: Context, source: Source, call: Call) -> Reply:
        found, resendable = _plan(ctx, call), call.operation.read_only
        first = _request(source, found.document, call.arguments, resendable=resendable)
        granted = self.authorise(ctx, source, first, source.target)

        def page(request: Request) -> tuple[Reply, str | None]:
            reply, value = _result(source, self.exchange(ctx, source, request, granted, _read_result), call)
            return reply, _next_cursor(value, found.path) if found.cursor and not reply.error else ""

        def page_after(cursor: str) -> tuple[Reply, str]:
            if cursor == "null":
                raise SourceError("the API says that there is a next page, but gives no cursor")
            variables = call.arguments | {found.cursor: jsonio.loads(cursor, exact=True)}
            reply, following = page(_request(source, found.document, variables, resendable=True))
            if following is None:
                raise SourceError("it does not say whether it is the last")
            return reply, following

        reply, cursor = page(first)
        if reply.error:
            return reply
        if call.paging is None:
            value = reply.content.data
            if len(value) <= pages.GLANCE_BYTES and (reason := _more(call, value, is_followed=False, by_size=False)):
                ctx.note(f"there seem to be more pages: {reason}")
            return reply
        is_followed = bool(found.cursor) and cursor is not None

        def doubt(last: bytes, joined: bytes) -> str:
            return _more(call, joined or last, is_followed=is_followed)

        seen = [jsonio.dumps(call.arguments[found.cursor])] if call.arguments.get(found.cursor) is not None else []
        paged = pages.paginate(
            ctx, call.paging, (reply, cursor or ""), page_after, seen=seen, doubt=doubt, path=found.path
        )
        if not cursor:  # one page keeps its envelope as it came
            paged.envelope = reply.envelope
        return paged
