"""Reading what a response and its request say about paging. `more` and `stepping` judge it."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from skiff.base import jsonio
from skiff.base.text import encode
from skiff.operations.names import fold
from skiff.output.spans import Span, whole
from skiff.sources.paging import names
from skiff.sources.paging.numbers import whole_number

_EMPTY = (b"null", b'""', b"false", b"0", b"{}", b"[]", b'"0"', b"-1")
_ROLES = {"pages": names.PAGE_COUNTS, "page": names.PAGES, "size": names.SIZES, "offset": names.OFFSETS}
_DEPTH = 3
_MOST_BILL_LINES = 200


class Stated(NamedTuple):
    number: int
    label: str  # where the response has it


class Total(NamedTuple):
    number: int
    is_firm: bool  # a header or a bare `count` may count only its own page
    label: str


class _Holder:
    """One object of a result that may say something about its paging."""

    def __init__(self, span: Span, name: str, is_in_record: bool) -> None:
        self.spelled = span.members()
        self.members = {fold(key): inner for key, inner in self.spelled.items()}
        has_paging = not (names.PAGES | names.SIZES | names.OFFSETS).isdisjoint(self.members)
        is_labelled = not names.LABELS.isdisjoint(self.members) and names.ROWS.isdisjoint(self.members)
        # A record is one thing, such as an order, whose lists are its parts.
        self.is_record = (
            is_in_record or is_labelled or not names.IDENTITIES.isdisjoint(self.members)
        ) and not has_paging
        self.is_for_paging = has_paging or name in names.PAGING


def _holders(span: Span, name: str = "", is_in_record: bool = False, depth: int = 0) -> Iterator[_Holder]:
    holder = _Holder(span, name, is_in_record)
    yield holder
    for key, inner in holder.members.items():
        if inner.opening == "{" and depth < _DEPTH and (key in names.WRAPPERS or not holder.is_record):
            yield from _holders(inner, key, holder.is_record and key in names.PAGING, depth + 1)


_Named = tuple[str, Span]


def _lists(span: Span, holders: list[_Holder]) -> list[_Named]:
    """The lists that may be the rows."""
    if span.opening == "[":
        return [("", span)]
    members = (pair for holder in holders for pair in holder.members.items())
    lists = [(name, inner) for name, inner in members if inner.opening == "[" and name not in names.NOT_ROWS]
    has_rows = any(name in names.ROWS or (name not in names.ASIDES and any(inner.items())) for name, inner in lists)
    return [(name, inner) for name, inner in lists if not (has_rows and name in names.ASIDES)]


def _length(span: Span) -> int:
    return sum(1 for _ in span.items())


def _longest(lists: list[_Named]) -> int:
    return max((_length(each) for _, each in lists), default=0)


def _is_bill(holder: _Holder, total: int) -> bool:
    """Whether `total` is more likely the price of the rows beside it than their number."""
    if not names.MONEY.isdisjoint(holder.members):
        return True
    lines = (line for each in holder.members.values() for line in islice(each.items(), _MOST_BILL_LINES))
    fields = [(fold(name), inner) for line in lines for name, inner in line.members().items()]
    prices = [float(inner.data()) for name, inner in fields if name in names.PRICES and inner.opening.isdigit()]
    return sum(prices) <= total if prices else any(name in names.QUANTITIES for name, _ in fields)


class Facts:
    """What a page's body and headers say, and what was asked for."""

    def __init__(self, body: bytes, headers: Mapping[str, str], asked: Mapping[str, str]) -> None:
        self._asked = {fold(name): value for name, value in asked.items() if value not in ("", "null")}
        self.more = ""  # it says that there is a next page
        self.lead = ""  # it has something that would lead to one
        self.leads: list[tuple[str, bytes]] = []  # each such thing's name and JSON
        self.ends: list[tuple[str, bytes]] = []  # the same for marks of its last row
        self.counts_down_to_zero = False  # its `next` is the id 0, not the end
        self.is_last = False
        self.has_empty_lead = False
        self.has_no_next = False  # surely: an empty `cursor` may only echo the request
        self.total: Total | None = None  # the largest
        self.stated: dict[str, Stated] = {}  # by role
        # An API that links its pages has said, by giving no next link, that this is the last.
        self.has_other_links = any(word in headers.get("link", "") for word in ("prev", "first", "last"))
        self._read_headers(headers)
        span = whole(body)
        holders = list(_holders(span)) if span else []
        self.is_json = span is not None
        self._is_object = span is not None and span.opening == "{"
        self._lists = _lists(span, holders) if span else []
        self.is_record = bool(holders) and holders[0].is_record
        for holder in holders:
            self._read(holder)

    def row_list(self, name: str | None) -> tuple[str | None, Span | None]:
        """The list that is the rows, and its name. `name` is what an earlier page had them under."""
        lists = [each for each in self._lists if name in (None, each[0])]
        if len(lists) > 1:
            return max(lists, key=lambda each: (each[0] in names.ROWS and bool(each[1].inside()), _length(each[1])))
        if not lists:
            return name, None
        return lists[0]

    def rows(self, joined: bytes) -> int | None:
        """How many rows all the pages have if there were several, else this one. None if there is no list."""
        pages = [self._lists]
        if joined and (span := whole(joined)):
            is_unmerged = self._is_object and span.opening == "["
            pages = [_lists(page, list(_holders(page))) for page in (span.items() if is_unmerged else [span])]
        return sum(map(_longest, pages)) if any(pages) else None

    def asked(self, *choices: str) -> int | None:
        numbers = (whole_number(value) for name, value in self._asked.items() if name in choices)
        return next((number for number in numbers if number is not None), None)

    def number(self, role: str) -> int | None:
        """What the response says, else what the request asked for."""
        if role in self.stated:
            return self.stated[role].number
        return self.asked(*_ROLES[role], *(names.LOOSE_SIZES if role == "size" else ()))

    @property
    def began_midway(self) -> bool:
        marks = [(name, value) for name, value in self._asked.items() if name in names.CURSORS | names.OFFSETS]
        # A date is a filter, which the total allows for.
        marks = [(name, value) for name, value in marks if not re.match(r"\d{4}-\d\d-\d\d", value)]
        # `from` may be an id that counts down to 0.
        return any(value != "0" or name == "from" for name, value in marks) or (self.asked(*names.PAGES) or 0) > 1

    def _read_headers(self, headers: Mapping[str, str]) -> None:
        for name, value in headers.items():
            if name.startswith(("x-", "total-", "next-", "pagination-")):
                plain = fold(name.removeprefix("x-"))
                plain = "totalcount" if plain == "total" else plain
                is_text = plain in names.NEXT and value not in ("", "null", "false") and whole_number(value) is None
                data = encode(jsonio.dumps(value) if is_text else value) or b"null"
                self._take(plain, data, f"the header {name}", is_firm=False)
        extent, _, total = headers.get("content-range", "bytes").rpartition("/")
        if extent and not extent.startswith("bytes"):
            self._take("totalcount", total.encode(), "the header content-range")
            self._take("skip", extent.rpartition(" ")[2].partition("-")[0].encode(), "the header content-range")

    def _read(self, holder: _Holder) -> None:
        if holder.is_record and not self._lists:
            return
        for key, span in holder.spelled.items():
            name, label = fold(key), f"`{key[:40]}`"
            if name == "links" and not holder.is_record:
                self._read_links(span)
            if span.opening == "[" or (span.opening == "{" and name not in names.NEXT and name != "next"):
                continue
            value = span.data()
            if name not in names.TOTALS | names.PAGE_COUNTS or not holder.is_record:
                self._take(name, value, label)
            if self._lists and not holder.is_record:
                self._take_loose(holder, name, value, label)

    def _read_links(self, links: Span) -> None:
        for link in map(Span.members, links.items()):
            if "rel" in link and link["rel"].data() == b'"next"' and (address := link.get("href") or link.get("url")):
                self._take("nextlink", address.data(), "a next link")

    def _take(self, name: str, value: bytes, label: str, *, is_firm: bool = True) -> None:
        if name in names.MORE | names.LAST and value in (b"true", b"false"):
            if (value == b"true") == (name in names.MORE):
                self.more = f"{label} is {value.decode()}"
            else:
                self.is_last = True
        elif name in names.NEXT:
            self._take_lead(name, value, label)
        elif name in names.ENDS:
            self.ends += [] if value in _EMPTY else [(name, value)]
        elif (number := whole_number(value)) is not None:
            if name in names.TOTALS:
                total = Total(number, is_firm, label)
                self.total = max(total, self.total or total)
            for role in (role for role, choices in _ROLES.items() if name in choices):
                self.stated.setdefault(role, Stated(number, label))

    def _take_lead(self, name: str, value: bytes, label: str) -> None:
        if value in _EMPTY:
            self.has_empty_lead = True
            self.has_no_next = self.has_no_next or "next" in name
        else:
            self.lead = f"it has {label}"
            self.leads.append((name, value))

    def _take_loose(self, holder: _Holder, name: str, value: bytes, label: str) -> None:
        number = whole_number(value)
        if name in names.LOOSE_MORE and value == b"true":
            self._take("hasmore", value, label)
        elif name in ("last", "done") and holder.members.keys() & (names.TOTALS | names.LOOSE_TOTALS):
            self._take("islast", value, label)
        elif name in names.LOOSE_NEXT and self._is_lead(holder, name, value):
            self._take_lead(name, value, label)
        elif name == "next" and value == b"0":
            self.counts_down_to_zero = "from" in holder.members and self._asked.get("from") != "0"
        elif name in names.LOOSE_TOTALS and number is not None:
            is_count = holder.is_for_paging or name != "total" or not _is_bill(holder, number)
            if is_count:
                self._take("totalcount", value, label, is_firm=name != "count")

    def _is_lead(self, holder: _Holder, name: str, value: bytes) -> bool:
        """Whether a loosely named member tells where the next page is, or that there is none."""
        if name == "offset" and (whole_number(value) is not None or value in _EMPTY):
            return False
        if name == "next" and value == b"0":  # either the end or the id of the next row
            return False
        if name == "after" and (before := holder.members.get("before")) and before.data() not in _EMPTY:
            is_paged = holder.is_for_paging or not (names.CURSORS | names.SIZES).isdisjoint(self._asked)
            if not is_paged:  # the two ends of a change or a period
                return False
        echoes = (given for key, given in self._asked.items() if key not in names.SIZES | names.LOOSE_SIZES)
        return value.strip(b'"').decode("utf-8", "replace") not in echoes
