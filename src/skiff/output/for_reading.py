"""What `read` and `call` print: a small result whole, and of a large one a view that says how to get the rest."""

from http import HTTPStatus
from io import BytesIO

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.json_types import Json
from skiff.base.text import count, encode
from skiff.output import kept, spool
from skiff.output.formatting import formatted
from skiff.output.options import PART_BYTES, OutputOptions
from skiff.output.reply import Batch, Blob, Reply, Text
from skiff.output.unwrapping import unwrapped
from skiff.output.view.viewing import text_without_base64, view, without_base64

_WHOLE_BYTES = 2048


def _nothing(reply: Reply) -> str:
    """What to say of a result that has no content; empty if it has some."""
    if isinstance(reply, Batch):
        if not reply.content:
            return "no items, so nothing was sent"
        is_empty = all(outcome.get("result") is None and outcome["ok"] for outcome in reply.content)
        return f"{count(len(reply.content), 'call')} succeeded, with no content" if is_empty else ""
    status = (reply.envelope or {}).get("status")
    if reply.content is None and isinstance(status, int):
        return f"{status} {next((known.phrase for known in HTTPStatus if known == status), '')}".rstrip()
    is_empty = reply.text == [] or (isinstance(reply.content, Text) and not reply.content.data)
    return "no content" if is_empty else ""


def _parsed(data: bytes, is_json: bool) -> Json:
    """The object or list that the bytes hold; None for text."""
    if not (is_json or Text(data).is_container()):
        return None
    try:
        value = jsonio.loads(data, exact=True)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict | list) else None


def _cut(data: bytes, value: Json, limit: int) -> tuple[str, str]:
    """What is shown, and what that leaves out, if anything."""
    if value is None:
        text, parts = spool.part_of(BytesIO(data), 1)
        shown = text_without_base64(text)
        more = f"part 1 of {parts}; for the next, add --part 2 to" if parts > 1 else ""
        return shown, more or ("base64 is left out; --raw gives it with" if shown != text else "")
    if len(data) > 8 * limit or len(encode(whole := jsonio.dumps(bare := without_base64(value)))) > limit:
        found = view(value)
        return found.text, f"{found.summary}; more:"
    return whole, "" if bare is value else "base64 is left out; --json gives it with"


def for_reading(ctx: Context, reply: Reply, options: OutputOptions) -> list[bytes]:
    if not reply.error and (nothing := _nothing(reply)):
        return [encode(nothing)]
    chunks, is_json = formatted(ctx, reply, options, pretty=False)
    data = b"".join(chunks)
    chunks.clear()
    # On GraphQL the server has applied the selection.
    is_selection = "select" in options or "fields" in options or reply.is_selection
    value = _parsed(data, is_json)
    # Only an MCP result is values already, and only its wrapping is the protocol's rather than the data's.
    if reply.envelope and isinstance(reply.content, dict | list) and not options.narrows:
        inner = unwrapped(reply.content)
        value = value if inner is reply.content else inner
    shown, left_out = _cut(data, value, PART_BYTES if is_selection else _WHOLE_BYTES)
    parts = reply.text if isinstance(reply.text, list) else [reply.content]
    if not ctx.remote and (reply.was_downloaded or any(isinstance(part, Blob) for part in parts)):
        ctx.note("binary content is saved in the cache; call with --save FILE puts it where you want")
    if not left_out:
        if value is not None and (ctx.caller.terminal or "pretty" in options):
            shown = jsonio.dumps(value, pretty=True)
        return [encode(shown)]
    if not (words := kept.keep(ctx, reply)):
        ctx.note("the result cannot be kept, so it is printed whole")
        return [data]
    return [encode(f"{shown.rstrip(chr(10))}\n# {left_out} {words}")]
