"""What a caller has to give, as it is shown. Calls are checked against the schema itself."""

from __future__ import annotations

from skiff.operations.schemas import fields, self_contained

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.json_types import Json, JsonObject
    from skiff.operations.operation import Operation, Schema

# Lists the required fields of a body that is itself optional. Many specs merely forget to require the body.
BODY_NEEDS = "x-body-needs"
_COMPOSITION = ("oneOf", "anyOf", "allOf", "$ref")


def body_needs(operation: Operation) -> list[str]:
    listed = operation.schema.get(BODY_NEEDS)
    return [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else []


def parameters(operation: Operation) -> tuple[JsonObject, set[str]]:
    """Each parameter, and those that a call needs, whether or not they are filled."""
    properties, required = fields(operation, operation.schema)
    return properties, required.union(name for name in body_needs(operation) if name in properties)


def with_default(schema: Json, value: Json) -> Schema:
    return (schema if isinstance(schema, dict) else {}) | {"default": value}


def shown_schema(operation: Operation) -> Schema:
    """The schema with what a call needs as `required`, and what is filled as a `default` instead."""
    schema, filled = operation.schema, operation.filled
    if filled or BODY_NEEDS in schema:
        properties, needed = parameters(operation)
        own = schema.get("required")
        # A part of a composition that requires what is filled would go on doing so.
        is_own = filled.keys() <= {*body_needs(operation), *(map(str, own) if isinstance(own, list) else ())}
        dropped = (BODY_NEEDS,) if is_own else (BODY_NEEDS, *_COMPOSITION)
        schema = {key: value for key, value in schema.items() if key not in dropped} | {
            "properties": properties | {name: with_default(properties[name], filled[name]) for name in filled},
            "required": [name for name in properties if name in needed and name not in filled],
        }
    return self_contained(operation, schema)
