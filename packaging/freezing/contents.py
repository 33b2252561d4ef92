"""What the bundle holds beyond, and short of, what PyInstaller's analysis finds."""

import sys
from importlib.metadata import files

EXCLUDED = [
    # Optional for the libraries that name them.
    *("uvicorn", "click", "python_multipart", "multipart", "cffi", "pycparser", "setuptools", "pkg_resources"),
    *("packaging", "pydantic.v1", "pydantic.mypy", "mcp.cli"),
    # For people at an interpreter.
    *("tkinter", "unittest", "doctest", "pdb", "pydoc", "_pyrepl", "curses", "readline", "xmlrpc", "test"),
    *(() if sys.platform == "darwin" else ("ctypes",)),  # truststore reaches the macOS keychain through it
]


def hidden_imports(source):
    """Every module of skiff, since many are imported by name."""
    paths = sorted(path.relative_to(source).with_suffix("") for path in (source / "skiff").rglob("*.py"))
    own = [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"]
    compiled_tomli = [file.name.partition(".")[0] for file in files("tomli") if "__mypyc" in file.name]
    return [*own, *compiled_tomli, "mcp", "mcp.client.oauth", "mcp.client.sse", "mcp.extensions.skills"]
