"""A call's body, as bytes."""

from __future__ import annotations

import os

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.base.http.headers import essence, parameters
from skiff.base.text import encode, one_line
from skiff.operations.checking import check
from skiff.operations.operation import Operation
from skiff.sources.openapi import media, styles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from skiff.base.context import Context
    from skiff.base.json_types import Json, JsonObject
    from skiff.sources.openapi.plans import BodyPlan, Encoding, Style, Variant

_QUOTED = {ord('"'): "%22", ord("\r"): "%0D", ord("\n"): "%0A"}  # as browsers write a part's name
_STYLED = ("style", "explode", "allowReserved")


class _Part:
    def __init__(self, name: str, filename: str, media_type: str, content: bytes) -> None:
        self.name, self.filename, self.media_type, self.content = name, filename, media_type, content


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _file(ctx: Context, value: str, name: str) -> tuple[str, bytes]:
    """A file's name and content. A remote caller names no local file: its value is the content."""
    if ctx.remote:
        return name, _bytes(value)
    if ctx.is_confined:
        raise UsageError(f"{name} is a local file, which read does not send", "use skiff call")
    return os.path.basename(value), ctx.caller.read_file(ctx.path(value))


def _rule(name: str, encoding: Encoding, value: Json) -> Style:
    if not encoding.keys().isdisjoint(_STYLED):
        style = str(encoding.get("style", "form"))
        explode = bool(encoding.get("explode", style == "form"))
        return {"name": name, "style": style, "explode": explode, "allowReserved": bool(encoding.get("allowReserved"))}
    if isinstance(value, dict) or (isinstance(value, list) and media.is_json(str(encoding.get("contentType")))):
        return {"name": name, "style": "form", "explode": True, "contentType": media.JSON}
    return {"name": name, "style": "form", "explode": True}


def form(values: JsonObject, encodings: dict[str, Encoding]) -> str:
    rules = {name: _rule(name, encodings.get(name, {}), value) for name, value in values.items()}
    return "&".join(pair for name, value in values.items() for pair in styles.query(rules[name], value))


def _parts(ctx: Context, name: str, value: Json, encoding: Encoding, is_file: bool) -> Iterator[_Part]:
    """The parts that a field is sent as."""
    offered = [each.strip() for each in str(encoding.get("contentType", "")).split(",") if "/" in each]
    if not is_file and not encoding.keys().isdisjoint(_STYLED):
        for key, text in styles.pairs(_rule(name, encoding, value), value, str):
            yield _Part(key, "", "", _bytes(text))
        return
    for item in value if isinstance(value, list) else [value]:
        if is_file:
            if item is not None:
                filename, content = _file(ctx, item, name)
                yield _Part(name, filename, media.for_file(filename, offered), content)
        else:
            usual = media.JSON if isinstance(item, dict | list) else ""
            media_type = next((each for each in offered if "*" not in each), usual)
            yield _Part(name, "", media_type, _bytes(styles.plain(item)))


def _framed(media_type: str, parts: Iterable[_Part]) -> tuple[str, bytes]:
    boundary = os.urandom(16).hex()
    chunks = []
    for part in parts:
        head = f'--{boundary}\r\nContent-Disposition: form-data; name="{part.name.translate(_QUOTED)}"'
        head += f'; filename="{part.filename.translate(_QUOTED)}"' if part.filename else ""
        head += f"\r\nContent-Type: {one_line(part.media_type, 200)}" if part.media_type else ""
        chunks += [_bytes(head + "\r\n\r\n"), part.content, b"\r\n"]
    return f"{media_type}; boundary={boundary}", b"".join([*chunks, f"--{boundary}--\r\n".encode()])


def _multipart(ctx: Context, variant: Variant, values: JsonObject) -> tuple[str, bytes]:
    files = {variant["fields"][argument] for argument in variant["files"]} if "fields" in variant else set()
    parts = (
        part
        for field, value in values.items()
        for part in _parts(ctx, field, value, variant["encoding"].get(field, {}), field in files)
    )
    return _framed(essence(variant["media"]), parts)


def _whole_file(ctx: Context, value: str, offered: list[str], chosen: str | None) -> tuple[str, bytes]:
    """A multipart type needs parts, so the file is made one, unless the caller gives the boundary that it has."""
    filename, content = _file(ctx, value, "body")
    offered = [media.MULTIPART if essence(each) == "multipart/*" else each for each in offered]
    media_type = chosen or media.for_file(filename, offered)
    if "boundary" in parameters(chosen or "") or not essence(media_type).startswith("multipart/"):
        return media_type, content
    return _framed(chosen or essence(media_type), [_Part("file", filename, media.for_file(filename, []), content)])


def _carries(variant: Variant, given: JsonObject, declared: set[str]) -> bool:
    if "whole" not in variant:
        return all(name in variant["fields"] or (variant["open"] and name not in declared) for name in given)
    wanted = {"json": object, "sequence": list, "form": dict, "multipart": dict}.get(variant["kind"], str)
    return all(name == variant["whole"] and isinstance(value, wanted) for name, value in given.items())


def _fitting(plan: BodyPlan, given: JsonObject, chosen: str | None) -> list[Variant]:
    variants = plan["variants"]
    declared = {
        name for variant in variants for name in (variant["fields"] if "fields" in variant else [variant["whole"]])
    }
    if chosen:
        family = essence(chosen).partition("/")[0]
        matches = (essence(chosen), f"{family}/*", "*/*", media.BYTES)
        exact = [each for each in variants if each["media"] == chosen]
        variants = exact or [each for each in variants if essence(each["media"]) in matches]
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


def _first_valid(variants: list[Variant], given: JsonObject) -> tuple[Variant, Json]:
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


def payload(ctx: Context, plan: BodyPlan, arguments: JsonObject) -> tuple[str, bytes] | None:
    """The media type and the bytes for the arguments that are not parameters; None if there is no body."""
    given = dict(arguments)
    chosen = given.pop(plan["choice"], None) if "choice" in plan else None
    for variant in plan["variants"]:
        if "whole" in variant and given.get(variant["whole"], "") is None and variant["kind"] != "json":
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
        prefix = media.SEQUENCES[essence(variant["media"])]
        content = encode("".join(f"{prefix}{jsonio.dumps(item)}\n" for item in value))
    else:
        content = encode(jsonio.dumps(value)) if kind == "json" else _bytes(value)
    return variant["media"], content
