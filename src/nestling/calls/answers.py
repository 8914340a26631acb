"""Calls, and the answer that holds those of one text."""

from dataclasses import dataclass
from typing import Any

from nestling.tree import Tree


@dataclass(frozen=True)
class Call:
    """One call of a function. `missing` names each required argument that was not said."""

    name: str
    arguments: dict[str, Any]
    missing: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        missing = {"missing": list(self.missing)} if self.missing else {}
        return {"name": self.name, "arguments": self.arguments, **missing}


@dataclass(frozen=True)
class Answer:
    """The calls that a text asks for, in its order, and the tree that they were read from."""

    tree: Tree
    guess: tuple[Call, ...]  # the best calls, even for a text that is out of scope

    @property
    def calls(self) -> tuple[Call, ...]:
        """None for a text that is out of scope."""
        return () if self.tree.out_of_scope else self.guess

    @property
    def text(self) -> str:
        return self.tree.text

    @property
    def confidence(self) -> float:
        """The probability that all the calls are right."""
        return self.tree.confidence or 0.0

    @property
    def out_of_scope(self) -> bool:
        return self.tree.out_of_scope

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. Once corrected, it is training data."""
        calls = [call.to_dict() for call in self.calls]
        scope = {"out_of_scope": True} if self.out_of_scope else {}
        return {"text": self.text, "confidence": self.confidence, "calls": calls, **scope}
