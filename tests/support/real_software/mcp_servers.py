"""The Playwright, git and DuckDB MCP servers. These prepare the data and the command; the client starts it."""

import json
import shlex
import subprocess
from contextlib import closing, contextmanager
from urllib.parse import parse_qs, urlsplit

from support import real_data as data
from support.loopback import Loopback
from support.packages import node, npm, pip
from support.real_software.base import Software, clean_environment, program, scratch

PLAYWRIGHT = "@playwright/mcp@0.0.88"
GIT = "mcp-server-git==2026.10.19"
DUCKDB = ("mcp-server-motherduck==1.1.0", "duckdb==1.5.6")
PAGE = """<!doctype html><title>Parcels</title><link rel="icon" href="data:,"><h1>Track a parcel</h1>
<form><label>Parcel number <input name="parcel"></label> <button>Track</button></form><p role="status">{}</p>"""


def _stdio(name, words, **more):
    command = shlex.join(map(str, words))
    return Software(name, ["--mcp-stdio", command], command=command, **more)


def _parcel_page(request):
    asked = parse_qs(urlsplit(request.target).query).get("parcel")
    status = data.PARCELS.get(asked[0], "No such parcel") if asked else ""
    return 200, {"Content-Type": "text/html"}, PAGE.format(status)


@contextmanager
def playwright_mcp():
    """Its `url` is a page with a form."""
    launch = {
        "executablePath": program("chromium", "chromium"),
        "chromiumSandbox": False,  # it cannot start as root
        "args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],  # keeps the browser on loopback
    }
    with scratch("playwright") as folder, closing(Loopback(_parcel_page)) as page:
        config = folder / "config.json"
        config.write_text(json.dumps({"browser": {"browserName": "chromium", "launchOptions": launch}}))
        options = ["--headless", "--isolated", "--config", config, "--output-dir", folder]
        yield _stdio("playwright", [node(20), npm(PLAYWRIGHT) / "cli.js", *options], url=page.url, folder=str(folder))


@contextmanager
def git_mcp():
    """Its `folder` is the repository."""
    with scratch("git") as folder:

        def git(*words):
            subprocess.run(["git", *words], cwd=folder, env=clean_environment(folder), check=True)

        git("init", "--quiet", "--initial-branch=main")
        git("config", "user.name", data.USERS[0])
        git("config", "user.email", f"{data.USERS[0]}@example.com")
        (folder / "src").mkdir()
        for author, subject, path in data.COMMITS:
            with (folder / path).open("a") as file:
                file.write(f"# {subject}\n")
            git("add", path)
            git("commit", "--quiet", "--message", subject, "--author", f"{author} <{author}@example.com>")
        for path in data.UNCOMMITTED:
            (folder / path).write_text("Order more crates.\n")
        yield _stdio("git", [pip(GIT) / "mcp-server-git", "--repository", folder], folder=str(folder))


@contextmanager
def duckdb_mcp():
    """Its database has the table `trips`."""
    tools = pip(*DUCKDB)
    with scratch("duckdb") as folder:
        (folder / "trips.json").write_text(json.dumps(data.TRIPS))
        load = """import duckdb; duckdb.connect("bikes.duckdb").sql("create table trips as from 'trips.json'")"""
        subprocess.run([tools / "python", "-c", load], cwd=folder, check=True)
        server = [tools / "mcp-server-motherduck", "--db-path", folder / "bikes.duckdb", "--read-write"]
        yield _stdio("duckdb", ["env", "FASTMCP_CHECK_FOR_UPDATES=off", *server], folder=str(folder))
