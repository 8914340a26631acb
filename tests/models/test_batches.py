"""Lists of texts, and long texts, on a graph with fixed 8-bit scales."""

import random
from functools import partial

import pytest
import tiny
from tqdm import tqdm

import nestling
from nestling.decoding.span_scores import LEAST_SCORE
from nestling.runtime.parser import model_of

GOLD = tiny.trees(tiny.ASSISTANT)
WORDS = sorted({word for tree in GOLD for word in tree.text.split()} | {"zq", "xqz", "qqzx"})


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Wide enough that its matrices are rounded."""
    encoder = tiny.save_encoder(tmp_path_factory.mktemp("encoder"), "bert", width=208)
    config = tiny.small(training={"updates": 60, "learning_rate": 5e-4}, span={"hidden": 64})
    nestling.train(GOLD, output=(model := tmp_path_factory.mktemp("model")), encoder=encoder, config=config)
    assert model_of(nestling.load(model)).manifest.training["weights"] == "int8"
    return model


def test_a_batch_gives_each_text_the_tree_and_confidence_that_it_has_alone(folder):
    rng, parser = random.Random(0), nestling.load(folder)
    texts = [" ".join(rng.choices(WORDS, k=rng.choice((0, 1, 3, 5, 60)))) for _ in range(200)]
    alone = [parser.parse(text, alternatives=1).to_dict() for text in texts]
    for threads in (1, 3):
        assert [own.to_dict() for own in parser.parse_many(texts, alternatives=1, threads=threads)] == alone


def test_a_long_list_keeps_its_order_though_it_is_read_by_length(folder):
    texts = [f"{'hi ' * (number % 7)}{number}" for number in range(2300)]
    assert [tree.text for tree in nestling.load(folder).parse_many(texts, threads=2)] == texts


def test_texts_of_as_many_subwords_share_a_pass(folder, monkeypatch):
    from onnxruntime import InferenceSession

    sizes, run = [], InferenceSession.run

    def counted(session, outputs, inputs):
        sizes.append(len(inputs["pieces"]))
        return run(session, outputs, inputs)

    monkeypatch.setattr(InferenceSession, "run", counted)
    parser = nestling.load(folder)
    subwords = sum(map(len, model_of(parser).pipeline.cut("hello zebras")[1]))
    list(parser.parse_many(["hi " * subwords, "hi", "hello zebras", "to " * subwords], threads=1))
    assert subwords > 2 and sorted(sizes) == [1, 3]


@pytest.mark.parametrize(("fault", "error"), [("hi " * 300, nestling.TextTooLongError), (None, TypeError)])
def test_the_texts_before_a_faulty_one_are_answered(folder, fault, error):
    trees = nestling.load(folder).parse_many(["hi", "rome", fault, "hi"], threads=1)
    assert [next(trees).text, next(trees).text] == ["hi", "rome"]
    with pytest.raises(error):
        next(trees)


@pytest.mark.parametrize("threads", [1, 4])
def test_the_texts_before_a_fault_in_their_source_are_answered(folder, threads):
    def source():
        yield from ["hi"] * 10
        raise KeyError

    trees = nestling.load(folder).parse_many(source(), threads=threads)
    assert [next(trees).text for _ in range(10)] == ["hi"] * 10
    with pytest.raises(KeyError):
        next(trees)


@pytest.mark.parametrize("wrap", [iter, partial(tqdm, disable=True), partial(tqdm, total=2, disable=True)])
def test_a_stream_on_one_thread_is_not_read_ahead(folder, wrap):
    texts = iter(["hi", "rome"])
    trees = nestling.load(folder).parse_many(wrap(texts), threads=1)
    assert next(trees).text == "hi" and list(texts) == ["rome"]


def test_each_alternative_is_no_surer_than_the_tree_though_together_they_may_be(folder):
    rng, parser = random.Random(1), nestling.load(folder)
    trees = parser.parse_many([" ".join(rng.choices(WORDS, k=3)) for _ in range(300)], alternatives=2)
    sums = []
    for tree in trees:
        assert all(other.confidence <= tree.confidence for other in tree.alternatives)
        sums.append(sum(other.confidence for other in tree.alternatives) - tree.confidence)
    assert max(sums) > 0.001


def test_a_listed_value_is_found_anywhere_in_a_long_text(tmp_path, encoder):
    config = tiny.small(training={"updates": 40}, span={"gazetteer_bonus": 1000})
    parser = nestling.train(GOLD, output=tmp_path, encoder=encoder(), config=config)
    tree = parser.parse("drive to oslo today " * 20 + "good morning hi", values={"TIME": ["good morning hi"]})
    assert "good morning hi" in [node.text for node in tree.walk() if node.label == "TIME"]


def test_the_rounded_graph_gives_about_the_float_graphs_scores(folder, tmp_path):
    frozen = {"quantise": False, "training": {"updates": 1, "learning_rate": 0, "head_learning_rate": 0}}
    exact = model_of(nestling.train(GOLD, output=tmp_path, init=folder, config=frozen))
    rounded = model_of(nestling.load(folder))
    for text in [*(tree.text for tree in GOLD), "drive to oslo today " * 12]:
        request = next(rounded.pipeline.parse(text))
        assert rounded.graphs(request)["roots"] == pytest.approx(exact.graphs(request)["roots"], abs=0.6)


@pytest.mark.parametrize(("words", "scored"), [(1, 1 + 1), (30, 465 + 1), (36, 666), (200, 2000)])
def test_the_spans_that_are_scored_grow_with_the_words_and_not_their_square(folder, words, scored):
    """A short text's are all its spans, and then the whole once more, for the root."""
    model = model_of(nestling.load(folder))
    assert len(model.graphs(next(model.pipeline.parse("oslo " * words)))["nodes"]) == scored


@pytest.mark.parametrize("repeats", [1, 15])
def test_the_graph_marks_the_nodes_that_python_would_find_likely(model, repeats):
    opened = model_of(nestling.load(model))
    scores = opened.graphs(next(opened.pipeline.parse("way to the party " * repeats)))
    assert scores["likely"].any() and not scores["likely"][:, 0].any()
    assert (scores["likely"] == (scores["nodes"] > LEAST_SCORE))[:, 1:].all()


def test_a_short_texts_one_product_gives_the_scores_of_the_long_way(folder, monkeypatch):
    model, rng = model_of(nestling.load(folder)), random.Random(2)
    for length in (1, 2, 3, 5, 8):
        request = next(model.pipeline.parse(" ".join(rng.choices(WORDS, k=length))))
        pooled = model.graphs(request)
        with monkeypatch.context() as patch:
            patch.setattr("nestling.runtime.short_texts._MOST_SUBWORDS", 0)
            ranked = model.graphs(request)
        assert "kept" not in pooled and len(ranked["kept"]) == length * (length + 1) // 2
        assert pooled["nodes"][ranked["kept"]] == pytest.approx(ranked["nodes"], abs=1e-3)
        assert pooled["roots"] == pytest.approx(ranked["roots"], abs=1e-3)
