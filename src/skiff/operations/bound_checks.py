"""The keywords that bound a number, a length or a count."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.base.text import one_line
from skiff.operations.json_comparison import compare, identity, is_multiple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.operations.operation import Schema

_NUMBERS = (int, float)
# The two keywords, which way a value must not lie, and the words for an inclusive and an exclusive bound.
_BOUNDS = (
    ("minimum", "exclusiveMinimum", -1, "at least", "more than"),
    ("maximum", "exclusiveMaximum", 1, "at most", "less than"),
)
_NOUNS = {
    "Length": ("character", "characters"),
    "Items": ("item", "items"),
    "Contains": ("item", "items"),
    "Properties": ("property", "properties"),
}


def _wrong(where: str, wanted: str, value: float) -> UsageError:
    return UsageError(f"{where} must be {wanted}, not {one_line(jsonio.dumps(value), 60)}")


def check_number(plain: Schema, value: float, where: str) -> bool:
    """Whether the number surely fits. Raises if it surely does not."""
    is_sure = True
    for usual, exclusive, outside, inclusive_words, exclusive_words in _BOUNDS:
        # In draft 4 and OpenAPI 3.0, the exclusive keyword is a flag on the other.
        for keyword, is_exclusive in ((usual, plain.get(exclusive) is True), (exclusive, True)):
            if type(plain.get(keyword)) in _NUMBERS:
                side = compare(value, plain[keyword])
                if side == outside or (side == 0 and is_exclusive):
                    words = exclusive_words if is_exclusive else inclusive_words
                    raise _wrong(where, f"{words} {plain[keyword]}", value)
                is_sure &= side is not None
    if type(plain.get("multipleOf")) in _NUMBERS:
        if (fits := is_multiple(value, plain["multipleOf"])) is False:
            raise _wrong(where, f"a multiple of {plain['multipleOf']}", value)
        is_sure &= fits is not None
    return is_sure


def check_count(plain: Schema, what: str, size: int, where: str, doubtful: int = 0, which: str = "") -> None:
    """`what` ends the names of a min and a max keyword. `doubtful` more than `size` may count as well."""
    if type(bound := plain.get(f"min{what}", "")) in _NUMBERS and size + doubtful < bound:
        words = "at least"
    elif type(bound := plain.get(f"max{what}", "")) in _NUMBERS and size > bound >= 0:
        words = "at most"
    else:
        return
    raise UsageError(f"{where} must have {words} {bound} {_NOUNS[what][bound != 1]}{which}, not {size}")


def check_unique(items: list[object], where: str) -> None:
    seen: dict[object, int] = {}
    for at, item in enumerate(items):
        if seen.setdefault(identity(item), at) != at:
            raise UsageError(f"{where} has {one_line(jsonio.dumps(item), 60)} twice")
