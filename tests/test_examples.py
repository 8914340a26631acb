from importlib.resources import files

import nestling
from nestling.decoding.gazetteer import key_of
from nestling.scoring import check

EXAMPLES = files("nestling") / "examples"


def test_the_demo_set_is_clean_and_the_demo_parses_unseen_sentences():
    dataset = nestling.read(EXAMPLES / "tools.json", EXAMPLES / "calls.jsonl")
    assert [*dataset.findings, *check(dataset)] == []
    unseen = (EXAMPLES / "sentences.txt").read_text(encoding="utf-8").splitlines()
    texts = [*unseen, *(tree.text for tree in dataset)]
    assert len(set(map(key_of, texts))) == len(texts)
