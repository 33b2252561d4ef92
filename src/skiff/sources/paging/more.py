"""Whether a result says or suggests that it is only a part of a list. Pure functions of a response and its request."""

from collections.abc import Mapping

from skiff.sources.paging.facts import Facts

# The sizes that servers choose for a page, by default or as a cap.
USUAL_SIZES = (10, 15, 20, 25, 30, 40, 50, 60, 100, 200, 250, 500, 1000)


def _is_last_page(facts: Facts, page: int, rows: int, total: int) -> bool:
    """Whether a numbered page after the first reaches the total, which depends on the size of those before it."""
    if total <= page * rows:  # they were no shorter than this one
        return True
    size = facts.number("size")
    if size and rows <= size:
        reached = (page - 1) * size + rows
        if "size" in facts.stated:
            return total <= reached or (rows < size and total == reached + size)  # the latter counts pages from 0
        if total == reached or rows not in USUAL_SIZES:  # else the server may have capped the size
            return total <= reached
    if not rows:
        return True
    # The size is unknown. Believe in a short last page only if it does not look like a full one, and the others do.
    return rows not in USUAL_SIZES and any(rows < usual and total == (page - 1) * usual + rows for usual in USUAL_SIZES)


def _reaches(facts: Facts, rows: int, total: int) -> bool:
    """Whether a single page's rows, with those before them, make up the total."""
    if offset := facts.number("offset"):
        return total <= offset + rows
    if (page := facts.number("page") or 1) > 1:
        return _is_last_page(facts, page, rows, total)
    if facts.began_midway and not rows:
        return True
    # `from` is not always an offset, so it is taken for one only on a short page whose sum comes out exactly.
    return total <= rows or (rows != facts.number("size") and total == (facts.asked("from") or 0) + rows)


def _by_numbers(facts: Facts, rows: int, *, is_end: bool, is_joined: bool) -> str | None:
    """The reason if the numbers show more, empty if they show that there is none, and None if they do not tell."""
    pages, page = facts.stated.get("pages"), facts.number("page") or 1
    is_end = is_end or (pages is not None and page >= pages.number)
    if is_end and facts.began_midway:
        return ""  # the rows before it were not asked for
    if total := facts.total:
        if not (total.number <= rows if is_joined else _reaches(facts, rows, total.number)):
            return f"{total.label} is {total.number}, and it has {rows}"
        # One that equals the page's rows may count only them, and surely does if there were rows before.
        if total.number > rows or (total.is_firm and page == 1 and not facts.number("offset")):
            return ""
    if is_end:
        return ""
    return f"{pages.label} is {pages.number}" if pages else None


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
        return _reason(body, headers, asked, joined, by_size)
    except RecursionError:  # no list's page is nested like that
        return ""


def _reason(body: bytes, headers: Mapping[str, str], asked: Mapping[str, str], joined: bytes, by_size: bool) -> str:
    facts = Facts(body, headers, asked)
    if facts.more or (facts.lead and not facts.is_last):
        return facts.more or facts.lead
    size = facts.number("size") if by_size else None
    if not facts.total and (facts.is_record or not (facts.stated or size)):
        return ""
    is_linked = bool(joined) or facts.has_other_links
    is_end, rows = is_linked or facts.is_last or facts.has_empty_lead, facts.rows(joined)
    if rows is None:
        return ""
    if (reason := _by_numbers(facts, rows, is_end=is_end, is_joined=bool(joined))) is not None:
        return reason
    return f"it is a full page of {size}" if size and rows == size else ""
