"""The argument checker beside jsonschema, on generated schemas and values.

skiff never refuses what jsonschema accepts, near misses aside. It accepts what jsonschema refuses only for a reason
in DELIBERATE. jsonschema is given its numbers as decimals, since in doubles 0.3 is no multiple of 0.1.
"""

import json
import os
import random
from collections import Counter
from decimal import Decimal

import jsonschema
import pytest

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.operations.checking import check
from skiff.operations.operation import Operation
from support.openapi import Api, spec_of

DELIBERATE = {
    "pattern": "It is in JavaScript's dialect, and may backtrack without end.",
    "format": "Each server has its own idea of it.",
    "unevaluatedProperties": "It is rare, and needs a record of what every other keyword has looked at.",
    "oneOf": "The choices of real specs overlap, so a value may fit several.",
    "null": "A null clears an optional field. Specs also add null to a type and forget it in the enum.",
    "extended": "Specs add properties to a closed object with allOf, which to the letter forbids them.",
    "contradiction": "Parts with no type or choice in common are meant to override each other.",
    "condition": "A `not`, `if` or `contains` that rests on one of the above has no certain answer.",
}
SCHEMAS = 20_000 if os.environ.get("SKIFF_FULL") else 1200
NAMES = ["a", "b", "c", "x1"]
NUMBERS = [-5, -1, 0, 1, 2, 3, 6, 10, 0.1, 0.3, 0.5, 1.0, 2.5, 2**53 + 1]
SCALARS = [None, True, False, "", "a", "ab", "b", "é😀c", *NUMBERS]
TYPES = ["string", "integer", "number", "boolean", "array", "object", "null"]


class Maker:
    """Without `loose`, it uses none of the keywords that are left to the server."""

    def __init__(self, seed, draft4, loose):
        self.dice, self.draft4, self.loose = random.Random(seed), draft4, loose

    def value(self, depth=2, kind=None):
        dice = self.dice
        kind = kind or dice.choice(["scalar"] * 3 + ["array", "object"] * bool(depth))
        if kind == "array":
            return [self.value(depth - 1) for _ in range(dice.randrange(4))]
        if kind == "object":
            return {name: self.value(depth - 1) for name in dice.sample(NAMES, dice.randrange(4))}
        return dice.choice({"number": NUMBERS, "string": SCALARS[3:8]}.get(kind, SCALARS))

    def keywords(self, kind, depth, refers):
        dice = self.dice

        def same():
            return self.schema(depth - 1, kind, refers)

        def inner(kind=None):
            return self.schema(depth - 1, kind, refers)

        def names():
            return dice.sample(NAMES, dice.randint(1, 2))

        def bound(side):
            number, exclusive = dice.choice(NUMBERS), f"exclusive{side.title()}"
            if self.draft4:
                return {side: number, exclusive: dice.random() < 0.6}
            return {dice.choice([side, exclusive]): number}

        def size(what):
            return lambda: {dice.choice(["min", "max"]) + what: dice.randrange(4)}

        usual = [
            lambda: {"type": dice.choice([kind, list({kind: 1, dice.choice(TYPES): 1})])},
            lambda: {"enum": [self.value(1, kind) for _ in range(6)] + [self.value()]},
        ]
        newer = [lambda: {"const": self.value(1, kind)}]
        loose = [lambda: {"oneOf": [same(), same()]}] * bool(depth)
        if kind == "number":
            usual += [lambda: bound("minimum"), lambda: bound("maximum"), lambda: {"type": "integer"}]
            usual += [lambda: {"multipleOf": dice.choice([2, 3, 0.1, 0.5])}]
        elif kind == "string":
            usual += [size("Length")] * 2
            loose += [lambda: {"pattern": "^a"}, lambda: {"format": "email"}]
        elif kind == "array":
            usual += [size("Items"), lambda: {"uniqueItems": True}, lambda: {"items": inner()}]
            if self.draft4:
                usual += [lambda: {"items": [inner()], "additionalItems": inner()}]
            newer += [lambda: {"prefixItems": [inner()]}, lambda: {"contains": inner()}, size("Contains")]
            newer += [lambda: {"contains": inner()} | size("Contains")()]
        else:
            usual += [lambda: {"properties": {name: inner() for name in names()}}] * 3
            usual += [size("Properties"), lambda: {"required": names()[:1]}]
            usual += [lambda: {"additionalProperties": dice.choice([False, inner()])}]
            usual += [lambda: {"patternProperties": {dice.choice(["^x", "[ab]"]): inner()}}]
            if self.draft4:
                usual += [lambda: {"dependencies": {"a": dice.choice([names(), same()])}}]
            newer += [lambda: {"dependentRequired": {"a": names()}}, lambda: {"dependentSchemas": {"b": same()}}]
            newer += [lambda: {"propertyNames": inner("string")}]
            loose += [lambda: {"unevaluatedProperties": False}] * (not self.draft4)
        if depth > 0:
            usual += [lambda: {"allOf": [same(), same()]}] * 2
            usual += [lambda: {"anyOf": [same(), inner()]}, lambda: {"not": same()}]
            newer += [lambda: {"if": same(), "then": same()}, lambda: {"if": same(), "then": same(), "else": same()}]
            newer += [lambda: {"$ref": f"#/$defs/{kind}"}] * refers
        return usual + newer * (not self.draft4) + loose * self.loose

    def schema(self, depth, kind=None, refers=True):
        if depth < 0 or (not self.draft4 and self.dice.random() < 0.04):
            return {} if self.draft4 else self.dice.random() < 0.6
        makers = self.keywords(kind or self.dice.choice(KINDS), depth, refers)
        return {key: rule for make in self.dice.sample(makers, self.dice.randint(1, 2)) for key, rule in make().items()}


