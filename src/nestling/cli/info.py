"""nestling info"""

from nestling.cli.options import JsonOption, ModelPath


def info(model: ModelPath, as_json: JsonOption = False) -> None:
    """Show what a model is, what it knows and how it scored."""
    from nestling.drawing import plain, signature
    from nestling.runtime.folder import WEIGHTS
    from nestling.runtime.model import open_model
    from nestling.settings import VALUE_TYPES

    opened = open_model(model)
    pipeline, manifest = opened.pipeline, opened.manifest
    if as_json:
        print(manifest.to_json().decode())
        return
    record, labels = manifest.training, manifest.schema.labels
    size = sum((model / stored).stat().st_size for name, stored in manifest.files.items() if name != WEIGHTS)
    settings = manifest.settings
    sources = {
        **{name: getattr(settings.values, name) for name in VALUE_TYPES},
        "list": pipeline.gazetteer.listed,
        "regex": pipeline.gazetteer.regexes,
    }
    facts = {
        "Model": f"{settings.model} on {settings.encoder_names}, {record['weights']} weights",
        "Size": f"{size / 1e6:.1f} MB, without {manifest.files[WEIGHTS]}, which parsing does not need",
        "Reads": pipeline.limit,
        "Trained": f"on {record['examples']:,} examples, with seed {settings.seed}"
        + (
            f", and {record['taught_examples']:,} that a teacher labelled"
            if record["taught_examples"]
            else ""
        )
        + (", from an earlier model" if record["from_earlier_model"] else ""),
        "Dev": f"exact match {record['dev_exact_match']:.1%}, bracket F1 {record['dev_bracket_f1']:.1%}, "
        f"on {record['dev_examples']:,} examples {record['dev_source']}",
        "Scope": f"turns away about {manifest.settings.scope.turn_away:.1%} of real requests"
        if opened.scope
        else "not judged",
        "Roots": " ".join(manifest.schema.intents) or "no intent",
        "Inside": " ".join(str(label) for label in labels if label in manifest.schema.inner) or "nothing",
        "Values": ", ".join(f"{label} ({source})" for source, own in sources.items() for label in own)
        or "none",
    }
    tools = [
        ("" if number else "Tools", signature(tool)) for number, tool in enumerate(manifest.schema.tools)
    ]
    for name, fact in [*facts.items(), *tools]:
        print(f"{name:9}{plain(fact)}")
