import json
import os

import graphql
import pytest


def test_arguments_travel_as_variables(skiff, shop):
    value = '") { __typename } # é'
    result = skiff("@shop", "echo", "--value", value, "--tags", "007", "--tags", "b", "--no-exact")
    assert result.json == shop.requests[0].json["variables"] == {"value": value, "tags": ["007", "b"], "exact": False}
    assert "typename" not in shop.requests[0].json["query"]
    assert skiff("@shop", "echo", "--args", '{"value": 9223372036854775809}').json["value"] == 9223372036854775809


def test_default_selections_give_what_identifies_a_result(skiff, shop):
    product = {"id": "1", "name": "Product 1", "status": "LIVE", "maker": {"id": "m", "name": "Works"}}
    assert skiff("@shop", "product", "--id", "1").json == product
    assert skiff("@shop", "products").json["edges"][1] == {"node": product}
    assert [hit["__typename"] for hit in skiff("@shop", "search", "--text", "x").json] == ["Product", "Maker"]
    renamed = skiff("@shop", "mutation.product", "--id", "1", "--name", "New").json
    assert renamed == {"product": product | {"name": "New"}}


def test_a_string_is_printed_bare_and_the_envelope_has_the_wire_result(skiff, shop):
    assert skiff("@shop", "motto").out == 'Say "less"\n'
    assert skiff("@shop", "--json", "motto").json == 'Say "less"'
    assert skiff("@shop", "--envelope", "motto").json["body"] == {"data": {"motto": 'Say "less"'}}


def test_partial_data_is_printed_beside_its_errors(skiff, shop):
    result = skiff("@shop", "--fields", "id maker { id }", "product", "--id", "orphan", status=1)
    assert result.json == {"id": "orphan", "maker": None}
    assert "the maker is gone (at product.maker)" in result.err


@pytest.mark.parametrize(
    ("answer", "status", "out", "err"),
    [
        ({"errors": [{"message": "no", "extensions": {"code": "DENIED"}}]}, 1, "", "no (DENIED)"),
        ({"data": {"motto": None}, "errors": ["odd"]}, 1, "", "odd"),
        ({"data": {"motto": None}, "errors": []}, 0, "null\n", ""),
        ('{"data": {"motto": [1.10, 1e400]}}', 0, "[1.10,1e400]\n", ""),
        ((400, {}, {"errors": [{"message": "too costly"}]}), 1, "", "too costly"),
        ((200, {"Content-Type": "text/html"}, "<html>"), 1, "", "no GraphQL result"),
    ],
)
def test_odd_answers(skiff, shop, answer, status, out, err):
    shop.respond = lambda _: answer
    result = skiff("@shop", "motto", status=status)
    assert result.out == out and err in result.err


def test_a_query_is_retried_and_a_mutation_is_not(skiff, shop):
    answers, working = [(503, {}, "")] * 2, shop.respond
    shop.respond = lambda request: answers.pop() if answers else working(request)
    skiff("@shop", "mutation.product", "--id", "1", "--name", "New", status=1)
    assert len(shop.requests) == 1
    assert "trying again" in skiff("@shop", "motto").err


def test_a_group_of_mutations_runs_none_by_default(skiff, shop):
    assert "--fields" in skiff("@shop", "admin", status=2).err
    assert shop.requests == []


def test_dry_run_sends_nothing_and_shows_no_secret(skiff, shop, sdl):
    source = ("--graphql", f"{shop.url}/?key=abc", "--schema", skiff.write("shop.graphql", sdl))
    header = ("--auth-header", "Authorization:Bearer env:TOKEN")
    shown = skiff(*source, *header, "--dry-run", "--json", "echo", "--value", "x", env={"TOKEN": "s3cret"}).json
    assert shown["body"] == {"query": "query($value: JSON) { echo(value: $value) }", "variables": {"value": "x"}}
    assert shown["url"] == f"{shop.url}/?key=***"
    assert shown["headers"]["Authorization"] == "Bearer ***"
    assert shop.requests == []


def test_paginating_a_field(skiff, shop):
    whole = skiff("@shop", "--paginate", "products").json
    assert [edge["node"]["id"] for edge in whole["edges"]] == list("01234") and not whole["pageInfo"]["hasNextPage"]
    part = skiff("@shop", "--paginate", "--max-pages", "2", "--fields", "edges{node{id}}", "products", "--first", "1")
    assert part.json["edges"] == [{"node": {"id": "0"}}, {"node": {"id": "1"}}]
    assert part.json["pageInfo"] == {"hasNextPage": True, "endCursor": "2"} and "stopped after 2 pages" in part.err


def test_paginating_with_the_fields_of_nodes(skiff, shop):
    whole = skiff("@shop", "--paginate", "--json", "--fields", "id maker.name", "products").json
    assert whole["edges"] == [{"node": {"id": id, "maker": {"name": "Works"}}} for id in "01234"]
    inner = skiff("@shop", "--paginate", "--json", "--fields", "reviews.id reviews.text", "product", "--id", "7").json
    assert inner["reviews"]["nodes"] == [{"id": id, "text": None} for id in "01234"]


