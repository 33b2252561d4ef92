"""Whether a result says or suggests that it is only a part of a list. Pure functions of a response and its request.

Names are compared in lower case without punctuation, so `next_page_token` and `NextPageToken` are one.
"""

from __future__ import annotations

from itertools import islice

from skiff.output.spans import Span, whole

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_MORE = _names("hasmore hasnext hasnextpage hasmorepages hasmoreresults moreresults moreavailable istruncated")
_LAST = _names("islast islastpage")
_NEXT = _names(
    "nextpage nextpagetoken nextpageurl nextpageuri nextpagelink nextpagecursor nextcursor nexttoken nextlink "
    "nextmarker nextoffset nextrecordsurl odatanextlink continuationtoken nextcontinuationtoken mscontinuation "
    "lastevaluatedkey"
)
# These mean other things too, so they count only beside a list and outside a record.
_LOOSE_MORE = _names("more truncated incompleteresults")
_LOOSE_NEXT = _names("next nexturl nexthref continue continuation cursor after offset")
_TOTALS = _names(
    "totalcount totalresults totalitems totalelements totalrecords totalrows totalentries totalhits odatacount "
    "numfound wptotal paginationtotalcount"
)
_LOOSE_TOTALS = _names("total count totalsize")
_PAGE_COUNTS = _names("totalpages pagecount lastpage numpages nbpages wptotalpages paginationpagecount")
_PAGES = _names("page currentpage pagenumber pageno pagenum")
_SIZES = _names("limit perpage pagesize maxresults maxitems maxrecords pagelimit pagelen top take first")
_LOOSE_SIZES = _names("size count rows")  # in a request
_OFFSETS = _names("offset skip start startat startindex pageoffset")
_CURSORS = _names("cursor after pagetoken nexttoken marker startingafter continue continuationtoken pagecursor")
_PAGING = _names("meta metadata pagination paging page pages pageinfo links cursor cursors responsemetadata resultinfo")
_WRAPPERS = _PAGING | _names("data result results response embedded")
_NOT_ROWS = _names("links errors warnings messages")
_IDENTITIES = _names("id uuid orderid ordernumber invoiceid invoicenumber cartid sku slug sha")
_LABELS = _names("name title login")  # which a page may have too
_ROWS = _names("results data items records rows hits entries values")
_MONEY = _names("currency currencycode subtotal tax taxes vat shipping discount")
_PRICES = _names("price unitprice amount cost")
_QUANTITIES = _names("quantity qty")
_EMPTY = (b"null", b'""', b"false", b"0", b"{}", b"[]", b'"0"')
_DEPTH = 3
_MOST_BILL_LINES = 200


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _number(text: str | bytes) -> int | None:
    digits = (text if isinstance(text, str) else text.decode("latin-1")).strip('" ')
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 19 else None


class _Holder:
    """One object of a result that may say something about its paging."""

    def __init__(self, span: Span, name: str, is_in_record: bool) -> None:
        self.spelled = span.members()
        self.members = {_plain(key): inner for key, inner in self.spelled.items()}
        has_paging = not (_PAGES | _SIZES | _OFFSETS).isdisjoint(self.members)
        is_labelled = not _LABELS.isdisjoint(self.members) and _ROWS.isdisjoint(self.members)
        # A record is one thing, such as an order, whose lists are its parts.
        self.is_record = (is_in_record or is_labelled or not _IDENTITIES.isdisjoint(self.members)) and not has_paging
        self.is_for_paging = has_paging or name in _PAGING


def _holders(span: Span, name: str = "", is_in_record: bool = False, depth: int = 0) -> Iterator[_Holder]:
    holder = _Holder(span, name, is_in_record)
    yield holder
    for key, inner in holder.members.items():
        if inner.opening == "{" and depth < _DEPTH and (key in _WRAPPERS or not holder.is_record):
            yield from _holders(inner, key, holder.is_record and key in _PAGING, depth + 1)


def _lists(span: Span, holders: list[_Holder]) -> list[Span]:
    if span.opening == "[":
        return [span]
    members = (pair for holder in holders for pair in holder.members.items())
    return [inner for name, inner in members if inner.opening == "[" and name not in _NOT_ROWS]


def _rows(lists: list[Span]) -> int:
    return max(sum(1 for _ in each.items()) for each in lists)


def _is_bill(holder: _Holder, total: int) -> bool:
    """Whether `total` is more likely the price of the rows beside it than their number."""
    if not _MONEY.isdisjoint(holder.members):
        return True
    lines = (line for each in holder.members.values() for line in islice(each.items(), _MOST_BILL_LINES))
    fields = [(_plain(name), inner) for line in lines for name, inner in line.members().items()]
    prices = [float(inner.data()) for name, inner in fields if name in _PRICES and inner.opening.isdigit()]
    return sum(prices) <= total if prices else any(name in _QUANTITIES for name, _ in fields)


