"""`--default`, and the required fields of an optional body."""

import json

import pytest

from skiff.operations.defaults import fill
from skiff.operations.needs import shown_schema
from skiff.operations.operation import Operation


def parameter(name, kind="string", required=True):
    return {"name": name, "in": "query", "required": required, "schema": {"type": kind}}


BODY = {"required": ["title"], "properties": {"due": {"type": "string"}, "title": {"type": "string"}}}
PATHS = {
    "/a": {"get": {"operationId": "show", "parameters": [parameter("owner"), parameter("teamId", "integer")]}},
    "/b": {"get": {"operationId": "browse", "parameters": [parameter("owner", required=False)]}},
    "/c": {"post": {"operationId": "open", "requestBody": {"content": {"application/json": {"schema": BODY}}}}},
}


@pytest.fixture
def api(skiff, serve):
    server, spec = serve(), skiff.write("api.json", {"openapi": "3.0.0", "paths": PATHS})
    defaults = ["--default", "owner=acme", "--default", "team-id=7"]
    assert skiff("bake", "create", "api", "--spec", spec, "--base-url", server.url, *defaults).err == ""
    return server


def test_it_fills_only_what_is_required_and_left_out(skiff, api):
    for line in ("show", "show --owner me", "--default owner=flag show", "browse"):
        skiff("@api", *line.split())
    sent = ["/a?owner=acme&teamId=7", "/a?owner=me&teamId=7", "/a?owner=flag&teamId=7", "/b"]
    assert [request.target for request in api.requests] == sent


def test_it_is_shown_as_filled(skiff, api):
    for line in ("query show", "@api --list", "@api --search show"):
        assert "@api show (owner=acme, teamId=7)" in skiff(*line.split()).out
    assert "  owner=acme (filled unless given)\n" in skiff("load", "@api", "show").out
    assert "defaults: owner=acme, team-id=7\n" in skiff("load", "@api").out
    for shown in skiff("load", "@api", "show", "--json").json, skiff("@api", "--list", "--json").json[0]:
        assert (shown["inputSchema"]["required"], shown["inputSchema"]["properties"]["teamId"]["default"]) == ([], 7)


def test_updates_go_by_name_and_note_what_fills_nothing(skiff, api):
    noted = skiff("bake", "update", "api", "--default", "team-id=red", "--default", "ownr=env:A=b").err
    assert "team-id fills nothing: its value fits no tool" in noted
    assert "ownr fills nothing: no tool requires it; did you mean owner?" in noted
    assert skiff("bake", "show", "api", "--json").json["default"] == ["owner=acme", "team-id=red", "ownr=env:A=b"]
    assert "(owner=acme, teamId: int)" in skiff("@api", "show", status=2).err
    skiff("bake", "update", "api", "--unset", "default")
    assert "(owner: str, teamId: int)" in skiff("query", "show").out


@pytest.mark.parametrize("entry", ["owner", "owner=", "=acme"])
def test_it_needs_a_name_and_a_value(skiff, api, entry):
    assert "needs a parameter's name and a value" in skiff("bake", "update", "api", "--default", entry, status=2).err


def test_one_server_serves_whatever_the_defaults(skiff, log):
    skiff.use_sessions()("bake", "create", "s", "--mcp-stdio", log.command())
    skiff("@s", "echo")
    started = log.pids()
    skiff("bake", "update", "s", "--default", "path=saved.md")
    skiff("@s", "edit_file", "--edits", "[]")
    skiff("@s", "--default", "path=flag.md", "edit_file", "--edits", "[]")
    assert log.pids() == started
    assert "saved.md" in skiff("@s", "--dry-run", "edit_file", "--edits", "[]").out


def test_no_part_of_a_shown_schema_requires_what_is_filled():
    schema = {"allOf": [{"properties": {"a": {"type": "boolean"}, "b": {}}, "required": ["a", "b"]}]}
    assert shown_schema(fill(Operation("t", "", schema), {"a": "true"})) == {
        "properties": {"a": {"type": "boolean", "default": True}, "b": {}},
        "required": ["b"],
    }


def test_an_optional_body_shows_what_it_requires_and_may_still_be_left_out(skiff, api):
    assert skiff("query", "open").out.startswith("call @api open (title: str, due?: str)")
    assert skiff("load", "@api", "open", "--json").json["inputSchema"]["required"] == ["title"]
    skiff("@api", "open")
    skiff("@api", "--default", "title=T", "open", "--due", "now")
    assert [json.loads(request.body or "null") for request in api.requests] == [None, {"title": "T", "due": "now"}]
