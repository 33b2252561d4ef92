"""The ways to run skiff on a machine's own Python: the wheel, a git URL and the zipapp."""

import os
import shutil
import subprocess
import sys

import pytest
import targets

from support.command import ROOT, server_command

SPEC = "openapi: 3.0.0\ninfo: {title: t, version: '1'}\npaths: {/ping: {get: {operationId: ping, responses: {}}}}\n"


def run(*command):
    subprocess.run(command, check=True)


def finds_reads_and_calls(skiff, serve):
    skiff.add_skill("pdf-forms", "Fill in PDF forms", "List the fields.")
    assert skiff("query", "fill a form", "--json").json[0]["name"] == "pdf-forms"
    assert "List the fields." in skiff("load", "pdf-forms").out
    skiff.use_sessions()("bake", "create", "api", "--spec", skiff.write("api.yaml", SPEC), "--base-url", serve().url)
    assert skiff("@api", "--toon", "--select", "{up: ok}", "ping").out.strip() == "up: true"
    assert [session["name"] for session in skiff("--session-list", "--json").json] == ["api"]


def calls_mcp(skiff):
    assert skiff("--mcp-stdio", server_command("plain"), "--json", "echo", "--text", "hi").json == {"text": "hi"}


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_pip_install_gives_a_working_command(kind, skiff, serve, tmp_path):
    if kind == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    wanted = next(tmp_path.glob("*.whl")) if kind == "wheel" else f"git+{ROOT.as_uri()}"
    run(tmp_path / "venv" / "bin" / "pip", "install", "--quiet", wanted)
    skiff.binary = tmp_path / "venv" / "bin" / "skiff"
    finds_reads_and_calls(skiff, serve)
    calls_mcp(skiff)


@pytest.fixture(params=["this Python", "the build's Python"])
def zipapp(request, skiff, packed, built, tmp_path):
    """skiff.pyz on a Python that has no packages."""
    python = sys.executable if request.param == "this Python" else (built.parent / "python.txt").read_text().strip()
    run(python, "-m", "venv", "--without-pip", tmp_path / "bare")
    skiff.binary = shutil.copy(packed / "skiff.pyz", tmp_path)
    skiff.env["PATH"] = f"{tmp_path}/bare/bin:{os.environ['PATH']}"
    return skiff


def test_the_zipapp_needs_no_packages(zipapp, serve):
    zipapp.write(".config/skiff/config.toml", "# nothing set\n")
    finds_reads_and_calls(zipapp, serve)
    schema = zipapp.write("schema.graphql", "type Query { hello: String }")
    server = serve(lambda request: {"data": {"hello": "there"}})
    assert "there" in zipapp("--graphql", server.url, "--schema", schema, "hello").out


def test_the_zipapp_says_how_to_get_mcp(zipapp, serve):
    zipapp("bake", "create", "remote", "--mcp", serve().url, status=None)
    stdio = ["--mcp-stdio", server_command("plain"), "--list"]
    for line in (stdio, ["@remote", "--list"], ["auth", "login", "@remote"], ["mcp"]):
        assert "pip install 'mcp" in zipapp(*line, status=1).err


def test_the_zipapp_uses_an_installed_mcp(skiff, packed):
    skiff.binary = packed / "skiff.pyz"
    skiff.env["PATH"] = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    calls_mcp(skiff)


def test_the_zipapp_compiles_each_module_once_and_again_if_damaged(zipapp):
    expected = zipapp("--version").out
    kept = {path: path.stat().st_ino for path in zipapp.cache.glob("bytecode/*")}
    zipapp("--version")
    assert kept and kept == {path: path.stat().st_ino for path in kept}
    for path in kept:
        path.write_bytes(path.read_bytes()[:-9])
    assert zipapp("--version").out == expected


@pytest.mark.parametrize("target", targets.PLATFORMS)
def test_the_pins_resolve_on_every_target(target, tmp_path):
    targets.resolve(target, tmp_path)
    (core,) = tmp_path.glob("pydantic_core-*-cp314-*.whl")
    assert core.name.endswith(("x86_64.whl",) if "x86_64" in target else ("arm64.whl", "aarch64.whl"))
