"""Grants that need no person."""

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from support.provider import Provider

CLIENT = {"oauth_client_id": "env:ID", "oauth_client_secret": "env:SECRET"}
KEYS = {
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
    "ES384": lambda: ec.generate_private_key(ec.SECP384R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
}


def test_client_credentials_are_kept_and_renewed(skiff, provider, save, expire):
    save(mcp=provider.url, oauth_scope="read", **CLIENT)
    assert skiff("@it", "whoami", "--json").json["scope"] == "read"
    skiff("@it", "whoami")
    assert provider.grants == ["client_credentials"]
    expire()
    assert skiff("auth", "status", "--json").json[0]["renews"]
    skiff("@it", "whoami")
    assert provider.grants == ["client_credentials"] * 2
    assert not provider.authorizations


def test_a_wrong_secret_is_named(skiff, provider, save):
    save(mcp=provider.url, **CLIENT)
    assert "--oauth-client-secret" in skiff("auth", "login", "@it", env={"SECRET": "mistyped"}, status=1).err
    skiff("auth", "login", "@it")


def test_a_client_with_a_secret_uses_the_browser_where_the_server_offers_no_other_grant(skiff, provider, save):
    provider.grant_types = ["authorization_code"]
    save(mcp=provider.url, **CLIENT)
    skiff("auth", "login", "@it")
    assert provider.grants == ["authorization_code"]


def test_a_secret_goes_only_to_the_first_authorization_server(skiff, serve, provider, save, expire):
    save(mcp=provider.url, **CLIENT)
    skiff("@it", "whoami")
    other = Provider(serve)
    provider.listed_issuer = other.issuer
    expire()
    assert "skiff auth logout @it" in skiff("@it", "whoami", status=1).err
    assert not other.server.requests


@pytest.mark.parametrize("algorithm", KEYS)
def test_a_private_key_signs_instead_of_being_sent(skiff, provider, save, algorithm):
    key = KEYS[algorithm]()
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    provider.clients["fixed-client"] = key.public_key()
    path = skiff.write("key.pem", b"\xef\xbb\xbf" + pem.replace(b"\n", b"\r\n"))
    save(mcp=provider.url, oauth_client_id="env:ID", oauth_client_secret=f"file:{path}")
    assert skiff("@it", "whoami", "--json").json["as"] == "fixed-client"
    assert "client_secret" not in provider.token_requests[0]


def test_callers_with_different_assertions_do_not_share_a_token(skiff, provider, save):
    save(mcp=provider.url, oauth_assertion="env:JWT")
    skiff.use_sessions()
    for workload in ("one.a.b", "two.a.b", "one.a.b"):
        assert skiff("@it", "whoami", "--json", env={"JWT": workload}).json["as"] == workload
    assert provider.grants == ["urn:ietf:params:oauth:grant-type:jwt-bearer"] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--oauth-client-secret", "env:SECRET"], "needs --oauth-client-id"),
        (["--oauth-flow", "client_credentials"], "need --oauth-client-id and --oauth-client-secret"),
        (["--oauth-assertion", "a.literal.jwt"], "takes a reference"),
        (["--oauth-client-id", "env:ID", "--oauth-client-secret", "env:PEM"], "not an unencrypted private key"),
    ],
)
def test_options_that_cannot_work_are_refused(skiff, provider, options, message):
    assert message in skiff("--mcp", provider.url, *options, "--list", env={"PEM": "-----BEGIN X"}, status=2).err
    assert not provider.resource.requests
