"""Compiling a module without what only people and type checkers read."""

import __future__

import ast
from pathlib import Path

_SCOPES = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def _drop_docstrings(tree):
    """Unlike -OO, this keeps assertions, on which a library may rely."""
    for node in ast.walk(tree):
        if isinstance(node, _SCOPES) and ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:] or [ast.copy_location(ast.Pass(), node.body[0])]


def _drop_signature_annotations(tree):
    """From Python 3.14 each annotated function carries a second one. Classes keep theirs, for dataclasses."""
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.returns = None


def _take_future_flags(tree):
    """The flags that `from __future__` lines ask for. Left in, they would import a module at run time."""
    flags = 0
    for node in [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]:
        tree.body.remove(node)
        for feature in node.names:
            flags |= getattr(__future__, feature.name).compiler_flag
    return flags


def compiled(name, source, is_package):
    tree = ast.parse(source)
    _drop_docstrings(tree)
    if name.partition(".")[0] == "skiff":
        _drop_signature_annotations(tree)
    flags = _take_future_flags(tree)
    path = name.replace(".", "/") + ("/__init__.py" if is_package else ".py")
    return compile(tree, path, "exec", flags, dont_inherit=True, optimize=0)


def compiled_file(name, path):
    """The code, and whether it is a package's. PyInstaller gives a namespace package the path "-"."""
    is_package = path == "-" or Path(path).stem == "__init__"
    return compiled(name, b"" if path == "-" else Path(path).read_bytes(), is_package), is_package
