"""From an HTTP response to a Reply."""

from __future__ import annotations

from skiff.base.errors import ConnectError, TimedOutError, ToolError
from skiff.base.limits import MEGABYTE
from skiff.base.text import one_line
from skiff.domain.output.reply import Blob, Reply, Stream, Text
from skiff.domain.sources.source import uses_oauth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.http import Response
    from skiff.domain.sources.source import Source

_LINE_STREAMS = ("event-stream", "ndjson", "jsonl", "jsonlines", "json-seq", "stream+json")
_TEXT_ENDINGS = ("json", "xml", "yaml", "toml", "javascript", "graphql", "sql", "www-form-urlencoded")
_LARGEST_BLOB = 8 * MEGABYTE
_ERROR_BYTES = MEGABYTE


def media_type(response: Response) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


def _charset(response: Response) -> str:
    parameters = response.headers.get("content-type", "").lower().split(";")[1:]
    pairs = (parameter.partition("=") for parameter in parameters)
    return next((value.strip(" \t\"'") for name, _, value in pairs if name.strip() == "charset"), "")


def _is_binary(response: Response) -> bool:
    kind = media_type(response)
    if not kind or kind.startswith("text/") or kind.endswith(_TEXT_ENDINGS + _LINE_STREAMS):
        return False
    # Some frameworks put a charset on everything, so it only speaks for the types that vendors make up.
    return not (kind.startswith("application/vnd.") and _charset(response) not in ("", "binary"))


def is_streamed(response: Response) -> bool:
    if response.length == 0:
        return False
    if _is_binary(response):
        return response.length is None or response.length > _LARGEST_BLOB or "content-encoding" in response.headers
    return media_type(response).endswith(_LINE_STREAMS)


def receive(response: Response) -> None:
    """Read the body now, unless it is one to pass on as it arrives."""
    if not is_streamed(response):
        response.read()


def as_utf8(response: Response, data: bytes) -> bytes:
    if (charset := _charset(response)) not in ("", "utf-8", "utf8", "us-ascii"):
        try:
            return data.decode(charset, "replace").encode("utf-8", "replace")
        except (LookupError, ValueError):
            pass
    return data


def _content(response: Response, data: bytes, raw: bool = False) -> Text | Blob | None:
    kind = media_type(response)
    if not data:
        return None
    if _is_binary(response) or (not kind and b"\0" in data):
        return Blob(data, kind or "application/octet-stream")
    return Text(data if raw else as_utf8(response, data), declared_json=kind.endswith("json"))


def envelope(response: Response, body: Any) -> dict[str, Any]:
    return {"status": response.status, "headers": response.headers, "body": body}


def _hint(source: Source, response: Response) -> str:
    if after := response.headers.get("retry-after"):
        after = one_line(after, 40)
        return f"the API asks you to wait {f'{after} s' if after.isdigit() else f'until {after}'}"
    if response.status < 400 and "location" in response.headers:
        doubt = "" if response.request.resendable else "a write is not sent again, and this one may have run; "
        return f"{doubt}the API points to {one_line(response.headers['location'], 300)}"
    if response.status not in (401, 403):
        return ""
    header = "--auth-header 'Authorization:Bearer env:TOKEN'"
    if uses_oauth(source.settings):
        return "check --oauth-scope" + (source.name and f", or log in again: skiff auth login @{source.name}")
    if "auth-header" in source.settings or source.credentials().get("key"):
        return "check that the credentials are valid and allow this"
    return (
        f"store a key with `skiff auth set-key @{source.name}`, or give {header}" if source.name else f"give {header}"
    )


def failure(source: Source, response: Response) -> Reply:
    """An answer that is not a success, as an error that quotes its body."""
    if response.body is None:
        try:
            response.body = response.start(_ERROR_BYTES)
        except (ConnectError, TimedOutError):  # the status is the news
            response.body = b""
    content = _content(response, response.body)
    message = f"HTTP {response.status} {one_line(response.reason, 60)}".rstrip()
    if isinstance(content, Text):
        from skiff.domain.output.compact import compact_json

        data = as_utf8(response, response.body[:_ERROR_BYTES])
        message += ": " + b"".join(compact_json(data) or [data]).decode("utf-8", "replace").strip()
    return Reply(None, envelope=envelope(response, content), error=ToolError(message, _hint(source, response)))


def reply(source: Source, response: Response, *, raw: bool = False) -> Reply:
    """`raw` leaves text in the charset that it came in."""
    if response.status >= 300 and response.status != 304:
        return failure(source, response)
    content: Any
    if is_streamed(response):
        content = Stream(response.chunks(), media_type(response), binary=_is_binary(response))
    else:
        content = _content(response, response.read(), raw)
    return Reply(content, envelope=envelope(response, content), text="" if content is None else None)
