import json
import os
from pathlib import Path

import jmespath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.errors import SkiffError, UsageError
from skiff.output import compact, narrowing, spool
from skiff.output.options import OutputOptions
from skiff.output.rendering import render
from skiff.output.reply import Blob, Reply, Stream, Text
from support.callers import Buffers

ROWS = '{\n "total": 3,\n "items": [{"id": 1, "name": "a b"}, {"id": 2, "name": "c"}, {"id": 3, "name": "d"}]\n}'
TEXTS = st.text(st.sampled_from('ab \\"\n\té\0{},:'), max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXTS, inner, max_size=4),
)


@pytest.fixture
def ctx(tmp_path):
    return Context(str(tmp_path), {"HOME": str(tmp_path)}, Buffers())


def shown(ctx, content, **options):
    args = OutputOptions({name.replace("_", "-"): value for name, value in options.items()})
    args.check()
    return b"".join(render(ctx, content if isinstance(content, Reply) else Reply(content), args)).decode()


@pytest.mark.parametrize(
    ("options", "output"),
    [
        ({}, ROWS + "\n"),
        ({"raw": True}, ROWS),
        ({"json": True}, '{"total":3,"items":[{"id":1,"name":"a b"},{"id":2,"name":"c"},{"id":3,"name":"d"}]}\n'),
        ({"head": 1}, '{"total":3,"items":[{"id":1,"name":"a b"}]}\n'),
        ({"select": "items[].id", "head": 2}, "[1,2]\n"),
        ({"select": "items[0].name"}, "a b\n"),
        ({"select": "items[0].name", "json": True}, '"a b"\n'),
        ({"select": "absent", "json": True}, "null\n"),
        ({"select": "items[0]", "pretty": True}, '{\n  "id": 1,\n  "name": "a b"\n}\n'),
        ({"toon": True, "head": 2}, "total: 3\nitems[2]{id,name}:\n  1,a b\n  2,c\n"),
    ],
)
def test_output_options(ctx, options, output):
    assert shown(ctx, Text(ROWS), **options) == output


def test_text_that_is_not_json_is_a_string(ctx):
    assert shown(ctx, Text("a\nb\nc"), head=2) == "a\nb\n"
    assert [shown(ctx, Text(text), json=True) for text in ("a\nb", "NaN", "", "1 2")] == [
        '"a\\nb"\n',
        '"NaN"\n',
        '""\n',
        '"1 2"\n',
    ]


def test_no_digit_changes(ctx):
    body = b"[ 12345678901234567890123, 1.10, 0.1234567890123456789012, 1e400 ]"
    assert shown(ctx, Text(body, declared_json=True)) == body.decode().replace(" ", "") + "\n"
    assert shown(ctx, Text(body), select="[0]") == "12345678901234567890123\n"
    assert shown(ctx, Text(body), select="@") == "[12345678901234567890123,1.1,0.1234567890123456789012,1e400]\n"
    assert shown(ctx, Text("3.10"), head=1) == shown(ctx, Text("3.10"), json=True, pretty=True) == "3.10\n"
    assert shown(ctx, {"mean": float("nan")}, json=True) == '{"mean":null}\n'


def test_a_selection_that_does_not_fit_loses_nothing(ctx):
    with pytest.raises(UsageError, match="no function lenght"):
        OutputOptions({"select": "a[?lenght(b)]"}).check()
    with pytest.raises(SkiffError) as failed:
        shown(ctx, {"a": 1}, select="length(a)")
    assert Path(failed.value.hint.split()[-1]).read_text() == '{"a":1}'
    assert shown(ctx, {"a": [{"b": 1}]}, select="b") == "null\n"
    assert ctx.caller.err.startswith(
        b"skiff: --select found nothing: no field b in {a: {b}[1]}; it is inside a; try a[].b; whole result: load r:"
    )


