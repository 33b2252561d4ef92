"""Whole jobs on real software, each in at most two commands, in a shell and over MCP."""

import json
import random
import re
import shlex
import subprocess
from collections import Counter

import anyio
import pytest
from mcp import Client, StdioServerParameters

from support import real_data as data

OPEN_BUGS = [issue for issue in data.ISSUES if issue["state"] == "open" and "bug" in issue["labels"]]


def over_mcp(skiff, conversation):
    """`conversation(tool)` makes its calls as `await tool(NAME, **arguments)`."""

    async def run():
        server = StdioServerParameters(command=skiff.binary, args=["mcp"], env=skiff.env, cwd=skiff.cwd)
        async with Client(server) as client:

            async def tool(which, **arguments):
                result = await client.call_tool(which, arguments)
                assert not result.is_error, result.content[0].text
                return result.content[0].text

            return await conversation(tool)

    return anyio.run(run)


def id_in(view):
    return re.search(r"load (r:\w+)", view)[1]


@pytest.fixture
def sh(skiff):
    skiff.use_sessions()

    def run(line):
        command = ["bash", "-o", "pipefail", "-c", line.replace("skiff ", f"{shlex.quote(skiff.binary)} ")]
        done = subprocess.run(command, env=skiff.env, cwd=skiff.cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def press(skiff, sh, gitea):
    gitea.save(skiff)
    skiff("bake", "update", "gitea", "--default", f"owner={data.OWNER}", "--default", f"repo={data.REPO}")
    return gitea


def test_count_issues_by_author(skiff, sh, press):
    expected = Counter(issue["author"] for issue in data.ISSUES)
    line = "skiff read @gitea issueListIssues --state all --type issues --paginate --select 'count_by(@,&user.login)'"
    assert json.loads(sh(line)) == expected

    async def job(tool):
        listing = {"source": "gitea", "name": "issueListIssues", "arguments": {"state": "all", "type": "issues"}}
        return await tool("read", **listing, paginate=True, select="count_by(@,&user.login)")

    assert json.loads(over_mcp(skiff, job)) == expected


def test_fetch_the_comments_of_every_open_bug(skiff, sh, press):
    expected = sorted([comment["body"] for comment in issue["comments"]] for issue in OPEN_BUGS)
    printed = sh(
        "skiff read @gitea issueListIssues --labels bug --paginate --select '[].{index:number}' --lines"
        " | skiff read @gitea issueGetComments --each --select '[].body'"
    )
    assert sorted(json.loads(printed)) == expected

    async def job(tool):
        bugs = await tool("read", source="gitea", name="issueListIssues", arguments={"labels": "bug"}, paginate=True)
        each = f"{id_in(bugs)} [].{{index:number}}"
        return await tool("read", source="gitea", name="issueGetComments", each=each, select="[].body")

    assert sorted(json.loads(over_mcp(skiff, job))) == expected


def test_close_every_issue_with_a_label(skiff, sh, press):
    def still_open(label):
        return press.request("GET", f"/api/v1/repos/{data.OWNER}/{data.REPO}/issues?labels={label}&limit=50")

    assert len(still_open("stale")) == 25
    sh(
        "skiff read @gitea issueListIssues --labels stale --paginate --select '[].{index:number}' --lines"
        " | skiff call @gitea issueEditIssue --state closed --each"
    )
    assert still_open("stale") == []

    async def job(tool):
        listing = {"source": "gitea", "name": "issueListIssues", "arguments": {"labels": "performance"}}
        each = f"{id_in(await tool('read', **listing, paginate=True))} [].{{index:number}}"
        await tool("call", source="gitea", name="issueEditIssue", arguments={"state": "closed"}, each=each)

    assert still_open("performance")
    over_mcp(skiff, job)
    assert still_open("performance") == []


def test_commit_a_binary_file_and_download_it(skiff, sh, press):
    content = skiff.write("work/blob.bin", random.Random(1).randbytes(200_000)).read_bytes()
    where = f"--repo {data.SCRATCH_REPO} --filepath art/blob.bin"
    assert len(sh(f"skiff call @gitea repoCreateFile {where} --base64 content=blob.bin --message 'Add it'")) < 3000
    sh(f"skiff call @gitea repoGetRawFile {where} --save again.bin")
    assert (skiff.cwd / "again.bin").read_bytes() == content


def test_load_documents_wait_and_count(skiff, sh, meilisearch):
    meilisearch.save(skiff)
    documents = [{"id": number, "name": f"Crate {number}"} for number in range(2500)]
    skiff.write("work/crates.json", documents)
    waited = sh(
        "skiff call @meilisearch addDocuments --indexUid crates --from-file body=crates.json --fields taskUid"
        " | skiff read @meilisearch getTask --each --until finishedAt --select status"
    )
    assert json.loads(waited) == ["succeeded"]
    assert (
        sh("skiff read @meilisearch listDocuments --indexUid crates --paginate --select 'length(results)'") == "2500\n"
    )

    async def job(tool):
        index = {"indexUid": "more"}
        task = json.loads(
            await tool("call", source="meilisearch", name="addDocuments", arguments=index | {"body": documents})
        )
        await tool(
            "read", source="meilisearch", name="getTask", arguments={"taskUid": task["taskUid"]}, until="finishedAt"
        )
        listing = {"source": "meilisearch", "name": "listDocuments", "arguments": index}
        return await tool("read", **listing, paginate=True, select="length(results)")

    assert over_mcp(skiff, job) == "2500"


def test_total_a_relay_connection(skiff, sh, postgraphile):
    postgraphile.save(skiff)
    total, select = sum(order["total_cents"] for order in data.ORDERS), "sum(nodes[].totalCents)"
    assert (
        int(sh(f"skiff read @postgraphile allOrders --first 200 --fields totalCents --paginate --select '{select}'"))
        == total
    )

    async def job(tool):
        return await tool(
            "read", source="postgraphile", name="allOrders", fields="totalCents", paginate=True, select=select
        )

    assert int(over_mcp(skiff, job)) == total


def test_an_offset_into_a_relay_connection(skiff, sh, postgraphile):
    postgraphile.save(skiff)
    line = "skiff read @postgraphile allOrders --paginate --offset 5 --first 70 --select 'length(nodes)'"
    assert int(sh(line)) == len(data.ORDERS) - 5


def test_documents_that_look_alike(skiff, sh, meilisearch):
    meilisearch.save(skiff)
    skiff.write("work/paints.json", [{"id": number, "colour": "rgb"[number % 3]} for number in range(24)])
    sh(
        "skiff call @meilisearch addDocuments --indexUid paints --from-file body=paints.json --fields taskUid"
        " | skiff read @meilisearch getTask --each --until finishedAt"
    )
    line = "skiff read @meilisearch listDocuments --indexUid paints --fields colour --limit 2 --paginate"
    assert json.loads(sh(f"{line} --select '[offset, length(results)]'")) == [0, 24]
