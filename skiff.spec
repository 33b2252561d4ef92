# The one-folder build. `./dev build` runs this in the right environment; docs/releasing.md explains it.
import os
import sys
from pathlib import Path

root, work = Path(SPECPATH), Path(workpath)
sys.path.insert(0, str(root / "packaging"))

from freezing import archive, contents  # noqa: E402

found = Analysis(
    [str(root / "packaging" / "freezing" / "boot.py")],
    pathex=[str(root / "src"), str(root / "packaging" / "freezing")],
    hiddenimports=contents.hidden_imports(root / "src"),
    excludes=contents.EXCLUDED,
)
data = {place: (place, path, kind) for place, path, kind in found.datas}
modules = archive.base_modules(data.pop("base_library.zip")[1]) | {name: path for name, path, _ in found.pure}
script, module_files = archive.write(work, modules, [place for place, _, kind in found.binaries if kind == "EXTENSION"])

# The bootloader insists on a PYZ archive. This one is empty, and comes without the modules that would read it.
unused = PYZ([])
unused.dependencies = []

program = EXE(
    unused,
    [script, ("X utf8", None, "OPTION")],
    name="skiff",
    exclude_binaries=True,
    cdict={},  # nothing to inflate at start-up
    codesign_identity=os.environ.get("SKIFF_CODESIGN_IDENTITY") or None,
)
COLLECT(program, found.binaries, data.values(), module_files, name="skiff", strip=True)
