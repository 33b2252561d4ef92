"""`skiff mcp @NAME`: one source's operations as tools of their own, in a form that hosts accept."""

from __future__ import annotations

import re
from collections.abc import Iterable

from skiff.base.context import Context
from skiff.base.json_types import JsonObject
from skiff.base.text import digest
from skiff.operations.needs import BODY_NEEDS, body_needs, with_default
from skiff.operations.operation import Operation
from skiff.operations.schemas import fields, self_contained
from skiff.sources.catalog_access import CatalogAccess
from skiff.sources.source import saved_source

_TOOL_NAME = re.compile(r"[^A-Za-z0-9_-]+"), 48  # hosts allow 64 with their own prefix
_PROPERTY_NAME = re.compile(r"[^A-Za-z0-9_.-]+"), 64
_COMPOSITION = ("oneOf", "anyOf", "allOf", "$ref", "not", "enum")


def _safe_names(names: Iterable[str], rule: tuple[re.Pattern[str], int]) -> dict[str, str]:
    """Each safe name with the name that it stands for. A name that is safe already stays."""
    unsafe, length = rule
    plain = {name: unsafe.sub("_", name).strip("_") if unsafe.search(name) else name for name in names}
    taken = {name for name, safe in plain.items() if name == safe}
    chosen = {}
    for name, safe in plain.items():
        if not 0 < len(safe) <= length or (safe != name and safe in taken):
            safe = f"{safe[: length - 7]}_{digest(name)[:6]}"
        taken.add(safe)
        chosen[safe] = name
    return chosen


def _property(operation: Operation, name: str, schema: object) -> JsonObject:
    if name in operation.filled:
        return with_default(schema, operation.filled[name])
    plain = schema if isinstance(schema, dict) else {}
    if name in body_needs(operation):  # in words, since a host would refuse a call without the body
        return plain | {"description": f"Required in the body. {plain.get('description', '')}".strip()}
    return plain


class DirectTool:
    def __init__(self, name: str, operation: Operation) -> None:
        self.operation_name = operation.name
        properties, required = fields(operation, operation.schema)
        required -= operation.filled.keys()
        self._parameters = _safe_names(properties, _PROPERTY_NAME)
        schema = {key: value for key, value in operation.schema.items() if key not in (*_COMPOSITION, BODY_NEEDS)} | {
            "type": "object",
            "properties": {
                safe: _property(operation, real, properties[real]) for safe, real in self._parameters.items()
            },
            "required": [safe for safe, real in self._parameters.items() if real in required],
        }
        self.definition = {
            "name": name,
            "description": operation.description,
            "inputSchema": self_contained(operation, schema),
            "annotations": operation.facts.get("annotations", {}) | {"readOnlyHint": operation.read_only},
        }

    def arguments(self, given: JsonObject) -> JsonObject:
        return {self._parameters.get(name, name): value for name, value in given.items()}


def direct_tools(ctx: Context, source: str, names: list[str]) -> dict[str, DirectTool]:
    """The tools for these operations, which are in the index."""
    operations = {op.name: op for op in CatalogAccess(ctx, saved_source(ctx, source, offline=True)).operations(names)}
    return {safe: DirectTool(safe, operations[real]) for safe, real in _safe_names(operations, _TOOL_NAME).items()}
