"""Files that a released skiff stored must open whole. Each folder here is the config folder that one release wrote.

Never rewrite a folder. Its secrets are made up, and its ports are fixed because a login's key is a digest of its URL.
"""

import json
import shutil
from pathlib import Path

import pytest

from support.command import server_command
from support.provider import Provider

STORED = Path(__file__).with_name("version-1")
API, ISSUER, RESOURCE = 18741, 18742, 18743
SPEC = {
    "openapi": "3.1.0",
    "servers": [{"url": f"http://127.0.0.1:{API}/v1"}],
    "paths": {f"/{name}": {"get": {"operationId": name}, "post": {"operationId": f"{name}-add"}} for name in "ab"},
    "components": {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}},
    "security": [{"key": []}],
}


def respond(request):
    if request.target == "/graphql":
        return {"data": {"hello": request.headers["Authorization"]}}
    return SPEC if request.target == "/spec.json" else {"path": request.target, **dict(request.headers)}


@pytest.fixture
def provider(serve, skiff):
    """Everything that the stored sources reach."""
    serve(respond, port=API)
    skiff.write("bin/plain-server", f'#!/bin/sh\nexec {server_command("plain")} "$@"\n').chmod(0o755)
    skiff.env |= {"PATH": f"{skiff.home}/bin:{skiff.env['PATH']}", "TOKEN": "from-env", "REGION": "north"}
    ports = iter([ISSUER, RESOURCE])
    return Provider(lambda respond: serve(respond, port=next(ports)))


def test_version_1_opens_whole(skiff, provider):
    shutil.copytree(STORED, skiff.config)
    skiff.add_skill("deploy", "Ship the site", root="team/skills")
    sources = json.loads((STORED / "baked.json").read_text())["sources"]
    assert [source["name"] for source in skiff("bake", "list", "--json").json] == sorted(sources)

    assert "deploy" in skiff("query", "ship the site").out
    assert skiff("@api", "--list", "--compact").out.split() == ["a"]
    sent = skiff("@api", "a").json
    assert (sent["path"], sent["X-Key"], sent["X-Team"]) == ("/v2/a", "made-up-key", "north")
    assert skiff("@graph", "--schema", skiff.write("s.graphql", "type Query { hello: String }"), "hello").out == (
        "Bearer from-env\n"
    )
    environment = skiff("@local", "about").json["env"]
    assert (environment["PASSWORD"], environment["REGION"]) == ("made-up-password", "north")
    environment = skiff("@imported", "about").json["env"]
    assert (environment["API_TOKEN"], environment["PLACE"]) == ("made-up-token", "in-north")
    for name in ("baked.json", "credentials.json", "config.toml"):
        assert (skiff.config / name).read_bytes() == (STORED / name).read_bytes()

    # The provider knows no access token, so this takes the registration and the refresh token.
    (login,) = json.loads((STORED / "oauth.json").read_text())["logins"].values()
    values = [json.loads(record["value"]) for record in login["records"].values()]
    (tokens,) = [value["tokens"] for value in values if value.get("tokens")]
    provider.clients["client-1"] = None
    provider.refresh[tokens["refresh_token"]] = {"client_id": "client-1", "scope": "read"}
    assert skiff("@tracker", "whoami").json == {"scope": "read", "as": "client-1"}
    assert provider.grants == ["refresh_token"]

    # A change to one source keeps the others, and the rest of that one.
    skiff("bake", "update", "api", "--description", "Changed")
    sources["api"]["description"] = "Changed"
    assert json.loads((skiff.config / "baked.json").read_text())["sources"] == sources
