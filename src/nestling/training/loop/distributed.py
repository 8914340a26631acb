"""Data-parallel training: one process, or several under torchrun. Each has the whole network and data."""

import os
from collections.abc import Sequence
from typing import TypeVar

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.utils import gather_object

Item = TypeVar("Item")


class ProcessGroup:
    def __init__(self) -> None:
        # Unless it is told to use the CPU, accelerate runs each process of a group on CPUs on its own.
        on_cpus = int(os.environ.get("WORLD_SIZE", 1)) > 1 and not torch.cuda.is_available()
        spare_weights = DistributedDataParallelKwargs(find_unused_parameters=True)
        self.accelerator = Accelerator(cpu=on_cpus, kwargs_handlers=[spare_weights])
        self.count: int = self.accelerator.num_processes
        self.rank: int = self.accelerator.process_index
        self.is_main = self.rank == 0  # and so writes the files

    def shard(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.count]

    def gather(self, own: Item) -> list[Item]:
        """Waits for every process, and gives each the items of all."""
        items: list[Item] = gather_object([own])
        return items
