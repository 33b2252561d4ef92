"""What may follow a tool's name."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.commands.registry import OPTIONS
from skiff.operations.names import kebab, spelled
from skiff.operations.plain_schemas import types_of
from skiff.operations.schemas import alternatives, fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.json_types import Json
    from skiff.operations.operation import Operation, Schema


def _shapes(operation: Operation, flag: str) -> list[Schema]:
    """The plain schemas of what a plain or dotted flag takes, an array's items among them."""
    schema: Json = operation.schema
    while flag:
        properties, _ = fields(operation, schema)
        step, _, rest = (flag, "", "") if spelled(flag, properties) else flag.partition(".")
        if not (names := spelled(step, properties)):
            return []
        schema, flag = properties[names[0]], rest
    shapes = alternatives(operation, schema)
    return shapes + [item for plain in shapes if "items" in plain for item in alternatives(operation, plain["items"])]


def _has_type(shapes: list[Schema], kind: str) -> bool:
    return any(kind in types_of(plain) for plain in shapes)


def takes_file(operation: Operation, flag: str) -> bool:
    return any(plain.get("format") == "binary" for plain in _shapes(operation, flag))


def needs_value(operation: Operation, flag: str) -> bool:
    shapes = _shapes(operation, flag)
    if shapes:
        return not _has_type(shapes, "boolean")
    return flag in OPTIONS and bool(OPTIONS[flag].value)


def values(operation: Operation, flag: str) -> list[str]:
    shapes = _shapes(operation, flag)
    listed = [value for plain in shapes for value in plain.get("enum", ()) if value is not None]
    if _has_type(shapes, "boolean"):
        listed += [True, False]
    return [value if isinstance(value, str) else jsonio.dumps(value) for value in listed]


def flags(operation: Operation, begun: str, given: list[str]) -> dict[str, str]:
    """The flags that start with `begun`, with their descriptions. One that is `given` comes again only for a list."""
    parent, dot, _ = begun.removeprefix("--").rpartition(".")
    properties, _ = fields(operation, operation.schema)
    if dot:
        nested, _ = fields(operation, {"anyOf": _shapes(operation, parent)})
        properties |= {f"{parent}.{name}": schema for name, schema in nested.items()}
    found = {}
    for name, schema in properties.items():
        shapes = alternatives(operation, schema)
        spellings = [f"--{name}", f"--{kebab(name)}"]
        if begun.startswith("--no") and _has_type(shapes, "boolean"):
            spellings += [f"--no-{name}", f"--no-{kebab(name)}"]
        fitting = [spelling for spelling in spellings if spelling.startswith(begun)]
        if fitting and (_has_type(shapes, "array") or not any(spelling in given for spelling in spellings)):
            found[fitting[0]] = str(shapes[0].get("description", "")) if shapes else ""
    return found
