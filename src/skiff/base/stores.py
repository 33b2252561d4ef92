"""The versioned JSON files of the config folder."""

from __future__ import annotations

import os

from skiff.base import files, jsonio
from skiff.base.errors import ConfigError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.base.json_types import JsonObject

FORMAT_VERSION = 1


def lock(ctx: Context) -> files.Lock:
    """Held from the first read to the last write of any change to the stores."""
    return files.Lock(f"{ctx.config_dir}/.lock")


class Store:
    """A file of the form `{"version": 1, SECTION: {NAME: {...}}}`. People edit it, so it is any JSON."""

    def __init__(self, filename: str, section: str) -> None:
        self.filename = filename
        self.section = section

    def path(self, ctx: Context) -> str:
        return f"{ctx.config_dir}/{self.filename}"

    def read(self, ctx: Context) -> dict[str, JsonObject]:
        path = self.path(ctx)
        mend = "skiff leaves the file as it is: mend it, or move it away"
        try:
            with open(path, "rb", buffering=0) as file:
                document = jsonio.loads(file.read())
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, RecursionError) as error:
            raise ConfigError(f"cannot read {path}: {getattr(error, 'strerror', error)}", mend) from None
        version = document.get("version") if isinstance(document, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ConfigError(f"{path} was written by a newer skiff (format version {version})", "upgrade skiff")
        entries = document.get(self.section) if version == FORMAT_VERSION else None
        if not isinstance(entries, dict) or not all(isinstance(entry, dict) for entry in entries.values()):
            raise ConfigError(
                f'{path} needs "version": {FORMAT_VERSION} and a "{self.section}" object of objects', mend
            )
        return entries

    def write(self, ctx: Context, entries: dict[str, JsonObject]) -> None:
        """Replace the file. The caller holds `lock`."""
        text = jsonio.dumps({"version": FORMAT_VERSION, self.section: entries}, pretty=True) + "\n"
        try:
            for name in os.listdir(ctx.config_dir):
                if name.startswith(f".{self.filename}.") and name.endswith(".tmp"):  # left by a killed writer
                    files.remove(f"{ctx.config_dir}/{name}")
            files.write_atomically(self.path(ctx), [text.encode("utf-8", "backslashreplace")])
        except OSError as error:
            raise ConfigError(f"cannot write {self.path(ctx)}: {error.strerror}", "the file is unchanged") from None


# NAME: the source's options, by their command-line names.
SAVED_SOURCES = Store("baked.json", "sources")
# NAME: {"values": {ID: the secret behind a `stored:ID` reference}, "key": what `auth set-key` stored}
CREDENTIALS = Store("credentials.json", "sources")
