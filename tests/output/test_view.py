"""Views of large JSON: examples of each shape, and what holds for any value."""

import base64
import json
import random
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skiff.base import jsonio
from skiff.output.view.viewing import text_without_base64, view, without_base64

BYTES = random.Random(0).randbytes(600)
BLOB = base64.b64encode(BYTES).decode()
MARKER = "(base64, 600 bytes)"


def issue(number, **more):
    return {
        "url": f"https://example.test/issues/{number}",
        "labels_url": f"https://example.test/issues/{number}/labels{{/name}}",
        "number": number,
        "title": f"Bug {number}",
        "state": "closed" if number % 2 else "open",
        "user": {"id": number % 3, "login": f"user{number % 3}", "admin": False, "type": "User", "bio": "Hello"},
        "milestone": None,
        "locked": False,
        **more,
    }


def test_a_list_is_a_table():
    assert view([issue(1), issue(2)]) == (
        "(every row) locked: false\nnumber\ttitle\tstate\tuser.login\n1\tBug 1\tclosed\tuser1\n2\tBug 2\topen\tuser2",
        "2 items; left out: 2 links, 1 empty; shortened: user",
    )


def test_a_long_list_gives_up_columns_before_rows():
    text, summary = view([issue(n, body=f"Words about {n}. " * 3) for n in range(303)])
    assert "\n302\tBug 302\topen" in text
    assert summary.startswith("303 items; left out: body")


def test_a_list_that_cannot_fit_gives_its_true_count():
    text, summary = view([{"id": n, "name": f"n{n}"} for n in range(100_000)])
    assert summary == f"showing {len(text.splitlines()) - 1} of 100000 items"


def test_a_value_is_said_once_only_if_every_row_has_it():
    rows = [{"id": n, "state": "ok", "retries": 1} for n in range(300)]
    rows[277] |= {"state": "failed", "retries": True, "reason": "disk"}
    text, summary = view(rows)
    assert "every row" not in text
    assert "\n277\tfailed\ttrue\n" in text
    assert summary == "300 items; left out: reason"


def header(text):
    return next(line for line in text.split("\n") if "\t" in line).split()


@pytest.mark.parametrize("snippet", ["Words about {}. " * 30, "The same words. " * 30], ids=["varied", "same"])
def test_a_row_with_little_else_keeps_its_link_and_some_text(snippet):
    hits = [
        {"id": n, "title": f"Page {n}", "url": f"https://h.test/doc/{n}", "snippet": snippet.replace("{}", str(n))}
        for n in range(10)
    ]
    text, _ = view(hits)
    assert "\n7\tPage 7\thttps://h.test/doc/7" in text
    assert hits[7]["snippet"][:100] in text


@pytest.mark.parametrize("wrap", [lambda row: row, lambda row: {"node": row}], ids=["plain", "wrapped"])
@pytest.mark.parametrize(
    "fault",
    [
        {"error": "disk full"},
        {"error": {"code": 28, "message": "disk full"}},
        {"errors": ["disk full"]},
        {"failure_reason": "disk full"},
        {"sync_status": "disk full"},
    ],
    ids=str,
)
def test_one_rows_error_gets_a_column(fault, wrap):
    for place in (57, 58, 99):
        jobs = [{"id": n, "name": f"job{n}", "error": None} for n in range(100)]
        jobs[place] |= fault
        assert re.search(rf"\n{place}\t.*disk full", view(list(map(wrap, jobs))).text)


@pytest.mark.parametrize("count", [30, 900])
@pytest.mark.parametrize(
    ("patch", "shown"), [({"merged": False}, "false"), ({"url": "https://h.test/p"}, "(1 field)")], ids=["flag", "link"]
)
def test_an_object_that_only_some_rows_have_tells_them_apart(patch, shown, count):
    text, _ = view([issue(n, patch=patch if n == 27 else None) for n in range(count)])
    assert [line.split("\t")[0] for line in text.split("\n") if f"\t{shown}" in line] == ["27"]


def test_repeats_and_constant_zeros_are_left_out():
    rows = [issue(n, id=n + 500, owner={"login": f"u{n}"}, owners=[{"login": f"u{n}"}], pin=0) for n in range(9)]
    text, summary = view(rows)
    assert header(text) == ["number", "title", "state", "user.login", "owners.login"]
    assert "left out: id, owner, pin" in summary


