import json
import random
import shutil
import signal
import subprocess
import sys

import pytest
import tiny
import transformers

import nestling
from nestling.dataset import Example, Place
from nestling.outline import outline_of
from nestling.runtime.parser import model_of
from nestling.settings import Settings
from nestling.training.augmentation.noise import Noise
from nestling.training.augmentation.slot_replacement import Sample, SlotReplacer
from nestling.training.data.splits import hold_out
from nestling.training.export.saving import loses_accuracy
from nestling.training.networks.pretrained import PretrainedEncoder
from nestling.training.networks.span_features import PooledFeatures

GOLD = tiny.trees(tiny.ASSISTANT)
NOISY = tiny.small(
    training={"updates": 12, "batch_size": 4, "dropout": 0.1},
    augmentation={"slot_replacement": 0.4, "word_masking": 0.1},
)


def manifest(folder):
    return json.loads((folder / "nestling.json").read_text())


def examples(lines):
    return [Example(tree, Place("lines", number)) for number, tree in enumerate(tiny.trees(lines), 1)]


def test_the_same_seed_gives_the_same_model_and_another_gives_another(encoder, tmp_path):
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        nestling.train(GOLD, output=tmp_path / name, encoder=encoder(), config=NOISY, seed=seed)
    assert manifest(tmp_path / "first") == manifest(tmp_path / "again")
    assert manifest(tmp_path / "first")["files"] != manifest(tmp_path / "other")["files"]


@pytest.mark.parametrize("model", ["span", "rine", "seq2seq"])
def test_a_batch_that_is_read_in_parts_teaches_the_same(model, encoder, tmp_path, monkeypatch):
    def confidences(name):
        config = tiny.small(model=model, training={"updates": 20})
        trees = tiny.trees(tiny.ASSISTANT)
        options = {"encoder": encoder(), "config": config | {"quantise": False}, "quiet": True}
        parser = nestling.train(trees, output=tmp_path / name, **options)
        return [node.confidence for tree in trees for node in parser.parse(tree.text).walk()]

    whole = confidences("whole")
    monkeypatch.setattr("nestling.training.loop.trainer._SUBWORDS_AT_ONCE", 50)
    assert confidences("parts") == pytest.approx(whole, abs=1e-3)


def test_training_stops_early_and_keeps_the_best_network(encoder, tmp_path):
    # The dev trees lack their slots, so a network gets worse on them once it learns those.
    dev = tiny.trees([f"[IN:{tree.label} {tree.text} ]" for tree in GOLD if tree.children])
    config = tiny.small(training={"updates": 1000, "patience": 2, "warmup": 200, "schedule": "constant"})
    nestling.train(GOLD, dev=dev, output=tmp_path / "model", encoder=encoder(), config=config)
    record = manifest(tmp_path / "model")["training"]
    assert record["best_update"] < record["updates_run"] < 1000
    assert record["dev_exact_match"] > 0.3  # a network which has learnt the slots gets none right


# Checkpoints come every twenty seconds; this makes them come at once.
EAGER = "import nestling.training.loop.checkpoint as c; c.Checkpoint.is_due = lambda _: True; "
COMMAND = "import torch; torch.set_num_threads(1); from nestling.cli import main; main()"


