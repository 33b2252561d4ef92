"""Each entry of the build's tables of patches must prove that it applied."""

import re
import sys

import pytest
from freezing import archive, bytecode, deferring
from freezing.patching import StalePatchError

CLIENT = "mcp.client.client"


def source_of(name):
    __import__(name)
    with open(sys.modules[name].__file__, encoding="utf-8") as file:
        return file.read()


@pytest.fixture
def modules():
    """The least that the build would lay out: the files of the patched modules, and of those loaded first."""
    for name in bytecode.patched_modules():
        __import__(name)
    names = [*bytecode.patched_modules(), "encodings", "encodings.aliases", "encodings.utf_8"]
    return {name: sys.modules[name].__file__ for name in names}


def test_every_patch_applies_to_the_pinned_libraries(tmp_path, modules):
    archive.write(tmp_path, modules, [])


@pytest.mark.parametrize("name", sorted(bytecode.patched_modules()))
def test_a_module_that_has_left_the_bundle_stops_the_build(tmp_path, modules, name):
    del modules[name]
    with pytest.raises(StalePatchError, match=f"not in the bundle: {re.escape(name)}$"):
        archive.write(tmp_path, modules, [])


def test_one_prefix_that_matches_nothing_stops_the_build(tmp_path, modules, monkeypatch):
    monkeypatch.setitem(deferring.DEFERRED, CLIENT, (*deferring.DEFERRED[CLIENT], "moved.away"))
    with pytest.raises(StalePatchError, match=r"no longer imports 'moved\.away'"):
        archive.write(tmp_path, modules, [])


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("logging", " traceback,", ""),
        (CLIENT, "cast(object, self.auth)", "self.auth"),
        (CLIENT, "isinstance(", "is_a("),
        ("h11._events", "from dataclasses import dataclass", "from attrs import define as dataclass"),
        ("toon_format", "from importlib.metadata", "from importlib_metadata"),
        ("genericpath", "import os", "import posix as os"),
    ],
)
def test_a_library_whose_text_has_changed_stops_the_build(name, old, new):
    changed = source_of(name).replace(old, new)
    with pytest.raises(StalePatchError, match=re.escape(name)):
        bytecode.compiled(name, changed, is_package=False)
