"""Files to datasets and back. Each format is one module, listed in `catalogue`."""

from nestling.formats.findings import summarise
from nestling.formats.logs import read_log
from nestling.formats.messages import read_messages
from nestling.formats.predictions import read_predictions
from nestling.formats.reading import Tools, read, scan, with_tools
from nestling.formats.value_lists import read_value_lists
from nestling.formats.writing import write, write_nested_rasa

__all__ = [
    "Tools",
    "read",
    "read_log",
    "read_messages",
    "read_predictions",
    "read_value_lists",
    "scan",
    "summarise",
    "with_tools",
    "write",
    "write_nested_rasa",
]
