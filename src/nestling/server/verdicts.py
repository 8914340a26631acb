"""Whether a text's calls are sent, or the request is left to a larger model, and why."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from nestling.calls.answers import Answer, Call
from nestling.calls.validation import CallValidator
from nestling.decoding.options import ParseOptions
from nestling.errors import OptionError, TextTooLongError
from nestling.formats.findings import Fault
from nestling.runtime.model import Model
from nestling.server.conforming import conformed, read_tools
from nestling.server.limits import check_length
from nestling.server.offers import Offer, legal_names_of
from nestling.tree import Tree
from nestling.words import has_words

Reason = Literal[
    "tool_result",
    "no_text",
    "too_long",
    "no_tools",
    "out_of_scope",
    "not_offered",
    "low_confidence",
    "missing_argument",
    "schema_mismatch",
    "several_calls",
]


@dataclass(frozen=True)
class Verdict:
    reason: Reason | None  # why no call is sent
    calls: tuple[Call, ...] = ()  # the best guess, under the request's names
    confidence: float = 0.0
    detail: str | None = None
    tree: Tree | None = None  # None if the text was not parsed


@dataclass(frozen=True)
class Judge:
    """Of one request."""

    model: Model
    offer: Offer
    options: ParseOptions
    servers_threshold: float
    own_threshold: float | None

    def verdict(self, text: str | None) -> Verdict:
        if text is None:
            return Verdict("tool_result")
        if not has_words(text):
            return Verdict("no_text")
        try:
            check_length(text)
            return self._verdict(self.model.call(text, self.options))
        except TextTooLongError as refusal:
            return Verdict("too_long", detail=str(refusal))

    def _verdict(self, free: Answer) -> Verdict:
        """`free` was chosen among all functions and none, so that a text for another tool shows as one."""
        names = legal_names_of(self.model)
        offered = [function for function in names if self.offer.name_of(function, names)]
        # A demand for a call may be for one of the tools that the model does not know.
        must_call = self.offer.demands_call and not self.offer.unknown(names)

        def is_offered(answer: Answer) -> bool:
            return bool(answer.guess) and all(self.offer.name_of(call.name, names) for call in answer.guess)

        answer, confidence = free, free.confidence
        is_stray = not free.calls
        if offered and (must_call if is_stray else not is_offered(free)):
            with suppress(OptionError):  # not every decoder can be limited
                answer = self._among(offered, free.text, must_call)
                confidence = answer.confidence
            if answer.guess != free.guess:  # they cannot both be right
                confidence = round(min(confidence, 1 - free.confidence), 4)

        calls = tuple(
            replace(call, name=self.offer.name_of(call.name, names) or call.name) for call in answer.guess
        )
        verdict = Verdict(None, calls, confidence, tree=answer.tree)
        if not offered and not is_offered(answer):
            return replace(verdict, reason="no_tools")
        if is_stray and not (must_call and answer is not free):
            return replace(verdict, reason="out_of_scope")
        if not is_offered(answer):
            return replace(verdict, reason="not_offered")
        verdict = self._held_to_schemas(verdict)
        threshold = self.own_threshold
        if threshold is None:
            threshold = 0.0 if must_call else self.servers_threshold
        if confidence < threshold:
            return replace(verdict, reason="low_confidence", detail=None)
        if verdict.reason is None and len(calls) > 1 and not self.offer.takes_several:
            return replace(verdict, reason="several_calls")  # the first alone would be half of what was asked
        return verdict

    def _among(self, functions: list[str], text: str, must_call: bool) -> Answer:
        options = replace(self.options, intents=functions)
        answer = self.model.call(text, options)
        if must_call and not answer.guess:  # a model of tools may still choose no call
            others = self.model.parse(text, replace(options, alternatives=1)).tree.alternatives
            return self.model.answer(others[0]) if others else answer
        return answer

    def _held_to_schemas(self, verdict: Verdict) -> Verdict:
        schemas = self.offer.functions or {}
        try:
            tools = read_tools({call.name: schemas.get(call.name, {}) for call in verdict.calls})
        except Fault as fault:
            return replace(verdict, reason="schema_mismatch", detail=f"{fault.detail}: {fault.message}")
        calls = [conformed(call, tools[call.name]) if call.name in tools else call for call in verdict.calls]
        verdict = replace(verdict, calls=tuple(calls))
        if any(call.missing for call in calls):
            return replace(verdict, reason="missing_argument")
        validator = CallValidator(tools.values())
        for call in calls:
            if call.name in tools and (violations := validator.violations(call)):
                return replace(verdict, reason="schema_mismatch", detail=violations[0].detail)
        return verdict
