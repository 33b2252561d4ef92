"""Swagger 2.0's parts in the shape that OpenAPI 3 gives them."""

from __future__ import annotations

from skiff.base.http.headers import essence
from skiff.base.json_types import Json, JsonObject
from skiff.sources.openapi.media import FORM, JSON, MULTIPART
from skiff.sources.openapi.spec_files import mapping, sequence, text

_DELIMITED = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}


def _inherited(root: JsonObject, operation: JsonObject, key: str) -> list[str]:
    return [value for value in map(text, sequence(operation.get(key, root.get(key)))) if value]


def servers(root: JsonObject, operation: JsonObject) -> list[JsonObject]:
    """Without a scheme or a host, the URL is relative to the spec's own."""
    host, path = text(root.get("host")).rpartition("://")[2].rstrip("/"), "/" + text(root.get("basePath")).lstrip("/")
    schemes = [scheme.lower() for scheme in _inherited(root, operation, "schemes")]
    scheme = next((f"{scheme}:" for scheme in ("https", "http") if scheme in schemes), "")
    return [{"url": f"{scheme}//{host}{path}" if host else path}]


def produces(root: JsonObject, operation: JsonObject) -> list[str]:
    return _inherited(root, operation, "produces")


def _style(raw: JsonObject) -> JsonObject:
    written = text(raw.get("collectionFormat"))
    plain = "simple" if raw["in"] in ("path", "header") else "form"
    return {"style": _DELIMITED.get(written, plain), "explode": written == "multi"}


def _schema(raw: JsonObject) -> Json:
    return raw if "type" in raw or "schema" not in raw else raw["schema"]


def parameter(raw: JsonObject) -> JsonObject:
    """One that is not in the body, with the schema that it spells out beside its name."""
    return raw | {"schema": _schema(raw)} | _style(raw)


def request_body(root: JsonObject, operation: JsonObject, parameters: list[JsonObject]) -> JsonObject:
    consumes = _inherited(root, operation, "consumes")
    for raw in parameters:
        if raw["in"] == "body":
            # A form is never described by a body parameter, unless nothing else is on offer.
            media = [each for each in consumes if essence(each) not in (FORM, MULTIPART)] or consumes or [JSON]
            return raw | {"content": {each: {"schema": raw.get("schema")} for each in media}}
    form = {raw["name"]: raw for raw in parameters if raw["in"] == "formdata"}
    if not form:
        return {}
    required = [name for name, raw in form.items() if raw.get("required") is True]
    has_file = any("file" in (raw.get("type"), mapping(raw.get("items")).get("type")) for raw in form.values())
    offered = set(map(essence, consumes))
    content = {
        "schema": {"type": "object", "properties": {n: _schema(raw) for n, raw in form.items()}, "required": required},
        "encoding": {
            name: _style(raw)
            for name, raw in form.items()
            if raw.get("type") == "array" and mapping(raw.get("items")).get("type") != "file"
        },
    }
    is_multipart = has_file or (MULTIPART in offered and FORM not in offered)
    return {"required": bool(required), "content": {MULTIPART if is_multipart else FORM: content}}
