"""How long a command may take."""

from __future__ import annotations

import time

from skiff.base.errors import TimedOutError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

USUAL_SECONDS = 120
_LONGEST_SECONDS = 3600  # that progress can stretch the usual limit to
PULSE_SECONDS = 0.2  # how often a wait looks at the deadline, and whether the caller is still there


class Deadline:
    """`--timeout` bounds the whole command. Without one, each sign of progress allows the usual time again.

    `with deadline:` stops the clock, for the time that a person or the caller's own pipe takes.
    """

    def __init__(self, began: float | None = None, on_change: Callable[[float], None] | None = None) -> None:
        self.began = time.monotonic() if began is None else began
        self.is_set = False
        self._given: float | None = None
        self._allowed: float = USUAL_SECONDS  # counted from `began`
        self._on_change = on_change  # is told the seconds that are left
        self._announced = self.began + USUAL_SECONDS
        self._stopped = 0.0

    def set(self, timeout: float | None) -> None:
        """Take the timeout of the command's source."""
        if not self.is_set:
            self.is_set, self._given, self._allowed = True, timeout, timeout or USUAL_SECONDS
            self._announce()

    def replace(self, timeout: float | None) -> None:
        """Take a timeout that came to light later."""
        self.is_set = False
        self.set(timeout)

    def fix(self) -> None:
        """Let no progress earn more time."""
        self._given = self._given or round(self._allowed)

    @property
    def left(self) -> float:
        return max(0.0, self.began + self._allowed - (self._stopped or time.monotonic()))

    def renew(self) -> None:
        """Note that work which has an end is getting on."""
        allowed = min(time.monotonic() - self.began + USUAL_SECONDS, _LONGEST_SECONDS)
        if not self._given and allowed > self._allowed + 1:
            self._allowed = allowed
            self._announce()

    def missed(self, what: str, hint: str = "") -> TimedOutError:
        """The error for a wait that has reached the deadline, as in `missed("the API did not answer")`."""
        seconds = self._given or round(self._allowed)
        return TimedOutError(f"{what} within {seconds:g} s", hint or "allow more with --timeout S")

    def _announce(self) -> None:
        if self._on_change and abs(self.began + self._allowed - self._announced) > PULSE_SECONDS:
            self._announced = self.began + self._allowed
            self._on_change(self.left)

    def __enter__(self) -> None:
        self._stopped = self._stopped or time.monotonic()

    def __exit__(self, *_: object) -> None:
        if self._stopped:
            self.began += time.monotonic() - self._stopped
            self._stopped = 0.0
            self._announce()
