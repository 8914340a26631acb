"""The `nestling` command: how it starts, and how each kind of failure ends it."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from nestling.errors import NestlingError, OptionError
from nestling.files import discard_output

_INTERRUPTED = 130
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


def main() -> None:
    # Sweeping the imports for garbage, as they load and again at the exit, costs a fifth of a short parse.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    _prepare_streams()
    with _quiet_on_ctrl_c():
        from nestling.cli.messages import say, show_warnings

        show_warnings()
        try:
            try:
                _run(sys.argv[1:])
            finally:
                _flush_output()
        except NestlingError as error:
            say(f"error: {error}")
            sys.exit(2 if isinstance(error, OptionError) else 1)
        except BrokenPipeError:  # as after `| head`
            sys.exit(1)
        except OSError as error:
            # Whatever writes a file names it.
            place = error.filename or ("standard output" if error.errno in _NO_ROOM else None)
            say(f"error: {place}: {error.strerror}" if place else f"error: {error}")
            sys.exit(1)


def _run(arguments: list[str]) -> None:
    """Importing typer takes a quarter of a short parse, so one with no option goes without it."""
    if arguments[:1] == ["parse"] and arguments[1:] and not any(own.startswith("-") for own in arguments):
        from nestling.cli.parsing import parse_and_write

        parse_and_write(Path(arguments[1]), arguments[2:])
        sys.exit(0)  # as typer does
    else:
        from nestling.cli.commands import run

        run()


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by the shell, as with `>&-`
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        discard_output()
        raise


@contextmanager
def _quiet_on_ctrl_c() -> Iterator[None]:
    """An extension module that is interrupted as it loads raises an error of its own choice."""
    interrupted = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal interrupted
        interrupted = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second one ends the process at once
        raise KeyboardInterrupt

    if is_ours := signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # not in a background job
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except BaseException:
        if interrupted:
            sys.exit(_INTERRUPTED)
        raise
    finally:
        if is_ours and not interrupted:
            signal.signal(signal.SIGINT, signal.default_int_handler)
