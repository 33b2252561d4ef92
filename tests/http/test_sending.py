import gzip
import socket
import threading
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.base import limits
from skiff.base.errors import CancelledError, ConnectError, LimitError, SourceError, TimedOutError, UsageError
from skiff.base.http import sending
from skiff.base.http.request import Request
from skiff.output.reply import Blob, Stream


def in_turn(*answers):
    rest = list(answers)
    return lambda request: rest.pop(0) if len(rest) > 1 else rest[0]


@pytest.mark.parametrize(
    "target", ["/a%2Fb/%2e%2e/../c", "//x", "/?a[b]=1|2&c=%7e%zz&d=^`{}", "/;m=1,2/.a?", "/a+b?q=+"]
)
def test_a_url_reaches_the_wire_as_built(api, serve, target):
    server = serve()
    api.send(server.url + target)
    assert server.requests[0].target == target


def test_only_what_cannot_be_on_a_request_line_is_encoded(api, serve):
    server = serve()
    api.send(f"{server.url}?q=é b#part", headers={"X-Name": "é☃"})
    assert server.requests[0].target == "/?q=%C3%A9%20b"
    assert server.requests[0].headers["X-Name"].encode("latin-1").decode() == "é☃"


@pytest.mark.parametrize("headers", [{"X-A": "1\r\nX-B: 2"}, {"X-A": "\0"}, {"X A": "1"}, {"": "1"}])
def test_a_header_cannot_become_two(headers):
    with pytest.raises(UsageError, match="header"):
        Request("GET", "http://127.0.0.1/", headers)


def test_the_body_decides_the_length(api, serve):
    server, body = serve(), bytes(range(256)) * 3000
    api.send(server.url, "PUT", body, headers={"content-length": "1", "Transfer-Encoding": "chunked"})
    api.send(server.url, "POST")
    assert server.requests[0].body == body
    assert server.requests[1].headers.get_all("Content-Length") == ["0"]


@pytest.mark.parametrize(("seconds", "shared"), [(30, True), (1, False)])
def test_a_write_shares_a_connection_only_while_the_server_will_not_close_it(api, serve, seconds, shared):
    server = serve(lambda _: (200, {"Keep-Alive": f"timeout={seconds}, max=9"}, "ok"))
    for method in ("GET", "HEAD", "GET", "DELETE"):
        api.send(server.url, method)
    first, second, third, write = (request.port for request in server.requests)
    assert (first == second == third, third == write) == (True, shared)


def test_a_write_on_a_kept_connection_that_drops_is_not_repeated(api, serve):
    server = serve(in_turn((200, {"Keep-Alive": "timeout=30"}, "one"), None, "two"))
    api.send(server.url)
    with pytest.raises(ConnectError):
        api.send(server.url, "POST")
    assert [request.method for request in server.requests] == ["GET", "POST"]


def test_a_kept_connection_that_the_server_drops_is_replaced_quietly(api, serve):
    server = serve(in_turn("one", None, "two"))
    assert [api.send(server.url).content.data for _ in range(2)] == [b"one", b"two"]
    assert api.caller.notes == ""


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_a_write_that_may_have_run_is_sent_once(api, serve, waits, method):
    server = serve(in_turn(None, (503, {"Retry-After": 0}, "busy")))
    with pytest.raises(ConnectError) as raised:
        api.send(server.url, method)
    assert "may have run" in raised.value.hint
    assert api.send(server.url, method).error.message == "HTTP 503 Service Unavailable: busy"
    assert len(server.requests) == 2


def test_a_write_is_repeated_after_429(api, serve, waits):
    server = serve(in_turn((429, {"Retry-After": 7}, ""), "done"))
    assert api.send(server.url, "POST", b"x").content.data == b"done"
    assert [request.body for request in server.requests] == [b"x", b"x"]
    assert waits == [7]
    assert "HTTP 429; trying again in 7 s" in api.caller.notes


def test_a_read_backs_off_and_then_gives_up(api, serve, waits):
    server = serve(in_turn(None, (500, {}, ""), (502, {}, ""), (503, {}, "still down")))
    assert api.send(server.url).error.message.endswith("still down")
    assert waits == [0.25, 0.5, 1]


def test_a_read_that_is_cut_short_is_fetched_again(api, serve, waits):
    server = serve(in_turn((200, {"Content-Length": 9}, iter([b"[1,"])), [1, 2]))
    assert api.send(server.url).content.data == b"[1, 2]"


@pytest.mark.parametrize(("after", "timeout"), [(61, 120), (30, 10)])
def test_a_long_wait_is_reported_instead_of_taken(api, serve, waits, after, timeout):
    server = serve(lambda _: (429, {"Retry-After": after}, ""))
    assert f"wait {after} s" in api.send(server.url, source=api.source({"timeout": timeout})).error.hint
    assert waits == []


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("5", 5), ("1.5", 1.5), ("Sun, 06 Nov 1994 08:49:47 GMT", 10), ("Sunday, 06-Nov-94 08:00:00 GMT", 0), ("x", None)],
)
def test_retry_after_in_both_forms(value, seconds):
    assert sending.retry_after({"retry-after": value, "date": "Sun, 06 Nov 1994 08:49:37 GMT"}) == seconds


@given(st.text() | st.from_regex(r"\d{1,3} Nov \d{1,12} \d{1,9}:\d\d:\d\d \+\d{1,20}", fullmatch=True))
def test_any_retry_after_is_a_wait_or_nothing(value):
    assert (sending.retry_after({"retry-after": value}) or 0) >= 0


def test_silence_times_out_once(api, serve):
    done = threading.Event()
    server = serve(lambda _: done.wait(30) and None)
    with pytest.raises(TimedOutError, match=r"0\.3 s"):
        api.send(server.url, source=api.source({"timeout": 0.3}))
    done.set()
    assert len(server.requests) <= 1


