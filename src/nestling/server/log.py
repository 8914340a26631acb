"""What the server writes. Users' text appears only through `log_example`."""

import json
import logging
import sys
import threading
import traceback
from contextlib import suppress

from nestling.decoding.options import ParseOptions
from nestling.drawing import plain
from nestling.files import discard_output
from nestling.runtime.model import Model
from nestling.tree import Tree

warn = logging.getLogger("nestling").warning
_writing = threading.Lock()


def say(message: str) -> None:
    with suppress(OSError):  # a full log must not stop the answers
        sys.stderr.write(plain(message) + "\n")


def log_example(model: Model, tree: Tree, options: ParseOptions) -> None:
    """One line of ASCII, which cannot steer a terminal and which reads back as training data."""
    line = json.dumps(tree.to_dict())
    with _writing:
        try:
            print(line, flush=True)
        except OSError as error:
            discard_output()
            warn("no more texts are logged, since standard output cannot be written: %s", error.strerror)


def log_failure(error: Exception) -> None:
    """Where it happened, without the message, which may quote the text."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    warn("a request failed with %s at\n%s", type(error).__name__, frames)
