"""How each kind of response comes out of the real command."""

import time
from pathlib import Path


def test_an_endless_event_stream_ends_with_head(call):
    def events():
        while True:
            yield b"data: tick\n"
            time.sleep(0.01)

    assert (
        call(lambda _: (200, {"Content-Type": "text/event-stream"}, events()), "--head", "2").out == "data: tick\n" * 2
    )


def test_a_download_becomes_a_file(call):
    path = Path(call(lambda _: (200, {"Content-Type": "application/zip"}, iter([b"PK", b"\0\1"]))).out.strip())
    assert (path.suffix, path.read_bytes()) == (".zip", b"PK\0\1")


def test_text_in_another_charset(call):
    assert call(lambda _: (200, {"Content-Type": "text/plain; charset=Shift_JIS"}, "船".encode("sjis"))).out == "船\n"


def test_no_content(call):
    assert call(lambda _: (204, {}, "")).out == ""
    assert call(lambda _: (204, {}, ""), "--json").out == "null\n"


def test_a_long_error_that_echoes_a_secret(call):
    def echo(request):
        return 403, {}, f"bad token {request.headers['Authorization'].split()[1]} " + "more " * 5000

    header = ("--auth-header", "Authorization:Bearer env:TOKEN")
    result = call(echo, *header, "--verbose", env={"TOKEN": "s3cret-token"}, status=1)
    assert result.out == "" and "HTTP 403 Forbidden: bad token ***" in result.err
    assert "s3cret" not in result.err and len(result.err.partition("error:")[2]) < 1024


def test_a_failed_page_exits_1_after_the_pages_before_it(call):
    def pages(request):
        return (404, {}, "") if "page" in request.target else (200, {"Link": "<?page=2>; rel=next"}, [1])

    result = call(pages, "--paginate", status=1)
    assert result.json == [1] and "incomplete" in result.err
