"""The way to standard error."""

import logging
import sys
from contextlib import suppress


def say(message: str) -> None:
    """Print to standard error. A message may quote a user's text, which must not steer the terminal."""
    from nestling.drawing import plain

    print(*map(plain, message.split("\n")), sep="\n", file=sys.stderr)


def warn(message: str) -> None:
    say(f"warning: {message}")


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a full log must not stop the work
            warn(record.getMessage())


def show_warnings() -> None:
    log = logging.getLogger("nestling")
    log.handlers, log.propagate = [_Warnings()], False
