"""Making libraries import, on first use, what they would import at once and skiff seldom or never uses."""

import ast

_SERVING_HTTP = ("starlette", "mcp.server.auth", "mcp.server.streamable_http", "mcp.server.transport_security")
_EVERYTHING = ("",)
# For each module, how the names of the modules to defer begin.
DEFERRED = {
    "logging": ("traceback",),
    "traceback": ("_colorize",),
    "email.utils": ("random", "socket"),
    "urllib3.http2": ("importlib.metadata",),
    "mcp": _EVERYTHING,
    "mcp.server": _EVERYTHING,
    "mcp.client.client": ("mcp.server", "mcp.client.streamable_http", "mcp.shared._httpx_utils", "httpx2"),
    "mcp.client._memory": ("mcp.server",),
    "mcp.client.oauth._encryption": ("cryptography",),
    "mcp.server.lowlevel.server": _SERVING_HTTP,
    "skiff.sources.mcp.failures": ("httpx2",),
}
# Nothing can be an instance of these until the module that they are imported from has loaded.
_TESTED_CLASSES = {"Server", "MCPServer"}
_MODULE_GETATTR = """
def __getattr__(name):
    if name not in __deferred__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, attribute, level = __deferred__[name]
    found = __import__(module, globals(), None, [attribute] if attribute else None, level)
    value = globals()[name] = getattr(found, attribute) if attribute else found
    return value
"""


def _take_imports(tree, prefixes):
    """Remove the matching imports; for each name that they bound, its module, attribute and relative level."""
    places = {}
    for node in list(tree.body):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith(prefixes):
            places |= {each.asname or each.name: (node.module, each.name, node.level) for each in node.names}
        elif isinstance(node, ast.Import) and len(node.names) == 1 and node.names[0].name in prefixes:
            places[node.names[0].asname or node.names[0].name] = (node.names[0].name, "", 0)
        else:
            continue
        tree.body.remove(node)
    return places


class _Uses(ast.NodeTransformer):
    def __init__(self, places):
        self.places = places

    def _expression(self, text, original):
        expression = ast.parse(text, mode="eval").body
        for node in ast.walk(expression):
            ast.copy_location(node, original)
        return expression

    def visit_arg(self, node):
        assert node.arg not in self.places, f"a parameter hides the deferred {node.arg}"
        return self.generic_visit(node)

    def visit_Name(self, node):
        if node.id not in self.places:
            return node
        assert isinstance(node.ctx, ast.Load), f"the deferred {node.id} is assigned to"
        return self._expression(f"__getattr__({node.id!r})", node)

    def visit_Call(self, node):
        match node:
            case ast.Call(ast.Name("isinstance"), [_, ast.Name(name)]) if name in _TESTED_CLASSES & set(self.places):
                loaded = self._expression(f"{self.places[name][0]!r} in __import__('sys').modules", node)
                return ast.copy_location(ast.BoolOp(ast.And(), [loaded, self.generic_visit(node)]), node)
        return self.generic_visit(node)


def defer_imports(name, tree):
    if name in DEFERRED and (places := _take_imports(tree, DEFERRED[name])):
        assert not any(getattr(node, "name", "") == "__getattr__" for node in tree.body), f"{name} has a __getattr__"
        # Importing a submodule binds its name in the package, which would then hide the deferred one.
        assert not places.keys() & {module.partition(".")[0] for module, _, level in places.values() if level}
        _Uses(places).visit(tree)
        tree.body[:0] = ast.parse(f"__deferred__ = {places!r}" + _MODULE_GETATTR).body
