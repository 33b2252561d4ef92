"""Meilisearch, with the indexes `books` and `products` and one failed import among its tasks."""

import secrets
from contextlib import contextmanager
from pathlib import Path

from support import real_data as data
from support.packages import conda
from support.processes import eventually
from support.real_software.base import Software, free_port, running, scratch

MEILISEARCH = "meilisearch=1.5.1"
SPEC = str(Path(__file__).with_name("meilisearch.yaml"))


@contextmanager
def meilisearch():
    binary = conda(MEILISEARCH) / "meilisearch"
    address, key = f"127.0.0.1:{free_port()}", secrets.token_hex(16)
    url = f"http://{address}"
    bake = ["--spec", SPEC, "--base-url", url, "--auth-header", "Authorization:Bearer env:MEILI_KEY"]
    server = Software("meilisearch", bake, url, {"MEILI_KEY": key}, {"Authorization": f"Bearer {key}"}, SPEC)
    command = [binary, "--no-analytics", "--http-addr", address]
    with (
        scratch("meilisearch") as folder,
        running(command, folder, lambda: server.answers("/health"), {"MEILI_MASTER_KEY": key}),
    ):
        _seed(server)
        yield server


def _seed(server):
    def finish(method, path, body, status="succeeded"):
        task = f"/tasks/{server.request(method, path, body)['taskUid']}"
        eventually(lambda: server.request("GET", task)["finishedAt"], 120)
        assert server.request("GET", task)["status"] == status

    settings = {"filterableAttributes": ["genre", "year"], "sortableAttributes": ["rating", "year"]}
    finish("PATCH", "/indexes/books/settings", settings)
    finish("POST", "/indexes/books/documents?primaryKey=id", data.BOOKS)
    finish("POST", "/indexes/books/documents", [{"title": "The Unnumbered Road"}], "failed")
    finish("PATCH", "/indexes/products/settings", {"filterableAttributes": ["price"]})
    # More tasks than one page holds.
    for start in range(0, len(data.PRODUCTS), 10):
        server.request("POST", "/indexes/products/documents?primaryKey=id", data.PRODUCTS[start : start + 10])
    eventually(lambda: not server.request("GET", "/tasks?statuses=enqueued,processing")["results"], 120)
