"""The one holder of what a command must not show."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from skiff.base.masking import Masker


def may_hold_secret(text: str) -> bool:
    """Whether it is an address with more than a host in it, and so worth a closer look."""
    return not {"/", "?", "@"}.isdisjoint(text.partition("://")[2].rstrip("/"))


class Secrets:
    """Taking note of a secret costs nothing. The work is done only when there is a message to mask."""

    def __init__(self) -> None:
        self.piped: dict[str, bytes] = {}  # by path: what came from a pipe, which can be read only once
        self._values: set[str] = set()
        self._settings: set[tuple[str, str, bool]] = set()
        self._finders: list[Callable[[], Iterable[str]]] = []
        self._masker: Masker | None = None
        self._notes_read = 0  # how many of the above the masker was made from

    def add(self, *values: str) -> None:
        """Values that are credentials."""
        self._values.update(values)

    def add_setting(self, name: str, value: str, *, is_guarded: bool = False) -> None:
        """A variable's or a header's value, which may be a secret. It `is_guarded` if it was given as secrets are."""
        self._settings.add((name, value, is_guarded))

    def add_finder(self, find: Callable[[], Iterable[str]]) -> None:
        """Secrets that take some work to find."""
        self._finders.append(find)

    def _all(self) -> set[str]:
        found = self._values.union(*(find() for find in self._finders))
        if self._settings:
            from skiff.base.harmless import secrets_of_setting

            found.update(*(secrets_of_setting(*setting) for setting in list(self._settings)))
        return found

    def _current_masker(self) -> Masker | None:
        notes = len(self._values) + len(self._settings) + len(self._finders)
        if notes != self._notes_read:
            if secrets := self._all():
                from skiff.base.masking import Masker

                self._masker = Masker(secrets)
            self._notes_read = notes
        return self._masker

    def mask(self, text: str, *, urls: bool = True) -> str:
        """The text without the known secrets; with `urls`, also without what may be secret in any address."""
        if masker := self._current_masker():
            text = masker.mask(text)
        if urls and "://" in text:
            from skiff.base.harmless import mask_urls

            text = mask_urls(text)
        return text