@pytest.mark.parametrize(
    ("stop", "prelude", "status"),
    [(signal.SIGINT, "", 130), (signal.SIGKILL, EAGER, -9)],
    ids=["Ctrl-C", "kill"],
)
def test_a_stopped_training_resumes_to_the_same_model(stop, prelude, status, run, encoder, tmp_path):
    (tmp_path / "data.txt").write_text("\n".join(tiny.ASSISTANT))
    (tmp_path / "settings.toml").write_text("[training]\nupdates = 150\nbatch_size = 4\npatience = 99")
    given = [
        "train",
        tmp_path / "data.txt",
        "--encoder",
        encoder(),
        "--config",
        tmp_path / "settings.toml",
        "-o",
    ]
    with subprocess.Popen(
        [sys.executable, "-c", prelude + COMMAND, *given, tmp_path / "model"],
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        next(line for line in process.stderr if line.startswith("update "))
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status
    assert not (tmp_path / "model").exists()

    status, _, said = run(*given, tmp_path / "model", "--resume", "--seed", 5)
    assert status == 1 and "made with other settings (seed = 0)" in said
    status, _, said = run("parse", tmp_path / "model", "hello")
    assert status == 1 and "has not finished" in said and "--resume" in said
    status, _, said = run(*given, tmp_path / "model", "--resume")
    assert status == 0 and "Resuming after update" in said
    assert not (tmp_path / "model.checkpoint").exists()
    run(*given, tmp_path / "unbroken")
    assert manifest(tmp_path / "model") == manifest(tmp_path / "unbroken")


@pytest.mark.parametrize(("grace", "resumes_after"), [(60, 9), (0, 2)])
def test_a_stop_soon_after_forgetting_to_resume_loses_nothing(
    grace, resumes_after, encoder, tmp_path, monkeypatch, caplog, capsys
):
    given = {"output": tmp_path / "model", "encoder": encoder(), "config": NOISY}
    monkeypatch.setattr("nestling.training.loop.checkpoint._SECONDS_OF_GRACE", grace)

    def stop_after(update):
        def press_ctrl_c(reporter, done, *rest):
            if done == update:
                signal.raise_signal(signal.SIGINT)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr("nestling.training.progress.Reporter.updated", press_ctrl_c)
            nestling.train(GOLD, **given)

    stop_after(9)
    assert "unfinished training" not in caplog.text
    stop_after(2)
    nestling.train(GOLD, **given, resume=True)
    assert caplog.text.count("holds an unfinished training") == 1
    assert f"Resuming after update {resumes_after}\n" in capsys.readouterr().err


def test_holding_out_spares_rare_labels_and_repeated_texts():
    common = [f"[IN:GO to [SL:PLACE town {number} ] ]" for number in range(60)]
    rare = [f"[IN:GO at [SL:TIME{number // 5} {number} ] ]" for number in range(30)]
    rare[-2:] = ["[IN:GO [SL:PLACE [SL:PLACE old ] york ] ]", "[IN:GO [SL:PLACE [SL:TIME0 next ] door ] ]"]
    given = examples([*common, *rare, *["[IN:GO to [SL:PLACE rome ] ]"] * 10])
    for seed in range(5):
        kept, held = hold_out(given, seed, set())
        assert (len(kept), len(held)) == (90, 10)
        assert all("town" in example.tree.text for example in held)


def test_slot_replacement_moves_whole_slots_and_makes_no_new_chain():
    samples = [Sample([(word,) for word in tree.text.split()], outline_of(tree)) for tree in GOLD]

    def slots(words, outline):
        return {
            (node.label, *words[node.start : node.end]) for node in outline.nodes if node.label.name == "SORT"
        }

    known_chains = {chain for _, outline in samples for chain in outline.chains().values()}
    known_slots = set().union(*(slots(*sample) for sample in samples))
    replacer, rng, texts = SlotReplacer(samples, 0.5, {}), random.Random(0), set()
    for words, outline in (replacer.augment(sample, rng) for sample in samples * 30):
        assert set(outline.chains().values()) <= known_chains
        assert slots(words, outline) <= known_slots
        texts.add(" ".join(word for (word,) in words))
    assert {"way to rome", "way to the jazz", "any jazz today ?"} <= texts


def test_noise_keeps_every_node_and_chain(encoder):
    tokenizer = PretrainedEncoder.fetch(Settings(encoder=str(encoder("roberta")))).tokenizer
    lines = [
        "[IN:GO Way , to [SL:PLACE Oslo ] ? ]",
        "[IN:GO [SL:A [SL:B oslo ] . ] ]",
        "[IN:GO hi [SL:A ? ] ]",
        "[IN:GO ? ]",
    ]
    given, spoken = (
        [Sample(list(map(tokenizer.encode, tree.text.split())), outline_of(tree)) for tree in tiny.trees(own)]
        for own in (lines, ["[IN:GO way to [SL:PLACE oslo ] ]", *lines[1:]])
    )
    noise = Noise(tokenizer, ["Way", "Oslo"], masked=0, spoken=1)
    assert [noise.augment(sample, random.Random(0)) for sample in given] == spoken
    hidden = Noise(tokenizer, [], masked=1, spoken=0).augment(given[0], random.Random(0))
    assert hidden == Sample([(tokenizer.special_tokens.mask,)] * 5, given[0].outline)


@pytest.mark.parametrize(("lost", "gained", "verdict"), [(3, 0, False), (12, 9, False), (12, 1, True)])
def test_8_bits_are_given_up_only_for_a_loss_beyond_chance(lost, gained, verdict):
    dev = examples(["[IN:HELLO hi ]"] * 100)
    right, wrong = dev[0].tree, tiny.trees(["[IN:HELLO [SL:X hi ] ]"])[0]
    rest = 100 - lost - gained
    before = [right] * lost + [wrong] * gained + [right] * rest
    after = [wrong] * lost + [right] * gained + [right] * rest
    assert loses_accuracy(dev, before, after) is verdict


def test_8_bits_are_given_up_for_a_ruin_that_few_rows_show():
    dev = examples(["[IN:HELLO hi ]"] * 3)
    assert loses_accuracy(dev, [dev[0].tree] * 3, tiny.trees(["[IN:GO hi ]"] * 3))


def test_the_chosen_epochs_can_be_multiplied_and_the_dev_checks_spaced(encoder, tmp_path, briefly):
    def plan(**training):
        config = tiny.small(training={"updates": None, "learn_held_out": False, **training})
        parser = nestling.train(GOLD, output=tmp_path / "model", encoder=encoder(), config=config, quiet=True)
        return model_of(parser).manifest.training["plan"]

    usual, longer = plan(), plan(epoch_factor=3, check_every=17)
    assert (longer["updates"], longer["check_every"]) == (3 * usual["updates"], 17)


@pytest.mark.parametrize(
    ("model", "count", "has_list", "replaced", "masked"),
    [
        ("rine", 500, False, 0.6, 0.12),
        ("rine", 1250, False, 0.3, 0.06),
        ("seq2seq", 2000, False, 0, 0),
        ("rine", 2000, True, 0.15, 0),
        ("span", 2000, False, 0.6, 0.12),
    ],
)
def test_augmentation_fades_as_the_examples_grow(model, count, has_list, replaced, masked, encoder, tmp_path):
    lines = "".join(f"    - go to [rome](place) {number}\n" for number in range(count))
    listed = "- lookup: place\n  examples: |\n    - oslo\n" * has_list
    (tmp_path / "nlu.yml").write_text(f"nlu:\n- intent: go\n  examples: |\n{lines}{listed}")
    config = tiny.small(model=model, quantise=False, training={"updates": 10}) | {"augmentation": {}}
    options = {"encoder": encoder(), "config": config, "dev": tiny.trees(["[IN:go go to [SL:place oslo ] ]"])}
    nestling.train(tmp_path / "nlu.yml", output=tmp_path / "model", quiet=True, **options)
    plan = manifest(tmp_path / "model")["training"]["plan"]
    assert (plan["swap"], plan["hide"]) == pytest.approx((replaced, masked))


def test_a_teachers_labels_do_not_fade_augmentation(encoder, tmp_path):
    options = {"encoder": encoder(), "dev": GOLD, "quiet": True}
    nestling.train(GOLD, output=tmp_path / "teacher", config=tiny.SMALL, epochs=1, **options)
    options |= {"teacher": tmp_path / "teacher", "unlabelled": [f"go to {number}" for number in range(600)]}
    config = tiny.small(model="rine", quantise=False, training={"updates": 10}) | {"augmentation": {}}
    nestling.train(GOLD, output=tmp_path / "model", config=config, **options)
    record = manifest(tmp_path / "model")["training"]
    assert record["taught_examples"] > 500
    assert (record["plan"]["swap"], record["plan"]["hide"]) == pytest.approx((0.6, 0.12))


@pytest.mark.parametrize(("warmup", "is_unfinished"), [(2, False), (3, True)])
def test_a_training_that_ends_in_its_warm_up_says_so(warmup, is_unfinished, encoder, tmp_path, caplog):
    config = tiny.small(training={"warmup": warmup})
    nestling.train(GOLD, dev=GOLD, output=tmp_path / "model", encoder=encoder(), config=config, epochs=2)
    assert (f"2 updates end within the warm-up of {warmup}" in caplog.text) == is_unfinished


def test_the_epochs_flag_overrides_a_number_of_updates(encoder, tmp_path):
    nestling.train(GOLD, output=tmp_path / "model", encoder=encoder(), config=tiny.SMALL, epochs=2)
    assert manifest(tmp_path / "model")["training"]["updates_run"] == 2


def test_an_encoder_with_no_room_for_labels_is_refused(encoder, tmp_path):
    folder = shutil.copytree(encoder(), tmp_path / "encoder")
    config = transformers.AutoConfig.from_pretrained(folder, max_position_embeddings=128)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    with pytest.raises(nestling.SettingsError, match="too few positions"):
        nestling.train(tiny.trees(tiny.ENTITIES), output=tmp_path / "model", encoder=folder, model="rine")


def test_an_encoder_of_another_type_is_refused_before_training(tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path / "gpt")
    with pytest.raises(nestling.SettingsError, match=r"of type 'gpt2', which is no text encoder"):
        nestling.train(GOLD, output=tmp_path / "model", encoder=tmp_path / "gpt")
    assert [path.name for path in tmp_path.iterdir()] == ["gpt"]


@pytest.mark.parametrize(
    ("lines", "changes", "message"),
    [
        (["[IN:A hi ]", "[IN:A ho ]"], {}, "nothing to learn"),
        (["[IN:A hi ]", "[IN:B" + " a" * 300 + " ]"], {}, "tree:2: the text is too long"),
        (["[IN:A" + " [SL:X a ]" * 65 + " ]"], {"model": "rine"}, "tree:1: this model builds up to 64 nodes"),
        (tiny.ASSISTANT, {"model": "rine", "encoder": "lstm"}, "rine model needs a pretrained encoder"),
        (tiny.ASSISTANT, {"model": "rine", "rine": {"heads": [0, 4]}}, "two different heads from 0 to 3"),
    ],
)
def test_what_cannot_be_trained_is_refused_with_its_cause(lines, changes, message, encoder, tmp_path):
    with pytest.raises(nestling.NestlingError, match=message):
        nestling.train(
            tiny.trees(lines), output=tmp_path / "model", config={"encoder": str(encoder()), **changes}
        )


def test_an_encoder_that_cannot_read_the_text_is_pointed_out(encoder, tmp_path, caplog):
    gold = tiny.trees(["[IN:GO 去 [SL:PLACE 北京 ] ]", "[IN:HELLO 你好 ]"])
    nestling.train(gold, output=tmp_path / "model", encoder=encoder(), config=NOISY)
    assert (
        "100% of the words are unknown to it. Try --encoder sentence-transformers/paraphrase-multi"
        in caplog.text
    )


def test_rows_with_a_left_out_label_are_neither_learnt_nor_scored(encoder, tmp_path):
    parser = nestling.train(
        GOLD, output=tmp_path / "model", encoder=encoder(), config=NOISY | {"leave_out": ["HEL*"]}
    )
    assert "HELLO" not in str(manifest(tmp_path / "model")["schema"])
    assert nestling.evaluate(parser, GOLD).count == 8


def test_the_lstm_starts_from_word_vectors(tmp_path):
    from safetensors.numpy import load_file

    (tmp_path / "vectors.txt").write_text(
        "\ufeff4 2\r\nOslo 0.5 -7\r\noslo 1 1\r\nparis 2 2\r\nthe fair 3 3\r\n"
    )
    lstm = {"embedding": 2, "vectors": str(tmp_path / "vectors.txt")}
    config = tiny.small(encoder="lstm", lstm=lstm, training={"updates": 1, "learning_rate": 0})
    nestling.train(GOLD, output=tmp_path / "model", config=config)
    files = {
        name: tmp_path / "model" / stored for name, stored in manifest(tmp_path / "model")["files"].items()
    }
    row = json.loads(files["tokenizer.json"].read_text())["model"]["vocab"]["oslo"]
    assert load_file(files["weights.safetensors"])["encoder.embedding.weight"][row].tolist() == [0.5, -7]

    with pytest.raises(nestling.DataError, match=r"vectors.txt:2: expected a word and 3 numbers"):
        nestling.train(GOLD, output=tmp_path / "model", config=config | {"lstm": lstm | {"embedding": 3}})


def test_a_log_has_lines_between_dev_checks(encoder, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("nestling.training.progress._SECONDS_BETWEEN_LINES", 0)
    nestling.train(GOLD, output=tmp_path / "model", encoder=encoder(), config=NOISY)
    lines = [line for line in capsys.readouterr().err.splitlines() if line.startswith("update")]
    assert (len(lines), sum("dev exact match" in line for line in lines)) == (12, 4)


def test_an_export_that_differs_from_the_network_is_refused(encoder, tmp_path, monkeypatch):
    exported = PooledFeatures._exported  # the path that only an exported graph takes
    monkeypatch.setattr(PooledFeatures, "_exported", lambda *arguments: exported(*arguments) + 1)
    with pytest.raises(nestling.ModelError, match="the exported network differs from the trained one"):
        nestling.train(GOLD, output=tmp_path / "model", encoder=encoder(), config=NOISY)
    assert not (tmp_path / "model").exists()


def test_float_weights_on_request(encoder, tmp_path):
    config = tiny.small(quantise=False)
    parser = nestling.train(GOLD, output=tmp_path / "model", encoder=encoder(), config=config)
    assert manifest(tmp_path / "model")["training"]["weights"] == "float32"
    assert nestling.evaluate(parser, GOLD).exact_match == 1
