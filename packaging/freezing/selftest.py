"""`skiff __selftest`: proof that freezing and trimming left everything that skiff loads late. It uses no network."""

import importlib
import sys


def own_modules():
    names = [line.partition(" ")[0] for line in sys.modules["__main__"].INDEX.split("\n") if line.startswith("skiff")]
    assert "skiff.frontdoor" in names
    for name in names:
        importlib.import_module(name)


def same_os():
    import os
    import posix

    import light_os

    assert all(getattr(light_os, name) is getattr(os, name) for name in [*os.__all__, *dir(posix)] if name[0] != "_")


def errors():
    import logging

    assert logging.Formatter().formatException((KeyError, KeyError("lost"), None)) == "KeyError: 'lost'"


def full_text_search():
    import _sqlite3

    db = _sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = porter)")
    db.execute("INSERT INTO words VALUES ('merging')")
    assert db.execute("SELECT text FROM words('merge')").fetchall() == [("merging",)]


def formats():
    import graphql
    import jmespath
    import tomli
    import toon_format
    import yaml

    assert yaml.load("a: [1]", yaml.CSafeLoader) == {"a": [1]}
    assert tomli.loads("a = 2020-01-02")["a"].year == 2020
    assert jmespath.search("a[0]", {"a": [1]}) == 1
    assert toon_format.encode({"a": [1]}) == "a[1]: 1"
    schema = graphql.build_client_schema(graphql.introspection_from_schema(graphql.build_schema("type Query {a: ID}")))
    assert graphql.validate(schema, graphql.parse("{a}")) == []


def text():
    import mimetypes

    import idna

    assert "bücher.example".encode("idna") == idna.encode("Bücher.example", uts46=True) == b"xn--bcher-kva.example"
    for charset in ("utf-8-sig", "utf-16", "shift_jis", "euc-kr", "gb18030", "big5", "big5hkscs", "iso-2022-jp"):
        assert "日".encode(charset).decode(charset) == "日"
    assert b"\x80".decode("windows-1252") == "€"
    assert mimetypes.guess_extension("image/png") == ".png"
    assert sys.flags.utf8_mode


def web():
    import gzip
    import hashlib
    import io

    import httpx2
    import truststore
    import urllib3

    assert hashlib.sha256(b"").hexdigest().startswith("e3b0c442")
    assert urllib3.HTTPResponse(io.BytesIO(gzip.compress(b"a")), {"content-encoding": "gzip"}).data == b"a"
    assert truststore.SSLContext
    assert httpx2.AsyncClient(trust_env=False)


def mcp_round_trip():
    import anyio
    import mcp.client.sse
    import mcp.client.streamable_http
    import mcp.extensions.skills
    import mcp.server.stdio
    from mcp import Client, types
    from mcp.server import Server

    async def list_tools(context, params):
        return types.ListToolsResult(tools=[types.Tool(name="echo", input_schema={"type": "object"})])

    async def talk():
        for mode in ("auto", "legacy"):
            async with Client(Server("test", on_list_tools=list_tools), mode=mode) as client:
                assert (await client.list_tools()).tools[0].name == "echo"

    assert mcp.server.stdio.stdio_server
    anyio.run(talk)


def oauth():
    import tempfile
    import webbrowser

    import jwt
    from cryptography.hazmat.primitives.asymmetric import ec
    from mcp.client.oauth import FileOAuthStore, OAuthApp

    key = ec.generate_private_key(ec.SECP256R1())
    assert jwt.decode(jwt.encode({"sub": "a"}, key, "ES256"), key.public_key(), ["ES256"]) == {"sub": "a"}
    with tempfile.TemporaryDirectory() as folder:
        assert FileOAuthStore(folder, encryption_key=None) and OAuthApp and webbrowser.open


def main():
    for check in (full_text_search, own_modules, same_os, errors, formats, text, web, mcp_round_trip, oauth):
        check()
        print("ok", check.__name__)
