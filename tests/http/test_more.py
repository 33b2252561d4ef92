"""`--paginate` never passes off a part of a list as the whole."""

import json
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.sources.paging.more import suggests_more

ROWS = [{"id": 1}, {"id": 2}]
FIVE = [{"id": n} for n in range(5)]
WRITE = ("registerBoat", "--name", "Merlin", "--kind", "sloop")


def linked(pages):
    def respond(request):
        at = int(request.target.partition("at=")[2] or 0)
        return 200, {"Link": f"<?at={at + 1}>; rel=next"} if at + 1 < len(pages) else {}, pages[at]

    return respond


def test_every_page_is_fetched_unless_max_pages_is_given(call):
    pages = linked([[n] for n in range(45)])
    assert call(pages, "--paginate").json == list(range(45))
    assert call(pages, "--max-pages", 2).json == [0, 1]


def test_nested_lists_are_joined(call):
    pages = [{"data": {"rows": [n], "page": n}, "warnings": []} for n in range(3)]
    assert call(linked(pages), "--paginate").json == {"data": {"rows": [0, 1, 2], "page": 0}, "warnings": []}


def test_a_link_that_repeats_is_an_error(call):
    result = call(lambda request: (200, {"Link": "<?at=1>; rel=next"}, [request.target]), "--paginate", status=1)
    assert len(result.json) == 2
    assert "incomplete" in result.err


@pytest.mark.parametrize(
    ("headers", "body"),
    [({}, {"results": ROWS, "total": 304}), ({}, {"data": ROWS, "has_more": True}), ({"X-Next-Page": 2}, ROWS)],
)
def test_a_result_that_suggests_more_is_printed_and_fails(call, headers, body):
    def respond(_):
        return 200, headers, body

    result = call(respond, "--paginate", status=1)
    assert result.json == body
    assert "incomplete" in result.err
    assert "more pages" in call(respond).err
    assert call(respond, "--max-pages", 1).json == body


@pytest.mark.parametrize(("total", "status"), [(4, 0), (5000, 1)])
def test_the_total_is_compared_with_all_the_pages(call, total, status):
    pages = [{"total_count": total, "items": ROWS, "next_page": 2}, {"total_count": total, "items": ROWS}]
    assert call(linked(pages), "--paginate", status=status).json["items"] == ROWS * 2


def test_the_total_is_compared_with_the_rows_of_pages_that_stay_apart(call):
    pages = [{"total": 4, "at": at, "rain": [0, 0]} for at in ([1, 2], [3, 4])]
    assert call(linked(pages), "--paginate").json == pages


@pytest.mark.parametrize(
    ("content_type", "tool"), [("application/json", WRITE), ("application/x-ndjson", ("listBoats",))]
)
def test_a_write_or_a_stream_with_a_next_link_fails(call, content_type, tool):
    answer = (200, {"Content-Type": content_type, "Link": "<?at=1>; rel=next"}, "[1]\n")
    assert call(lambda _: answer, "--paginate", tool=tool, status=1).out == "[1]\n"


def test_a_later_page_that_is_a_login_form_fails(call):
    assert call(linked([[1], "<html>Log in</html>"]), "--paginate", status=1).json == [1]


def reason(body, headers=None, query=""):
    return suggests_more(json.dumps(body).encode(), headers or {}, dict(parse_qsl(query)))


@pytest.mark.parametrize(
    ("body", "headers", "query", "named"),
    [
        ({"items": ROWS, "total": 304}, {}, "", "total"),
        ({"items": [{"price": 90}, {"price": 80}], "total": 30}, {}, "", "total"),
        ({"products": [{"price": 1}], "total": 194, "skip": 0, "limit": 1}, {}, "", "total"),
        ({"results": ROWS, "count": 304, "next": None}, {}, "", "count"),
        ({"results": ROWS, "count": 2, "total": 9}, {}, "", "total"),
        ({"results": ROWS, "total": 7}, {}, "offset=4", "total"),
        ({"data": ROWS, "meta": {"pagination": {"total": 9}}}, {}, "", "total"),
        ({"data": ROWS, "meta": {"current_page": 1, "last_page": 4}}, {}, "", "last_page"),
        ({"content": ROWS, "totalElements": 9, "last": False}, {}, "", "last"),
        ({"results": ROWS, "next": "https://api.test/?page=2"}, {}, "", "next"),
        ({"_embedded": {"rows": ROWS}, "_links": {"next": {"href": "/2"}}}, {}, "", "next"),
        ({"tracks": {"items": ROWS, "next": "/2"}}, {}, "", "next"),
        ({"nextPageToken": "abc"}, {}, "", "nextPageToken"),
        ({"value": ROWS, "@odata.nextLink": "/2"}, {}, "", "nextLink"),
        ({"members": ROWS, "response_metadata": {"next_cursor": "abc"}}, {}, "", "next_cursor"),
        ({"items": ROWS, "metadata": {"continue": "abc"}}, {}, "", "continue"),
        ({"records": ROWS, "offset": "itr/rec"}, {}, "", "offset"),
        ({"id": 1, "result": {"tools": ROWS, "nextCursor": "a"}}, {}, "", "nextCursor"),
        ({"values": ROWS, "isLast": False}, {}, "", "isLast"),
        (ROWS, {"x-total-count": "3"}, "", "x-total-count"),
        (ROWS, {"content-range": "0-1/3"}, "", "content-range"),
        (ROWS, {}, "per_page=2", "full page"),
        ({"rows": ROWS, "count": 2}, {}, "page[size]=2", "full page"),
        (ROWS, {"x-total-count": "2"}, "page=1&limit=2", "full page"),
        (ROWS, {"x-total-count": "2"}, "page=2&limit=2", "full page"),
        ({"rows": ROWS, "total": 2}, {}, "offset=2&limit=2", "full page"),
        ({"rows": ROWS, "totalHits": 9}, {"x-total-count": "2"}, "", "totalHits"),
        ({"hits": FIVE, "estimatedTotalHits": 45}, {}, "", "estimatedTotalHits"),
        ({"hits": FIVE, "page": 2, "totalPages": 3}, {}, "page=2", "totalPages"),
        (FIVE, {"x-total-count": "35"}, "page=2&limit=5", "x-total-count"),
        (FIVE * 6, {"x-total-count": "80"}, "page=2", "x-total-count"),
        (FIVE * 10, {"x-total-count": "120"}, "page=2&limit=100", "x-total-count"),
        ([], {"x-total-count": "35"}, "page=1", "x-total-count"),
        ({"results": ROWS, "total": 4, "next": 0}, {}, "from=2&limit=2", "total"),
        ({"results": ROWS, "total": 9, "next": None}, {}, "from=2024-01-01", "total"),
        ({"results": ROWS, "next": 2}, {}, "limit=2", "next"),
        ({"columns": list("abcde"), "rows": ROWS, "total": 4}, {}, "", "total"),
        ({"children": ROWS, "before": None, "after": "b"}, {}, "", "after"),
        ({"children": ROWS, "before": "b", "after": "c"}, {}, "after=a", "after"),
        ({"data": ROWS, "paging": {"cursors": {"before": "a", "after": "b"}}}, {}, "", "after"),
    ],
)
def test_signs_of_more(body, headers, query, named):
    assert named in reason(body, headers, query)