KINDS = ["number", "string", "array", "object", "object"]


def as_decimals(data):
    def number(text):
        return int(Decimal(text)) if Decimal(text) % 1 == 0 else Decimal(text)

    return json.loads(json.dumps(data), parse_float=number)


def nodes(node):
    yield node
    for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from nodes(inner)


class Judge:
    def __init__(self, root, draft4):
        self.root = as_decimals(root)
        kind = jsonschema.Draft4Validator if draft4 else jsonschema.Draft202012Validator
        self.validator = kind(self.root, format_checker=jsonschema.FormatChecker(["email"]))

    def together(self, schemas):
        """These schemas, and all that they compose or refer to for the same value."""
        found = [schema for schema in schemas if isinstance(schema, dict)]
        for schema in found:
            parts = [part for key in ("allOf", "anyOf", "oneOf") for part in schema.get(key, ())]
            parts += [self.root["$defs"][schema["$ref"].rpartition("/")[2]]] if "$ref" in schema else []
            found += [part for part in parts if isinstance(part, dict)]
        return found

    def at(self, path):
        """Every schema that may apply at a place in the value."""
        found = [self.root]
        for step in [*path, None]:
            found = self.together(found)
            for schema in found:
                aside = [schema.get("then"), schema.get("else")]
                aside += (schema.get("dependentSchemas", {}) | schema.get("dependencies", {})).values()
                found += self.together(aside)
            if step is not None:
                found = [inner for schema in found for inner in self._inside(schema, step)]
        return found

    @staticmethod
    def _inside(schema, step):
        if isinstance(step, str):
            named = schema.get("properties", {}).get(step, schema.get("additionalProperties"))
            return [named, *schema.get("patternProperties", {}).values()]
        items = schema.get("items")
        fixed = items if isinstance(items, list) else schema.get("prefixItems", [])
        return [fixed[step]] if step < len(fixed) else [items, schema.get("additionalItems")]

    def contradict(self, schemas):
        """Whether some of these have no type, or no choice, in common."""
        types = [[s["type"]] if isinstance(s["type"], str) else s["type"] for s in schemas if "type" in s]
        kinds = [{*listed, *["integer"] * ("number" in listed)} for listed in types]
        listed = [s["enum"] for s in schemas if "enum" in s] + [[s["const"]] for s in schemas if "const" in s]
        choices = [{json.dumps(choice, sort_keys=True, default=str) for choice in each} for each in listed]
        return any(sets and not set.intersection(*sets) for sets in (kinds, choices))

    def is_doubtful(self, schema, value):
        inside = [node for node in nodes(schema) if isinstance(node, dict)]
        inside += [node for part in self.together(inside) for node in nodes(part) if isinstance(node, dict)]
        return (
            any(not node.keys().isdisjoint(DELIBERATE) or self.contradict(self.together([node])) for node in inside)
            or any(node is None for node in nodes(value))
            or (any(node.get("additionalProperties") is False for node in inside) and "properties'" in str(inside))
        )

    def reason(self, error):
        """Why skiff lets this fault pass; None if it should not have."""
        keyword, value, path = error.validator, error.instance, list(error.absolute_path)
        if keyword in ("pattern", "format", "unevaluatedProperties") or (keyword == "oneOf" and not error.context):
            return keyword
        if value is None and ((path and isinstance(path[-1], str)) or keyword in ("enum", "const")):
            return "null"
        steps = list(error.absolute_schema_path)
        if isinstance(value, dict) or "dependentSchemas" in steps or "dependencies" in steps:
            depends = not {"dependentRequired", "dependentSchemas", "dependencies"}.isdisjoint(steps)
            if depends and any(node is None for node in nodes(self.value)):
                return "null"
        if keyword in ("anyOf", "oneOf"):
            for at in range(len(error.validator_value)):
                reasons = [self.reason(e) for e in error.context if (e.relative_schema_path or [None])[0] == at]
                if reasons and all(reasons):
                    return reasons[0]
        here = self.at(path)
        if "propertyNames" in steps:
            here = [node for schema in here for node in nodes(schema.get("propertyNames"))]
            here = self.together(here)
        declared = {name for schema in here for name in schema.get("properties", ())}
        if keyword == "additionalProperties" and (declared - error.schema.get("properties", {}).keys()) & value.keys():
            return "extended"
        if any(self.contradict(self.at(path[:depth])) for depth in range(len(path))) or self.contradict(here):
            return "contradiction"
        if keyword in ("not", "contains", "minContains", "maxContains"):
            condition = error.schema["not" if keyword == "not" else "contains"]
            if self.is_doubtful(condition, value):
                return "condition"
        if "then" in steps or "else" in steps or error.schema is False:  # jsonschema gives that no path
            conditions = [node["if"] for node in nodes(self.root) if isinstance(node, dict) and "if" in node]
            return "condition" if self.is_doubtful(conditions, self.value) else None
        return None

    def reasons(self, value):
        self.value = as_decimals(value)
        return [self.reason(error) for error in self.validator.iter_errors(self.value)]


