"""Strict JSON through the standard library's C codec, without the `json` package and its import of `re`."""

from __future__ import annotations

import _json
import posix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.json_types import Json

_MARK = posix.urandom(12).hex()  # which no other text can be expected to hold


class Exact(float):
    """A number with more digits than a double holds. It reckons as the nearest double, and is written as it came."""

    __slots__ = ("text",)
    in_use = False  # until one is made, no value need be searched for them

    def __init__(self, text: str) -> None:
        self.text = text
        Exact.in_use = True

    def __repr__(self) -> str:
        return self.text

    def is_integer(self) -> bool:
        from decimal import Decimal

        return Decimal(self.text) == Decimal(self.text).to_integral_value()


def exact_number(text: str) -> float:
    """A JSON number that has a fraction or an exponent, with every digit."""
    value = float(text)
    if (len(text) <= 15 and "e" not in text.lower()) or repr(value) == text:
        return value
    from decimal import Decimal

    try:
        return value if Decimal(repr(value)) == Decimal(text) else Exact(text)
    except ArithmeticError:
        raise ValueError(f"the exponent of {text[:40]} is out of range") from None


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


class _ExactRules(_Rules):
    parse_float = exact_number  # type: ignore[assignment]


class _Discard(_Rules):
    """Rules under which every object and number becomes a shared boolean."""

    object_pairs_hook = parse_float = parse_int = bool  # type: ignore[assignment]


def end_of_value(text: str, start: int) -> int:
    """Where the JSON value at `start` ends, found without keeping it; -1 if there is none."""
    try:
        return _json.make_scanner(_Discard)(text, start)[1]  # type: ignore[arg-type]
    except (ValueError, StopIteration, SystemError, RecursionError):
        return -1


_SCANNERS = {False: _json.make_scanner(_Rules), True: _json.make_scanner(_ExactRules)}  # type: ignore[arg-type]


def loads(text: str | bytes, *, exact: bool = False) -> Json:
    """Parse one value, or raise ValueError (RecursionError for absurd nesting). A BOM is skipped.

    `exact` is for arguments and results, whose digits matter; such a value cannot go into the index.
    """
    if not isinstance(text, str):
        text = text.decode("utf-8-sig" if text[:1] == b"\xef" else "utf-8")
    try:
        value, end = _SCANNERS[exact](text, 0)
        if not text[end:].strip(" \t\r\n"):
            return value
    except (StopIteration, SystemError):  # SystemError: Python 3.11 cannot word an error until `json` is imported
        pass
    import json

    parse_float = exact_number if exact else float
    return json.loads(text.removeprefix("\ufeff"), parse_constant=_refuse_constant, parse_float=parse_float)


def marked(value: Json) -> Json:
    """The value with a string in place of each Exact, for an encoder that would round it. `unmarked` undoes that."""
    if not Exact.in_use:
        return value
    if isinstance(value, dict):
        return {key: marked(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [marked(inner) for inner in value]
    return _MARK + value.text if isinstance(value, Exact) else value


def unmarked(text: str) -> str:
    """JSON text with the numbers that `marked` turned into strings."""
    if not Exact.in_use:
        return text
    first, *rest = text.split(f'"{_MARK}')
    return "".join([first, *(piece.replace('"', "", 1) for piece in rest)])


def dumps(value: object, *, pretty: bool = False, finite: bool = False, ascii_only: bool = False) -> str:
    """With `finite`, NaN and the infinities, which are not JSON, raise ValueError."""
    if pretty:
        import json

        return unmarked(json.dumps(marked(value), indent=2, ensure_ascii=ascii_only, allow_nan=not finite))
    quoted = _json.encode_basestring_ascii if ascii_only else _json.encode_basestring
    encode = _json.make_encoder(None, _refuse_value, quoted, None, ":", ",", False, False, not finite)
    return unmarked("".join(encode(marked(value), 0)))
