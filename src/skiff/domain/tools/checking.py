"""Checking arguments against a tool's schema before anything is sent."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.errors import UnknownArgumentError, UsageError
from skiff.base.text import one_line
from skiff.domain.tools import names
from skiff.domain.tools.schemas import alternatives, fields, required_of, type_of, types_of
from skiff.domain.tools.signature import fitted_type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.domain.tools.operation import Operation, Schema


def wrong_value(operation: Operation, schema: Any, value: object, where: str) -> UsageError:
    wanted = fitted_type(operation, schema, 300)
    return UsageError(f"{where} must be {wanted}, not {one_line(jsonio.dumps(value), 60)}")


def unknown_argument(given: str, known: list[str], prefix: str = "") -> UnknownArgumentError:
    suggestion = names.did_you_mean(given, known, prefix)
    return UnknownArgumentError(f"unknown argument {prefix}{one_line(given, 80)}" + (suggestion and f"; {suggestion}"))


def _has_type(plain: Schema, value: object) -> bool:
    kinds, kind = types_of(plain), type_of(value)
    if kind == "number" and isinstance(value, float) and value.is_integer():
        kind = "integer"
    return not kinds or kind in kinds or (kind == "integer" and "number" in kinds)


def _is_listed(value: object, choices: list[Any]) -> bool:
    return any(value == choice and isinstance(value, bool) == isinstance(choice, bool) for choice in choices)


def _check_object(operation: Operation, plain: Schema, value: dict[str, Any], where: str, siblings: list[str]) -> None:
    properties, required = plain.get("properties", {}), required_of(plain)
    prefix = where and f"{where}."
    extra = plain.get("additionalProperties", True)
    for name, inner in value.items():
        if name in properties:
            if inner is not None or name in required:  # a null clears an optional field, declared nullable or not
                check(operation, properties[name], inner, prefix + name)
        elif not plain.get("patternProperties") and extra is False:
            raise unknown_argument(name, siblings, prefix)
        elif name not in siblings:
            if any(names.is_near_miss(name, known) for known in siblings):
                raise unknown_argument(name, siblings, prefix)
            if inner is not None and not plain.get("patternProperties"):
                check(operation, extra, inner, prefix + name)
    if missing := [prefix + name for name in dict.fromkeys(required) if name not in value]:
        raise UsageError(f"missing {one_line(', '.join(missing), 300)}")


def _check_plain(operation: Operation, plain: Schema, value: Any, where: str, siblings: list[str]) -> None:
    if isinstance(value, dict):
        _check_object(operation, plain, value, where, siblings)
    elif isinstance(value, list):
        if "prefixItems" not in plain and isinstance(plain.get("items"), dict):
            for at, item in enumerate(value):
                check(operation, plain["items"], item, f"{where}[{at}]")
    elif type_of(value) in ("integer", "number"):
        if type_of(least := plain.get("minimum")) in ("integer", "number") and value < least:
            raise UsageError(f"{where} must be at least {least}, not {value}")
        if type_of(most := plain.get("maximum")) in ("integer", "number") and value > most:
            raise UsageError(f"{where} must be at most {most}, not {value}")


def check(operation: Operation, schema: Any, value: Any, where: str = "") -> None:
    """Raise UsageError unless an alternative of the schema accepts the value's names, types, choices and range."""
    candidates = [
        plain
        for plain in alternatives(operation, schema)
        if _has_type(plain, value) and (value is None or not plain.get("enum") or _is_listed(value, plain["enum"]))
    ]
    if not candidates:
        raise wrong_value(operation, schema, value, where or "the arguments")
    siblings = []
    if isinstance(value, dict):
        siblings = list(fields(operation, schema)[0])
        # The alternative that knows most of the given names has the most useful complaint.
        candidates.sort(key=lambda plain: -len(value.keys() & plain.get("properties", {}).keys()))
    complaints = []
    for plain in candidates:
        try:
            return _check_plain(operation, plain, value, where, siblings)
        except UsageError as complaint:
            complaints.append(complaint)
    raise complaints[0]