def refusal(operation, value):
    try:
        check(operation, operation.schema, value)
    except UsageError as error:
        return error.message
    return None


def as_given(root, draft4):
    operation = Operation("t", "", root)
    return lambda value: refusal(operation, value)


def through_openapi(root, draft4):
    """The schema is a body's property, so that all of it passes through the compiler."""
    root = json.loads(json.dumps(root).replace("#/$defs/", "#/components/schemas/"))
    shared = root.pop("$defs") | {"root": root}
    body = {"properties": {"v": {"$ref": "#/components/schemas/root"}}, "required": ["v"]}
    content = {"application/json": {"schema": body}}
    version = {"openapi": "3.0.3" if draft4 else "3.1.0"}
    operation = Api(spec_of(requestBody={"required": True, "content": content}, schemas=shared, root=version))
    return lambda value: refusal(operation.operations["op"], {"v": value})


@pytest.mark.parametrize("way", [as_given, through_openapi])
@pytest.mark.parametrize("draft4", [False, True], ids=["2020-12", "draft-4"])
def test_every_difference_from_jsonschema_is_deliberate(way, draft4):
    tally, messages = Counter(), set()
    for seed in range(SCHEMAS):
        maker = Maker(seed, draft4, loose=seed % 3 == 0)
        kind = KINDS[seed % len(KINDS)]
        root = {"allOf": [maker.schema(2, kind)], "$defs": {name: maker.schema(1, name, False) for name in KINDS}}
        if way is through_openapi and is_mended_by_the_compiler(root):
            continue
        judge, refused = Judge(root, draft4), way(root, draft4)
        for value in [maker.value(2, kind) for _ in range(7)] + [maker.value()]:
            reasons, message = judge.reasons(value), refused(value)
            case = f"seed {seed}: {json.dumps(value)} against {json.dumps(root)}"
            assert reasons or not message, f"refused ({message}), {case}"
            assert message or all(reasons), f"accepted, {case}"
            tally.update(["refused"] if message else set(reasons) or ["accepted"])
            messages.add(message or "")
    print(tally)
    assert tally["accepted"] > tally.total() * 0.3
    assert tally["refused"] > tally.total() * 0.3
    assert sum(tally[reason] for reason in DELIBERATE) < tally.total() * 0.05
    said = ["more than", "less than", "multiple of", "characters", "items", "properties", "twice", "needs", "not match"]
    assert [words for words in said if not any(words in message for message in messages)] == []


