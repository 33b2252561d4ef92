"""skiff.pyz starts here. Python compiles a zipped module at every import; this keeps the result in skiff's cache."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036 - this file is what meets an old Python
    sys.exit("skiff needs Python 3.11 or newer")

import marshal
import os
import zipimport
from importlib.machinery import ModuleSpec

from skiff.base.places import cache_dir

ARCHIVE = os.path.abspath(__loader__.archive)
STATUS = os.stat(ARCHIVE)
FOLDER = cache_dir(os.environ, ".") + "/bytecode"
STAMP = f"{sys.hexversion} {sys.flags.optimize} {ARCHIVE} {STATUS.st_size} {STATUS.st_ctime_ns}\n".encode(
    errors="replace"
)
MEMBERS = zipimport._zip_directory_cache[__loader__.archive]


def cached_code(path):
    try:
        with open(path, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_uid == os.geteuid() and (data := file.read()).startswith(STAMP):
                return marshal.loads(data[len(STAMP) :])
    except (OSError, ValueError, EOFError):
        pass
    return None


def keep(path, code):
    draft = f"{path}.{os.urandom(6).hex()}"
    try:
        os.makedirs(os.path.dirname(FOLDER), 0o700, exist_ok=True)
        os.makedirs(FOLDER, 0o700, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(STAMP + marshal.dumps(code))
        os.replace(draft, path)
    except OSError:  # a read-only cache only costs time
        pass


class Importer:
    # Kept open, so that a session goes on reading its own version's modules after the file is replaced.
    descriptor = os.open(ARCHIVE, os.O_RDONLY)

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        stem = name.replace(".", "/")
        for member in (f"{stem}/__init__.py", f"{stem}.py"):
            if member in MEMBERS:
                spec = ModuleSpec(name, cls, origin=f"{ARCHIVE}/{member}", loader_state=member)
                spec.submodule_search_locations = None if member == f"{stem}.py" else [f"{ARCHIVE}/{stem}"]
                spec.has_location = True
                return spec
        return None

    @staticmethod
    def create_module(spec):
        return None

    @classmethod
    def source(cls, member):
        import zlib

        _, _, packed_size, _, offset, *_ = MEMBERS[member]
        start = offset + 30 + len(member)  # pyz.py writes no extra field into a member's header
        return zlib.decompress(os.pread(cls.descriptor, packed_size, start), -zlib.MAX_WBITS)

    @classmethod
    def exec_module(cls, module):
        spec = module.__spec__
        path = f"{FOLDER}/{spec.name}.{sys.implementation.cache_tag}"
        if (code := cached_code(path)) is None:
            code = compile(cls.source(spec.loader_state), spec.origin, "exec", dont_inherit=True)
            keep(path, code)
        exec(code, module.__dict__)


class MissingSDK:
    """Asked last, so only about what this Python lacks."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in ("mcp", "mcp_types", "mcp.client.oauth", "anyio", "httpx2"):
            from skiff.base.errors import ConnectError

            hint = "install it for this Python with: pip install 'mcp>=2.4.1,<2.5'; or use skiff's binary"
            raise ConnectError("this needs the mcp package, which skiff.pyz does not hold", hint)


sys.meta_path = [Importer, *sys.meta_path, MissingSDK]

from skiff.frontdoor import main  # noqa: E402

main()
