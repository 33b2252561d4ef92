"""Which certificates to trust. A frozen binary's OpenSSL looks in its build machine's folders, so it is never asked."""

from __future__ import annotations

import os
import ssl
import sys

from skiff.base import files
from skiff.base.context import Context
from skiff.base.errors import ConfigError

_SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",  # Debian, Ubuntu, Arch, Alpine, NixOS
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  # Fedora, RHEL
    "/etc/pki/tls/certs/ca-bundle.crt",  # Amazon Linux, older RHEL
    "/etc/ssl/ca-bundle.pem",  # SUSE
    "/etc/ssl/cert.pem",
)
_SYSTEM_FOLDER = "/etc/ssl/certs"
_contexts: dict[object, ssl.SSLContext] = {}


def _load(bundle: str, folders: list[str]) -> ssl.SSLContext:
    if not bundle and not folders:
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    try:
        context.load_verify_locations(bundle or None, ":".join(folders) or None)
    except OSError as error:
        cause = "it is not a file of PEM certificates" if isinstance(error, ssl.SSLError) else error.strerror
        raise ConfigError(f"cannot load certificates from {bundle}: {cause}", "check SSL_CERT_FILE") from None
    return context


def ssl_context(ctx: Context) -> ssl.SSLContext:
    """A verifying client context: for the caller's SSL_CERT_FILE and SSL_CERT_DIR if set, else the system's store.

    Callers with the same settings share one, so it must not be loosened.
    """
    bundle = ctx.path(ctx.env["SSL_CERT_FILE"]) if ctx.env.get("SSL_CERT_FILE") else ""
    folders = [ctx.path(folder) for folder in ctx.env.get("SSL_CERT_DIR", "").split(":") if folder]
    if not bundle and not folders and sys.platform != "darwin":  # macOS has a keychain instead of files
        bundle = next(filter(os.path.isfile, _SYSTEM_BUNDLES), "")
        folders = [_SYSTEM_FOLDER]
    key = (bundle, files.stamp(bundle), *folders)
    return _contexts.get(key) or _contexts.setdefault(key, _load(bundle, folders))
