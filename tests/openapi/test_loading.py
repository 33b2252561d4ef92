"""Specs as files and URLs, through the real command."""

import json
import resource
import subprocess
import sys

import pytest

from skiff.base.errors import LimitError
from skiff.sources.openapi.loading import read_root
from support.openapi import record, spec_of

YAML = """\
openapi: 3.0.3
paths:
  /switch:
    put:
      operationId: set
      parameters:
        - {name: on, in: query, schema: {type: string, enum: [on, no, 2024-01-31]}}
      responses:
        200: {description: café}
"""


def read(data):
    return read_root(data, "file:///spec", "the file")


def with_body(schema, **more):
    return spec_of(requestBody={"content": {"application/json": {"schema": schema}}}, **more)


def parameters(skiff, *source):
    return list(skiff(*source, "--describe", "op", "--json").json["inputSchema"]["properties"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", [YAML, json.dumps(read(YAML.encode()), indent=1, ensure_ascii=False)], ids=["yaml", "json"]
)
def test_as_editors_save_it(text, encoding):
    assert read(f"\n{text}".replace("\n", "\r\n").encode(encoding)) == read(YAML.encode())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b"<!DOCTYPE html><html>", "HTML"),
        (b'{"info": {"_postman_id": "1"}, "item": []}', "Postman"),
        (b'{"data": {"__schema": {}}}', "GraphQL"),
        (b'{"openapi": "3.0.0", "paths": {"/', "not valid JSON"),
        (b"openapi: 3.0.0\npaths: [", "not valid YAML.*line"),
        (b"openapi: 3.0.0\ninfo: {}", "no `paths`"),
        (b"openapi: 4.0.0\npaths: {}", "version"),
        (b"just words", "not an OpenAPI spec"),
        (b"\x1f\x8b\x08\0", "not valid YAML"),
    ],
)
def test_what_is_not_a_spec(data, cause):
    with pytest.raises(ValueError, match=cause):
        read(data)


def test_nesting_limit():
    def nested(levels):
        return b'{"openapi": "3.0.0", "paths": {}, "x": ' + b"[" * levels + b"]" * levels + b"}"

    assert read(nested(199))
    for levels in (200, 1_000_000):
        with pytest.raises(LimitError, match="200 levels"):
            read(nested(levels))


def test_a_wrong_file_is_a_usage_error_and_a_wrong_answer_a_failure(skiff, serve):
    assert "HTML" in skiff("--spec", skiff.write("page", "<html>"), "--list", status=2).err
    assert "no such file" in skiff("--spec", "gone.json", "--list", status=2).err
    assert "HTML" in skiff("--spec", serve(lambda _: "<html>").url, "--list", status=1).err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_limits_under_a_memory_cap(skiff):
    huge = skiff.write("huge.json", "{")
    with open(huge, "r+b") as file:
        file.truncate(2 << 30)
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    for spec, limit in [
        (huge, "128 MB"),
        (skiff.write("refers.json", with_body({"$ref": "huge.json"})), "128 MB"),
        (skiff.write("aliases.yaml", YAML + aliases), "128 MB"),
        (skiff.write("deep.json", '{"a":' * 2_000_000), "200 levels"),
        (skiff.write("deep.yaml", "a: " + "[" * 2_000_000), "200 levels"),
    ]:
        done = skiff(
            "--spec",
            spec,
            "--list",
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2),
        )
        assert limit in done.err


def test_a_call_on_the_wire(skiff, serve):
    api = serve(lambda _: {"breaks": "its schema"})
    done = skiff("--spec", skiff.write("api.yaml", YAML), "--base-url", f"{api.url}/v1/", "set", "--on", "no")
    assert done.json == {"breaks": "its schema"}
    assert [(request.method, request.target) for request in api.requests] == [("PUT", "/v1/switch?on=no")]


def test_an_upload_on_the_wire(skiff, serve):
    api, body = serve(), {"content": {"application/octet-stream": {}}}
    spec = skiff.write("api.json", spec_of("/files/{name}", requestBody=body, root={"servers": [{"url": api.url}]}))
    skiff.write("work/a.bin", b"\0\xff")
    assert "no such file" in skiff("--spec", spec, "op", "--name", "a", "--body", "gone", status=2).err
    skiff("--spec", spec, "op", "--name", "../a?%41", "--body", "a.bin")
    assert [(request.target, request.body) for request in api.requests] == [("/files/..%2Fa%3F%2541", b"\0\xff")]


