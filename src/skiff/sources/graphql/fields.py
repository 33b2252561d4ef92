"""`--fields`: checking a selection against just the types that it touches, and finding the connection to page."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import graphql

from skiff.base import limits
from skiff.base.errors import UsageError
from skiff.base.text import one_line
from skiff.sources.graphql.query_text import Plan, outline_key, root_plan, write

if TYPE_CHECKING:
    from skiff.operations.operation import Operation
    from skiff.sources.connection import Call

_EXAMPLE = "write it as in GraphQL: --fields 'id name owner { login }'"
_PAGE_INFO = "pageInfo{hasNextPage endCursor}"
_CURSOR = "skiffCursor"
# A server's own directives are not in the catalog.
_RULES = [rule for rule in graphql.specified_rules if rule is not graphql.KnownDirectivesRule]


def _parse(fields: str) -> tuple[str, Any]:
    """The selection, in braces and without comments, and its syntax tree."""
    try:
        text = graphql.strip_ignored_characters(fields)
        text = text if text.startswith("{") else f"{{{text}}}"
        definitions: Any = graphql.parse(text).definitions
    except graphql.GraphQLSyntaxError as error:
        raise UsageError(f"--fields is not a selection: {one_line(error.description, 200)}", _EXAMPLE) from None
    if len(definitions) != 1 or not definitions[0].selection_set.selections:
        raise UsageError("--fields takes one selection of at least one field", _EXAMPLE)
    return text, definitions[0].selection_set


class _Walk:
    """Reads from the index each type that a selection touches."""

    def __init__(self, operation: Operation) -> None:
        self._operation = operation
        self.types: dict[str, Any] = {}
        self.connections: list[tuple[list[str], Any, str]] = []  # path, field and cursor type of those outside lists

    def fields_of(self, reference: str) -> Any:
        name = reference.strip("[]!")
        if name not in self.types and (outline := self._operation.definition(outline_key(name))):
            self.types[name] = outline
        return self.types[name][1] if name in self.types else {}

    def _value(self, reference: str, node: Any) -> None:
        fields = self.fields_of(reference)
        for item in getattr(node, "values", None) or ():
            self._value(reference, item)
        for inner in getattr(node, "fields", None) or ():
            self._value(fields.get(inner.name.value, [""])[0], inner.value)

    def _is_connection(self, reference: str) -> bool:
        page = self.fields_of(reference).get("pageInfo")
        return bool(page) and {"hasNextPage", "endCursor"} <= self.fields_of(page[0]).keys()

    def selections(self, reference: str, node: Any, path: list[str] | None, depth: int = 0) -> None:
        """`path` is None within a list or a connection, where no one cursor could lead on."""
        if depth > limits.NESTING:
            raise limits.too_deep("--fields")
        fields = self.fields_of(reference)
        for part in node.selections if node else ():
            if part.kind == "inline_fragment":
                narrowed = part.type_condition.name.value if part.type_condition else reference
                self.selections(narrowed, part.selection_set, path, depth + 1)
            elif part.kind == "field" and part.name.value in fields:
                result, arguments = fields[part.name.value]
                for argument in part.arguments or ():
                    self._value(arguments.get(argument.name.value, ""), argument.value)
                inner = None if path is None or result.startswith("[") else [*path, (part.alias or part.name).value]
                if inner and "after" in arguments and part.selection_set and self._is_connection(result):
                    self.connections.append((inner, part, arguments["after"]))
                    inner = None
                self.selections(result, part.selection_set, inner, depth + 1)

    def schema(self, kind: str, root: str) -> graphql.GraphQLSchema:
        """Those types, with stand-ins for all that they only mention."""
        types = dict(self.types)
        parents: dict[str, list[str]] = {}
        for name, (keyword, _, members) in self.types.items():
            for member in members if keyword != "enum" else ():
                types.setdefault(member, ["type", {}, []])
                if keyword == "interface":
                    parents.setdefault(member, []).append(name)
        lines = [f"schema {{ {kind}: {root} }}"]
        mentioned: set[str] = set()
        for name, (keyword, fields, members) in types.items():
            words = members if keyword == "enum" else []
            for field, (result, arguments) in fields.items():
                mentioned.update(reference.strip("[]!") for reference in (result, *arguments.values()))
                taken = " ".join(f"{argument}: {reference}" for argument, reference in arguments.items())
                words = [*words, f"{field}{taken and f'({taken})'}: {result}"]
            line = f"{keyword} {name}" + (f" implements {' & '.join(parents[name])}" if name in parents else "")
            line += f" = {' | '.join(members)}" if keyword == "union" and members else ""
            lines.append(line + (f" {{ {' '.join(words)} }}" if words else ""))
        lines += [f"scalar {name}" for name in mentioned - types.keys() - graphql.specified_scalar_types.keys()]
        return graphql.build_schema("\n".join(lines), assume_valid=True, no_location=True)


def _nested_plan(call: Call, text: str, path: list[str], field: Any, cursor_type: str) -> Plan:
    """Give the connection a variable for `after`, starting where the selection says, and ask for its pageInfo."""
    given = {argument.name.value: graphql.print_ast(argument.value) for argument in field.arguments or ()}
    if "last" in given:
        raise UsageError("--paginate goes forwards", f"give {path[-1]} first: N instead of last")
    start = given.pop("after", "")
    if start.startswith("$"):
        raise UsageError(f"--paginate needs the cursor that {path[-1]} starts after as a string, not as {start}")
    arguments = " ".join(f"{name}:{value}" for name, value in (given | {"after": f"${_CURSOR}"}).items())
    directives = "".join(map(graphql.print_ast, field.directives or ()))
    inside = field.selection_set.loc.end - 1
    changed = f"({arguments}){directives}{text[field.selection_set.loc.start : inside]} {_PAGE_INFO}"
    declaration = f"${_CURSOR}: {cursor_type}" + (start and f" = {start}")
    selection = text[: field.name.loc.end] + changed + text[inside:]
    return Plan(write(call.operation.invoke, call.arguments, selection, declaration), _CURSOR, path)


def _checked_plan(call: Call, paginate: bool) -> Plan:
    invoke, result = call.operation.invoke, call.operation.facts["returnType"]
    text, tree = _parse(call.fields or "")
    walk = _Walk(call.operation)
    walk.selections(result, tree, None if result.startswith("[") else [])
    walk.fields_of(invoke["root"])
    document = graphql.parse(write(invoke, call.arguments, text))
    if errors := graphql.validate(walk.schema(invoke["kind"], invoke["root"]), document, _RULES):
        hint = f"--describe {result.strip('[]!')} lists the fields, as it does for any type"
        raise UsageError(f"--fields: {one_line(' '.join(error.message for error in errors[:3]), 600)}", hint)
    if paginate and invoke["pages"]:
        return root_plan(call, f"{text[:-1]} {_PAGE_INFO}}}", paginate)
    if not (paginate and walk.connections):
        return root_plan(call, text, False)
    if len(walk.connections) > 1:
        names = " and ".join(".".join(path) for path, _, _ in walk.connections[:4])
        raise UsageError(f"--paginate follows one connection, but --fields has {names}", "make a call for each")
    return _nested_plan(call, text, *walk.connections[0])


def plan_with_fields(call: Call, paginate: bool) -> Plan:
    try:
        return _checked_plan(call, paginate)
    except RecursionError:
        raise limits.too_deep("--fields") from None
