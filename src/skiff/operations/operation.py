"""What every kind of source compiles its catalog to."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Schema = dict[str, Any]


def _no_definition(name: str) -> None:
    return None


class Operation:
    """One callable tool. All its fields but `definition` are plain data, so that the index can store them."""

    __slots__ = ("name", "description", "schema", "read_only", "keywords", "returns", "facts", "invoke", "definition")

    def __init__(
        self,
        name: str,
        description: str,
        schema: Schema,
        *,
        read_only: bool = False,
        keywords: str = "",
        returns: str = "",
        facts: dict[str, Any] | None = None,
        invoke: Any = None,
        definition: Callable[[str], Any] = _no_definition,
    ) -> None:
        self.name = name
        self.description = description  # its first sentence or paragraph is the summary
        self.schema = schema  # JSON Schema of the arguments; `#/$defs/NAME` may also mean one of the catalog's
        self.read_only = read_only  # known not to change anything
        self.keywords = keywords  # tags, URL path or title: more words to be found by
        self.returns = returns  # the names of its result's fields, to be found by, where it has no outputSchema
        self.facts = facts or {}  # shown by --describe: method, path, annotations, outputSchema
        self.invoke = invoke  # whatever the source's kind needs in order to call it
        self.definition = definition  # looks up a name in Catalog.definitions; None if it is not there


class Catalog:
    """A source's operations, as fetched."""

    def __init__(
        self,
        operations: list[Operation],
        *,
        definitions: dict[str, Any] | None = None,
        state: dict[str, Any] | None = None,
        description: str = "",
        files: dict[str, tuple[int, ...]] | None = None,
        ttl: float | None = None,
        private: bool = False,
    ) -> None:
        self.operations = operations
        self.definitions = definitions or {}  # shared schemas, stored once and read only when followed
        self.state = state or {}  # small data that the kind wants back: an ETag, servers, a protocol era
        self.description = description
        self.files = files or {}  # local path: `files.stamp`; the catalog is stale once one changes
        self.ttl = ttl  # the source's own limit on how long it may be kept
        self.private = private  # holds only for the credentials that it was fetched with
