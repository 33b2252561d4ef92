"""The one holder of what a command must not show."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from skiff.base.masking import Masker


class Secrets:
    """Taking note of a secret costs nothing. The work is done only when there is a message to mask."""

    def __init__(self) -> None:
        self.piped: dict[str, bytes] = {}  # by path: what came from a pipe, which can be read only once
        self._values: set[str] = set()
        self._settings: set[tuple[str, str, bool]] = set()
        self._finders: list[Callable[[], Iterable[str]]] = []
        self._masker: tuple[int, Masker] | None = None  # and how many notes it was made from

    def add(self, *values: str) -> None:
        """Values that are credentials."""
        self._values.update(values)

    def add_setting(self, name: str, value: str, *, is_guarded: bool = False) -> None:
        """A variable's or a header's value, which may be a secret. It `is_guarded` if it was given as secrets are."""
        self._settings.add((name, value, is_guarded))

    def add_finder(self, find: Callable[[], Iterable[str]]) -> None:
        """Secrets that take some work to find."""
        self._finders.append(find)

    def _current_masker(self) -> Masker:
        from skiff.base.harmless import secrets_of_setting
        from skiff.base.masking import Masker

        notes = len(self._values) + len(self._settings) + len(self._finders)
        if not self._masker or self._masker[0] != notes:
            found = [secrets_of_setting(*setting) for setting in list(self._settings)]
            self._masker = notes, Masker(self._values.union(*found, *(find() for find in self._finders)))
        return self._masker[1]

    def mask(self, text: str, *, urls: bool = True) -> str:
        """The text without the known secrets; with `urls`, also without what may be secret in any address."""
        if self._values or self._settings or self._finders:
            text = self._current_masker().mask(text)
        if urls and "://" in text:
            from skiff.base.harmless import mask_urls

            text = mask_urls(text)
        return text
