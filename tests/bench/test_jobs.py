"""Views, batches and pages: their time against the floor and curl, and their memory."""

import json
import shlex

import pytest

from support import packages
from support.loopback import Loopback

REPO = ["--owner", "o", "--repo", "r"]


@pytest.fixture(scope="module")
def api():
    """GitHub's own example of an issue. The repository's name says how many pages of a hundred it has."""
    [issue] = json.loads(packages.github_spec().read_text())["components"]["examples"]["issue-items"]["value"]
    issues = [issue | {"id": n, "number": n, "title": f"Found bug {n}"} for n in range(100)]
    one, ten = (json.dumps(value).encode() for value in (issue, issues[:10]))

    def respond(request):
        path, _, query = request.target.partition("?")
        pages, headers = path.split("/")[3], {"Content-Type": "application/json"}
        if not pages.isdigit():
            return 200, headers, ten if path.endswith("/issues") else one
        page = int(query.removeprefix("page=")) if query.startswith("page=") else 1
        link = {"Link": f'<{path}?page={page + 1}>; rel="next"' if page < int(pages) else f'<{path}>; rel="first"'}
        return 200, link, [each | {"id": each["id"] + 100 * page} for each in issues]

    server = Loopback(respond)
    yield server
    server.close()


@pytest.fixture(scope="module")
def home(new_home, api):
    skiff = new_home()
    skiff("bake", "create", "gh", "--spec", packages.github_spec(), "--base-url", api.url)
    return skiff


def each(home, number, *options):
    items = home.write(f"{number}.jsonl", "".join(f'{{"issue_number": {n}}}\n' for n in range(1, number + 1)))
    line = shlex.join([home.binary, "read", "@gh", "issues/get", *REPO, "--each", *options])
    return ["/bin/sh", "-c", f"exec {line} < {items}"]


def test_a_view_of_ten_issues(measure, home):
    measure(home, "read", "@gh", "issues/list-for-repo", *REPO, required=3)


def test_selecting_from_a_kept_result(measure, home):
    name = home("read", "@gh", "issues/list-for-repo", *REPO).out.split()[-1]
    measure(home, "load", name, "--fields", "number title")


@pytest.mark.parametrize("options", [[], ["--json"]], ids=["view", "json"])
def test_300_reads_against_a_loop_of_curl(measure, home, api, options):
    loop = ["/bin/sh", "-c", f"for n in $(seq 300); do curl -s {api.url}/repos/o/r/issues/$n; done"]
    row = measure(home, command=each(home, 300, *options), versus=loop, rounds=5)
    assert row["peer ms"] / row["ms"] >= 6


@pytest.mark.parametrize("items", [1000, 4000])
def test_memory_of_each(measure, home, items):
    row = measure(home, command=each(home, items, "--json", "--no-session"), rounds=1)
    assert row["MB"] < 40 + 5 * row["bytes"] / 1e6


@pytest.mark.parametrize("pages", [10, 40])
def test_memory_of_paginate(measure, home, pages):
    line = ["read", "@gh", "issues/list-for-repo", "--owner", "o", "--repo", pages]
    row = measure(home, *line, "--paginate", "--json", "--no-session", rounds=1)
    assert row["MB"] < 40 + 5 * row["bytes"] / 1e6
