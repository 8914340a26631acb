"""A training's time limit, and how its parts share it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from time import monotonic
from typing import TypeVar

from nestling.errors import OptionError

Item = TypeVar("Item")
Gather = Callable[[float], Sequence[float]]  # one number from each process, so that all decide alike


@dataclass(frozen=True)
class Budget:
    deadline: float = math.inf
    share_of_whole: float = 1
    # For each preparation that ran out of time, the steps that it took.
    cuts: dict[str, int] = field(default_factory=dict)
    repeats_cuts: bool = False  # a resumed training must prepare the very data that its checkpoint learnt

    @classmethod
    def starting_now(cls, minutes: float | None) -> "Budget":
        if minutes is not None and not minutes > 0:
            raise OptionError(f"--minutes must be above 0, not {minutes:g}")
        return cls() if minutes is None else cls(monotonic() + 60 * minutes)

    @property
    def is_limited(self) -> bool:
        return self.deadline < math.inf

    def seconds_left(self) -> float:
        return self.deadline - monotonic()

    def part(self, share: float) -> "Budget":
        """That share of the time that is left."""
        deadline = monotonic() + share * self.seconds_left()
        return replace(self, deadline=deadline, share_of_whole=share * self.share_of_whole)

    def cut_short(self, work: str, steps: Iterable[Item], share: float, gather: Gather) -> Iterator[Item]:
        """The steps of a preparation, until it has used that share of the time that is left."""
        if self.repeats_cuts or not self.is_limited:
            yield from islice(steps, self.cuts.get(work))
            return
        part = self.part(share)
        for done, step in enumerate(steps, 1):
            yield step
            if min(gather(part.seconds_left())) <= 0:
                self.cuts[work] = done
                return
