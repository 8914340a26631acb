"""Settings that torch's libraries take only from the environment."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_TUNED = {
    # By default, threads spin for so long that one busy program makes training ten times slower.
    "GOMP_SPINCOUNT": "10000",
    # Each shape of batch needs its own bf16 kernels, and the default cache forgets them within an epoch.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "8192",
}


@contextmanager
def tuned_environment() -> Iterator[None]:
    """Enter this before torch is first imported. The user's own values stay."""
    added = {name: value for name, value in _TUNED.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
