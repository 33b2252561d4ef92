"""What the real command sends, and what it refuses to."""

import email
import email.policy
import json
import sys
from urllib.parse import unquote

import pytest

from support.openapi import record, ref, spec_of

JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
NUMBER = {"type": "number"}
DIGITS = "0.123456789012345678"
SCHEMAS = {"Small": {"type": "integer", "maximum": 10}, "Colour": {"type": "string", "enum": ["red", "blue"]}}


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def api(skiff, server):
    """`api(schema)` gives the words that call an operation with that body."""

    def words(schema, media=JSON, **more):
        body = {"required": True, "content": {media: {"schema": schema}}}
        spec = skiff.write("api.json", spec_of(requestBody=body, schemas=SCHEMAS, **more))
        return "--spec", spec, "--base-url", server.url, "op"

    return words


@pytest.mark.parametrize(
    ("schema", "good", "bad", "said"),
    [
        (NUMBER | {"minimum": 0, "exclusiveMinimum": True}, 0.5, -5, "v must be more than 0, not -5"),
        (NUMBER | {"exclusiveMaximum": 1}, 0.5, 1, "v must be less than 1"),
        ({"allOf": [{"maximum": 100}, ref("Small")]}, 10, 11, "v must be at most 10"),
        (ref("Small") | {"maximum": 100}, 10, 11, "v must be at most 10"),
        ({"allOf": [ref("Colour"), {"enum": ["blue", "green"]}]}, "blue", "red", 'v must be "blue"'),
        ({"allOf": [NUMBER, {"type": "integer"}]}, 1, 1.5, "v must be int"),
        (NUMBER | {"multipleOf": 0.01}, 19.99, 19.999, "v must be a multiple of 0.01"),
        ({"type": "string", "maxLength": 2}, "é😀", "abc", "v must have at most 2 characters"),
        ({"type": "array", "uniqueItems": True}, [1, True], [1, 1.0], "v has 1.0 twice"),
        ({"type": "array", "items": [{}], "additionalItems": False}, [1], [1, 2], "v[1] cannot be given"),
    ],
)
def test_a_value_that_breaks_the_schema_is_not_sent(skiff, server, api, schema, good, bad, said):
    call = api(record(v=schema))
    assert said in skiff(*call, "--args", json.dumps({"v": bad}), status=2).err
    skiff(*call, "--args", json.dumps({"v": good}))
    assert [request.json for request in server.requests] == [{"v": good}]


@pytest.mark.parametrize(
    ("rules", "good", "bad", "said"),
    [
        ({"minProperties": 1}, {"a": 1}, {}, "at least 1 property"),
        ({"dependentRequired": {"a": ["b"]}}, {"b": 1}, {"a": 1}, "missing b, which a needs"),
        ({"not": {"required": ["a", "b"]}}, {"a": 1}, {"a": 1, "b": 1}, "must not match"),
        ({"if": record("a", a={"const": 1}), "then": {"required": ["b"]}}, {"a": 2}, {"a": 1}, "missing b"),
        ({"oneOf": [record("a", "b", a={"enum": [1]}), record("a", a={"enum": [2]})]}, {"a": 2}, {"a": 1}, "missing b"),
    ],
)
def test_rules_for_the_whole_body_hold(skiff, server, api, rules, good, bad, said):
    call = api(record(a="integer", b="integer") | rules)
    assert said in skiff(*call, "--args", json.dumps(bad), status=2).err
    skiff(*call, "--args", json.dumps(good))
    assert [request.json for request in server.requests] == [good]


def test_a_files_path_is_not_checked_as_its_content(skiff, server, api):
    file = {"type": "string", "format": "binary", "maxLength": 3}
    skiff(*api(record(f=file) | {"minProperties": 1}, MULTIPART), "--f", skiff.write("a-long-name.txt", "abc"))
    assert b"\r\n\r\nabc\r\n" in server.requests[0].body


def test_a_draft_4_bound_of_an_mcp_tool(skiff):
    script = skiff.write(
        "server.py",
        """
import json, sys
schema = {"type": "object", "properties": {"n": {"type": "number", "minimum": 0, "exclusiveMinimum": True}}}
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}},
    "tools/list": {"tools": [{"name": "pay", "inputSchema": schema}]},
    "tools/call": {"content": []},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
""",
    )
    assert "n must be more than 0" in skiff("--mcp-stdio", f"{sys.executable} {script}", "pay", "--n", 0, status=2).err


