"""What a command gives back, before any output option is applied."""

from __future__ import annotations

from skiff.base.errors import SkiffError
from skiff.base.errors import UnfitError as UnfitError
from skiff.base.text import encode, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from skiff.base.json_types import Json, JsonObject
    from skiff.output.options import OutputOptions


class Text:
    """Text as it arrived, which counts as JSON if it parses. Unparsed, a large one costs no more than its size."""

    def __init__(self, data: str | bytes, *, declared_json: bool = False) -> None:
        self.data = data  # bytes are UTF-8
        self.declared_json = declared_json  # its layout means nothing, so text output may compact it too

    def string(self) -> str:
        return self.data if isinstance(self.data, str) else self.data.decode("utf-8", "replace")

    def utf8(self) -> bytes:
        return self.data if isinstance(self.data, bytes) else encode(self.data)

    def is_container(self) -> bool:
        """Whether it begins like a JSON object or array."""
        return Text(self.data[:1000]).string().lstrip("\ufeff \t\r\n")[:1] in ("{", "[")


class Blob:
    """Binary content: saved to a file, or printed by `--raw`."""

    def __init__(self, data: bytes, media_type: str, facts: JsonObject | None = None) -> None:
        self.data = data
        self.media_type = media_type
        self.facts = facts or {}  # shown beside the path in JSON


class Stream:
    """A body that is passed on as it arrives, and may have no end."""

    def __init__(
        self, chunks: Iterator[bytes], media_type: str, *, binary: bool = False, length: int | None = None
    ) -> None:
        self.chunks = chunks
        self.media_type = media_type
        self.binary = binary
        self.length = length  # on the wire, if it is declared


class Reply:
    """`content` and `envelope` are JSON values that may hold Text and Blob anywhere; `content` may be a Stream."""

    def __init__(
        self,
        content: Json,
        *,
        envelope: JsonObject | None = None,
        text: str | list[str | Blob] | None = None,
        error: SkiffError | None = None,
        options: OutputOptions | None = None,
    ) -> None:
        self.content = content  # None beside an error means that there is nothing to print
        self.envelope = envelope  # the wire result, for --envelope
        self.text = text  # for text output, where it differs from `content`
        self.error = error  # reported once the content is printed
        self.options = options  # to print it with, where they are not the ones that the command was given
        self.data: Json = None  # its JSON value, where `content` is the text that stands for that
        self.is_viewed = False  # a model reads it, so a large one is cut
        self.is_selection = False  # its source has kept only the fields that were asked for
        self.was_downloaded = False  # its content was binary, and is now a file
        self.destination = ""  # the file that it goes to instead
        self.kept = ""  # its id, once it is kept


class Batch(Reply):
    """The outcomes of several calls: `{ok, result}` or `{ok, error}`. The options that narrow apply to each result."""


def report(data: object, text: str, error: SkiffError | None = None) -> Reply:
    """A result of skiff's own, as JSON and in words."""
    return Reply(data, text=printable(text), error=error)
