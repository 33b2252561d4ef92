"""Strict JSON through the standard library's C codec, without the `json` package and its import of `re`."""

from __future__ import annotations

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def _refuse_value(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON")


class _Rules:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = float
    parse_int = int
    parse_constant = _refuse_constant


class _Discard(_Rules):
    """Rules under which every object and number becomes a shared boolean."""

    object_pairs_hook = parse_float = parse_int = bool  # type: ignore[assignment]


def end_of_value(text: str, start: int) -> int:
    """Where the JSON value at `start` ends, found without keeping it; -1 if there is none."""
    try:
        return _json.make_scanner(_Discard)(text, start)[1]  # type: ignore[arg-type]
    except (ValueError, StopIteration, SystemError, RecursionError):
        return -1


_scan = _json.make_scanner(_Rules)  # type: ignore[arg-type]


def loads(text: str | bytes) -> Any:
    """Parse one value, or raise ValueError (RecursionError for absurd nesting). A BOM is skipped."""
    if not isinstance(text, str):
        text = text.decode("utf-8-sig" if text[:1] == b"\xef" else "utf-8")
    try:
        value, end = _scan(text, 0)
        if not text[end:].strip(" \t\r\n"):
            return value
    except (StopIteration, SystemError):  # SystemError: Python 3.11 cannot word an error until `json` is imported
        pass
    import json

    return json.loads(text.removeprefix("\ufeff"), parse_constant=_refuse_constant)


def dumps(value: object, *, pretty: bool = False, finite: bool = False) -> str:
    """With `finite`, NaN and the infinities, which are not JSON, raise ValueError."""
    if pretty:
        import json

        return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=not finite)
    encode = _json.make_encoder(None, _refuse_value, _json.encode_basestring, None, ":", ",", False, False, not finite)
    return "".join(encode(value, 0))
