"""How often a seq2seq model writes a valid tree when nothing makes it."""

from pathlib import Path

from nestling.decoding.pointer import PointerDecoder
from nestling.decoding.steps import Array, Words, run
from nestling.runtime.model import open_model
from nestling.runtime.pools import in_threads
from nestling.schema import Schema
from nestling.tree import Label


def unconstrained_validity(model: Path, texts: list[str]) -> dict[str, float]:
    opened = open_model(model)
    pipeline, graphs = opened.pipeline, opened.graphs
    decoder = pipeline.decoder
    assert isinstance(decoder, PointerDecoder)

    def free_actions(words: Words) -> list[int]:
        actions: list[int] = []

        def choose(scores: Array) -> int | None:
            action = int(scores.argmax())
            if action == decoder.end or len(actions) > 3 * len(words) + 50:
                return None
            actions.append(action)
            return action

        run(decoder.generate(words, choose), graphs)
        return actions

    cut = [pipeline.cut(text)[1] for text in texts]
    formed = faithful = 0
    for words, actions in zip(cut, in_threads(free_actions, cut, None), strict=True):
        is_formed = is_well_formed(actions, decoder, pipeline.schema)
        copies = [action - decoder.first_word for action in actions if action >= decoder.first_word]
        formed += is_formed
        faithful += is_formed and copies == list(range(len(words)))
    return {
        "unconstrained_validity": formed / len(texts),
        "unconstrained_valid_over_text": faithful / len(texts),
    }


def is_well_formed(actions: list[int], decoder: PointerDecoder, schema: Schema) -> bool:
    """TOP's validity: one root, brackets that balance, and kinds that may nest. Words play no part."""
    unclosed: list[Label] = []
    for position, action in enumerate(actions):
        if not unclosed and (position > 0 or action >= decoder.close):
            return False
        if action == decoder.close:
            unclosed.pop()
        elif action < decoder.close:
            label = schema.labels[action]
            kinds_fit = (
                (unclosed[-1].kind, label.kind) in schema.nesting if unclosed else label.kind == "intent"
            )
            if not kinds_fit:
                return False
            unclosed.append(label)
    return bool(actions) and not unclosed
