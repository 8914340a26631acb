"""More than one process: Ray Data for parsing, and torchrun for training."""

import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import tiny

import nestling
from nestling.runtime.cores import usable_cpus

RAY_JOB = """
import sys, ray, nestling
ray.init(address="local", num_cpus=3, include_dashboard=False, object_store_memory=10**8)
ray.data.read_parquet(sys.argv[2]).map_batches(
    nestling.BatchParser,
    fn_constructor_args=[sys.argv[1]],
    compute=ray.data.ActorPoolStrategy(size=2),
    batch_size=4,
    batch_format="pyarrow",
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


def test_ctrl_c_is_quiet_even_as_the_workers_start(model, tmp_path):
    # A worker imports the main file before anything else of ours runs in it.
    (tmp_path / "command.py").write_text("""
import os, signal
if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    from nestling.cli import main
    main()
elif not os.path.exists("pressed"):
    os.makedirs("pressed", exist_ok=True)
    os.killpg(0, signal.SIGINT)
""")
    command = [sys.executable, "command.py", "parse", model, "--input", long_file(tmp_path), "--threads=2"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, start_new_session=True, timeout=300)
    assert (done.returncode, done.stderr) in [(130, b""), (-signal.SIGINT, b"")]


def test_a_pickled_parser_opens_its_own_model_again_or_none(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(model, "mine")
    parser = nestling.load("mine", resolvers={"PLACE": "{}!".format}, turn_away=0.9999)
    pickled = pickle.dumps(parser)
    monkeypatch.chdir(tmp_path.parent)
    tree = pickle.loads(pickled).parse("drive to oslo today")
    assert (tree.to_dict(), tree.find("PLACE").value) == (parser.parse(tree.text).to_dict(), "oslo!")
    shutil.copytree(Path(__file__).parent / "released/format-1/span", tmp_path / "mine", dirs_exist_ok=True)
    with pytest.raises(nestling.ModelError, match="has been replaced"):
        pickle.loads(pickled)


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/", {"cpu.max": "6400000 100000"}, 16),
        ("0::/pod/app", {"pod/cpu.max": "5000 50000", "pod/app/cpu.max": "400000 100000"}, 1),
        ("3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n0::/", {"cpu/cpu.cfs_quota_us": "200000"}, 2),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1"}, 16),
        (None, {}, 16),
    ],
)
def test_a_containers_quota_limits_the_cores(groups, files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    files = {
        f"sys/fs/cgroup/{name}": text for name, text in (files | {"cpu/cpu.cfs_period_us": "100000"}).items()
    }
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert usable_cpus(tmp_path) == cores


def test_an_arrow_table_keeps_its_types_and_arrays_get_the_same_trees(model):
    import pyarrow

    seen = pyarrow.array([5, None], pyarrow.timestamp("ms", "Asia/Tokyo"))
    table = pyarrow.table({"key": [2**62 + 1, None], "seen": seen, "text": ["hi", None]})
    parse = nestling.BatchParser(model)
    assert parse(table).drop_columns("tree").equals(table)
    assert parse(table)["tree"].to_pylist() == list(parse({"text": ["hi", None]})["tree"])
    assert parse(table[:0]).schema == parse(table).schema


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
    command += ["--minutes", "1e6"]  # never reached, but the processes must agree on that at each step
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
