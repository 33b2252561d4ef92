"""Picking values out of a host's file. What has the wrong shape counts as absent."""

from __future__ import annotations

from skiff.base.json_types import Json, JsonObject


def object_at(value: Json, *keys: str) -> JsonObject:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings_at(holder: JsonObject, *keys: str) -> list[str]:
    value = object_at(holder, *keys[:-1]).get(keys[-1])
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def objects_in(value: Json) -> list[JsonObject]:
    """One object counts as a list of it."""
    return [object_at(each) for each in (value if isinstance(value, list) else [value])]


def servers_among(holder: JsonObject) -> JsonObject:
    return {
        name: value
        for name, value in holder.items()
        if any(isinstance(object_at(value).get(key), str | list) for key in ("command", "url"))
    }


def is_path(value: Json) -> bool:
    return isinstance(value, str) and value != "" and value.isprintable()