@pytest.mark.parametrize(
    ("body", "headers", "query"),
    [
        ({"id": 7, "items": ROWS, "total": 304}, {}, ""),
        ({"order": {"id": 7, "items": ROWS, "total": 304}}, {}, ""),
        ({"items": [{"price": 100, "quantity": 3}, {"price": 4}], "total": 304}, {}, ""),
        ({"items": ROWS, "total": 304, "currency": "EUR"}, {}, ""),
        ({"items": ROWS, "total": 30.5}, {}, ""),
        ({"name": "visits", "count": 5000, "tags": ["a"]}, {}, ""),
        ({"id": 1, "tags": ["a"], "next": "/posts/2"}, {}, "limit=1"),
        ({"id": "cus_1", "subscriptions": {"data": ROWS, "has_more": True}}, {}, ""),
        ({"total": 304, "used": 3}, {}, ""),
        ({"results": ROWS, "total": 2}, {}, "limit=2"),
        ({"results": ROWS, "total": 6}, {}, "offset=4&limit=2"),
        ({"results": ROWS, "total": 12}, {}, "page=3&per_page=5"),
        ({"results": ROWS, "count": 304, "next": None}, {}, "cursor=abc"),
        ({"results": ROWS, "has_more": False, "next_cursor": "abc"}, {}, "limit=2"),
        ({"results": ROWS, "cursor": "abc"}, {}, "cursor=abc"),
        ({"members": ROWS, "response_metadata": {"next_cursor": ""}}, {}, "limit=2"),
        (ROWS, {"x-next-page": "", "x-total": "2"}, ""),
        (ROWS, {"link": "</1>; rel=prev"}, "per_page=2"),
        (ROWS, {}, "per_page=3"),
        ("text", {}, "limit=1"),
        (FIVE, {"x-total-count": "35"}, "page=2"),
        (FIVE, {"x-total-count": "55"}, "page=2&limit=100"),
        (FIVE * 2, {"x-total-count": "40"}, "page=2&limit=30"),
        ([], {"x-total-count": "35"}, "page=9"),
        (ROWS, {"x-total-count": "4"}, "page=2&limit=2"),
        (ROWS, {"x-total-count": "2"}, "limit=3"),
        (ROWS, {"x-total-count": "2", "x-total-pages": "1"}, "limit=2"),
        ({"hits": FIVE, "hitsPerPage": 20, "page": 3, "totalPages": 3, "totalHits": 45}, {}, "page=3&hitsPerPage=20"),
        ({"hits": FIVE, "hitsPerPage": 20, "page": 2, "nbPages": 3, "nbHits": 45}, {}, "page=2"),
        ({"hits": FIVE, "page": 3, "totalPages": 3, "total": 19}, {}, "page=3"),
        ({"hits": FIVE, "limit": 5, "offset": 0, "estimatedTotalHits": 5}, {"x-total-count": "5"}, "limit=5"),
        ({"hits": FIVE, "total": 45}, {}, "from=40&size=20"),
        ({"results": ROWS, "total": 6, "limit": 20, "from": 1, "next": None}, {}, "from=1"),
        ({"results": [0], "total": 6, "limit": 20, "from": 0, "next": None}, {}, "from=0"),
        ({"before": "a1", "after": "b2", "commits": ROWS}, {}, ""),
    ],
)
def test_no_false_alarm(body, headers, query):
    assert reason(body, headers, query) == ""


NAMES = st.sampled_from(["id", "total", "count", "next", "items", "meta", "page", "price", "offset", "has_more"])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)


@given(
    st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner)),
    st.dictionaries(st.sampled_from(["x-total", "x-next-page", "content-range", "link"]), st.text(max_size=6)),
    st.dictionaries(NAMES, st.text(max_size=3)),
)
def test_any_result_gets_a_short_verdict(body, headers, asked):
    assert len(suggests_more(json.dumps(body).encode(), headers, asked)) < 200
