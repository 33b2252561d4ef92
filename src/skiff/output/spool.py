"""Results kept in private files of the cache, and the pointers that stand for them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import BinaryIO

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.errors import NotFoundError, UsageError
from skiff.base.http.headers import essence
from skiff.base.json_types import Json, JsonObject
from skiff.base.limits import MEGABYTE
from skiff.base.text import count, encode, one_line, printable
from skiff.output.options import PART_BYTES
from skiff.output.private_files import is_spool, save

_SHAPE_LENGTH = 500
_PREVIEW_LENGTH = 200
_SAMPLE_BYTES = MEGABYTE
_WORDS = {bool: "bool", int: "int", float: "num", str: "str"}


def save_binary(ctx: Context, chunks: Iterable[bytes], media_type: str) -> JsonObject:
    import mimetypes

    media_type = essence(media_type)
    path = save(ctx, chunks, mimetypes.guess_extension(media_type) or ".bin")
    ctx.caller.attach(path, media_type)
    return {"path": path, "mimeType": media_type, "bytes": os.path.getsize(path)}


def spooled_path(ctx: Context, name: str) -> str | None:
    """The file that `name` is the path of, if it is one of the spool's."""
    directory, _, filename = name.rpartition("/")
    return name if is_spool(ctx, directory) and filename[:1].isalnum() else None


def part_of(file: BinaryIO, part: int) -> tuple[str, int]:
    """One part of a text, cut between characters, and how many parts there are."""
    parts = max(1, -(-file.seek(0, os.SEEK_END) // PART_BYTES))
    if part > parts:
        raise UsageError(f"the result has {count(parts, 'part')}")
    file.seek((part - 1) * PART_BYTES)
    data = file.read(PART_BYTES + 3)

    def boundary(at: int) -> int:
        return boundary(at + 1) if b"\x80" <= data[at : at + 1] < b"\xc0" else at

    return data[boundary(0) : boundary(PART_BYTES)].decode("utf-8", "replace"), parts


def read_part(path: str, part: int) -> tuple[str, int]:
    try:
        with open(path, "rb") as file:
            return part_of(file, part)
    except FileNotFoundError:
        raise NotFoundError(f"{path} is no longer in the spool", "make the call again") from None


def _shape(value: Json, depth: int) -> str:
    if isinstance(value, list):
        return f"{_shape(value[0], depth)}[{len(value)}]" if value else "[]"
    if not isinstance(value, dict):
        return "null" if value is None else _WORDS.get(type(value), "num")
    if depth == 0:
        return "{…}"
    shown = list(value.items())[:60]
    parts = [f"{key}: {_shape(inner, depth - 1)}" if isinstance(inner, dict | list) else key for key, inner in shown]
    if len(value) > len(shown):
        parts.append(f"+{len(value) - len(shown)}")
    return "{" + ", ".join(parts) + "}"


def shape(value: Json) -> str:
    """Keys, nesting and list lengths, in the notation of signatures."""
    shapes = [_shape(value, depth) for depth in (4, 3, 2, 1)]
    return next((each for each in shapes if len(each) <= _SHAPE_LENGTH), one_line(shapes[-1], _SHAPE_LENGTH))


def _file_shape(path: str, size: int) -> str:
    import json

    with open(path, "rb") as file:
        if size <= _SAMPLE_BYTES:
            return shape(json.loads(file.read().decode("utf-8", "replace")))
        # A huge result is never held whole: Latin-1 takes a byte a character, and one object stands for all alike.
        seen: dict[tuple[str, ...], JsonObject] = {}
        value = json.loads(file.read().decode("latin-1"), object_hook=lambda item: seen.setdefault(tuple(item), item))
    return shape(value).replace("…", "...").encode("latin-1", "replace").decode("utf-8", "replace")


def pointer(ctx: Context, chunks: list[bytes], *, is_json: bool) -> bytes:
    """Save a whole result, and say where it is and what it looks like. Empties `chunks`, to save memory."""
    size, lines = sum(map(len, chunks)), sum(chunk.count(b"\n") for chunk in chunks)
    preview = one_line(chunks[0][: 4 * _PREVIEW_LENGTH].decode("utf-8", "ignore"), _PREVIEW_LENGTH)
    path = save(ctx, chunks, ".json" if is_json else ".txt")
    chunks.clear()
    try:
        outline = printable(_file_shape(path, size)) if is_json else f"text, {lines} lines"
    except (RecursionError, ValueError):  # too deep, or a number too long; the file is whole all the same
        outline = "JSON"
    return encode(
        jsonio.dumps({"spooled": True, "path": path, "bytes": size, "shape": outline, "preview": preview}) + "\n"
    )
