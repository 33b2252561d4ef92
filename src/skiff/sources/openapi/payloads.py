"""A call's body, as bytes."""

from __future__ import annotations

import os

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.base.text import encode, one_line
from skiff.operations.checking import check
from skiff.operations.operation import Operation
from skiff.sources.openapi import media, styles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from skiff.base.context import Context

    Node = dict[str, Any]
    Part = tuple[str, str, str, bytes]  # name, file name, media type and content

_QUOTED = {ord('"'): "%22", ord("\r"): "%0D", ord("\n"): "%0A"}  # as browsers write a part's name
_STYLED = ("style", "explode", "allowReserved")


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _file(ctx: Context, value: str, name: str) -> tuple[str, bytes]:
    """A file's name and content. A remote caller names no local file: its value is the content."""
    if ctx.remote:
        return name, _bytes(value)
    return os.path.basename(value), ctx.caller.read_file(ctx.path(value))


def _rule(name: str, encoding: Node, value: Any) -> Node:
    if not encoding.keys().isdisjoint(_STYLED):
        style = str(encoding.get("style", "form"))
        rule = {"explode": encoding.get("explode", style == "form"), "allowReserved": encoding.get("allowReserved")}
        return rule | {"name": name, "style": style}
    is_json = isinstance(value, dict) or (isinstance(value, list) and media.is_json(str(encoding.get("contentType"))))
    return {"name": name, "style": "form", "explode": True} | ({"contentType": media.JSON} if is_json else {})


def form(values: Node, encodings: Node) -> str:
    rules = {name: _rule(name, encodings.get(name, {}), value) for name, value in values.items()}
    return "&".join(pair for name, value in values.items() for pair in styles.query(rules[name], value))


def _parts(ctx: Context, name: str, value: Any, encoding: Node, is_file: bool) -> Iterator[Part]:
    """The parts that a field is sent as."""
    offered = [each.strip() for each in str(encoding.get("contentType", "")).split(",") if "/" in each]
    if not is_file and not encoding.keys().isdisjoint(_STYLED):
        for key, text in styles.pairs(_rule(name, encoding, value), value, str):
            yield key, "", "", _bytes(text)
        return
    for item in value if isinstance(value, list) else [value]:
        if is_file:
            if item is not None:
                filename, content = _file(ctx, item, name)
                yield name, filename, media.for_file(filename, offered), content
        else:
            usual = media.JSON if isinstance(item, dict | list) else ""
            yield name, "", next((each for each in offered if "*" not in each), usual), _bytes(styles.plain(item))


def _framed(media_type: str, parts: Iterable[Part]) -> tuple[str, bytes]:
    boundary = os.urandom(16).hex()
    chunks = []
    for name, filename, kind, content in parts:
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{name.translate(_QUOTED)}"'
        head += filename and f'; filename="{filename.translate(_QUOTED)}"'
        head += kind and f"\r\nContent-Type: {one_line(kind, 200)}"
        chunks += [_bytes(head + "\r\n\r\n"), content, b"\r\n"]
    return f"{media_type}; boundary={boundary}", b"".join([*chunks, f"--{boundary}--\r\n".encode()])


def _multipart(ctx: Context, variant: Node, values: Node) -> tuple[str, bytes]:
    files = {variant["fields"][argument] for argument in variant.get("files", ())}
    parts = (
        part
        for field, value in values.items()
        for part in _parts(ctx, field, value, variant["encoding"].get(field, {}), field in files)
    )
    return _framed(media.essence(variant["media"]), parts)


def _whole_file(ctx: Context, value: str, offered: list[str], chosen: str | None) -> tuple[str, bytes]:
    """A multipart type needs parts, so the file is made one, unless the caller gives the boundary that it has."""
    filename, content = _file(ctx, value, "body")
    offered = [media.MULTIPART if media.essence(each) == "multipart/*" else each for each in offered]
    media_type = chosen or media.for_file(filename, offered)
    has_boundary = ";boundary=" in (chosen or "").lower().replace(" ", "")
    if has_boundary or not media.essence(media_type).startswith("multipart/"):
        return media_type, content
    return _framed(chosen or media.essence(media_type), [("file", filename, media.for_file(filename, []), content)])


def _carries(variant: Node, given: Node, declared: set[str]) -> bool:
    if "whole" not in variant:
        return all(name in variant["fields"] or (variant["open"] and name not in declared) for name in given)
    wanted = {"json": object, "sequence": list, "form": dict, "multipart": dict}.get(variant["kind"], str)
    return all(name == variant["whole"] and isinstance(value, wanted) for name, value in given.items())


def _fitting(plan: Node, given: Node, chosen: str | None) -> list[Node]:
    variants: list[Node] = plan["variants"]
    declared = {name for variant in variants for name in variant.get("fields") or [variant.get("whole")]}
    if chosen:
        family = media.essence(chosen).partition("/")[0]
        matches = (media.essence(chosen), f"{family}/*", "*/*", media.BYTES)
        exact = [each for each in variants if each["media"] == chosen]
        variants = exact or [each for each in variants if media.essence(each["media"]) in matches]
        if not variants:
            raise UsageError(f"the body cannot be sent as {chosen[:100]}")
    variants = [variant for variant in variants if _carries(variant, given, declared)]
    if not variants:
        problem = f"cannot be sent as {chosen}" if chosen else "belong to different forms of the body"
        raise UsageError(f"{one_line(', '.join(given), 300)} {problem}")
    complete = [each for each in variants if any(given.keys() >= set(need) for need in each["needs"])]
    if not complete:
        lacking = [[name for name in need if name not in given] for variant in variants for need in variant["needs"]]
        listed = dict.fromkeys(", ".join(names) for names in sorted(lacking, key=len))
        raise UsageError(f"missing {one_line('; or '.join(listed), 400)}")
    return complete


def _first_valid(variants: list[Node], given: Node) -> tuple[Node, Any]:
    """The first variant whose rules for the whole body are met, and that body."""
    complaints = []
    for variant in variants:
        if "fields" not in variant:
            return variant, given.get(variant["whole"])
        body = {variant["fields"].get(name, name): held for name, held in given.items()}
        try:
            check(Operation("", "", {}), variant.get("schema"), body)
            return variant, body
        except UsageError as complaint:
            complaints.append(complaint)
    raise complaints[0]


def payload(ctx: Context, plan: Node, arguments: Node) -> tuple[str, bytes] | None:
    """The media type and the bytes for the arguments that are not parameters; None if there is no body."""
    given = dict(arguments)
    chosen = given.pop(plan["choice"], None) if "choice" in plan else None
    for variant in plan["variants"]:
        if given.get(variant.get("whole"), "") is None and variant["kind"] != "json":
            del given[variant["whole"]]
    if not given and not chosen and not plan["required"]:
        return None
    variants = _fitting(plan, given, chosen)
    variant, value = _first_valid(variants, given)
    kind = variant["kind"]
    if kind == "file":
        return _whole_file(ctx, value, [each["media"] for each in variants], chosen)
    if kind == "multipart":
        return _multipart(ctx, variant, value)
    if kind == "form":
        content = form(value, variant["encoding"]).encode()
    elif kind == "sequence":
        prefix = media.SEQUENCES[media.essence(variant["media"])]
        content = encode("".join(f"{prefix}{jsonio.dumps(item)}\n" for item in value))
    else:
        content = encode(jsonio.dumps(value)) if kind == "json" else _bytes(value)
    return variant["media"], content