def test_an_id_stays_beside_a_number_that_is_no_address():
    assert header(view([{"number": n, "id": f"inv{n + 500}"} for n in range(9)]).text) == ["number", "id"]


@pytest.mark.parametrize(("count", "shown"), [(20, "https://h.test/api/v1/issues/3"), (900, '…"issues/3"')])
def test_a_link_to_what_a_row_belongs_to_stays(count, shown):
    rows = [
        {
            "id": n,
            "url": f"https://h.test/api/v1/comments/{n}",
            "issue_url": f"https://h.test/api/v1/issues/{n // 4}",
            "avatar_url": f"https://h.test/{n * 7919}.png",
            "body": f"Seen again in build {n}",
            "likes": n % 3,
        }
        for n in range(count)
    ]
    text, _ = view(rows)
    assert [name for name in header(text) if "url" in name] == ["issue_url"]
    assert f"\n13\tSeen again in build 13\t{shown}" in text


def test_a_long_id_goes_before_short_columns_and_rows():
    rng = random.Random(0)
    tree = [
        {"path": f"src/f{n}.py", "type": "blob" if n % 7 else "tree", "size": n * 9, "sha": rng.randbytes(20).hex()}
        for n in range(1108)
    ]
    text, summary = view(tree)
    assert header(text) == ["path", "type", "size"]
    assert len(text.splitlines()) > 300
    assert "left out: sha" in summary
    assert "sha" in header(view(tree[:50]).text)
    assert "sha" in header(view([row | {"path": f"f{n % 2}"} for n, row in enumerate(tree)]).text)


def test_an_object_keeps_its_own_text_before_anything_nested():
    body = "A line of the report.\n" * 280
    text, summary = view(issue(1, body=body, events=[issue(n) for n in range(500)]))
    assert f"body: {json.dumps(body)}" in text
    assert "user: {login: user1}" in text
    assert re.match(r"showing \d+ of 500 items in events", summary)


def test_a_wrapper_keeps_its_count_and_cursor():
    text, summary = view({"items": [issue(n) for n in range(2000)], "total": 5000, "next_cursor": BLOB})
    assert text.startswith(f"total: 5000\nnext_cursor: {BLOB}\nitems: (showing ")
    assert re.match(r"showing \d+ of 2000 items in items", summary)


def test_a_relay_connection():
    edges = [{"cursor": f"c{n}", "node": issue(n)} for n in range(30)]
    connection = {"totalCount": 90, "edges": edges, "pageInfo": {"hasNextPage": True, "endCursor": "c29"}}
    text, summary = view({"data": {"repository": {"issues": connection}}})
    for part in ("totalCount: 90", "endCursor: c29", "node.number\tnode.title\tnode.state", "29\tBug 29\tclosed"):
        assert part in text
    assert summary.startswith("30 items in edges")


def test_lists_of_lists_keep_their_grouping():
    groups = [[{"id": 1, "body": "a b"}, {"id": 2, "body": "c d"}], [], [{"id": 3, "body": "e f"}]]
    text = "id\tbody\n[0]: (2 items)\n1\ta b\n2\tc d\n[1]: (0 items)\n[2]: (1 item)\n3\te f"
    assert view(groups) == (text, "3 items in 3 lists")


def test_a_long_group_does_not_crowd_out_the_others():
    text, _ = view([[issue(n) for n in range(2000)], [issue(7777)]])
    assert "[0]: (showing " in text
    assert "[1]: (1 item)\n7777" in text


@pytest.mark.parametrize(
    ("value", "part", "count"),
    [
        ({"columns": ["n", "s"], "rows": [[n, "x"] for n in range(5000)]}, "columns: [n, s]\nrows: (", "of 5000 items"),
        ({f"k{n}": {"size": n, "ok": n > 1} for n in range(9)}, "(key)\tsize\tok\nk0\t0\tfalse", "9 items"),
        ({f"k{n}": n for n in range(5000)}, "k0: 0\nk1: 1", "of 5000 fields"),
        (list(range(5000)), "0\n1\n2", "of 5000 items"),
        ("word " * 5000, '"…(25000 chars)', "25000 chars; shortened"),
        ([1, {"a": 2}, [3]], "[0]: 1\n[1]:\n  a: 2\n[2]: [3]", "3 items"),
        ([{"ok": True, "result": [issue(1), issue(2)]}] * 2, "2\tBug 2\topen", "2 items"),
        ({"name": "f", "content": BLOB}, f"content: {MARKER}", "shortened: content"),
    ],
    ids=["arrays", "keyed", "map", "scalars", "string", "mixed", "wrapped lists", "base64"],
)
def test_other_shapes(value, part, count):
    text, summary = view(value)
    assert part in text
    assert count in summary


