"""The names of the fields that an operation returns: people ask for a birthday, not for "person details"."""

from __future__ import annotations

from typing import Any

from skiff.domain.sources.openapi.documents import Documents, Node, UnresolvedError, mapping, sequence, text

_MOST_NAMES = 50
_MOST_STEPS = 40
_NESTING = {"$ref", "properties", "items", "allOf"}


def _local(documents: Documents, node: Any) -> Node:
    """Words to be found by are not worth a fetch, or a warning."""
    reference = text(mapping(node).get("$ref"))
    try:
        return mapping(documents.target(reference) if reference.startswith("#") else node)
    except UnresolvedError:
        return {}


def returned_fields(documents: Documents, operation: Node) -> str:
    responses = mapping(operation.get("responses"))
    success = _local(documents, responses.get("200") or responses.get("201"))
    bodies = [success, *mapping(success.get("content")).values()]
    pending = [(mapping(body).get("schema"), 0) for body in bodies[:2]]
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
