"""Which proxy a caller's environment asks for."""

from __future__ import annotations

from collections.abc import Mapping
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

from skiff.base.errors import UsageError
from skiff.base.urls import origin


def _exempts(entry: str, host: str, port: int | None) -> bool:
    """Whether an entry of NO_PROXY (`*`, a domain, an address or a network, perhaps with a port) covers the host."""
    if "/" in entry:
        try:
            return ip_address(host) in ip_network(entry, strict=False)
        except ValueError:
            return False
    if entry.count(":") == 1 or "]:" in entry:
        entry, _, only = entry.rpartition(":")
        if only != str(port):
            return False
    domain = entry.removeprefix("*.").strip(".[]")
    return domain in ("*", host) or host.endswith(f".{domain}")


def proxy_for(env: Mapping[str, str], destination: str) -> str:
    """The URL of the proxy for an origin; empty for a direct connection."""
    scheme = destination.partition(":")[0]
    names = (f"{scheme}_proxy", f"{scheme.upper()}_PROXY", "all_proxy", "ALL_PROXY")
    name = next((name for name in names if env.get(name, "").strip()), "")
    if not name:
        return ""
    parts = urlsplit(destination)
    exempt = (env.get("no_proxy") or env.get("NO_PROXY", "")).lower().replace(",", " ").split()
    if any(_exempts(entry, (parts.hostname or "").rstrip("."), parts.port) for entry in exempt):
        return ""
    proxy = env[name].strip() if "://" in env[name] else f"http://{env[name].strip()}"
    try:
        origin(proxy)
    except UsageError:
        raise UsageError(f"{name} is not an http or https proxy", "change it, or list the host in NO_PROXY") from None
    return proxy
