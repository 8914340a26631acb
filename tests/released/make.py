"""Writes the fixtures of the present model format. Run it once, when the format gets a new number:

PYTHONPATH=tests python tests/released/make.py
"""

import json
import shutil
from contextlib import chdir, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import tiny

import nestling
from nestling.runtime.manifest import FORMAT_VERSION

FOLDER = Path(__file__).resolve().parent / f"format-{FORMAT_VERSION}"
SYSTEMS = {  # so narrow that each model stays under 200 KB
    "span": {"encoder": "encoder", "span": {"hidden": 16}},
    "span-lstm-edges": {
        "encoder": "lstm",
        "lstm": {"embedding": 8, "hidden": 8},
        "span": {"hidden": 12, "edges": True},
    },
    "ensemble": {"encoder": "narrow", "span": {"hidden": 12, "second_encoder": "bytes"}},
    "rine": {"encoder": "encoder", "model": "rine"},
    "seq2seq": {"encoder": "encoder", "model": "seq2seq", "seq2seq": {"width": 16, "hidden": 16}},
}
TRAINING = {"updates": 240, "learning_rate": 1.5e-2, "head_learning_rate": 1.5e-2}
LISTS = "nlu:\n- synonym: Roma\n  examples: |\n    - rome\n"


def main():
    FOLDER.mkdir()
    (FOLDER / "examples.txt").write_text("\n".join(tiny.ASSISTANT) + "\n")
    (FOLDER / "lists.yml").write_text(LISTS)
    data, gold = [FOLDER / "examples.txt", FOLDER / "lists.yml"], tiny.trees(tiny.ASSISTANT)
    dev = tiny.trees(line.replace(" ]", " . ]", 1) for line in tiny.ASSISTANT)  # unseen texts set the scope
    with TemporaryDirectory() as scratch, chdir(scratch):  # so that no manifest names a path
        tiny.save_encoder(Path("encoder"), "bert", width=16, positions=160)
        tiny.save_encoder(Path("narrow"), "bert", width=12, positions=24)
        tiny.save_encoder(Path("bytes"), "roberta", width=8, positions=40)
        for name, changes in SYSTEMS.items():
            config = tiny.small(training=TRAINING, **changes)
            parser = nestling.train(data, dev=gold + dev, output=FOLDER / name, config=config)
            trees = [json.dumps(parser.parse(tree.text).to_dict()) + "\n" for tree in gold]
            (FOLDER / f"{name}.jsonl").write_text("".join(trees))

        config = tiny.small(training=TRAINING, **SYSTEMS["span"])
        calls = tiny.save_calls(FOLDER / "calls.jsonl")
        parser = nestling.train(calls, tools=tiny.TOOLS, output=FOLDER / "tools", config=config)
        answers = [json.dumps(parser.call(text).to_dict()) + "\n" for text in tiny.CALLS]
        (FOLDER / "tools.jsonl").write_text("".join(answers))

        joined = [replace(tree, label="GO+EVENT") if tree.depth > 2 else tree for tree in gold]
        parser = nestling.train(joined, output=FOLDER / "multi-intent", config=config)
        trees = [json.dumps(parser.parse(tree.text).to_dict()) + "\n" for tree in gold]
        (FOLDER / "multi-intent.jsonl").write_text("".join(trees))

        config = tiny.small(training=TRAINING, **SYSTEMS["span-lstm-edges"])
        (FOLDER / "stopped.json").write_text(json.dumps(config) + "\n")
        with (
            patch("nestling.training.run.save_model", side_effect=KeyboardInterrupt),
            suppress(KeyboardInterrupt),
        ):
            nestling.train(data, output="stopped", config=config)
        shutil.copytree("stopped.checkpoint", FOLDER / "stopped.checkpoint", ignore=lambda *_: ["lock"])


if __name__ == "__main__":
    main()
