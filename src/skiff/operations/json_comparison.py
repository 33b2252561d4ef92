"""JSON's own equality and arithmetic: `1` is not `true`, and a number is the decimal that was written."""

from __future__ import annotations

from skiff.base import jsonio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decimal import Decimal

_WHOLE = 2**53  # below this, a double holds every integer
_DOUBLE_DIGITS = 15


def decimal(number: float) -> Decimal:
    from decimal import Decimal

    return Decimal(number if isinstance(number, int) else repr(number))


def _is_plain(number: float) -> bool:
    """Whether Python compares this number as its decimal would be compared."""
    return isinstance(number, int) or (not isinstance(number, jsonio.Exact) and abs(number) < _WHOLE)


def _nearest_double(number: float) -> float:
    return float(decimal(number))


def identity(value: object, *, rounded: bool = False) -> object:
    """A hashable that equal JSON values share. With `rounded`, so do numbers that a double cannot tell apart."""
    if isinstance(value, bool):
        return "boolean", value
    if isinstance(value, list):
        return "array", tuple(identity(item, rounded=rounded) for item in value)
    if isinstance(value, dict):
        return "object", frozenset((name, identity(inner, rounded=rounded)) for name, inner in value.items())
    if isinstance(value, float):
        return float(value) if rounded or _is_plain(value) else decimal(value)
    return value


def compare(number: float, bound: float) -> int | None:
    """-1, 0 or 1. None if the answer lies in digits that a schema's bound may have lost on its way to a double."""
    if _is_plain(number) and _is_plain(bound):
        return (number > bound) - (number < bound)
    ours, theirs = decimal(number), decimal(bound)
    if theirs.is_nan() or (ours != theirs and isinstance(bound, float) and _nearest_double(number) == bound):
        return None
    return (ours > theirs) - (ours < theirs)


def _scaled(number: float) -> tuple[int, int, int]:
    """The digits as an integer, how many they are, and the power of ten."""
    from decimal import Decimal

    _, digits, exponent = decimal(number).as_tuple()
    return int(Decimal((0, digits, 0))), len(digits), int(exponent)


def is_multiple(number: float, step: float) -> bool | None:
    """None for a step that is no use, or that is itself the result of rounding, such as 0.009999999776482582."""
    if not 0 < step < float("inf"):
        return None
    if isinstance(number, int) and isinstance(step, int):
        return number % step == 0
    (units, length, power), (step_units, step_length, step_power) = _scaled(number), _scaled(step)
    if isinstance(step, float) and step_length > _DOUBLE_DIGITS:
        return None
    # Neither branch raises ten to an exponent that the caller chose.
    if power >= step_power:
        return units * pow(10, power - step_power, step_units) % step_units == 0
    return units % (step_units * int(10 ** min(step_power - power, length))) == 0
