"""Telling glibc's allocator what to do with freed memory. Other allocators are left as they are."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """Otherwise each step's gradients go back to the kernel, and faulting them in costs up to a fifth."""
    if glibc := _glibc():
        glibc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        glibc.mallopt(_M_TRIM_THRESHOLD, -1)  # never
    try:
        yield
    finally:
        if glibc := _glibc():
            glibc.mallopt(_M_TRIM_THRESHOLD, 2**26)  # the most that it chooses by itself
        trim_heaps()


def return_large_blocks() -> None:
    """Otherwise it learns from a freed model to keep blocks of that size."""
    if glibc := _glibc():
        glibc.mallopt(_M_MMAP_THRESHOLD, 2**18)


def trim_heaps() -> None:
    """It keeps what is freed in the middle of its heaps."""
    if glibc := _glibc():
        glibc.malloc_trim(0)
