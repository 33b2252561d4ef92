"""A spec's list of servers as the one that a call uses, with its variables as arguments."""

from __future__ import annotations

from skiff.base.json_types import Json, JsonObject
from skiff.sources.openapi.inputs import Inputs, described
from skiff.sources.openapi.plans import Server, ServerVariable
from skiff.sources.openapi.spec_files import mapping, sequence
from skiff.sources.openapi.templates import VARIABLE


def _preferred(listed: Json) -> JsonObject:
    """The first server, unless it is also listed with TLS."""
    servers = [{"url": each} if isinstance(each, str) else mapping(each) for each in sequence(listed)]
    servers = [each for each in servers if isinstance(each.get("url"), str)]
    if not servers:
        return {"url": "/"}
    secure = servers[0]["url"].replace("http://", "https://", 1)
    return next((each for each in servers if each["url"] == secure), servers[0])


def _declare_variable(inputs: Inputs, url: str, name: str, raw: JsonObject) -> ServerVariable:
    schema: JsonObject = {"type": "string"}
    if sequence(raw.get("enum")):
        schema["enum"] = list(map(str, raw["enum"]))
    if raw.get("default") is not None:
        schema["default"] = str(raw["default"])
    about = raw.get("description") or f"in {url}"
    argument = inputs.add("server", name, described(schema, about), required="default" not in schema)
    # A variable that more of the host's name follows must not be able to end that name.
    before, _, after = url.partition(f"{{{name}}}")
    is_free = after[:1] in ("", "/", "{") or "/" in before.rpartition("//")[2]
    variable = ServerVariable(argument=argument, is_free=is_free)
    if "enum" in schema:
        variable["enum"] = schema["enum"]
    if "default" in schema:
        variable["default"] = schema["default"]
    return variable


def declare_server(inputs: Inputs, listed: Json, location: str, *, is_main: bool) -> Server:
    """Add a server's variables as arguments, and say how its URL is made."""
    server = _preferred(listed)
    url, declared = server["url"].strip(), mapping(server.get("variables"))
    names = dict.fromkeys(VARIABLE.findall(url))
    variables = {name: _declare_variable(inputs, url, name, mapping(declared.get(name))) for name in names}
    base = "https:" if location.startswith("file:") else location  # a file has no host to lend to a relative URL
    return Server(url=url, variables=variables, base=base, is_main=is_main)