@pytest.mark.parametrize("wrap", [lambda inner: [inner], lambda inner: {"a": inner, "b": 1}])
def test_deep_nesting(wrap):
    value = BLOB
    for _ in range(5000):
        value = wrap(value)
    assert "shortened" in view(value).summary
    assert without_base64(value) is not value


def test_values_cannot_be_mistaken():
    values = [None, "null", 12, "12", "", "-", "a\tb", "a\nb", "\x1b\u202e\ud800", "(3 items)", "x…", " a"]
    written = ["null", '"null"', "12", '"12"', '""', '"-"', '"a\\tb"', '"a\\nb"', '"\\u001b\\u202e\\ud800"']
    assert view(values).text.split("\n") == [*written, '"(3 items)"', '"x…"', '" a"']


def test_numbers_keep_their_digits():
    rows = jsonio.loads('[{"id":1,"n":0.30000000000000004441},{"id":2,"n":0.30000000000000004442}]', exact=True)
    assert view(rows).text == "id\tn\n1\t0.30000000000000004441\n2\t0.30000000000000004442"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (BLOB, MARKER),
        (base64.urlsafe_b64encode(BYTES).decode(), MARKER),
        (base64.b64encode(bytes(600)).decode(), MARKER),
        (base64.encodebytes(BYTES).decode() + "The end", MARKER + "\nThe end"),
        (base64.encodebytes(BYTES).decode().replace("\n", "\r\n"), MARKER + "\r\n"),
        (f"![a](data:image/png;base64,{BLOB}) b", f"![a](data:image/png;base64,{MARKER}) b"),
    ],
    ids=["plain", "url-safe", "zeros", "wrapped", "crlf", "data url"],
)
def test_base64_becomes_its_size(text, expected):
    assert text_without_base64(text) == expected
    value = {"a": [text], "b": 1}
    assert without_base64(value) == {"a": [expected], "b": 1}
    assert value["a"] == [text]


@pytest.mark.parametrize(
    "text",
    [
        BYTES.hex(),
        BYTES.hex().upper(),
        "\n".join([BYTES[:32].hex()] * 9),
        f"eyJhbGciOiJIUzI1NiJ9.{BLOB}.{BLOB}",
        f"https://example.test/file?signature={BLOB}",
        BLOB[:88],
        "x" * 900,
        "-" * 900,
        "some/long/path/" * 40,
    ],
    ids=["hex", "HEX", "digests", "jwt", "signed url", "id", "letters", "rule", "path"],
)
def test_what_is_not_a_blob_stays(text):
    value = {"a": [text], "nextPageToken": BLOB}
    assert text_without_base64(text) is text
    assert without_base64(value) is value


KEYS = ["id", "name", "title", "state", "body", "url", "user", "data", "items", "node", "total", "a.b", "", "x\ty"]
TRICKY = ["null", "12", "-", "a, b", "a: b", "(2 items)", '"', "…", "\n", "é😀", "https://h/p", "https://h/{p}", "\\"]
STRING = r'"(?:[^"\\]|\\.)*"'
REMARK = r"\((?:every row|key|\+\d+ more|[\w ]*\d+ (?:item|field|list)s?)\)"
NAME = rf"(?:{STRING}|[\w@$/-]+)"
PATH = rf"{NAME}(?:\.{NAME})*"
TOKEN = re.compile(
    rf"…(?P<tail>{STRING})|"
    rf"{REMARK}|\[\d+\]:|(?P<path>{PATH}):(?= |$)|(?P<string>{STRING})(?P<clip>…(?:\(\d+ chars\))?)?(?!\.)"
    rf'|(?P<bare>(?:{PATH}(?=\t|$))|[^\s,\[\]{{}}"][^\t,\[\]{{}}"]*)|[\s,\[\]{{}}]'
)


