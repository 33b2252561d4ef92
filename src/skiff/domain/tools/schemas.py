"""Reading an operation's JSON Schema: references, composition and types."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.domain.tools.operation import Operation, Schema

_SHARED = "#/$defs/"
_MOST_STEPS = 200  # references and compositions followed for one schema; cycles and explosions end here
_MOST_DEFINITIONS = 60
_KEYWORD_TYPES = {"properties": dict, "required": list, "enum": list, "allOf": list, "anyOf": list, "oneOf": list}
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


def type_of(value: object) -> str:
    return _JSON_TYPES.get(type(value)) or ("number" if isinstance(value, float) else "null")


def _unescape(step: str) -> str:
    if "%" in step:
        from urllib.parse import unquote

        step = unquote(step)
    return step.replace("~1", "/").replace("~0", "~")


def _target(operation: Operation, reference: str) -> Any:
    """What a reference points to. One that leads elsewhere is never fetched, and allows any value."""
    node: Any = operation.schema if reference == "#" or reference.startswith("#/") else None
    for step in map(_unescape, reference.split("/")[1:]):
        if isinstance(node, list):
            node = {str(at): item for at, item in enumerate(node)}
        node = node.get(step) if isinstance(node, dict) else None
    if node is None and reference.startswith(_SHARED):
        return operation.definition(_unescape(reference.removeprefix(_SHARED)))
    return node


def _merge(base: Schema, more: Schema) -> Schema:
    """A schema that asks for both."""
    merged = more | base
    if "properties" in base and "properties" in more:
        ours, theirs = base["properties"], more["properties"]
        both = {name: {"allOf": [ours[name], theirs[name]]} for name in ours.keys() & theirs.keys()}
        merged["properties"] = ours | theirs | both
    if "required" in base and "required" in more:
        merged["required"] = base["required"] + more["required"]
    return merged


def _alternatives(operation: Operation, schema: Any, steps: list[int]) -> list[Schema]:
    if not isinstance(schema, dict):
        return [{}]
    if not schema.keys().isdisjoint(("$ref", "allOf", "anyOf", "oneOf")):
        steps[0] -= 1
        if steps[0] < 0:
            return [{}]
    own: Schema = {key: value for key, value in schema.items() if isinstance(value, _KEYWORD_TYPES.get(key, object))}
    if "const" in own:
        own["enum"] = [own.pop("const")]
    parts = [[part] for part in own.pop("allOf", ())]
    parts += [choices for key in ("oneOf", "anyOf") if (choices := own.pop(key, None))]
    if isinstance(own.get("$ref"), str):
        parts.insert(0, [_target(operation, own.pop("$ref"))])
    found = [own]
    for choices in parts:
        options = [option for choice in choices for option in _alternatives(operation, choice, steps)]
        if len(found) == 1 or len(found) * len(options) <= _MOST_STEPS:
            found = [_merge(base, option) for base in found for option in options]
    return found


def types_of(plain: Schema) -> list[str]:
    """The JSON types that a plain schema allows; empty if it allows any."""
    declared = plain.get("type")
    kinds = [kind for kind in (declared if isinstance(declared, list) else [declared]) if kind in _KNOWN]
    if not kinds and plain.get("enum"):
        kinds = list(dict.fromkeys(map(type_of, plain["enum"])))
    elif not kinds and ("properties" in plain or "items" in plain):
        kinds = ["object" if "properties" in plain else "array"]
    return [*kinds, "null"] if kinds and plain.get("nullable") is True else kinds


_KNOWN = (*_JSON_TYPES.values(), "null")


def alternatives(operation: Operation, schema: Any) -> list[Schema]:
    """The schema as a choice between plain ones: no reference, `allOf`, `anyOf` or `oneOf` at their top."""
    if isinstance(schema, dict) and schema.keys().isdisjoint(_NOT_PLAIN):
        return [schema]
    return _alternatives(operation, schema, [_MOST_STEPS])


_NOT_PLAIN = {"$ref", "const", *_KEYWORD_TYPES}


def required_of(plain: Schema) -> list[str]:
    return [name for name in plain.get("required", ()) if isinstance(name, str)]


def item_at(plain: Schema, position: int) -> Any:
    """The schema of an array's item, which in a tuple depends on where it stands."""
    items = plain.get("items")
    fixed = items if isinstance(items, list) else plain.get("prefixItems")
    if isinstance(fixed, list) and position < len(fixed):
        return fixed[position]
    return plain.get("additionalItems") if isinstance(items, list) else items


def extra_property(plain: Schema, name: str) -> Any:
    """The schema of a property that is not declared by name; False if there may be none."""
    if isinstance(patterns := plain.get("patternProperties"), dict):
        import re

        for pattern, schema in patterns.items():
            try:
                if re.search(pattern, name):
                    return schema
            except re.error:  # JavaScript's dialect, so it might have matched
                return True
    return plain.get("additionalProperties", True)


def fields(operation: Operation, schema: Any) -> tuple[dict[str, Any], set[str]]:
    """Each property that any alternative declares or requires, and those that all of them require."""
    options = [plain for plain in alternatives(operation, schema) if "object" in (types_of(plain) or ["object"])]
    declared: dict[str, list[Any]] = {}
    for plain in options:
        for name, inner in plain.get("properties", {}).items():
            if inner not in declared.setdefault(name, []):
                declared[name].append(inner)
    required = [required_of(plain) for plain in options]
    properties = {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in declared.items()}
    properties |= {name: {} for names in required for name in names if name not in properties}
    return properties, set.intersection(*map(set, required)) if required else set()


def _shared_references(node: Any) -> list[str]:
    found, pending = [], [node]
    for item in pending:
        if isinstance(item, dict):
            if isinstance(reference := item.get("$ref"), str) and reference.startswith(_SHARED):
                found.append(_unescape(reference.removeprefix(_SHARED)))
            pending += item.values()
        elif isinstance(item, list):
            pending += item
    return found


def self_contained(operation: Operation, schema: Schema) -> Schema:
    """The schema with the catalog's definitions that it uses. The farthest of a great many are only named."""
    own = schema.get("$defs")
    definitions = dict(own) if isinstance(own, dict) else {}
    added = 0
    pending = _shared_references(schema)
    for name in pending:
        if name not in definitions and (definition := operation.definition(name)) is not None:
            added += 1
            definitions[name] = definition if added <= _MOST_DEFINITIONS else {"title": name}
            pending += _shared_references(definitions[name])
    return schema | {"$defs": definitions} if added else schema
