"""Reading a schema from SDL. It is not validated: real files use directives and scalars that they never declare."""

from __future__ import annotations

from typing import Any

from graphql import GraphQLSyntaxError, parse, print_ast

from skiff.base import limits
from skiff.base.errors import UsageError
from skiff.base.text import one_line
from skiff.sources.graphql.model import Field, Schema, Type

_KINDS = {"object": "type", "input_object": "input"}
_USUAL_ROOTS = {"query": "Query", "mutation": "Mutation"}


def _many(node: Any, name: str) -> Any:
    return getattr(node, name, None) or ()


def _description(node: Any) -> str:
    return getattr(getattr(node, "description", None), "value", "")


def _reference(node: Any, depth: int = 0) -> str:
    if depth > limits.NESTING:
        raise limits.too_deep("a type in the schema")
    if node.kind == "named_type":
        return str(node.name.value)
    inner = _reference(node.type, depth + 1)
    return f"[{inner}]" if node.kind == "list_type" else f"{inner}!"


def _deprecation(node: Any) -> str | None:
    for directive in _many(node, "directives"):
        if directive.name.value == "deprecated":
            return next((str(getattr(reason.value, "value", "")) for reason in _many(directive, "arguments")), "")
    return None


def _fields(nodes: Any) -> dict[str, Field]:
    return {
        node.name.value: Field(
            _reference(node.type),
            _description(node),
            _fields(_many(node, "arguments")),
            print_ast(node.default_value) if getattr(node, "default_value", None) else None,
            _deprecation(node),
        )
        for node in nodes
    }


def from_sdl(text: str, what: str) -> Schema:
    try:
        document: Any = parse(text, no_location=True)
    except GraphQLSyntaxError as error:
        line = error.locations[0].line if error.locations else 1
        raise UsageError(f"{what} is not a GraphQL schema: line {line}: {one_line(error.description, 200)}") from None
    except RecursionError:
        raise limits.too_deep(what) from None
    types: dict[str, Type] = {}
    roots = {} if any(node.kind == "schema_definition" for node in document.definitions) else dict(_USUAL_ROOTS)
    implementations = []
    for node in document.definitions:
        roots |= {root.operation.value: root.type.name.value for root in _many(node, "operation_types")}
        kind, is_type, _ = node.kind.partition("_type_")  # a definition or an extension, in any order
        if is_type:
            entry = types.setdefault(node.name.value, Type(_KINDS.get(kind, kind)))
            entry.description = entry.description or _description(node)
            entry.fields |= _fields(_many(node, "fields"))
            entry.members += [member.name.value for member in (*_many(node, "values"), *_many(node, "types"))]
            if kind == "object":
                implementations += [(parent.name.value, node.name.value) for parent in _many(node, "interfaces")]
    for interface, name in implementations:
        if interface in types and types[interface].kind == "interface":
            types[interface].members.append(name)
    return Schema(types, {kind: roots[kind] for kind in _USUAL_ROOTS if kind in roots})
