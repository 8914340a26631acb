"""More than one process: Ray Data for parsing, and torchrun for training."""

import json
import os
import subprocess
import sys

import pytest
import tiny

import nestling

RAY_JOB = """
import sys, ray, nestling
ray.init(address="local", num_cpus=3, include_dashboard=False, object_store_memory=10**8)
ray.data.read_parquet(sys.argv[2]).map_batches(
    nestling.BatchParser,
    fn_constructor_args=[sys.argv[1]],
    compute=ray.data.ActorPoolStrategy(size=2),
    batch_size=4,
).write_parquet(sys.argv[3])
"""
ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


def test_ray_gives_the_trees_of_one_process_and_survives_refused_rows(model, tmp_path):
    import pandas

    texts = [*(tree.text for tree in tiny.trees(tiny.ASSISTANT)), "🎉", "a " * 300, None]
    pandas.DataFrame({"id": range(len(texts)), "text": texts}).to_parquet(tmp_path / "in.parquet")
    command = [sys.executable, "-c", RAY_JOB, model, tmp_path / "in.parquet", tmp_path / "out"]
    # Without this file, Ray asks the clouds' metadata addresses where it runs, even with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("max_workers: 0")
    subprocess.run(command, env=os.environ | ON_LOOPBACK | {"HOME": str(tmp_path)}, check=True)

    table = pandas.read_parquet(tmp_path / "out").sort_values("id")
    *trees, too_long, missing = map(json.loads, table["tree"])
    assert list(table["text"])[:-1] == texts[:-1]
    assert trees == [tree.to_dict() for tree in nestling.load(model).parse_many(texts[:-2])]
    assert "too long" in too_long["error"] and "no text" in missing["error"]


def long_file(folder):
    texts = [tree.text for tree in tiny.trees(tiny.ASSISTANT)]
    lines = [f"{texts[number % 10]} {number}".ljust(600).encode() for number in range(500)]
    lines[70:70] = [b"\xff", b"a " * 300, b""]
    (folder / "lines.txt").write_bytes(b"\n".join(lines))
    return folder / "lines.txt"


def test_a_long_file_is_parsed_by_several_processes_as_by_one(model, run, tmp_path):
    command = ("parse", model, "--input", long_file(tmp_path), "--intents", "GO,EVENT", "--alternatives", 1)
    before = os.times().children_user
    status, printed, said = run(*command, "--threads", 2)
    assert os.times().children_user > before
    assert (status, printed, said) == run(*command, "--threads", 1)
    assert (status, printed.count("\n"), printed.count('"error"')) == (1, 503, 2)


def test_workers_end_when_the_command_is_killed(model, tmp_path):
    command = [
        sys.executable,
        "-m",
        "nestling",
        "parse",
        model,
        "--input",
        long_file(tmp_path),
        "--threads=2",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert json.loads(process.stdout.readline())["label"] == "GO"
        process.kill()
        process.communicate(timeout=60)  # the workers hold the pipe open for as long as they live
    assert process.returncode == -9


def test_a_batch_needs_its_text_column_and_keeps_the_others(model):
    with pytest.raises(nestling.DataError, match=r"no column 'text'; name one of \['body'\]"):
        nestling.BatchParser(model)({"body": ["hi"]})
    with pytest.raises(nestling.DataError, match="a column 'tree' already"):
        nestling.BatchParser(model)({"text": ["hi"], "tree": ["oak"]})


def test_two_processes_train_the_network_that_one_does(encoder, model, run, tmp_path):
    from safetensors.numpy import load_file

    (tmp_path / "data.txt").write_text("\n".join(tiny.ASSISTANT))
    # With no dropout the sums are the same. Batches of 3 are shared unevenly.
    settings = {**tiny.SMALL["training"], "updates": 30, "batch_size": 3, "epsilon": 1e-3}
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    (tmp_path / "small.toml").write_text(
        "\n".join(["[training]", *lines, "[distillation]", "augmented_texts = 25"])
    )
    given = ["train", tmp_path / "data.txt", "--encoder", encoder(), "--config", tmp_path / "small.toml"]
    given += ["--teacher", model]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--standalone"]
    command = [*torchrun, "--local-addr", "127.0.0.1", "-m", "nestling", *given, "-o", tmp_path / "two"]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    )
    assert done.returncode == 0 and done.stderr.count("in 2 processes") == 1, done.stderr
    run(*given, "-o", tmp_path / "one")

    folders = tmp_path / "one", tmp_path / "two"
    one, two = (load_file(next(folder.glob("weights-*"))) for folder in folders)
    assert max(abs(one[name] - two[name]).max() for name in one) < 0.005
    one, two = (json.loads((folder / "nestling.json").read_text())["training"] for folder in folders)
    assert one["dev_exact_match_before_export"] == two["dev_exact_match_before_export"]


def test_cuda_is_used_or_refused_but_never_ignored(model):
    import onnxruntime

    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        assert nestling.load(model, device="cuda").parse("hi").label == "HELLO"
        return
    with pytest.raises(nestling.OptionError, match="install onnxruntime-gpu"):
        nestling.load(model, device="cuda")
