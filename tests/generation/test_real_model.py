"""`nestling generate` against a real server. It takes minutes, so it runs only where one is named:

NESTLING_TEST_URL=http://127.0.0.1:8080/v1 NESTLING_TEST_LLM=smollm2 pytest tests/generation
"""

import os
from pathlib import Path

import pytest

import nestling

URL, LLM = os.environ.get("NESTLING_TEST_URL"), os.environ.get("NESTLING_TEST_LLM", "local")
TOOLS = Path(nestling.__file__).parent / "examples" / "tools.json"
MESSAGES = ["set a timer for 12 minutes", "turn on the kitchen light", "tell me a joke"]

pytestmark = pytest.mark.skipif(not URL, reason="needs a language model's server, in NESTLING_TEST_URL")


@pytest.mark.parametrize("flags", [["--count", 2], ["--input", "messages.txt"]], ids=["writing", "labelling"])
def test_what_is_kept_is_training_data(flags, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("messages.txt").write_text("\n".join(MESSAGES))
    status, _, said = run("generate", TOOLS, "-o", "out.jsonl", "--url", URL, "--llm", LLM, *flags)
    assert status == 0 and "tokens in" in said, said
    dataset = nestling.read(TOOLS, "out.jsonl")
    assert not dataset.findings and {example.model_labelled for example in dataset.examples} == {LLM}
    assert {tree.text for tree in dataset} <= set(MESSAGES) if "--input" in flags else len(dataset) == 2
