"""Two plain schemas as one that asks for both."""

from __future__ import annotations

from skiff.operations.json_comparison import identity
from skiff.operations.plain_schemas import LOOSE, all_of, declared_types, property_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.operations.operation import Schema

_ITEMS = ("items", "prefixItems", "additionalItems")
_EXTRAS = ("patternProperties", "additionalProperties")
_SINGLE = (
    "multipleOf minLength maxLength pattern minItems maxItems uniqueItems minProperties maxProperties propertyNames"
    " dependentRequired dependentSchemas dependencies not"
)
# The keywords of a group give each other their meaning, so they stay together.
_GROUPS = (
    ("minimum", "exclusiveMinimum"),
    ("maximum", "exclusiveMaximum"),
    ("if", "then", "else"),
    ("contains", "minContains", "maxContains"),
    _ITEMS,
    _EXTRAS,
    *((keyword,) for keyword in _SINGLE.split()),
)
_GROUP_OF = {keyword: group for group in _GROUPS for keyword in group}


def _shared_types(ours: list[str], theirs: list[str]) -> list[str]:
    def covers(kinds: list[str], kind: str) -> bool:
        return kind in kinds or (kind == "integer" and "number" in kinds)

    return [kind for kind in dict.fromkeys(ours + theirs) if covers(ours, kind) and covers(theirs, kind)]


def _properties(base: Schema, more: Schema) -> Schema:
    def asked(plain: Schema, name: str) -> object:
        if name in plain.get("properties", ()):
            return plain["properties"][name]
        # Specs extend closed objects with `allOf`. To the letter, that forbids every property that it adds.
        return {LOOSE: True} if (extra := property_of(plain, name)) is False else extra

    names = base.get("properties", {}) | more.get("properties", {})
    return {name: all_of([asked(base, name), asked(more, name)]) for name in names}


def merge(base: Schema, more: Schema) -> Schema | None:
    """None if they have no type or no choice in common. What one keyword cannot say for both is left under `allOf`."""
    merged = more | base
    if (ours := declared_types(base)) and (theirs := declared_types(more)):
        if not (kinds := _shared_types(ours, theirs)):
            return None
        merged["type"] = kinds[0] if len(kinds) == 1 else kinds
    if base.get("enum") and more.get("enum"):
        listed = {identity(choice) for choice in more["enum"]}
        merged["enum"] = [choice for choice in base["enum"] if identity(choice) in listed]
        if not merged["enum"]:
            return None
    if "properties" in merged and all(not each.keys().isdisjoint(("properties", *_EXTRAS)) for each in (base, more)):
        merged["properties"] = _properties(base, more)
    if "required" in base and "required" in more:
        merged["required"] = base["required"] + more["required"]
    rest = [*base.get("allOf", ()), *more.get("allOf", ())]
    for group in dict.fromkeys(_GROUP_OF[keyword] for keyword in more if keyword in _GROUP_OF):
        first, second = ({keyword: each[keyword] for keyword in group if keyword in each} for each in (base, more))
        if not first or repr(first) == repr(second):  # `==` would take 1 for true
            continue
        is_tuple = any(isinstance(each.get("items"), list) for each in (first, second))
        if list(first | second) in (["items"], ["additionalProperties"]) and not is_tuple:
            merged |= {keyword: all_of([first[keyword], second[keyword]]) for keyword in first}
            continue
        for keyword in second.keys() - first.keys():
            del merged[keyword]
        if group is _EXTRAS and "properties" in merged:
            second["properties"] = {name: {} for name in merged["properties"]}
        rest.append(second)
    return merged | {"allOf": rest} if rest else merged
