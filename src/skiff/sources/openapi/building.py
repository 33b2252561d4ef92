"""From checked arguments to the request that an operation's plan describes."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.base.http.headers import essence
from skiff.sources.openapi import media, styles
from skiff.sources.openapi.payloads import form, payload
from skiff.sources.openapi.templates import VARIABLE, server_arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.base.json_types import Json, JsonObject
    from skiff.sources.openapi.plans import Parameter, Plan

_IN_SEGMENT = ":@!$&'()*+,;="
_IN_PATH = _IN_SEGMENT + "/%"
_IN_COOKIE = "!#$&'()*+/:<=>?@[]^`{|}"  # left alone, since many servers do not decode a cookie
_DOTS = {".", ".."}


def _path_value(rule: Parameter, value: Json) -> str:
    escape = styles.escaper(rule, _IN_SEGMENT)
    segments = [value]
    if "+" in rule["name"] and isinstance(value, str):  # `{+name}` and `{name+}` stand for several segments
        segments = value.split("/")
    if value is None or value in ([], {}) or any(segment in ("", ".", "..") for segment in segments):
        raise UsageError(f"{rule['argument']} is a part of the path, so it cannot be empty, '.' or '..'")
    return "/".join(styles.inline(rule, segment, escape) for segment in segments)


def _target(plan: Plan, arguments: JsonObject) -> tuple[str, list[str]]:
    """The path, and the query's pairs."""
    values, query = {}, []
    for rule in plan["parameters"]:
        value = arguments.get(rule["argument"])
        if rule["in"] == "path":
            values[rule["name"]] = _path_value(rule, value)
        elif rule["in"] == "query" and value is not None:
            query += styles.query(rule, value)
        elif rule["in"] == "querystring" and value is not None:
            query.append(_whole_query(rule, value))
    path, _, fixed = plan["path"].partition("?")

    def filled(template: str, literal: str) -> str:
        pieces = VARIABLE.split(template)
        return "".join(values.get(p, "") if at % 2 else styles.escaped(p, literal) for at, p in enumerate(pieces))

    target = filled(path, _IN_PATH)
    if not _DOTS.isdisjoint(target.lower().replace("%2e", ".").split("/")):
        raise UsageError("a part of the path cannot be '.' or '..'")
    # Some specs tell operations apart by a query in the path, and declare it as a parameter as well.
    given = {pair.partition("=")[0] for pair in query}
    fixed_pairs = filled(fixed, _IN_PATH + "?").split("&")
    return target, [pair for pair in fixed_pairs if pair.partition("=")[0] not in given] + query


def _whole_query(rule: Parameter, value: Json) -> str:
    kind = rule.get("contentType", media.FORM)
    if essence(kind) == media.FORM and isinstance(value, dict):
        return form(value, {})
    return styles.escaped(jsonio.dumps(value) if media.is_json(kind) else styles.plain(value))


def _cookies(rule: Parameter, value: Json) -> list[str]:
    escape = str if rule["style"] == "cookie" else lambda text: styles.escaped(text, _IN_COOKIE)
    cookies = [f"{styles.escaped(name, '$!#&*+^|')}={text}" for name, text in styles.pairs(rule, value, escape)]
    if any(";" in cookie for cookie in cookies):
        raise UsageError(f"{rule['argument']} is sent in a cookie as it is, so it cannot have a ';'")
    return cookies


def _headers(plan: Plan, arguments: JsonObject) -> dict[str, str]:
    headers = {"accept": ("Accept", plan["accept"])} if "accept" in plan else {}
    cookies = []
    for rule in plan["parameters"]:
        value = arguments.get(rule["argument"])
        if value is None or rule["in"] not in ("header", "cookie"):
            continue
        if rule["in"] == "cookie":
            cookies += _cookies(rule, value)
            continue
        text = styles.inline(rule, value, str)
        if media.is_json(rule.get("contentType", "")):
            text = jsonio.dumps(value, ascii_only=True)  # escapes what a header cannot hold
        headers[rule["name"].lower()] = rule["name"], text
    if cookies:
        headers["cookie"] = "Cookie", "; ".join([*headers.get("cookie", ())[1:], *cookies])
    return dict(headers.values())


def _build(ctx: Context, plan: Plan, arguments: JsonObject, base: str) -> tuple[str, dict[str, str], bytes | None]:
    path, query = _target(plan, arguments)
    base, _, fixed = base.partition("#")[0].partition("?")
    pairs = "&".join(filter(None, [fixed, *query]))
    url = base.rstrip("/") + path + (pairs and f"?{pairs}")
    headers, body = _headers(plan, arguments), None
    for rule in plan["parameters"]:
        if "secret" in rule and isinstance(key := arguments.get(rule["argument"]), str):
            ctx.secrets.add(key)
    if plan["body"]:
        elsewhere = {*(rule["argument"] for rule in plan["parameters"]), *server_arguments(plan)}
        if sent := payload(ctx, plan["body"], {name: v for name, v in arguments.items() if name not in elsewhere}):
            headers["Content-Type"], body = sent
    return url, headers, body


def build(ctx: Context, plan: Plan, arguments: JsonObject, base: str) -> tuple[str, dict[str, str], bytes | None]:
    """The URL under `base`, the headers and the body."""
    try:
        return _build(ctx, plan, arguments, base)
    except UnicodeEncodeError:
        raise UsageError("an argument has half of a surrogate pair, which is not text") from None
