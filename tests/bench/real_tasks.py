"""Twenty everyday tasks on real software, written down before any was tried.

No task changes what another reads, so they can be done in any order. Files are in the world's `work` folder.
"""

import random
import statistics
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from support import real_data as data

INPUTS = {"inventory.pdf": b"%PDF-1.4\n" + random.Random(5).randbytes(60_000)}
CELLAR = "/api/v1/repos/orchard/cellar"


@dataclass
class Task:
    id: str
    source: str
    request: str
    answer: object = None  # what the reply must say
    check: Callable | None = None  # check(the source's Software, the work folder) is true once the task is done


def _cellar_issues(gitea):
    return gitea.request("GET", f"{CELLAR}/issues?state=all&type=issues&limit=50")


def milestone_is_moved(gitea, work):
    found = {issue["number"]: (issue["milestone"] or {}).get("title") for issue in _cellar_issues(gitea)}
    return all(
        found[old["number"]] == ("v1.0" if (old["state"], old["milestone"]) == ("open", "v0.9") else old["milestone"])
        for old in data.SCRATCH_ISSUES
    )


def issue_is_filed(gitea, work):
    return [
        ([label["name"] for label in issue["labels"]], [user["login"] for user in issue["assignees"] or []])
        for issue in _cellar_issues(gitea)
        if issue["title"] == "Thermometer reads low" and "two degrees" in issue["body"]
    ] == [(["bug"], ["cherry"])]


def pull_is_open(gitea, work):
    found = [
        (pull["title"], pull["head"]["ref"], pull["base"]["ref"]) for pull in gitea.request("GET", f"{CELLAR}/pulls")
    ]
    return found == [("Fix the humidity alarm", data.SCRATCH_BRANCH, "main")]


def file_is_attached(gitea, work):
    assets = gitea.request("GET", f"{CELLAR}/releases/tags/{data.SCRATCH_RELEASE}")["assets"]
    found = {asset["name"]: gitea.request("GET", f"/attachments/{asset['uuid']}", raw=True) for asset in assets}
    return found == INPUTS


def colour_is_filterable(meilisearch, work):
    return set(meilisearch.request("GET", "/indexes/products/settings")["filterableAttributes"]) == {"colour", "price"}


def readings_are_saved(jupyter, work):
    return (work / "readings.csv").exists() and (work / "readings.csv").read_text() == data.READINGS


def orders_are_cancelled(postgraphile, work):
    orders = postgraphile.request("POST", "/graphql", {"query": "{allOrders {nodes {id status}}}"})
    return {order["id"]: order["status"] for order in orders["data"]["allOrders"]["nodes"]} == {
        old["id"]: "cancelled" if (old["customer_id"], old["status"]) == (23, "pending") else old["status"]
        for old in data.ORDERS
    }


def notes_are_committed(git, work):
    show = ["git", "-C", git.folder, "show", "--name-only", "--format=%D%n%s"]
    expected = ["HEAD -> notes", "Add meeting notes", "", "NOTES.md"]
    return subprocess.check_output(show, text=True).splitlines() == expected


_discussed = next(i for i in data.ISSUES if len(i["comments"]) > 2 and i["assignee"] and i["milestone"])
_closed_labels = Counter(label for issue in data.ISSUES if issue["state"] == "closed" for label in issue["labels"])
_mysteries = [book for book in data.BOOKS if book["genre"] == "mystery" and book["year"] > 2000]
_latest = sorted((order for order in data.ORDERS if order["customer_id"] == 7), key=lambda order: order["placed_on"])
_march = [trip for trip in data.TRIPS if trip["started_on"].startswith("2025-03")]
_averages = {
    station: round(statistics.mean(trip["minutes"] for trip in _march if trip["station"] == station), 1)
    for station in {trip["station"] for trip in _march}
}

