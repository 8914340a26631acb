"""What the server writes. Users' text appears only through `log_example`."""

import json
import logging
import sys
import threading
import traceback
from contextlib import suppress
from typing import Any

from nestling.calls.tools import DATED_TYPES
from nestling.decoding.options import ParseOptions
from nestling.drawing import plain
from nestling.files import discard_output
from nestling.runtime.model import Model
from nestling.tree import Tree
from nestling.values.reference import reference_time

warn = logging.getLogger("nestling").warning
_writing = threading.Lock()


def say(message: str) -> None:
    with suppress(OSError):  # a full log must not stop the answers
        sys.stderr.write(plain(message) + "\n")


def log_example(model: Model, tree: Tree, options: ParseOptions) -> None:
    """One line of ASCII, which cannot steer a terminal and which reads back as training data."""
    line = json.dumps(_calls(model, tree, options) if model.pipeline.schema.tools else tree.to_dict())
    with _writing:
        try:
            print(line, flush=True)
        except OSError as error:
            discard_output()
            warn("no more texts are logged, since standard output cannot be written: %s", error.strerror)


def _calls(model: Model, tree: Tree, options: ParseOptions) -> dict[str, Any]:
    """On every route, since a file holds one format. A date needs the time that it counts from."""
    row = model.answer(tree).to_dict()
    if any(own.type in DATED_TYPES for tool in model.pipeline.schema.tools for _, own in tool.walk()):
        now = reference_time(options.now, options.zone)
        row["now"] = now.isoformat(timespec="seconds")
        if zone := getattr(now.tzinfo, "key", None):
            row["zone"] = zone
    return row


def log_failure(error: Exception) -> None:
    """Where it happened, without the message, which may quote the text."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    warn("a request failed with %s at\n%s", type(error).__name__, frames)
