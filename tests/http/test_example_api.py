import subprocess
import sys
import urllib.request

import pytest

from support.command import ROOT


@pytest.fixture
def harbour(skiff):
    with subprocess.Popen(
        [sys.executable, ROOT / "examples/api/server.py"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().strip()
            skiff("bake", "create", "harbour", "--spec", f"{url}/openapi.json")
            yield url
        finally:
            server.kill()


def test_anonymous_and_with_a_key(skiff, harbour):
    register = ("@harbour", "registerBoat", "--name", "Merlin", "--kind", "sloop")
    assert [boat["id"] for boat in skiff("@harbour", "--paginate", "listBoats").json] == list(range(1, 13))
    assert "auth set-key @harbour" in skiff(*register, status=1).err
    skiff("auth", "set-key", "@harbour", stdin="harbour-demo-key\n")
    assert skiff(*register, "--dry-run", "--json").json["headers"]["X-API-Key"] == "***"
    assert skiff(*register).json == {"id": 13, "name": "Merlin", "kind": "sloop"}


def test_the_limit_is_reported_and_a_key_has_its_own(skiff, harbour):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(60):
        direct.open(f"{harbour}/quota").close()
    refused = skiff("@harbour", "--timeout", "5", "getQuota", status=1).err
    assert "60 requests a minute" in refused and "asks you to wait" in refused
    skiff("auth", "set-key", "@harbour", stdin="harbour-demo-key\n")
    assert skiff("@harbour", "getQuota").json == {"authenticated": True, "limit": 60, "remaining": 59}