class _Facts:
    """What a page's body and headers say, each with the name under which they say it."""

    def __init__(self, headers: Mapping[str, str], asked: Mapping[str, str]) -> None:
        self._asked = asked
        self.more = ""  # it says that there is a next page
        self.lead = ""  # it has something that would lead to one
        self.is_last = False
        self.has_empty_lead = False
        self.numbers: dict[str, tuple[int, str]] = {}  # by role: total, pages, page, size and offset
        for name, value in headers.items():
            if name.startswith(("x-", "total-", "next-", "pagination-")):
                plain = _plain(name.removeprefix("x-"))
                self._take("totalcount" if plain == "total" else plain, value.encode() or b"null", f"the header {name}")
        extent, _, total = headers.get("content-range", "bytes").rpartition("/")
        if extent and not extent.startswith("bytes"):
            self._take("totalcount", total.encode(), "the header content-range")
            self._take("skip", extent.rpartition(" ")[2].partition("-")[0].encode(), "the header content-range")

    def _take(self, name: str, value: bytes, label: str) -> None:
        if name in _MORE | _LAST and value in (b"true", b"false"):
            if (value == b"true") == (name in _MORE):
                self.more = f"{label} is {value.decode()}"
            else:
                self.is_last = True
        elif name in _NEXT:
            if value in _EMPTY or value == b"-1":
                self.has_empty_lead = True
            else:
                self.lead = f"it has {label}"
        elif (number := _number(value)) is not None:
            roles = {"total": _TOTALS, "pages": _PAGE_COUNTS, "page": _PAGES, "size": _SIZES, "offset": _OFFSETS}
            for role in (role for role, names in roles.items() if name in names):
                self.numbers.setdefault(role, (number, label))

    def read(self, holder: _Holder, has_list: bool) -> None:
        for key, span in holder.spelled.items():
            name, label = _plain(key), f"`{key[:40]}`"
            if span.opening == "[" or (span.opening == "{" and name not in _NEXT and name != "next"):
                continue
            if holder.is_record and not has_list:
                continue
            value = span.data()
            if name not in _TOTALS | _PAGE_COUNTS or not holder.is_record:
                self._take(name, value, label)
            if has_list and not holder.is_record:
                self._take_loose(holder, name, value, label)

    def _take_loose(self, holder: _Holder, name: str, value: bytes, label: str) -> None:
        number = _number(value)
        if name in _LOOSE_MORE and value == b"true":
            self._take("hasmore", value, label)
        elif name in ("last", "done") and holder.members.keys() & (_TOTALS | _LOOSE_TOTALS):
            self._take("islast", value, label)
        elif name in _LOOSE_NEXT and not (name == "offset" and (number is not None or value in _EMPTY)):
            if value.strip(b'"').decode("utf-8", "replace") not in self._asked.values():  # else only an echo
                self._take("nextpage", value, label)
        elif name in _LOOSE_TOTALS and number is not None:
            is_count = holder.is_for_paging or name != "total" or not _is_bill(holder, number)
            # `count` is often only this page's, beside a `total`.
            if is_count and number > self.numbers.get("total", (-1, ""))[0]:
                self.numbers["total"] = number, label

    def number(self, role: str, names: frozenset[str] = frozenset()) -> int | None:
        """What the response says, else what the request asked for under one of these names."""
        asked = (_number(value) for name, value in self._asked.items() if name in names)
        return self.numbers[role][0] if role in self.numbers else next((n for n in asked if n is not None), None)


def _falls_short(facts: _Facts, asked: Mapping[str, str], rows: int, *, is_end: bool, is_joined: bool) -> str | None:
    """The reason if the numbers show more, empty if they show that there is none, and None if they do not tell."""
    page, offset = facts.number("page", _PAGES), facts.number("offset", _OFFSETS)
    began = [_number(value) for name, value in asked.items() if name in _PAGES]
    is_midway = any(value not in ("", "0") for name, value in asked.items() if name in _CURSORS | _OFFSETS)
    if (is_midway or any(number and number > 1 for number in began)) and is_end:
        return ""  # the rows before it were not asked for
    if total := facts.numbers.get("total"):
        size = facts.number("size", _SIZES | _LOOSE_SIZES) or rows
        before = 0 if is_joined else offset or max((page or 1) - 1, 0) * size
        if total[0] > before + rows:
            return f"{total[1]} is {total[0]}, and it has {rows}"
        if "count" not in total[1].lower().split("`"):  # a bare `count` may be only this page's
            return ""
    if (pages := facts.numbers.get("pages")) and not is_end:
        return f"{pages[1]} is {pages[0]}" if pages[0] > (page or 1) else ""
    return None


def suggests_more(
    body: bytes,
    headers: Mapping[str, str],
    asked: Mapping[str, str],
    *,
    joined: bytes = b"",
    by_size: bool = True,
) -> str:
    """Why a page with no next link seems not to be the list's end; empty if nothing suggests that.

    `asked` is the first request's parameters. If links led to this page, `joined` is all the pages as one value.
    `by_size` counts a page that is merely full, which is a doubt and not a sign.
    """
    try:
        return _reason(body, headers, {_plain(name): value for name, value in asked.items()}, joined, by_size)
    except RecursionError:  # no list's page is nested like that
        return ""


def _reason(body: bytes, headers: Mapping[str, str], asked: Mapping[str, str], joined: bytes, by_size: bool) -> str:
    facts, span = _Facts(headers, asked), whole(body)
    holders = list(_holders(span)) if span else []
    lists = _lists(span, holders) if span else []
    for holder in holders:
        facts.read(holder, bool(lists))
    if facts.more or (facts.lead and not facts.is_last):
        return facts.more or facts.lead
    if joined and (span := whole(joined)):
        lists = _lists(span, list(_holders(span)))
    size = facts.number("size", _SIZES | _LOOSE_SIZES) if by_size else None
    if not lists or (holders[0].is_record and "total" not in facts.numbers) or not (facts.numbers or size):
        return ""
    # An API that links its pages has said, by giving no next link, that this is the last.
    is_linked = bool(joined) or any(word in headers.get("link", "") for word in ("prev", "first", "last"))
    is_end, rows = is_linked or facts.is_last or facts.has_empty_lead, _rows(lists)
    if (reason := _falls_short(facts, asked, rows, is_end=is_end, is_joined=bool(joined))) is not None:
        return reason
    return f"it is a full page of {size}" if size and rows == size and not is_end else ""
