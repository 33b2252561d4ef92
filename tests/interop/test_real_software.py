"""One real call to each real program."""

from support import real_data as data


def test_gitea(skiff, gitea):
    last = data.ISSUES[-1]
    where = ["--owner", data.OWNER, "--repo", data.REPO, "--index", last["number"]]
    issue = gitea.save(skiff)("issueGetIssue", *where, "--json").json
    assert (issue["title"], issue["user"]["login"], issue["state"]) == (last["title"], last["author"], last["state"])


def test_meilisearch(skiff, meilisearch):
    page = meilisearch.save(skiff)("listDocuments", "--indexUid", "books", "--offset", "598", "--json").json
    assert page["results"] == data.BOOKS[598:]


def test_jupyter(skiff, jupyter):
    listing = jupyter.save(skiff)("get-api-contents-path", "--path", "analysis", "--json").json
    assert {entry["path"] for entry in listing["content"]} == set(data.NOTEBOOKS)


def test_postgraphile(skiff, postgraphile):
    assert postgraphile.save(skiff)("allOrders", "--first", "1", "--json").json["totalCount"] == len(data.ORDERS)


def test_playwright(skiff, playwright_mcp):
    assert "Page Title: Parcels" in playwright_mcp.save(skiff)("browser_navigate", "--url", playwright_mcp.url).out


def test_git(skiff, git_mcp):
    _, subject, _ = data.COMMITS[-1]
    assert subject in git_mcp.save(skiff)("git_log", "--repo_path", git_mcp.folder, "--max_count", "1").out


def test_duckdb(skiff, duckdb_mcp):
    total = sum(trip["minutes"] for trip in data.TRIPS)
    assert str(total) in duckdb_mcp.save(skiff)("execute_query", "--sql", "select sum(minutes) from trips").out
