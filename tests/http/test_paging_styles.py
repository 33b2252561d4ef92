"""`--paginate` gives each row once, in every style, or fails."""

import json
import random
from dataclasses import dataclass
from urllib.parse import parse_qsl

import pytest

from skiff.output.options import OutputOptions
from skiff.sources.connection import Call, Paging
from skiff.sources.openapi.openapi_connection import OpenApiConnection
from support.openapi import Api

NUMBER, TEXT = {"type": "integer"}, {"type": "string"}
# The parameter that each style moves.
STYLES = {
    **dict.fromkeys(("link", "url", "relative", "hal", "page0", "page1", "pages", "page404"), ("page", NUMBER)),
    **dict.fromkeys(("cursor", "header", "nested"), ("cursor", TEXT)),
    "token": ("pageToken", TEXT),
    "last-id": ("starting_after", TEXT),
    "from": ("from", NUMBER),
    "offset": ("offset", NUMBER),
    "offset1": ("startIndex", NUMBER),
}


@dataclass
class Listing:
    style: str
    total: int
    cap: int = 1000
    default: int = 10
    counts: str = ""  # where it gives the total
    ignores: bool = False

    @property
    def rows(self):
        ids = range(self.total)
        return [{"id": n, "title": f"é{n}"} for n in (reversed(ids) if self.style == "from" else ids)]

    def _start(self, at, size):
        if at is None or self.ignores:
            return 0
        if STYLES[self.style][0] == "page":
            return max(int(at) - (self.style != "page0"), 0) * size
        at = int(str(at).removeprefix("/c"))
        return {"last-id": at + 1, "from": self.total - 1 - at, "offset1": max(at - 1, 0)}.get(self.style, at)

    def __call__(self, request):
        asked = request.json if request.body else dict(parse_qsl(request.target.partition("?")[2]))
        size = min(int(asked.get("limit", self.default)), self.cap)
        start = self._start(asked.get(STYLES[self.style][0]), size)
        rows, more = self.rows[start : start + size], start + size < self.total
        if self.style == "page404" and start and not rows:
            return 404, {}, {"detail": "Invalid page."}
        link, cursor = f"/rows?page={start // size + 2}&limit={size}", f"/c{start + size}"
        headers = {"X-Total-Count": self.total} if self.counts == "header" else {}
        headers |= {"link": {"Link": f"<{link}>; rel=next"}, "header": {"X-Next-Cursor": cursor}}.get(
            self.style if more else "", {}
        )
        body = {
            "url": {"next": f"http://{request.headers['Host']}{link}" if more else None},
            "relative": {"next_page_url": link[1:]} if more else {},
            "hal": {"_links": {"next": {"href": link}} if more else {}},
            "pages": {"total_pages": -(-self.total // size)},
            "cursor": {"next_cursor": cursor if more else ""},
            "nested": {"paging": {"next": {"cursor": cursor}}} if more else {},
            "token": {"nextPageToken": cursor} if more else {},
            "last-id": {"has_more": more},
            "from": {"from": rows[0]["id"] if rows else None, "next": rows[-1]["id"] - 1 if more else None},
        }.get(self.style, {})
        body |= {"total": self.total} if self.counts == "body" else {}
        return 200, headers, body | {"items": rows} if body or self.style in ("relative", "nested", "token") else rows


@pytest.fixture
def run(api, serve):
    server, connection = serve(None), OpenApiConnection()

    def call(respond, parameters, arguments=None, *, paging=Paging(), method="get", read_only=None, source=None):  # noqa: B008
        server.respond, api.caller.notes = respond, ""
        server.requests.clear()
        if method == "get":
            inputs = {"parameters": [{"name": name, "in": "query", "schema": it} for name, it in parameters.items()]}
        else:
            schema = {"type": "object", "properties": parameters}
            inputs = {"requestBody": {"content": {"application/json": {"schema": schema}}}}
        paths = {"/rows": {method: {"operationId": "op"} | inputs}}
        spec = Api({"openapi": "3.1.0", "servers": [{"url": server.url}], "paths": paths})
        operation = spec.operations["op"]
        operation.read_only = operation.read_only or bool(read_only)
        source = source or api.source()
        api.ctx.deadline.set(source.timeout)
        asked = Call(operation, arguments or {}, spec.catalog.state, OutputOptions(), paging)
        return connection.call(api.ctx, source, asked)

    call.requests = server.requests
    yield call
    connection.close()


def parameters(style, size=NUMBER):
    return dict([STYLES[style]]) | {"limit": size}


def rows_of(reply):
    value = json.loads(reply.content.data)
    return value["items"] if isinstance(value, dict) else value


@pytest.mark.parametrize("style", STYLES)
def test_every_row_comes_once(run, style):
    chance = random.Random(style)
    for _ in range(30):
        cap, given = chance.choice([3, 7, 10, 50, 1000]), chance.choice([None, None, 2, 5, 20, 60])
        total = chance.choice(
            [0, 1, chance.randrange(60), min(cap, given or 100) * chance.randint(1, 3) + chance.randint(0, 1)]
        )
        listing = Listing(style, total, cap, counts=chance.choice(["", "header", "body"]))
        size = NUMBER | chance.choice([{}, {"maximum": 25}])
        reply = run(listing, parameters(style, size), {"limit": given} if given else {})
        assert rows_of(reply) == listing.rows, (listing, given)
        # One page that is exactly full, and is silent about a next, may always be a part.
        assert not reply.error or (len(run.requests) == 1 and "full page" in reply.error.message), (listing, given)
        assert "/c" not in reply.content.string()


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("counts", ["", "body"])
def test_a_server_that_ignores_the_parameter_fails_without_a_row_twice(run, style, counts):
    listing = Listing(style, 120, cap=50, counts=counts, ignores=True)
    reply = run(listing, parameters(style))
    assert rows_of(reply) == listing.rows[:50]
    assert "incomplete" in reply.error.message and len(run.requests) <= 3


def test_a_short_list_is_whole_though_the_page_is_ignored(run):
    reply = run(Listing("page1", 7, ignores=True), parameters("page1"))
    assert len(rows_of(reply)) == 7 and not reply.error


@pytest.mark.parametrize("style", ["cursor", "offset", "page1"])
def test_a_search_by_post_is_paged_only_if_it_is_known_to_read(run, api, style):
    listing = Listing(style, 25, cap=10, counts="body")
    assert rows_of(run(listing, parameters(style), {"limit": 10}, method="post", read_only=True)) == listing.rows
    assert "incomplete" in run(listing, parameters(style), method="post").error.message
    assert len(run.requests) == 1 and b"limit" not in run.requests[0].body
    run(listing, parameters(style), method="post", paging=None)
    assert "more pages" in api.caller.notes and "--paginate" not in api.caller.notes


@pytest.mark.parametrize(
    ("size", "arguments", "most", "query"),
    [
        ({}, {}, None, "limit=100"),
        ({"maximum": 250}, {}, None, "limit=250"),
        ({"maximum": 2**31 - 1}, {}, None, "limit=100"),
        ({"enum": [10, 50]}, {}, None, "limit=50"),
        ({"default": 500}, {}, None, ""),
        ({}, {"limit": 5}, None, "limit=5"),
        ({}, {"page": 2}, None, "page=2"),
        ({}, {}, 2, ""),
    ],
)
def test_the_size_of_a_page(run, size, arguments, most, query):
    run(Listing("page1", 3), parameters("page1", NUMBER | size), arguments, paging=Paging(most))
    assert run.requests[0].target.partition("?")[2] == query


def test_a_size_that_is_refused_is_left_out(run):
    listing = Listing("offset", 25)
    reply = run(
        lambda request: (400, {}, "no") if "limit" in request.target else listing(request), parameters("offset")
    )
    assert rows_of(reply) == listing.rows and not reply.error


@pytest.mark.parametrize(
    ("style", "arguments", "skipped"),
    [("page1", {"page": 2}, 10), ("page1", {"page": 0}, 0), ("page0", {"page": 1}, 10), ("offset", {"offset": 7}, 7)],
)
@pytest.mark.parametrize("counts", ["", "body"])
def test_it_begins_where_the_caller_says(run, style, arguments, skipped, counts):
    listing = Listing(style, 35, counts=counts)
    declared = {"page": NUMBER | {"default": 0}} if style == "page0" else {}
    reply = run(listing, parameters(style) | declared, arguments)
    assert rows_of(reply) == listing.rows[skipped:] and not reply.error


@pytest.mark.parametrize("style", STYLES)
def test_stopping_early_is_said(run, api, style):
    listing = Listing(style, 50, counts="body")
    reply = run(listing, parameters(style), paging=Paging(2))
    assert rows_of(reply) == listing.rows[: 19 if style == "offset1" else 20] and not reply.error
    assert "stopped after 2 pages" in api.caller.notes
    run(listing, parameters(style), paging=None)
    assert api.caller.notes.count("\n") == 1 and "--paginate" in api.caller.notes


def test_a_limit_on_depth_is_not_the_end(run):
    listing = Listing("offset", 500, cap=50)
    reply = run(
        lambda request: (400, {}, "deep") if "offset=100" in request.target else listing(request), parameters("offset")
    )
    assert len(rows_of(reply)) == 100 and "page 3 failed" in reply.error.message


def test_a_silent_cap_with_no_way_on_fails(run):
    assert "incomplete" in run(Listing("offset", 500, cap=50), {"limit": NUMBER | {"maximum": 100}}).error.message


def test_credentials_do_not_follow_an_address_in_the_body_elsewhere(run, api, serve):
    other = serve(lambda _: {"items": [2], "next": None})
    source = api.source({"auth-header": ["Authorization:Bearer env:TOKEN"]})
    assert rows_of(run(lambda _: {"items": [1], "next": f"{other.url}/rows"}, {}, source=source)) == [1, 2]
    assert run.requests[0].headers["Authorization"] and not other.requests[0].headers["Authorization"]


def test_progress_is_told_for_each_page(run, api, monkeypatch):
    told = []
    monkeypatch.setattr(type(api.ctx), "progress", lambda _, *said: told.append(said))
    run(Listing("offset", 25, cap=10, counts="body"), parameters("offset"))
    assert told == [(1, 3, "pages"), (2, 3, "pages"), (3, 3, "pages")]


def test_a_null_next_ends_a_list_whose_offset_is_a_token(run):
    reply = run(lambda _: {"items": [{"id": n} for n in range(20)], "next_page": None}, {"offset": TEXT})
    assert not reply.error and len(run.requests) == 1


def test_fields_of_a_parameter_are_stepped(run):
    def respond(request):
        return [{"id": n} for n in range(250)][request.json["page"].get("offset", 0) :][: request.json["page"]["limit"]]

    page = {"type": "object", "properties": {"offset": NUMBER, "limit": NUMBER}}
    assert len(rows_of(run(respond, {"page": page}, method="post", read_only=True))) == 250


def query(request):
    return dict(parse_qsl(request.target.partition("?")[2]))


def test_an_offset_is_not_sent_beside_a_cursor(run):
    def respond(request):
        start = int(query(request).get("cursor", "c0")[1:]) + int(query(request).get("offset", 0))
        return {"items": list(range(30))[start : start + 7], "next_cursor": f"c{start + 7}" if start < 23 else None}

    reply = run(respond, {"cursor": TEXT, "offset": NUMBER}, {"offset": 5})
    assert rows_of(reply) == list(range(5, 30)) and not reply.error


def then(listing, later, run):
    return lambda request: listing(request) if len(run.requests) == 1 else later


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "later",
    [
        {"ok": False, "error": "internal_error"},
        {"error": "backend unavailable", "items": []},
        {"success": False, "message": "Rate limit exceeded"},
        {"code": 429, "items": None},
        {"oops": "try later"},
    ],
)
def test_an_error_with_a_good_status_is_not_the_end(run, style, later):
    listing = Listing(style, 30, cap=10)
    reply = run(then(listing, later, run), parameters(style))
    assert rows_of(reply) == listing.rows[:10]
    assert "page 2 failed" in reply.error.message and f'"{next(iter(later))}"' in reply.error.message


@pytest.mark.parametrize("style", ["token", "cursor", "offset", "page1"])
@pytest.mark.parametrize("later", [{}, {"items": None, "error": None}, {"kind": "list", "nextSyncToken": "s"}])
def test_an_empty_last_page_may_omit_its_list(run, style, later):
    listing = Listing(style, 30, cap=10)
    reply = run(then(listing, later, run), parameters(style))
    assert rows_of(reply) == listing.rows[:10] and not reply.error


def colours(rows, says, deepest=1000):
    def respond(request):
        offset = int(query(request).get("offset", 0))
        known = {"offset": offset, "total": len(rows)}
        return {"items": rows[min(offset, deepest) :][:2]} | {name: known[name] for name in says}

    return respond


@pytest.mark.parametrize(
    ("letters", "says"),
    [("rgbrgb" * 4, ["total"]), ("rgbrgb" * 4, ["offset"]), ("r" * 12, ["offset", "total"]), ("r" * 11, ["offset"])],
)
def test_rows_without_ids_may_repeat(run, letters, says):
    rows = [{"colour": letter} for letter in letters]
    reply = run(colours(rows, says), parameters("offset"), {"limit": 2})
    assert rows_of(reply) == rows and not reply.error
    assert json.loads(reply.content.data).get("offset", 0) == 0


@pytest.mark.parametrize("says", [["total"], ["offset"], ["offset", "total"]])
@pytest.mark.parametrize("deepest", [0, 4])
def test_rows_without_ids_do_not_come_twice_where_the_offset_is_ignored(run, says, deepest):
    rows = [{"colour": letter} for letter in "abcdefghijkl"]
    reply = run(colours(rows, says, deepest), parameters("offset"), {"limit": 2})
    assert rows_of(reply) == rows[: deepest + 2] and "same rows" in reply.error.message


def test_a_cap_on_rows_is_not_called_pages(run, api):
    run(lambda _: {"rows": [[1]], "truncated": True}, {}, paging=None)
    assert "cut the result short" in api.caller.notes and "pages" not in api.caller.notes


def test_a_remote_caller_is_told_of_its_own_argument(run, api):
    api.ctx.remote = True
    run(Listing("cursor", 30), parameters("cursor"), paging=None)
    assert "; paginate gets" in api.caller.notes