def test_a_change_to_any_of_a_specs_files_is_picked_up_at_once(skiff):
    spec = skiff.write("my #1 api/api.json", {"openapi": "3.1.0", "paths": {"/x": {"$ref": "paths/x.json"}}})
    skiff.write("my #1 api/paths/x.json", with_body({"$ref": "../pet%20s.yaml#/Pet"})["paths"]["/x"])
    assert "no such file" in skiff("--spec", spec, "--list").err
    for name in ("a", "b"):
        skiff.write("my #1 api/pet s.yaml", f"Pet: {{$ref: '#/Base'}}\nBase: {{properties: {{{name}: {{}}}}}}")
        assert parameters(skiff, "--spec", spec) == [name]


def test_a_remote_spec_in_several_files(skiff, serve):
    local = skiff.write("local.json", record(secret="string"))
    served = {"/pet.json": {"allOf": [record(a="string"), {"$ref": local.as_uri()}]}}
    other = serve(lambda request: served.get(request.target, (404, {}, "")))
    spec = with_body({"allOf": [{"$ref": f"{other.url}/pet.json"}, {"$ref": local.as_uri()}]}, root={"servers": []})
    host = serve(lambda request: (304, {}, "") if request.headers["If-None-Match"] else (200, {"ETag": '"1"'}, spec))
    source = [
        "--spec",
        host.url,
        "--cache-ttl",
        0,
        "--auth-header",
        "X-Key:env:HOME",
        "--spec-header",
        "X-Spec:env:HOME",
    ]
    assert "cannot refer to local files" in skiff(*source, "--list").err
    served["/pet.json"]["allOf"][0] = record(b="string")
    assert parameters(skiff, *source) == ["b"]
    served.clear()
    assert parameters(skiff, *source) == ["b"]
    assert {name for request in other.requests for name in request.headers}.isdisjoint(("X-Key", "X-Spec"))


def test_a_remote_spec_by_ttl_and_etag_and_when_its_host_fails(skiff, serve):
    spec = spec_of(root={"servers": [{"url": "/v1"}]})
    host = serve(lambda request: (304, {}, "") if request.headers["If-None-Match"] else (200, {"ETag": '"1"'}, spec))
    source = ["--spec", f"{host.url}/spec"]
    skiff(*source, "--list")
    skiff(*source, "op")
    assert skiff(*source, "--cache-ttl", 0, "--list", "--compact").out.split() == ["op"]
    asked = [(request.target, request.headers["If-None-Match"]) for request in host.requests]
    assert asked == [("/spec", None), ("/v1/x", None), ("/spec", '"1"')]
    host.respond = lambda _: "<html>"
    stale = skiff(*source, "--cache-ttl", 0, "--list", "--compact")
    assert stale.out.split() == ["op"]
    assert "last catalog" in stale.err


def test_a_stored_key_goes_where_the_scheme_says_and_not_to_an_operations_own_server(skiff, serve):
    api, other = serve(), serve()
    spec = spec_of(parameters=[{"name": "key", "in": "query", "required": True}], root={"servers": [{"url": api.url}]})
    spec["components"]["securitySchemes"] = {"k": {"type": "apiKey", "in": "query", "name": "key"}}
    spec["paths"]["/y"] = {"get": {"servers": [{"url": other.url}]}}
    skiff("bake", "create", "api", "--spec", skiff.write("api.json", spec))
    assert "typed-key" not in skiff("@api", "op", "--key", "typed-key", "--dry-run").out
    skiff("auth", "set-key", "@api", stdin="stored-key")
    skiff("@api", "get-y")
    skiff("@api", "op")
    assert [request.target for request in api.requests + other.requests] == ["/x?key=stored-key", "/y"]


def test_building_a_request_imports_no_compiler_and_no_http_library():
    script = "import sys, skiff.sources.openapi.openapi_connection, skiff.sources.openapi.servers;"
    script += "import skiff.sources.openapi.payloads; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {name.rpartition(".")[2] for name in loaded}.isdisjoint(("yaml", "urllib3", "json", "compiler", "documents"))