def test_paginating_a_connection_within_fields(skiff, shop):
    fields = 'name some: reviews(first: 2, after: "1") @include(if: true) { nodes { id } }'
    result = skiff("@shop", "--paginate", "--fields", fields, "product", "--id", "7").json
    assert result["name"] == "Product 7"
    assert result["some"]["nodes"] == [{"id": id} for id in "1234"]


@pytest.mark.parametrize(("cursor", "status", "pages"), [("same", 1, 2), (None, 1, 1)])
def test_a_cursor_that_leads_nowhere_ends(skiff, shop, cursor, status, pages):
    page = {"edges": [1], "pageInfo": {"hasNextPage": True, "endCursor": cursor}}
    shop.respond = lambda _: {"data": {"products": page}}
    assert "page" in skiff("@shop", "--paginate", "products", status=status).err
    assert len(shop.requests) == pages


def test_a_next_page_that_cannot_be_followed_is_an_error(skiff, shop):
    fields = ("--fields", "edges { node { reviews(first: 2) { nodes { id } pageInfo { hasNextPage } } } }")
    result = skiff("@shop", "--paginate", *fields, "products", status=1)
    assert len(result.json["edges"]) == 5
    assert "incomplete" in result.err
    assert "more pages" in skiff("@shop", "products").err
    shop.respond = lambda _: {"data": {"echo": {"rows": [1], "pageInfo": {"hasNextPage": True}}}}
    assert skiff("@shop", "--paginate", "echo", status=1).json["rows"] == [1]


def test_a_later_page_without_its_connection_is_not_the_end(skiff, shop):
    pages = [None, {"edges": [1], "pageInfo": {"hasNextPage": True, "endCursor": "a"}}]
    shop.respond = lambda _: {"data": {"products": pages.pop()}}
    assert skiff("@shop", "--paginate", "products", status=1).json["edges"] == [1]


def test_a_cursor_keeps_its_digits(skiff, shop):
    cursor = "1700000000.123456789012"
    page = '{"data":{"products":{"edges":[1],"pageInfo":{"hasNextPage":%s,"endCursor":%s}}}}'
    shop.respond = lambda _: page % ("true" if len(shop.requests) == 1 else "false", cursor)
    skiff("@shop", "--paginate", "products")
    assert f'"after":{cursor}' in shop.requests[1].body.decode()


def test_describing_tools_and_types(skiff, shop):
    assert "returns Product: {id: str, name: str" in skiff("@shop", "--describe", "product").out
    recursive = skiff("@shop", "--describe", "products").out
    assert "first?: int = 2" in recursive and "Filter{…}" in recursive and len(recursive) < 1500
    named = skiff("@shop", "--describe", "Product").out
    assert "picture?: str  # (width: Int!)" in named and "maker?: Maker" in named and "Deprecated. Use name." in named
    assert skiff("@shop", "--describe", "Hit").out == "type Hit = Product|Maker\n"


def test_without_introspection_a_schema_file_serves(skiff, serve, sdl):
    server = serve(lambda _: {"errors": [{"message": "introspection is disabled"}]})
    refusal = skiff("--graphql", server.url, "--list", status=1).err
    assert "introspection is disabled" in refusal and "--schema FILE" in refusal
    command = ("--graphql", server.url, "--schema", "schema", "--list", "--compact")
    skiff.write("work/schema", json.dumps({"data": graphql.introspection_from_schema(graphql.build_schema(sdl))}))
    assert "motto" in skiff(*command).out
    skiff.write("work/schema", "\ufeff# saved on Windows\r\ntype Query {\r\n  changed: Int\r\n}\r\n")
    assert skiff(*command).out == "changed\n"
    elsewhere = skiff.write("elsewhere/schema", "type Query { other: Int }").parent
    assert skiff(*command, cwd=elsewhere).out == "other\n"


@pytest.mark.skipif("SKIFF_BINARY" in os.environ, reason="a frozen binary ignores PYTHONPROFILEIMPORTTIME")
def test_only_fields_loads_a_graphql_library_and_only_sending_loads_urllib3(skiff, shop):
    def libraries(*words):
        lines = skiff("@shop", *words, "product", "--id", "1", env={"PYTHONPROFILEIMPORTTIME": 1}).err.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines} & {"graphql", "urllib3"}

    assert libraries("--dry-run") == set()
    assert libraries() == {"urllib3"}
    assert libraries("--fields", "id") == {"graphql", "urllib3"}


@pytest.mark.parametrize(("size", "start"), [("limit", "offset"), ("first", "skip")])
def test_paginating_by_offset(skiff, serve, size, start):
    schema = graphql.build_schema(f"type Row {{ id: Int }} type Query {{ rows({size}: Int, {start}: Int): [Row] }}")
    rows = [{"id": n} for n in range(95)]
    root = {"rows": lambda info, **given: rows[given.get(start, 0) :][: min(given.get(size, 10), 40)]}

    def respond(request):
        body = request.json
        return graphql.graphql_sync(schema, body["query"], root, variable_values=body["variables"]).formatted

    server = serve(respond)
    assert skiff("--graphql", server.url, "--paginate", "--fields", "id", "rows").json == rows
    assert server.requests[-1].json["variables"] == {size: 100, start: 95}
