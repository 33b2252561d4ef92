"""How time and memory grow with skills, tools and results."""

import functools
import json
import os
import shutil

import pytest

from support import packages
from support.command import server_command
from support.corpora import add_skills
from support.loopback import Loopback
from support.processes import eventually, resident_megabytes

QUERIES = {
    "short": "create an issue",
    "long": "list the people who can review pull requests in a repository of my team",
}
SIZES = {"10 B": 10, "1 MB": 10**6, "10 MB": 10**7, "100 MB": 10**8}
RESULT_SPEC = {"openapi": "3.0.0", "paths": {"/": {"get": {"operationId": "get"}}}}


@pytest.fixture(scope="module")
def with_skills(new_home):
    @functools.cache
    def make(number):
        add_skills(skiff := new_home(), number)
        return skiff

    return make


@pytest.fixture(scope="module")
def with_sources(new_home):
    """Copies of GitHub's spec: every word of a query is then common, which is the ranker's worst case."""

    @functools.cache
    def make(number):
        skiff = new_home()
        for at in range(number):
            skiff("bake", "create", f"gh{at}", "--spec", packages.github_spec())
        return skiff

    return make


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize(("number", "required"), [(10, 4), (100, 4), (1_000, 4.5), (10_000, 8)])
def test_query_over_skills(measure, with_skills, number, required, query):
    measure(with_skills(number), "query", QUERIES[query], required=required)


@pytest.mark.parametrize("line", ["load pdf-forms", "sync"])
@pytest.mark.parametrize("number", [1_000, 10_000])
def test_with_skills(measure, with_skills, number, line):
    measure(with_skills(number), *line.split(), rounds=20, required=6 if (number, line) == (1_000, "sync") else None)


@pytest.mark.parametrize("number", [1_000, 10_000])
def test_indexing_skills(measure, with_skills, number):
    skiff = with_skills(number)
    row = measure(skiff, "sync", before=lambda: shutil.rmtree(skiff.cache, ignore_errors=True), rounds=3)
    assert number > 1_000 or row["ms"] < 1500


@pytest.mark.parametrize("query", QUERIES)
def test_query_over_12000_tools(measure, with_sources, query):
    measure(with_sources(10), "query", QUERIES[query], required=5)


@pytest.mark.parametrize("sources", [1, 10])
def test_describe_among_sources(measure, with_sources, sources):
    measure(with_sources(sources), "@gh0", "--describe", "issues/create", required=4)


@pytest.mark.parametrize("line", ["--search widget", "--describe echo", "echo"])
@pytest.mark.parametrize(("tools", "session"), [(0, True), (3_000, False), (3_000, True)])
def test_a_servers_tools(measure, new_home, tools, session, line):
    if line == "echo" and not session:
        pytest.skip("a call starts a session")
    skiff = new_home()
    skiff("bake", "create", "s", "--mcp-stdio", server_command("plain", f"tools={tools}"))
    if session:
        skiff("@s", "--session-start", "s")
    measure(skiff, "@s", *line.split(), required=2.5 if line == "echo" else 4)
    for live in skiff("--session-list", "--json").json:
        assert resident_megabytes(live["pid"]) < 90
    skiff.stop_sessions()


def within_four_times(row, size):
    return size < SIZES["100 MB"] or row["MB"] * 2**20 <= 4 * size


@pytest.mark.parametrize(
    ("size", "options"),
    [
        *((size, "") for size in SIZES),
        *(("100 MB", each) for each in ("--agent", "--envelope", "--head 5", "--select [].id")),
    ],
)
def test_http_result(measure, new_home, size, options):
    item = json.dumps(
        {"id": 1234567890123456789, "title": "naïve 😀", "labels": ["a", "b"], "user": {"login": "x"}},
        indent=2,
        ensure_ascii=False,
    ).encode()
    body = b"[" + b",".join([item] * (SIZES[size] // (len(item) + 1)) or [b"12345678"]) + b"]"
    server = Loopback(lambda request: (200, {"Content-Type": "application/json"}, body))
    skiff = new_home()
    skiff(
        "bake",
        "create",
        "api",
        "--spec",
        skiff.write("api.json", RESULT_SPEC),
        "--base-url",
        server.url,
        "--no-session",
    )
    row = measure(skiff, "@api", *options.split(), "get", rounds=3)
    server.close()
    shutil.rmtree(skiff.home)
    assert within_four_times(row, SIZES[size])


@pytest.mark.parametrize(
    ("size", "options"),
    [*((size, "") for size in SIZES), ("100 MB", "--no-session"), ("100 MB", "--no-session --json")],
)
def test_mcp_result(measure, new_home, size, options):
    skiff = new_home()
    skiff("bake", "create", "s", "--mcp-stdio", server_command("plain"))
    row = measure(skiff, "@s", *options.split(), "big", "--bytes", SIZES[size], rounds=3)
    for live in skiff("--session-list", "--json").json:
        eventually(lambda pid=live["pid"]: resident_megabytes(pid) < 90)
    skiff.stop_sessions()
    os.remove(skiff.home / "output")
    assert within_four_times(row, SIZES[size])
