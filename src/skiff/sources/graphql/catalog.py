"""Compiling a schema to tools, so that a call needs neither the schema nor a GraphQL library."""

from __future__ import annotations

import json

from skiff.base import files, jsonio, limits
from skiff.base.errors import SourceError, UsageError
from skiff.base.json_types import JsonObject
from skiff.operations.operation import Catalog, Operation
from skiff.sources.graphql import shapes
from skiff.sources.graphql.default_selection import Selection, Selector
from skiff.sources.graphql.effects import DataTypes, MutationResults
from skiff.sources.graphql.introspection import from_introspection
from skiff.sources.graphql.model import Field, Schema, Type, named
from skiff.sources.graphql.records import FieldOutline, Invocation, Outline, outline_key


def _decoded(data: bytes, path: str) -> str:
    encoding = json.detect_encoding(data)  # UTF-8, UTF-16 or UTF-32, with or without a byte order mark
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        cause = f"byte {error.start} is not valid {error.encoding.upper()}"
        raise UsageError(f"{path} is in an encoding that skiff does not read: {cause}", "save it as UTF-8") from None


def read_schema(path: str) -> Schema:
    text = _decoded(files.read_given(path, limits.SPEC_BYTES), path)
    if not text.lstrip().startswith("{"):
        from skiff.sources.graphql.sdl import from_sdl

        return from_sdl(text, path)
    try:
        return from_introspection(jsonio.loads(text), path)
    except RecursionError:
        raise limits.too_deep(path) from None
    except ValueError as error:
        raise UsageError(f"{path} is not valid JSON: {error}") from None


def _outline(entry: Type) -> Outline:
    """A default makes an input optional, whatever its type says."""

    def declared(field: Field) -> str:
        return field.type if field.default is None else field.type.removesuffix("!")

    fields = {
        name: FieldOutline(declared(field), {key: declared(argument) for key, argument in field.arguments.items()})
        for name, field in entry.fields.items()
    }
    return Outline(entry.kind, fields, entry.members)


def _operation(schema: Schema, kind: str, name: str, field: Field, selection: Selection | None) -> Operation:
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
        invoke=Invocation(
            kind=kind,
            root=schema.roots[kind],
            field=name,
            variables={key: argument.type for key, argument in field.arguments.items()},
            selection=selection.text if selection else None,
            pages="after" in field.arguments and not field.is_list and schema.is_connection(field.type),
        ),
    )


def compile_catalog(schema: Schema) -> Catalog:
    data = DataTypes(schema)
    for_queries = Selector(data)

    def selector(kind: str, name: str, field: Field) -> Selector:
        return for_queries if kind == "query" else Selector(data, MutationResults(data, name, field))

    operations = [
        _operation(schema, kind, name, field, selector(kind, name, field).default(field))
        for kind, root in schema.roots.items()
        for name, field in schema.type_of(root).fields.items()
    ]
    if not operations:
        raise SourceError("the GraphQL schema has no query or mutation fields")
    definitions: JsonObject = {}
    for name, entry in schema.types.items():
        if name not in shapes.BUILT_IN:
            definitions[name] = shapes.definition(schema, name, entry)
            definitions[outline_key(name)] = _outline(entry).stored()
    return Catalog(operations, definitions=definitions)
