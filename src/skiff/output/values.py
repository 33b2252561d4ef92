"""A reply's content as values, for the output options that need them."""

from __future__ import annotations

import json
import math
import os
from binascii import b2a_base64
from collections.abc import Iterable

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.json_types import Json, JsonObject
from skiff.base.text import encode
from skiff.output import streaming, wholeness
from skiff.output.compact import compact_json
from skiff.output.private_files import UnsavedError
from skiff.output.reply import Blob, Reply, Stream, Text, UnfitError
from skiff.output.spans import whole
from skiff.output.spool import save_binary


def binary(ctx: Context, chunks: Iterable[bytes], media_type: str) -> JsonObject:
    """Where the content has been saved; failing that, the content itself."""
    try:
        return save_binary(ctx, chunks, media_type)
    except UnsavedError as error:
        ctx.note(f"{error.message}, so it is printed in base64")
        data = b"".join(error.chunks)
    return {"base64": b2a_base64(data, newline=False).decode(), "mimeType": media_type, "bytes": len(data)}


def download(ctx: Context, reply: Reply, stream: Stream, *, renews: bool) -> None:
    """Save the reply's stream, and put the file's facts in its place."""
    reply.content = binary(ctx, streaming.download(ctx, stream, renews=renews), stream.media_type)
    reply.text, reply.was_downloaded = binary_text(reply.content), True
    if reply.envelope:
        reply.envelope = {key: reply.content if inner is stream else inner for key, inner in reply.envelope.items()}


def binary_text(facts: JsonObject) -> str:
    """What stands for binary content in text output."""
    return str(facts.get("path") or f"data:{facts['mimeType']};base64,{facts['base64']}")


def as_string(text: Text) -> str:
    """A text that did not parse. JSON that is only too deep for the parser must not pass for a string."""
    if text.is_container() and wholeness.judge(text.utf8()) == wholeness.DEEP:
        raise RecursionError
    return text.string()


def plain(ctx: Context, value: Json, *, parse: bool = True) -> Json:
    """Texts parsed where they can be, binary content saved to files, and null for what JSON has no number for."""
    if isinstance(value, Text) and parse:
        try:
            return jsonio.loads(value.string(), exact=True)
        except ValueError:
            if value.is_container() and whole(value.utf8()):
                raise UnfitError("its result has a number too large to work with") from None
            return value.string()
    if isinstance(value, Blob):
        return value.facts | binary(ctx, [value.data], value.media_type)
    if isinstance(value, dict):
        return {key: plain(ctx, inner, parse=parse) for key, inner in value.items()}
    if isinstance(value, list):
        return [plain(ctx, inner, parse=parse) for inner in value]
    return None if type(value) is float and not math.isfinite(value) else value


def dumps(ctx: Context, value: Json, pretty: bool) -> list[bytes]:
    """The encoder cannot write a JSON text as given, so a mark holds the place of each."""
    mark = os.urandom(8).hex()
    held: list[list[bytes]] = []

    def place(item: Text) -> str:
        if (pieces := compact_json(item.utf8())) is None:
            return as_string(item)
        held.append(pieces)
        return mark

    layout: JsonObject = {"indent": 2} if pretty else {"separators": (",", ":")}
    value = jsonio.marked(plain(ctx, value, parse=pretty))
    text = jsonio.unmarked(json.dumps(value, ensure_ascii=False, default=place, **layout))
    chunks = []
    for between, pieces in zip(text.split(f'"{mark}"'), [*held, []], strict=True):
        chunks += [encode(between), *pieces]
    return list(filter(None, chunks))


def lines(ctx: Context, parts: list[str | Blob]) -> str:
    return "\n".join(binary_text(plain(ctx, part)) if isinstance(part, Blob) else part for part in parts)
