"""A GraphQL endpoint."""

from __future__ import annotations

from skiff.base import files, jsonio, limits
from skiff.base.errors import AuthError, LimitError, SourceError, ToolError
from skiff.base.http.request import Request
from skiff.base.text import encode, one_line
from skiff.output import wholeness
from skiff.output.reply import Reply, Text
from skiff.output.spans import whole
from skiff.sources.api import media, replies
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
        arguments = call.arguments
        if call.paging:
            from skiff.sources.graphql.field_pages import FieldPages

            document, arguments = FieldPages(call).first_query(call.paging)
        else:
            document = plan(call.operation, arguments, call.fields, False).document
        request = _request(source, document, arguments, resendable=call.operation.read_only)
        return self.show(ctx, source, request, source.target)

    def call(self, ctx: Context, source: Source, call: Call) -> Reply:
        from skiff.sources.graphql.field_pages import FieldPages

        pages, resendable = FieldPages(call), call.operation.read_only
        first = _request(source, pages.plan.document, call.arguments, resendable=resendable)
        granted = self.authorise(ctx, source, first, source.target)

        def ask(document: str, variables: JsonObject) -> tuple[Reply, Span | None]:
            request = _request(source, document, variables, resendable=resendable)
            return _result(source, self.exchange(ctx, source, request, granted, _read_result), call)

        return pages.all(ctx, call.paging, ask) if call.paging else pages.first(ctx, ask)
