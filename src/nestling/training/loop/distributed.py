"""Data-parallel training: one process, or several under torchrun. Each has the whole network and data."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from accelerate.utils import gather_object

from nestling.errors import OptionError

Item = TypeVar("Item")

_LONGEST_WAIT = timedelta(hours=12)  # for the first process, which exports alone; NCCL's own is ten minutes


class ProcessGroup:
    def __init__(self, device: str | None = None) -> None:
        is_launched = "WORLD_SIZE" in os.environ
        device = _chosen(device, is_launched)
        handlers = [
            DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False),
            InitProcessGroupKwargs(timeout=_LONGEST_WAIT),
        ]
        # Unless it is told to use the CPU, accelerate does not join processes that have no GPU.
        # It keeps one device for the life of a process, so the network is placed by us.
        self.accelerator = Accelerator(
            cpu=is_launched and device == "cpu", device_placement=False, kwargs_handlers=handlers
        )
        self.device: torch.device = self.accelerator.device if is_launched else torch.device(device)
        self.count: int = self.accelerator.num_processes
        self.rank: int = self.accelerator.process_index
        self.is_main = self.rank == 0  # and so writes the files

    def shard(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.count]

    def gather(self, own: Item) -> list[Item]:
        """Waits for every process, and gives each the items of all."""
        items: list[Item] = gather_object([own])
        return items


def _chosen(device: str | None, is_launched: bool) -> str:
    """Apple's GPU is taken only when asked for: training has never been run on it."""
    usable = {
        "cuda": torch.cuda.is_available(),
        "cpu": True,
        "mps": torch.backends.mps.is_available() and not is_launched,
    }
    found = [name for name in usable if usable[name]]
    if device is not None and device not in found:
        raise OptionError(f"torch cannot train on {device!r} here; choose {' or '.join(found)}")
    return device or found[0]
