import json
import shutil
import sys

import pytest

from support.command import ROOT

SPEC = {"openapi": "3.0.0", "paths": {"/a": {"get": {"operationId": "read"}, "post": {"operationId": "write"}}}}


@pytest.fixture
def api(skiff, serve):
    server = serve()
    skiff.write("work/api.json", SPEC)
    return ["--spec", "api.json", "--base-url", server.url]


def names(skiff, *options):
    return skiff("@a", *options, "--list", "--compact", "--json", cwd=skiff.home).json


def test_create_update_and_remove(skiff, api):
    created = skiff("bake", "create", "a", *api, "--methods", "get")
    assert (created.out, "absolute paths" in created.err) == ("saved @a: 1 tool\n", True)
    assert "@a exists" in skiff("bake", "create", "a", *api, status=2).err
    assert names(skiff) == names(skiff, "--methods", "GET,POST") == ["read"]
    skiff("@a", "write", status=2)
    skiff("bake", "update", "a", "--unset", "methods", "--exclude", "re*")
    assert names(skiff) == ["write"]
    assert [hit["name"] for hit in skiff("query", "read write", "--json").json] == ["write"]
    skiff("bake", "remove", "@a")
    assert skiff("bake", "list", "--json").json == skiff("query", "write", "--json").json == []


def test_saved_headers_do_not_follow_an_update_to_another_origin(skiff, api, serve):
    skiff.env |= {"OLD": "old", "NEW": "new"}
    second, third = serve(), serve()
    skiff("bake", "create", "a", *api, "--auth-header", "X-Old:env:OLD")
    assert "dropped --auth-header X-Old:env:OLD" in skiff("bake", "update", "a", "--base-url", second.url).err
    skiff("@a", "read")
    skiff("bake", "update", "a", "--auth-header", "X-Old:env:OLD")
    skiff("bake", "update", "a", "--base-url", f"{second.url}/v2")
    skiff("@a", "read")
    skiff("bake", "update", "a", "--base-url", third.url, "--auth-header", "X-New:env:NEW")
    skiff("@a", "read")
    sent = [(request.headers["X-Old"], request.headers["X-New"]) for request in second.requests + third.requests]
    assert sent == [(None, None), ("old", None), (None, "new")]


@pytest.mark.parametrize("name", ["../x", "a b", "", "é", "x" * 65])
def test_a_name_must_be_plain(skiff, api, name):
    assert "cannot be a name" in skiff("bake", "create", name, *api, status=2).err


def test_a_source_that_cannot_connect_is_saved_with_the_next_step(skiff):
    saved = skiff("bake", "create", "a", "--mcp-stdio", "not-installed-yet")
    assert "saved but not indexed: no such command" in saved.err
    assert "@a" in skiff("query", "anything").err


def test_paths_in_a_command_are_made_absolute(skiff):
    shutil.copy(ROOT / "tests" / "servers" / "plain.py", skiff.cwd / "server.py")
    skiff("bake", "create", "a", "--mcp-stdio", f"{sys.executable} server.py --out=./x @scope/name", "--env", "A=./a")
    assert skiff("@a", "about").json["env"]["A"] == f"{skiff.cwd}/a"
    assert f"{skiff.cwd}/a" in skiff("@a", "fail", "--text", f"cannot read {skiff.write('work/a', '')}", status=1).err
    command = skiff("bake", "show", "a", "--json").json["mcp-stdio"]
    assert command == f"{sys.executable} {skiff.cwd}/server.py --out={skiff.cwd}/x @scope/name"
    assert skiff("@a", "about", cwd=skiff.home).json["cwd"] == str(skiff.home)


def test_literal_values_go_to_the_private_credential_store_and_leave_with_the_source(skiff, log):
    command = log.command(
        "--api-key", "sesame1", "postgres://me:a/b#sesame2@db/x", "Id=a;Password=sesame;", '{"apiKey":"sesame"}'
    )
    skiff("bake", "create", "a", "--mcp-stdio", command, "--env", "A=sesame3", "--env", "B=kept")
    skiff("bake", "update", "a", "--env", "A=sesame4")
    assert [skiff("@a", "about").json["env"][name] for name in "AB"] == ["sesame4", "kept"]
    assert "sesame" not in skiff("bake", "show", "a").out + skiff("bake", "list").out + skiff("list").out
    credentials = skiff.config / "credentials.json"
    assert sorted(json.loads(credentials.read_text())["sources"]["a"]["values"].values()) == ["kept", "sesame4"]
    assert "sesame4" not in (skiff.config / "baked.json").read_text()
    assert {path.stat().st_mode & 0o077 for path in [skiff.config, *skiff.config.iterdir()]} == {0}
    skiff("bake", "remove", "a")
    assert "sesame" not in credentials.read_text()


