"""Making libraries import, on first use, what they would import at once and skiff seldom or never uses."""

import ast
import sys

from freezing.patching import require

_SERVING_HTTP = ("starlette", "mcp.server.auth", "mcp.server.streamable_http", "mcp.server.transport_security")
_EVERYTHING = ("",)
# For each module, how the names of the modules to defer begin.
DEFERRED = {
    "logging": ("traceback",),
    **({"traceback": ("_colorize",)} if sys.version_info >= (3, 13) else {}),
    **({"urllib.parse": ("ipaddress", "math", "warnings")} if sys.version_info >= (3, 14) else {}),
    "urllib3": ("connectionpool", "filepost", "poolmanager", "response"),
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
_TESTED_CLASSES = {"mcp.client.client": {"Server", "MCPServer"}, "mcp.client._memory": {"MCPServer"}}
_MODULE_GETATTR = """
def __getattr__(name):
    if name not in __deferred__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, attribute, level = __deferred__[name]
    found = __import__(module, globals(), None, [attribute] if attribute else None, level)
    value = globals()[name] = getattr(found, attribute) if attribute else found
    return value
"""


def _take_imports(name, tree):
    """Remove the matching imports; for each name that they bound, its module, attribute and relative level."""
    prefixes, places = DEFERRED[name], {}
    unmatched = set(prefixes)
    for node in list(tree.body):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith(prefixes):
            places |= {each.asname or each.name: (node.module, each.name, node.level) for each in node.names}
            unmatched -= {prefix for prefix in prefixes if node.module.startswith(prefix)}
            tree.body.remove(node)
        elif isinstance(node, ast.Import):
            for each in [each for each in node.names if each.name in prefixes]:
                places[each.asname or each.name] = (each.name, "", 0)
                unmatched.discard(each.name)
                node.names.remove(each)
            if not node.names:
                tree.body.remove(node)
    require(not unmatched, f"{name} no longer imports {', '.join(map(repr, sorted(unmatched)))} at its top")
    return places


class _Uses(ast.NodeTransformer):
    def __init__(self, places, tested):
        self.places = places
        self.tested = tested & places.keys()
        self.guarded = set()

    def _expression(self, text, original):
        expression = ast.parse(text, mode="eval").body
        for node in ast.walk(expression):
            ast.copy_location(node, original)
        return expression

    def visit_arg(self, node):
        require(node.arg not in self.places, f"a parameter hides the deferred {node.arg}")
        return self.generic_visit(node)

    def visit_Name(self, node):
        if node.id not in self.places:
            return node
        require(isinstance(node.ctx, ast.Load), f"the deferred {node.id} is assigned to")
        return self._expression(f"__getattr__({node.id!r})", node)

    def visit_Call(self, node):
        match node:
            case ast.Call(ast.Name("isinstance"), [_, ast.Name(name)]) if name in self.tested:
                self.guarded.add(name)
                loaded = self._expression(f"{self.places[name][0]!r} in __import__('sys').modules", node)
                return ast.copy_location(ast.BoolOp(ast.And(), [loaded, self.generic_visit(node)]), node)
        return self.generic_visit(node)


def deferring_modules():
    return DEFERRED.keys() | _TESTED_CLASSES.keys()


def defer_imports(name, tree):
    if name not in deferring_modules():
        return
    places, tested = _take_imports(name, tree), _TESTED_CLASSES.get(name, set())
    require(not any(getattr(node, "name", "") == "__getattr__" for node in tree.body), f"{name} has a __getattr__")
    # Importing a submodule binds its name in the package, which would then hide the deferred one.
    hidden = places.keys() & {module.partition(".")[0] for module, _, level in places.values() if level}
    require(not hidden, f"submodules of {name} would hide {sorted(hidden)}")
    uses = _Uses(places, tested)
    uses.visit(tree)
    require(uses.guarded == tested, f"{name} no longer tests for instances of {sorted(tested - uses.guarded)}")
    tree.body[:0] = ast.parse(f"__deferred__ = {places!r}" + _MODULE_GETATTR).body
