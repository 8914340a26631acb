"""Running a user's regex within a time that does not depend on the machine's load."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

_REGEX_SECONDS = 0.05  # and as much again for every thousand characters


def find_in_time(pattern: "regex.Pattern[str]", text: str) -> list[tuple[int, int]] | None:
    """All the matches, or None where they need too much of this thread's own CPU time.

    The library's time-out also counts other threads' work, so by itself it proves nothing.
    """
    allowed = _REGEX_SECONDS * (1 + len(text) / 1000)
    timeout, overruns = 1.5 * allowed, 0
    while overruns < 2:  # one may be a sweep for garbage
        started, found = time.thread_time(), None
        with suppress(TimeoutError):
            found = [match.span() for match in pattern.finditer(text, timeout=timeout)]
        if time.thread_time() - started > allowed:
            overruns += 1
        elif found is None:
            timeout *= 2
        else:
            return found
    return None
