import json

import pytest

from support import browser
from support.provider import Provider


@pytest.fixture
def provider(serve, skiff):
    """An authorization server. No secret that it hands out may be printed, or written outside the config folder."""
    provider = Provider(serve)
    skiff.env |= {"BROWSER": browser.COMMAND, "ID": "fixed-client", "SECRET": "fixed-secret"}
    yield provider
    printed = "".join(result.out + result.err for result in skiff.results).encode()
    cached = b"".join(path.read_bytes() for path in skiff.cache.rglob("*") if path.is_file())
    assert not [secret for secret in [*provider.issued, "fixed-secret"] if secret.encode() in printed + cached]


@pytest.fixture
def skiff(skiff):
    class Recording(type(skiff)):
        def __call__(self, *arguments, **options):
            self.results.append(super().__call__(*arguments, **options))
            return self.results[-1]

    skiff.__class__, skiff.results = Recording, []
    return skiff


@pytest.fixture
def save(skiff):
    """Saves a source without connecting to it."""
    sources = {}

    def save(name="it", **options):
        sources[name] = {option.replace("_", "-"): value for option, value in options.items()}
        skiff.write(".config/skiff/baked.json", {"version": 1, "sources": sources})

    return save


@pytest.fixture
def expire(skiff, provider):
    """Makes every access token an hour older, at both ends."""

    def expire():
        provider.access.clear()
        document = json.loads((skiff.config / "oauth.json").read_text())
        for record in (record for entry in document["logins"].values() for record in entry["records"].values()):
            value = json.loads(record["value"])
            for moment in ("issued_at", "expires_at") if value.get("tokens") else ():
                value["tokens"][moment] -= 3601
            record["value"] = json.dumps(value)
        skiff.write(".config/skiff/oauth.json", document)

    return expire
