"""Laying out the Python modules as boot.py reads them."""

import importlib.util
import marshal
import sysconfig
import zipfile
from _imp import is_frozen
from pathlib import Path

from freezing.bytecode import LIGHT_OS_USERS, compiled_file, patched_modules
from freezing.patching import require

# The interpreter imports these before any script runs, so they have to be files.
_BEFORE_BOOT = ("encodings", "encodings.aliases", "encodings.utf_8")


def base_modules(base_library):
    """The sources of what PyInstaller put in base_library.zip, whose directory would be parsed at every start."""
    stdlib = Path(sysconfig.get_path("stdlib"))
    with zipfile.ZipFile(base_library) as library:
        paths = [name.removesuffix("c") for name in library.namelist()]
    return {path[:-3].removesuffix("/__init__").replace("/", "."): str(stdlib / path) for path in paths}


def _write_early_module(work, name, path):
    code, is_package = compiled_file(name, path)
    place = name.replace(".", "/") + ("/__init__.pyc" if is_package else ".pyc")
    file = work / f"{name}.pyc"
    file.write_bytes(importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
    return place, str(file), "DATA"


def _extension_name(place):
    folder, _, file = place.rpartition("/")
    name = file.partition(".")[0]
    return name if not folder or folder.endswith("lib-dynload") else f"{folder.replace('/', '.')}.{name}"


def write(work, modules, extensions):
    """The entries of the script and of the data files, given sources by module name and the extensions' places."""
    names = [name for name in modules if name not in _BEFORE_BOOT and (name in LIGHT_OS_USERS or not is_frozen(name))]
    missing = patched_modules().difference(names)
    require(not missing, f"patched, but not in the bundle: {', '.join(sorted(missing))}")
    early = [_write_early_module(work, name, modules[name]) for name in _BEFORE_BOOT]
    lines = [f"{_extension_name(place)} extension {place}" for place in sorted(extensions)]
    # The index is searched from its start, so skiff's modules and then the top-level ones come first.
    names.sort(key=lambda name: (not name.startswith("skiff"), "." in name, name))
    with open(work / "modules.bin", "wb") as archive:
        for name in names:
            code, is_package = compiled_file(name, modules[name])
            offset, size = archive.tell(), archive.write(marshal.dumps(code))
            lines.append(f"{name} {'package' if is_package else 'module'} {offset} {size}")
    index = "".join(f"\n{line}" for line in lines) + "\n"
    boot = Path(__file__).with_name("boot.py").read_text()
    (work / "boot.py").write_text(boot.replace('INDEX = ""', f"INDEX = {index!r}", 1))
    return ("boot", str(work / "boot.py"), "PYSOURCE"), [*early, ("modules.bin", archive.name, "DATA")]