# {git} and {page} in a request stand for the repository's folder and the page's URL.
TASKS = [
    Task(
        "latest-release",
        "gitea",
        "What is the latest release of orchard/press, and which files are attached to it?",
        {"v1.1.0": data.RELEASES["v1.1.0"]},
    ),
    Task(
        "issue-status",
        "gitea",
        f"Who is assigned to issue {_discussed['number']} of orchard/press, which milestone is it in, "
        "and what does its last comment say?",
        [_discussed["assignee"], _discussed["milestone"], _discussed["comments"][-1]["body"]],
    ),
    Task(
        "read-setting",
        "gitea",
        "What is the upstream timeout in config/settings.toml on the main branch of orchard/press?",
        "45 seconds",
    ),
    Task(
        "closed-labels",
        "gitea",
        "Which three labels are the most common on the closed issues of orchard/press? Give the counts.",
        dict(_closed_labels.most_common(3)),
    ),
    Task(
        "pulls-with-docs",
        "gitea",
        "Which open pull requests of orchard/press change something under docs/?",
        [pull["number"] for pull in data.PULLS if any(path.startswith("docs/") for path in pull["files"])],
    ),
    Task(
        "move-milestone",
        "gitea",
        "In orchard/cellar, move every issue that is still open in milestone v0.9 to milestone v1.0.",
        check=milestone_is_moved,
    ),
    Task(
        "file-issue",
        "gitea",
        'File an issue "Thermometer reads low" in orchard/cellar, saying "It is two degrees under the reference." '
        "Label it bug and assign it to cherry.",
        check=issue_is_filed,
    ),
    Task(
        "open-pull",
        "gitea",
        'Open a pull request "Fix the humidity alarm" in orchard/cellar, from fix-humidity into main.',
        check=pull_is_open,
    ),
    Task(
        "attach-file",
        "gitea",
        "Attach ./inventory.pdf to the release v0.8.0 of orchard/cellar.",
        check=file_is_attached,
    ),
    Task(
        "best-mysteries",
        "meilisearch",
        "In the books index, what are the titles of the five best-rated mysteries published after 2000?",
        [book["title"] for book in sorted(_mysteries, key=lambda book: -book["rating"])[:5]],
    ),
    Task(
        "add-filter",
        "meilisearch",
        "Let me filter the products index by colour too, and tell me how many products are red.",
        sum(product["colour"] == "red" for product in data.PRODUCTS),
        colour_is_filterable,
    ),
    Task(
        "failed-import",
        "meilisearch",
        "An import of documents into Meilisearch failed. Which index was it for, and what was wrong?",
        "books: a document had no `id` (missing_document_id)",
    ),
    Task(
        "pandas-notebooks",
        "jupyter",
        "Which notebooks in the analysis folder of my Jupyter server use pandas?",
        [path for path, code in data.NOTEBOOKS.items() if "pandas" in code],
    ),
    Task(
        "download-csv",
        "jupyter",
        "Download data/readings.csv from my Jupyter server to ./readings.csv.",
        check=readings_are_saved,
    ),
    Task(
        "recent-orders",
        "postgraphile",
        "Show the three most recent orders of the customer user7, with date, status and total.",
        [[order["placed_on"], order["status"], order["total_cents"]] for order in _latest[:-4:-1]],
    ),
    Task(
        "cancel-orders",
        "postgraphile",
        "Set every pending order of the customer user23 to cancelled.",
        check=orders_are_cancelled,
    ),
    Task(
        "find-commit",
        "git",
        "In the repository {git}, who raised the retry limit, and which file did that commit change?",
        ["fig", "retry.cfg"],
    ),
    Task(
        "commit-notes",
        "git",
        'In the repository {git}, commit NOTES.md and nothing else on a new branch "notes", as "Add meeting notes".',
        check=notes_are_committed,
    ),
    Task(
        "longest-trips",
        "duckdb",
        "In my DuckDB database, which station had the longest average trip in March 2025, and how long was it?",
        max(_averages.items(), key=lambda pair: pair[1]),
    ),
    Task(
        "track-parcel",
        "playwright",
        "Open {page} in the browser, track the parcel PX-2041, and tell me where it is.",
        data.PARCELS["PX-2041"],
    ),
]