@pytest.mark.parametrize("answer", [None, (429, {"Retry-After": 50}, "")])
def test_a_caller_who_leaves_ends_the_wait(api, serve, answer):
    done = threading.Event()

    def respond(_):
        api.caller.present = False
        return answer or (done.wait(30) and None)

    server = serve(respond)
    with pytest.raises(CancelledError):
        api.send(server.url, "POST")
    done.set()
    assert len(server.requests) == 1


def test_a_refused_connection_says_that_nothing_was_sent(api):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ConnectError, match="refused") as raised:
            api.send(f"http://127.0.0.1:{unused.getsockname()[1]}", "POST")
    assert "nothing was sent" in raised.value.hint


def test_gzip(api, serve):
    server = serve(lambda _: (200, {"Content-Encoding": "gzip"}, gzip.compress(b"text" * 200_000)))
    assert api.send(server.url).content.data == b"text" * 200_000
    assert server.requests[0].headers["Accept-Encoding"] == "gzip"


@pytest.mark.parametrize("coding", ["gzip", "br"])
def test_a_body_that_cannot_be_decompressed_is_an_error(api, serve, coding):
    with pytest.raises(ConnectError, match="decompress"):
        api.send(serve(lambda _: (200, {"Content-Encoding": coding}, b"not packed")).url)


@pytest.mark.parametrize("media_type", ["application/json", "application/zip", "application/x-ndjson"])
def test_a_body_that_inflates_without_end_is_refused(api, serve, media_type):
    def endless():
        packer = zlib.compressobj(wbits=31)
        yield packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
        block = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
        while True:
            yield block

    server = serve(lambda _: (200, {"Content-Type": media_type, "Content-Encoding": "gzip"}, endless()))
    with pytest.raises(LimitError, match="256 MB"):
        reply = api.send(server.url)
        if reply.error:
            raise reply.error
        for _ in reply.content.chunks:
            pass


def test_a_declared_length_over_the_limit_is_refused_unread(api, serve):
    server = serve(lambda _: (200, {"Content-Length": limits.MESSAGE_BYTES + 1}, iter([])))
    with pytest.raises(LimitError, match="256 MB"):
        api.send(server.url)


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("text/plain; charset=ISO-8859-1", "café".encode("latin-1")),
        ('text/csv;CHARSET="utf-16"', "café".encode("utf-16")),
        ("text/plain; charset=unheard-of", "café".encode()),
        ("application/vnd.github.diff; charset=utf-8", "café".encode()),
    ],
)
def test_text_is_read_in_its_charset(api, serve, media_type, body):
    server = serve(lambda _: (200, {"Content-Type": media_type}, body))
    assert api.send(server.url).content.data == "café".encode()
    assert api.send(server.url, raw=True).content.data == body


def test_binary_and_empty_bodies(api, serve):
    png, large = {"Content-Type": "image/png; charset=utf-8"}, bytes(9 << 20)
    server = serve(in_turn((200, png, b"\x89PNG"), (200, png, large), (204, {}, "")))
    small = api.send(server.url).content
    assert isinstance(small, Blob) and (small.data, small.media_type) == (b"\x89PNG", "image/png")
    stream = api.send(server.url).content
    assert stream.binary and b"".join(stream.chunks) == large
    empty = api.send(server.url)
    assert (empty.content, empty.error, empty.envelope["status"]) == (None, None, 204)


def test_events_are_passed_on_before_the_stream_ends(api, serve):
    seen = threading.Event()

    def events():
        yield b"data: 1\n\n"
        yield b"data: 2\n\n" if seen.wait(30) else b"too late"

    stream = api.send(serve(lambda _: (200, {"Content-Type": "text/event-stream"}, events())).url).content
    assert isinstance(stream, Stream) and next(stream.chunks) == b"data: 1\n\n"
    seen.set()
    assert b"".join(stream.chunks) == b"data: 2\n\n"


def test_an_error_quotes_its_body_and_an_endless_one_is_cut(api, serve):
    server = serve(in_turn((422, {}, {"errors": ["too short"]}), (400, {}, iter(lambda: b"x" * 65536, None))))
    reply = api.send(server.url)
    assert reply.error.message.endswith(': {"errors":["too short"]}')
    assert (reply.content, reply.envelope["status"]) == (None, 422)
    assert len(api.send(server.url).error.message) < 2 * limits.MEGABYTE


@pytest.mark.parametrize(
    ("status", "method", "sent"),
    [
        (301, "GET", [("GET", b"x")]),
        (303, "POST", [("GET", b"")]),
        (307, "POST", [("POST", b"x")]),
        (308, "DELETE", [("DELETE", b"x")]),
        (301, "POST", []),
        (302, "DELETE", []),
    ],
)
def test_redirects_never_turn_a_write_into_something_else(api, serve, status, method, sent):
    server = serve(in_turn((status, {"Location": "../new"}, ""), "ok"))
    reply = api.send(f"{server.url}/a/old", method, b"x")
    assert [(request.method, request.body) for request in server.requests if request.target == "/new"] == sent
    assert sent or "../new" in reply.error.hint


def test_a_write_is_not_redirected_to_another_origin(api, serve):
    other = serve()
    assert api.send(serve(lambda _: (307, {"Location": other.url}, "")).url, "POST", b"x").error
    assert other.requests == []


@pytest.mark.parametrize("location", ["/again", "ftp://127.0.0.1/x", "http://[broken"])
def test_a_redirect_that_leads_nowhere(api, serve, location):
    with pytest.raises(SourceError, match=r"more than 10|cannot be followed"):
        api.send(serve(lambda _: (302, {"Location": location}, "")).url)