def random_value(rng, depth=0):
    """Shapes that results have, which a uniform generator would seldom reach."""
    kind = rng.randrange(9) if depth else rng.randrange(4, 9)
    if kind < 4 or depth > 3:
        text = " ".join(rng.choices([*TRICKY, "word"], k=rng.choice([1, 1, 2, 90])))
        return rng.choice([None, True, False, rng.randrange(10**6), rng.random(), f"w{rng.randrange(10**6)}", text])
    count = rng.choice([0, 1, 2, 3, 5] if depth else [1, 2, 5, 60])
    keys = rng.sample(KEYS, rng.randrange(7))

    def row():
        return {key: random_value(rng, depth + 2) for key in keys if rng.random() < 0.9}

    if kind == 4:
        return [random_value(rng, depth + 1) for _ in range(count)]
    if kind == 5:
        return [row() for _ in range(count)]
    if kind == 6:
        return rng.choice([[[row(), row()][: n % 3] for n in range(count)], {f"k{n}": row() for n in range(count)}])
    return {key: random_value(rng, depth + 1) for key in keys}


def contents(value):
    """Its keys, its scalars as JSON, and its lengths."""
    keys, scalars, lengths, pending = set(), set(), set(), [value]
    while pending:
        inner = pending.pop()
        if isinstance(inner, dict | list):
            keys |= set(inner) if isinstance(inner, dict) else set()
            pending += inner.values() if isinstance(inner, dict) else inner
            lengths.add(len(inner))
            if isinstance(inner, list) and all(isinstance(group, list) for group in inner):
                lengths.add(sum(map(len, inner)))
        else:
            scalars.add(json.dumps(inner))
    return keys, scalars, lengths


def is_path(text, keys):
    names = re.findall(NAME, text) if re.fullmatch(PATH, text) else []
    return bool(names) and all((json.loads(name) if name[0] == '"' else name) in keys for name in names)


def check(value, limit):
    text, summary = view(value, limit)
    assert len((text + summary).encode()) <= limit
    assert summary.isprintable()
    assert not text.endswith("\n")
    keys, scalars, lengths = contents(value)
    strings = [json.loads(scalar) for scalar in scalars if scalar[0] == '"']
    shown = set()
    for line in text.split("\n"):
        tokens = list(TOKEN.finditer(line))
        assert "".join(token[0] for token in tokens) == line
        for token in tokens:
            if token["path"]:
                assert is_path(token["path"], keys)
            elif token["tail"]:
                assert any(string.endswith("/" + json.loads(token["tail"])) for string in strings)
                assert "shortened" in summary
            elif token["clip"]:
                assert any(string.startswith(json.loads(token["string"])) for string in strings)
                assert "shortened" in summary
            elif token[0].startswith("("):
                assert {int(n) for n in re.findall(r"(\d+) (?:item|field|list)", token[0])} <= lengths
            elif (word := token["string"] or token["bare"]) and word != "-":
                try:
                    scalar = json.dumps(json.loads(word))
                except ValueError:
                    scalar = json.dumps(word)
                assert scalar in scalars or is_path(word, keys)
                shown.add(scalar)
    if not re.search("left out|shortened|showing| of ", summary):
        assert shown >= scalars
    if isinstance(value, list):
        assert re.search(rf"\b{len(value)} (item|list)", summary.partition(";")[0])


def test_a_view_is_true_to_results_of_common_shapes():
    for seed in range(600):
        rng = random.Random(seed)
        check(random_value(rng), rng.choice([200, 500, 2000, 8000, 8000]))


SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.sampled_from(TRICKY)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS) | st.text(max_size=5), inner)
)


@settings(max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(VALUES, st.sampled_from([200, 600, 8000]))
def test_a_view_is_true_to_any_value(value, limit):
    check(value, limit)


def test_each_cell_holds_its_own_rows_value_and_each_missing_field_is_named():
    for seed in range(100):
        rng = random.Random(seed)
        fields = rng.sample(["name", "state", "size", "kind", "zone", "note"], 4)
        rows = [
            {"id": n, **{key: f"{key}{rng.randrange(99)}" for key in fields if rng.random() < 0.8}}
            for n in range(rng.choice([9, 200, 900]))
        ]
        text, summary = view(rows)
        header, *lines = (line.split("\t") for line in text.split("\n"))
        assert lines == [[str(row.get(key, "-")) for key in header] for row in rows[: len(lines)]]
        assert all(key in header or key in summary for key in fields)
        assert summary.startswith(f"{len(rows)} items" if len(lines) == len(rows) else f"showing {len(lines)} of ")
