"""The same work by mcp2cli and mcporter, in turns with skiff."""

import shutil
import subprocess

import pytest

from support import packages
from support.loopback import Loopback

MCP2CLI = "mcp2cli==3.8.0"
MCPORTER = "mcporter@0.12.3"
ISSUE = ["--owner", "o", "--repo", "r", "--title", "T"]


@pytest.fixture(scope="module")
def server():
    return f"{shutil.which('node')} {packages.npm(packages.SERVER_EVERYTHING)}/dist/index.js"


@pytest.fixture(scope="module")
def mcp2cli():
    return packages.pip(MCP2CLI) / "mcp2cli"


@pytest.fixture(scope="module")
def mcporter():
    return [packages.node(24), packages.npm(MCPORTER) / "dist" / "cli.js"]


def run(skiff, *command):
    subprocess.run(command, env=skiff.env, cwd=skiff.cwd, check=True, stdout=subprocess.DEVNULL, timeout=120)


def lead(row):
    return row["peer ms"] / row["ms"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["--search", "issue"], ["--search", "issue"]),
        (["--describe", "issues/create"], ["issues/create", "--help"]),
        (["issues/create", *ISSUE], ["issues/create", *ISSUE]),
    ],
    ids=["search", "describe", "call"],
)
def test_githubs_spec_against_mcp2cli(measure, new_home, mcp2cli, ours, theirs):
    skiff, api = new_home(), Loopback()
    source = ["--spec", packages.github_spec(), "--base-url", api.url]
    skiff("bake", "create", "gh", *source)
    row = measure(skiff, "@gh", *ours, versus=[mcp2cli, *source, *theirs], rounds=7)
    api.close()
    assert lead(row) >= 40


def test_session_call_against_mcp2cli(measure, new_home, mcp2cli, server):
    skiff = new_home()
    skiff("bake", "create", "ev", "--mcp-stdio", server)
    run(skiff, mcp2cli, "--mcp-stdio", server, "--session-start", "ev")
    try:
        call = ["echo", "--message", "hi"]
        assert lead(measure(skiff, "@ev", *call, versus=[mcp2cli, "--session", "ev", *call], rounds=15)) >= 5
    finally:
        run(skiff, mcp2cli, "--session-stop", "ev")


def test_session_call_against_mcporter(measure, new_home, mcporter, server):
    skiff = new_home()
    skiff("bake", "create", "ev", "--mcp-stdio", server)
    node, script = server.split()
    skiff.write(
        "work/config/mcporter.json",
        {"mcpServers": {"ev": {"command": node, "args": [script], "lifecycle": "keep-alive"}}},
    )
    try:
        measure(skiff, "@ev", "echo", "--message", "hi", versus=[*mcporter, "call", "ev.echo", "message=hi"], rounds=15)
    finally:
        run(skiff, *mcporter, "daemon", "stop")


@pytest.mark.parametrize("peer", ["mcp2cli", "mcporter"])
def test_one_shot_call_against(measure, new_home, mcp2cli, mcporter, server, peer):
    call = ["--mcp-stdio", server, "echo", "--message", "hi"]
    theirs = [mcp2cli, *call] if peer == "mcp2cli" else [*mcporter, "call", "--stdio", server, "echo", "message=hi"]
    assert lead(measure(new_home(), *call, versus=theirs, rounds=9)) > 1
