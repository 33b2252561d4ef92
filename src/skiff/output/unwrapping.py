"""JSON that a server has wrapped in a string, in a one-key object or in several text blocks."""

from skiff.base.json_types import Json


def unwrapped(value: Json) -> Json:
    return value