def is_mended_by_the_compiler(root):
    """It reads an enum whose choices are not of the type beside it as a slip, and converts them."""
    return any(isinstance(node, dict) and {"enum", "type"} <= node.keys() for node in nodes(root))


@pytest.mark.parametrize(
    ("schema", "text", "is_accepted"),
    [
        ({"maximum": 1}, "1.00000000000000000001", False),
        ({"exclusiveMinimum": 0}, "1e-400", True),
        ({"multipleOf": 0.01}, "123456789012345678.01", True),
        ({"multipleOf": 0.01}, "123456789012345678.001", False),
        ({"multipleOf": 3}, "1e-999999999", False),
        ({"enum": [9007199254740993]}, "9007199254740993.0", True),
        ({"uniqueItems": True}, "[0.1, 0.10000000000000000001, 1, true]", True),
        ({"uniqueItems": True}, '[{"a": [1]}, {"a": [1.0]}]', False),
        ({"const": {"a": [1]}}, '{"a": [true]}', False),
        # A schema's own numbers are kept as doubles, so their last digits are the server's to judge.
        ({"maximum": 0.1234567890123456749}, "0.1234567890123456749", True),
        ({"enum": [0.1234567890123456749]}, "0.1234567890123456749", True),
        ({"multipleOf": 0.009999999776482582}, "0.05", True),
        # So is a name's match with a pattern that could backtrack, and a condition that cannot be read.
        ({"patternProperties": {"^(a+)+$": {}}, "additionalProperties": False}, f'{{"{"a" * 80}b": 1}}', True),
        ({"not": {"$ref": "https://elsewhere.test/x"}}, "1", True),
        ({"not": {"$ref": "#"}}, "1", True),
        # OpenAPI's word for null, which MCP servers made from a spec pass on.
        ({"allOf": [{"type": "string"}], "nullable": True}, "null", True),
        # The one refusal of what the schema allows.
        ({"properties": {"dryRun": {}}}, '{"dry_run": true}', False),
        ({"properties": {"names": {}}, "if": {}, "then": {"properties": {"name": {}}}}, '{"names": 1}', True),
    ],
)
def test_what_the_generator_does_not_reach(schema, text, is_accepted):
    assert (refusal(Operation("t", "", schema), jsonio.loads(text, exact=True)) is None) == is_accepted
