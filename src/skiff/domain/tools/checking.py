"""Checking arguments against a tool's schema before anything is sent."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.errors import UnknownArgumentError, UsageError
from skiff.base.text import one_line
from skiff.domain.tools import names
from skiff.domain.tools.schemas import alternatives, extra_property, fields, item_at, required_of, type_of, types_of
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
    if kind == "number" and isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        kind = "integer"
    return not kinds or kind in kinds or (kind == "integer" and "number" in kinds)


def _is_listed(value: object, choices: list[Any]) -> bool:
    return any(value == choice and isinstance(value, bool) == isinstance(choice, bool) for choice in choices)


def _check_range(plain: Schema, value: Any, where: str) -> None:
    if type_of(least := plain.get("minimum")) in ("integer", "number") and value < least:
        raise UsageError(f"{where} must be at least {least}, not {value}")
    if type_of(most := plain.get("maximum")) in ("integer", "number") and value > most:
        raise UsageError(f"{where} must be at most {most}, not {value}")


class _Checker:
    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        # Without this, each alternative of a recursive union would check the same subtree again.
        self._verdicts: dict[tuple[str, int], UsageError | None] = {}

    def _object(self, plain: Schema, value: dict[str, Any], where: str, siblings: list[str]) -> None:
        properties, required = plain.get("properties", {}), required_of(plain)
        prefix = where and f"{where}."
        # Scalars first: one of them usually tells the alternatives apart.
        for name, inner in sorted(value.items(), key=lambda item: isinstance(item[1], dict | list)):
            schema = properties[name] if name in properties else extra_property(plain, name)
            is_odd = name not in siblings and any(names.is_near_miss(name, known) for known in siblings)
            if name not in properties and (schema is False or is_odd):
                raise unknown_argument(name, siblings, prefix)
            if inner is not None or name in required:  # a null clears an optional field, declared nullable or not
                self.check(schema, inner, prefix + name)
        if missing := [prefix + name for name in dict.fromkeys(required) if name not in value]:
            raise UsageError(f"missing {one_line(', '.join(missing), 300)}")

    def _complaint(self, schema: Any, candidates: list[Schema], value: Any, where: str) -> UsageError | None:
        siblings = []
        if isinstance(value, dict):
            siblings = list(fields(self.operation, schema)[0])
            # The alternative that knows most of the given names has the most useful complaint.
            candidates.sort(key=lambda plain: -len(value.keys() & plain.get("properties", {}).keys()))
        complaints = []
        for plain in candidates:
            try:
                if isinstance(value, dict):
                    self._object(plain, value, where, siblings)
                elif isinstance(value, list):
                    for at, item in enumerate(value):
                        self.check(item_at(plain, at), item, f"{where}[{at}]")
                elif type_of(value) in ("integer", "number"):
                    _check_range(plain, value, where)
                return None
            except UsageError as complaint:
                complaints.append(complaint)
        return complaints[0]

    def check(self, schema: Any, value: Any, where: str) -> None:
        if not isinstance(schema, dict):
            return
        candidates = [
            plain
            for plain in alternatives(self.operation, schema)
            if _has_type(plain, value) and (value is None or not plain.get("enum") or _is_listed(value, plain["enum"]))
        ]
        if not candidates:
            raise wrong_value(self.operation, schema, value, where or "the arguments")
        if len(candidates) == 1 or not isinstance(value, dict | list):
            complaint = self._complaint(schema, candidates, value, where)
        elif (key := (repr(schema), id(value))) in self._verdicts:
            complaint = self._verdicts[key]
        else:
            complaint = self._verdicts[key] = self._complaint(schema, candidates, value, where)
        if complaint:
            raise complaint


def check(operation: Operation, schema: Any, value: Any, where: str = "") -> None:
    """Raise UsageError unless an alternative of the schema accepts the value's names, types, choices and range."""
    _Checker(operation).check(schema, value, where)
