"""The names of the fields that an operation returns, to find it by and to write a `--select` from."""

from __future__ import annotations

from skiff.base.json_types import Json, JsonObject
from skiff.sources.openapi.spec_files import Documents, UnresolvedError, mapping, sequence, text

_MOST_NAMES = 50
_MOST_STEPS = 40
_OUTLINE_LENGTH = 280
_MOST_IN_A_WRAPPER = 8
_NESTING = {"$ref", "properties", "items", "allOf"}


def _local(documents: Documents, node: Json) -> JsonObject:
    """Words to be found by are not worth a fetch, or a warning."""
    reference = text(mapping(node).get("$ref"))
    try:
        return mapping(documents.target(reference) if reference.startswith("#") else node)
    except UnresolvedError:
        return {}


def _success_schemas(documents: Documents, operation: JsonObject) -> list[Json]:
    responses = mapping(operation.get("responses"))
    success = _local(documents, responses.get("200") or responses.get("201"))
    bodies = [success, *mapping(success.get("content")).values()]
    return [schema for body in bodies[:2] if (schema := mapping(body).get("schema"))]


def _outline(documents: Documents, node: Json, depth: int) -> str:
    parts = [_local(documents, node)]
    if depth and (items := parts[0].get("items")):
        return (inner := _outline(documents, items, depth - 1)) and f"{inner}[]"
    parts += [_local(documents, part) for part in sequence(parts[0].get("allOf"))[:_MOST_STEPS]]
    properties = {name: inner for part in parts for name, inner in mapping(part.get("properties")).items()}
    shown, room = [], _OUTLINE_LENGTH
    for name, inner in properties.items():
        # In a wrapper around a list, the list's items are what matters.
        opens = depth > 1 and len(properties) <= _MOST_IN_A_WRAPPER and "items" in _local(documents, inner)
        shown.append(f"{name}: {listed}" if opens and (listed := _outline(documents, inner, 1)) else name)
        if (room := room - len(shown[-1]) - 2) < 0:
            break
    more = [f"+{len(properties) - len(shown)}"] if len(properties) > len(shown) else []
    return "{" + ", ".join(shown + more) + "}" if shown else ""


def result_outline(documents: Documents, operation: JsonObject) -> str:
    """As in `{total, items: {id, name, +20}[]}`."""
    return "".join(_outline(documents, schema, 2) for schema in _success_schemas(documents, operation)[:1])


def returned_fields(documents: Documents, operation: JsonObject) -> str:
    """Words to be found by: people ask for a birthday, not for "person details"."""
    pending = [(schema, 0) for schema in _success_schemas(documents, operation)]
    names: list[str] = []
    for step, (node, depth) in enumerate(pending):
        if step == _MOST_STEPS or len(names) >= _MOST_NAMES:
            break
        schema = _local(documents, node)
        properties = mapping(schema.get("properties"))
        names += properties
        pending += [(inner, depth) for inner in (schema.get("items"), *sequence(schema.get("allOf"))) if inner]
        if depth == 0 and len(names) < _MOST_NAMES:
            pending += [(inner, 1) for inner in properties.values() if not _NESTING.isdisjoint(mapping(inner))]
    return " ".join(dict.fromkeys(names[:_MOST_NAMES]))
