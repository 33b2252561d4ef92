"""Compiling a schema to tools, so that a call needs neither the schema nor a GraphQL library."""

from __future__ import annotations

from typing import Any

from skiff.base import files, jsonio, limits
from skiff.base.errors import SourceError, UsageError
from skiff.domain.sources.graphql import shapes
from skiff.domain.sources.graphql.defaults import Selector
from skiff.domain.sources.graphql.documents import outline_key
from skiff.domain.sources.graphql.introspection import from_introspection
from skiff.domain.sources.graphql.model import Field, Schema, Type, named
from skiff.domain.tools.operation import Catalog, Operation


def read_schema(path: str) -> Schema:
    text = files.read_given(path, limits.SPEC_BYTES).decode("utf-8-sig", "replace")
    if not text.lstrip().startswith("{"):
        from skiff.domain.sources.graphql.sdl import from_sdl

        return from_sdl(text, path)
    try:
        return from_introspection(jsonio.loads(text), path)
    except RecursionError:
        raise limits.too_deep(path) from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid JSON: {error}") from None


def _outline(entry: Type) -> list[Any]:
    """What checking `--fields` needs of a type. A default makes an input optional, whatever its type says."""

    def declared(field: Field) -> str:
        return field.type if field.default is None else field.type.removesuffix("!")

    fields = {
        name: [declared(field), {key: declared(argument) for key, argument in field.arguments.items()}]
        for name, field in entry.fields.items()
    }
    return [entry.kind, fields, entry.members]


def _operation(schema: Schema, selector: Selector, kind: str, name: str, field: Field) -> Operation:
    selection = selector.default(field, mutates=kind == "mutation")
    is_taken = kind == "mutation" and name in schema.type_of(schema.roots.get("query", "")).fields
    return Operation(
        f"mutation.{name}" if is_taken else name,
        shapes.about(field),
        shapes.object_shape(schema, field.arguments),
        read_only=kind == "query",
        keywords=f"{kind} {named(field.type)}",
        facts={
            "operation": kind,
            "returnType": field.type,
            "outputSchema": shapes.value_shape(schema, field.type, selection and selection.shape),
        },
        invoke={
            "kind": kind,
            "root": schema.roots[kind],
            "field": name,
            "variables": {key: argument.type for key, argument in field.arguments.items()},
            "selection": selection and selection.text,
            "pages": "after" in field.arguments and not field.is_list and schema.is_connection(field.type),
        },
    )


def compile_catalog(schema: Schema) -> Catalog:
    selector = Selector(schema)
    operations = [
        _operation(schema, selector, kind, name, field)
        for kind, root in schema.roots.items()
        for name, field in schema.type_of(root).fields.items()
    ]
    if not operations:
        raise SourceError("the GraphQL schema has no query or mutation fields")
    definitions: dict[str, Any] = {}
    for name, entry in schema.types.items():
        if name not in shapes.BUILT_IN:
            definitions[name] = shapes.definition(schema, name, entry)
            definitions[outline_key(name)] = _outline(entry)
    return Catalog(operations, definitions=definitions)
