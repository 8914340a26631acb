"""Label Studio's JSON export: tasks, each with the annotations that people made."""

from nestling.formats.collector import Collector, slot
from nestling.formats.findings import Fault
from nestling.formats.format import Format
from nestling.formats.offsets import Mark, Marked, read_marked
from nestling.formats.records import Record
from nestling.formats.source import Source
from nestling.tree import Span


def _recognises(source: Source) -> bool:
    return any(isinstance(task.get("data"), Record) for task in source.sample)


def _parse(task: Record, out: Collector) -> Marked | None:
    out.skip(*(key for key in ("predictions", "drafts", "meta", "comments") if task.get(key)))
    annotation = _annotation(task, out)
    if annotation is None:
        return None
    data, results = task.record("data"), annotation.records("result")
    field = _annotated_field(data, results)
    out.skip_others(data, field)
    marks = []
    classes: dict[str | None, list[str]] = {}  # by the control on which they were chosen
    for result in results:
        kind, value, target = result.name("type"), result.record("value"), result.optional_name("to_name")
        if result.get("meta"):
            out.skip("meta")
        if kind == "labels":
            start, end, quote = value.integer("start"), value.integer("end"), value.optional_name("text")
            marks += [Mark(Span(slot(name), start, end), quote) for name in value.names("labels")]
            if not value.get("labels"):
                out.warn("a region has no label, and was left out", quote)
        elif kind != "choices" or "start" in value:
            out.skip(f"results of type {kind}")
        elif target in data and target != field:
            out.warn(
                "a choice was made on another field than the one that was read, and was left out", target
            )
        else:
            classes.setdefault(result.optional_name("from_name"), []).extend(value.names("choices"))
    return Marked(data.text(field), out.one_intent(classes.values()), marks)


def _annotation(task: Record, out: Collector) -> Record | None:
    made = [
        each
        for each in (*task.records("annotations"), *task.records("completions"))
        if not (each.get("was_cancelled") or each.get("skipped"))
    ]
    if not made:
        out.warn(
            "a task has no annotation (predictions are a model's guesses, and do not count), and was left out"
        )
    standing = [each for each in made if not _is_rejected(each)]
    if len(standing) < len(made):
        out.warn("an annotation was rejected in review, and was left out")
    if len(standing) > 1:
        out.warn("a task has several annotations; the ground truth, or else the first with labels, was read")
    return max(
        standing, key=lambda each: (bool(each.get("ground_truth")), bool(each.get("result"))), default=None
    )


def _is_rejected(annotation: Record) -> bool:
    """By its latest review, since a rejected annotation may be mended and then accepted."""
    reviews = sorted(
        annotation.records("reviews"), key=lambda review: review.optional_name("created_at") or ""
    )
    return reviews[-1].get("accepted") is False if reviews else annotation.get("last_action") == "rejected"


def _annotated_field(data: Record, results: list[Record]) -> str:
    def targets(kind: str) -> list[str]:
        names = {result.optional_name("to_name") for result in results if result.name("type") == kind}
        return sorted(filter(None, names), key=lambda name: (name != "text", name))

    texts = [key for key, value in data.items() if isinstance(value, str)]
    chosen = [name for name in targets("choices") if name in texts]
    key = data.first_key(*(targets("labels") or chosen), "text", *(texts if len(texts) == 1 else ()))
    if key is None or len(targets("labels")) > 1:
        raise Fault('cannot tell which one field of "data" was annotated; name it "text"', ", ".join(texts))
    return key


FORMAT = Format("label-studio", _recognises, lambda source, out: read_marked(source.records(), _parse, out))
