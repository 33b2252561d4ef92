"""Paths, queries, headers, cookies and servers."""

from urllib.parse import parse_qsl, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.base.errors import UsageError
from support.openapi import Api, record, spec_of

VALUES = ("blue", ["blue", "black"], {"R": 100, "G": 200})


def parameter(place, name="color", **more):
    return {"name": name, "in": place, "schema": {}} | more


def api_with(*parameters, path="/x", **more):
    return Api(spec_of(path, "get", parameters=parameters, **more))


def written(place, request):
    if place in ("header", "cookie"):
        return request.headers["color" if place == "header" else "Cookie"]
    return request.target.removeprefix("/x")[1:]


@pytest.mark.parametrize(
    ("place", "style", "explode", "expected"),
    [
        ("path", None, None, ("blue", "blue,black", "R,100,G,200")),
        ("path", "simple", True, ("blue", "blue,black", "R=100,G=200")),
        ("path", "label", False, (".blue", ".blue,black", ".R,100,G,200")),
        ("path", "label", True, (".blue", ".blue.black", ".R=100.G=200")),
        ("path", "matrix", False, (";color=blue", ";color=blue,black", ";color=R,100,G,200")),
        ("path", "matrix", True, (";color=blue", ";color=blue;color=black", ";R=100;G=200")),
        ("query", None, None, ("color=blue", "color=blue&color=black", "R=100&G=200")),
        ("query", "form", False, ("color=blue", "color=blue,black", "color=R,100,G,200")),
        ("query", "spaceDelimited", None, ("color=blue", "color=blue%20black", "color=R%20100%20G%20200")),
        ("query", "pipeDelimited", None, ("color=blue", "color=blue%7Cblack", "color=R%7C100%7CG%7C200")),
        (
            "query",
            "deepObject",
            True,
            ("color=blue", "color%5B0%5D=blue&color%5B1%5D=black", "color%5BR%5D=100&color%5BG%5D=200"),
        ),
        ("header", None, None, ("blue", "blue,black", "R,100,G,200")),
        ("header", "simple", True, ("blue", "blue,black", "R=100,G=200")),
        ("cookie", None, None, ("color=blue", "color=blue; color=black", "R=100; G=200")),
        ("cookie", "form", False, ("color=blue", "color=blue,black", "color=R,100,G,200")),
        ("cookie", "cookie", None, ("color=blue", "color=blue; color=black", "R=100; G=200")),
    ],
)
def test_the_style_table(place, style, explode, expected):
    stated = {key: value for key, value in (("style", style), ("explode", explode)) if value is not None}
    api = api_with(parameter(place, **stated), path="/x/{color}" if place == "path" else "/x")
    assert tuple(written(place, api.request(args={"color": value})) for value in VALUES) == expected


@pytest.mark.parametrize(
    ("declared", "value", "expected"),
    [
        (parameter("query"), "a b+c&d=é#%41", "color=a%20b%2Bc%26d%3D%C3%A9%23%2541"),
        (parameter("query", allowReserved=True), "a/b:c%41&d#", "color=a/b:c%41%26d%23"),
        (parameter("query", explode=False), ["a,b", "c"], "color=a%2Cb,c"),
        (parameter("query"), [True, 5.0, 1.5, 9007199254740993], "color=true&color=5&color=1.5&color=9007199254740993"),
        (parameter("query"), "", "color="),
        (parameter("query"), None, ""),
        (parameter("query", style="deepObject"), {"a": {"b": [1]}}, "color%5Ba%5D%5Bb%5D%5B0%5D=1"),
        (parameter("query", content={"application/json": {}}), {"a": [1]}, "color=%7B%22a%22%3A%5B1%5D%7D"),
        (
            parameter("querystring", content={"application/x-www-form-urlencoded": {}}),
            {"a": "b c", "d": 1},
            "a=b%20c&d=1",
        ),
        (parameter("querystring", content={"application/json": {}}), {"a": 1}, "%7B%22a%22%3A1%7D"),
        (parameter("header"), "a b/%", "a b/%"),
        (parameter("header", content={"application/json": {}}), {"a": "é"}, '{"a":"\\u00e9"}'),
        (parameter("cookie"), "YQ==; admin=1", "color=YQ==%3B%20admin=1"),
    ],
)
def test_values(declared, value, expected):
    assert written(declared["in"], api_with(declared).request(args={"color": value})) == expected


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        (parameter("header"), "a\r\nX: y"),
        (parameter("cookie", style="cookie"), "a; b=c"),
        (parameter("query"), "\ud800"),
    ],
)
def test_values_that_cannot_be_sent(declared, value):
    with pytest.raises(UsageError):
        api_with(declared).request(args={"color": value})


