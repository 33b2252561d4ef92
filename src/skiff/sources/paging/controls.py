"""Which of an operation's parameters choose a page, going by their names and types."""

from collections.abc import Iterator
from typing import NamedTuple

from skiff.base.json_types import Json, JsonObject
from skiff.operations.names import fold
from skiff.operations.operation import Operation
from skiff.operations.plain_schemas import types_of
from skiff.operations.schemas import alternatives, fields
from skiff.sources.paging import names
from skiff.sources.paging.numbers import whole_number

_USUAL_SIZE = 100
_LARGEST_SIZE = 10_000  # a maximum above this is the number type's, not the server's
_LEAST_TIMESTAMP = 10**9
_NUMBERS = {"integer", "number"}


class Control(NamedTuple):
    """One parameter, or one field of a parameter such as `page`."""

    path: tuple[str, ...]
    name: str  # folded
    types: frozenset[str]  # empty for any
    schema: JsonObject
    is_required: bool

    @property
    def is_numeric(self) -> bool:
        return not _NUMBERS.isdisjoint(self.types)

    @property
    def start(self) -> int | None:
        """Where the schema says that counting starts."""
        if (default := whole_number(self.schema.get("default"))) is not None:
            return default
        is_from_one = self.schema.get("minimum") == 1 or "1-based" in str(self.schema.get("description"))
        return 1 if is_from_one else None

    def given(self, arguments: JsonObject) -> Json:
        value: Json = arguments
        for key in self.path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def set(self, arguments: JsonObject, value: Json) -> JsonObject:
        """A copy of the arguments with this one changed, as the type that it takes."""
        if self.types == {"string"} and isinstance(value, int):
            value = str(value)
        elif self.is_numeric and "string" not in self.types and (number := whole_number(value)) is not None:
            value = number
        if len(self.path) > 1:
            outer = arguments.get(self.path[0])
            value = (outer if isinstance(outer, dict) else {}) | {self.path[1]: value}
        return arguments | {self.path[0]: value}

    def reset(self, arguments: JsonObject) -> JsonObject:
        """A copy of the arguments without this one, or with it at its start if it is required."""
        if self.is_required:
            return self.set(arguments, self.start or 0)
        holder = arguments[self.path[0]] if len(self.path) > 1 else arguments
        rest = {key: it for key, it in holder.items() if key != self.path[-1]} if isinstance(holder, dict) else {}
        return arguments | {self.path[0]: rest} if len(self.path) > 1 else rest


def _declared(operation: Operation, schema: Json, outer: tuple[str, ...] = ()) -> Iterator[Control]:
    declared, required = fields(operation, schema)
    for key, inner in declared.items():
        name = fold(key.removeprefix("x-").removeprefix("X-"))
        if outer and fold(outer[0]) == "page" and f"page{name}" in names.CONTROLS:
            name = f"page{name}"
        if not (name in names.CONTROLS or name in names.GROUPS or names.is_cursor(name)):
            continue
        options = alternatives(operation, inner)
        types = frozenset(kind for plain in options for kind in types_of(plain)) - {"null"}
        if types == {"object"} and name in names.GROUPS:
            yield from () if outer else _declared(operation, inner, (key,))
        elif types not in ({"boolean"}, {"array"}):
            words = {word: it for plain in options for word, it in plain.items()}
            yield Control((*outer, key), name, types, words, key in required)


def _counts(control: Control, arguments: JsonObject) -> bool:
    """Whether it takes a number. Many specs call every parameter a string."""
    given = control.given(arguments)
    if given is not None and whole_number(given) is None:
        return False
    return control.is_numeric or control.name not in names.ONLY_AS_NUMBERS


class Controls:
    def __init__(self, operation: Operation | None, arguments: JsonObject) -> None:
        self._arguments = arguments
        self.all = list(_declared(operation, operation.schema)) if operation and operation.read_only else []
        others = set(map(fold, fields(operation, operation.schema)[0])) if operation and self.all else set()
        counting = [each for each in self.all if _counts(each, arguments)]
        offsets = names.OFFSETS | ({"from"} if "size" in others else set())
        if not names.RANGE_ENDS.isdisjoint(others):
            offsets -= {"start", "from"}
        self.page = next((each for each in counting if each.name in names.PAGES), None)
        self.offset = next((each for each in counting if each.name in offsets), None)
        self.cursors = [each for each in self.all if names.is_cursor(each.name)]
        is_paged = self._is_paged = bool(self.page or self.offset or self.cursors)
        self._sizes = [each for each in counting if each.name in names.SIZES]
        self._sizes = self._sizes or [each for each in counting if is_paged and each.name in names.LOOSE_SIZES]
        if self.page and self.offset:  # two ways to page, which a server would not mix
            sized = [each.name for each in self._sizes if each.given(arguments) is not None]
            by_size = len(self._sizes) > 1 and any("page" in name for name in sized)
            if self.offset.given(arguments) is None and (by_size or self.page.given(arguments) is not None):
                self.offset = None
            else:
                self.page = None
        self._sizes.sort(key=lambda each: (each.given(arguments) is None, ("page" in each.name) != bool(self.page)))
        self.size = self._sizes[0] if self._sizes else None

    def named(self, *choices: str) -> Control | None:
        return next((each for name in choices for each in self.all if each.name == name), None)

    def without_offset(self, arguments: JsonObject) -> JsonObject:
        """The arguments to send beside a cursor, from which an offset would skip rows again."""
        given = whole_number(self.offset.given(arguments)) if self.offset else None
        is_offset = given is not None and given < _LEAST_TIMESTAMP  # `start` may be a time, which filters
        return self.offset.reset(arguments) if self.offset and is_offset else arguments

    def enlarged(self) -> JsonObject:
        """The arguments with a large page size, unless the caller's own depend on the size."""
        arguments, size = self._arguments, self.size
        is_numbered = any(each.name in names.PAGES and each.given(arguments) is not None for each in self.all)
        if not size or size.given(arguments) is not None or is_numbered:
            return arguments
        choices = [number for choice in size.schema.get("enum", ()) if (number := whole_number(choice))]
        most = max(choices, default=0) or whole_number(size.schema.get("maximum"))
        if (beyond := size.schema.get("exclusiveMaximum")) is True:
            most = most and most - 1
        elif bound := whole_number(beyond):
            most = bound - 1
        if not (most or self._is_paged or "page" in size.name):
            return arguments  # a lone `limit` might only cut what would have come whole
        large = most if most and 0 < most <= _LARGEST_SIZE else _USUAL_SIZE
        return arguments if (whole_number(size.schema.get("default")) or 0) >= large else size.set(arguments, large)
