import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.output.spans import whole
from skiff.sources.api.http_pages import next_link
from skiff.sources.paging.merging import merge

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)


def numbered(answer):
    """A server whose page N links to page N + 1, for as long as `answer(N)` gives a list."""

    def respond(request):
        page = int(request.target.partition("=")[2] or 1)
        body = answer(page)
        return (200, {"Link": f'<?page={page + 1}>; rel="next"'}, body) if isinstance(body, list) else body

    return respond


@pytest.mark.parametrize(
    ("header", "address"),
    [
        ('<p1>; rel="prev", <p?a=1,2;b>; rel="next"', "p?a=1,2;b"),
        ("<a>;REL=Next;title=x", "a"),
        ('<a>; rel="last next"', "a"),
        ('<a>; title="x, <b>; rel=next"; rel=prev, <c>; rel=next', "c"),
        ('<a>; rel="next-archive", <b>; anchor="next"', ""),
        ("rel=next", ""),
    ],
)
def test_the_next_link(header, address):
    assert next_link(header) == address


@given(st.text('<>;,"\\= relnext'))
def test_any_link_header_gives_a_part_of_itself(header):
    assert next_link(header) in header


@pytest.mark.parametrize(
    ("pages", "merged"),
    [
        ([b"[1.10, 1e400]", b" [ ] ", b"\xef\xbb\xbf[9223372036854775809]"], b"[1.10, 1e400,9223372036854775809]"),
        ([b'{"n": 1.0, "items": [1]}', b'{"n": 2.0, "items": [2]}', b'{"items": null}'], b'{"n":2.0,"items":[1,2]}'),
        ([b'{"one": {"a": [1]}}', b'{"one": {"a": [2]}}'], b'{"one":{"a":[1,2]}}'),
        ([b'{"one": {"a": 1}, "b": []}', b'{"one": {"a": 2}}'], b'[{"one": {"a": 1}, "b": []},{"one": {"a": 2}}]'),
        ([b'{"a": [1]}', b'{"a": {"id": 2}}'], b'[{"a": [1]},{"a": {"id": 2}}]'),
        ([b'{"a": [1], "next": {"at": 2}}', b'{"a": [2], "next": null}'], b'{"a":[1,2],"next":null}'),
        ([b"[1]", b'{"a": [2]}'], b'[[1],{"a": [2]}]'),
        ([b"a,b", b"c,d\n"], b"a,b\nc,d\n"),
    ],
)
def test_merging_loses_no_item_and_changes_no_digit(pages, merged):
    assert merge(pages).data == merged


def merged_value(pages, path=None):
    return json.loads(merge([json.dumps(page).encode() for page in pages], path).data)


@pytest.mark.parametrize("name", ["rows", "users"])
@pytest.mark.parametrize(
    "side",
    [
        {"meta": {"columns": ["id", "n"]}},
        {"columns": ["id", "n"]},
        {"units": ["m", "s"]},
        {"included": [{"id": 8}, {"id": 9}]},
        {"query": {"terms": ["a"]}},
    ],
)
def test_a_side_list_is_kept_once(side, name):
    rows = [{"id": n} for n in range(4)]
    assert merged_value([side | {name: rows[:2]}, side | {name: rows[2:]}]) == side | {name: rows}


@pytest.mark.parametrize(
    ("pages", "merged"),
    [
        ([[0], [0]], [0, 0]),
        ([{"messages": ["ok"]}] * 2, {"messages": ["ok", "ok"]}),
        ([{"ticks": [0]}] * 2, {"ticks": [0, 0]}),
        ([{"units": ["m"], "rows": [0]}] * 2, {"units": ["m"], "rows": [0, 0]}),
        ([{"columns": ["n"], "ticks": [0]}] * 2, {"columns": ["n"], "ticks": [0, 0]}),
        ([{"ticks": [0], "links": [1]}, {"ticks": [0], "links": [2]}], {"ticks": [0, 0], "links": [1, 2]}),
        ([{"at": [1], "values": [0]}, {"at": [2], "values": [0]}], {"at": [1, 2], "values": [0, 0]}),
        ([{"a": [1], "b": [0]}, {"a": [2], "b": [0]}, {"a": [3], "b": []}], {"a": [1, 2, 3], "b": [0, 0]}),
        ([{"columns": ["n"], "rows": [0]}] * 2 + [{"rows": []}], {"columns": ["n"], "rows": [0, 0]}),
    ],
)
def test_rows_that_repeat_are_all_kept(pages, merged):
    assert merged_value(pages) == merged


