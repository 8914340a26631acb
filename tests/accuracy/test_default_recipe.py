"""The default recipe on the default encoder, scored on examples that it has not seen.

The floors lie some rows under what it gets, since another CPU rounds otherwise. The data is model-labelled.
"""

from pathlib import Path

import nestling

HERE = Path(__file__).parent


def test_nested_trees_are_learnt_from_a_hundred_examples(tmp_path):
    trees = list(nestling.read(HERE / "assistant.txt"))
    parser = nestling.train(trees[::2], output=tmp_path / "model", epochs=16)
    scores = nestling.evaluate(parser, trees[1::2])
    assert scores.exact_match >= 0.87 and scores.brackets.f1 >= 0.95


def test_the_demo_learns_calls_in_8_bits_and_draws_them(run, tmp_path):
    status, out, _ = run("demo", "-o", tmp_path / "model")
    assert status == 0 and 'set_light(room="cellar", on=false)' in out
    assert "int8 weights" in run("info", tmp_path / "model")[1]
    assert next((tmp_path / "model").glob("*.onnx")).stat().st_size < 25e6
    parser = nestling.load(tmp_path / "model")
    assert nestling.evaluate(parser, HERE / "home-calls.jsonl").exact_match >= 0.72
    (pizza,) = parser.call("a pizza with ham, hold the onions").calls
    assert [topping["without"] for topping in pizza.arguments["toppings"]] == [False, True]
