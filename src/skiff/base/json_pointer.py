"""JSON Pointer (RFC 6901)."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from skiff.base.json_types import Json


def unescaped(step: str) -> str:
    return step.replace("~1", "/").replace("~0", "~")


def pointed_at(value: Json, steps: Iterable[str]) -> Json:
    """What a pointer's steps lead to within the value; None if nothing is there."""
    for step in steps:
        if isinstance(value, list):
            value = value[int(step)] if step.isdecimal() and len(step) < 10 and int(step) < len(value) else None
        else:
            value = value.get(unescaped(step)) if isinstance(value, dict) else None
    return value