def test_tokens_that_nothing_marks_as_secret_are_masked_too(skiff, serve):
    token, server = "tok_0aB1cD2eF3gH4iJ5kL6m", serve(lambda request: (500, {}, request.target))
    shown = [
        skiff("bake", "create", "a", "--mcp", f"{server.url}/s/{token}/mcp").err,
        skiff("bake", "create", "b", "--mcp-stdio", f"absent {token} {server.url}/{token}/sse server-everything-2").err,
        skiff("bake", "list").out,
    ]
    assert token not in "".join(shown)
    assert "/s/***/mcp" in shown[0] and "/***/sse' server-everything-2" in shown[2]


@pytest.mark.parametrize("filename", ["baked.json", "credentials.json"])
@pytest.mark.parametrize(
    ("content", "said"), [('{"version": 2}', "newer skiff"), ('{"version": 1, "sour', "cannot read")]
)
def test_a_store_that_is_newer_or_broken_is_refused_and_not_overwritten(skiff, api, filename, content, said):
    path = skiff.write(f".config/skiff/{filename}", content)
    assert said in skiff("bake", "create", "a", *api, status=1).err
    assert path.read_text() == content


def test_a_saved_option_of_the_wrong_type_is_named(skiff):
    skiff.write(".config/skiff/baked.json", {"version": 1, "sources": {"a": {"mcp-stdio": "x", "timeout": "30s"}}})
    assert '"timeout" of @a has the wrong type' in skiff("@a", "--list", status=1).err
    skiff("bake", "remove", "a")


def test_format_version_1_opens_as_people_save_it(skiff, log):
    """The stored format as released. Later releases must keep reading exactly this."""
    sources = {"a": {"mcp-stdio": log.command(), "env": ["A=stored:1"], "exclude": ["crash"], "timeout": 30}}
    for name, entries in (("baked", sources), ("credentials", {"a": {"values": {"1": "é"}}})):
        text = json.dumps({"version": 1, "sources": entries}, indent=2, ensure_ascii=False)
        skiff.write(f".config/skiff/{name}.json", "\ufeff" + text.replace("\n", "\r\n"))
    assert skiff("@a", "about").json["env"]["A"] == "é"
    assert "crash" not in names(skiff)


@pytest.mark.parametrize("option", ["--include", "--exclude", "--methods"])
@pytest.mark.parametrize("value", ["", " , "])
def test_an_empty_filter_is_refused(skiff, api, option, value):
    assert f"{option} is empty" in skiff(*api, option, value, "write", status=2).err
    assert f"{option} is empty" in skiff("bake", "create", "a", *api, option, value, status=2).err


def test_an_empty_include_that_was_saved_allows_nothing(skiff, log):
    sources = {"a": {"mcp-stdio": log.command(), "include": [""]}}
    skiff.write(".config/skiff/baked.json", {"version": 1, "sources": sources})
    assert names(skiff) == []


def test_no_update_or_import_lifts_a_filter_unasked(skiff, log):
    def host(token):
        program, *arguments = log.command().split()
        entry = {"command": program, "args": arguments, "env": {"TOKEN": token}, "excludeTools": ["echo"]}
        skiff.write(".gemini/settings.json", {"mcpServers": {"a": entry}})

    host("first")
    skiff("bake", "import")
    skiff("bake", "update", "a", "--exclude", "crash")
    assert {"echo", "crash"}.isdisjoint(names(skiff))
    skiff("bake", "update", "a", "--read-only")
    host("second")
    skiff("bake", "import", "--force")
    assert names(skiff) == ["about"]
    skiff("bake", "update", "a", "--unset", "exclude", "--exclude", "about")
    assert names(skiff) == ["echo"]


@pytest.mark.parametrize(
    "spoilt",
    [
        {"mcp-stdio": ["npx", "x"]},
        {"mcp-stdio": "x 'y"},
        {"mcp": 5},
        {"mcp-stdio": "x", "env": 5, "cwd": 1},
        {},
    ],
)
def test_a_source_spoilt_by_hand_stops_no_other(skiff, spoilt):
    skiff.write(".config/skiff/baked.json", {"version": 1, "sources": {"a": spoilt, "b": {"mcp-stdio": "x"}}})
    skiff.write(".cursor/mcp.json", {"mcpServers": {"c": {"command": "y"}}})
    assert "@b" in skiff("bake", "list").out
    for line in ("list", "query x", "bench", "auth status", "bake import"):
        skiff(*line.split())
    for line in ("doctor", "sync --sources", "@a --list"):
        assert skiff(*line.split(), status=None).status in (1, 2)
    skiff("bake", "create", "a", "--mcp-stdio", "z", "--force")
