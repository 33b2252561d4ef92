"""Media types."""

from __future__ import annotations

from skiff.base.http.headers import essence

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
BYTES = "application/octet-stream"

# What comes before each item of a body that is a sequence of JSON values. A line break comes after it.
SEQUENCES = {"application/jsonl": "", "application/x-ndjson": "", "application/json-seq": "\x1e"}


def is_json(media: str) -> bool:
    return essence(media).endswith(("/json", "+json", "/x-json")) or media.startswith("application/x-amz-json")


def is_text(media: str) -> bool:
    bare = essence(media)
    return bare.startswith("text/") or bare.endswith(("/xml", "+xml", "yaml", "/graphql", "/sql", "/jwt"))


def for_file(filename: str, offered: list[str]) -> str:
    """The offered type that the file's extension stands for, else the first one."""
    if len(offered) == 1 and "*" not in offered[0]:
        return offered[0]
    import mimetypes
    from fnmatch import fnmatchcase

    guess = mimetypes.types_map.get("." + filename.rpartition(".")[2].lower(), BYTES)
    for media in offered or ["*/*"]:
        if fnmatchcase(guess, essence(media)):
            return guess if "*" in media else media
    return next((media for media in offered if "*" not in media), guess)
