"""Names, schemas and odd specs."""

import copy
import json
import marshal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skiff.base.errors import UsageError
from skiff.operations import description
from support.openapi import Api, record, ref, spec_of


def with_body(schema, **more):
    return spec_of(requestBody={"content": {"application/json": {"schema": schema}}}, **more)


def test_what_is_known_of_an_operation():
    spec = spec_of("/pets/{id}/toys", "get", summary="List toys", description="All.", tags=["Play"], deprecated=True)
    operation = Api(spec).operations["op"]
    assert operation.description == "List toys\n\nAll."
    assert operation.read_only is True
    assert operation.facts == {"method": "GET", "path": "/pets/{id}/toys", "deprecated": True}
    assert {"Play", "pets", "toys"} <= set(operation.keywords.split())


def test_names_do_not_depend_on_order():
    paths = {
        "/a": {"get": {"operationId": "list"}, "post": {"operationId": "get-b-id"}},
        "/b": {"get": {"operationId": "list"}, "query": {}, "additionalOperations": {"COPY": {}}},
        "/b/{id}": {"get": {}},
    }
    for ordered in (paths, dict(reversed(paths.items()))):
        found = {name: op.facts["path"] for name, op in Api({"openapi": "3.2.0", "paths": ordered}).operations.items()}
        assert found == {
            "list-get-a": "/a",
            "get-b-id": "/a",
            "get-b-id-2": "/b/{id}",
            "list-get-b": "/b",
            "query-b": "/b",
            "copy-b": "/b",
        }


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ({"type": "string", "nullable": True, "enum": ["a"]}, {"type": ["string", "null"], "enum": ["a", None]}),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, {"type": "number", "exclusiveMinimum": 0}),
        ({"type": "string", "example": "a", "x-own": 1, "title": "A", "xml": {}}, {"type": "string"}),
        ({"type": "string", "enum": [1, True]}, {"type": "string", "enum": ["1", "true"]}),
        ({"type": "boolean", "enum": ["true"]}, {"type": "boolean", "enum": [True]}),
        ({"type": "array", "enum": ["a"]}, {"type": "array", "items": {"enum": ["a"]}}),
        (
            record("x-a", **{"x-a": "string", "example": "string"}),
            record("x-a", **{"x-a": "string", "example": "string"}),
        ),
        (ref("Name"), {"type": "string", "description": "A name"}),
        (ref("Name") | {"description": "Own"}, {"type": "string", "description": "Own"}),
        (
            {"allOf": [ref("Name")], "nullable": True},
            {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "A name"},
        ),
        ({"$ref": "#name"}, {"type": "string", "description": "A name"}),
        ({"$ref": "https://a.test/name"}, {"type": "string", "description": "A name"}),
    ],
)
def test_parameters_are_plain_json_schema(written, plain):
    name = {"type": "string", "description": "A name", "$anchor": "name", "$id": "https://a.test/name"}
    assert Api(with_body(record(a=written), schemas={"Name": name})).schema["properties"]["a"] == plain


def test_circular_schemas_are_kept_once_and_checked_at_any_depth():
    schemas = {"Node": record(n="integer", next=ref("Node")), "Unused": record(), "Loop": ref("Loop")}
    api = Api(with_body(record(head=ref("Node"), loop=ref("Loop")), schemas=schemas))
    assert api.catalog.definitions.keys() == {"Node", "Loop"}
    assert api.request("--head.next.next.n", 1).body == b'{"head":{"next":{"next":{"n":1}}}}'
    with pytest.raises(UsageError, match=r"head\.next\.n must be int"):
        api.request(args={"head": {"next": {"n": "x"}}})


@pytest.mark.parametrize(
    "link", [lambda to: record(a=to, b=to), lambda to: {"allOf": [to, to]}, lambda to: {"oneOf": [to, to]}]
)
def test_a_long_chain_of_doubling_references_stays_small(link):
    schemas = {f"S{n}": link(ref(f"S{n + 1}")) for n in range(2000)} | {"S2000": record(z="string")}
    api = Api(with_body(ref("S0"), schemas=schemas))
    assert len(api.catalog.definitions) == 2001
    assert len(json.dumps(description.as_json(api.operations["op"]))) < 20_000


def test_one_odd_operation_never_costs_the_rest():
    spec = with_body(record(a=ref("Gone")))
    spec["paths"] |= {"/a": {"get": "?", "put": {"requestBody": {"$ref": "#/gone"}}}, "/b": {"$ref": "#/paths/~1b"}}
    api = Api(spec)
    assert list(api.operations) == ["op"]
    assert len(api.warnings) == 4
    assert api.request("--a", "x").body == b'{"a":"x"}'


def _rich_specs():
    shape = record("a", a=ref("A"), f={"type": "string", "format": "binary"}, e={"enum": [1], "nullable": True})
    parameters = [
        {"name": "id", "in": place, "style": "form", "schema": ref("A")} for place in ("path", "query", "header")
    ]
    encoding = {"a": {"contentType": "text/plain", "style": "form"}}
    content = {media: {"schema": shape, "encoding": encoding} for media in ("multipart/form-data", "text/plain")}
    modern = spec_of(
        "/{id}",
        parameters=parameters,
        requestBody={"content": content},
        responses={"200": {"content": {"text/csv": {"schema": shape}}}},
        security=[{"k": []}],
        tags=["t"],
        servers=[{"url": "https://{h}.test", "variables": {"h": {"default": "a", "enum": ["a"]}}}],
        schemas={"A": {"oneOf": [{"type": "string"}, {"type": "array", "items": ref("A")}], "allOf": [{}]}},
    )
    modern["components"]["securitySchemes"] = {"k": {"type": "apiKey", "in": "query", "name": "k"}}
    fields = [
        {"name": "a", "in": place, "type": "array", "items": {"type": "string"}} for place in ("query", "formData")
    ]
    operation = {"operationId": "op", "parameters": fields, "consumes": ["a/b"], "produces": ["a/b"]}
    old = {"swagger": "2.0", "host": "a.test", "schemes": ["http"], "paths": {"/{id}": {"post": operation}}}
    return json.loads(json.dumps([modern, old]))


def _places(node, path=()):
    for key, inner in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield (*path, key)
        yield from _places(inner, (*path, key))


_SPECS = _rich_specs()
_ODD = (
    None,
    True,
    1,
    "",
    "x",
    "\ud800",
    "{",
    [],
    [None],
    [[]],
    [{}],
    {},
    {"a": None},
    {"$ref": "#"},
    {"$ref": "http://["},
)


@settings(max_examples=600)
@given(st.sampled_from([place for place in _places(_SPECS) if len(place) > 1]), st.sampled_from(_ODD))
def test_any_value_anywhere_gives_a_catalog_and_a_request_or_a_usage_error(place, value):
    specs = holder = copy.deepcopy(_SPECS)
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = value
    api = Api(specs[place[0]])
    for operation in api.catalog.operations:
        assert marshal.dumps((operation.schema, operation.invoke, (operation.name + operation.description).encode()))
        assert description.as_text(operation, "")
        names = {"id", "query_id", "header_id", "a", "body_a", "f"} & operation.schema["properties"].keys()
        try:
            request = api.request(*(f"--{name}=v" for name in sorted(names)), name=operation.name, remote=True)
        except UsageError:
            continue
        assert request.method == "POST"
