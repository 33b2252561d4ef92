"""Runs beside openapi-core and knows nothing of skiff.

Given `{SPEC: null}` on stdin, it prints cases for each operation: values made from the spec's own schemas.
Given `{SPEC: cases}`, each with the request that was built for it, it prints what is wrong with each request.
"""

import base64
import itertools
import json
import math
import random
import re
import sys
from urllib.parse import unquote

from jsonschema_path import SchemaPath
from openapi_core import V30RequestUnmarshaller, V31RequestUnmarshaller
from openapi_core.contrib.werkzeug import WerkzeugOpenAPIRequest
from openapi_schema_validator import OAS30WriteValidator, OAS31Validator
from rstr import Rstr
from werkzeug.datastructures import Headers
from werkzeug.test import EnvironBuilder

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")
FORMATS = {
    "date-time": "2024-01-31T12:00:00Z",
    "date": "2024-01-31",
    "time": "12:00:00",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
    "uri": "https://example.com/a?b=c&d",
    "email": "a+b@example.com",
    "byte": "c2tpZmY=",
    "json": '{"a": 1}',
}
TEXTS = ("a b&c=d+é", "text", "1")  # tried in turn against a pattern or a length


def resolved(spec, node):
    while isinstance(node, dict) and "$ref" in node:
        target = spec
        for step in unquote(node["$ref"]).split("/")[1:]:
            target = target[int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")]
        node = target | {key: value for key, value in node.items() if key != "$ref"}
    return node if isinstance(node, dict) else {}


class Values:
    """Values with only what is required, or `full` ones with all that is allowed."""

    def __init__(self, spec, full, texts=TEXTS):
        self.spec, self.full, self.texts, self.random = spec, full, texts, random.Random(0)

    def flat(self, schema, depth=0):
        schema = resolved(self.spec, schema)
        merged = {key: value for key, value in schema.items() if key not in ("allOf", "oneOf", "anyOf")}
        parts = [*schema.get("allOf", ())]
        for key in ("oneOf", "anyOf"):
            if schema.get(key):
                parts.append(choice := self.random.choice(schema[key]))
                if "discriminator" in schema and "$ref" in choice:
                    names = {ref: name for name, ref in schema["discriminator"].get("mapping", {}).items()}
                    name, field = (
                        names.get(choice["$ref"], choice["$ref"].split("/")[-1]),
                        schema["discriminator"]["propertyName"],
                    )
                    parts.append({"properties": {field: {"enum": [name]}}, "required": [field]})
        for part in (self.flat(part, depth + 1) for part in parts if depth < 8):
            properties = dict(merged.get("properties", {}))
            for name, inner in part.get("properties", {}).items():
                properties[name] = {"allOf": [inner, properties[name]]} if name in properties else inner
            required = [*merged.get("required", ()), *part.get("required", ())]
            merged = (
                part | merged | ({"properties": properties, "required": required} if properties or required else {})
            )
        return merged

    def text(self, schema):
        drawn = (Rstr(self.random).xeger(schema["pattern"]) for _ in range(300 if "pattern" in schema else 0))
        # The validator matches a decoded path, in which it takes an escaped slash or a brace for its own.
        avoided = "{}" if "/" in schema.get("pattern", "") else "{}/"
        drawn = (text for text in drawn if text.isprintable() and set(text).isdisjoint(avoided))
        fitting = (
            text
            for text in itertools.chain(self.texts, drawn)
            if re.search(schema.get("pattern", ""), text)
            and schema.get("minLength", 0) <= len(text) <= schema.get("maxLength", math.inf)
        )
        return FORMATS.get(schema.get("format")) or next(fitting, "a" * schema.get("minLength", 1))

    def number(self, schema, kind):
        bounds = [schema.get(key) for key in ("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")]
        start = next((bound for bound in bounds if type(bound) in (int, float)), 5)
        step = schema.get("multipleOf", 1)
        value = (start // step + self.random.choice((-1, 0, 1))) * step
        return int(value) if kind == "integer" or "multipleOf" in schema else value + 0.5

    def make(self, schema, depth=0):
        schema = self.flat(schema)
        kinds = schema.get("type") or (
            "object" if "properties" in schema else "array" if "items" in schema else "string"
        )
        kind = kinds if isinstance(kinds, str) else next((kind for kind in kinds if kind != "null"), "null")
        if "const" in schema:
            return schema["const"]
        if choices := [choice for choice in schema.get("enum", ()) if choice not in (None, "")]:
            return self.random.choice(choices)
        if kind == "array":
            size = min(max(schema.get("minItems", 0), 0 if depth > 4 else 1 + self.full), schema.get("maxItems", 99))
            return [
                self.make(schema.get("items"), depth + 1)
                for _ in range(1 if schema.get("uniqueItems") and size < 3 else size)
            ]
        if kind == "object":
            required = schema.get("required", ())
            properties = dict.fromkeys(required) | schema.get("properties", {})
            is_full = depth < 4 and (self.full or schema.get("minProperties"))
            value = {
                name: self.make(inner, depth + 1)
                for name, inner in properties.items()
                if (is_full or name in required) and depth < 9 and not self.flat(inner).get("readOnly")
            }
            extra = schema.get("additionalProperties", not properties)
            return value | ({"extra": self.make(extra, depth + 1)} if extra and is_full else {})
        if kind in ("integer", "number"):
            return self.number(schema, kind)
        return {"boolean": self.random.random() < 0.5, "null": None}.get(kind, self.text(schema))

    def valid(self, schema):
        """A value that the validator's own schema check accepts, if one turns up."""
        kind = OAS30WriteValidator if self.spec["openapi"].startswith("3.0") else OAS31Validator
        check = kind({"components": self.spec.get("components", {}), "paths": self.spec["paths"], "allOf": [schema]})
        full = self.full
        for attempt in range(60):
            self.full = full if attempt < 30 else not full
            value = self.make(schema)
            try:
                if check.is_valid(value):
                    break
            except RecursionError:
                break
        self.full = full
        return value


def case(spec, item, operation, full):
    declared = [resolved(spec, each) for each in (*item.get("parameters", ()), *operation.get("parameters", ()))]
    parameters = []
    for each in {(each["in"], each["name"]): each for each in declared}.values():
        is_ignored = each["in"] == "header" and each["name"].lower() in ("accept", "content-type", "authorization")
        if (full or each.get("required")) and not is_ignored:
            schema = next(iter(each.get("content", {"": each}).values())).get("schema", {})
            # Most styles have no way to escape their own delimiters.
            is_plain = each["in"] in ("query", "path") and resolved(spec, schema).get("type") == "string"
            values = Values(spec, full or each["in"] == "path", TEXTS[not is_plain :])
            parameters.append([each["in"], each["name"], values.valid(schema)])
    body = resolved(spec, operation.get("requestBody"))
    if not body.get("content") or not (full or body.get("required")):
        return {"parameters": parameters}
    media = "application/json" if "application/json" in body["content"] else next(iter(body["content"]))
    content = body["content"][media]
    value = Values(spec, full, TEXTS["encoding" in content :]).valid(content.get("schema", {}))
    return {"parameters": parameters, "media": media, "body": value}


def cases(spec):
    for path, item in spec.get("paths", {}).items():
        item = resolved(spec, item)
        for method in (method for method in METHODS if method in item):
            least, most = (case(spec, item, item[method], full) for full in (False, True))
            for each in [most] if least == most else [least, most]:
                yield {"method": method.upper(), "path": path, **each}


def arrived(sent, read):
    """The validator turns dates and the like into objects. An optional body with nothing in it is not sent."""
    if sent == {} and read is None:
        return True
    if isinstance(sent, dict) and isinstance(read, dict):
        return all(name in read and arrived(value, read[name]) for name, value in sent.items())
    if isinstance(sent, list) and isinstance(read, list):
        return len(sent) == len(read) and all(map(arrived, sent, read))
    if isinstance(read, bytes):
        return isinstance(sent, str) and read in (sent.encode(), b"skiff")
    return sent == read or (sent in FORMATS.values() and read is not None)


def writable(spec, parameter):
    """`readOnly` only has a meaning for a property, but the validator also holds it against a parameter."""
    parameter = resolved(spec, parameter)
    schema = resolved(spec, parameter.get("schema"))
    return parameter | {"schema": schema | {"readOnly": False}} if schema.get("readOnly") else parameter


def faults(spec, sent):
    request, method = sent["request"], sent["method"].lower()
    item = resolved(spec, spec["paths"][sent["path"]])
    parameters = [writable(spec, each) for each in item[method].get("parameters", ())]
    item = item | {"servers": [{"url": "/"}]}
    item |= {method: item[method] | {"servers": [{"url": "/"}], "security": [], "parameters": parameters}}
    # The validator searches all paths for each request, so it is shown others only if it may need them.
    paths = (spec["paths"] if len(spec["paths"]) < 100 else {}) | {sent["path"].partition("#")[0]: item}
    kind = V30RequestUnmarshaller if spec["openapi"].startswith("3.0") else V31RequestUnmarshaller
    shown = SchemaPath.from_dict(spec | {"paths": paths})
    validator = kind(shown, spec_validator_cls=None, extra_format_unmarshallers={"uri": str, "json": str})
    path, _, query = request["target"].partition("?")
    body = base64.b64decode(request["body"])
    wire = EnvironBuilder(path, query_string=query, method=request["method"], headers=request["headers"], data=body)
    received = WerkzeugOpenAPIRequest(wire.get_request())
    received.parameters.header = Headers(request["headers"])  # WSGI cannot tell api_key from api-key
    for each in parameters:
        # The validator looks these up as RFC 6570 would name them, such as `;color*`.
        if mark := {"matrix": ";", "label": "."}.get(each.get("style")):
            segment = dict(zip(sent["path"].split("/"), path.split("/"), strict=True))[f"{{{each['name']}}}"]
            received.parameters.path[mark + each["name"] + "*" * each.get("explode", False)] = unquote(segment)
    result = validator.unmarshal(received)
    for error in result.errors:
        yield f"{error} ({error.__cause__})"
    if not result.errors:
        for place, name, value in sent["parameters"]:
            if not arrived(value, read := getattr(result.parameters, place).get(name)):
                yield f"{name} was read as {read!r}, not {value!r}"
        if "body" in sent and not arrived(sent["body"], result.body):
            yield f"the body was read as {result.body!r}, not {sent['body']!r}"


def judge(spec, built):
    for sent in built:
        try:
            yield [sent["refusal"]] if "refusal" in sent else list(faults(spec, sent))
        except Exception as error:
            yield [f"the validator failed: {error!r}"]


def without_default(node):
    """The validator would fill a default in, and then blame the request for one that breaks its own schema."""
    return {key: value for key, value in node.items() if key != "default" or not isinstance(node.get("type"), str)}


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file, object_hook=without_default)


if __name__ == "__main__":
    asked = json.load(sys.stdin).items()
    found = {path: list(cases(load(path)) if built is None else judge(load(path), built)) for path, built in asked}
    json.dump(found, sys.stdout)
