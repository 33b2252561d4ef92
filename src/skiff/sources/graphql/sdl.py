"""Reading a schema from SDL. It is not validated: real files use directives and scalars that they never declare."""

from __future__ import annotations

from collections.abc import Iterable

from graphql import GraphQLSyntaxError, parse, print_ast
from graphql.language import ast

from skiff.base import limits
from skiff.base.errors import UsageError
from skiff.base.text import one_line
from skiff.sources.graphql.model import Field, Schema, Type

_FieldNode = ast.FieldDefinitionNode | ast.InputValueDefinitionNode
_KINDS = {"object": "type", "input_object": "input"}
_USUAL_ROOTS = {"query": "Query", "mutation": "Mutation"}


def _description(node: ast.Node) -> str:
    description: ast.StringValueNode | None = getattr(node, "description", None)  # an extension has none
    return description.value if description else ""


def _reference(node: ast.TypeNode, depth: int = 0) -> str:
    if depth > limits.NESTING:
        raise limits.too_deep("a type in the schema")
    if isinstance(node, ast.NamedTypeNode):
        return node.name.value
    assert isinstance(node, ast.ListTypeNode | ast.NonNullTypeNode)
    inner = _reference(node.type, depth + 1)
    return f"[{inner}]" if isinstance(node, ast.ListTypeNode) else f"{inner}!"


def _deprecation(node: _FieldNode) -> str | None:
    for directive in node.directives or ():
        if directive.name.value == "deprecated":
            return next((str(getattr(reason.value, "value", "")) for reason in directive.arguments or ()), "")
    return None


def _field(node: _FieldNode) -> Field:
    if isinstance(node, ast.FieldDefinitionNode):
        arguments, default = _fields(node.arguments), None
    else:
        arguments, default = {}, print_ast(node.default_value) if node.default_value else None
    return Field(_reference(node.type), _description(node), arguments, default, _deprecation(node))


def _fields(nodes: Iterable[_FieldNode] | None) -> dict[str, Field]:
    return {node.name.value: _field(node) for node in nodes or ()}


def _members(node: ast.Node) -> list[str]:
    if isinstance(node, ast.EnumTypeDefinitionNode | ast.EnumTypeExtensionNode):
        return [value.name.value for value in node.values or ()]
    if isinstance(node, ast.UnionTypeDefinitionNode | ast.UnionTypeExtensionNode):
        return [member.name.value for member in node.types or ()]
    return []


def _roots(document: ast.DocumentNode) -> dict[str, str]:
    is_declared = any(isinstance(node, ast.SchemaDefinitionNode) for node in document.definitions)
    roots = {} if is_declared else dict(_USUAL_ROOTS)
    for node in document.definitions:
        if isinstance(node, ast.SchemaDefinitionNode | ast.SchemaExtensionNode):
            roots |= {root.operation.value: root.type.name.value for root in node.operation_types or ()}
    return {kind: roots[kind] for kind in _USUAL_ROOTS if kind in roots}


def from_sdl(text: str, what: str) -> Schema:
    try:
        document = parse(text, no_location=True)
    except GraphQLSyntaxError as error:
        line = error.locations[0].line if error.locations else 1
        raise UsageError(f"{what} is not a GraphQL schema: line {line}: {one_line(error.description, 200)}") from None
    except RecursionError:
        raise limits.too_deep(what) from None
    types: dict[str, Type] = {}
    implementations = []
    for node in document.definitions:
        if isinstance(node, ast.TypeDefinitionNode | ast.TypeExtensionNode):  # in any order
            kind = node.kind.partition("_type_")[0]
            entry = types.setdefault(node.name.value, Type(_KINDS.get(kind, kind)))
            entry.description = entry.description or _description(node)
            entry.fields |= _fields(getattr(node, "fields", None))
            entry.members += _members(node)
        if isinstance(node, ast.ObjectTypeDefinitionNode | ast.ObjectTypeExtensionNode):
            implementations += [(parent.name.value, node.name.value) for parent in node.interfaces or ()]
    for interface, name in implementations:
        if interface in types and types[interface].kind == "interface":
            types[interface].members.append(name)
    return Schema(types, _roots(document))