@pytest.mark.parametrize("media", [JSON, FORM, MULTIPART])
@pytest.mark.parametrize("way", ["flags", "args", "stdin"])
def test_a_number_is_sent_with_every_digit(skiff, server, api, media, way):
    places = {"p": "path", "q": "query", "h": "header", "c": "cookie"}
    parameters = [{"name": name, "in": place, "schema": NUMBER} for name, place in places.items()]
    parameters += [{"name": "j", "in": "header", "content": {JSON: {"schema": record(n=NUMBER)}}}]
    call = api(record(amount=NUMBER, deep=record(n=NUMBER)), media, path="/{p}", parameters=parameters)
    flags = [f"--{name}={DIGITS}" for name in (*places, "amount", "j.n", "deep.n")]
    text = json.dumps(dict.fromkeys((*places, "amount"), 0) | {"j": {"n": 0}, "deep": {"n": 0}}).replace("0", DIGITS)
    words = {"flags": flags, "args": ["--args", text], "stdin": ["--stdin"]}[way]
    skiff(*call, *words, stdin=text)
    [request] = server.requests
    assert request.target == f"/{DIGITS}?q={DIGITS}"
    assert request.headers["h"] == DIGITS
    assert request.headers["j"] == f'{{"n":{DIGITS}}}'
    assert request.headers["Cookie"] == f"c={DIGITS}"
    assert unquote(request.body.decode()).count(DIGITS) == 2
    assert skiff(*call, *words, "--dry-run", stdin=text).out.count(DIGITS) == 7
    assert skiff(*call, *words, "--dry-run", "--json", stdin=text).out.count(DIGITS) == 7


def test_a_large_whole_number_keeps_every_digit(skiff, server, api):
    parameters = [{"name": name, "in": "query", "schema": NUMBER} for name in "ab"]
    call = api(record(n="integer"), parameters=parameters)
    skiff(*call, "--a", "9007199254740993.0", "--b", "1e23", "--n", "12345678901234567891.0")
    assert server.requests[0].target == f"/x?a=9007199254740993&b={10**23}"
    assert server.requests[0].body == b'{"n":12345678901234567891}'


def test_a_graphql_variable_keeps_every_digit(skiff, serve):
    server = serve(lambda _: {"data": {"pay": 1}})
    schema = skiff.write("schema.graphql", "type Query { pay(amount: Float, more: JSON): Int }")
    skiff("--graphql", server.url, "--schema", schema, "pay", "--amount", DIGITS, "--more", f"[{DIGITS}]")
    assert server.requests[0].body.decode().count(DIGITS) == 2


def test_dots_nest_in_a_free_form_object_but_not_in_a_map_of_scalars(skiff, server, api):
    call = api(record(meta="object", labels={"type": "object", "additionalProperties": {"type": "string"}}))
    skiff(*call, "--meta.owner.id", 3, "--meta", '{"a.b": 1}', "--labels.app.kubernetes.io/name", "x")
    assert server.requests[0].json == {
        "meta": {"a.b": 1, "owner": {"id": "3"}},
        "labels": {"app.kubernetes.io/name": "x"},
    }


@pytest.mark.parametrize(
    ("media", "more"),
    [(MULTIPART, []), (MULTIPART, ["--content-type", MULTIPART]), ("multipart/*", []), ("multipart/mixed", [])],
)
def test_a_binary_multipart_body_is_one_file_part(skiff, server, api, media, more):
    skiff(*api({"type": "string", "format": "binary"}, media), "--body", skiff.write("a.png", b"\x89PNG\0"), *more)
    [request] = server.requests
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    [part] = email.message_from_bytes(head + request.body, policy=email.policy.HTTP).iter_parts()
    assert part["Content-Disposition"] == 'form-data; name="file"; filename="a.png"'
    assert part.get_content_type() == "image/png"
    assert part.get_payload(decode=True) == b"\x89PNG\0"


def test_a_file_with_its_own_boundary_is_sent_as_it_is(skiff, server, api):
    framed, kind = b"--b\r\n\r\nx\r\n--b--\r\n", f"{MULTIPART}; Boundary=b"
    call = api({"type": "string", "format": "binary"}, MULTIPART)
    skiff(*call, "--body", skiff.write("body", framed), "--content-type", kind)
    assert server.requests[0].headers["Content-Type"] == kind
    assert server.requests[0].body == framed