def test_options_that_contradict_each_other(ctx):
    with pytest.raises(UsageError, match="--raw or --json"):
        shown(ctx, 1, raw=True, json=True)


@pytest.mark.parametrize("rows", [5_000, 60_000])
def test_a_large_result_is_spooled_only_on_request(ctx, rows):
    value = {"total": rows, "items": [{"id": n, "user": {"login": "é"}} for n in range(rows)]}
    assert json.loads(shown(ctx, value, json=True)) == json.loads(shown(ctx, value, agent=True, inline=True)) == value
    pointer = json.loads(shown(ctx, Text(json.dumps(value)), agent=True))
    path = Path(pointer["path"])
    assert list(pointer) == ["spooled", "path", "bytes", "shape", "preview"]
    assert pointer["shape"] == f"{{total, items: {{id, user: {{login}}}}[{rows}]}}"
    assert (json.loads(path.read_text()), pointer["bytes"]) == (value, path.stat().st_size)
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_spooled_text_reads_back_in_parts_and_old_files_are_pruned(ctx):
    text = "a" + "é€😀" * 10_000 + "\n"
    path = json.loads(shown(ctx, Text(text), max_bytes=100))["path"]
    assert "".join(spool.read_part(path, part)[0] for part in range(1, spool.read_part(path, 1)[1] + 1)) == text
    os.utime(path, (0, 0))
    shown(ctx, Blob(b"x", "image/png"))
    assert not os.path.exists(path)


def test_head_ends_an_endless_stream(ctx):
    def endless():
        while True:
            yield from (b"data: 1\nda", b"ta: 2\n")

    assert shown(ctx, Stream(endless(), "text/event-stream"), head=3) == "data: 1\ndata: 2\ndata: 1\n"


@given(VALUES, st.sampled_from([None, 1]), st.integers(1, 9))
def test_compacting_agrees_with_the_json_module_wherever_chunks_are_cut(value, indent, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compact, "_CHUNK", chunk)
        pieces = compact.compact_json(json.dumps(value, indent=indent, ensure_ascii=False).encode())
    assert (
        b"".join(pieces).decode() == json.dumps(value, separators=(",", ":"), ensure_ascii=False) == jsonio.dumps(value)
    )


@given(VALUES, st.integers(1, 3))
def test_head_and_envelopes_agree_with_parsing(value, number):
    ctx, text = Context("/", {}, Buffers()), Text(json.dumps([value] if isinstance(value, str) else value, indent=1))
    parsed = json.loads(text.data)
    assert json.loads(shown(ctx, text, json=True, head=number)) == narrowing.head(parsed, number)
    wire = Reply(text, envelope={"body": text, "note": Text("no JSON")})
    assert json.loads(shown(ctx, wire, envelope=True)) == {"body": parsed, "note": "no JSON"}


@given(
    st.lists(VALUES | st.fixed_dictionaries({"a": VALUES}), max_size=7),
    st.sampled_from(["[]", "[*].a", "[].a[]", "[?a].a", "[1:].a", "[].a | [0]", "[].{b: a}"]),
    st.sampled_from(["", "items"]),
)
def test_selecting_in_batches_agrees_with_jmespath(items, expression, field):
    value = {"n": 1, field: items} if field else items
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(narrowing, "_BATCH", 2)
        printed = shown(Context("/", {}, Buffers()), Text(json.dumps(value)), json=True, select=field + expression)
    assert json.loads(printed) == jmespath.search(field + expression, value)


@given(st.text(st.sampled_from('[]{}",: 1.e-atrue\\'), max_size=10))
def test_loading_agrees_with_the_json_module(text):
    try:
        expected = json.loads(text)
    except ValueError:
        assert compact.compact_json(text.encode()) is None
        with pytest.raises(ValueError):
            jsonio.loads(text)
    else:
        assert jsonio.loads(text) == jsonio.loads(b"\xef\xbb\xbf" + text.encode()) == expected
