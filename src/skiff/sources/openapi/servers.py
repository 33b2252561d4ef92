"""Which URL an operation is sent to."""

from __future__ import annotations

import re
from urllib.parse import quote, urljoin

from skiff.base.errors import UsageError
from skiff.base.urls import origin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.sources.openapi.inputs import Inputs

_VARIABLE = r"\{([^{}]+)\}"


def _preferred(listed: Any) -> dict[str, Any]:
    """The first server, unless it is also listed with TLS."""
    servers = [
        {"url": each} if isinstance(each, str) else each for each in (listed if isinstance(listed, list) else ())
    ]
    servers = [each for each in servers if isinstance(each, dict) and isinstance(each.get("url"), str)]
    if not servers:
        return {"url": "/"}
    secure = servers[0]["url"].replace("http://", "https://", 1)
    return next((each for each in servers if each["url"] == secure), servers[0])


def declare(inputs: Inputs, listed: Any, location: str) -> dict[str, Any]:
    """Add a server's variables as arguments, and say how its URL is made."""
    from skiff.sources.openapi.inputs import described
    from skiff.sources.openapi.spec_files import mapping, sequence

    server = _preferred(listed)
    url, variables = server["url"].strip(), {}
    for name in dict.fromkeys(re.findall(_VARIABLE, url)):
        raw = mapping(mapping(server.get("variables")).get(name))
        schema: dict[str, Any] = {"type": "string"}
        if sequence(raw.get("enum")):
            schema["enum"] = list(map(str, raw["enum"]))
        if raw.get("default") is not None:
            schema["default"] = str(raw["default"])
        about = raw.get("description") or f"in {url}"
        argument = inputs.add("server", name, described(schema, about), required="default" not in schema)
        # A variable that more of the host's name follows must not be able to end that name.
        before, _, after = url.partition(f"{{{name}}}")
        is_free = after[:1] in ("", "/", "{") or "/" in before.rpartition("//")[2]
        variables[name] = schema | {"argument": argument, "is_free": is_free}
    base = "https:" if location.startswith("file:") else location  # a file has no host to lend to a relative URL
    return {"url": url, "variables": variables, "base": base}


def _value(variable: dict[str, Any], arguments: dict[str, Any], remote: bool) -> str:
    given: str | None = arguments.get(variable["argument"])
    if given is None or given == variable.get("default") or "enum" in variable:
        return str(variable.get("default", "")) if given is None else given
    if quote(given, "/:" if variable["is_free"] and not remote else "") != given or {".", ".."} & set(given.split("/")):
        raise UsageError(f"{variable['argument']} is a part of the server's URL, and cannot be '{given[:60]}'")
    return given


def _expanded(server: dict[str, Any], arguments: dict[str, Any], remote: bool = False) -> str:
    url: str = server["url"]
    if variables := server["variables"]:
        url = re.sub(_VARIABLE, lambda name: _value(variables[name[1]], arguments, remote), url)
    try:
        url = url if "://" in url else urljoin(server["base"], url)
        origin(url)
    except (UsageError, ValueError):
        named = f"the spec's server '{url[:100]}' is not a full http or https URL"
        raise UsageError(named if server["url"] != "/" else "the spec names no server", "give --base-url URL") from None
    return url


def default_url(server: dict[str, Any]) -> str:
    """The URL that the spec gives by itself; empty if it gives none."""
    try:
        return (
            "" if any("default" not in variable for variable in server["variables"].values()) else _expanded(server, {})
        )
    except UsageError:
        return ""


def chosen_url(server: dict[str, Any], arguments: dict[str, Any], *, remote: bool) -> str:
    url = _expanded(server, arguments, remote)
    if remote and server["variables"]:
        try:
            is_moved = origin(url) != origin(_expanded(server, {}))
        except UsageError:
            is_moved = True
        if is_moved:
            raise UsageError("an argument cannot choose the API's host", "save the source with --base-url URL")
    return url