@pytest.mark.parametrize("value", ["", ".", "..", [], [".."], None])
def test_a_path_value_that_would_name_another_resource(value):
    with pytest.raises(UsageError, match="path"):
        api_with(parameter("path"), path="/x/{color}/y").request(args={"color": value})


@given(st.text(st.characters(codec="utf-8"), min_size=1).filter(lambda text: text not in (".", "..")))
def test_any_text_arrives_as_typed(text):
    request = api_with(parameter("query", "q"), path="/x/{id}").request(args={"id": text, "q": text})
    path, query = request.target.split("?")
    assert [unquote(segment) for segment in path.split("/")] == ["", "x", text]
    assert parse_qsl(query) == [("q", text)]
    assert request.origin == "https://api.test:443"


@pytest.mark.parametrize(
    ("path", "arguments", "target"),
    [
        ("/{a}.{b}:run", {"a": "1", "b": "2"}, "/1.2:run"),
        ("/v1/{+name}", {"name": "a/b c"}, "/v1/a/b%20c"),
        ("/#Action=List", {}, "/"),
        ("/x?op=list&q=0", {"q": "1"}, "/x?op=list&q=1"),
        ("no slash", {}, "/no%20slash"),
    ],
)
def test_paths_as_specs_write_them(path, arguments, target):
    assert api_with(parameter("query", "q"), path=path).request(args=arguments).target == target


def test_one_name_in_every_place():
    body = {"content": {"application/json": {"schema": record(id="string")}}}
    spec = spec_of("/{id}", parameters=[parameter(p, "id") for p in ("cookie", "header", "query")], requestBody=body)
    spec["paths"]["/{id}"]["parameters"] = [parameter("path", "id"), parameter("query", "id", required=True)]
    api = Api(spec)
    request = api.request("--id", "p", "--query-id", "q", "--body-id", "b", "--header-id", "h", "--cookie-id", "c")
    assert request.target == "/p?id=q"
    assert request.body == b'{"id":"b"}'
    assert request.headers["id"] == "h"
    assert request.headers["Cookie"] == "id=c"
    assert api.schema["required"] == ["id"]


def test_what_credentials_supply_is_not_asked_for():
    declared = [parameter("header", name, required=True) for name in ("Authorization", "Host", "X-Org", "X-API-Key")]
    spec = spec_of(parameters=[*declared, parameter("query", "key", required=True), parameter("cookie", required=True)])
    spec["components"]["securitySchemes"] = {"k": {"type": "apiKey", "in": "query", "name": "key"}}
    schema = Api(spec, supplied=["x-org", "Cookie"]).schema
    assert list(schema["properties"]) == ["key", "X-API-Key", "color"]
    assert "required" not in schema


def test_a_place_is_read_in_any_letter_case_and_an_unknown_one_is_reported():
    api = api_with(parameter("Query"), parameter("url", "lost"))
    assert api.request("--color", "a").target == "/x?color=a"
    assert ["lost" in warning for warning in api.warnings] == [True]


def test_defaults_are_not_filled_in():
    assert api_with(parameter("query", schema={"type": "integer", "default": 30})).request().target == "/x"


