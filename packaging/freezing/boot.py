"""The frozen build's first and only script, in place of PyInstaller's bootstrap modules and run-time hooks.

It imports from one uncompressed file: a module costs a search in INDEX and one read, with no folder listed.
"""

import _frozen_importlib as machinery
import _imp
import gc
import marshal
import posix
import sys

# Filled in by archive.py with lines of "NAME KIND OFFSET SIZE" or "NAME extension PATH". As text it needs no parsing.
INDEX = ""
HOME = sys._MEIPASS
YOUNG_OBJECTS = 50_000  # made between collections: a short command ends before the first


def open_archive():
    """Kept open, so that a session goes on reading its own version's modules after an upgrade."""
    taken = [posix.open(f"{HOME}/modules.bin", posix.O_RDONLY)]
    while taken[-1] <= 2:  # the caller closed a standard stream, which this must not become
        taken.append(posix.dup(taken[-1]))
    for descriptor in taken[:-1]:
        posix.close(descriptor)
    return taken[-1]


ARCHIVE = open_archive()


class Importer:
    @staticmethod
    def find_spec(name, path=None, target=None):
        start = INDEX.find(f"\n{name} ")
        if start < 0:
            return None
        _, kind, *place = INDEX[start + 1 : INDEX.index("\n", start + 1)].split(" ")
        if kind == "extension":
            return machinery.ModuleSpec(name, ExtensionLoader, origin=f"{HOME}/{place[0]}")
        stem = f"{HOME}/{name.replace('.', '/')}"
        spec = machinery.ModuleSpec(name, Importer, origin=f"{stem}.py", loader_state=place)
        if kind == "package":
            spec.origin, spec.submodule_search_locations = f"{stem}/__init__.py", [stem]
        spec.has_location = True
        spec.cached = ""
        return spec

    @staticmethod
    def create_module(spec):
        return None

    @staticmethod
    def exec_module(module):
        offset, size = module.__spec__.loader_state
        exec(marshal.loads(posix.pread(ARCHIVE, int(size), int(offset))), module.__dict__)
        # What a large library builds as it loads is there for good, and no collection should have to walk it.
        if gc.get_count()[0] > YOUNG_OBJECTS // 2:
            gc.freeze()


def find_and_load(name, importer, in_full=machinery._find_and_load):
    """A warm command loads fifty small modules of skiff's, and the general machinery costs as much as their code.

    Its locks and searches are needed only by libraries, and once there is a second thread.
    """
    package, _, last = name.rpartition(".")
    is_plain = name.startswith("skiff.") and name not in sys.modules and not sys.modules["_thread"]._count()
    if not (is_plain and (spec := Importer.find_spec(name))):
        return in_full(name, importer)
    parent = sys.modules.get(package) or find_and_load(package, importer)
    module = sys.modules[name] = type(sys)(name)
    module.__spec__, module.__loader__, module.__file__ = spec, Importer, spec.origin
    if spec.submodule_search_locations:
        module.__path__ = spec.submodule_search_locations
    try:
        Importer.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    setattr(parent, last, module)
    return module


class StatementCache:
    """Stands in for functools while _sqlite3 loads, which wants only lru_cache and would import five modules for it."""

    __spec__ = None

    @staticmethod
    def lru_cache(size):
        from _functools import _lru_cache_wrapper

        return lambda function: _lru_cache_wrapper(function, size, False, lambda *counts: counts)


class ExtensionLoader:
    create_module = _imp.create_dynamic

    @staticmethod
    def exec_module(module):
        # With a second thread running, that one could import the stand-in.
        stand_in = (
            module.__name__ == "_sqlite3" and "functools" not in sys.modules and not sys.modules["_thread"]._count()
        )
        if stand_in:
            sys.modules["functools"] = StatementCache
        try:
            _imp.exec_dynamic(module)
        finally:
            if stand_in:
                del sys.modules["functools"]


sys.frozen = True
sys.meta_path.insert(0, Importer)
machinery._find_and_load = find_and_load
if not {"__session", "mcp"} & {*sys.argv}:  # these last, and their garbage would pile up
    gc.set_threshold(YOUNG_OBJECTS)

if sys.argv[1:] == ["__selftest"]:
    from selftest import main
else:
    from skiff.frontdoor import main
main()
