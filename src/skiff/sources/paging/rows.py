"""A page's rows, reduced to what tells whether they have come before."""

from skiff.base.json_types import Json
from skiff.output.spans import Span

_ID_NAMES = ("id", "uid", "uuid", "_id", "Id", "ID", "sha", "key", "number")


def _id(row: Span) -> Span | None:
    members = row.members()
    return next((members[name] for name in _ID_NAMES if name in members and members[name].opening not in "n[{"), None)


class Rows:
    def __init__(self, span: Span | None = None) -> None:
        self.hashes: list[int] = []
        self.last_id: Json = None
        ids, found = [], None
        for row in span.items() if span else ():
            self.hashes.append(hash(row.data()))
            if found := _id(row):
                ids.append(hash(found.data()))
        if found:
            self.last_id = found.value()
        # Rows without ids of their own may be equal and still be different rows.
        self.ids = ids if len(set(ids)) == len(self.hashes) else []

    def __len__(self) -> int:
        return len(self.hashes)

    @property
    def fingerprint(self) -> int:
        """By ids where there are several, as a row's other fields may change between two requests."""
        return hash(tuple(self.ids if len(self.ids) > 1 else self.hashes))

    def is_within(self, other: "Rows") -> bool:
        return bool(self.ids) and set(self.hashes) <= set(other.hashes)

    def is_mostly(self, other: "Rows") -> bool:
        return 2 * len(set(self.ids) & set(other.ids)) > len(self)

    def overlap(self, before: "Rows") -> int:
        """How many of the first rows are the last of the page before."""
        if not (self.ids and before.ids and self.hashes[0] in before.hashes):
            return 0
        tail = before.hashes[before.hashes.index(self.hashes[0]) :]
        return len(tail) if self.hashes[: len(tail)] == tail else 0


def without_first(number: int, span: Span, page: bytes) -> bytes:
    """The page, with that many rows taken off the front of its list `span`."""
    rest = b",".join([row.data() for row in span.items()][number:])
    return page.replace(span.data(), b"[" + rest + b"]", 1)