def test_json_is_asked_for_and_other_results_can_be():
    def api(*offered):
        return api_with(responses={"200": {"content": {media: {} for media in offered}}})

    usual, table = api("application/xml", "application/json"), api("text/csv", "application/json")
    assert usual.request().headers == {"Accept": "application/json"}
    assert usual.schema["properties"] == {}
    assert table.request("--accept", "text/csv").headers == {"Accept": "text/csv"}


@pytest.mark.parametrize(
    ("servers", "location", "url"),
    [
        (["https://a.test/v1/"], "file:///s.json", "https://a.test/v1/x"),
        (["http://a.test", "https://a.test"], "file:///s.json", "https://a.test/x"),
        (["//a.test/v1"], "file:///s.json", "https://a.test/v1/x"),
        (["/v1"], "http://s.test/docs/s.json", "http://s.test/v1/x"),
        (["../api"], "http://s.test/v2/docs/s.json", "http://s.test/v2/api/x"),
        ([], "http://s.test/docs/s.json", "http://s.test/x"),
    ],
)
def test_servers(servers, location, url):
    assert Api(spec_of(root={"servers": [{"url": each} for each in servers]}), location).request().url == url


@pytest.mark.parametrize("servers", [[], [{"url": "/v1"}], [{"url": "ftp://a.test"}]])
def test_a_file_without_a_usable_server_needs_a_base_url(servers):
    api = Api(spec_of(root={"servers": servers}))
    with pytest.raises(UsageError) as refusal:
        api.request()
    assert "--base-url" in refusal.value.hint
    assert api.request(base_url="http://b.test/v2/?code=1").url == "http://b.test/v2/x?code=1"


def test_an_operations_server_wins_over_the_specs_but_not_over_a_base_url():
    api = Api(spec_of(servers=[{"url": "https://uploads.test"}]))
    assert api.request().url == "https://uploads.test/x"
    assert api.catalog.state["server"] == "https://api.test"
    assert api.request(base_url="http://b.test").url == "http://b.test/x"


def templated():
    variables = {
        "tenant": {"default": "demo"},
        "version": {"default": "v1"},
        "port": {"default": 443, "enum": [443, 8443]},
    }
    return Api(spec_of(root={"servers": [{"url": "https://{tenant}.a.test:{port}/{version}", "variables": variables}]}))


def test_server_variables():
    assert templated().request().url == "https://demo.a.test:443/v1/x"
    assert (
        templated().request("--tenant", "b", "--port", 8443, "--version", "v2/b").url == "https://b.a.test:8443/v2/b/x"
    )
    assert templated().request("--version", "v2", remote=True).url == "https://demo.a.test:443/v2/x"


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({"tenant": "other.test/"}, {}),
        ({"tenant": "other.test#"}, {}),
        ({"version": ".."}, {}),
        ({"port": "80"}, {}),
        ({"tenant": "b"}, {"base_url": "http://b.test"}),
        ({"tenant": "b"}, {"remote": True}),
        ({"port": "8443"}, {"remote": True}),
        ({"version": "admin/users"}, {"remote": True}),
    ],
)
def test_server_variables_that_are_refused(arguments, options):
    with pytest.raises(UsageError):
        templated().request(args=arguments, **options)


@pytest.mark.parametrize(
    ("written", "query"),
    [
        (None, "a=1,2"),
        ("csv", "a=1,2"),
        ("ssv", "a=1%202"),
        ("tsv", "a=1%092"),
        ("pipes", "a=1%7C2"),
        ("multi", "a=1&a=2"),
    ],
)
def test_swagger_lists(written, query):
    declared = {"name": "a", "in": "query", "type": "array", "items": {"type": "integer"}, "collectionFormat": written}
    paths = {"/x": {"get": {"operationId": "op", "parameters": [declared]}}}
    api = Api({"swagger": "2.0", "host": "a.test", "basePath": "/v2", "schemes": ["http", "https"], "paths": paths})
    assert api.request("--a", 1, "--a", 2).url == f"https://a.test/v2/x?{query}"