@pytest.mark.parametrize(
    "pages",
    [
        [{"at": [1, 2], "rain": [0, 0]}, {"at": [3, 4], "rain": [0, 0]}],
        [{"a": [1], "b": [2, 3]}] * 2,
        [{"columns": ["n"], "rows": []}] * 2,
    ],
)
def test_pages_stay_apart_if_a_repeated_list_may_or_may_not_be_rows(pages):
    assert merged_value(pages) == pages


def test_a_connection_keeps_its_rows_under_any_name():
    pages = [{"meta": {"edges": [{"c": n}], "alias": [{"ok": 1}], "facets": ["a"]}} for n in (1, 2)]
    merged = {"edges": [{"c": 1}, {"c": 2}], "alias": [{"ok": 1}] * 2, "facets": ["a"]}
    assert merged_value(pages, ["meta"]) == {"meta": merged}


@given(
    st.lists(st.lists(VALUES, max_size=3), min_size=1, max_size=3).filter(any), st.text(), st.sampled_from([None, 1])
)
def test_merged_lists_are_the_lists_joined(pages, key, indent):
    texts = [json.dumps({key: page}, indent=indent, ensure_ascii=bool(indent)).encode() for page in pages]
    assert json.loads(merge(texts).data) == {key: [item for page in pages for item in page]}


@given(VALUES, st.integers(0, 40), st.sampled_from([b"", b",", b"}", b'"', b"\xff"]))
def test_spans_agree_with_a_parser(value, at, noise):
    data = json.dumps(value).encode()
    data = data[:at] + noise + data[at:]
    try:
        expected = json.loads(data.decode("utf-8", "replace"))
    except ValueError:
        assert whole(data) is None
    else:
        members = {name: span.value() for name, span in whole(data).members().items()}
        assert members == (expected if isinstance(expected, dict) else {})


def test_a_next_page_is_mentioned_or_followed(api, serve):
    server = serve(numbered(lambda page: [page] if page < 3 else "[3]"))
    assert api.send(server.url).content.data == b"[1]"
    assert "--paginate" in api.caller.notes
    api.caller.notes = ""
    assert api.send(server.url, paginate=True, max_pages=3).content.data == b"[1,2,3]"
    assert api.caller.notes == ""


@pytest.mark.parametrize(("options", "pages"), [({"max_pages": 2}, 2), ({"max_pages": 1}, 1)])
def test_stopping_early_is_said(api, serve, options, pages):
    server = serve(numbered(lambda page: [page]))
    assert json.loads(api.send(server.url, paginate=True, **options).content.data) == list(range(1, pages + 1))
    assert f"stopped after {pages} page" in api.caller.notes and len(server.requests) == pages


@pytest.mark.parametrize(("last", "merged"), [("/a", b'["/a","/b"]'), ("/b", b'["/a","/b"]')])
def test_a_loop_ends_without_a_page_twice(api, serve, last, merged):
    links = {"/a": "/b", "/b": last}
    server = serve(lambda request: (200, {"Link": f"<{links[request.target]}>; rel=next"}, [request.target]))
    reply = api.send(f"{server.url}/a", paginate=True)
    assert reply.content.data == merged
    assert "incomplete" in reply.error.message


@pytest.mark.parametrize("failure", [(404, {}, "gone"), None, (200, {"Content-Type": "image/png"}, b"\0")])
def test_a_later_failure_keeps_what_was_fetched(api, serve, waits, failure):
    reply = api.send(serve(numbered(lambda page: [page] if page < 3 else failure)).url, paginate=True)
    assert reply.content.data == b"[1,2]"
    assert "page 3 failed" in reply.error.message and reply.error.status == 1


def test_a_write_is_not_repeated_for_its_next_page(api, serve):
    server = serve(numbered(lambda page: [page]))
    reply = api.send(server.url, "POST", paginate=True)
    assert reply.content.data == b"[1]"
    assert "incomplete" in reply.error.message
    assert len(server.requests) == 1
